"""Take away what belongs to the paper: its colour, its shadows and its ruled lines."""

import numpy as np

from nncourse.support.inputs import Array

FAINTEST = 0.04  # the least contrast with the paper that can be ink


def darker_than(paper: Array, grey: Array) -> Array:
    """As a share of the light, since a shadow dims the ink too. But near black, that is noise."""
    return (paper - grey).clip(0) / (0.8 * paper + 0.2)


def ruled_lines(dark: Array) -> Array:
    """The darkness of the nearly level lines that run from the left border to the right one."""
    from scipy import ndimage  # SciPy takes longer to import than all the rest

    height, width = dark.shape
    lines = np.zeros_like(dark)
    if min(dark[:, 0].max(), dark[:, -1].max()) < FAINTEST or min(dark.shape) < 48:
        return lines
    rises = 2 * np.arange(-(width // 8), width // 8 + 1)  # up to 14 degrees either way
    paths = np.rint(np.outer(rises, np.linspace(-0.5, 0.5, width))).astype(int)
    stops = np.linspace(0, width - 1, 20).astype(int)
    rows = (np.arange(height)[:, None, None] + paths[:, stops]).clip(0, height - 1)
    along = ndimage.maximum_filter1d(dark, 3, axis=0)[rows, stops]  # (height, paths, stops)
    ends = along[..., [0, -1]]
    unbroken = np.sum(along < FAINTEST / 2, axis=2) <= 2
    row, path = np.nonzero(unbroken & (ends.min(axis=2) > FAINTEST / 6))
    # The ends tell a line's own darkness, even when a long stroke runs along it.
    level = np.minimum(np.median(along[row, path], axis=1), 1.5 * ends[row, path].max(axis=1))
    pixels = (row[:, None] + paths[path]).clip(0, height - 1), np.arange(width)
    np.maximum.at(lines, pixels, level[:, None])
    return lines


def without_lines(dark: Array) -> Array:
    lines = ruled_lines(dark)
    return (dark - lines).clip(0) / np.maximum(1 - lines, 0.3)


def darkness(grey: Array, widest: float | None) -> Array:
    """How much darker than the paper around it each pixel is, from 0 to 1.

    What is wider than `widest`, a share of the picture, is a shadow or a desk and not a stroke.
    With None the paper is plain, as it must be when the digit is cropped so that little shows.
    """
    from scipy import ndimage

    if widest is None:
        return darker_than(np.quantile(grey, 0.9), grey)
    reach = int(max(grey.shape) * widest / 2) + 2
    padded = np.pad(grey, reach, "edge")  # shadows and desks go on beyond the border
    paper = ndimage.grey_closing(padded, 2 * reach + 1)[reach:-reach, reach:-reach]
    dark = darker_than(paper, grey)
    dark = (dark - np.median(dark[::2, ::2])).clip(0)
    return without_lines(without_lines(dark).T).T
