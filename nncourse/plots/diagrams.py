"""Drawings of a neuron, and of small networks with their numbers on them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection

from nncourse.plots.picture import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PANEL,
    PAPER,
    SUPERSCRIPTS,
    Picture,
    label,
)
from nncourse.support import inputs
from nncourse.support.inputs import Array, Thetas
from nncourse.weights import sizes_of

Unit = tuple[int, int]  # layer from 0, and unit: 0 is the bias unit
Edge = tuple[int, int, int]  # thetas[l][i, k]
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
CENTRED: dict[str, Any] = {"ha": "center", "va": "center"}
HIGHLIGHT = "#FFE9A8"


def weight_style(weights: Array, widest: float) -> dict[str, Any]:
    """Style a line for each weight, with its colour from the sign and its width from the size."""
    sizes = abs(weights) / (abs(weights).max() + 1e-300)
    return {"color": np.where(weights < 0, BLUE, ORANGE).tolist(), "linewidth": widest * sizes}


class Diagram:
    """A picture of a small network, left to right. Bias units are the squares on top."""

    def __init__(
        self, alt: str, height: float, thetas: Sequence[Array], numbered: bool, size: int
    ) -> None:
        sizes, last = sizes_of(thetas), len(thetas)
        weights = {  # each with its sign, or the line that leads up to it would pass for a minus
            (l, i, k): f"{weight.round(3) + 0.0:+g}".replace("-", "−")
            for l, theta in enumerate(thetas if numbered else [])
            for (i, k), weight in np.ndenumerate(theta)
        }
        pitch = 2.2 if any(len(weight) > 4 for weight in weights.values()) else 1.7  # inches
        self.picture = Picture(alt, height, width=max(PANEL, round(1 + pitch * last, 1)))
        (axes,) = self.picture.panels()
        self.picture.seams += [(axes, l + 0.62) for l in range(last)]
        self.places = {
            (l, j): np.array([l, (count + (l == last)) / 2 - j - (l == last) * 0.5 * numbered])
            for l, count in enumerate(sizes)
            for j in range(l == last, count + 1)
        }
        self.ends = {
            (l, i, k): np.array([self.places[l, k], self.places[l + 1, i + 1]])
            for l, theta in enumerate(thetas)
            for i, k in np.ndindex(theta.shape)
        }
        axes.add_collection(LineCollection(list(self.ends.values()), colors="#C4C4C4", lw=1.2))
        self.active = LineCollection([], linewidths=3, zorder=2.5, animated=True)
        axes.add_collection(self.active)
        self.discs, self.texts, self.numbers = {}, {}, {}
        for (l, j), (x, y) in self.places.items():
            marker, width = ("o", size) if j else ("s", size * 0.55)
            style: dict[str, Any] = {"ms": width, "mec": INK, "zorder": 3, "animated": True}
            (self.discs[l, j],) = axes.plot(x, y, marker, **style)
            self.texts[l, j] = axes.text(x, y, "", zorder=4, animated=True, **CENTRED)
        for edge, weight in weights.items():
            start, end = self.ends[edge]
            box = {"boxstyle": "square,pad=0.05", "fc": "white", "ec": "none"}
            x, y = start + (0.4 if size > 50 else 0.33) * (end - start)
            # Text is slow to draw, so only a copy is redrawn, where a picked-out edge hides it.
            axes.text(x, y, weight, bbox=box, **CENTRED)
            self.numbers[edge] = axes.text(x, y, weight, bbox=box, animated=True, **CENTRED)
        top = max(sizes) / 2
        for l in range(last + 1):
            role = "input" if l == 0 else "output" if l == last else "hidden"
            axes.text(l, top + 0.5, f"layer {l + 1}: {role}", color="#555555", **CENTRED)
        axes.set(xlim=(-0.3, last + 0.3), ylim=(-top - 0.5, top + 0.65))
        axes.set_axis_off()

    def show(
        self,
        texts: Mapping[Unit, str],
        units: Collection[Unit] = (),
        edges: Collection[Edge] = (),
        backward: bool = False,
    ) -> None:
        """Write `texts` in the units, and pick out some units and edges."""
        for unit, disc in self.discs.items():
            disc.set_markerfacecolor(HIGHLIGHT if unit in units else PAPER)
            self.texts[unit].set_text(texts.get(unit, "" if unit[1] else "+1"))
        self.active.set(segments=[self.ends[e] for e in edges], color=ORANGE if backward else BLUE)
        for (l, i, k), number in self.numbers.items():
            picked, level = (l, i, k) in edges, np.ptp(self.ends[l, i, k][:, 1]) == 0
            crossed = any(l == l2 and (i - i2) * (k - k2) < 0 for l2, i2, k2 in edges)
            number.set_visible(picked or (level and crossed))
            number.set_fontweight("bold" if picked else "normal")


def network(thetas: Thetas, alt: str, names: Sequence[str] = (), numbered: bool = True) -> Picture:
    """Draw a small network.

    `names` label the units after the inputs; `numbered` writes the weights.
    """
    matrices = inputs.as_thetas(thetas)
    sizes = sizes_of(matrices)
    if max(sizes) > 8:
        raise ValueError(f"Layers of {sizes} units are too large to draw. The limit is 8.")
    height = 1.1 + 0.5 * max(sizes) + 0.5 * numbered
    diagram = Diagram(alt, height, matrices, numbered, size=40 if names else 32)
    units = [unit for unit in diagram.places if unit[1]]
    texts = {(l, j): f"{'a' if l else 'x'}{j}".translate(SUBSCRIPTS) for l, j in units}
    texts |= {(l, j): texts[l, j] + f"⁽{l + 1}⁾".translate(SUPERSCRIPTS) for l, j in units if l}
    diagram.show(texts | dict(zip(units[sizes[0] :], names, strict=False)))
    return diagram.picture


def neuron_sketch() -> Picture:
    """Draw a nerve cell beside the unit that stands in for it."""
    picture = Picture(
        "Left: a nerve cell, whose dendrites lead to a cell body and whose axon carries spikes "
        "away. Right: three inputs, each with a weight, are summed into z, which gives the output.",
        height=2.7,
    )
    cell, unit = picture.panels("ab")
    for axes, title in [(cell, "A nerve cell"), (unit, "What we keep")]:
        axes.set(xlim=(-3, 4.2), ylim=(-2.3, 2.3), aspect="equal")
        axes.set_axis_off()
        label(axes, title)

    def branch(start: complex, step: complex, depth: int, colour: str) -> None:
        end = start + step
        cell.plot([start.real, end.real], [start.imag, end.imag], color=colour, lw=0.8 + depth)
        if depth > 0:
            for turn in (0.45, -0.4):
                branch(end, 0.55 * step * np.exp(1j * turn), depth - 1, colour)

    for angle in (2.3, 3.1, 3.95):
        branch(0, 1.35 * np.exp(1j * angle), 2, BLUE)
    cell.plot([0, 2.8], [0, 0], color=ORANGE, lw=3)
    branch(2.8, 0.65, 2, ORANGE)
    cell.vlines([1.1, 1.35, 1.9, 2.1, 2.3], 0.25, 0.75, color=ORANGE)
    for x, y, words in [(-0.1, 1.7, "dendrites"), (0.5, -0.95, "cell body"), (2.2, -0.4, "axon")]:
        cell.text(x, y, words, **CENTRED)
    cell.text(1.7, 1.1, "spikes", **CENTRED)

    for k, y in enumerate([1.5, 0, -1.5], start=1):
        unit.plot([-2.3, 0], [y, 0], color=BLUE, lw=2)
        unit.text(-2.7, y, f"x{k}".translate(SUBSCRIPTS), **CENTRED)
        unit.text(-1.55, 0.72 * y + 0.33, f"w{k}".translate(SUBSCRIPTS), **CENTRED)
    unit.plot([0, 0], [1.5, 0], color=GREY, lw=2)
    unit.arrow(0, 0, 2, 0, color=ORANGE, width=0.04, head_width=0.25)
    for x, y, words in [(0, 1.8, "bias b"), (0, 0, "z"), (3.4, 0, "a = g(z)")]:
        unit.text(x, y, words, **CENTRED)
    for axes in (cell, unit):
        axes.plot(0, 0, "o", ms=34, mfc=PAPER, mec=INK)
    return picture
