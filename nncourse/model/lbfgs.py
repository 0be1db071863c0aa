"""L-BFGS, over whitened weights (Nocedal and Wright, Numerical Optimization, section 7.2).

SciPy's works in float64 and allows for bounds, which made it a third of a run's time.
"""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nncourse.support.inputs import Array

Callback = Callable[[int, float, list[Array]], object]
MEMORY = 12  # steps
TRIALS = 20  # in one line search
NEGLIGIBLE = 1e-9  # a fall in the cost


class Point(NamedTuple):
    thetas: list[Array]
    cost: float
    gradient: Array  # with respect to all of U, unrolled


class Secant(NamedTuple):
    s: Array  # the change in U
    y: Array  # the change in the gradient
    curvature: float  # s @ y


def downhill(gradient: Array, history: deque[Secant]) -> Array:
    """Return the step to the bottom of the bowl that the last few steps suggest."""
    direction, shares = -gradient, []
    if not history:
        return direction / (np.linalg.norm(gradient) + np.float32(1e-30))
    for s, y, curvature in reversed(history):
        shares.append(float(s @ direction) / curvature)
        direction -= shares[-1] * y
    _, y, curvature = history[-1]
    direction *= curvature / float(y @ y)
    for (s, y, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - float(y @ direction) / curvature) * s
    return direction


def line_search(
    moved: Callable[[Point, Array], Point], here: Point, direction: Array
) -> tuple[Point, float]:
    """Return a point along `direction` that is lower and flatter (Wolfe's conditions), and how far
    it is.

    Failing that, the lowest one that it found, which may be `here`.
    """
    slope = float(here.gradient @ direction)
    best, short, long, length = here, 0.0, np.inf, 1.0
    for _ in range(TRIALS):
        if -slope * length <= 1e-8 * here.cost:  # float32 could not show such a fall
            break
        there = moved(here, length * direction)
        if there.cost < min(best.cost, here.cost + 1e-4 * length * slope):
            best, short = there, length
            if there.gradient @ direction > 0.9 * slope:
                break
        else:
            long = length
        if short:
            length = min(4 * short, (short + long) / 2)
        else:  # the bottom of the parabola through both points, within reason
            bottom = -slope * length / (2 * (there.cost - here.cost - slope * length))
            length *= min(bottom, 0.5) if bottom > 0.1 else 0.1
    return best, short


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
    cost by less than the fraction `tolerance`, or `callback` raises StopIteration.
    """
    ends = np.cumsum([theta.size for theta in start]).tolist()

    def evaluated(thetas: list[Array]) -> Point:
        J, gradients = objective(thetas)
        slopes = [gradient @ P.T for gradient, P in zip(gradients, Ps, strict=True)]
        return Point(thetas, J, np.concatenate(slopes, axis=None))

    def moved(point: Point, step: Array) -> Point:
        layers = zip(point.thetas, ends, Ps, strict=True)
        return evaluated(
            [T + step[end - T.size : end].reshape(T.shape) @ P for T, end, P in layers]
        )

    here = evaluated([theta.astype(np.float32) for theta in start])
    if not np.isfinite(here.cost + np.linalg.norm(here.gradient)):
        raise ValueError("X, lam or the starting weights are so large that the cost overflows.")
    history: deque[Secant] = deque(maxlen=MEMORY)
    costs: list[float] = []
    while len(costs) < iterations:
        direction = downhill(here.gradient, history)
        there, length = line_search(moved, here, direction)
        if there is here and history:  # the bowl misled us: try straight downhill
            history.clear()
            continue
        s, y = length * direction, there.gradient - here.gradient
        if (curvature := float(s @ y)) > 0 and y @ y > 0:
            history.append(Secant(s, y, curvature))
        fall, here = here.cost - there.cost, there
        costs.append(here.cost)
        try:
            callback(len(costs), here.cost, here.thetas)
        except StopIteration:
            break
        if fall < NEGLIGIBLE or (len(costs) > 1 and fall < tolerance * here.cost):
            break
    return here.thetas, costs
