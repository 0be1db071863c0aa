"""Mistakes that the costs and gradients of lessons 03, 05, 06 and 09 share.

Each of those solutions has three steps: `average` is the data's term, `W` the weights that are
penalized, and `penalty` the term that comes from them.
"""

from collections.abc import Callable

import numpy as np

from nncourse.checker import Mistake
from nncourse.checker.mistakes import Change, any_factor, keep, negate
from nncourse.exercises.mistakes import (
    ABOVE_ONE,
    FORWARD,
    LAYERS_REVERSED,
    SLOPE_AT_A,
    SLOPE_FROM_Z,
    filled,
)
from nncourse.neurons import SIGMOID
from nncourse.support.inputs import Array

COST_STEPS = {
    "average": "np.sum(losses) / m",
    "squares": "np.sum(... ** 2)",
    "penalty": "lam / (2 * m) * ...",
}
GRADIENT_STEPS = {"average": "Delta / m", "W": "W", "penalty": "lam / m * W"}


def exempt(*places: object) -> list[Change]:
    """Return changes that each spare the weights in one of these places, and not the biases."""
    return [
        lambda W, theta, place=place: filled(np.atleast_2d(theta), place).reshape(theta.shape)
        for place in places
    ]


def shifted(bias_slope: float) -> Change:
    """Return a change that puts a slope for the bias unit first, and drops the last unit's."""
    return lambda slope: np.insert(slope, 0, bias_slope, axis=-1)[..., :-1]


def log_loss(Y: Array, H: Array, times: Callable[[Array, Array], Array]) -> Array:
    """Return the cross-entropy, with `times` in place of multiplying entry by entry."""
    Y, H = Y.reshape(len(Y), -1), H.reshape(len(H), -1)
    return -times(Y, np.log(H)) - times(1 - Y, np.log(1 - H))


def clipped(limit: float) -> Change:
    """Return a change that keeps the outputs this far from 0 and 1."""
    return lambda losses, Y, H: log_loss(Y, np.clip(H, limit, 1 - limit), np.multiply)


