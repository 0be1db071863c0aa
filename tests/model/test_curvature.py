import numpy as np
import pytest

import nncourse as nc
from nncourse.model import curvature
from nncourse.model.curvature import Curvature, passed_back
from nncourse.neurons import NEURONS
from nncourse.propagation import with_bias

RNG = np.random.default_rng(0)


def test_for_one_example_the_curvature_is_passed_back_by_the_chain_rule():
    at_units, weights, slopes = np.diag([1.0, 2, 3]), RNG.normal(size=(3, 4)), RNG.random((1, 4))
    jacobian = weights * slopes
    expected = jacobian.T @ at_units @ jacobian
    assert passed_back(at_units, weights, slopes) == pytest.approx(expected)
    assert passed_back(at_units.diagonal(), weights, slopes) == pytest.approx(expected)


def test_a_wide_layer_keeps_the_diagonal_of_the_same_matrix(monkeypatch):
    problem = np.diag([1.0, 2, 3]), RNG.normal(size=(3, 4)), RNG.random((5, 4))
    whole = passed_back(*problem)
    monkeypatch.setattr(curvature, "WIDEST", 3)
    assert passed_back(*problem) == pytest.approx(whole.diagonal())


@pytest.mark.parametrize("activation", NEURONS)
@pytest.mark.parametrize("epsilon", [0, 0.1, 30])
@pytest.mark.parametrize("sizes", [[5, 3], [5, 4, 4, 3], [1200, 4, 3], [5, 1200, 4, 3]])
def test_the_guess_never_turns_a_gradient_uphill(sizes, epsilon, activation):
    rng = np.random.default_rng(1)
    thetas = nc.random_weights(sizes, epsilon)
    sample = with_bias(rng.normal(size=(20, sizes[0]))).astype(np.float32)
    gradients = [rng.normal(size=theta.shape).astype(np.float32) for theta in thetas]
    steps = Curvature(thetas, sample, NEURONS[activation], decay=0)(gradients)
    for step, gradient in zip(steps, gradients, strict=True):
        assert step.dtype == np.float32 and np.sum(step * gradient) > 0
