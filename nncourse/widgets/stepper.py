"""Lesson 06: forward and backward through a small network, one calculation at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike

import nncourse as nc
from nncourse.plots.diagrams import Diagram, Edge, Unit
from nncourse.plots.notation import factor, number
from nncourse.support import inputs
from nncourse.support.inputs import Array, Thetas
from nncourse.weights import sizes_of
from nncourse.widgets.captions import paragraphs, sum_of_products
from nncourse.widgets.controls import Control
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live


class Slide(NamedTuple):
    title: str
    lines: Sequence[str]
    texts: dict[Unit, str]  # what is known so far
    units: Sequence[Unit]
    edges: Sequence[Edge] = ()
    backward: bool = False


def symbol(letter: str, l: int, index: object) -> str:
    """Layers count from 1 in formulas, and from 0 in Python."""
    return f"{letter}<sub>{index}</sub><sup>({l + 1})</sup>"


def forward_steps(thetas: list[Array], a: list[Array], texts: dict[Unit, str]) -> Iterator[Slide]:
    for l, theta in enumerate(thetas):
        for j, row in enumerate(theta, start=1):
            z_name, z = symbol("z", l + 1, j), number(row @ a[l])
            terms = (f"{symbol('Θ', l, f'{j}{k}')} {symbol('a', l, k)}" for k in range(len(row)))
            texts[l + 1, j] = f"a = {number(a[l + 1][j])}"
            lines = [
                f"{z_name} = {' + '.join(terms)} = {sum_of_products(row, a[l])} = <b>{z}</b>",
                f"{symbol('a', l + 1, j)} = g({z}) = <b>{number(a[l + 1][j])}</b>",
            ]
            title = f"Forward: unit {j} of layer {l + 2} weighs its inputs and applies the sigmoid."
            edges = [(l, j - 1, k) for k in range(len(row))]
            yield Slide(title, lines, dict(texts), [(l + 1, j)], edges)


def backward_steps(
    thetas: list[Array], a: list[Array], y: Array, gradients: list[Array], texts: dict[Unit, str]
) -> Iterator[Slide]:
    # With one example and no penalty, a unit's δ is the gradient of its bias.
    deltas = {l + 1: gradient[:, 0] for l, gradient in enumerate(gradients)}
    for l in reversed(deltas):
        for j, delta in enumerate(deltas[l], start=1):
            own, value = symbol("a", l, j), number(a[l][j])
            if l == len(thetas):
                title, edges = f"Backward: the δ of output {j} is output minus target.", []
                formula, numbers = f"{own} − y<sub>{j}</sub>", f"{value} − {number(y[j - 1])}"
            else:
                title = f"Backward: unit {j} of layer {l + 1} collects the δs that it feeds."
                after = range(1, len(thetas[l]) + 1)
                edges = [(l, i - 1, j) for i in after]
                terms = (f"{symbol('Θ', l, f'{i}{j}')} {symbol('δ', l + 1, i)}" for i in after)
                formula = f"({' + '.join(terms)}) {own} (1 − {own})"
                numbers = (
                    f"({sum_of_products(thetas[l][:, j], deltas[l + 1])}) × {value} × (1 − {value})"
                )
            texts[l, j] += f"\nδ = {number(delta)}"
            lines = [f"{symbol('δ', l, j)} = {formula}", f"= {numbers} = <b>{number(delta)}</b>"]
            yield Slide(title, lines, dict(texts), [(l, j)], edges, backward=True)
    for l in reversed(deltas):
        for j, row in enumerate(gradients[l - 1], start=1):
            lines = [
                f"∂J/∂{symbol('Θ', l - 1, f'{j}{k}')} = {symbol('δ', l, j)} {symbol('a', l - 1, k)}"
                f" = {factor(row[0])} × {factor(a[l - 1][k])} = <b>{number(slope)}</b>"
                for k, slope in enumerate(row)
            ]
            title = f"Gradients into unit {j} of layer {l + 1}: its δ times each input."
            units = [(l, j), *((l - 1, k) for k in range(len(row)))]
            edges = [(l - 1, j - 1, k) for k in range(len(row))]
            yield Slide(title, lines, dict(texts), units, edges, backward=True)


def all_steps(thetas: list[Array], x: Array, y: Array) -> Iterator[Slide]:
    a = [nc.with_bias(A)[0] for A in nc.activations(thetas, [x])]
    gradients, J = nc.backprop(thetas, [x], [y], 0), nc.cost(thetas, [x], [y], 0)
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
    yield from forward_steps(thetas, a, texts)
    logs = (
        f"− log({'' if target else '1 − '}{number(h)})"
        for h, target in zip(a[-1][1:], y, strict=True)
    )
    outputs = [(len(thetas), k + 1) for k in range(len(y))]
    lines = [given, f"J = {' '.join(logs)} = <b>{number(J)}</b>"]
    yield Slide("The cost compares each output with its target.", lines, dict(texts), outputs)
    yield from backward_steps(thetas, a, y, gradients, texts)
    moved = [theta - 0.5 * gradient for theta, gradient in zip(thetas, gradients, strict=True)]
    outcome = f"J would go from {number(J)} to <b>{number(nc.cost(moved, [x], [y], 0))}</b>."
    yield Slide(
        "Done. Now subtract 0.5 times its gradient from every weight:", [outcome], texts, []
    )


def backprop_stepper(thetas: Thetas, x: ArrayLike, y: ArrayLike) -> Live:
    """Step through backprop for one example x (n,) with targets y (K,)."""
    matrices = inputs.as_thetas(thetas)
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
