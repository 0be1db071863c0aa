"""The rules of lessons 04 to 07, a number at a time. Each step comes with its usual slips.

Layers and units are numbered as in the formulas: layers from 1, and the bias unit is unit 0.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from nncourse.neurons import NEURONS
from nncourse.problems.arithmetic import Given, Shorthand, Slip, Step, Term, applied, dot, total
from nncourse.support.inputs import Array

ONE, TWO = Given(1), Given(2)
LARGEST_EXPONENT = 700  # beyond it, math.exp overflows
Matrix = list[list[Given]]


def symbol(letter: str, l: int | str, index: object = "") -> str:
    """Return the HTML for a letter, with its layer above and any index below."""
    return f"{letter}<sub>{index}</sub><sup>({l})</sup>".replace("<sub></sub>", "")


def named(thetas: Sequence[Array]) -> list[Matrix]:
    """Return the weights, each with its symbol."""
    return [
        [
            [Given(weight, symbol("Θ", l, f"{i}{j}")) for j, weight in enumerate(row)]
            for i, row in enumerate(theta, start=1)
        ]
        for l, theta in enumerate(thetas, start=1)
    ]


def g(z: Term, neuron: str = "sigmoid") -> Term:
    """Return the formula for a neuron's activation at `z`."""
    name = {"sigmoid": "g", "tanh": "tanh", "relu": "ReLU"}[neuron]
    short = applied(name, lambda value: float(NEURONS[neuron].g(np.array(value))), z)
    if neuron != "sigmoid":
        return short
    # A calculator has no key for it, so the exponential may be rounded on the way.
    exponential = applied("exp", lambda value: math.exp(min(-value, LARGEST_EXPONENT)), z)
    return Shorthand(short, ONE / (ONE + exponential))


def slope(a: Term, neuron: str = "sigmoid") -> Term:
    """Return the neuron's slope, from its activation."""
    if neuron == "relu":
        return applied("step", lambda value: value > 0, a)
    return ONE - a.squared() if neuron == "tanh" else a * (ONE - a)


def total_input(name: str, row: Sequence[Term], a: Sequence[Term], *slips: Slip) -> Step:
    """Return the step that finds a unit's z, from its row of weights and the layer before."""
    no_bias = "The bias is missing. Column 0 holds the weight of the bias unit, which is always 1."
    bias_last = "You put the bias unit last. Its weight is the first in the row, in column 0."
    return Step(
        name,
        dot(row, a),
        Slip("bias-unit-wrong", no_bias, dot(row[1:], a[1:])),
        Slip("bias-unit-wrong", bias_last, dot(row, [*a[1:], ONE])),
        *slips,
    )


def activation(name: str, z: Step, neuron: str) -> Step:
    """Return the step that finds a unit's activation from its z."""
    slips = [Slip("missing-sigmoid", "That is z itself. Apply the neuron's function to it.", z)]
    if neuron == "sigmoid":
        mirrored = "That is g(−z). Look at the sign of the exponent in 1 / (1 + e<sup>−z</sup>)."
        slips.append(Slip("sign-flipped", mirrored, g(-z)))
    else:
        other = "That is the sigmoid of z, and this hidden layer has another neuron."
        slips.append(Slip("hidden-sigmoids", other, g(z)))
    return Step(name, g(z, neuron), *slips)


class Forward:
    """One example's forward pass. `z[l]` lists layer l's total inputs, and `a[l]` its activations.

    Every `a[l]` begins with a bias unit. `mark` is added to the names, to tell two passes apart.
    """

    def __init__(
        self, thetas: Sequence[Matrix], x: Array, neuron: str = "sigmoid", mark: str = ""
    ) -> None:
        self.thetas, self.neuron = dict(enumerate(thetas, start=1)), neuron
        self.last = len(thetas) + 1
        self.a = {1: [Given(value, symbol("a", 1, j)) for j, value in enumerate([1, *x])]}
        self.z: dict[int, list[Step]] = {}
        self.units: dict[tuple[int, int], tuple[Step, Step]] = {}  # the z and a of each, in order
        for l in range(2, self.last + 1):
            self.z[l], self.a[l] = [], [Given(1, symbol("a", l, 0))]
            for j, row in enumerate(self.thetas[l - 1], start=1):
                slips = self._hidden_layer_slips(row, l - 1) if l > 2 else []
                z = total_input(symbol("z", l, j) + mark, row, self.a[l - 1], *slips)
                a = activation(symbol("a", l, j) + mark, z, neuron if l < self.last else "sigmoid")
                self.z[l].append(z)
                self.a[l].append(a)
                self.units[l, j] = z, a
        self.outputs = self.a[self.last][1:]
        self.steps = [step for pair in self.units.values() for step in pair]

    def _hidden_layer_slips(self, row: Sequence[Term], l: int) -> list[Slip]:
        totals = "You passed on the hidden units' z. It is their activations that go forward."
        return [Slip("missing-sigmoid", totals, dot(row, [ONE, *self.z[l]]))]


