"""Mistakes in costs and their gradients. The steps are those of `computations.py`."""

import numpy as np

from nncourse.exercises.computations import filled
from nncourse.exercises.variation import Change, Mistake, any_factor, keep, negate
from nncourse.neurons import SIGMOID, logistic
from nncourse.support.inputs import Array


def g_prime(z: Array) -> Array:
    return SIGMOID.slope(logistic(z))


def exempt(*places: object) -> list[Change]:
    return [lambda W, theta, place=place: filled(theta, place) for place in places]


def dropped_after(bias_slope: float) -> Change:
    """The slopes are padded for the bias unit and multiplied in, and then the last delta goes."""
    return lambda delta, blame, slope: (blame * np.insert(slope, 0, bias_slope, axis=1))[:, :-1]


COST_MISTAKES = [
    Mistake(
        "no-penalty",
        "The penalty is missing, so `lam` makes no difference and nothing holds large weights "
        "back. It is a second term, added to the one from the data.",
        title="No penalty",
        layers="all",
        penalty=lambda term, m, K: 0 * term,
    ),
    Mistake(
        "penalty-misses-layer",
        "One matrix escapes the penalty. Large weights can overfit in any layer, so every matrix "
        "has its share. Look at which of them your penalty visits.",
        layers="one",
        penalty=lambda term, m, K: 0 * term,
    ),
    Mistake(
        "bias-mask-ones",
        "In the penalty, the bias weights are replaced by 1, so they still add to it. It is the "
        "bias unit that equals 1; its weights should contribute nothing here.",
        penalized=lambda W, theta: filled(theta, np.s_[:, 0], 1),
    ),
    Mistake(
        "bias-penalized",
        "The bias weights are penalized along with the rest. A bias only shifts a neuron's "
        "threshold and does not make it steeper, so leave column 0 (a vector's entry 0) out.",
        title="Biases penalized",
        penalized=lambda W, theta: theta,
    ),
    Mistake(
        "wrong-weights-exempt",
        "The penalty skips a row of weights, but a row belongs to one neuron. The biases are the "
        "first entry of every row: look at which axis you slice.",
        penalized=exempt(0, 1, np.s_[:2]) + [lambda W, theta: filled(W, 0)],
    ),
    Mistake(
        "wrong-weights-exempt",
        "The penalty skips the wrong weights. Only the biases are exempt, and they are at index "
        "0, which Octave calls 1. Look at your slice.",
        penalized=exempt(np.s_[:, 1], np.s_[:, :2], np.s_[:, -1], np.s_[0, 0]),
    ),
    Mistake(
        "penalty-scale",
        "The penalty is {factor:.4g} times what it should be, with m = {m} examples. Compare "
        "the factor in front with the formula: its m, whether it has a 2, and its brackets.",
        factor=any_factor,
    ),
    Mistake(
        "penalty-scale",
        "The penalty is there even at `lam = 0`: it is never multiplied by `lam`, which is the "
        "knob that sets its strength.",
        lam=lambda lam: 1,
    ),
    Mistake(
        "penalty-scale",
        "One matrix's squares are added as they are, even at `lam = 0`. The factor in front of "
        "the penalty has to reach every matrix, so look at your brackets.",
        layers="one",
        factor=lambda factor: 2,
    ),
    Mistake(
        "penalty-not-squared",
        "The penalty is not built from each weight's square. Squaring first keeps signs from "
        "cancelling, and makes large weights cost the most. Look at what you add up.",
        squares=[
            lambda total, W: W.sum(),
            lambda total, W: abs(W).sum(),
            lambda total, W: np.sqrt(total),
            lambda total, W: W.sum() ** 2,
        ],
    ),
    Mistake(
        "penalty-not-squared",
        "The penalty is the length of the weight vector. It should be the sum of the squares, "
        "and a norm takes the square root of that.",
        totals=lambda squares: squares / np.sqrt(squares.sum()),
    ),
    Mistake(
        "penalty-not-squared",
        "This is not the slope of a squared penalty, which pulls on each weight in proportion to "
        "that weight alone. Differentiate one weight's term again.",
        pull=[
            np.sign,
            lambda W: W != 0,
            lambda W: W / np.linalg.norm(W),
            lambda W: W.sum() * (W != 0),
        ],
    ),
    Mistake(
        "not-averaged",
        "The examples are added up but never averaged, so the result grows with the size of the "
        "data set. Look for the place where the number of examples should come in.",
        title="Not averaged",
        average=lambda mean, m, K: mean * m,
        penalty=[keep, lambda term, m, K: term * m],
    ),
    Mistake(
        "averaged-over-classes",
        "You average over the classes as well as the examples, as a mean of the whole matrix "
        "does. An example's K outputs are added up; only the examples are averaged.",
        average=lambda mean, m, K: mean / K,
        penalty=[keep, lambda term, m, K: term / K],
    ),
    Mistake(
        "sign-flipped",
        "The data's term has the wrong sign, so a worse fit would cost less. The logarithm of a "
        "probability is negative, and a cost is not.",
        data=negate,
        penalty=[keep, negate],
    ),
    Mistake(
        "sign-flipped",
        "The data's term has the wrong sign, so training would make the fit worse. The error of "
        "an output is positive when that output is too high.",
        title="Sign flipped",
        data_slope=negate,
        penalty=[keep, negate],
    ),
    Mistake(
        "last-example-only",
        "Only the last example counts, because each pass of the loop replaces what came before. "
        "Every example should add its share to a running total.",
        title="Last example only",
        examples=lambda rows: slice(-1, None),
    ),
    Mistake(
        "log-base-10",
        "The logarithm is to base 10, which makes the data term 2.3 times too small. The cost's "
        "log is the natural one, which undoes the sigmoid's exponential.",
        logarithm=lambda log: log / np.log(10),
    ),
    Mistake(
        "missing-negative-term",
        "Only outputs whose target is 1 are charged, so answering 1 to everything would cost "
        "nothing. The cost has a second term, for the targets that are 0.",
        losses=lambda losses, Y, H, yes, no: Y * yes,
    ),
    Mistake(
        "squared-error",
        "This is the squared error of linear regression. Sigmoid outputs are scored with the "
        "cross-entropy, whose logarithms make a confident wrong answer very expensive.",
        losses=[lambda losses, Y, H, *_: (H - Y) ** 2, lambda losses, Y, H, *_: (H - Y) ** 2 / 2],
    ),
    Mistake(
        "outer-product",
        "Targets are paired with outputs that are not their own, and a sum hides it. A matrix "
        "product does this, and so does shape `(m,)` against `(m, 1)`. Print the shape of what "
        "you add up.",
        losses=[
            lambda losses, Y, H, yes, no: Y @ yes.T + (1 - Y) @ no.T,
            lambda losses, Y, H, yes, no: Y.T @ yes + (1 - Y).T @ no,
            lambda losses, Y, H, yes, no: (Y @ yes.T + (1 - Y) @ no.T) / len(Y),
        ],
    ),
    Mistake(
        "outer-product",
        "The penalty multiplies weights by other weights, as a matrix product does, and a sum "
        "hides it. Each weight should meet only itself.",
        squares=[lambda total, W: (W @ W.T).sum(), lambda total, W: (W.T @ W).sum()],
    ),
    Mistake(
        "output-delta-times-slope",
        "The output error is multiplied by the sigmoid's slope, as it would be for a squared "
        "error. With the cross-entropy that slope cancels, and only hidden layers need it.",
        title="Slope at the output",
        output_delta=[
            lambda delta, Z, H: delta * H * (1 - H),
            lambda delta, Z, H: delta * g_prime(H),
            lambda delta, Z, H: delta * Z * (1 - Z),
        ],
    ),
    Mistake(
        None,
        "No error reaches the hidden layer yet, so the first matrix gets nothing from the data. "
        "The next stage is rule 2: the hidden units' deltas.",
        hidden_delta=lambda delta, blame, slope: 0 * delta,
    ),
    Mistake(
        "hidden-delta-no-slope",
        "The error travels back through the weights but not through the hidden sigmoids. A "
        "neuron can only pass on a change as far as its slope allows, so its delta needs g'(z).",
        title="No hidden slope",
        hidden_slope=np.ones_like,
    ),
    Mistake(
        "slope-of-activation",
        "The slope is taken at the activation a, so the sigmoid is applied twice. The function "
        "g' expects the total input z: look at what it is given.",
        title="Slope at a, not z",
        slope=lambda slope, z, a: g_prime(a),
    ),
    Mistake(
        "slope-from-z",
        "You use z (1 - z) as the slope. That pattern is right for the sigmoid's output, which "
        "lies between 0 and 1, and not for its input. Look at which of the two you put in.",
        slope=lambda slope, z, a: z * (1 - z),
    ),
    Mistake(
        "wrong-delta-dropped",
        "The last hidden delta is dropped, so each neuron gets its neighbour's blame. The one to "
        "drop belongs to the bias unit, which has no inputs and comes first.",
        title="Wrong delta dropped",
        hidden_delta=[
            lambda delta, blame, slope: blame[:, :-1] * slope,
            *map(dropped_after, [0, *g_prime(np.array([0, 1]))]),
        ],
    ),
]
