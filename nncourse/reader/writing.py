"""Given a sample of the handwriting, find every digit that is written like it.

`close_up` is the way in for a photo, and `drawn_writing` for the pad, which has no paper.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from nncourse.reader.ink import EDGE, find_sample, full_strength
from nncourse.reader.joining import assembled, in_reading_order
from nncourse.reader.leftovers import BOLD, looks_written
from nncourse.reader.masks import box_of
from nncourse.reader.paper import darkness, negative, smoothed
from nncourse.reader.pictures import resized
from nncourse.reader.strokes import Glyph, ink_of, strokes_in
from nncourse.support.inputs import Array

WORKING_AREA = 400 * 300  # pixels; a larger picture is searched at this size
CLEAR_HEIGHT = 50  # pixels; smaller digits are looked at again, at this height
ONE_DIGIT = 32  # pixels; a square this small, as in MNIST, is not searched for more
LARGEST_AREA = 1600 * 1200  # pixels; the most at which they are looked at again
SHORTEST, TALLEST = 0.4, 2.5  # a digit's height, as a share of the usual one
SPECK = 0.08  # of the usual height; a shorter stroke is part of no digit
PALEST = 0.45  # of the writing's darkness; a stroke that is nowhere this dark is no part of it


class Writing(NamedTuple):
    """What was found in a picture."""

    grey: Array
    ink: Array  # 0 for paper, up to 1 for a digit
    shapes: list[Glyph]  # in reading order; each is a digit, or several that touch
    strokes: list[Glyph]  # all that are as dark as the writing, whether in a shape or not
    unread: int  # how many other marks look like writing

    def digits_alone(self) -> Array:
        """Return the ink without the marks that are in no shape."""
        return ink_of(self.shapes, self.ink)


def is_digit(glyph: Glyph, size: float, dark: Array) -> bool:
    """Return whether a glyph has a digit's height, and is no underline, edge or ruled line."""
    height, width = dark.shape
    margin = glyph.margin(dark.shape)
    if margin < 0.3 * size and np.quantile(dark[glyph.rows, glyph.columns], 0.9) < 0.65:
        return False  # pale and near the border, like the paper's edge
    if margin > 0:
        is_line = glyph.width > 2.5 * glyph.height and not glyph.is_curved
        return SHORTEST < glyph.height / size < TALLEST and not is_line
    # It touches the border, so more is asked of it.
    on_border = np.isin(glyph.rows, [0, height - 1]) | np.isin(glyph.columns, [0, width - 1])
    sliver = on_border.sum() > 0.7 * glyph.height and size < 0.7 * height
    return 0.6 < glyph.height / size < 2 and not sliver


def usual_height(glyphs: list[Glyph], tall: int) -> float:
    """Return the writing's usual height.

    That is `tall`, unless that digit has a long tail and most of the writing is far shorter.
    """
    heights = [glyph.height for glyph in glyphs if glyph.is_curved and glyph.height > 0.2 * tall]
    if len(heights) > 3 and np.median(heights) < 0.6 * tall:
        return float(np.median(heights))
    return tall


def writing_like(sample: Array, view: Array, dark: Array, ink: Array) -> Writing:
    """Return all the writing that is like the part which `sample` marks.

    `view` is the grey picture. In `dark` the sample's strokes are 1, and in `ink` each digit's are.
    """

    def tallest_in_sample(glyphs: list[Glyph]) -> Glyph:
        sampled = [glyph for glyph in glyphs if sample[glyph.rows, glyph.columns].mean() > 0.3]
        return max(sampled or glyphs, key=lambda glyph: glyph.height)

    strokes, faint = list[Glyph](), list[Glyph]()
    for stroke in strokes_in(ink > EDGE):
        darkest = dark[stroke.rows, stroke.columns].max()
        (strokes if darkest > PALEST else faint).append(stroke)
    size = usual_height(strokes, tallest_in_sample(strokes).height)
    glyphs = assembled([stroke for stroke in strokes if stroke.length > SPECK * size], size)
    model = tallest_in_sample(glyphs)
    size = usual_height(glyphs, model.height)
    shapes = [glyph for glyph in glyphs if glyph is model or is_digit(glyph, size, dark)]
    others = [glyph for glyph in glyphs if glyph not in shapes] + faint
    unread = sum(looks_written(mark, size, dark) for mark in others)
    return Writing(view, ink, in_reading_order(shapes), strokes, unread)


