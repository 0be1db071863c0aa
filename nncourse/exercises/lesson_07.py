"""Lesson 07: unrolling the weights, and measuring slopes."""

from collections.abc import Callable
from typing import Any

import numpy as np

import nncourse as nc
from nncourse.checker import Mistake, exercise
from nncourse.checker.mistakes import Change, keep
from nncourse.exercises import cases, mistakes
from nncourse.support.inputs import Array

ROW_MAJOR = (
    "The weights go row by row, which is NumPy's habit. This course goes column by column, and "
    "unrolling and reshaping have to agree. Read up on NumPy's `order`."
)
OVERLAP = (
    "Every matrix uses the start of the vector, so they overlap. Each should begin where the one "
    "before it ended."
)


def overlaid(vector: Array, pieces: list[Array]) -> Array:
    vector = np.zeros_like(vector)
    for piece in pieces:
        vector[: len(piece)] = piece
    return vector


@exercise(
    **cases.sized(lambda rng, sizes: (cases.weights(rng, sizes),)),
    hints=[
        "Flatten each matrix, and join the pieces end to end with `np.concatenate`.",
        'NumPy flattens row by row unless you pass `order="F"`.',
    ],
    mistakes=[
        Mistake("row-major", ROW_MAJOR, piece=lambda piece, theta: theta.ravel()),
        Mistake("offset-not-advanced", OVERLAP, result=overlaid),
        Mistake(
            "layers-reversed",
            mistakes.LAYERS_REVERSED.explanation,
            thetas=lambda thetas: thetas[::-1],
        ),
    ],
    shortcuts=[nc.unroll],
)
def unroll(thetas: list[Array]) -> Array:
    """One vector with the entries of all the matrices, each taken column by column."""
    pieces = []
    for theta in thetas:
        piece = theta.ravel(order="F")
        pieces.append(piece)
    return np.concatenate(pieces)


@exercise(
    **cases.sized(lambda rng, sizes: (nc.unroll(cases.weights(rng, sizes)), sizes)),
    hints=[
        "A matrix has a row for each unit it feeds, and a column for each it reads, plus the bias.",
        "Keep count of the weights used so far, and fill each matrix in the order of `unroll`.",
    ],
    mistakes=[
        Mistake("row-major", ROW_MAJOR, theta=lambda theta, piece: piece.reshape(theta.shape)),
        Mistake("offset-not-advanced", OVERLAP, start=lambda start: 0, layers="all"),
        mistakes.LAYERS_REVERSED,
    ],
    shortcuts=[nc.reshape],
)
def reshape(vector: Array, layer_sizes: list[int]) -> list[Array]:
    """The list of matrices that `unroll` came from. layer_sizes is a list such as [400, 25, 10]."""
    thetas, start = [], 0
    for l in range(len(layer_sizes) - 1):
        rows, columns = layer_sizes[l + 1], layer_sizes[l] + 1
        piece = vector[start : start + rows * columns]
        theta = piece.reshape(rows, columns, order="F")
        thetas.append(theta)
        start += rows * columns
    return thetas


@exercise(
    by_hand=True,
    tolerance=1e-3,
    hints=[
        "Work out f at two points, one on each side of 2.",
        "The rise is f(2.5) - f(1.5). What is the run between those points?",
    ],
    mistakes=[
        Mistake(
            "missing-two",
            "That is twice the measured slope. Your two points are two steps apart.",
            result=lambda slope: 2 * slope,
        ),
        Mistake(
            "one-sided",
            "That is a one-sided difference. The central one steps both ways, and never uses f(2).",
            rise=[lambda rise: 2 * (2.5**4 - 2**4), lambda rise: 2 * (2**4 - 1.5**4)],
        ),
        Mistake(
            None,
            "That is the true slope. With so large a step, the measured one is a little off.",
            result=lambda slope: 32,
        ),
    ],
)
def slope_by_hand() -> float:
    rise = 2.5**4 - 1.5**4  # 39.0625 - 5.0625
    return rise / (2 * 0.5)  # 34, where the true slope is 32


