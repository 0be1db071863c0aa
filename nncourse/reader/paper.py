"""Take away what belongs to the paper: its colour, its shadows and its ruled lines.

A picture comes in as grey levels, from 0 for black to 1 for white. It goes out as its darkness: how
much darker each pixel is than the paper round it, from 0 to 1.
"""

import numpy as np
from scipy import ndimage

from nncourse.support.inputs import Array

FAINTEST = 0.04  # the least contrast with the paper that can be ink
GRAIN, SMALLEST_SMOOTHED = 0.6, 75  # pixels: the blur that hides grain, and a side that can bear it
SMALLEST_RULED = 48  # pixels; in a smaller picture, what crosses it is a stroke
STOPS, MOST_BREAKS = 20, 2  # a ruled line is looked for at so many places, and may miss so many


def negative(grey: Array) -> Array:
    """Swap dark and light, so that chalk on a board looks like ink on paper."""
    return grey.max() + grey.min() - grey


def smoothed(grey: Array) -> Array:
    """Return a picture without its grain, which would pass for the brightest paper."""
    return ndimage.gaussian_filter(grey, GRAIN) if min(grey.shape) > SMALLEST_SMOOTHED else grey


def darker_than(paper: Array, grey: Array) -> Array:
    """Return how much darker than the paper each pixel is, as a share of the paper's light.

    A share is used since a shadow dims the ink too. The divisor is kept from falling below 0.2, or
    the noise in a black corner would look like ink.
    """
    return (paper - grey).clip(0) / (0.8 * paper + 0.2)


def ruled_lines(dark: Array) -> Array:
    """Return the darkness of the nearly level lines that cross the whole picture.

    Each straight path from the left border to the right is tried, through every row and at every
    slope. One that is dark at both ends, and at nearly every stop between, is a ruled line.
    """
    height, width = dark.shape
    if min(dark[:, 0].max(), dark[:, -1].max()) < FAINTEST or min(dark.shape) < SMALLEST_RULED:
        return np.zeros_like(dark)
    steepest = min(width // 8, height // 2)  # 14 degrees, or from corner to corner
    rises = 2 * np.arange(-steepest, steepest + 1)
    paths = np.rint(np.outer(rises, np.linspace(-0.5, 0.5, width))).astype(int)
    stops = np.linspace(0, width - 1, STOPS).astype(int)

    # Where a path has left by the top or the bottom, it meets a row of NaN: nothing is known there.
    widened = ndimage.maximum_filter1d(dark, 3, axis=0)[:, stops]
    known = np.pad(widened, [(1, 1), (0, 0)], constant_values=np.nan)
    rows = np.arange(height)[:, None, None] + paths[:, stops]
    along = known[rows.clip(-1, height) + 1, np.arange(STOPS)]  # (rows, paths, stops)
    first, last = along[..., 0], along[..., -1]
    unbroken = np.sum(along < FAINTEST / 2, axis=2) <= MOST_BREAKS
    row, path = np.nonzero(unbroken & (np.fmin(first, last) > FAINTEST / 6))

    # The ends tell a line's own darkness, even when a long stroke runs along it.
    ends = np.fmax(first, last)[row, path]
    level = np.minimum(np.nanmedian(along[row, path], axis=1), 1.5 * ends)
    pixels = (row[:, None] + paths[path]).clip(-1, height) + 1, np.arange(width)
    lines = np.zeros((height + 2, width), dark.dtype)
    np.maximum.at(lines, pixels, level[:, None])
    return lines[1:-1]


def without_lines(dark: Array) -> Array:
    """Take away level and upright ruled lines, and keep the strokes that cross them."""
    for lines in ruled_lines(dark), ruled_lines(dark.T).T:
        dark = (dark - lines).clip(0) / np.maximum(1 - lines, 0.3)
    return dark


def darkness(grey: Array, widest: float | None) -> Array:
    """Return how much darker than the paper around it each pixel is, from 0 to 1.

    What is wider than `widest`, a share of the picture, is a shadow or a desk and not a stroke.
    With None the paper is plain, as it must be when the digit is cropped so that little shows.
    """
    if widest is None:
        return darker_than(np.quantile(grey, 0.9), grey)
    reach = int(max(grey.shape) * widest / 2) + 2
    padded = np.pad(grey, reach, "edge")  # shadows and desks go on beyond the border
    # A closing paints over all that is dark and narrow, which leaves the bare paper.
    paper = ndimage.grey_closing(padded, 2 * reach + 1)[reach:-reach, reach:-reach]
    dark = darker_than(paper, grey)
    dark = (dark - np.median(dark[::2, ::2])).clip(0)  # most pixels are paper, so they should be 0
    return without_lines(dark)
