"""Functions of two inputs, drawn as colour over the plane."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from nncourse.network import activations
from nncourse.plots.diagrams import weight_style
from nncourse.plots.images import mosaic
from nncourse.plots.picture import COLOURS, INK, SOFT, WIDTH, Picture, label
from nncourse.support import inputs
from nncourse.support.inputs import Array, Thetas
from nncourse.weights import sizes_of

CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def grid(low: float, high: float, side: int) -> Array:
    """Return (side², 2) points that cover a square, in the order of an image's pixels."""
    ticks = np.linspace(low, high, side)
    return np.stack(np.meshgrid(ticks, ticks[::-1]), axis=-1).reshape(-1, 2)


class Plane:
    """A panel coloured from blue (0) to orange (1), with a line at 0.5 and points on top."""

    def __init__(self, axes: Axes, low: float, high: float, side: int = 72, size: int = 5) -> None:
        self.grid, self.side = grid(low, high, side), side
        extent = (low, high, low, high)
        self.image = axes.imshow([[[0.0] * 4]], extent=extent, interpolation="none", animated=True)
        self.border = LineCollection([], colors=INK, linewidths=1.2, animated=True)
        axes.add_collection(self.border)
        self.classes = [
            axes.plot([], [], marker, color=colour, ms=size, mec="white", mew=0.6, animated=True)[0]
            for marker, colour in zip("os^", COLOURS, strict=False)
        ]
        axes.set(xlim=(low, high), ylim=(low, high), xlabel="x₁", ylabel="x₂")

    def show(self, values: ArrayLike) -> None:
        """Colour the plane by `values`, which are the function at each point of `self.grid`."""
        square = np.reshape(values, (self.side, self.side)).astype(float)
        x1, x2 = self.grid.T.reshape(2, self.side, self.side)
        self.image.set_data(SOFT(square.clip(0, 1), bytes=True))
        # Undo the sigmoid, or a steep output would give the line a staircase for a path.
        z = np.arctanh((2 * square - 1).clip(-1 + 1e-15, 1 - 1e-15))
        segments: Any = contour_generator(x1, x2, z, line_type="Separate").lines(0)
        self.border.set_segments(segments)

    def scatter(self, X: Array, y: Array) -> None:
        """Draw points X (m, 2), with a marker for each class in y."""
        for k, points in enumerate(self.classes):
            points.set_data(*X[y == k].T)


