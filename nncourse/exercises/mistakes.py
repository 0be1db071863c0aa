"""Mistakes that several exercises share: in neurons, layers, labels and lists of matrices."""

from typing import Any

import numpy as np

from nncourse.checker import Finding, Mistake
from nncourse.checker.mistakes import keep, negate
from nncourse.checker.results import Parts, shapes_of
from nncourse.neurons import SIGMOID
from nncourse.support.inputs import Array


def filled(array: Array, where: Any, value: Any = 0) -> Array:
    """Return a copy of the array, with `value` in these places."""
    array = array.copy()
    array[where] = value
    return array


NEGATED = Mistake(
    "sign-flipped",
    "Every value has the right size and the wrong sign. Look for a stray minus, or for a "
    "subtraction written the other way round.",
    result=negate,
)
WHOLE_NUMBERS = Mistake(
    "integer-result",
    "Given integers, your result loses its fractions. An array made by `.copy()` or "
    "`np.zeros_like` has the type of the original, and an array of integers cuts off whatever is "
    "stored in it. Make one of floats, as `np.zeros(shape)` does.",
    result=[
        lambda result, Z: result.astype(Z.dtype),
        lambda result, A: result.astype(A.dtype),
        lambda result, image: result.astype(image.dtype),
        lambda result, weights: result.astype(weights.dtype),
    ],
)
INTEGERS = {
    "Cannot cast ufunc": "A copy of an array of integers holds only integers, so `-=` and `/=` "
    "cannot store fractions in it. Write `B = B - ...`, which makes a new array."
}
MIRRORED = Mistake(
    "sign-flipped",
    "The result is that of a mirrored sigmoid, which says 0 where it should say 1. A large z "
    "has to make the exponential small: look at the sign of the exponent.",
    sigmoid=lambda a: 1 - a,
)
ABOVE_ONE = Mistake(
    "missing-brackets",
    "Your sigmoid is always above 1. Python divides before it adds, so it reads `1 / 1 + e` "
    "as `1 + e`. Keep the whole denominator together.",
    sigmoid=lambda a: 1 / a,
)
SLOPE_AT_A = Mistake(
    "slope-of-activation",
    "The slope is taken at the activation a, so the sigmoid is applied twice. The function "
    "g' expects the total input z: look at what it is given.",
    title="Slope at a, not z",
    slope=[
        lambda slope, a: SIGMOID.slope(SIGMOID.g(a)),
        lambda slope, delta, z: SIGMOID.slope(SIGMOID.g(SIGMOID.g(z))),
    ],
)
SLOPE_FROM_Z = Mistake(
    "slope-from-z",
    "You use z (1 - z) as the slope. That pattern is right for the sigmoid's output, which "
    "lies between 0 and 1, and not for its input. Look at which of the two you put in.",
    slope=[
        lambda slope, a: np.log(a / (1 - a)) * (1 - np.log(a / (1 - a))),
        lambda slope, delta, z: z * (1 - z),
    ],
)
BIAS_UNIT = [
    Mistake(
        "bias-unit-wrong",
        "The bias weights have no effect, because the bias unit is absent or 0. Column 0 of the "
        "weights needs an input that is always 1.",
        A=[
            lambda A: filled(A, np.s_[:, 0]),
            lambda A: np.roll(filled(A, np.s_[:, 0]), -1, axis=1),
        ],
    ),
    Mistake(
        "bias-unit-wrong",
        "The bias unit comes last, but its weights are in column 0, so every input meets its "
        "neighbour's weight. Look at the side on which you add the ones.",
        A=lambda A: np.roll(A, -1, axis=1),
        a=[keep, lambda a, A: A[:, :-1]],
    ),
    Mistake(
        "bias-unit-wrong",
        "Your bias unit is 0.73, which is the sigmoid of 1: it goes through the sigmoid with the "
        "others. It should stay 1, so add it to its layer after the sigmoid.",
        A=lambda A: filled(A, np.s_[:, 0], 1 / (1 + np.exp(-1))),
    ),
]
MISSING_SIGMOID = Mistake(
    "missing-sigmoid",
    "A total input z is passed on as if it were an activation. Without its sigmoid a layer "
    "is only linear, and its outputs do not stay between 0 and 1. Follow each z to its use.",
    sigmoid=lambda a, z: z,
    slope=[keep, lambda slope, a: SIGMOID.slope(SIGMOID.g(a))],
)
FORWARD = [MIRRORED, ABOVE_ONE, MISSING_SIGMOID, *BIAS_UNIT]
OFF_BY_ONE = (
    "The labels are off by one. Octave counts from 1, but here labels and indices both start at 0, "
    "so neither needs shifting."
)
CHOICE = [
    Mistake(
        "sign-flipped",
        "Your labels are those with the lowest score, and the most confident class has the "
        "highest. Look at how you choose, and at the sign of the sigmoid's exponent.",
        labels=lambda labels, scores: scores.argmin(axis=1),
    ),
    Mistake(
        "labels-from-one",
        OFF_BY_ONE,
        result=[lambda labels: labels + 1, lambda labels: labels - 1],
    ),
    Mistake(
        "wrong-axis",
        "You search across the examples, but each example needs the best of its own classes. "
        "Examples are rows here, and without an `axis` NumPy searches the whole matrix.",
        labels=[
            lambda labels, scores: scores.argmax(axis=0),
            lambda labels, scores: scores.argmax(),
        ],
    ),
    Mistake(
        "returns-scores",
        "You return scores, and a prediction is a label. What counts is where an example's "
        "highest score is, not how high it is.",
        labels=[lambda labels, scores: scores.max(axis=1), lambda labels, scores: scores],
        result=[keep, lambda z: SIGMOID.g(z), lambda h: np.log(h / (1 - h))],
    ),
]
LAYERS_REVERSED = Mistake(
    "layers-reversed",
    "The matrices are in reverse order. The input layer's comes first, as in `thetas`; a loop "
    "that runs backwards collects them the other way round.",
    result=lambda matrices: matrices[::-1],
)
COUNTED_FROM_ONE = (
    "The classes are counted from 1, as in Octave. Here labels run from 0 to K - 1, and label k "
    "belongs at index k. Follow label 0 through your code."
)

# For the judges of exercises that have many right answers.
NOT_FINITE = Finding(None, "Some of your weights are NaN or infinite.")
REVERSED = Finding(LAYERS_REVERSED.name, LAYERS_REVERSED.explanation)


def wrong_shape(got: Parts, wanted: object) -> Finding:
    """Say that the matrices are not of the `wanted` shapes."""
    found = ", ".join(map(str, shapes_of(got)[:5])) or "nothing"
    rule = "A matrix has a row for each neuron, and a column for the bias and for each input."
    return Finding("wrong-shape", f"Your weights are shaped {found}; expected {wanted}. {rule}")


def finite(got: Parts) -> bool:
    """Return whether a result is free of NaN and infinity."""
    return all(np.isfinite(part).all() for part in got)
