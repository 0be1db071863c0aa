import numpy as np
import pytest
from numpy.testing import assert_allclose

import nncourse as nc


@pytest.fixture(scope="module")
def large(digits):
    return nc.random_weights([400, 25, 10]), digits[0][::50], nc.one_hot(digits[1][::50], 10)


def spoiled(change, activation="sigmoid"):
    def backprop(thetas, X, Y, lam):
        gradients = nc.backprop(thetas, X, Y, lam, activation)
        change(gradients, thetas, lam / len(X))
        return gradients

    return backprop


def test_numerical_gradient_is_central():
    assert_allclose(nc.numerical_gradient(lambda t: np.sum(t**3), [1, 2], 0.5), [3.25, 12.25])


@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
@pytest.mark.parametrize("seed", range(10))
def test_one_wrong_entry_among_ten_thousand_is_caught(large, activation, seed):
    rng = np.random.default_rng(seed)
    l = seed % 2
    entry = tuple(rng.integers(large[0][l].shape))

    def change(gradients, thetas, decay):
        gradients[l][entry] += 1e-4

    wrong = spoiled(change, activation)
    result = nc.check_gradients(*large, 1, backprop=wrong, activation=activation, seed=seed)
    assert not result.passed and f"thetas[{l}]" in repr(result)


@pytest.mark.parametrize("lam", [1e-4, 1, 1e6])
def test_neither_term_hides_the_other(large, lam):
    def bias_penalized(gradients, thetas, decay):
        gradients[1][:, 0] += decay * thetas[1][:, 0]

    def data_term_off(gradients, thetas, decay):
        gradients[0][3, 5] += 1e-4

    assert nc.check_gradients(*large, lam).passed
    for change, place in [
        (bias_penalized, "thetas[1], bias column, penalty"),
        (data_term_off, "thetas[0], weights, data term"),
    ]:
        differences = nc.check_gradients(*large, lam, backprop=spoiled(change)).differences
        assert [name for name, difference in differences.items() if difference > 1e-6] == [place]


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "linear"])
@pytest.mark.parametrize("lam", [0, 1])
def test_correct_code_passes_at_a_minimum(activation, lam):
    X, y = nc.toy_data("xor", noise=0.5)
    thetas = nc.train(X, y, 3, lam, 200, activation).thetas
    assert nc.check_gradients(thetas, X, nc.one_hot(y, 2), lam, activation=activation).passed


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
def test_correct_code_passes_on_unscaled_pixels_and_on_float32(large, activation):
    thetas, X, Y = large
    assert nc.check_gradients(thetas, 255 * X, Y, 1, activation=activation).passed
    singles = [theta.astype(np.float32) for theta in thetas]
    assert nc.check_gradients(singles, X.astype(np.float32), Y, 1, activation=activation).passed


@pytest.mark.parametrize("epsilon", [1e-14, 1])
def test_a_bad_step_shows_as_a_failure(large, epsilon):
    assert not nc.check_gradients(*large, 1, epsilon).passed


def test_nan_fails(large):
    result = nc.check_gradients(*large, 1, backprop=spoiled(lambda g, *_: g[0].fill(np.nan)))
    assert not result and result.relative_difference == 1
