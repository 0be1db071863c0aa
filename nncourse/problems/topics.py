"""The five kinds of problem. Numbers are drawn again and again, until they make a good one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from nncourse.network import feedforward
from nncourse.plots.notation import number
from nncourse.problems import rules
from nncourse.problems.arithmetic import Given, Slip, Step, dot, total
from nncourse.problems.judging import slips_that_pass
from nncourse.problems.rules import ONE, Forward, symbol
from nncourse.support.inputs import Array

WEIGHTS = [tenths / 10 for tenths in range(-15, 16) if abs(tenths) not in (0, 1, 10)]
INPUTS = [-2, -1.5, -1, -0.5, 0.5, 1.5, 2]  # never 1, which could pass for the bias unit
SMALLEST_Z = 0.2  # of a hidden unit. Nearer to 0, several slips would give almost the right value
SQUARED_SHARE = 1 / 3  # of the problems have the squared error
LARGEST_Z = 2.5  # beyond it a unit saturates, and three decimals show too little of its slope
NEURONS = {
    "sigmoid": "All its neurons are sigmoids, g(z) = 1 / (1 + e<sup>−z</sup>).",
    "tanh": "Its hidden neurons are tanh, and its output layer is sigmoid.",
    "relu": "Its hidden neurons are ReLUs, max(0, z), and its output layer is sigmoid.",
}


class Design(NamedTuple):
    """What varies between problems, apart from their numbers."""

    neuron: str  # the hidden one
    squared: bool  # whether the loss is the squared error

    @property
    def loss(self) -> str:
        if self.squared:
            return "the squared error, ½ Σ<sub>k</sub> (h<sub>k</sub> − y<sub>k</sub>)²"
        return "the cross-entropy"


@dataclass
class Problem:
    """One problem: what it states, and the steps that it asks for."""

    title: str
    text: str  # HTML
    sizes: tuple[int, ...]
    steps: Sequence[Step]  # what is asked for, in order
    design: Design
    thetas: Sequence[Array] = ()
    data: dict[str, Array] = field(default_factory=dict)  # other arrays to print, by their names
    places: int = 3
    remark: str = ""  # to follow the worked steps
    harmless: Sequence[Slip] = ()  # those that change nothing at a ReLU, whatever the numbers


def draw_thetas(random: Random, sizes: Sequence[int]) -> list[Array]:
    """Draw a network's weights. No two are alike, so that taking the wrong one always shows."""
    shapes = [(after, before + 1) for before, after in pairwise(sizes)]
    weights = iter(random.sample(WEIGHTS, sum(rows * columns for rows, columns in shapes)))
    return [np.array([[next(weights) for _ in range(c)] for _ in range(r)]) for r, c in shapes]


def draw_pass(
    random: Random, sizes: Sequence[int], neuron: str
) -> tuple[list[Array], Array, Forward]:
    """Draw weights and an example. No unit saturates, and of two ReLUs just one is on."""
    while True:
        thetas, x = draw_thetas(random, sizes), np.array(random.sample(INPUTS, sizes[0]), float)
        hidden = thetas[0] @ np.append(1, x)
        if not all(SMALLEST_Z <= abs(z) <= LARGEST_Z for z in hidden):
            continue
        if neuron == "relu" and sum(hidden > 0) != 1:
            continue
        net = Forward(rules.named(thetas), x, neuron)
        if all(abs(z.value) <= LARGEST_Z for z in net.z[net.last]):
            return thetas, x, net


def slips_named(name: str, steps: Iterable[Step]) -> list[Slip]:
    """Return the slips of this name, at any of these steps."""
    return [slip for step in steps for slip in step.slips if slip.name == name]


def relu_left_out(net: Forward) -> list[Slip]:
    """Return the slips of leaving out a ReLU that is on, which change no value."""
    on = [a for (l, _), (_, a) in net.units.items() if l < net.last and a.value > 0]
    return slips_named("missing-sigmoid", on) if net.neuron == "relu" else []


