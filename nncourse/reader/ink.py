"""Find a sample of the ink: make a few guesses, and keep the one most like writing."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from nncourse.reader.cropping import border, box_of, cropped_writing
from nncourse.reader.paper import FAINTEST, darkness, negative
from nncourse.support.inputs import Array

EDGE = 0.33  # a stroke ends where the ink falls to this share of its full strength


def full_strength(ink: Array) -> Array:
    return np.quantile(ink[ink > EDGE * ink.max()], 0.9)


def digit_strokes(ink: Array) -> Array:
    """Find the digit: the weightiest stroke near the middle, and the strokes beside it."""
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
    """Return the darkness of the digit alone, without specks.

    It is all zeros if nothing is dark enough.
    """
    few = max(dark.shape) // 20 + 2
    darkest = np.sort(dark, axis=None)[-few]
    if darkest < FAINTEST:
        return np.zeros_like(dark)
    strokes = digit_strokes(dark / darkest)
    full = np.quantile(dark[strokes], 0.9)
    if full < 0.8 * darkest:  # something else was darker, so look again for the faint parts
        strokes = digit_strokes(np.minimum(dark / full, 1))
    return dark * ndimage.maximum_filter(strokes, 3)


def slenderness(strokes: Array) -> float:
    """Return the strokes' height, in widths of the pen."""
    digit = np.pad(strokes[box_of(strokes)], 1)
    return len(digit) / (2 * ndimage.distance_transform_cdt(digit, "taxicab").max())


def likeness(ink: Array, grey: Array) -> float:
    """Score how much this looks like writing, and not like a shadow or the paper between the
    strokes.
    """
    if not ink.any():
        return 0.0
    strokes = ink > full_strength(ink) / 2
    # A stroke's outline is an edge in the picture all the way round. A gap's is open somewhere.
    outline = np.flatnonzero(np.diff(strokes, axis=0)), np.flatnonzero(np.diff(strokes, axis=1))
    steps = [np.diff([grey, ink], axis=1 + i).reshape(2, -1)[:, outline[i]] for i in (0, 1)]
    in_picture, in_ink = abs(np.hstack(steps))
    closed = np.mean(in_picture > in_ink / 4)
    # A closely cropped digit is bold, and meets the border in a few places. Ruled lines are not.
    contrast, contacts = ink[strokes].mean(), np.diff(border(strokes)).sum() / 2
    clear = (1 - border(strokes).mean()) ** 2 * 0.6 ** max(0, contacts - 5)
    rim = min(ink.shape) // 30  # where the ends of ruled lines survive
    inner = strokes[rim : len(ink) - rim, rim : ink.shape[1] - rim].sum() / strokes.sum()
    strength = contrast**2 if contacts else contrast
    return inner * strength * min(slenderness(strokes), 12) * closed**4 * clear


def guesses(grey: Array) -> Iterator[tuple[float, Array, bool]]:
    """Yield a guess for dark and for light ink, and for pens of each width.

    Each is our trust in it, the darkness, and whether the ink is light.
    """
    pens = {0.33: 1.2, None: 1.0}
    if max(grey.shape) > 300:
        pens[0.04] = 1.0  # there is room for a small digit on a large page
    # However the light falls, most of any neighbourhood is paper, and the ink departs from it.
    coarse = grey[:: max(grey.shape) // 60 + 1, :: max(grey.shape) // 60 + 1]
    skew = np.sum((coarse - ndimage.median_filter(coarse, 15, mode="nearest")) ** 3)
    for side, is_light in (grey, False), (negative(grey), True):
        corners = side[[0, 0, -1, -1], [0, -1, 0, -1]]
        paper_in_corners = np.median(corners) > side.max() - 0.2 * np.ptp(side)
        evidence = (2 if paper_in_corners else 1) * (1.5 if is_light == (skew > 0) else 1)
        for widest, trust in pens.items():
            yield trust * evidence, darkness(side, widest), is_light


def margins(ink: Array) -> list[float]:
    """Return the least paper above or below the ink, and beside it, as shares of the picture."""
    return [min(s.start, n - s.stop) / n for s, n in zip(box_of(ink), ink.shape, strict=True)]


def stands_clear(ink: Array) -> bool:
    """Return whether these are fine strokes with paper all round them."""
    strokes = ink > full_strength(ink) / 2
    narrower, wider = sorted(margins(strokes))
    return narrower > 0.04 and wider > 0.12 and slenderness(strokes) > 4.5


def is_writing(ink: Array, score: float, grey: Array) -> bool:
    """Return whether the best guess is good enough."""
    if score == 0 or min(grey.shape) <= 20:  # in so few pixels, a digit too can be blot and grain
        return score > 0
    grain = np.quantile(abs(np.diff(grey[::2].ravel())), 0.2)
    least = np.clip(0.5, np.ptp(grey), 2.5 * np.ptp(grey))  # less on a clean, pale page
    if min(margins(ink)) > 0.04:  # it may be bold, so long as it is no mere dot
        least = min(least, max(0.5, 1.6 * full_strength(ink)))
    return score >= least and ink.max() >= 18 * grain


def find_sample(grey: Array) -> tuple[Array, Array, bool]:
    """Return where some of the writing is, the whole picture's darkness, and whether the ink is
    light.
    """
    scored = []
    for trust, dark, is_light in guesses(grey):
        ink = digit_ink(dark)
        scored.append((trust, likeness(ink, grey), ink, dark, is_light))
    trust, score, ink, dark, is_light = max(scored, key=lambda guess: guess[0] * guess[1])
    score *= min(1, trust / 1.5)  # with nothing else to speak for it, it must look all the better
    if not (score and stands_clear(ink)) and (cropped := cropped_writing(grey)):
        dark, is_light = cropped
        ink = dark
    elif not is_writing(ink, score, grey):
        raise ValueError(
            "The picture looks blank: no digit stands out from its background. Use a darker pen, "
            "or take the picture from closer."
        )
    return ink > EDGE * full_strength(ink), dark, is_light
