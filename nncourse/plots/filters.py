"""How a filter slides over a picture, to make its map."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from nncourse.plots.picture import GREY, INK, ORANGE, PANEL, SOFT, Picture, plain_number
from nncourse.support.inputs import Array


def draw_numbers(axes: Axes, numbers: Array, left: float, top: float, name: str) -> None:
    """Draw a grid of unit squares, tinted by the numbers in them, with its name above."""
    largest = abs(numbers).max() or 1
    for (row, column), number in np.ndenumerate(numbers):
        x, y, tint = left + column, top + row, SOFT(0.5 + 0.3 * number / largest)
        axes.add_patch(Rectangle((x, y), 1, 1, facecolor=tint, edgecolor=GREY, lw=0.5))
        axes.text(x + 0.5, y + 0.53, plain_number(number), ha="center", va="center", color=INK)
    axes.text(left + numbers.shape[1] / 2, top - 0.3, name, ha="center", color=INK)


def sliding(image: ArrayLike, weights: ArrayLike, place: tuple[int, int], alt: str) -> Picture:
    """Draw a small image, a square filter and its map, as numbers.

    The patch whose top left corner is at `place`, a row and a column, is outlined. So are the
    filter, and the entry of the map that the two make.
    """
    image, weights = np.asarray(image), np.asarray(weights)
    totals = np.tensordot(sliding_window_view(image, weights.shape), weights)
    (height, width), k, (row, column) = image.shape, len(weights), place
    inset, filter_left, map_left = (k - 1) / 2, width + 1, width + k + 2
    filter_top = (height - k) / 2

    picture = Picture(alt, height=2.1, width=PANEL)
    (axes,) = picture.panels()
    draw_numbers(axes, image, 0, 0, "image")
    draw_numbers(axes, weights, filter_left, filter_top, "filter")
    draw_numbers(axes, totals, map_left, inset, "map")
    outlines = [(column, row, k), (filter_left, filter_top, k), (map_left + column, inset + row, 1)]
    for x, y, side in outlines:
        axes.add_patch(Rectangle((x, y), side, side, fill=False, edgecolor=ORANGE, lw=2.5))
    axes.set(xlim=(-0.1, map_left + totals.shape[1] + 0.1), ylim=(height + 0.1, -1), aspect=1)
    axes.set_axis_off()
    return picture
