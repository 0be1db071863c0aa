"""Two ways downhill: plain gradient descent, and L-BFGS."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nncourse import inputs
from nncourse.inputs import Array
from nncourse.progress import progress_bar

Callback = Callable[[int, float, list[Array]], object]


def gradient_descent(
    gradient: Callable[[Array], ArrayLike], theta: ArrayLike, learning_rate: float, iterations: int
) -> Array:
    """Step against `gradient(theta)`, `iterations` times, and return the last theta."""
    theta = inputs.as_finite(theta, "theta").copy()
    learning_rate = inputs.as_number(learning_rate, "learning_rate")
    iterations = inputs.as_count(iterations, "iterations", least=0)
    with progress_bar("Gradient descent", iterations) as bar:
        for iteration in range(1, iterations + 1):
            slope = inputs.as_floats(gradient(theta), "The gradient")
            if slope.shape != theta.shape:
                raise ValueError(
                    f"The gradient should have theta's shape, {theta.shape}, not {slope.shape}."
                )
            theta = theta - learning_rate * slope
            if not np.isfinite(theta).all():
                raise ValueError(
                    f"theta became NaN or infinite in step {iteration}. Check the gradient, or try "
                    f"a learning_rate below {learning_rate:g}."
                )
            bar.update()
    return theta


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
