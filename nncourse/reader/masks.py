"""Measure what is marked in a picture: its box, its pieces, and what lies on the border."""

import numpy as np
from scipy import ndimage

from nncourse.support.inputs import Array

TOUCHING = np.ones((3, 3))  # pixels are in one stroke if they meet at a side or at a corner


def border(image: Array) -> Array:
    """Return the outermost pixels, in order round the image."""
    return np.concatenate([image[0], image[:, -1], image[-1, ::-1], image[::-1, 0]])


def corners(image: Array) -> Array:
    """Return the four pixels at the corners."""
    return image[[0, 0, -1, -1], [0, -1, 0, -1]]


def box_of(marked: Array) -> tuple[slice, slice]:
    """Return the rows and columns of the smallest box that holds all that is marked."""
    rows, columns = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def margins(marked: Array) -> list[float]:
    """Return the least room above or below the marks, and beside them, as shares of the picture."""
    sides = zip(box_of(marked), marked.shape, strict=True)
    return [min(span.start, length - span.stop) / length for span, length in sides]


def areas(marked: Array) -> Array:
    """Return the area of each connected piece of what is marked."""
    pieces, _ = ndimage.label(marked)
    return np.bincount(pieces[marked])[1:]