def shapes(random: Random, design: Design) -> Problem:
    """Draw a problem on the shapes of a network's matrices, and its counts of weights."""
    sizes = tuple(random.sample(range(2, 7), 4))
    s = {l: Given(size, f"s<sub>{l}</sub>") for l, size in enumerate(sizes, start=1)}
    m = Given(random.randrange(10, 1000, 10), "m")
    turned = "A matrix has a row for each unit that it feeds, and a column for each that it reads."
    no_row = "No weights lead into a bias unit. It adds a column, and never a row."
    no_bias = "You have left out the bias unit, which has a column of its own."
    rows, columns = [], []
    for l in (1, 2, 3):
        rows.append(
            Step(
                f"rows of {symbol('Θ', l)}",
                s[l + 1],
                Slip("missing-transpose", turned, s[l]),
                Slip("bias-unit-wrong", no_row, s[l + 1] + ONE),
            )
        )
        columns.append(
            Step(
                f"columns of {symbol('Θ', l)}",
                s[l] + ONE,
                Slip("missing-transpose", turned, s[l + 1]),
                Slip("bias-unit-wrong", no_bias, s[l]),
            )
        )
    unbiased = dot(rows, [s[1], s[2], s[3]])
    weights = Step("weights", dot(rows, columns), Slip("bias-unit-wrong", no_bias, unbiased))
    biases = "That counts the biases too. Each row has one, and it is not penalized."
    penalized = Step(
        "penalized weights", weights - total(rows), Slip("bias-penalized", biases, weights)
    )
    l = random.choice([2, 3])
    examples = "In the matrix form, each example is a row."
    ones = "A has a column of ones in front, for the bias unit."
    no_delta = "The bias unit has no z, and so no δ."
    matrix_form = [
        Step(f"rows of {symbol('A', l)}", m, Slip("missing-transpose", examples, s[l] + ONE)),
        Step(f"columns of {symbol('A', l)}", s[l] + ONE, Slip("bias-unit-wrong", ones, s[l])),
        Step(f"columns of {symbol('Z', l)}", s[l], Slip("bias-unit-wrong", no_delta, s[l] + ONE)),
    ]
    text = (
        "A network has {} inputs, hidden layers of {} and {} units, and {} outputs. ".format(*sizes)
        + f"It runs on m = {number(m.value)} examples at once. Give the shapes of its matrices. "
        "Count all its weights, biases included, and then those that the penalty acts on."
    )
    steps = [step for pair in zip(rows, columns, strict=True) for step in pair]
    steps += [weights, penalized, *matrix_form]
    return Problem("Shapes and counts", text, sizes, steps, design, places=0)


def forward(random: Random, design: Design) -> Problem:
    """Draw a problem on one example's forward pass."""
    sizes = (2, 2, 2)
    thetas, x, net = draw_pass(random, sizes, design.neuron)
    text = f"Run this network forward on the example x. {NEURONS[design.neuron]}"
    problem = Problem("The forward pass", text, sizes, net.steps, design, thetas, {"x": x})
    problem.harmless = relu_left_out(net)
    return problem


def cost(random: Random, design: Design) -> Problem:
    """Draw a problem on the cost of three examples, whose outputs are given."""
    sizes, m, lam = (2, 2, 2), Given(3, "m"), Given(random.choice([0.3, 0.6, 1.2, 1.5, 3]), "λ")
    while True:
        thetas = draw_thetas(random, sizes)
        X = np.array([random.sample(INPUTS, 2) for _ in range(3)], float)
        H = feedforward(thetas, X, design.neuron).round(2)
        if len(np.unique(H)) == H.size and np.all((H > 0) & (H < 1)):
            break
    Y = np.eye(2)[random.sample([0, 0, 1, 1], 3)]
    losses = []
    for i, (outputs, y) in enumerate(zip(H, Y, strict=True), start=1):
        hs = [Given(h, f"h<sub>{k}</sub>") for k, h in enumerate(outputs, start=1)]
        losses.append(rules.loss(f"loss<sub>{i}</sub>", hs, y, design.squared))
    squares = [
        rules.sum_of_squares(f"S<sub>{l}</sub>", theta)
        for l, theta in enumerate(rules.named(thetas), start=1)
    ]
    data_term, penalty = rules.data_term(losses, m, Given(2, "K")), rules.penalty(squares, lam, m)
    missing = Slip("no-penalty", "That is the data term alone. J has the penalty too.", data_term)
    steps = [*losses, data_term, *squares, penalty, Step("J", data_term + penalty, missing)]
    text = (
        f"The forward pass of this network has been done for you. {NEURONS[design.neuron]} "
        "The three examples in X gave the outputs H, which you may take as exact, and their "
        f"targets are Y. Find each example's loss, which is {design.loss}. Then find the cost J, "
        f"with a penalty of λ = {number(lam.value)}. S<sub>l</sub> is the sum of the squares that "
        f"the penalty takes from {symbol('Θ', 'l')}."
    )
    return Problem("The cost", text, sizes, steps, design, thetas, {"X": X, "H": H, "Y": Y})


