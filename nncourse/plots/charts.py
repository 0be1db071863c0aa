"""Curves, bars and tables of counts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator
from numpy.typing import ArrayLike

from nncourse.plots.picture import BLUE, COLOURS, INK, INKED, ORANGE, PANEL, Picture, label

DASHES = ["-", "--", "-.", ":"]  # so that curves differ in print too
FEW = 12  # points, up to which each gets a marker and a tick


class Lines:
    """A panel of named curves, with a dot to mark a place."""

    def __init__(
        self, axes: Axes, names: Sequence[str], legend: Any = "best", **style: Any
    ) -> None:
        self.axes = axes
        self.lines = [
            axes.plot([], [], dash, color=colour, label=name, lw=2, animated=True, **style)[0]
            for name, colour, dash in zip(names, cycle(COLOURS), cycle(DASHES))
        ]
        (self.dots,) = axes.plot([], [], "o", color=INK, ms=7, mec="white", animated=True)
        axes.grid(alpha=0.25)
        if len(names) > 1:
            axes.legend(loc=legend, framealpha=0.9, edgecolor="none")

    def show(self, x: ArrayLike, *ys: ArrayLike) -> None:
        """Give the curves their heights, in the order of their names."""
        for line, y in zip(self.lines, ys, strict=True):
            line.set_data(x, y)

    def trim(self) -> None:
        """End each curve where it leaves the top or the bottom, as a tangent or a parabola must."""
        for line in self.lines:
            (low, high), y = self.axes.get_ylim(), np.asarray(line.get_ydata())
            line.set_ydata(np.where((low <= y) & (y <= high), y, np.nan))

    def mark(self, x: ArrayLike, y: ArrayLike) -> None:
        """Put a dot at each of these places, and take away the earlier ones."""
        self.dots.set_data(np.ravel(x), np.ravel(y))


class Outputs:
    """A panel of bars from 0 to 1, with the tallest picked out."""

    def __init__(self, axes: Axes, names: Sequence[object]) -> None:
        self.bars = axes.bar([str(name) for name in names], 0, animated=True)
        axes.set_ylim(0, 1)

    def show(self, heights: ArrayLike) -> None:
        for k, (bar, height) in enumerate(zip(self.bars, np.ravel(heights), strict=True)):
            bar.set(height=height, facecolor=ORANGE if k == np.argmax(heights) else BLUE)


def curves(
    x: ArrayLike,
    ys: Mapping[str, ArrayLike],
    xlabel: str,
    ylabel: str,
    alt: str,
    log: str = "",
    points: tuple[ArrayLike, ArrayLike] | None = None,
) -> Picture:
    """Draw named curves over the same x. `log` is "x", "y" or "xy"; `points` are drawn as dots."""
    picture = Picture(alt, height=2.7, width=PANEL)
    (axes,) = picture.panels()
    label(axes, x=xlabel, y=ylabel, log=log)
    lines = Lines(axes, list(ys), marker="o" if np.size(x) < FEW else "", ms=5)
    lines.show(list(np.ravel(x)), *ys.values())
    if points:
        lines.mark(*points)
    axes.relim()
    axes.autoscale_view()
    if np.size(x) < FEW:
        axes.set_xticks(np.ravel(x))
    if "y" in log and axes.get_ylim()[1] < 1000 * axes.get_ylim()[0]:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    return picture


def side_by_side(
    x: ArrayLike, ys: Mapping[str, ArrayLike], xlabel: str, ylabel: str, alt: str
) -> Picture:
    """Draw one small panel for each curve."""
    picture = Picture(alt, height=2.1)
    panels = picture.panels("abcdef"[: len(ys)])
    for axes, (name, y) in zip(panels, ys.items(), strict=True):
        axes.plot(x, y, color=BLUE, lw=2)
        axes.grid(alpha=0.25)
        label(axes, name, xlabel, ylabel if axes is panels[0] else "")
    return picture


def bars(values: Mapping[str, float], xlabel: str, alt: str, style: str = "{:.1f}") -> Picture:
    """Draw one horizontal bar for each name, with its value written in `style`."""
    picture = Picture(alt, height=0.7 + 0.45 * len(values), width=PANEL)
    (axes,) = picture.panels()
    drawn = axes.barh(range(len(values)), list(values.values()), color=BLUE, height=0.42)
    axes.bar_label(drawn, fmt=style, padding=4)
    for row, name in enumerate(values):  # above its bar, since a phone has no room beside it
        axes.text(0.01, row - 0.3, name, transform=axes.get_yaxis_transform())
    axes.margins(x=0.14)
    axes.set(yticks=[], ylim=(len(values) - 0.6, -0.7))
    label(axes, x=xlabel)
    return picture


def confusion(counts: ArrayLike, alt: str) -> Picture:
    """Draw counts[true, predicted], with the mistakes shaded by how often they happen."""
    counts = np.asarray(counts)
    mistakes = counts * (1 - np.eye(len(counts)))
    shade = 0.4 * mistakes / max(mistakes.max(), 1)
    picture = Picture(alt, height=4, width=PANEL)
    (axes,) = picture.panels()
    axes.imshow(INKED(shade))
    for (true, predicted), count in np.ndenumerate(counts):
        colour = BLUE if true == predicted else INK
        axes.text(predicted, true, str(count or ""), ha="center", va="center", color=colour)
    axes.set(xticks=range(len(counts)), yticks=range(len(counts)), frame_on=False)
    label(axes, x="predicted class", y="true class")
    return picture


def spikes(trains: Mapping[str, ArrayLike], alt: str) -> Picture:
    """Draw a row of ticks for each named train of 0s and 1s."""
    picture = Picture(alt, height=0.7 + 0.35 * len(trains), width=PANEL)
    (axes,) = picture.panels()
    axes.eventplot([np.flatnonzero(t) for t in trains.values()], linelengths=0.7, color=BLUE)
    axes.set_yticks(range(len(trains)), list(trains))
    label(axes, x="time step")
    return picture
