"""Recognise writing that is cropped so tightly that it fills the picture.

A stroke along the border then looks like a desk or a ruled line, and the hole of a 0 like a 1. So
such a picture is simply split into two tones, and the one that is shaped more like ink is the ink.
"""

import numpy as np

from nncourse.reader.masks import areas, border, box_of, corners
from nncourse.reader.paper import darker_than, negative
from nncourse.support.inputs import Array

NARROW = 0.3  # of its height; a picture this narrow is a 1, with next to no paper
HEAD_START = 0.3  # in inkiness, for dark ink, which is far commoner than light
SPECK = 0.002  # of the picture; a smaller piece of paper is not counted
FILLS = 0.85  # of the picture's height, and of its width


def inkiness(strokes: Array) -> float:
    """Score how much the strokes look like ink. Only the difference of two scores means anything.

    Ink is in one piece, and leaves the corners and most of the border to the paper.
    """
    height, width = strokes.shape
    on_border = border(strokes).mean()
    if width < NARROW * height:  # the ink of a 1 runs down the middle
        off_centre = np.average(abs(np.linspace(-1, 1, width)), weights=strokes.sum(axis=0))
        return -2 * off_centre - on_border / 2
    in_one_piece = areas(strokes).max() / strokes.sum()
    return in_one_piece - 2 * on_border - corners(strokes).mean()


def darker_tone(grey: Array) -> Array | None:
    """Mark the darker of a picture's two tones. Return None if it is blank, or unevenly lit."""
    low, high = np.quantile(grey, [0.01, 0.99])
    middle, contrast = (low + high) / 2, high - low
    in_between = np.mean(abs(grey - middle) < 0.1 * contrast)
    return None if contrast <= 0.2 * high or in_between > 0.12 else grey < middle


def cuts_up_the_paper(strokes: Array) -> bool:
    """Return whether the paper is left in a few pieces. A shadow leaves one, and a grid many."""
    height, width = strokes.shape
    pieces = np.sum(areas(~strokes) > SPECK * strokes.size)
    is_one_broad_digit = 0.4 < width / height < 1.5
    fewest, most = 2 if is_one_broad_digit else 1, 4 + 4 * max(1, width / height)
    return bool(fewest <= pieces <= most)


def cropped_writing(grey: Array) -> tuple[Array, bool] | None:
    """Return the darkness and whether the ink is light, or None if this is no cropped writing."""
    darker = darker_tone(grey)
    if darker is None:
        return None
    is_light = inkiness(~darker) > inkiness(darker) + HEAD_START
    strokes, page = (~darker, negative(grey)) if is_light else (darker, grey)
    fills = min(np.divide(strokes[box_of(strokes)].shape, grey.shape)) > FILLS
    if not (fills and cuts_up_the_paper(strokes)):
        return None
    paper = np.quantile(page[~strokes], 0.75)
    return darker_than(paper, page), is_light