class UnitMaps:
    """A panel with a row of small maps for each hidden layer, joined by their weights."""

    # The panel's unit of length is a map's pixel, and y runs downwards from the first row of maps.
    SIDE, GAP, BELOW = 24, 5, 23  # of a map; between two; under each, for its bias and its wires
    INPUTS, LINE = -40, 12  # where the inputs are named, and the height of a line of text

    def __init__(self, axes: Axes, low: float, high: float, units: int, layers: int) -> None:
        self.grid, self.units = grid(low, high, self.SIDE), units
        self.pitch = np.array([self.SIDE + self.GAP, self.SIDE + self.GAP + self.BELOW])
        self.image = axes.imshow([[[0.0] * 4]], interpolation="nearest", zorder=3, animated=True)
        self.edges = LineCollection([], animated=True)
        axes.add_collection(self.edges)
        style: dict[str, Any] = {"ha": "center", "va": "top", "animated": True}
        self.texts = [axes.text(0, 0, "", **style) for _ in range(units * layers + 3)]
        across, down = self.pitch
        axes.set(xlim=(-4, units * across), ylim=((layers + 0.25) * down, self.INPUTS - 2))
        axes.set_axis_off()

    def show(self, thetas: Sequence[Array], hidden: Sequence[Array]) -> None:
        """Draw the network, given each `hidden` layer's activations on `self.grid`."""
        (across, down), width = self.pitch, len(thetas[0])
        maps = np.hstack(hidden).T.reshape(-1, self.SIDE, self.SIDE)
        shade = 0.5 + maps / (2 * abs(maps).max(axis=(1, 2), keepdims=True).clip(1))
        tiles = SOFT(shade, bytes=True)
        tiles[:, [0, -1]] = tiles[:, :, [0, -1]] = (190, 190, 190, 255)
        left = (self.units - width) * across / 2
        extent = (left, left + width * across, len(hidden) * down, 0)
        self.image.set(data=mosaic(tiles, width, self.GAP, self.BELOW), extent=extent)
        self.show_weights(thetas)

    def show_weights(self, thetas: Sequence[Array]) -> None:
        """Join the maps by a line for each weight, and write each unit's bias under it."""
        across, down = self.pitch
        sizes = [2, *(len(theta) for theta in thetas)]
        middle = (self.units * across - self.GAP) / 2
        xs = [middle + across * (np.arange(size) - (size - 1) / 2) for size in sizes]
        tops = [self.INPUTS, *(down * np.arange(len(thetas)))]
        feet = [self.INPUTS + self.LINE, *(top + self.SIDE + self.LINE for top in tops[1:])]
        segments = [
            [(xs[l][k], feet[l]), (xs[l + 1][i], tops[l + 1])]
            for l, theta in enumerate(thetas)
            for i, k in np.ndindex(theta[:, 1:].shape)
        ]
        weights = np.concatenate([theta[:, 1:] for theta in thetas], axis=None)
        self.edges.set(segments=segments, **weight_style(weights, widest=2))
        notes = [(x, self.INPUTS, name) for x, name in zip(xs[0], ["x₁", "x₂"], strict=True)]
        for l, theta in enumerate(thetas[:-1], start=1):
            for x, bias in zip(xs[l], theta[:, 0], strict=True):
                decimals = 1 if abs(bias) < 9.95 else 0  # there is room for two digits
                notes.append((x, tops[l] + self.SIDE + 2, f"{bias:+.{decimals}f}"))
        notes.append((middle, tops[-1] + 2, f"output, bias {thetas[-1][0, 0]:+.1f}"))
        for text, (x, y, words) in zip(self.texts, chain(notes, repeat((0, 0, ""))), strict=False):
            text.set(position=(x, y), text=words.replace("-", "−"))


def gates(
    functions: Mapping[str, Callable[[Array], ArrayLike] | Sequence[int]], alt: str
) -> Picture:
    """Draw a panel for each named function of points (m, 2), or truth table of four outputs."""
    width = min(WIDTH, 2.3 * len(functions))
    picture = Picture(alt, height=width / len(functions) + 0.2, width=width)
    panels = picture.panels("abcdef"[: len(functions)])
    for axes, (title, function) in zip(panels, functions.items(), strict=True):
        plane = Plane(axes, -0.3, 1.3, side=200, size=11)
        if callable(function):
            plane.show(function(plane.grid))
        outputs = function(CORNERS) if callable(function) else function
        plane.scatter(CORNERS, np.ravel(outputs) >= 0.5)
        label(axes, title, "x₁", "x₂")
        axes.set(xticks=[0, 1], yticks=[0, 1])
    return picture


def moved_points(thetas: Thetas, X: ArrayLike, y: ArrayLike, alt: str) -> Picture:
    """Draw points before and after the hidden layer of a 2-2-1 network.

    X (m, 2) lies between 0 and 1, and y (m,) holds its classes. Each panel is coloured by the
    output that the network gives from there.
    """
    matrices = inputs.as_thetas(thetas)
    if sizes_of(matrices) != [2, 2, 1]:
        raise ValueError(f"The picture needs layers of [2, 2, 1] units, not {sizes_of(matrices)}.")
    picture = Picture(alt, height=3.0, width=5.8)
    views = [("The inputs", "x₁", "x₂"), ("After the hidden layer", "a₁", "a₂")]
    for layer, axes in enumerate(picture.panels("ab")):
        plane = Plane(axes, -0.1, 1.1, side=200, size=7)
        plane.show(activations(matrices[layer:], plane.grid)[-1])
        plane.scatter(activations(matrices, X)[layer], np.asarray(y))
        label(axes, *views[layer])
        axes.set(xticks=[0, 1], yticks=[0, 1])
    return picture