EITHER = [
    Mistake(
        "no-penalty",
        "The penalty is missing, so `lam` makes no difference and nothing holds large weights "
        "back. It is a second term, added to the one from the data.",
        title="No penalty",
        layers="all",
        penalty=lambda penalty: 0 * penalty,
    ),
    Mistake(
        "bias-mask-ones",
        "In the penalty, the bias weights are replaced by 1, so they still add to it. It is the "
        "bias unit that equals 1; its weights should contribute nothing here.",
        W=lambda W, theta: filled(theta, np.s_[..., 0], 1),
    ),
    Mistake(
        "bias-penalized",
        "The bias weights are penalized along with the rest. A bias only shifts a neuron's "
        "threshold and does not make it steeper, so leave column 0 (a vector's entry 0) out.",
        title="Biases penalized",
        W=lambda W, theta: theta,
    ),
    Mistake(
        "wrong-weights-exempt",
        "The penalty skips the wrong weights. Only the biases are exempt, and they are at index "
        "0, which Octave calls 1. Look at your slice.",
        W=exempt(np.s_[:, 1], np.s_[:, :2], np.s_[:, -1], np.s_[0, 0]),
    ),
    Mistake(
        "penalty-scale",
        "The penalty is {factor:.4g} times what it should be. Compare the factor in front with "
        "the formula: its m, whether it has a 2, and its brackets. It should also be added only "
        "once, and not for each example.",
        penalty=any_factor,
    ),
    Mistake(
        "penalty-scale",
        "The penalty is there even at `lam = 0`: it is never multiplied by `lam`, which is the "
        "knob that sets its strength.",
        lam=lambda lam: 1,
    ),
    Mistake(
        "not-averaged",
        "The data's term is m times too large, as when the examples are added up but never "
        "averaged. Look for the place where the number of examples should come in.",
        title="Not averaged",
        average=lambda average, m: average * m,
        penalty=[keep, lambda penalty, m: penalty * m],
    ),
]
IN_A_NETWORK = [
    Mistake(
        "penalty-misses-layer",
        "One matrix escapes the penalty. Large weights can overfit in any layer, so every matrix "
        "has its share. Look at which of them your penalty visits.",
        layers="one",
        penalty=lambda penalty: 0 * penalty,
    ),
    Mistake(
        "wrong-weights-exempt",
        "The penalty skips a row of weights, but a row belongs to one neuron. The biases are the "
        "first entry of every row: look at which axis you slice.",
        W=[*exempt(0, 1, np.s_[:2]), lambda W: filled(W, 0)],
    ),
    Mistake(
        "averaged-over-classes",
        "You average over the classes as well as the examples, as a mean of the whole matrix "
        "does. An example's K outputs are added up; only the examples are averaged.",
        average=lambda average, Y: average / Y.shape[1],
        penalty=[keep, lambda penalty, Y: penalty / Y.shape[1]],
    ),
]
LAST_EXAMPLE_ONLY = Mistake(
    "last-example-only",
    "Only the last example counts, as when each pass of a loop replaces what came before. "
    "Every example should add its share to a running total.",
    title="Last example only",
    average=[
        lambda average, losses, m: np.sum(losses[-1]) / m,
        lambda average, D, A, m: np.outer(D[-1], A[-1]) / m,
        lambda average, y, errors, A, m: errors[-1] * A[-1] / m,
    ],
)
LOGISTIC_COST = [
    *EITHER,
    Mistake(
        "penalty-not-squared",
        "The penalty is not built from each weight's square. Squaring first keeps signs from "
        "cancelling, and makes large weights cost the most. Look at what you add up.",
        squares=[
            lambda squares, W: W.sum(),
            lambda squares, W: abs(W).sum(),
            lambda squares: np.sqrt(squares),
            lambda squares, W: W.sum() ** 2,
        ],
    ),
    Mistake(
        "sign-flipped",
        "The data's term has the wrong sign, so a worse fit would cost less. The logarithm of a "
        "probability is negative, and a cost is not.",
        average=negate,
        penalty=[keep, negate],
    ),
    Mistake(
        "sign-flipped",
        "One of the cross-entropy's two terms has the wrong sign. Both are logarithms of "
        "probabilities, which are negative, so both need a minus. Look at how far yours reaches.",
        losses=[
            lambda losses, Y, H: -Y * np.log(H) + (1 - Y) * np.log(1 - H),
            lambda losses, Y, H: Y * np.log(H) - (1 - Y) * np.log(1 - H),
        ],
    ),
    LAST_EXAMPLE_ONLY,
    Mistake(
        "log-base-10",
        "The logarithm is to base 10, which makes the data term 2.3 times too small. The cost's "
        "log is the natural one, which undoes the sigmoid's exponential.",
        average=lambda average: average / np.log(10),
    ),
    Mistake(
        "outputs-clipped",
        "A confident wrong answer costs too little, as when the outputs are kept away from 0 and "
        "1 before the logarithm. If you want such a guard, make it far smaller, such as 1e-12.",
        losses=[clipped(limit) for limit in (1e-2, 1e-3, 1e-4)],
    ),
    Mistake(
        "missing-negative-term",
        "Only outputs whose target is 1 are charged, so answering 1 to everything would cost "
        "nothing. The cost has a second term, for the targets that are 0.",
        losses=lambda losses, Y, H: -Y * np.log(H),
    ),
    Mistake(
        "squared-error",
        "This is the squared error of linear regression. Sigmoid outputs are scored with the "
        "cross-entropy, whose logarithms make a confident wrong answer very expensive.",
        losses=[lambda losses, Y, H: (H - Y) ** 2, lambda losses, Y, H: (H - Y) ** 2 / 2],
    ),
    Mistake(
        "outer-product",
        "Targets are paired with outputs that are not their own, and a sum hides it. A matrix "
        "product does this, and so does shape `(m,)` against `(m, 1)`. Print the shape of what "
        "you add up.",
        losses=[
            lambda losses, Y, H: log_loss(Y, H, lambda a, b: a @ b.T),
            lambda losses, Y, H: log_loss(Y, H, lambda a, b: a.T @ b),
            lambda losses, Y, H: log_loss(Y, H, lambda a, b: a @ b.T) / len(Y),
        ],
    ),
    *(mistake for mistake in FORWARD if mistake is not ABOVE_ONE),  # whose cost is just NaN
]
COST = [
    *IN_A_NETWORK,
    *LOGISTIC_COST,
    ABOVE_ONE,
    Mistake(
        "penalty-scale",
        "One matrix's squares are added as they are, even at `lam = 0`. The factor in front of "
        "the penalty has to reach every matrix, so look at your brackets.",
        layers="one",
        penalty=lambda penalty, squares: squares,
    ),
    Mistake(
        "penalty-not-squared",
        "The penalty is the length of the weight vector. It should be the sum of the squares, "
        "and a norm takes the square root of that.",
        squares=lambda squares, thetas: (
            squares / np.sqrt(sum(np.sum(t[:, 1:] ** 2) for t in thetas))
        ),
    ),
    Mistake(
        "outer-product",
        "The penalty multiplies weights by other weights, as a matrix product does, and a sum "
        "hides it. Each weight should meet only itself.",
        squares=[lambda squares, W: (W @ W.T).sum(), lambda squares, W: (W.T @ W).sum()],
    ),
]
LOGISTIC_GRADIENT = [
    *EITHER,
    Mistake(
        "penalty-not-squared",
        "This is not the slope of a squared penalty, which pulls on each weight in proportion to "
        "that weight alone. Differentiate one weight's term again.",
        W=[
            lambda W: np.sign(W),
            lambda W: 1.0 * (W != 0),
            lambda W: W / np.linalg.norm(W),
            lambda W: W.sum() * (W != 0),
        ],
    ),
    Mistake(
        "sign-flipped",
        "The data's term has the wrong sign, so training would make the fit worse. The error of "
        "an output is positive when that output is too high.",
        title="Sign flipped",
        average=negate,
        penalty=[keep, negate],
    ),
    LAST_EXAMPLE_ONLY,
    Mistake(
        "output-delta-times-slope",
        "The output error is multiplied by the sigmoid's slope, as it would be for a squared "
        "error. With the cross-entropy that slope cancels, and only hidden layers need it.",
        title="Slope at the output",
        errors=[
            lambda errors, H: errors * H * (1 - H),
            lambda errors, H: errors * SIGMOID.slope(SIGMOID.g(H)),
            lambda errors, H, Z: errors * Z * (1 - Z),
        ],
    ),
    *FORWARD,
]
WRONG_DELTA_DROPPED = Mistake(
    "wrong-delta-dropped",
    "The last hidden delta is dropped, or the matrix's last column, so each neuron gets its "
    "neighbour's blame. The one to drop is the bias unit's, which comes first.",
    title="Wrong delta dropped",
    wires=lambda wires, theta: theta[:, :-1],
    # An answer may give the bias unit a slope: 0 from a = 1, or that at z = 0 or at z = 1.
    slope=[keep, *map(shifted, [0, *SIGMOID.slope(SIGMOID.g(np.array([0, 1])))])],
)
BACKPROP = [
    *IN_A_NETWORK,
    *LOGISTIC_GRADIENT,
    Mistake(
        "no-hidden-delta",
        "No error reaches the hidden layer yet, so the first matrix gets nothing from the data. "
        "The next stage is rule 2: the hidden units' deltas.",
        slope=lambda slope: 0 * slope,
    ),
    Mistake(
        "hidden-delta-no-slope",
        "The error travels back through the weights but not through the hidden sigmoids. A "
        "neuron can only pass on a change as far as its slope allows, so its delta needs g'(z).",
        title="No hidden slope",
        slope=lambda slope: np.ones_like(slope),
    ),
    SLOPE_AT_A,
    SLOPE_FROM_Z,
    WRONG_DELTA_DROPPED,
    LAYERS_REVERSED,
]
