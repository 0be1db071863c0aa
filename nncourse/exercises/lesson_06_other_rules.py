"""The end of lesson 06: derive rule 1 for another loss, and rule 2 for another neuron."""

import numpy as np

import nncourse as nc
from nncourse.checker import Mistake, exercise
from nncourse.exercises import mistakes
from nncourse.exercises.lesson_06 import DROP_THE_BIAS, two_layers
from nncourse.neurons import SIGMOID
from nncourse.support.inputs import Array


@exercise(
    lesson="06",
    cases=lambda rng: [(rng.uniform(-3, 3, K), rng.permutation(np.eye(K)[0])) for K in (4, 7)],
    edges=[
        lambda rng: (np.array([0.0, 6, -6]), np.array([1.0, 0, 1])),
        lambda rng: (rng.uniform(-3, 3, 5), rng.uniform(0, 1, 5)),  # targets between 0 and 1
    ],
    hints=[
        "The path is the one in the picture of rule 1: from z to a, and from a to J. Which of "
        "its two rates has changed?",
        "Only one term of the sum holds this output's a. Find its slope with respect to a, and "
        "multiply by the rate at which z moves a.",
    ],
    mistakes=[
        Mistake(
            "output-delta-no-slope",
            "This is the cross-entropy's delta. For the squared error it is only the step from a "
            "to J. The step from z to a has a rate too, and this time nothing cancels it.",
            slope=lambda slope: np.ones_like(slope),
        ),
        Mistake(
            "half-forgotten",
            "Every value is off by a factor of 2. The slope of a square brings down a 2, and the "
            "loss has a half in front of it: look at what the two make together.",
            rate=[lambda rate: 2 * rate, lambda rate: rate / 2],
        ),
        Mistake(
            "loss-for-slope",
            "You use the loss itself. The chain rule asks for its slope with respect to a.",
            rate=[lambda rate: rate**2 / 2, lambda rate: rate**2],
        ),
        Mistake(
            "missing-sigmoid",
            "You compare the target with the total input z. The loss compares it with a.",
            rate=lambda rate, z, y: z - y,
        ),
        Mistake(
            "slope-is-output",
            "You multiply by the sigmoid itself, and the chain rule asks for its slope.",
            slope=lambda slope, a: a,
        ),
        mistakes.SLOPE_AT_A,
        mistakes.SLOPE_FROM_Z,
        mistakes.NEGATED,
    ],
)
def squared_output_delta(z: Array, y: Array) -> Array:
    """The deltas (K,) of sigmoid outputs under the squared error. z and y are (K,)."""
    a = nc.sigmoid(z)
    rate = a - y  # from a to J: the square's 2 cancels the half
    slope = a * (1 - a)  # from z to a
    return rate * slope


@exercise(
    lesson="06",
    cases=lambda rng: [two_layers(rng, s, t) for s, t in [(5, 3), (2, 6), (4, 4)]],
    edges=[lambda rng: [two_layers(rng, s, t) for s, t in [(1, 3), (3, 1), (27, 12)]]],
    hints=[
        "Go through the three steps of rule 2. Only one of them depends on the kind of neuron.",
        "Differentiate 2 g(2z) - 1. The inside, 2z, has a slope of its own, and the constant has "
        "none.",
    ],
    mistakes=[
        Mistake(
            "slope-of-sigmoid",
            "You multiply by the sigmoid's slope, but this unit is a tanh, which is steeper.",
            slope=lambda slope, z: nc.sigmoid_gradient(z),
        ),
        Mistake(
            "sigmoid-pattern",
            "You use a (1 - a) with a = tanh(z). That pattern belongs to the sigmoid alone: the "
            "slope of tanh has to be worked out afresh.",
            slope=lambda slope, a: a * (1 - a),
        ),
        Mistake(
            "factor-forgotten",
            "Your slope is too small by a constant factor. In 2 g(2z) - 1, each of the two 2s "
            "leaves a factor in the slope: one from outside, and one by the chain rule.",
            slope=[lambda slope: slope / 2, lambda slope: slope / 4],
        ),
        Mistake(
            "slope-at-z",
            "The sigmoid's slope is taken at z, but the sigmoid inside tanh is given 2z.",
            slope=[
                lambda slope, z: 4 * nc.sigmoid_gradient(z),
                lambda slope, z: 2 * nc.sigmoid_gradient(z),
            ],
        ),
        Mistake(
            "slope-from-z",
            "You use 1 minus a square, which is the right pattern, but of the wrong quantity. It "
            "holds for the unit's own activation, tanh(z).",
            slope=[lambda slope, z: 1 - z**2, lambda slope, z: 1 - SIGMOID.g(z) ** 2],
        ),
        Mistake(
            "slope-is-output",
            "You multiply by tanh itself, and rule 2 asks for its slope.",
            slope=lambda slope, a: a,
        ),
        Mistake(
            "hidden-delta-no-slope",
            "The deltas come back through the weights, but not through the tanh. A unit passes on "
            "a change only as far as its slope allows.",
            slope=lambda slope: np.ones_like(slope),
        ),
        Mistake(
            "wrong-delta-dropped",
            "You leave out the last column of the matrix. The bias unit's weights are the first.",
            blame=lambda blame, theta, delta: theta[:, :-1].T @ delta,
        ),
        mistakes.NEGATED,
    ],
    advice=DROP_THE_BIAS,
)
def tanh_hidden_delta(delta: Array, theta: Array, z: Array) -> Array:
    """As `hidden_delta`, for a layer of tanh units. delta is (t,), theta (t, s + 1), and z (s,)."""
    blame = theta[:, 1:].T @ delta  # the paths through the next layer are as before
    a = np.tanh(z)
    slope = 1 - a**2  # the same as 4 g'(2z)
    return blame * slope
