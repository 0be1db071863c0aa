"""Rows of pixels or weights, drawn as small square images."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import CenteredNorm, to_rgb
from numpy.typing import ArrayLike

from nncourse.plots.picture import INK, INKED, SIGNED, WIDTH, Picture, label
from nncourse.support import inputs
from nncourse.support.inputs import Array

MOST_IMAGES = 200
BLACKEST = 1.15  # shrinking takes the course's pixels a little past 1
LINE_POINTS = 52  # text of this size needs a line an inch high, with its margins


def as_ink(X: Array, darkest: float) -> Array:
    """Bring pixels that run up to `darkest`, such as 255, into the range of the course's digits."""
    return X / max(1, darkest / BLACKEST)


def side_of(pixels: int) -> int:
    """Return the side of a square image with that many pixels, or say why there is none."""
    side = math.isqrt(pixels)
    if side**2 != pixels:
        advice = " Leave out the bias column: Theta[:, 1:]." if side**2 == pixels - 1 else ""
        raise ValueError(f"Each row should be a square image, but has {pixels} entries.{advice}")
    return side


def mosaic(tiles: Array, columns: int, gap: int, below: int = 0) -> Array:
    """Return RGBA tiles (count, side, side, 4) in a grid, with clear gaps and room `below` each."""
    spare = -len(tiles) % columns
    padded = np.pad(tiles, [(0, spare), (0, gap + below), (0, gap), (0, 0)])
    rows = padded.reshape(-1, columns, *padded.shape[1:]).swapaxes(1, 2)
    return rows.reshape(-1, columns * padded.shape[2], 4)


def signed_colours(values: Array, darkest: float | None = None) -> Array:
    """Colour values blue below zero and orange above. By default the largest is the darkest."""
    darkest = darkest or abs(values).max() or 1
    return SIGNED(0.5 + values / (2 * darkest), bytes=True)


class Gallery:
    """A panel with room for `columns` by `rows` images. More than that are drawn smaller."""

    def __init__(
        self,
        axes: Axes,
        pixels: int,
        columns: int,
        rows: int = 1,
        labelled: bool = False,
        size: int = 10,
    ) -> None:
        self.side, self.columns, self.rows = side_of(pixels), columns, rows
        self.gap = math.ceil(self.side / 14)
        inches = axes.bbox.width / axes.figure.dpi
        self.below = math.ceil(self.side * columns * size / LINE_POINTS / inches) if labelled else 0
        across, down = self.side + self.gap, self.side + self.gap + self.below
        self.image = axes.imshow(np.zeros((1, 1, 4)), interpolation="nearest", animated=True)
        axes.set(xlim=(0, columns * across), ylim=(rows * down, 0))
        axes.set_axis_off()
        style: dict[str, Any] = {"ha": "center", "va": "top", "parse_math": False, "animated": True}
        self.labels = []
        for row, column in np.ndindex(rows if labelled else 0, columns):
            x, y = column * across + self.side / 2, row * down + self.side * 1.05
            self.labels.append(axes.text(x, y, "", size=size, **style))
        self.seams = [(axes, column * across - self.gap / 2) for column in range(1, columns)]

    def show(self, rows: Array, labels: Sequence[object] = (), signed: bool = False) -> None:
        """Draw rows (count, pixels): as ink from 0 to 1, or as signed weights."""
        for text, words in zip(self.labels, chain(labels, repeat("")), strict=False):
            text.set_text(str(words))
        self.image.set_visible(len(rows) > 0)
        if len(rows):
            tiles = rows.reshape(-1, self.side, self.side)
            colours = signed_colours(tiles) if signed else INKED(tiles.clip(0, 1.0), bytes=True)
            columns = self.columns
            while math.ceil(len(rows) / columns) * self.columns > self.rows * columns:
                columns += 1
            grid = mosaic(colours, columns, self.gap, self.below)
            height, width = np.multiply(grid.shape[:2], self.columns / columns)
            self.image.set(data=grid, extent=(0, width, height, 0))


def number_cells(axis: Axis, count: int) -> None:
    """Number a heatmap's rows or columns from 0."""
    axis.set_ticks((np.arange(count) + 0.5) / count, map(str, range(count)))


class Heatmap:
    """A panel that one matrix fills. Give it a fixed `shape` to number the rows and columns."""

    def __init__(self, axes: Axes, shape: tuple[int, ...] = ()) -> None:
        style: dict[str, Any] = {"aspect": "auto", "interpolation": "nearest", "animated": True}
        self.image = axes.imshow(np.zeros((1, 1, 4)), extent=(0, 1, 1, 0), **style)
        axes.set(xticks=[], yticks=[], frame_on=False)
        for axis, count in zip([axes.yaxis, axes.xaxis], shape, strict=False):
            number_cells(axis, count)
        if shape:
            axes.hlines(np.linspace(0, 1, shape[0] + 1), 0, 1, color="white", animated=True)
            axes.vlines(np.linspace(0, 1, shape[1] + 1), 0, 1, color="white", animated=True)

    def show(self, matrix: Array, signed: bool = True, darkest: float | None = None) -> None:
        """Draw the matrix: as signed weights, or as ink from 0 to 1."""
        colours = signed_colours(matrix, darkest) if signed else INKED(matrix, bytes=True)
        self.image.set_data(colours)


