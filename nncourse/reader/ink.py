"""Find a sample of the writing, before anything is known of the ink, the pen or the size.

Each guess takes the ink to be dark or light, and the pen to be at most so wide. Under each guess we
pick the likeliest digit, and score how much it looks like writing. The best guess wins. The scores'
weights and thresholds were set by trial, and `python -m benchmarks pictures` measures a change.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from nncourse.reader.cropping import cropped_writing
from nncourse.reader.masks import TOUCHING, border, box_of, corners, margins
from nncourse.reader.paper import FAINTEST, darkness, negative
from nncourse.support.inputs import Array

EDGE = 0.33  # a stroke ends where the ink falls to this share of its full strength
BROAD_PEN, FINE_PEN = 0.33, 0.04  # the widest stroke, as a share of the picture
LARGE_PAGE = 300  # pixels; on a longer side than this, there is room for a small digit
WELL_TRUSTED = 1.5  # a guess with less trust must look all the more like writing
CLEAR_MARGIN = 0.04  # of the picture; writing this far from the border is not cut by it
TINY = 20  # pixels; in so few, a digit cannot be told from a blot or from grain
ABOVE_GRAIN = 18  # how many times darker than the picture's grain writing must be


class Guess(NamedTuple):
    """One way to tell the ink from the paper."""

    trust: float  # from 1 up, before its strokes have been looked at
    dark: Array  # the picture's darkness, if the guess is right
    is_light: bool


def full_strength(ink: Array) -> Array:
    """Return the darkness in the middle of a stroke."""
    return np.quantile(ink[ink > EDGE * ink.max()], 0.9)


def core_of(ink: Array) -> Array:
    """Mark the strokes without their soft edges."""
    return ink > full_strength(ink) / 2


def digit_strokes(ink: Array) -> Array:
    """Mark one digit: the weightiest stroke near the middle, and the strokes beside it."""
    pieces, count = ndimage.label(ink > EDGE, TOUCHING)
    boxes = ndimage.find_objects(pieces)
    starts = np.array([(rows.start, columns.start) for rows, columns in boxes])
    stops = np.array([(rows.stop, columns.stop) for rows, columns in boxes])
    lengths = (stops - starts).max(axis=1)
    masses = np.bincount(pieces.ravel(), ink.ravel())[1:]
    inside = ~np.isin(np.arange(count) + 1, border(pieces))  # the rest may be the paper's edge

    off_centre = (((starts + stops) / ink.shape - 1) ** 2).sum(axis=1)
    promise = np.sqrt(masses * lengths) * np.exp(-2 * off_centre) * np.where(inside, 1, 0.3)
    main = np.argmax(promise)
    chosen = np.arange(count) == main
    is_speck = masses <= 0.02 * masses[main]
    while True:
        start, stop = starts[chosen].min(axis=0), stops[chosen].max(axis=0)
        size = (stop - start).max()
        gaps = np.maximum(starts - stop, start - stops).max(axis=1)
        near = gaps <= np.minimum(0.6 * lengths, 0.4 * size)
        short_and_close = (lengths < 1.2 * size) & (gaps < 0.15 * size)
        joining = near & (inside | short_and_close) & ~is_speck & ~chosen
        if not joining.any():
            return np.append(False, chosen)[pieces]  # piece 0 is the paper
        chosen |= joining


def digit_ink(dark: Array) -> Array:
    """Return the darkness of one digit alone, or all zeros if nothing is dark enough."""
    few = max(dark.shape) // 20 + 2  # pixels, which may all be specks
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


def closedness(strokes: Array, ink: Array, grey: Array) -> float:
    """Return the share of the strokes' outline that is an edge in the picture too.

    A true stroke has an edge all the way round. The paper between two strokes is open somewhere.
    """
    is_edge = []
    for axis in (0, 1):
        outline = np.diff(strokes, axis=axis)
        in_picture, in_ink = (abs(np.diff(image, axis=axis)[outline]) for image in (grey, ink))
        is_edge.append(in_picture > in_ink / 4)
    return np.concatenate(is_edge).mean()


def likeness(ink: Array, grey: Array) -> float:
    """Score how much the ink looks like writing, from 0 up to 12.

    Writing is slender, dark, outlined all round and mostly away from the border. Shadows, ruled
    lines and the paper between strokes each fail at one of these.
    """
    if not ink.any():
        return 0.0
    strokes = core_of(ink)
    # A closely cropped digit is bold, and meets the border in a few places. Ruled lines are not.
    contacts = np.diff(border(strokes)).sum() / 2
    contrast = ink[strokes].mean()
    strength = contrast**2 if contacts else contrast
    clear = (1 - border(strokes).mean()) ** 2 * 0.6 ** max(0, contacts - 5)
    rim = min(ink.shape) // 30  # where the ends of ruled lines survive
    inner = strokes[rim : len(ink) - rim, rim : ink.shape[1] - rim].sum() / strokes.sum()
    slender = min(slenderness(strokes), 12)
    return inner * strength * slender * closedness(strokes, ink, grey) ** 4 * clear


def seems_light(grey: Array) -> bool:
    """Return whether the ink seems lighter than the paper.

    However the light falls, most of any neighbourhood is paper, and the ink departs from it.
    """
    step = max(grey.shape) // 60 + 1
    coarse = grey[::step, ::step]
    windows = sliding_window_view(np.pad(coarse, 7, "edge"), (15, 15)).reshape(*coarse.shape, -1)
    paper = np.sort(windows)[..., 15 * 15 // 2]  # the median, quicker than SciPy's filter finds it
    return bool(np.sum((coarse - paper) ** 3) > 0)


def guesses(grey: Array) -> Iterator[Guess]:
    """Yield a guess for dark ink and for light, with each pen."""
    trust_in_pens = {BROAD_PEN: 1.2, None: 1.0}  # None is a pen of any width, on plain paper
    if max(grey.shape) > LARGE_PAGE:
        trust_in_pens[FINE_PEN] = 1.0
    likelier = seems_light(grey)
    for page, is_light in (grey, False), (negative(grey), True):
        paper_in_corners = np.median(corners(page)) > page.max() - 0.2 * np.ptp(page)
        evidence = (2 if paper_in_corners else 1) * (1.5 if is_light == likelier else 1)
        for widest, trust in trust_in_pens.items():
            yield Guess(trust * evidence, darkness(page, widest), is_light)


def stands_clear(ink: Array) -> bool:
    """Return whether these are fine strokes with paper all round them."""
    strokes = core_of(ink)
    narrower, wider = sorted(margins(strokes))
    return narrower > CLEAR_MARGIN and wider > 0.12 and slenderness(strokes) > 4.5


def is_writing(ink: Array, score: float, grey: Array) -> bool:
    """Return whether the best guess's ink, which has this `likeness`, is good enough."""
    if score == 0 or min(grey.shape) <= TINY:
        return score > 0
    grain = np.quantile(abs(np.diff(grey[::2].ravel())), 0.2)
    contrast = np.ptp(grey)
    least = min(max(0.5, contrast), 2.5 * contrast)  # less on a clean, pale page
    if min(margins(ink)) > CLEAR_MARGIN:  # it may be bold, so long as it is no mere dot
        least = min(least, max(0.5, 1.6 * full_strength(ink)))
    return score >= least and ink.max() >= ABOVE_GRAIN * grain


def find_sample(grey: Array) -> tuple[Array, Array, bool]:
    """Return a mask of some of the writing, the picture's darkness, and whether the ink is light.

    Raise a ValueError if nothing looks like writing.
    """
    tried = list(guesses(grey))
    inks = [digit_ink(guess.dark) for guess in tried]
    scores = [likeness(ink, grey) for ink in inks]
    best = max(range(len(tried)), key=lambda k: tried[k].trust * scores[k])
    (trust, dark, is_light), ink = tried[best], inks[best]
    score = scores[best] * min(1, trust / WELL_TRUSTED)
    if not (score and stands_clear(ink)) and (cropped := cropped_writing(grey)):
        dark, is_light = cropped
        ink = dark
    elif not is_writing(ink, score, grey):
        raise ValueError(
            "The picture looks blank: no digit stands out from its background. Use a darker pen, "
            "or take the picture from closer."
        )
    return ink > EDGE * full_strength(ink), dark, is_light