def loss(name: str, outputs: Sequence[Term], y: Array, squared: bool = False) -> Step:
    """Return one example's squared error, or else its cross-entropy. Its targets are 0 or 1."""
    pairs = list(zip(outputs, y, strict=True))
    if squared:
        squares = total((h - Given(target)).squared() for h, target in pairs)
        whole = "That is twice the loss. The squared error has a half in front."
        return Step(name, squares / TWO, Slip("half-forgotten", whole, squares))

    logs = [applied("log", log, h if target else ONE - h) for h, target in pairs]
    formula = -logs[0]
    for term in logs[1:]:
        formula -= term
    sign = "The sign is wrong. The logarithm of a probability is negative, and a loss is not."
    base = "Your logarithm is to base 10. Use the natural one, which is ln on a calculator."
    slips = [
        Slip("sign-flipped", sign, -formula),
        Slip("log-base-10", base, formula / Given(math.log(10))),
    ]
    if 0 < sum(y) < len(y):
        only_ones = -total(term for term, target in zip(logs, y, strict=True) if target)
        zeros = "An output whose target is 0 has a loss too, which is −log(1 − h)."
        slips.append(Slip("missing-negative-term", zeros, only_ones))
    return Step(name, formula, *slips)


def log(value: float) -> float:
    """Return the natural logarithm, which is −∞ for an output that has rounded to 0 or beyond."""
    return math.log(value) if value > 0 else -math.inf


def data_term(losses: Sequence[Step], m: Given, K: Given) -> Step:
    """Return the step that averages the examples' losses."""
    summed = "You added up the losses. The data term is their average, so divide by m."
    by_classes = "You divided by K as well. An example's outputs are added up, and not averaged."
    return Step(
        "data term",
        total(losses) / m,
        Slip("not-averaged", summed, total(losses)),
        Slip("averaged-over-classes", by_classes, total(losses) / (m * K)),
    )


def sum_of_squares(name: str, theta: Matrix) -> Step:
    """Return the step that adds up the squares of a matrix's weights, without its biases."""

    def squares(rows: Sequence[Sequence[Term]]) -> Term:
        return total(Given(weight.value).squared() for row in rows for weight in row)

    biases = "You counted the biases. Column 0 is not penalized."
    a_row = "You left out a row. The biases are the first entry of every row: column 0."
    return Step(
        name,
        squares([row[1:] for row in theta]),
        Slip("bias-penalized", biases, squares(theta)),
        Slip("wrong-weights-exempt", a_row, squares(theta[1:])),
    )


def penalty(squares: Sequence[Step], lam: Given, m: Given) -> Step:
    """Return the step that finds the penalty from each matrix's sum of squares."""
    factor = "The factor in front of the penalty is λ / (2m). Yours has no "
    one_matrix = "One matrix is missing. The penalty takes the weights of every layer."
    return Step(
        "penalty",
        lam * total(squares) / (TWO * m),
        Slip("penalty-scale", factor + "2.", lam / m * total(squares)),
        Slip("penalty-scale", factor + "m.", lam / TWO * total(squares)),
        *(Slip("penalty-misses-layer", one_matrix, lam / (TWO * m) * one) for one in squares),
    )


def output_delta(name: str, a: Term, y: Term, squared: bool) -> Step:
    """Return the step that finds an output's δ, by rule 1."""
    if squared:
        formula = (a - y) * slope(a)
        kept = "That is the cross-entropy's δ. With the squared error, nothing cancels a (1 − a)."
        slip = Slip("output-delta-no-slope", kept, a - y)
    else:
        formula = a - y
        cancelled = "You multiplied by the sigmoid's slope. With the cross-entropy it cancels."
        slip = Slip("output-delta-times-slope", cancelled, (a - y) * slope(a))
    sign = "The sign is wrong. An output's δ is positive when that output is too high."
    return Step(name, formula, slip, Slip("sign-flipped", sign, -formula))