def is_dot_or_dash(shape: Glyph, tallest: int) -> bool:
    """Return whether a drawn shape is straight, and too short or too flat to be a 1."""
    shortest_one = max(2.5 * shape.pen, shape.width / 2, tallest / 4)
    return not shape.is_curved and shape.height <= shortest_one


def drawn_writing(grey: Array) -> Writing:
    """Return the writing in black strokes on a white pad.

    There is no paper to take away, and nothing is passed over.
    """
    ink = 1 - grey
    strokes = strokes_in(ink > EDGE)
    if not strokes:
        raise ValueError("The pad is blank.")
    shapes = assembled(strokes, usual_height(strokes, max(stroke.height for stroke in strokes)))
    tallest = max(shape.height for shape in shapes)
    has_frame = sum(len(shape.rows) for shape in shapes) < np.sum(ink > EDGE)  # in no shape
    if has_frame or any(is_dot_or_dash(shape, tallest) for shape in shapes):
        raise ValueError(
            "The pad reads only digits, and it holds a dot, a dash or a frame that is part of "
            "none. Finish the digit, or press Clear."
        )
    return Writing(grey, ink, in_reading_order(shapes), strokes, 0)


def one_digit(sample: Array, view: Array, dark: Array) -> Writing:
    """Return the sample as the only digit, in a picture that is too small to be searched."""
    ink, shape = np.minimum(dark / full_strength(dark), 1), Glyph(*sample.nonzero())
    others = strokes_in((ink > BOLD) & ~sample)
    unread = sum(mark.height > 0.7 * shape.height for mark in others)
    return Writing(view, ink, [shape], [], unread)


def find_writing(grey: Array) -> Writing:
    """Find a sample in a small view of the picture, and then all the writing that is like it."""
    scale = min(1, np.sqrt(WORKING_AREA / grey.size))
    view = resized(grey, scale)
    sample, dark, is_light = find_sample(smoothed(view))
    if max(grey.shape) <= ONE_DIGIT and grey.shape[1] < 1.5 * len(grey):
        return one_digit(sample, view, dark)
    size = max(stroke.height for stroke in strokes_in(sample))
    # Small writing gets a larger view. With its size known, narrower shadows can be told from ink.
    if size < min(max(view.shape) / 4, 0.6 * len(view)):
        largest_scale = min(1, np.sqrt(LARGEST_AREA / grey.size))
        zoom = np.clip(CLEAR_HEIGHT / size, 1, largest_scale / scale)
        view, size = resized(grey, scale * zoom), int(size * zoom)
        sample = ndimage.zoom(sample, np.divide(view.shape, sample.shape), order=0)
        page = smoothed(negative(view) if is_light else view)
        dark = darkness(page, max(size, CLEAR_HEIGHT / 2) / max(view.shape))
    dark = dark / full_strength(dark * sample)
    # Ink is fainter in some places than others, so each digit is measured against itself.
    darkest_nearby = ndimage.maximum_filter(dark, size // 2 * 2 + 1).clip(0.5, 1)
    ink = np.minimum(dark / darkest_nearby, 1)
    return writing_like(sample, view, dark, ink)


def is_frame(ink: Array) -> bool:
    """Return whether ink runs all round a wide rectangle, as for a box on a form or a board."""
    rim = max(ink.shape) // 25 + 1
    sides = ink[:rim].T, ink[-rim:].T, ink[:, :rim], ink[:, -rim:]
    wide = ink.shape[1] > 0.75 * len(ink) > 30
    return wide and all(side.any(axis=1).mean() > 0.9 for side in sides)


def close_up(grey: Array) -> Writing:
    """Find the writing, with a second, closer look inside a frame or around a small patch."""
    writing = find_writing(grey)
    ink = writing.digits_alone()
    box, scale = box_of(ink), max(grey.shape) / max(ink.shape)
    if is_frame(ink[box]):
        margin = -0.07 * min(ink[box].shape)  # which cuts the frame off
    elif scale > 1 and max(ink[box].shape) < max(ink.shape) / 5:
        margin = max(ink[box].shape) + 10
    else:
        return writing
    edges = [[side.start - margin, side.stop + margin] for side in box]
    (top, bottom), (left, right) = (scale * np.array(edges)).clip(0).astype(int)
    closer = find_writing(grey[top:bottom, left:right])
    # A patch is cut round the digits that were found, so it may have lost those that were not.
    return closer._replace(unread=max(closer.unread, writing.unread)) if margin > 0 else closer
