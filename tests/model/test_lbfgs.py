import numpy as np
import pytest
from scipy import optimize

import nncourse as nc
from nncourse.model.lbfgs import lbfgs
from nncourse.model.objective import Objective


def minimised(f, start, iterations=200):
    def objective(thetas):
        J, gradient = f(thetas[0][0])
        return float(J), [np.float32([gradient])]

    (theta,), costs = lbfgs(objective, [np.array([start])], list, iterations, 0, print)
    assert costs == sorted(costs, reverse=True)
    return theta[0], costs


def test_it_follows_rosenbrocks_valley():
    x, costs = minimised(lambda x: (optimize.rosen(x), optimize.rosen_der(x)), [-1.2, 1])
    assert x == pytest.approx([1, 1], abs=1e-3) and len(costs) < 50


@pytest.mark.parametrize("centre", [0, 1e-2, 1e4])
def test_the_first_step_may_be_far_too_long_or_short(centre):
    x, _ = minimised(lambda x: (np.sum((x - centre) ** 2), 2 * (x - centre)), [0.0])
    assert x[0] == pytest.approx(centre, rel=1e-3)


@pytest.mark.parametrize("beyond", [np.nan, np.inf])
def test_it_backs_away_from_a_cost_that_overflows(beyond):
    x, _ = minimised(lambda x: ((x[0] - 0.2) ** 2 if x[0] < 0.5 else beyond, 2 * (x - 0.2)), [0.0])
    assert x[0] == pytest.approx(0.2, abs=1e-3)


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "linear"])
def test_scipy_finds_nothing_lower_near_where_train_ends(activation):
    X, y = nc.toy_data("circles", m=60)
    net = nc.train(X, y, 4, 0.1, 2000, activation, rescale=False)
    problem = X, nc.one_hot(y, 2), 0.1, activation

    def f(vector):
        thetas = nc.reshape(vector, net.layer_sizes)
        return nc.cost(thetas, *problem), nc.unroll(nc.backprop(thetas, *problem))

    lowest = optimize.minimize(f, nc.unroll(net.thetas), jac=True, method="L-BFGS-B").fun
    assert net.costs[-1] == pytest.approx(lowest, rel=1e-2)


def test_the_courses_network_needs_few_evaluations(digits, monkeypatch):
    costs, evaluate = [], Objective.__call__

    def counted(objective, thetas):
        J, gradients = evaluate(objective, thetas)
        costs.append(J)
        return J, gradients

    monkeypatch.setattr(Objective, "__call__", counted)
    nc.train(*digits, iterations=24, start=nc.random_weights([400, 25, 10]))
    assert min(costs[:24]) < 0.36  # plain L-BFGS needs over 80


def test_a_start_that_overflows_is_refused():
    with pytest.raises(ValueError, match="overflows"):
        minimised(lambda x: (np.inf, x), [1.0])


def test_a_step_that_lands_level_across_the_valley_does_not_end_the_run():
    script = iter([(4, 8), (2, 4), (1.998, 2), (1, 1), (0.5, 0.5)])  # each cost, and its slope

    def objective(thetas):
        J, slope = next(script)
        return J, [np.float32([[slope]])]

    _, costs = lbfgs(objective, [np.zeros((1, 1))], list, 4, 2e-3, print)
    assert costs == [2, 1.998, 1, 0.5]