def backprop(random: Random, design: Design) -> Problem:
    """Draw a problem that goes forward, goes backward, and updates three weights."""
    sizes = (2, 2, 2)
    thetas, x, net = draw_pass(random, sizes, design.neuron)
    y = np.eye(2)[random.randrange(2)]
    lam, rate = Given(random.choice([0.1, 0.2, 0.4]), "λ"), Given(random.choice([0.2, 0.5]), "α")
    deltas = rules.backward(net, y, design.squared)
    # The three weights are on one path, through a hidden unit that is not off.
    hidden = random.choice([j for j in (1, 2) if net.a[2][j].value != 0])
    output, feature = random.choice([1, 2]), random.choice([1, 2])
    gradients, updates = [], []
    for l, i, j in [(2, output, hidden), (1, hidden, 0), (1, hidden, feature)]:
        weight = net.thetas[l][i - 1][j]
        gradients.append(rules.gradient(weight, deltas[l + 1][i - 1], net.a[l][j], lam, j == 0))
        updates.append(rules.update(weight, gradients[-1], rate))
    text = (
        f"Train this network on the one example x, with targets y. {NEURONS[design.neuron]} "
        f"The loss is {design.loss}, and the penalty has λ = {number(lam.value)}, with m = 1. "
        "Go forward, and then backward. For three of the weights, take one step of gradient "
        f"descent with α = {number(rate.value)}."
    )
    steps = [*net.steps, *deltas[3], *deltas[2], *gradients, *updates]
    problem = Problem("Backpropagation", text, sizes, steps, design, thetas, {"x": x, "y": y})
    if design.neuron == "relu":
        # A missing slope shows only at the unit that is off, and the other slips only at the other.
        on, off = deltas[2][hidden - 1], deltas[2][2 - hidden]
        no_slope = "hidden-delta-no-slope"
        times_zero = [slip for slip in off.slips if slip.name != no_slope]
        problem.harmless = [*relu_left_out(net), *slips_named(no_slope, [on]), *times_zero]
        problem.remark = "A ReLU's slope, step(a), is 1 if the unit is on, and 0 if it is off."
    return problem


def numerical(random: Random, design: Design) -> Problem:
    """Draw a problem on measuring one weight's slope by a central difference."""
    sizes, epsilon = (1, 1, 1), Given(0.1, "ε")
    thetas, x, net = draw_pass(random, sizes, design.neuron)
    y = np.array([random.choice([0.0, 1.0])])
    (row,), second = net.thetas.values()
    bias, weight = row
    steps, costs = [], []
    for mark, nudged in [(" above", weight + epsilon), (" below", weight - epsilon)]:
        moved = Step(f"w{mark}", nudged)
        side = Forward([[[bias, moved]], second], x, design.neuron, mark)
        costs.append(rules.loss(f"J{mark}", side.outputs, y, design.squared))
        steps += [*side.steps, costs[-1]]
    at = rules.loss("J", net.outputs, y, design.squared)
    steps.append(rules.central_difference(costs[0], at, costs[1], epsilon))
    claimed = rules.backward(net, y, design.squared)[2][0].value * x[0]
    text = (
        f"Measure the slope of J along the weight w = {weight.name} by a central difference, with "
        f"ε = {number(epsilon.value)}. So run the example x forward twice: with w one step above "
        f"its value, and one step below. {NEURONS[design.neuron]} The target is y, the loss is "
        f"{design.loss}, and there is no penalty."
    )
    remark = f"Backprop gives {number(claimed, 4)}. A smaller ε would come closer to that."
    data = {"x": x, "y": y}
    return Problem("A numerical gradient", text, sizes, steps, design, thetas, data, 4, remark)


TOPICS: dict[str, Callable[[Random, Design], Problem]] = {
    kind.__name__: kind for kind in (shapes, forward, cost, backprop, numerical)
}


def is_telling(problem: Problem) -> bool:
    """Return whether every usual slip that does harm leads to a number that would not pass."""
    return all(slip in problem.harmless for slip in slips_that_pass(problem.steps, problem.places))


def problems(topic: str, seed: int) -> Iterator[Problem]:
    """Yield different problems without end. All have one design, so all are equally hard."""
    if not isinstance(topic, str) or topic not in TOPICS:
        raise ValueError(f"The topic should be one of {list(TOPICS)}, but it is {topic!r}.")
    if not isinstance(seed, int | np.integer):
        raise TypeError(f"The seed should be a whole number, but it is {seed!r}.")
    random = Random(f"{topic} {int(seed)}")
    neuron = random.choice(["sigmoid", "sigmoid", "tanh", "relu"])
    if (topic, neuron) == ("numerical", "relu"):  # a lone ReLU that is on could be left out unseen
        neuron = "tanh"
    design, seen = Design(neuron, squared=random.random() < SQUARED_SHARE), set()
    while True:
        problem = TOPICS[topic](random, design)
        answers = tuple(step.value for step in problem.steps)
        if answers not in seen and is_telling(problem):
            seen.add(answers)
            yield problem
