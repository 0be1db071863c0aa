"""The primer: axes, broadcasting, products, copies and the chain rule."""

from typing import Any

import numpy as np
from numpy.random import Generator

from nncourse.checker import Mistake, exercise
from nncourse.checker.definition import Args, Draw
from nncourse.exercises import mistakes
from nncourse.support.inputs import Array


def tables(*shapes: tuple[int, int]) -> Draw:
    """Return cases that are each one table of marks, of these shapes."""
    return lambda rng: [(rng.uniform(1, 9, shape).round(1),) for shape in shapes]


def with_negatives(rng: Generator) -> Args:
    """Draw a table in which some entries, and some totals, are below 0."""
    return (rng.uniform(1, 2, (3, 4)) * [[1, -9, 1, 1], [-1, 9, -9, 0], [0.1, 0.1, -0.01, 0.1]],)


TABLES: dict[str, Any] = {
    "cases": tables((3, 5), (4, 4), (6, 2)),  # a square one lets a wrong axis run, and be named
    "edges": [tables((1, 4), (4, 1)), with_negatives, lambda rng: (rng.integers(1, 9, (7, 4)),)],
}
NO_AXIS = "Without an `axis`, NumPy boils the whole array down to one number."
LINE_UP = "Shapes line up on the right, so one number for each row has to be a column, `(m, 1)`."


@exercise(
    **TABLES,
    hints=[
        "The shape goes from `(m, n)` to `(m,)`. Which axis has disappeared?",
        "`sum` takes an `axis`, as `max` does.",
    ],
    mistakes=[
        Mistake(
            "wrong-axis",
            "These are the totals of the columns. The axis that you name is the one that "
            "disappears, and the rows have to stay.",
            lambda A: A.sum(axis=0),
        ),
        Mistake("wrong-axis", f"That is the total of everything. {NO_AXIS}", lambda A: A.sum()),
        Mistake(None, "These are averages, and not totals.", lambda A: A.mean(axis=1)),
    ],
)
def row_totals(A: Array) -> Array:
    """The sum of each row, (m,). A is (m, n)."""
    return A.sum(axis=1)  # axis 1, the columns, disappears


@exercise(
    **TABLES,
    hints=[
        "First find the means. There is one for each column, so their shape is `(n,)`.",
        "A vector of shape `(n,)` lines up under `(m, n)`, and is repeated for every row.",
    ],
    mistakes=[
        Mistake(
            "wrong-axis",
            "You subtract the means of the rows. A column's mean is taken down the rows, so it is "
            "their axis that disappears.",
            means=[lambda means, A: A.mean(axis=1), lambda means, A: A.mean(axis=1)[:, None]],
        ),
        Mistake(
            "wrong-axis",
            f"You subtract one mean from everything. {NO_AXIS}",
            means=lambda means, A: A.mean(),
        ),
        Mistake(None, "You subtract totals, and not means.", means=lambda means, A: A.sum(axis=0)),
        mistakes.NEGATED,
        mistakes.WHOLE_NUMBERS,
    ],
    advice=mistakes.INTEGERS,
)
def centre_columns(A: Array) -> Array:
    """A (m, n), with each column's mean subtracted from that column."""
    means = A.mean(axis=0)  # (n,), which is repeated for every row
    return A - means


@exercise(
    **TABLES,
    hints=[
        "There is one total for each row. What shape must they have, to stretch along the rows?",
        "`keepdims=True` or `[:, None]` gives the shape `(m, 1)`.",
    ],
    mistakes=[
        Mistake(
            "wrong-broadcast",
            f"The totals are right, but each is applied to a column, and not to its row. {LINE_UP}",
            totals=lambda totals: totals[:, 0],
        ),
        Mistake(
            "wrong-axis",
            "Your columns add up to 1, and it is the rows that should. Look at the axis.",
            totals=lambda totals, A: A.sum(axis=0),
        ),
        Mistake(
            "wrong-axis",
            f"The whole matrix adds up to 1, and each row should. {NO_AXIS}",
            totals=lambda totals: totals.sum(),
        ),
        mistakes.WHOLE_NUMBERS,
    ],
    advice={"broadcast": LINE_UP, **mistakes.INTEGERS},
)
def row_shares(A: Array) -> Array:
    """A (m, n), with each row divided by that row's sum."""
    totals = A.sum(axis=1, keepdims=True)  # (m, 1), which is repeated for every column
    return A / totals