class NumberGrid:
    """A panel with a small array's numbers in cells, under a title."""

    SIDE = 4

    def __init__(self, axes: Axes, colour: str) -> None:
        self.colour = to_rgb(colour)
        self.cells = PolyCollection([], edgecolors="white", linewidths=2, animated=True)
        axes.add_collection(self.cells)
        style: dict[str, Any] = {"ha": "center", "va": "center", "animated": True}
        self.title = axes.text(self.SIDE / 2, -0.9, "", size=11, **style)
        self.numbers = [axes.text(0, 0, "", **style) for _ in range(self.SIDE**2)]
        axes.set(xlim=(-0.1, self.SIDE + 0.1), ylim=(self.SIDE - 0.4, -1.2))
        axes.set_axis_off()

    def show(self, title: str, array: Array, repeated_to: tuple[int, ...] | None = None) -> None:
        """Write the numbers in. The cells that broadcasting has only repeated are faint."""
        own = np.atleast_2d(array)
        whole = np.atleast_2d(np.broadcast_to(array, repeated_to or array.shape))
        self.title.set_text(title)
        for number in self.numbers:
            number.set_text("")
        squares, shades = [], []
        for number, ((i, j), value) in zip(self.numbers, np.ndenumerate(whole), strict=False):
            x = j + (self.SIDE + 1 - whole.shape[1]) / 2
            copy = i >= len(own) or j >= own.shape[1]
            number.set(position=(x, i), text=str(value), color="#707070" if copy else INK)
            squares.append(np.add([x - 0.5, i - 0.5], [(0, 0), (1, 0), (1, 1), (0, 1)]))
            shades.append((*self.colour, 0.08 if copy else 0.35))
        self.cells.set(verts=squares, facecolor=shades)


def gallery(
    rows: Array, labels: Sequence[object] | None, columns: int, signed: bool, alt: str
) -> Picture:
    """Draw each row as a square image: as ink, or if `signed` as weights with a key beside them."""
    if len(rows) > MOST_IMAGES:
        raise ValueError(f"{len(rows)} images are too many to draw. Pick at most {MOST_IMAGES}.")
    words = [] if labels is None else list(labels)
    bar = 1 if signed else 0  # inches, for the key to the colours
    cell = (WIDTH - bar) / inputs.as_count(columns, "columns")
    lines, columns = math.ceil(len(rows) / columns), min(columns, len(rows))
    height = lines * (cell + (0.25 if words else 0)) + 0.1
    picture = Picture(alt, height, width=cell * columns + bar)
    (axes,) = picture.panels()
    images = Gallery(axes, rows.shape[1], columns, lines, bool(words))
    images.show(rows, words, signed)
    picture.seams += images.seams
    if signed:
        scale = ScalarMappable(CenteredNorm(halfrange=abs(rows).max() or 1), SIGNED)
        picture.colorbar(scale, ax=axes, label="weight", aspect=7 * height, pad=0.02, shrink=0.85)
    return picture


def digits(
    X: ArrayLike,
    labels: Sequence[object] | None = None,
    columns: int = 10,
    alt: str = "Handwritten digits.",
) -> Picture:
    """Draw each row of X as a square image, with its label beneath."""
    X = inputs.as_examples(np.atleast_2d(X))
    return gallery(as_ink(X, X.max()), labels, columns, False, alt)


def weights(
    W: ArrayLike,
    labels: Sequence[object] | None = None,
    columns: int = 5,
    alt: str = "Weights drawn as images: orange is positive and blue is negative.",
) -> Picture:
    """Draw each row of W (without its bias) as a square image."""
    return gallery(inputs.as_examples(np.atleast_2d(W)), labels, columns, True, alt)


def stages(images: dict[str, Array], alt: str) -> Picture:
    """Draw images side by side, under their titles: a photo's brightness, and then its ink."""
    picture = Picture(alt, height=WIDTH / len(images) + 0.4)
    for axes, (title, image) in zip(picture.subplots(1, len(images)), images.items(), strict=True):
        axes.imshow(image, INKED if title != next(iter(images)) else "gray", vmin=0, vmax=1)
        axes.set_anchor("N")
        axes.set_axis_off()
        label(axes, title)
    return picture
