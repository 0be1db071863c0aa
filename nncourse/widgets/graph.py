"""Lesson 11: a small formula's graph, forward and then backward, one node at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.patches import FancyArrowPatch

from nncourse.autodiff import Node, gradients
from nncourse.plots.notation import factor, number
from nncourse.plots.picture import BLUE, GREY, INK, ORANGE, PANEL, PAPER, Picture
from nncourse.widgets.captions import paragraphs
from nncourse.widgets.controls import Control
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live

# Each node's formula, and its place in the picture.
FORMULAS = {"w": "w", "p": "5 × w", "e": "p − 7", "s": "e × e", "q": "w × w", "J": "s + q"}
PLACES = {"w": (0, 1), "p": (0, 0), "e": (1, 0), "s": (2, 0), "q": (1, 1), "J": (2, 1)}
LINKS = [  # from each node to the nodes that use it
    (source, user)
    for user, formula in FORMULAS.items()
    for source in formula.split()
    if source in FORMULAS and source != user
]


class Moment(NamedTuple):
    """One step of the widget: the node at work, and the lines of its caption."""

    node: str
    values: dict[str, float]  # what is known so far
    deltas: dict[str, float]
    lines: list[str]


def nodes_at(weight: float) -> dict[str, Node]:
    w = Node(float(weight))
    p = 5 * w
    e = p - 7
    s = e * e
    q = w * w
    return {"w": w, "p": p, "e": e, "s": s, "q": q, "J": s + q}


def moments(weight: float) -> Iterator[Moment]:
    """Yield each step of the forward pass from w = `weight`, and then of the sweep."""
    nodes = nodes_at(weight)
    names, values = {node: name for name, node in nodes.items()}, {}
    for name, node in nodes.items():
        values[name] = float(node.value)
        terms = [factor(values[t]) if t in values else t for t in FORMULAS[name].split()]
        working = f"{FORMULAS[name]} = {' '.join(terms)} = " if node.inputs else ""
        line = f"<b>Forward:</b> {name} = {working}<b>{number(values[name])}</b>."
        yield Moment(name, dict(values), {}, [line])

    deltas = dict.fromkeys(nodes, 0.0) | {"J": 1.0}
    start = "<b>The sweep begins.</b> J's slope along itself is 1. Every other δ starts at 0."
    yield Moment("", values, dict(deltas), [start])
    for name, node in reversed(nodes.items()):
        lines = [f"<b>Backward:</b> the δ of {name} is complete, at <b>{number(deltas[name])}</b>."]
        for source, rule in node.inputs:
            slope, share = float(rule(np.ones(()))), float(rule(np.array(deltas[name])))
            deltas[names[source]] += share
            lines.append(
                f"It sends {names[source]} its δ times the slope: {factor(deltas[name])} × "
                f"{factor(slope)} = {number(share)}. So {names[source]} now has "
                f"{number(deltas[names[source]])}."
            )
        if not node.inputs:
            total = float(gradients(nodes["J"], [node])[0])
            lines.append(f"It has no inputs, so the sweep is over: dJ/dw = {number(total)}.")
        yield Moment(name, values, dict(deltas), lines)


def computation_graph() -> Live:
    """Step through J = (5w - 7)² + w²: its values forward, and then its δs backward."""
    picture = Picture("A graph of six nodes from w to J, with their values and deltas.", 2.7, PANEL)
    (axes,) = picture.panels()
    axes.set(xlim=(-0.4, 2.4), ylim=(-0.4, 1.4))
    axes.set_axis_off()
    frame = {"boxstyle": "round,pad=0.4", "facecolor": PAPER, "linewidth": 2}
    style: dict[str, Any] = {"ha": "center", "va": "center", "color": INK, "animated": True}
    boxes = {name: axes.text(*xy, "", bbox=frame, **style) for name, xy in PLACES.items()}
    arrows = []
    for i, (source, user) in enumerate(LINKS):
        start, end = np.array([PLACES[source], PLACES[user]], dtype=float)
        if LINKS.count((source, user)) == 2:  # used twice, so two arrows
            start[1] = end[1] = start[1] + 0.07 * (-1) ** i
        gap = 0.32 * np.sign(np.round(end - start))
        arrows.append(FancyArrowPatch(start + gap, end - gap, mutation_scale=13, animated=True))
        axes.add_patch(arrows[-1])

    def update(job: Job, step: int, w: float) -> str:
        node, values, deltas, lines = list(moments(w))[step - 1]
        colour = ORANGE if deltas else BLUE
        for name, box in boxes.items():
            heading = name if name == "w" else f"{name} = {FORMULAS[name]}"
            known = f"value {number(values[name])}" if name in values else " "
            delta = f"δ = {number(deltas[name])}" if deltas else " "
            box.set(text=f"{heading}\n{known}\n{delta}")
            box.set_bbox(frame | {"edgecolor": colour if name == node else "none"})
        for (_, user), arrow in zip(LINKS, arrows, strict=True):
            lit = user == node
            arrow.set(color=colour if lit else GREY, linewidth=2 if lit else 1)
            arrow.set_arrowstyle("<|-" if lit and deltas else "-|>")
        return paragraphs(*lines)

    controls = {
        "step": Control("Step", range(1, 2 * len(FORMULAS) + 2), 1, "steps"),
        "w": Control("Weight w", [q / 2 for q in range(-2, 7)], 2, handout=[2]),
    }
    return Live(picture, update, controls)