def examples_and_weights(rng: Generator, m: int, n: int, K: int) -> Args:
    """Draw the arguments `X, W`."""
    return rng.normal(size=(m, n)), rng.normal(size=(K, n))


@exercise(
    cases=lambda rng: [examples_and_weights(rng, *s) for s in [(5, 3, 2), (4, 4, 4), (2, 6, 3)]],
    edges=[
        lambda rng: [examples_and_weights(rng, *s) for s in [(1, 3, 1), (4, 1, 2), (4, 3, 1)]],
        lambda rng: (rng.integers(1, 9, (4, 3)), rng.random((2, 3))),  # whole marks
    ],
    hints=[
        "It is one matrix product. The length that has to disappear is n.",
        "`(m, n)` times `(n, K)` gives `(m, K)`. What turns `(K, n)` into `(n, K)`?",
    ],
    mistakes=[
        Mistake(
            "missing-transpose",
            "Each example meets a column of `W`, but a set of weights is a row of it. The two "
            "lengths that meet in the middle of a product must both be n.",
            lambda X, W: X @ W,
        ),
        Mistake(
            "entrywise-product",
            "`*` multiplies entry by entry, and adds nothing up. A weighted sum needs the other "
            "kind of product.",
            result=[lambda sums, X, W: X * W, lambda sums, X, W: X * W.T],
        ),
    ],
)
def weighted_sums(X: Array, W: Array) -> Array:
    """(m, K): entry (i, k) is row i of X, weighted by row k of W. X is (m, n), W is (K, n)."""
    return X @ W.T  # (m, n) times (n, K)


@exercise(
    **TABLES,
    hints=[
        "Make a copy first, and change only that.",
        "You can assign one number to a whole slice. The row comes first, and `:` is every row.",
    ],
    mistakes=[
        Mistake(
            "wrong-axis",
            "You zero the first row. With a single index, NumPy picks a row; the column is the "
            "second index.",
            lambda A: mistakes.filled(A, 0),
        ),
        Mistake(
            None,
            "You zero the second column. Counting starts at 0.",
            lambda A: mistakes.filled(A, np.s_[:, 1]),
        ),
        Mistake(
            None,
            "You drop the column. It should stay, full of zeros, so that the shape is the same.",
            lambda A: A[:, 1:],
        ),
    ],
)
def zero_first_column(A: Array) -> Array:
    """A new matrix like A (m, n), with zeros in column 0."""
    B = A.copy()  # `B = A` would be a second name for the caller's array
    B[:, 0] = 0
    return B


@exercise(
    cases=lambda rng: tuple(rng.uniform([1.5, 0.3, 2, -2], [3, 1, 4, -1]).round(2).tolist()),
    edges=[lambda rng: (0.0, 0.0, 2.0, 7.0), lambda rng: (1.0, -3.0, 0.0, 2.0)],
    hints=[
        "Give the inside a name: u = wx + b - y, so that J is u squared.",
        "Multiply two rates: how fast u moves J, and how fast w (or b) moves u.",
    ],
    steps={"outer": "2 * u"},
    mistakes=[
        Mistake(
            "missing-two",
            "Both slopes are half what they should be. What is the slope of u squared?",
            outer=lambda outer: outer / 2,
        ),
        Mistake(
            "missing-inner-slope",
            "The slope along b is right. But a nudge to w does not move the inside one for one: "
            "multiply by the rate at which it does.",
            along_w=lambda along_w, outer: outer,
        ),
        Mistake(
            "wrong-variable",
            "Your first slope is the one along x. To differentiate along w, hold x still, as a "
            "constant that multiplies w.",
            along_w=lambda along_w, outer, w: outer * w,
        ),
        Mistake(
            None,
            "The two slopes have changed places. The one along w comes first.",
            result=lambda slopes: slopes[::-1],
        ),
        mistakes.NEGATED,
    ],
)
def error_slopes(w: float, b: float, x: float, y: float) -> Array:
    """The two slopes of J = (w x + b - y)**2: along w, and then along b."""
    u = w * x + b - y  # so J = u**2, and u moves J at the rate 2u
    along_w = 2 * u * x  # w moves u at the rate x
    along_b = 2 * u  # b moves u at the rate 1
    return np.array([along_w, along_b])
