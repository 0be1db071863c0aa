"""L-BFGS (Nocedal and Wright, Numerical Optimization, section 7.2).

It starts from a guess at the cost's curvature, and corrects that by how the gradient changed over
the last few steps. SciPy's takes no such guess, and works only in float64.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nncourse.support.inputs import Array

Callback = Callable[[int, float, list[Array]], object]
Newton = Callable[[list[Array]], list[Array]]
MEMORY = 6  # steps
TRIALS = 20  # in one line search
LOWER = 1e-4  # a step must gain this share of the fall that the slope promises
FLATTER = 0.9  # and end where at most this share of the slope is left
NEGLIGIBLE = 1e-9  # a fall in the cost


class Point(NamedTuple):
    """Some weights, with the cost and its slope there."""

    thetas: list[Array]
    cost: float
    gradient: Array  # unrolled


class Secant(NamedTuple):
    """What one step showed about the curvature."""

    s: Array  # the change in the weights
    y: Array  # the change in the gradient
    curvature: float  # s @ y


def downhill(here: Point, history: deque[Secant], guess: Callable[[Array], Array]) -> Array:
    """Return the step to the bottom of the bowl that the guess and the last few steps suggest."""
    direction, shares = -here.gradient, []
    if not history:
        # With no steps to go by, take the bottom to be where the cost is 0.
        step = guess(direction)
        fall = float(step @ direction) / 2  # to the bottom of the guess's own bowl
        return step * (here.cost / fall) ** 0.5 if fall > 0 else step
    for s, y, curvature in reversed(history):
        shares.append(float(s @ direction) / curvature)
        direction -= shares[-1] * y
    _, y, curvature = history[-1]
    direction = guess(direction) * (curvature / (y @ guess(y)))
    for (s, y, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - float(y @ direction) / curvature) * s
    return direction


def line_search(
    moved: Callable[[Point, Array], Point], here: Point, direction: Array
) -> tuple[Point, float]:
    """Return a point along `direction` that is lower and flatter, and how far along it is.

    These are Wolfe's conditions. If no trial meets them, it is the lowest one, or `here`.
    """
    slope = float(here.gradient @ direction)
    best, length = here, 1.0
    short, long = 0.0, np.inf  # lengths that are known to be too short, and too long
    for _ in range(TRIALS):
        if -slope * length <= 1e-8 * here.cost:  # float32 could not show such a fall
            break
        there = moved(here, length * direction)
        if there.cost < min(best.cost, here.cost + LOWER * length * slope):
            best, short = there, length
            if there.gradient @ direction > FLATTER * slope:
                break
        else:
            long = length
        if short:  # go further, but stay between the two
            length = min(4 * short, (short + long) / 2)
        else:  # the bottom of the parabola through both points, within reason
            bottom = -slope * length / (2 * (there.cost - here.cost - slope * length))
            length *= min(bottom, 0.5) if bottom > 0.1 else 0.1
    return best, short


def lbfgs(
    objective: Callable[[list[Array]], tuple[float, list[Array]]],
    start: list[Array],
    newton: Newton,
    iterations: int,
    tolerance: float,
    callback: Callback,
) -> tuple[list[Array], list[float]]:
    """Minimise `objective` in float32. Returns the weights, and the cost after each iteration.

    `newton` divides gradients by a guess at the curvature, which may change along the way. The run
    ends early once two iterations lower the cost by less than the fraction `tolerance` each, on
    average, or `callback` raises StopIteration.
    """
    ends = np.cumsum([theta.size for theta in start]).tolist()

    def matrices(vector: Array) -> list[Array]:
        layers = zip(start, ends, strict=True)
        return [vector[end - theta.size : end].reshape(theta.shape) for theta, end in layers]

    def guess(gradient: Array) -> Array:
        return np.concatenate(newton(matrices(gradient)), axis=None)

    def evaluated(thetas: list[Array]) -> Point:
        J, gradients = objective(thetas)
        return Point(thetas, J, np.concatenate(gradients, axis=None))

    def moved(point: Point, step: Array) -> Point:
        layers = zip(point.thetas, matrices(step), strict=True)
        return evaluated([theta + change for theta, change in layers])

    here = evaluated([theta.astype(np.float32) for theta in start])
    if not np.isfinite(here.cost + np.linalg.norm(here.gradient)):
        raise ValueError("X, lam or the starting weights are so large that the cost overflows.")
    history: deque[Secant] = deque(maxlen=MEMORY)
    costs: list[float] = []
    while len(costs) < iterations:
        direction = downhill(here, history, guess)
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
        # One small fall can be chance: a step that lands level, on the valley's other side.
        stalled = len(costs) > 2 and costs[-3] - costs[-1] < 2 * tolerance * here.cost
        if stalled or fall < NEGLIGIBLE:
            break
    return here.thetas, costs