def bumpy(theta: Array) -> float:
    """Far from quadratic, and each slope depends on every entry."""
    return float(np.sum(np.sin(theta) * np.arange(1, len(theta) + 1)) + np.exp(np.mean(theta)) ** 2)


def left_nudged(up: int, down: int) -> Change:
    """The entries that have had their turn stay `up` and `down` steps away, in the two points."""

    def rise(right: float, f: Any, above: Array, below: Array, epsilon: float, i: int) -> float:
        left = epsilon * (np.arange(len(above)) < i)
        return f(above + up * left) - f(below + down * left)

    return rise


@exercise(
    cases=lambda rng: [(bumpy, rng.uniform(-2, 2, 5), 0.3), (bumpy, rng.uniform(-2, 2, 3), 0.07)],
    edges=[
        lambda rng: (bumpy, cases.totals(rng) / 4, 1e-4),
        lambda rng: (bumpy, np.array([0, 0.5, 0, 0.5]), 1e-3),
    ],
    hints=[
        "For one entry at a time, measure f a little above and a little below: rise over run.",
        "`plus = theta` makes no copy. Add and subtract a fresh vector, 0 in all but one entry.",
    ],
    mistakes=[
        mistakes.NEGATED,
        Mistake(
            "missing-two",
            "Every slope is twice what it should be. Your two points lie on either side of theta: "
            "how far apart does that make them?",
            result=lambda gradient: 2 * gradient,
        ),
        Mistake(
            "missing-brackets",
            "You divide by 2 and then multiply by epsilon, because Python works from left to "
            "right. Keep the whole denominator together.",
            result=lambda gradient, epsilon: gradient * epsilon**2,
        ),
        Mistake(
            "ignores-epsilon",
            "Your slopes are accurate, but they do not change with `epsilon`. The caller chooses "
            "the step, so use the one that you are given.",
            epsilon=lambda epsilon: 1e-4,
        ),
        Mistake(
            "same-point-twice",
            "Every slope is 0, as if `f` saw the same point twice. An assignment such as "
            "`plus = theta` makes no copy, so a step up and a step down would cancel.",
            layers="all",
            result=lambda gradient: 0 * gradient,
        ),
        Mistake(
            "one-sided",
            "You step to one side of theta only. The error of that slope shrinks like epsilon; "
            "with a step to each side it shrinks like epsilon squared, which a gradient check "
            "relies on.",
            rise=[
                lambda rise, f, theta, above: f(above) - f(theta),
                lambda rise, f, theta, below: f(theta) - f(below),
            ],
            result=[lambda gradient: 2 * gradient, keep],
        ),
        Mistake(
            "perturbs-all",
            "You move all the entries of theta at once, which measures a single slope. A partial "
            "derivative moves one entry and holds the others still.",
            rise=lambda rise, f, theta, epsilon: f(theta + epsilon) - f(theta - epsilon),
            result=[keep, lambda gradient: gradient[0]],
        ),
        Mistake(
            "perturbs-all",
            "Entries of theta that are equal move together, so their slopes are mixed up. Choose "
            "the entry to move by its index, and not by its value.",
            step=lambda step, theta, epsilon, i: epsilon * (theta == theta[i]),
        ),
        Mistake(
            "perturbation-kept",
            "An entry stays nudged after its turn, so the later slopes are measured at the wrong "
            "point. Each entry's turn should start from the theta that you were given.",
            rise=[left_nudged(*steps) for steps in [(1, -1), (-1, -1), (1, 1), (1, 0), (0, -1)]],
        ),
    ],
    shortcuts=[nc.numerical_gradient],
)
def numerical_gradient(f: Callable[[Array], float], theta: Array, epsilon: float) -> Array:
    """The slope of f along each entry, (len(theta),). f takes a vector and returns one number."""
    gradient = np.zeros(len(theta))
    for i in range(len(theta)):
        step = np.zeros(len(theta))
        step[i] = epsilon
        above, below = theta + step, theta - step
        rise = f(above) - f(below)
        gradient[i] = rise / (2 * epsilon)
    return gradient
