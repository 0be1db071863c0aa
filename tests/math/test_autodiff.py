import numpy as np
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


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda a: gradients(a * a, [a]), "one number"),
        (lambda a: gradients(a.sum(), [a.value]), "each weight a Node"),
        (lambda a: gradients(a.value.sum(), [a]), "each weight a Node"),
        (lambda a: a @ np.ones(2), "two matrices"),
        (lambda a: ad.softmax_cost(a, np.array([0, 1])), "should have shape"),
        (lambda a: ad.softmax_cost(a, np.ones((2, 2))), "add up to 1"),
        (lambda a: np.dot(a, a), "record no rules"),
        (lambda a: np.exp(a), "Node"),
        (lambda a: a / a, "Node"),
    ],
)
def test_what_would_lose_a_gradient_is_refused(misuse, message):
    with pytest.raises((ValueError, TypeError), match=message):
        misuse(Node(np.ones((2, 2))))
