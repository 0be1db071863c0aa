"""Tell the digit's ink from paper, shadows, ruled lines and specks. SciPy is imported on first use."""

import numpy as np

from nncourse.inputs import Array

FAINTEST = 0.04  # the least contrast with the paper that can be ink
EDGE = 0.33  # a stroke ends where the ink falls to this share of its full strength


def darkness(grey: Array, cropped: bool) -> Array:
    """How much darker than the paper around it each pixel is, as a share of the light there.

    Beyond the border, shadows and desks go on. Around a `cropped` digit there is only paper.
    """
    from scipy import ndimage

    reach = max(grey.shape) // (2 if cropped else 6) + 2
    padded = (
        np.pad(grey, reach, "constant", constant_values=grey.max())
        if cropped
        else np.pad(grey, reach, "edge")
    )
    paper = ndimage.grey_closing(padded, 2 * reach + 1)[reach:-reach, reach:-reach]
    dark = (paper - grey) / (0.8 * paper + 0.2)
    return np.maximum(dark - np.quantile(dark[::2, ::2], 0.1 if cropped else 0.5), 0)


def ruled_lines(dark: Array) -> Array:
    """The darkness of nearly level lines that run from the left border to the right one."""
    from scipy import ndimage

    height, width = dark.shape
    lines = np.zeros_like(dark)
    if min(dark[:, 0].max(), dark[:, -1].max()) < FAINTEST or min(dark.shape) < 48:
        return lines
    wide = ndimage.maximum_filter1d(dark, 3, axis=0)
    rises = np.arange(-(width // 8), width // 8 + 1) * 2
    offsets = np.rint(np.outer(rises, np.linspace(-0.5, 0.5, width))).astype(int)
    stops = np.linspace(0, width - 1, 20).astype(int)
    along = wide[(np.arange(height)[:, None, None] + offsets[:, stops]).clip(0, height - 1), stops]
    level = np.minimum(np.sort(along)[..., 2], 3 * np.minimum(along[..., 0], along[..., -1]))
    row, rise = np.nonzero(level > FAINTEST / 2)
    typical = np.median(along[row, rise], axis=1, keepdims=True)
    rows = (row[:, None] + offsets[rise]).clip(0, height - 1)
    np.maximum.at(lines, (rows, np.arange(width)), typical)
    return lines


def without_lines(dark: Array) -> Array:
    lines = np.maximum(ruled_lines(dark), ruled_lines(dark.T).T)
    return (np.maximum(dark - lines, 0) / np.maximum(1 - lines, 0.3)).astype(np.float32)


def border(image: Array) -> Array:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def digit_strokes(ink: Array) -> Array:
    """Where the digit is: the weightiest stroke near the middle, and the strokes beside it."""
    from scipy import ndimage

    pieces, count = ndimage.label(ink > EDGE, np.ones((3, 3)))
    boxes = np.array([[[s.start, s.stop] for s in box] for box in ndimage.find_objects(pieces)])
    starts, stops = boxes[..., 0], boxes[..., 1]
    lengths = (stops - starts).max(axis=1)
    masses = np.bincount(pieces.ravel(), ink.ravel())[1:]
    inside = ~np.isin(np.arange(count) + 1, border(pieces))
    off_centre = (((starts + stops) / ink.shape - 1) ** 2).sum(axis=1)
    main = np.argmax(np.sqrt(masses * lengths) * np.exp(-2 * off_centre) * np.where(inside, 1, 0.3))
    chosen = np.arange(count) == main
    while True:
        start, stop = starts[chosen].min(axis=0), stops[chosen].max(axis=0)
        gaps = np.maximum(starts - stop, start - stops).max(axis=1)
        size = (stop - start).max()
        near = (gaps <= np.minimum(0.6 * lengths, 0.4 * size)) & (masses > 0.02 * masses[main])
        near &= inside | ~inside[main] | (lengths < 1.2 * size) & (gaps < 0.1 * size)
        if not (near & ~chosen).any():
            return np.append(False, chosen)[pieces]
        chosen |= near


def digit_ink(dark: Array) -> Array:
    """The darkness of the digit alone, or zeros if nothing stands out from the paper's grain."""
    from scipy import ndimage

    darkest = np.partition(dark, -(k := max(dark.shape) // 4 + 1), axis=None)[-k]
    if darkest < FAINTEST:
        return np.zeros_like(dark)
    strokes = digit_strokes(dark / darkest)
    full = np.quantile(dark[strokes], 0.9)
    if full < 0.8 * darkest:  # something else was darker, so look again for the faint parts
        strokes = digit_strokes(np.minimum(dark / full, 1))
    return dark * ndimage.maximum_filter(strokes, 3)


def box_of(marked: Array) -> tuple[slice, slice]:
    rows, columns = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def dark_ink(grey: Array) -> Array:
    ink = digit_ink(without_lines(darkness(grey, cropped=False)))
    if not ink.any() or (
        border(ink).any() and max(np.divide(ink[box_of(ink)].shape, ink.shape)) > 0.6
    ):
        return digit_ink(darkness(grey, cropped=True))
    return ink


def likeness(ink: Array) -> float:
    """How much this looks like writing: strong, long for its thickness, and clear of the border."""
    from scipy import ndimage

    if not ink.any():
        return 0.0
    strokes = ink > ink.max() / 2
    digit = np.pad(strokes[box_of(strokes)], 1)
    thickness = 2 * ndimage.distance_transform_cdt(digit, "taxicab").max()
    slenderness = min(digit.sum() / thickness**2, 8)
    return (
        ink[strokes].mean()
        * slenderness**0.5
        * (1 - border(strokes).mean()) ** 3
        * (max(digit.shape)) ** 0.5
    )


def find_ink(grey: Array) -> Array:
    """0 for paper, up to 1 for the digit, whether that is darker or lighter than the paper."""
    from scipy import ndimage

    if max(grey.shape) > 100:
        grey = ndimage.gaussian_filter(grey, 0.6)  # grain would pass for the brightest paper
    ink = max(dark_ink(grey), dark_ink(grey.max() + grey.min() - grey), key=likeness)
    if not ink.any():
        raise ValueError(
            "The picture looks blank: no digit stands out from its background. Use a darker pen, "
            "or take the picture from closer."
        )
    return np.minimum(ink / np.quantile(ink[ink > EDGE * ink.max()], 0.9), 1)
