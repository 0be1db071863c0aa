import math

import numpy as np
import pandas as pd
import pytest
from scipy import special

import nncourse as nc
from nncourse import autodiff as ad
from nncourse.autodiff import Node, gradients

seeds = pytest.mark.parametrize("seed", range(12))


def complex_step(cost, arrays, which):
    """The gradient along one array, to full precision, from a cost in plain NumPy."""
    slopes = np.zeros(arrays[which].shape)
    for index in np.ndindex(slopes.shape):
        nudged = [np.array(array, complex) for array in arrays]
        nudged[which][index] += 1e-30j
        slopes[index] = cost(*nudged).imag / 1e-30
    return slopes


def assert_agrees(on_nodes, in_numpy, arrays, rng):
    """With every input a node, and with each as the only one."""
    weights = rng.normal(size=np.shape(in_numpy(*arrays)))
    np.testing.assert_allclose(on_nodes(*arrays), in_numpy(*arrays), rtol=1e-12)
    for chosen in [range(len(arrays)), *([i] for i in range(len(arrays)))]:
        given = [Node(array) if i in chosen else array for i, array in enumerate(arrays)]
        result = on_nodes(*given)
        np.testing.assert_allclose(result.value, in_numpy(*arrays), rtol=1e-12)
        found = gradients((result * weights).sum(), [given[i] for i in chosen])
        for i, gradient in zip(chosen, found, strict=True):
            expected = complex_step(lambda *xs: np.sum(in_numpy(*xs) * weights), arrays, i)
            np.testing.assert_allclose(gradient, expected, rtol=1e-11, atol=1e-13, strict=True)


def some_shape(rng, least=0):
    return tuple(rng.integers(1, 4, rng.integers(least, 4)).tolist())


@seeds
@pytest.mark.parametrize("formula", ["a + b", "a - b", "a * b", "(a * b + a) * (b - a) * a"])
def test_arithmetic_broadcasts(formula, seed):
    rng = np.random.default_rng(seed)
    whole = some_shape(rng, least=1)
    shapes = [[n if rng.random() < 0.6 else 1 for n in whole[rng.integers(3) :]] for _ in "ab"]
    function = eval(f"lambda a, b: {formula}")
    assert_agrees(function, function, [rng.normal(size=shape) for shape in shapes], rng)


ONE_INPUT = {
    "constants": [lambda a: -(2 - a) / 3 + 1] * 2,
    "transpose": [lambda a: a.T] * 2,
    "reshape": [lambda a: a.T.reshape(-1, 1)] * 2,
    "sum": [lambda a: a.sum()] * 2,
    "sigmoid": [ad.sigmoid, lambda z: 1 / (1 + np.exp(-z))],
    "relu": [ad.relu, lambda z: np.where(z.real > 0, z, 0)],
    "log": [lambda a: ad.log(a * a), lambda a: np.log(a * a)],
}


@pytest.mark.parametrize("name", ONE_INPUT)
def test_operations_of_one_input(name):
    rng = np.random.default_rng(0)
    for _ in range(12):
        assert_agrees(*ONE_INPUT[name], [rng.normal(size=some_shape(rng))], rng)


@seeds
def test_products_maxima_and_the_softmax_cost(seed):
    rng = np.random.default_rng(seed)
    m, n, p = rng.integers(1, 5, 3)
    A, B = rng.normal(size=(m, n)), rng.normal(size=(n, p))
    assert_agrees(lambda a, b: a @ b, np.matmul, [A, B], rng)

    for axis in (0, -1, (0, 2), (2, 1), (0, 1, 2)):
        largest = [lambda a, axis=axis: a.max(axis=axis)] * 2
        assert_agrees(*largest, [rng.normal(size=(m, n, p))], rng)

    def textbook(Z):
        return -np.sum(Y * np.log(np.exp(Z) / np.exp(Z).sum(axis=1, keepdims=True))) / m

    Y = rng.dirichlet(np.ones(n + 1), m)
    assert_agrees(lambda z: ad.softmax_cost(z, Y), textbook, [rng.normal(size=Y.shape)], rng)


