"""Take away what belongs to the paper: its colour, its shadows and its ruled lines."""

import numpy as np
from scipy import ndimage

from nncourse.support.inputs import Array

FAINTEST = 0.04  # the least contrast with the paper that can be ink


def negative(grey: Array) -> Array:
    return grey.max() + grey.min() - grey


def smoothed(grey: Array) -> Array:
    """Return a picture without its grain, which would pass for the brightest paper."""
    return ndimage.gaussian_filter(grey, 0.6) if min(grey.shape) > 75 else grey


def darker_than(paper: Array, grey: Array) -> Array:
    """Return how much darker than the paper each pixel is.

    It is a share of the light, since a shadow dims the ink too, except near black, where that is
    noise.
    """
    return (paper - grey).clip(0) / (0.8 * paper + 0.2)


def ruled_lines(dark: Array) -> Array:
    """Return the darkness of the nearly level lines that cross the whole picture."""
    height, width = dark.shape
    if min(dark[:, 0].max(), dark[:, -1].max()) < FAINTEST or min(dark.shape) < 48:
        return np.zeros_like(dark)
    steepest = min(width // 8, height // 2)  # 14 degrees, or from corner to corner
    rises = 2 * np.arange(-steepest, steepest + 1)
    paths = np.rint(np.outer(rises, np.linspace(-0.5, 0.5, width))).astype(int)
    stops = np.linspace(0, width - 1, 20).astype(int)
    rows = np.arange(height)[:, None, None] + paths[:, stops]  # (height, paths, stops)
    # Where a line has left by the top or the bottom, nothing is known of it.
    known = np.pad(ndimage.maximum_filter1d(dark, 3, axis=0)[:, stops], 1, constant_values=np.nan)
    along = known[rows.clip(-1, height) + 1, np.arange(len(stops)) + 1]
    first, last = along[..., 0], along[..., -1]
    unbroken = np.sum(along < FAINTEST / 2, axis=2) <= 2
    row, path = np.nonzero(unbroken & (np.fmin(first, last) > FAINTEST / 6))
    # The ends tell a line's own darkness, even when a long stroke runs along it.
    ends = np.fmax(first, last)[row, path]
    level = np.minimum(np.nanmedian(along[row, path], axis=1), 1.5 * ends)
    pixels = (row[:, None] + paths[path]).clip(-1, height) + 1, np.arange(width)
    lines = np.zeros((height + 2, width), dark.dtype)
    np.maximum.at(lines, pixels, level[:, None])
    return lines[1:-1]


def without_lines(dark: Array) -> Array:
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
    paper = ndimage.grey_closing(padded, 2 * reach + 1)[reach:-reach, reach:-reach]
    dark = darker_than(paper, grey)
    dark = (dark - np.median(dark[::2, ::2])).clip(0)
    return without_lines(dark)
