"""Lesson 05: the cost of a network."""

import numpy as np

import nncourse as nc
from nncourse.checker import Mistake, exercise
from nncourse.exercises import cases, cost_mistakes, mistakes
from nncourse.propagation import cost_and_gradients, cross_entropy
from nncourse.support.inputs import Array


@exercise(
    lesson="05",
    cases=lambda rng: [
        (cases.labels(rng, 7, 4), 4),
        (cases.labels(rng, 9, 3), 6),
        (np.array([3, 1, 3]), 5),
    ],
    edges=[lambda rng: (cases.labels(rng, 15, 12), 12)],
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
            None,
            "Every example gets a 1 for every label that occurs, as with `Y[:, y]`, which picks "
            "whole columns. Each row should be paired with its own column.",
            result=lambda Y: np.tile(Y.max(axis=0), (len(Y), 1)),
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
    lesson="05",
    **cases.penalized(overflows=True),
    hints=[
        "Get it right at `lam = 0` first: it is the logistic cost, once for each of the K outputs.",
        "H and Y are both `(m, K)`. Multiply entry by entry, add everything up, and divide by m.",
        "The penalty adds up the squares in every matrix outside column 0, times lam / (2m).",
    ],
    mistakes=cost_mistakes.COST,
    shortcuts=[nc.cost, cost_and_gradients, cross_entropy],
    tolerance=1e-4,  # room for a small constant inside the logarithm
)
def cost(thetas: list[Array], X: Array, Y: Array, lam: float) -> float:
    """J, one number. thetas is a list of matrices, X is (m, n), and Y is (m, K) of 0s and 1s."""
    m = len(X)
    H = nc.feedforward(thetas, X)
    losses = -(Y * np.log(H) + (1 - Y) * np.log(1 - H))  # (m, K)
    average = np.sum(losses) / m
    J = average
    for theta in thetas:
        W = theta[:, 1:]  # the biases are not penalized
        squares = np.sum(W**2)
        penalty = lam / (2 * m) * squares
        J += penalty
    return J
