"""Lesson 07: unrolling the weights, and measuring slopes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

import nncourse as nc
from nncourse.checker import Mistake, exercise
from nncourse.checker.definition import Args
from nncourse.checker.mistakes import Change, keep
from nncourse.checker.results import Parts, shapes_of
from nncourse.exercises import cases, mistakes
from nncourse.support.inputs import Array
from nncourse.weights import shapes

ROW_MAJOR = (
    "You take the weights row by row, which is NumPy's habit. This course goes column by column, "
    "and unrolling and reshaping have to agree. `ravel` and `reshape` both take an `order`."
)
OVERLAP = (
    "Every matrix uses the start of the vector, so they overlap. Each should begin where the one "
    "before it ended."
)
SQUARE = [3, 4, 5]  # layer sizes whose matrices are square
THREE_MATRICES = [3, 5, 2, 4]


def overlaid(vector: Array, thetas: list[Array]) -> Array:
    """Write every matrix at the start of the vector."""
    vector = np.zeros_like(vector)
    for theta in thetas:
        vector[: theta.size] = theta.ravel(order="F")
    return vector


def matrices(rng: Generator, sizes: list[int]) -> Args:
    """Draw the argument `thetas`."""
    return (cases.weights(rng, sizes),)


def unrolled(rng: Generator, sizes: list[int]) -> Args:
    """Draw the arguments `vector, layer_sizes`."""
    return nc.unroll(cases.weights(rng, sizes)), sizes


def unrolls_only_two(got: Parts | None, thetas: list[Array]) -> bool:
    """Excuse an answer that declines three matrices. A vector of the full length must be right."""
    wanted = shapes(THREE_MATRICES)
    return shapes_of(thetas) == wanted and shapes_of(got or []) != [nc.unroll(thetas).shape]


def reshapes_only_two(got: Parts | None, vector: Array, layer_sizes: list[int]) -> bool:
    """Excuse an answer that declines three matrices. Three of the right shapes must be right."""
    return layer_sizes == THREE_MATRICES and shapes_of(got or []) != shapes(THREE_MATRICES)


def at_each_size(make: Callable[[Generator, list[int]], Args]) -> dict[str, Any]:
    """Return the cases that `unroll` and `reshape` share."""
    unusual = [SQUARE, cases.ONE_OUTPUT, THREE_MATRICES]
    return cases.sized(make, edges=[lambda rng: [make(rng, sizes) for sizes in unusual]])


@exercise(
    **at_each_size(matrices),
    excused=unrolls_only_two,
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
    steps={"piece": "theta.ravel(order='F')"},
    shortcuts=[nc.unroll],
)
def unroll(thetas: list[Array]) -> Array:
    """One vector with the entries of all the matrices, each taken column by column."""
    pieces = []
    for theta in thetas:
        pieces.append(theta.ravel(order="F"))
    return np.concatenate(pieces)


@exercise(
    **at_each_size(unrolled),
    excused=reshapes_only_two,
    hints=[
        "A matrix has a row for each unit it feeds, and a column for each it reads, plus the bias.",
        "Keep count of the weights used so far, and fill each matrix in the order of `unroll`.",
    ],
    mistakes=[
        Mistake("row-major", ROW_MAJOR, theta=lambda theta, piece: piece.reshape(theta.shape)),
        Mistake("offset-not-advanced", OVERLAP, start=lambda start: 0, layers="all"),
        Mistake(
            "offset-not-added",
            "The third matrix starts at the size of the second. It should start after all the "
            "weights that are used so far, so add each size to the count.",
            start=lambda start, piece: len(piece),
            layers="all",
        ),
        mistakes.LAYERS_REVERSED,
    ],
    steps={"theta": "piece.reshape(rows, columns, order='F')"},
    shortcuts=[nc.reshape],
)
def reshape(vector: Array, layer_sizes: list[int]) -> list[Array]:
    """The list of matrices that `unroll` came from. layer_sizes is a list such as [400, 25, 10]."""
    thetas = []
    start = 0
    for l in range(len(layer_sizes) - 1):
        rows, columns = layer_sizes[l + 1], layer_sizes[l] + 1
        piece = vector[start : start + rows * columns]
        thetas.append(piece.reshape(rows, columns, order="F"))
        start += rows * columns
    return thetas


@exercise(
    by_hand=True,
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
    """Return a cost that is far from quadratic, and whose every slope depends on every entry."""
    return float(np.sum(np.sin(theta) * np.arange(1, len(theta) + 1)) + np.exp(np.mean(theta)) ** 2)


def left_nudged(up: int, down: int) -> Change:
    """Return a change in which the earlier entries stay `up` and `down` steps away from theta."""

    def rise(right: float, f: Any, theta: Array, step: Array, epsilon: float, i: int) -> float:
        earlier = epsilon * (np.arange(len(theta)) < i)
        return f(theta + step + up * earlier) - f(theta - step + down * earlier)

    return rise


@exercise(
    cases=lambda rng: [(bumpy, rng.uniform(-2, 2, 5), 0.3), (bumpy, rng.uniform(-2, 2, 3), 0.07)],
    edges=[
        lambda rng: (bumpy, cases.totals(rng) / 4, 1e-4),
        lambda rng: (bumpy, np.array([0, 0.5, 0, 0.5]), 1e-3),
        lambda rng: (bumpy, rng.uniform(-2, 2, 1), 0.1),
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
                lambda rise, f, theta, step: f(theta + step) - f(theta),
                lambda rise, f, theta, step: f(theta) - f(theta - step),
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
    steps={"rise": "f(...) - f(...)", "step": "step"},
    shortcuts=[nc.numerical_gradient],
)
def numerical_gradient(f: Callable[[Array], float], theta: Array, epsilon: float) -> Array:
    """The slope of f along each entry, (len(theta),). f takes a vector and returns one number."""
    gradient = np.zeros(len(theta))
    for i in range(len(theta)):
        step = np.zeros(len(theta))
        step[i] = epsilon
        gradient[i] = (f(theta + step) - f(theta - step)) / (2 * epsilon)
    return gradient
