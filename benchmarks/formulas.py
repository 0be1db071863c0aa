"""One-vs-all against scikit-learn, and backprop and its check against the lectures' loops."""

from argparse import Namespace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

import nncourse as nc
from benchmarks import ports
from benchmarks.timing import race, report, seconds


def with_sklearn(problem: ports.Problem, solver: str, tol: float, dtype: Any, cores: int) -> Any:
    model = LogisticRegression(C=1 / problem.lam, solver=solver, tol=tol, max_iter=2000)
    X, rows = problem.X.astype(dtype), []
    with ports.threads(cores, 1):
        for k in range(10):
            model.fit(X, problem.y == k)
            rows.append(np.append(model.intercept_, model.coef_))
    return np.array(rows)


def one_vs_all(X: np.ndarray, y: np.ndarray, lam: float) -> None:
    problem = ports.Problem(X, y, [np.zeros((10, 401))], lam)
    optimum = ports.cost([with_sklearn(problem, "newton-cholesky", 1e-10, float, 2)], problem)
    contenders = {"nncourse": partial(nc.one_vs_all, X, y, 10, lam)}
    excess = ports.cost([contenders["nncourse"]()], problem) / optimum - 1
    for solver in ("lbfgs", "newton-cg", "newton-cholesky"):
        sound = []
        for dtype, cores in product((np.float32, np.float64), (1, 2)):
            for tol in (1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 1e-6):  # the loosest that is good enough
                work = partial(with_sklearn, problem, solver, tol, dtype, cores)
                if ports.cost([work()], problem) <= 1.001 * optimum:
                    sound.append(work)
                    break
        contenders[solver] = min(sound, key=seconds)
    report(f"one_vs_all, lambda {lam}, to 0.1% (ours ends at {excess:.4%})", race(contenders))


def run(arguments: Namespace) -> None:
    X, y = nc.load_digits()
    one_vs_all(X, y, 0.1)
    thetas, Y = nc.random_weights([400, 25, 10]), nc.one_hot(y, 10)
    whole, small = (thetas, X, Y, 1.0), (thetas, X[::50], Y[::50], 1.0)
    for loop, ours in zip(ports.per_example(*whole)[1], nc.backprop(*whole), strict=True):
        np.testing.assert_allclose(ours, loop, atol=1e-12)
    # `backprop` computes the cost on its way, in the same pass.
    contenders = {"ours": partial(nc.backprop, *whole), "loop": partial(ports.per_example, *whole)}
    report("one cost and gradient, float64", race(contenders, 15))
    contenders = {
        "ours": partial(nc.check_gradients, *small),
        "loop": partial(ports.check_every_weight, *small),
    }
    report("check_gradients, 10,285 weights, 100 examples", race(contenders, 3))