@pytest.mark.parametrize("sizes", [[400, 25, 10], [5, 3], [6, 4, 4, 7, 2]])
def test_the_gradient_of_the_notes_cost_is_backprops(sizes):
    rng, lam = np.random.default_rng(0), 1.5
    X, Y = rng.random((30, sizes[0])), nc.one_hot(rng.integers(0, sizes[-1], 30), sizes[-1])
    thetas = nc.random_weights(sizes, 0.5)
    layers = [[Node(theta[:, 0]), Node(theta[:, 1:])] for theta in thetas]
    H = X
    for b, W in layers:
        H = ad.sigmoid(H @ W.T + b)
    squares = sum((W * W).sum() for _, W in layers)
    J = (-(Y * ad.log(H) + (1 - Y) * ad.log(1 - H)).sum() + lam / 2 * squares) / len(X)
    assert J.value == pytest.approx(nc.cost(thetas, X, Y, lam), abs=1e-12)
    for layer, expected in zip(layers, nc.backprop(thetas, X, Y, lam), strict=True):
        assert abs(np.column_stack(gradients(J, layer)) - expected).max() < 1e-12


def test_a_deep_graph_with_countless_paths():
    x = y = Node(3.0)
    for _ in range(10_000):
        y = (y + y) / 2
    assert gradients(y, [x]) == [1]


def test_a_second_sweep_starts_afresh_and_spares_the_first_result():
    a, b = Node([1.0, 2.0]), Node([3.0, 4.0])
    J = (a * b + a).sum()
    first, again = gradients(J, [a, b]), gradients(J, [a, b])
    without_b = gradients((a * a).sum(), [a, b])
    np.testing.assert_array_equal([first, again], [[[4, 5], [1, 2]]] * 2)
    np.testing.assert_array_equal(without_b, [[2, 4], [0, 0]])


def test_whole_numbers_get_fractional_slopes():
    a = Node([1, 2, 2])
    np.testing.assert_array_equal(gradients(a.max(axis=0), [a]), [[0, 0.5, 0.5]])
    np.testing.assert_array_equal(gradients((a + a / 4).sum(), [a]), [[1.25] * 3])


def test_softmax_and_its_cost_survive_huge_totals():
    Z, Y = np.array([[1000.0, 0, -1000], [-2000, -2001, -2002]]), np.eye(3)[[2, 0]]
    np.testing.assert_allclose(ad.softmax(Z), special.softmax(Z, axis=1))
    J = ad.softmax_cost(z := Node(Z), Y)
    assert J.value == pytest.approx(-np.sum(Y * special.log_softmax(Z, axis=1)) / 2)
    np.testing.assert_allclose(gradients(J, [z])[0], (special.softmax(Z, axis=1) - Y) / 2)


def test_lesson_11s_opening_formula_and_how_a_node_prints():
    w = Node(2)
    J = (5 * w - 7) ** 2 + w**2
    assert gradients(J, (node for node in [w])) == [34]
    assert (repr(J), f"{J}", f"{J:.2f}") == ("Node(13.)", "Node(13.)", "13.00")
    assert str(Node([[1, 2], [3, 4]])) == "Node([[1., 2.],\n      [3., 4.]])"
    assert J and not J - 13


def test_a_first_xor_network_learns_from_lists():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    rng = np.random.default_rng(0)
    W, b, v = weights = [Node(rng.normal(size=shape)) for shape in [(2, 4), 4, 4]]
    for _ in range(300):
        h = ad.tanh(X @ W + b) @ v
        J = np.mean((h - y) ** 2)
        J += 1e-5 * (W**2).sum()
        for node, gradient in zip(weights, gradients(J, weights), strict=True):
            node.value -= 0.2 * gradient
    np.testing.assert_allclose(h.value, y, atol=0.01)


def test_powers_at_zero():
    a, b = Node([0.0, 0.0, 0.0]), Node([1.0, 2.0])
    np.testing.assert_array_equal(gradients((a ** [0, 1, 2]).sum(), [a]), [[0, 1, 0]])
    np.testing.assert_array_equal(gradients((0**b).sum(), [b]), [[0, 0]])


@pytest.mark.parametrize(
    "formula",
    [
        lambda w, c: w * c * w,
        lambda w, c: c / w + w / c,
        lambda w, c: w**c + c**w,
        lambda w, c: w @ c @ w.T,
        lambda w, c: ad.log(w) + ad.relu(w) + w.reshape(2, 2) ** 2,
        lambda w, c: ad.softmax_cost(w, c) + w.max(axis=0),
    ],
)
def test_arrays_that_change_before_the_sweep_do_not_change_the_gradient(formula):
    array, constant = np.array([[1.0, 2.0], [4.0, 3.0]]), np.array([[0.25, 0.75], [0.6, 0.4]])
    w = Node(array)
    (expected,) = gradients(formula(w, constant).sum(), [w])
    J = formula(w, constant).sum()
    array *= -3
    constant[:] = 7
    np.testing.assert_array_equal(gradients(J, [w])[0], expected)
    assert w.value[0, 0] == -3  # a weight still follows its array


