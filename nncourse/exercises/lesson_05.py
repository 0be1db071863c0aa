"""Lesson 05: the cost of a network."""

import numpy as np

import nncourse as nc
from nncourse.checker import Mistake, exercise
from nncourse.exercises import cases, cost_mistakes, mistakes
from nncourse.propagation import cost_and_gradients, cross_entropy
from nncourse.support.inputs import Array


@exercise(
    cases=lambda rng: [
        (cases.labels(rng, 7, 4), 4),
        (cases.labels(rng, 9, 3), 6),
        (np.array([3, 1, 3]), 5),
    ],
    edges=[
        lambda rng: [(cases.labels(rng, m, K), K) for m, K in [(15, 12), (4, 4), (5, 2)]],
        lambda rng: [(np.array([2]), 4), (np.array([0, 0]), 3)],
    ],
    digits=[lambda rng: [(cases.labels(rng, 13, 10), 10), (cases.labels(rng, 13, 7), 10)]],
    hints=[
        "Start from an `(m, K)` matrix of zeros. Each row needs exactly one 1.",
        "An example's label is the number of the column to set. Take K from `num_classes`.",
    ],
    mistakes=[
        Mistake(
            "labels-from-one",
            mistakes.COUNTED_FROM_ONE,
            result=[
                lambda Y: np.roll(Y, -1, axis=1),
                lambda Y: np.roll(Y, 1, axis=1),
                lambda Y: Y @ np.eye(Y.shape[1], k=-1),
                lambda Y: Y @ np.eye(Y.shape[1], k=1),
                lambda Y: mistakes.filled(Y, np.s_[:, 0]),
            ],
        ),
        Mistake(
            "whole-columns",
            "Every example gets a 1 for every label that occurs, as with `Y[:, y]`, which picks "
            "whole columns. Each row should be paired with its own column.",
            result=lambda Y: np.tile(Y.max(axis=0), (len(Y), 1)),
        ),
        Mistake(
            "entries-unset",
            "The 1s are right, but the other entries are never set. `np.empty` holds whatever was "
            "in the memory before, so start from `np.zeros`.",
            result=lambda Y: np.where(Y == 1, 1, np.nan),
        ),
        Mistake(
            "ignores-num-classes",
            "The number of columns comes from the labels. A small sample may lack a class, so "
            "take it from `num_classes`.",
            result=[lambda Y, y: Y[:, : y.max() + 1], lambda Y, y: Y[:, np.unique(y)]],
        ),
    ],
    shortcuts=[nc.one_hot],
)
def one_hot(y: Array, num_classes: int) -> Array:
    """Y (m, K): in row i, a 1 in column y[i] and 0s elsewhere. y is (m,), from 0 to K - 1."""
    Y = np.zeros((len(y), num_classes))
    for i, label in enumerate(y):
        Y[i, label] = 1
    return Y


@exercise(
    by_hand=True,
    tolerance=1.05e-3,  # one in the third decimal
    hints=[
        "There are four charges. A target of 1 pays -log(h), and a target of 0 pays -log(1 - h).",
        "The targets are (1, 0) and (0, 1). Add up all four, and divide by the number of examples.",
    ],
    mistakes=[
        Mistake(
            "missing-negative-term",
            "You charged only the true classes. An output whose target is 0 pays too.",
            result=lambda J: -np.log(0.8 * 0.5) / 2,
        ),
        Mistake(
            "not-averaged",
            "That is the sum over the examples, and the data term is their average.",
            result=lambda J: 2 * J,
        ),
        Mistake(
            "averaged-over-classes",
            "You averaged all four charges. An example's outputs are added up, and only the "
            "examples are averaged.",
            result=lambda J: J / 2,
        ),
        Mistake(
            "log-base-10",
            "You used the logarithm to base 10. The natural one is `ln` on a calculator.",
            result=lambda J: J / np.log(10),
        ),
        mistakes.NEGATED,
    ],
)
def cost_by_hand() -> float:
    first = -np.log(0.8) - np.log(1 - 0.3)  # 0.580
    second = -np.log(1 - 0.4) - np.log(0.5)  # 1.204
    return (first + second) / 2  # 0.892


@exercise(
    by_hand=True,
    hints=[
        "Cross out column 0 of each matrix, and square what is left.",
        "Add up the squares from both matrices, and multiply by lam / (2m).",
    ],
    mistakes=[
        Mistake(
            "bias-penalized",
            "You counted the biases. Column 0 of each matrix goes free.",
            squares=lambda squares: squares + 9 + 1 + 4,
        ),
        Mistake(
            "penalty-misses-layer",
            "You counted only one of the matrices. Both pay.",
            squares=[lambda squares: 9, lambda squares: 10],
        ),
        Mistake(
            "penalty-scale",
            "That is twice the penalty. There is a 2 beside the m.",
            squares=lambda squares: 2 * squares,
        ),
        Mistake(
            "penalty-scale",
            "That is the sum of the squares. It still needs the factor in front.",
            result=lambda penalty, squares: squares,
        ),
    ],
)
def penalty_by_hand() -> float:
    squares = (1 + 4 + 0 + 4) + (9 + 1)  # without column 0
    return 3 / (2 * 10) * squares  # 2.85


@exercise(
    **cases.penalized(overflows=True),
    hints=[
        "Get it right at `lam = 0` first: it is the logistic cost, once for each of the K outputs.",
        "H and Y are both `(m, K)`. Multiply entry by entry, add everything up, and divide by m.",
        "The penalty adds up the squares in every matrix outside column 0, times lam / (2m).",
    ],
    steps={**cost_mistakes.COST_STEPS, "W": "theta[:, 1:]"},
    mistakes=cost_mistakes.COST,
    shortcuts=[nc.cost, cost_and_gradients, cross_entropy],
    tolerance=1e-4,  # room for a small constant inside the logarithm
)
def cost(thetas: list[Array], X: Array, Y: Array, lam: float) -> float:
    """J, one number. thetas is a list of matrices, X is (m, n), and Y is (m, K) of 0s and 1s."""
    m = len(X)
    H = nc.feedforward(thetas, X)
    losses = -Y * np.log(H) - (1 - Y) * np.log(1 - H)  # (m, K)
    J = np.sum(losses) / m
    for theta in thetas:
        J += lam / (2 * m) * np.sum(theta[:, 1:] ** 2)  # the biases are not penalized
    return J
