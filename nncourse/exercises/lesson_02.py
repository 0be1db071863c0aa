"""Lesson 02: templates, and counting features."""

import math

import numpy as np
from numpy.random import Generator

import nncourse as nc
from nncourse.checker import Mistake, exercise
from nncourse.checker.definition import Args
from nncourse.exercises import cases, mistakes
from nncourse.support.inputs import Array


def templates(rng: Generator, K: int, n: int) -> list[Args]:
    """Draw `W, x, label` for each label. x is large, so adding it first would change the guess."""
    W, x = cases.weights(rng, [n - 1, K])[0], 4 * cases.examples(rng, 1, n)[0]
    return [(W, x, label) for label in range(K)]


def extreme_votes(rng: Generator) -> list[Args]:
    """Draw `W, x, label` whose votes are all below 0, and then all far above it."""
    W, x = rng.uniform(1, 2, (12, 6)), rng.uniform(0.5, 1, 6)
    W[10] /= 3
    return [(-W, x, 1), (50 * (3 - W), x, 1)]  # class 10 wins both


def last_of_equals(W: Array, x: Array, label: int) -> Array:
    """Update as the solution does, but let the last class win a tie, which is as right."""
    return nc.template_update(W[::-1], x, len(W) - 1 - label)[::-1]


@exercise(
    cases=lambda rng: templates(rng, 3, 5) + templates(rng, 4, 7),
    edges=[
        lambda rng: templates(rng, 12, 403)[-2:],
        lambda rng: (np.zeros((4, 6)), rng.random(6), 1),  # where the lesson starts
        extreme_votes,
    ],
    digits=[lambda rng: templates(rng, 10, 400)],
    also_right=[last_of_equals],
    hints=[
        "Make the guess before you change anything: `W @ x` holds the votes for each class.",
        "Work on `W.copy()`. One row gains x and one loses it, even if they are the same row.",
    ],
    mistakes=[
        Mistake(
            "no-decrement",
            "The right class gains the image, but the guessed class loses nothing. Then weights "
            "only grow, and a wrong guess is never discouraged. Two rows take part in an update.",
            result=[
                lambda new, W, x, label: W + np.outer(np.eye(len(W))[label], x),
                lambda new, W, x, label, guess: (
                    W + np.outer(np.eye(len(W))[label], x) * (guess != label)
                ),
            ],
        ),
        Mistake(
            "changes-do-not-cancel",
            "After a right guess the weights change, and they should not. The true class and the "
            "guess are then one row, so the second change has to build on the first.",
            result=[
                lambda new, W, x, label, guess: mistakes.filled(new, guess, W[guess] - x),
                lambda new, W, x, label: mistakes.filled(new, label, W[label] + x),
            ],
        ),
        Mistake(
            "all-others-punished",
            "The image is subtracted from every other class. Only the class that was guessed "
            "should lose it, and the rest stay as they were.",
            result=[
                lambda new, W, x, label: mistakes.filled(W - x, label, W[label] + x),
                lambda new, W, x, label, guess: (
                    W if guess == label else mistakes.filled(W - x, label, W[label] + x)
                ),
            ],
        ),
        Mistake(
            "guess-after-update",
            "You guess with weights that you have already changed. Guess first, and then update.",
            guess=lambda guess, W, x, label: np.argmax(W @ x + np.eye(len(W))[label] * (x @ x)),
        ),
        Mistake(
            "sign-flipped",
            "The update runs backwards: it rewards the guess and punishes the right class. Look at "
            "which row should come to resemble the image.",
            result=lambda new, W: 2 * W - new,
        ),
        Mistake(
            "labels-from-one",
            mistakes.OFF_BY_ONE,
            label=[lambda label, W: (label + 1) % len(W), lambda label: label - 1],
        ),
        Mistake(
            "tie-ignored",
            "When the right class only ties for the most votes, you change nothing. But all the "
            "weights start at 0, where every class ties, so it would never learn. Pick one guess.",
            guess=lambda guess, W, x, label: label if (W @ x)[label] == (W @ x)[guess] else guess,
        ),
    ],
    shortcuts=[nc.template_update, nc.train_templates],
)
def template_update(W: Array, x: Array, label: int) -> Array:
    """The weights (K, n) after one example. W is (K, n), x is (n,), label is its true class."""
    guess = np.argmax(W @ x)
    new = W.copy()  # the caller's W stays as it was
    new[label] += x
    new[guess] -= x  # after a right guess, the two changes cancel
    return new


@exercise(
    cases=lambda rng: [(3, 2), (2, 5), (5, 3), (1, 4), (7, 1), (int(rng.integers(80, 120)), 2)],
    # The lesson asks for 2,500 inputs. At degree 25, a product of NumPy's integers overflows.
    edges=[lambda rng: [(4, 0), (50 * 50, 2), (2, 25)]],
    hints=[
        "Two inputs up to degree 2 give six terms: 1, a, b, aa, ab and bb. Try three by hand.",
        "Treat 1 as one more input. Then every term is exactly `degree` picks, repeats allowed.",
        "There are `math.comb(s + k - 1, k)` ways to make k such picks from s things.",
    ],
    mistakes=[
        Mistake(
            "exact-degree-only",
            "You count only the terms of the highest degree. The lower degrees are features too, "
            "all the way down to the constant 1.",
            result=[
                lambda count, n, degree: math.comb(n + degree - 1, degree),
                lambda count, n: n * (n + 1) / 2,
                lambda count, n, degree: n**degree / math.factorial(degree),
            ],
        ),
        Mistake(
            "no-constant",
            "Every count is one too few. The constant 1 is a term too.",
            result=lambda count: count - 1,
        ),
    ],
    shortcuts=[nc.count_features, nc.polynomial_features],
)
def count_features(n: int, degree: int) -> int:
    """The number of terms in n inputs up to `degree`, the constant 1 included: a whole number."""
    from math import comb

    # A term is `degree` picks, with repeats, from the n inputs and the number 1.
    return comb(n + degree, degree)