def test_float32_stays_float32():
    a = Node(np.ones((2, 2), np.float32))
    J = (2**a / a**2 - a.mean(axis=0) * (a > 0) + ad.tanh(1 - ad.exp(a)) / 3).max()
    gradients(J, [a])
    assert {x.dtype.name for node in ad.history(J) for x in (node.value, node.delta)} == {"float32"}


def test_unsigned_numbers_do_not_wrap_round():
    pixels = np.array([[0, 200]], np.uint8)
    np.testing.assert_array_equal((Node(pixels) - pixels[:, ::-1]).value, [[-200, 200]])
    np.testing.assert_allclose(ad.sigmoid(pixels), [[0.5, 1]])
    np.testing.assert_allclose(ad.softmax(pixels), [[0, 1]], atol=1e-30)


def test_softmax_passes_a_gradient_back():
    z, Y = Node([[1.0, 2.0, 4.0], [0.0, -1.0, 0.5]]), [[0, 1, 0], [1, 0, 0]]
    by_parts = -(Y * ad.log(ad.softmax(z))).sum() / 2
    np.testing.assert_allclose(gradients(by_parts, [z]), gradients(ad.softmax_cost(z, Y), [z]))


def test_a_graph_that_grows_with_every_step_is_stopped():
    w = Node(1.0)
    with pytest.raises(ValueError, match="W.value -= step"):
        for _ in range(3):
            w = w - 0.1 * gradients(w * w, [w])[0]


def test_inner_nodes_have_gradients_too():
    w = Node(1.0)
    for _ in range(3):
        p = 3 * w
        q = p * p
        assert [gradients(2 * q, [node]) for node in (w, p, q)] == [[36], [12], [2]]


def own_operation(a, rule):
    return gradients(ad.record(a.value.sum(), (a, rule)), [a])


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda a: gradients(a * a, [a]), "one number"),
        (lambda a: gradients(a.sum(), [a.value]), "each weight a Node"),
        (lambda a: gradients(a.value.sum(), [a]), "each weight a Node"),
        (lambda a: gradients(a.sum(), a), "with a list"),
        (lambda a: a @ np.ones((2, 2, 2)), "matrices or vectors"),
        (lambda a: ad.softmax_cost(a, np.array([0, 1])), "should have shape"),
        (lambda a: ad.softmax_cost(a, np.ones((2, 2))), "add up to 1"),
        (lambda a: ad.softmax_cost(a, a / 2), "cannot become a plain"),
        (lambda a: np.dot(a, a), "np.dot. Try a @ b"),
        (lambda a: np.sin(a), "np.sin.*`record`"),
        (lambda a: np.add.reduce(a), "np.add"),
        (lambda a: np.exp(a, where=False), "np.exp"),
        (lambda a: np.array_equal(a, a), "np.array_equal"),
        (lambda a: math.exp(a.sum()), "cannot become a plain number.*`.value`"),
        (lambda a: a + [a.sum(), 1], "a part of one"),
        (lambda a: pd.DataFrame(a.value) @ a, "DataFrame's @"),
        (lambda a: np.maximum(0, a), "Try relu"),
        (lambda a: a.sum().backward(), "Try gradients"),
        (lambda a: a[0], "cannot be indexed"),
        (lambda a: sum(a.sum()), "looped over"),
        (lambda a: a.flatten(), r"`\.flatten`.*\.reshape"),
        (lambda a: a * (a == a.max()), "a.value == b.value"),
        (lambda a: 1.0 * (a == a.max()), "a.value == b.value"),
        (lambda a: (a == a.max()).astype(float), "a.value == b.value"),
        (lambda a: a.__isub__(1), "W.value -= step"),
        (lambda a: np.ones((2, 2)).__iadd__(a), "a = a \\+ b"),
        (lambda a: (2 * a).value.fill(0), "read-only"),
        (lambda a: Node(1j), "real numbers"),
        (lambda a: own_operation(a, lambda delta: delta * np.ones(2)), r"\(2,\) to a node of"),
    ],
)
def test_what_would_lose_a_gradient_is_refused(misuse, message):
    with pytest.raises((ValueError, TypeError, AttributeError), match=message):
        misuse(Node(np.ones((2, 2))))


def test_a_node_can_be_looked_for_in_a_list_but_not_compared_in_a_formula():
    a, twin, one = ad.Node([1.0, 2.0]), ad.Node([1.0, 2.0]), ad.Node(1.0)
    assert a in [one, twin, a] and a not in [one, twin]
    assert [twin, a].index(a) == 1
    with pytest.raises(TypeError, match="a.value == b.value"):
        a * (a == twin)
    with pytest.raises(TypeError, match="a.value == b.value"):
        bool(one == ad.Node(1.0))
