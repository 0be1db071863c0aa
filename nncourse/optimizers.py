"""Two ways downhill: plain gradient descent, and L-BFGS."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nncourse import inputs
from nncourse.inputs import Array
from nncourse.neurons import Neuron
from nncourse.parallel import blocks_of, parallel_map
from nncourse.progress import progress_bar
from nncourse.propagation import cost_and_gradients, forward
from nncourse.scaling import Scaling, sample_of, whitening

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


def whitenings(thetas: list[Array], A1: Array, neuron: Neuron, decay: float) -> list[Any]:
    """One P per matrix. The cost is far rounder in U than in Theta = Theta_start + U @ P."""
    Ps = []
    for l, A in enumerate(forward(thetas, A1, neuron)[0]):
        # Hidden activations will change as the network learns, so trust their moments less.
        damping = np.full(A.shape[1], 0.5 if l else 0.03)
        damping[1:] += 300 * decay  # the penalty's curvature, relative to a typical unit's
        Ps.append(whitening(A, damping))
    return Ps


def lbfgs(
    start: list[Array],
    X: Array,
    Y: Array,
    lam: float,
    neuron: Neuron,
    scaling: Scaling,
    iterations: int,
    tolerance: float = 1e-7,
    callback: Callback | None = None,
) -> tuple[list[Array], list[float]]:
    """Minimise the cost in float32. Returns the weights, and the cost after each iteration.

    `start` applies to the scaled features; the weights that come out apply to X as given.
    The run ends early once an iteration gains less than `tolerance`.
    """
    from scipy.optimize import minimize  # SciPy takes longer to import than all the rest

    m, rows = len(X), blocks_of(len(X))
    accepted = latest = start = [theta.astype(np.float32) for theta in start]
    ends = np.cumsum([theta.size for theta in start])
    costs: list[float] = []

    def prepared(rows: slice) -> tuple[Array, Array]:
        return scaling.inputs(X[rows]), Y[rows].astype(np.float32, order="F")

    def share(block: tuple[Array, Array]) -> tuple[float, list[Array]]:
        part = len(block[0]) / m
        J, gradients = cost_and_gradients(latest, *block, part * lam, neuron)
        return part * J, [part * gradient for gradient in gradients]

    def objective(u: Array) -> tuple[float, Array]:
        nonlocal latest
        Us = np.split(u.astype(np.float32), ends[:-1])
        latest = [T + U.reshape(T.shape) @ P for T, U, P in zip(start, Us, Ps, strict=True)]
        Js, shares = zip(*each(share, blocks), strict=True)
        slopes = [sum(parts) @ P.T for P, *parts in zip(Ps, *shares, strict=True)]
        return sum(Js), np.concatenate(slopes, axis=None, dtype=np.float64)

    def after_iteration(intermediate_result: Any) -> None:
        nonlocal accepted
        accepted = latest
        costs.append(float(intermediate_result.fun))
        bar.update()
        if callback:
            callback(len(costs), costs[-1], scaling.fold(accepted))

    with parallel_map(len(rows)) as each, progress_bar("Training", iterations) as bar:
        preparing = each(prepared, rows)
        Ps = whitenings(start, scaling.inputs(sample_of(X)), neuron, decay=lam / m)
        blocks = list(preparing)
        result = minimize(
            objective,
            np.zeros(ends[-1]),
            jac=True,
            method="L-BFGS-B",
            callback=after_iteration,
            options={"maxiter": iterations, "ftol": tolerance, "gtol": 0, "maxcor": 7},
        )
    return scaling.fold(accepted), costs or [float(result.fun)]