def hidden_delta(net: Forward, l: int, j: int, after: Sequence[Step]) -> Step:
    """Return the step that finds the δ of unit j of layer l, by rule 2.

    `after` holds the deltas of the next layer.
    """
    theta, (z, a) = net.thetas[l], net.units[l, j]
    rate = slope(a, net.neuron)
    paths = dot([row[j] for row in theta], after)
    no_slope = "The deltas came back through the weights, but you left out the unit's own slope."
    output = "You multiplied by the activation, and rule 2 asks for the slope."
    column = "You took the column before this unit's. Column 0 belongs to the bias unit."
    slips = [
        Slip("hidden-delta-no-slope", no_slope, paths),
        Slip("slope-is-output", output, paths * a),
        Slip("wrong-delta-dropped", column, dot([row[j - 1] for row in theta], after) * rate),
    ]
    if len(theta) == len(theta[0]) - 1:  # only a square matrix lets this slip go unnoticed
        a_row = "You collected along a row of the matrix. The wires that leave a unit are a column."
        slips.append(Slip("missing-transpose", a_row, dot(theta[j - 1][1:], after) * rate))
    if net.neuron == "sigmoid":
        twice = "You took g′ at the activation, so the sigmoid is applied twice. g′(z) = a (1 − a)."
        from_z = "You used z (1 − z) as the slope. That pattern is for the activation a."
        slips.append(Slip("slope-of-activation", twice, paths * slope(g(a))))
        slips.append(Slip("slope-from-z", from_z, paths * slope(z)))
    else:
        pattern = "You used a (1 − a), which is the sigmoid's slope. This neuron has its own."
        slips.append(Slip("sigmoid-pattern", pattern, paths * slope(a)))
    return Step(symbol("δ", l, j), paths * rate, *slips)


def backward(net: Forward, y: Array, squared: bool = False) -> dict[int, list[Step]]:
    """Return each layer's deltas, from the last layer back."""
    deltas = {
        net.last: [
            output_delta(symbol("δ", net.last, k), a, Given(target, f"y<sub>{k}</sub>"), squared)
            for k, (a, target) in enumerate(zip(net.outputs, y, strict=True), start=1)
        ]
    }
    for l in range(net.last - 1, 1, -1):
        deltas[l] = [hidden_delta(net, l, j, deltas[l + 1]) for j in range(1, len(net.a[l]))]
    return deltas


def gradient(
    weight: Given, delta: Step, a: Term, lam: Given | None = None, is_bias: bool = False
) -> Step:
    """Return the step that finds a weight's gradient on one example, by rule 3.

    It includes the penalty's slope if there is a `lam`.
    """
    name, data = f"∂J/∂{weight.name}", delta * a
    if lam is None:
        return Step(name, data)
    decay = lam * weight
    if is_bias:
        spared = "You added the penalty's slope, but a bias is not penalized."
        return Step(name, data, Slip("bias-penalized", spared, data + decay))
    missing = "The penalty's slope is missing. It adds λ / m times the weight."
    halved = "The penalty's slope is λ / m times the weight. The square's 2 has cancelled the half."
    alone = "You left out the activation of the unit that this weight comes from."
    return Step(
        name,
        data + decay,
        Slip("no-penalty", missing, data),
        Slip("penalty-scale", halved, data + decay / TWO),
        Slip("factor-forgotten", alone, delta + decay),
    )


def update(weight: Given, gradient: Step, rate: Given) -> Step:
    """Return the step that moves one weight by gradient descent."""
    uphill = "You stepped uphill. Gradient descent subtracts from the weight."
    whole = "You subtracted the whole gradient. Multiply it by the learning rate α first."
    return Step(
        f"new {weight.name}",
        weight - rate * gradient,
        Slip("sign-flipped", uphill, weight + rate * gradient),
        Slip("factor-forgotten", whole, weight - gradient),
    )


def central_difference(above: Step, at: Step, below: Step, epsilon: Given) -> Step:
    """Return the step that measures a slope from the costs on either side of a weight."""
    rise = above - below
    two = "That is twice the measured slope. Your two points are two steps apart."
    one_side = "That is a one-sided difference. The central one steps both ways."
    brackets = "You divided by 2 and then multiplied by ε. The run is the whole of 2ε."
    sign = "The sign is wrong. Subtract the cost below from the cost above."
    return Step(
        "slope",
        rise / (TWO * epsilon),
        Slip("missing-two", two, rise / epsilon),
        Slip("one-sided", one_side, (above - at) / epsilon),
        Slip("one-sided", one_side, (at - below) / epsilon),
        Slip("missing-brackets", brackets, rise / TWO * epsilon),
        Slip("sign-flipped", sign, -rise / (TWO * epsilon)),
    )
