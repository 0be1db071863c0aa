"""Drawings of a neuron, and of small networks with their numbers on them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.text import Text

from nncourse.plots.notation import number
from nncourse.plots.picture import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PANEL,
    PAPER,
    PINK,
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
ROW_COLOURS = [GREEN, PINK, GREY]  # blue and orange are for the wires that are picked out
MOST_UNITS = 8  # in a layer


def weight_style(weights: Array, widest: float) -> dict[str, Any]:
    """Style a line for each weight, with its colour from the sign and its width from the size."""
    sizes = abs(weights) / (abs(weights).max() or 1)
    return {"color": np.where(weights < 0, BLUE, ORANGE).tolist(), "linewidth": widest * sizes}


def signed(weight: float) -> str:
    """Write a weight with its sign, without which the wire before it would pass for a minus."""
    text = number(weight)
    return text if text.startswith("−") else f"+{text}"


def places_of(sizes: list[int]) -> dict[Unit, Array]:
    """Give each unit an x and a y. A layer is a column, with its bias unit on top."""
    places = {}
    for l, count in enumerate(sizes):
        first = 1 if l == len(sizes) - 1 else 0  # the outputs have no bias unit
        for j in range(first, count + 1):
            places[l, j] = np.array([l, count / 2 - j])
    return places


class Diagram:
    """A picture of a small network, left to right. Bias units are the squares on top.

    If it is `numbered`, each weight lies along its wire, and both have the colour of the unit that
    they lead to. So one colour is one row of the matrix. `size` is a unit's width, in points.
    """

    def __init__(
        self, alt: str, height: float, thetas: Sequence[Array], numbered: bool, size: int
    ) -> None:
        sizes, last = sizes_of(thetas), len(thetas)
        weights = {
            (l, i, k): signed(weight)
            for l, theta in enumerate(thetas)
            for (i, k), weight in np.ndenumerate(theta)
        }
        long_numbers = numbered and any(len(weight) > len("+0.5") for weight in weights.values())
        pitch = 2.2 if long_numbers else 1.7  # inches from layer to layer
        self.picture = Picture(alt, height, width=max(PANEL, round(1 + pitch * last, 1)))
        (self.axes,) = self.picture.panels()
        self.picture.seams += [(self.axes, l + 0.62) for l in range(last)]
        self.places = places_of(sizes)
        self.ends = {
            (l, i, k): np.array([self.places[l, k], self.places[l + 1, i + 1]])
            for l, i, k in weights
        }

        colours = [row_colour(edge) if numbered else "#C4C4C4" for edge in self.ends]
        self.axes.add_collection(LineCollection(list(self.ends.values()), colors=colours, lw=1.2))
        self.active = LineCollection([], linewidths=3, zorder=2.5, animated=True)
        self.axes.add_collection(self.active)
        self.draw_units(size)
        self.numbers: dict[Edge, Text] = {}
        if numbered:
            self.write_weights(weights, clear=0.39 if size > 50 else 0.35)

        top = max(sizes) / 2
        for l in range(last + 1):
            role = "input" if l == 0 else "output" if l == last else "hidden"
            self.axes.text(l, top + 0.5, f"layer {l + 1}: {role}", color=FAINT, **CENTRED)
        self.axes.set(xlim=(-0.3, last + 0.3), ylim=(-top - 0.5, top + 0.65))
        self.axes.set_axis_off()

    def draw_units(self, size: int) -> None:
        self.discs, self.texts = {}, {}
        for (l, j), (x, y) in self.places.items():
            marker, width = ("o", size) if j else ("s", min(22, size * 0.55))
            style: dict[str, Any] = {"ms": width, "mec": INK, "zorder": 3, "animated": True}
            (self.discs[l, j],) = self.axes.plot(x, y, marker, **style)
            self.texts[l, j] = self.axes.text(x, y, "", zorder=4, animated=True, **CENTRED)

    def write_weights(self, weights: dict[Edge, str], clear: float) -> None:
        """Write each weight on its wire, which is `clear` of its unit that share of the way on."""
        few = all(row < 2 for _, row, _ in weights)
        for edge, weight in weights.items():
            start, end = self.ends[edge]
            across, up = end - start
            if not few:  # no room to turn them. This share gives each of 12 a height of its own
                along, angle = 0.4, 0
            else:  # the uppermost wire has no crossings, so it leaves room for its neighbour
                along = 0.48 if edge[1:] == (0, 0) else clear - 0.04 * abs(up)
                angle = np.degrees(np.arctan2(up, across))
            x, y = start + along * (end - start)
            style: dict[str, Any] = {
                "bbox": {"boxstyle": "round,pad=0.12", "fc": "white", "ec": row_colour(edge)},
                "rotation": angle,
                "transform_rotates_text": True,
                **CENTRED,
            }
            # Text is slow to draw, so only a copy is redrawn, where a picked-out edge hides it.
            self.axes.text(x, y, weight, **style)
            self.numbers[edge] = self.axes.text(x, y, weight, animated=True, **style)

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
        colour = ORANGE if backward else BLUE
        self.active.set(segments=[self.ends[edge] for edge in edges], color=colour)
        for edge, text in self.numbers.items():
            picked = edge in edges
            text.set_visible(picked or any(cross(edge, other) for other in edges))
            text.get_bbox_patch().set(  # type: ignore[union-attr]
                ec=colour if picked else row_colour(edge), lw=2 if picked else 1
            )


def row_colour(edge: Edge) -> str:
    """Return the colour that all the wires into one unit share."""
    _, row, _ = edge
    return ROW_COLOURS[row % len(ROW_COLOURS)]


def cross(edge: Edge, other: Edge) -> bool:
    """Return whether two wires cross: one starts above the other, and ends below it."""
    (l, i, k), (other_l, other_i, other_k) = edge, other
    return l == other_l and (i - other_i) * (k - other_k) < 0


def network(thetas: Thetas, alt: str, names: Sequence[str] = (), numbered: bool = True) -> Picture:
    """Draw a small network, with its weights if it is `numbered`.

    `names` label the units that come after the inputs.
    """
    matrices = inputs.as_thetas(thetas)
    sizes = sizes_of(matrices)
    if max(sizes) > MOST_UNITS:
        raise ValueError(
            f"Layers of {sizes} units are too large to draw. The limit is {MOST_UNITS}."
        )
    height = 1.1 + (0.95 if numbered else 0.5) * max(sizes)
    diagram = Diagram(alt, height, matrices, numbered, size=40 if names else 32)
    units = [(l, j) for l, j in diagram.places if j > 0]
    texts = {unit: symbol(unit) for unit in units}
    diagram.show(texts | dict(zip(units[sizes[0] :], names, strict=False)))
    return diagram.picture


def symbol(unit: Unit) -> str:
    """Name a unit as the formulas do: x₁ for an input, and a₁⁽²⁾ for any other."""
    l, j = unit
    below, above = str(j).translate(SUBSCRIPTS), str(l + 1).translate(SUPERSCRIPTS)
    return f"a{below}⁽{above}⁾" if l else f"x{below}"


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
