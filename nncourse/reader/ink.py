"""Find the digit's ink: make a few guesses, and keep the one that looks most like writing."""

from collections.abc import Iterator

import numpy as np

from nncourse.reader.paper import FAINTEST, darkness
from nncourse.support.inputs import Array

EDGE = 0.33  # a stroke ends where the ink falls to this share of its full strength


def border(image: Array) -> Array:
    """The outermost pixels, in order round the image."""
    return np.concatenate([image[0], image[:, -1], image[-1, ::-1], image[::-1, 0]])


def box_of(marked: Array) -> tuple[slice, slice]:
    rows, columns = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def full_strength(ink: Array) -> Array:
    return np.quantile(ink[ink > EDGE * ink.max()], 0.9)


def digit_strokes(ink: Array) -> Array:
    """Where the digit is: the weightiest stroke near the middle, and the strokes beside it."""
    from scipy import ndimage  # SciPy takes longer to import than all the rest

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
        gaps, size = np.maximum(starts - stop, start - stops).max(axis=1), (stop - start).max()
        near = (gaps <= np.minimum(0.6 * lengths, 0.4 * size)) & (masses > 0.02 * masses[main])
        near &= inside | ((lengths < 1.2 * size) & (gaps < 0.15 * size))  # not the paper's edge
        if not (near & ~chosen).any():
            return np.append(False, chosen)[pieces]
        chosen |= near


def digit_ink(dark: Array) -> Array:
    """The darkness of the digit alone, without specks. All zeros if nothing is dark enough."""
    from scipy import ndimage

    few = max(dark.shape) // 20 + 2
    darkest = np.sort(dark, axis=None)[-few]
    if darkest < FAINTEST:
        return np.zeros_like(dark)
    strokes = digit_strokes(dark / darkest)
    full = np.quantile(dark[strokes], 0.9)
    if full < 0.8 * darkest:  # something else was darker, so look again for the faint parts
        strokes = digit_strokes(np.minimum(dark / full, 1))
    return dark * ndimage.maximum_filter(strokes, 3)


def likeness(ink: Array, grey: Array) -> float:
    """How much this looks like writing, and not like a shadow or the paper between the strokes."""
    from scipy import ndimage

    if not ink.any():
        return 0.0
    strokes = ink > full_strength(ink) / 2
    digit = np.pad(strokes[box_of(strokes)], 1)
    slenderness = len(digit) / (2 * ndimage.distance_transform_cdt(digit, "taxicab").max())
    # A stroke's outline is an edge in the picture all the way round. A gap's is open somewhere.
    outline = np.flatnonzero(np.diff(strokes, axis=0)), np.flatnonzero(np.diff(strokes, axis=1))
    steps = [np.diff([grey, ink], axis=1 + i).reshape(2, -1)[:, outline[i]] for i in (0, 1)]
    in_picture, in_ink = abs(np.hstack(steps))
    closed = np.mean(in_picture > in_ink / 4)
    # A closely cropped digit is bold, and meets the border in a few places. Ruled lines are not.
    contrast, contacts = ink[strokes].mean(), np.diff(border(strokes)).sum() / 2
    clear = (1 - border(strokes).mean()) ** 2 * 0.6 ** max(0, contacts - 5)
    return contrast ** (2 if contacts else 1) * min(slenderness, 12) * closed**4 * clear


def guesses(grey: Array) -> Iterator[tuple[float, Array]]:
    """The ink if it is dark and if it is light, for pens of each width, and our trust in each."""
    pens = {0.33: 1.2, None: 1.0}
    if max(grey.shape) > 300:
        pens[0.04] = 1.0  # there is room for a small digit on a large page
    for side in grey, grey.max() + grey.min() - grey:
        corners = side[[0, 0, -1, -1], [0, -1, 0, -1]]
        paper_in_corners = np.median(corners) > side.max() - 0.2 * np.ptp(side)
        for widest, trust in pens.items():
            yield trust * (2 if paper_in_corners else 1), digit_ink(darkness(side, widest))


def find_ink(grey: Array) -> Array:
    """0 for paper, up to 1 for the digit, whether that is darker or lighter than the paper."""
    from scipy import ndimage

    if max(grey.shape) > 100:
        grey = ndimage.gaussian_filter(grey, 0.6)  # grain would pass for the brightest paper
    scored = [(trust, likeness(ink, grey), ink) for trust, ink in guesses(grey)]
    _, score, ink = max(scored, key=lambda guess: guess[0] * guess[1])
    grain = np.quantile(abs(np.diff(grey[::2].ravel())), 0.2)
    roomy = min(grey.shape) > 20  # in fewer pixels, a digit too can be all blot and grain
    least = np.clip(0.5, np.ptp(grey), 2.5 * np.ptp(grey))  # less on a clean, pale page
    if score == 0 or (roomy and (score < least or ink.max() < 18 * grain)):
        raise ValueError(
            "The picture looks blank: no digit stands out from its background. Use a darker pen, "
            "or take the picture from closer."
        )
    return np.minimum(ink / full_strength(ink), 1)
