"""Writing that is cropped so tightly that it fills the picture.

A stroke along the border then looks like a desk or a ruled line, and the hole of a 0 like a 1.
"""

import numpy as np
from scipy import ndimage

from nncourse.reader.paper import darker_than, negative
from nncourse.support.inputs import Array


def border(image: Array) -> Array:
    """Return the outermost pixels, in order round the image."""
    return np.concatenate([image[0], image[:, -1], image[-1, ::-1], image[::-1, 0]])


def box_of(marked: Array) -> tuple[slice, slice]:
    rows, columns = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def areas(marked: Array) -> Array:
    """Return the area of each connected piece of what is marked."""
    return np.bincount(ndimage.label(marked)[0][marked])[1:]


def inkiness(strokes: Array) -> float:
    """Score how much the strokes look like ink.

    Ink is in one piece, and leaves the corners and most of the border to the paper.
    """
    height, width = strokes.shape
    if width < 0.3 * height:  # a 1, with next to no paper
        off_centre = np.average(abs(np.linspace(-1, 1, width)), weights=strokes.sum(axis=0))
        return -2 * off_centre - border(strokes).mean() / 2
    corners = strokes[[0, 0, -1, -1], [0, -1, 0, -1]]
    return areas(strokes).max() / strokes.sum() - 2 * border(strokes).mean() - corners.mean()


def cropped_writing(grey: Array) -> tuple[Array, bool] | None:
    """Return the darkness, and whether the ink is light, or None if this cannot be tightly cropped
    writing.
    """
    height, width = grey.shape
    low, high = np.quantile(grey, [0.01, 0.99])
    in_between = np.mean(abs(grey - (low + high) / 2) < 0.1 * (high - low))
    if high - low <= 0.2 * high or in_between > 0.12:  # uneven light, and not two tones
        return None
    darker = grey < (low + high) / 2
    is_light = inkiness(~darker) > inkiness(darker) + 0.3
    strokes, side = (~darker, negative(grey)) if is_light else (darker, grey)
    # A digit cuts the paper into a few pieces. A shadow leaves one, and a grid makes many.
    pieces = np.sum(areas(~strokes) > 0.002 * grey.size)
    fewest = 2 if 0.4 < width / height < 1.5 else 1
    fills = min(np.divide(strokes[box_of(strokes)].shape, grey.shape)) > 0.85
    if not fills or not fewest <= pieces <= 4 + 4 * max(1, width / height):
        return None
    return darker_than(np.quantile(side[~strokes], 0.75), side), is_light
