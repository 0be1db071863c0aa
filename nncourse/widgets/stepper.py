"""Lesson 06: forward and backward through a small network, one calculation at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike

import nncourse as nc
from nncourse.plots.diagrams import Diagram, Edge, Unit
from nncourse.plots.notation import number
from nncourse.problems import rules
from nncourse.support import inputs
from nncourse.support.inputs import Array, Thetas
from nncourse.weights import sizes_of
from nncourse.widgets.captions import paragraphs
from nncourse.widgets.controls import Control
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live


class Slide(NamedTuple):
    """One step: its caption, and the units and edges that the diagram picks out."""

    title: str
    lines: Sequence[str]
    texts: dict[Unit, str]  # what is known so far
    units: Sequence[Unit]
    edges: Sequence[Edge] = ()
    backward: bool = False


def forward_steps(net: rules.Forward, texts: dict[Unit, str]) -> Iterator[Slide]:
    """Yield a slide for each step of the forward pass.

    Layers count from 1 in `net`, as in the formulas, and from 0 in the diagram.
    """
    for (l, j), (z, a) in net.units.items():
        texts[l - 1, j] = f"a = {number(a.value)}"
        title = f"Forward: unit {j} of layer {l} weighs its inputs and applies the sigmoid."
        edges = [(l - 2, j - 1, k) for k in range(len(net.a[l - 1]))]
        yield Slide(title, [z.worked(), a.worked()], dict(texts), [(l - 1, j)], edges)


def backward_steps(net: rules.Forward, y: Array, texts: dict[Unit, str]) -> Iterator[Slide]:
    """Yield a slide for each unit's δ, and then one for the gradients of its weights."""
    deltas = rules.backward(net, y)
    for l in deltas:
        for j, delta in enumerate(deltas[l], start=1):
            if l == net.last:
                title, edges = f"Backward: the δ of output {j} is output minus target.", []
            else:
                title = f"Backward: unit {j} of layer {l} collects the δs that it feeds."
                edges = [(l - 1, i, j) for i in range(len(deltas[l + 1]))]
            texts[l - 1, j] += f"\nδ = {number(delta.value)}"
            yield Slide(title, [delta.worked()], dict(texts), [(l - 1, j)], edges, backward=True)
    for l in deltas:
        for j, (delta, row) in enumerate(zip(deltas[l], net.thetas[l - 1], strict=True), start=1):
            wires = zip(row, net.a[l - 1], strict=True)
            lines = [rules.gradient(weight, delta, a).worked() for weight, a in wires]
            title = f"Gradients into unit {j} of layer {l}: its δ times each input."
            units = [(l - 1, j), *((l - 2, k) for k in range(len(row)))]
            edges = [(l - 2, j - 1, k) for k in range(len(row))]
            yield Slide(title, lines, dict(texts), units, edges, backward=True)


def all_steps(thetas: list[Array], x: Array, y: Array) -> Iterator[Slide]:
    """Yield every slide, from the example's entry to a step of gradient descent."""
    gradients, J = nc.backprop(thetas, [x], [y], 0), nc.cost(thetas, [x], [y], 0)
    net = rules.Forward(rules.named(thetas), x)
    texts = {(0, j): f"x = {number(value)}" for j, value in enumerate(x, start=1)}
    given = (
        f"x = ({', '.join(map(number, x))}), and the targets are y = ({', '.join(map(number, y))})."
    )
    yield Slide(
        "One example enters. The numbers on the lines are the weights.",
        [given],
        dict(texts),
        list(texts),
    )
    yield from forward_steps(net, texts)
    logs = (
        f"− log({'' if target else '1 − '}{number(h.value)})"
        for h, target in zip(net.outputs, y, strict=True)
    )
    outputs = [(len(thetas), k + 1) for k in range(len(y))]
    lines = [given, f"J = {' '.join(logs)} = <b>{number(J)}</b>"]
    yield Slide("The cost compares each output with its target.", lines, dict(texts), outputs)
    yield from backward_steps(net, y, texts)
    moved = [theta - 0.5 * gradient for theta, gradient in zip(thetas, gradients, strict=True)]
    outcome = f"J would go from {number(J)} to <b>{number(nc.cost(moved, [x], [y], 0))}</b>."
    yield Slide(
        "Done. Now subtract 0.5 times its gradient from every weight:", [outcome], texts, []
    )


def backprop_stepper(thetas: Thetas, x: ArrayLike, y: ArrayLike) -> Live:
    """Step through backprop for one example x (n,) with targets y (K,)."""
    matrices = inputs.as_thetas(thetas)
    if (neuron := inputs.as_activation(matrices)) != "sigmoid":
        raise ValueError(f"The stepper works through a sigmoid network, but this one is {neuron}.")
    widest = max(sizes_of(matrices))
    if widest > 3 or len(matrices) > 3:
        raise ValueError(
            f"Layers of {sizes_of(matrices)} units are too many. The limit is 4 layers of 3."
        )
    x, y = inputs.as_vector(x, "x"), inputs.as_vector(y, "y")
    if not set(y) <= {0, 1}:
        raise ValueError(f"Each target in y should be 0 or 1, but y is {y.tolist()}.")
    steps = list(all_steps(matrices, x, y))
    alt = "A small network with its weights, activations and deltas."
    diagram = Diagram(alt, 1.2 + 1.05 * widest, matrices, numbered=True, size=64)

    def update(job: Job, step: int) -> str:
        title, lines, texts, units, edges, backward = steps[step - 1]
        diagram.show(texts, units, edges, backward)
        return paragraphs(f"<b>{title}</b>", *lines)

    control = Control("Step", range(1, len(steps) + 1), 2, "steps")
    return Live(diagram.picture, update, {"step": control})
