"""The cost and its gradients, against implementations that share no code with the package."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nncourse as nc

G = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "relu": lambda z: z * (z.real > 0),
    "linear": lambda z: z,
}


def textbook_cost(thetas, X, Y, lam, activation):
    """One example at a time, and analytic in the weights, so that they may be complex."""
    total = 0
    for a, y in zip(X, Y, strict=True):
        for theta in thetas:
            z = theta[:, 0] + theta[:, 1:] @ a
            a = G[activation](z)
        total -= y @ np.log(G["sigmoid"](z)) + (1 - y) @ np.log(G["sigmoid"](-z))
    return (total + lam / 2 * sum((theta[:, 1:] ** 2).sum() for theta in thetas)) / len(X)


@st.composite
def problems(draw):
    sizes = draw(st.lists(st.integers(1, 5), min_size=2, max_size=5))
    m, rng = draw(st.integers(1, 6)), np.random.default_rng(draw(st.integers(0, 10**6)))
    X, Y = rng.normal(size=(m, sizes[0])), rng.integers(2, size=(m, sizes[-1]))
    lam = draw(st.just(0.0) | st.floats(0, 30))
    return nc.random_weights(sizes, 1.0, rng), X, Y, lam, draw(st.sampled_from(list(G)))


@given(problems())
def test_backprop_agrees_with_the_complex_step_derivative(problem):
    thetas, *rest = problem
    assert nc.cost(*problem) == pytest.approx(textbook_cost(*problem), rel=1e-12)
    for l, gradient in enumerate(nc.backprop(*problem)):
        assert gradient.shape == thetas[l].shape
        for entry in np.ndindex(gradient.shape):
            stepped = [theta.astype(complex) for theta in thetas]
            stepped[l][entry] += 1e-30j
            assert abs(gradient[entry] - textbook_cost(stepped, *rest).imag / 1e-30) < 1e-9


@given(problems())
def test_the_gradient_check_passes_correct_code(problem):
    *arguments, activation = problem
    assert nc.check_gradients(*arguments, activation=activation).passed


def test_backprop_agrees_with_a_loop_over_the_digits(digits):
    X, Y = digits[0][::25], np.eye(10)[digits[1][::25]]
    thetas = nc.random_weights([400, 25, 10], 0.5)
    sums = [3 * theta * (np.arange(theta.shape[1]) > 0) for theta in thetas]
    for x, y in zip(X, Y, strict=True):
        a1 = np.r_[1, x]
        a2 = np.r_[1, G["sigmoid"](thetas[0] @ a1)]
        delta3 = G["sigmoid"](thetas[1] @ a2) - y
        sums[0] += np.outer((thetas[1].T @ delta3 * a2 * (1 - a2))[1:], a1)
        sums[1] += np.outer(delta3, a2)
    for gradient, total in zip(nc.backprop(thetas, X, Y, 3), sums, strict=True):
        assert_allclose(gradient, total / len(X), atol=1e-13)


def test_extreme_totals_keep_the_cost_finite_and_the_prediction_right():
    thetas = [[[1000, 0], [-1000, 0], [2000, 0]]]
    assert nc.cost(thetas, [[1]], [[0, 1, 1]], 0) == 2000
    assert_array_equal(nc.backprop(thetas, [[1]], [[0, 1, 1]], 0)[0][:, 0], [1, -1, 0])
    assert nc.predict(thetas, [[1]]) == [2]


def test_float32_stays_float32():
    thetas = [theta.astype(np.float32) for theta in nc.random_weights([3, 4, 2])]
    X = np.ones((5, 3), np.float32)
    for activation in G:
        results = nc.backprop(thetas, X, np.ones((5, 2)), np.float64(1), activation)
        results.append(nc.feedforward(thetas, X, activation))
        assert {result.dtype for result in results} == {np.dtype(np.float32)}


def test_a_single_output_predicts_zero_or_one():
    xnor = [[[-30, 20, 20], [10, -20, -20]], [[-10, 20, 20]]]
    assert_array_equal(nc.predict(xnor, [[0, 0], [0, 1], [1, 0], [1, 1]]), [1, 0, 0, 1])


def test_weights_unroll_column_by_column_and_come_back():
    thetas = [[[1, 2, 3], [4, 5, 6]], [[7, 8, 9]]]
    vector = nc.unroll(thetas)
    assert_array_equal(vector, [1, 4, 2, 5, 3, 6, 7, 8, 9])
    back = nc.reshape(vector, [2, 2, 1])
    assert [theta.tolist() for theta in back] == thetas
    assert not np.shares_memory(back[0], vector)


@pytest.mark.parametrize(
    ("init_epsilon", "limits"), [(0.12, [0.12, 0.12]), (None, [0.1188, 0.414]), (0, [0, 0])]
)
def test_random_weights_fill_their_range(init_epsilon, limits):
    for theta, limit in zip(nc.random_weights([400, 25, 10], init_epsilon), limits, strict=True):
        assert_allclose([-theta.min(), theta.max()], limit, rtol=0.03)


def test_seeds_repeat_and_differ():
    first, again, other = (nc.unroll(nc.random_weights([3, 2], seed=seed)) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).all()
