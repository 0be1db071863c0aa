import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize

import nncourse as nc


def test_the_courses_logistic_example():
    X = np.arange(1, 16).reshape((5, 3), order="F") / 10
    example = ([-2, -1, 1, 2], X, [1, 0, 1, 0, 1], 3)
    assert nc.logistic_cost(*example) == pytest.approx(2.534819, abs=1e-6)
    expected = [0.146561, -0.548558, 0.724722, 1.398003]
    assert_allclose(nc.logistic_gradient(*example), expected, atol=1e-6)


def test_one_vs_all_reads_the_test_digits(digits, test_digits):
    all_theta = nc.one_vs_all(*digits, 10, 1)
    assert all_theta.shape == (10, 401)
    assert np.mean(nc.predict_one_vs_all(all_theta, test_digits[0]) == test_digits[1]) >= 0.895


@pytest.mark.parametrize("scale", [1, [1, 30, 1000]])
def test_each_classifier_reaches_its_own_optimum(scale):
    rng = np.random.default_rng(0)
    y = np.arange(90) % 3
    X = (rng.normal(size=(90, 3)) + np.eye(3)[y] + 4) * scale
    for k, theta in enumerate(nc.one_vs_all(X, y, 3, 0.5)):
        problem = (X, y == k, 0.5)
        best = minimize(nc.logistic_cost, np.zeros(4), problem, "BFGS", nc.logistic_gradient)
        assert nc.logistic_cost(theta, *problem) == pytest.approx(best.fun, rel=1e-3)


def test_gradient_descent_takes_exactly_the_steps_asked_for():
    assert_allclose(nc.gradient_descent(lambda t: 2 * t, [8, -16], 0.25, 3), [1, -2])


def test_a_template_gains_the_image_and_the_wrong_guess_loses_it():
    W = np.array([[1.0, 0], [0, 1], [0, 0]])
    assert_array_equal(nc.template_update(W, [2, 1], 2), [[-1, -1], [0, 1], [2, 1]])
    assert_array_equal(nc.template_update(W, [2, 1], 0), W)


def test_the_bars_fool_both_kinds_of_template():
    X, y, test = nc.bars()
    assert [X[y == k].sum(axis=0) @ test for k in (0, 1)] == [3, 0]
    assert_array_equal(nc.train_templates(np.tile(X, (3, 1)), np.tile(y, 3), 2) @ test, [3, -3])


def test_polynomial_features_and_their_count():
    assert_array_equal(nc.polynomial_features([[2, 3]], 3), [[2, 3, 4, 6, 9, 8, 12, 18, 27]])
    assert nc.count_features(100, 2) == 5151
    assert nc.polynomial_features(np.ones((2, 7)), 4).shape == (2, nc.count_features(7, 4) - 1)
