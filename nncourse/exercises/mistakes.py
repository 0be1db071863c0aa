"""Mistakes in neurons, predictions and the tools around a network.

The steps are those of `computations.py`. Where two mistakes compute the same, the earlier is named.
"""

import math

import numpy as np

from nncourse.exercises.computations import filled
from nncourse.exercises.cost_mistakes import COST_MISTAKES
from nncourse.exercises.variation import Mistake, keep, negate
from nncourse.neurons import SIGMOID, logistic

MISTAKES = [
    *COST_MISTAKES,
    Mistake(
        "sign-flipped",
        "Every value has the right size and the wrong sign. Look for a stray minus, or for a "
        "subtraction written the other way round.",
        result=negate,
    ),
    Mistake(
        "sign-flipped",
        "You pick the class with the lowest score, and the most confident one has the highest. "
        "Look at how you choose, and at the sign of the sigmoid's exponent.",
        choice=lambda labels, Z, H, axis: H.argmin(axis),
    ),
    Mistake(
        "sign-flipped",
        "The result is that of a mirrored sigmoid, which says 0 where it should say 1. A large z "
        "has to make the exponential small: look at the sign of the exponent.",
        exponent=negate,
    ),
    Mistake(
        "missing-brackets",
        "Your sigmoid is always above 1. Python divides before it adds, so it reads `1 / 1 + e` "
        "as `1 + e`. Keep the whole denominator together.",
        fraction=lambda a, e: 1 + e,
    ),
    Mistake(
        "strict-threshold",
        "Only z = 0 is wrong. This neuron fires when its input reaches the threshold, not only "
        "beyond it. Look at your comparison.",
        threshold=lambda fires, z: z > 0,
    ),
    Mistake(
        "no-decrement",
        "The right class gains the image, but the guessed class loses nothing. Then weights only "
        "grow, and a wrong guess is never discouraged. Two rows take part in an update.",
        votes=[lambda votes, gain: gain, lambda votes, gain: gain * votes.any()],
    ),
    Mistake(
        None,
        "You guess with weights that you have already changed. Guess first, and then update.",
        voters=lambda W, gain, x: W + np.outer(gain, x),
    ),
    Mistake(
        "sign-flipped",
        "The update runs backwards: it rewards the guess and punishes the right class. Look at "
        "which row should come to resemble the image.",
        update=negate,
    ),
    Mistake(
        "exact-degree-only",
        "You count only the terms of the highest degree. The lower degrees are features too, "
        "all the way down to the constant 1.",
        terms=[
            lambda count, n, degree: math.comb(n + degree - 1, degree),
            lambda count, n, degree: n * (n + 1) / 2,
            lambda count, n, degree: n**degree / math.factorial(degree),
        ],
    ),
    Mistake(
        "missing-sigmoid",
        "A total input z is passed on as if it were an activation. Without its sigmoid a layer "
        "is only linear, and its outputs do not stay between 0 and 1. Follow each z to its use.",
        activation=lambda a, Z: Z,
        slope=[keep, lambda slope, Z, a: SIGMOID.slope(logistic(Z))],
    ),
    Mistake(
        "bias-unit-wrong",
        "The bias weights have no effect, because the bias unit is absent or 0. Column 0 of the "
        "weights needs an input that is always 1.",
        bias_unit=[
            lambda A: filled(A, np.s_[:, 0]),
            lambda A: np.roll(filled(A, np.s_[:, 0]), -1, axis=1),
        ],
    ),
    Mistake(
        "bias-unit-wrong",
        "The bias unit comes last, but its weights are in column 0, so every input meets its "
        "neighbour's weight. Look at the side on which you add the ones.",
        bias_unit=lambda A: np.roll(A, -1, axis=1),
        stored_outputs=[keep, lambda a, A: A[:, 1:]],
    ),
    Mistake(
        "bias-unit-wrong",
        "The bias unit is 0.73, because it goes through the sigmoid with the others. It has no "
        "input and is always 1, so it joins its layer after the sigmoid.",
        bias_unit=lambda A: filled(A, np.s_[:, 0], float(logistic(np.array(1.0)))),
    ),
    Mistake(
        "labels-from-one",
        "The labels are off by one. Octave counts from 1, but here labels and indices both start "
        "at 0, so neither needs shifting.",
        labels=[lambda labels: labels + 1, lambda labels: labels - 1],
    ),
    Mistake(
        "labels-from-one",
        "The classes are counted from 1, as in Octave. Here labels run from 0 to K - 1, and label "
        "k belongs at index k. Follow label 0 through your code.",
        targets=[
            lambda Y: np.roll(Y, -1, axis=1),
            lambda Y: np.roll(Y, 1, axis=1),
            lambda Y: Y @ np.eye(Y.shape[1], k=-1),
            lambda Y: Y @ np.eye(Y.shape[1], k=1),
            lambda Y: filled(Y, np.s_[:, 0]),
        ],
    ),
    Mistake(
        None,
        "Every example gets a 1 for every label that occurs, as with `Y[:, y]`, which picks whole "
        "columns. Each row should be paired with its own column.",
        targets=lambda Y: np.tile(Y.max(axis=0), (len(Y), 1)),
    ),
    Mistake(
        "wrong-axis",
        "You search across the examples, but each example needs the best of its own classes. "
        "Examples are rows here, and without an `axis` NumPy searches the whole matrix.",
        axis=[lambda axis: 0, lambda axis: None],
    ),
    Mistake(
        "returns-scores",
        "You return scores, and a prediction is a label. What counts is where an example's "
        "highest score is, not how high it is.",
        choice=[
            lambda labels, Z, H, axis: H.max(axis),
            lambda labels, Z, H, axis: Z.max(axis),
            lambda labels, Z, H, axis: H,
            lambda labels, Z, H, axis: Z,
        ],
    ),
    Mistake(
        "layers-reversed",
        "The matrices are in reverse order. The input layer's comes first, as in `thetas`; a loop "
        "that runs backwards collects them the other way round.",
        matrices=lambda matrices: matrices[::-1],
    ),
    Mistake(
        "row-major",
        "The weights go row by row, which is NumPy's habit. This course goes column by "
        "column, and unrolling and reshaping have to agree. Read up on NumPy's `order`.",
        order=lambda order: "C",
    ),
    Mistake(
        "offset-not-advanced",
        "Every matrix uses the start of the vector, so they overlap. Each should begin where the "
        "one before it ended.",
        offset=lambda start: 0,
    ),
    Mistake(
        "missing-two",
        "Every slope is twice what it should be. Your two points lie on either side of theta: "
        "how far apart does that make them?",
        span=lambda span, epsilon: epsilon,
    ),
    Mistake(
        "missing-brackets",
        "You divide by 2 and then multiply by epsilon, because Python works from left to right. "
        "Keep the whole denominator together.",
        span=lambda span, epsilon: 2 / epsilon,
    ),
    Mistake(
        None,
        "Your slopes are accurate, but they do not change with `epsilon`. The caller chooses the "
        "step, so use the one that you are given.",
        epsilon=lambda epsilon: 1e-4,
    ),
    Mistake(
        None,
        "Every slope is 0, as if `f` saw the same point twice. An assignment such as "
        "`plus = theta` makes no copy, so a step up and a step down would cancel.",
        sides=lambda sides: (0, 0),
    ),
    Mistake(
        "one-sided",
        "You step to one side of theta only. The error of that slope shrinks like epsilon; with "
        "a step to each side it shrinks like epsilon squared, which a gradient check relies on.",
        sides=[lambda sides: (1, 0), lambda sides: (0, 1)],
        span=[lambda span, epsilon: span / 2, keep],
    ),
    Mistake(
        "perturbs-all",
        "You move all the entries of theta at once, which measures a single slope. A partial "
        "derivative moves one entry and holds the others still.",
        steps=lambda steps: np.full_like(steps, steps.max()),
        slopes=[keep, lambda slopes: slopes[0]],
    ),
    Mistake(
        "perturbation-kept",
        "An entry stays nudged after its turn, so the later slopes are measured at the wrong "
        "point. Each entry's turn should start from the theta that you were given.",
        start=[
            lambda start, left, a=a, b=b: (start[0] + a * left, start[1] + b * left)
            for a, b in [(1, -1), (-1, -1), (1, 1), (1, 0), (0, -1)]
        ],
    ),
    Mistake(
        "sign-flipped",
        "Your steps climb. The gradient points the way in which the cost rises fastest, so think "
        "again about which way to move.",
        descent=negate,
    ),
]
