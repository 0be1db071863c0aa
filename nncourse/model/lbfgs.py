"""L-BFGS, over whitened weights."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nncourse.support.inputs import Array

Callback = Callable[[int, float, list[Array]], object]


def lbfgs(
    objective: Callable[[list[Array]], tuple[float, list[Array]]],
    start: list[Array],
    Ps: list[Any],
    iterations: int,
    tolerance: float,
    callback: Callback,
) -> tuple[list[Array], list[float]]:
    """Minimise `objective` in float32. Returns the weights, and the cost after each iteration.

    The search is over U, where theta = start + U @ P. It ends early once an iteration lowers the
    cost by less than the fraction `tolerance`.
    """
    from scipy.optimize import minimize  # SciPy takes longer to import than all the rest

    accepted = latest = start = [theta.astype(np.float32) for theta in start]
    ends = np.cumsum([theta.size for theta in start])
    costs: list[float] = []

    def in_terms_of_u(u: Array) -> tuple[float, Array]:
        nonlocal latest
        Us = np.split(u.astype(np.float32), ends[:-1])
        latest = [T + U.reshape(T.shape) @ P for T, U, P in zip(start, Us, Ps, strict=True)]
        J, gradients = objective(latest)
        slopes = [gradient @ P.T for gradient, P in zip(gradients, Ps, strict=True)]
        return J, np.concatenate(slopes, axis=None, dtype=np.float64)

    def after_iteration(intermediate_result: Any) -> None:
        nonlocal accepted
        accepted = latest
        costs.append(float(intermediate_result.fun))
        callback(len(costs), costs[-1], accepted)
        if len(costs) > 1 and costs[-1] > (1 - tolerance) * costs[-2]:
            raise StopIteration

    result = minimize(
        in_terms_of_u,
        np.zeros(ends[-1]),
        jac=True,
        method="L-BFGS-B",
        callback=after_iteration,
        options={"maxiter": iterations, "ftol": 1e-9, "gtol": 0, "maxcor": 7},
    )
    return accepted, costs or [float(result.fun)]
