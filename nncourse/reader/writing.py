"""Given a sample of the handwriting, find every digit that is written like it."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from nncourse.reader.cropping import box_of
from nncourse.reader.ink import EDGE, find_sample, full_strength
from nncourse.reader.leftovers import looks_written
from nncourse.reader.paper import darkness, negative, smoothed
from nncourse.reader.pictures import resized
from nncourse.reader.strokes import Glyph, assembled, in_reading_order, ink_of, strokes_in
from nncourse.support.inputs import Array

WORKING_AREA = 400 * 300  # pixels; a larger picture is searched at this size
CLEAR_HEIGHT = 50  # pixels; smaller digits are looked at again, at this height
ONE_DIGIT = 32  # pixels; a square this small, as in MNIST, is not searched for more
LARGEST_AREA = 1600 * 1200


class Writing(NamedTuple):
    grey: Array
    ink: Array  # 0 for paper, up to 1 for a digit
    shapes: list[Glyph]  # in reading order; each is a digit, or several that touch
    strokes: list[Glyph]  # all that are as dark as the writing, whether in a shape or not
    unread: int  # how many other marks look like writing

    def digits_alone(self) -> Array:
        return ink_of(self.shapes, self.ink)


def is_digit(glyph: Glyph, size: float, dark: Array) -> bool:
    """Return whether a glyph has a digit's height, and is no underline, edge or ruled line."""
    height, width = dark.shape
    margin = glyph.margin(dark.shape)
    if margin < 0.3 * size and np.quantile(dark[glyph.rows, glyph.columns], 0.9) < 0.65:
        return False
    if margin > 0:
        is_line = glyph.width > 2.5 * glyph.height and not glyph.is_curved
        return 0.4 < glyph.height / size < 2.5 and not is_line
    on_border = np.isin(glyph.rows, [0, height - 1]) | np.isin(glyph.columns, [0, width - 1])
    sliver = on_border.sum() > 0.7 * glyph.height and size < 0.7 * height
    return 0.6 < glyph.height / size < 2 and not sliver


def usual_height(glyphs: list[Glyph], tall: int) -> float:
    """Return the writing's usual height.

    That is `tall`, unless that digit has a long tail and most of the writing is far shorter.
    """
    heights = [glyph.height for glyph in glyphs if glyph.is_curved and glyph.height > 0.2 * tall]
    return (
        float(np.median(heights)) if len(heights) > 3 and np.median(heights) < 0.6 * tall else tall
    )


def writing_like(sample: Array, view: Array, dark: Array, ink: Array) -> Writing:
    """Return the writing in `dark`, where ink of full strength is 1. `sample` marks some of it."""

    def tallest_in_sample(glyphs: list[Glyph]) -> Glyph:
        sampled = [glyph for glyph in glyphs if sample[glyph.rows, glyph.columns].mean() > 0.3]
        return max(sampled or glyphs, key=lambda glyph: glyph.height)

    strokes, faint = list[Glyph](), list[Glyph]()
    for stroke in strokes_in(ink > EDGE):
        (strokes if dark[stroke.rows, stroke.columns].max() > 0.45 else faint).append(stroke)
    size = usual_height(strokes, tallest_in_sample(strokes).height)
    glyphs = assembled([stroke for stroke in strokes if stroke.length > 0.08 * size], size)
    model = tallest_in_sample(glyphs)
    size = usual_height(glyphs, model.height)
    shapes = [glyph for glyph in glyphs if glyph is model or is_digit(glyph, size, dark)]
    others = [glyph for glyph in glyphs if glyph not in shapes] + faint
    unread = sum(looks_written(mark, size, dark) for mark in others)
    return Writing(view, ink, in_reading_order(shapes), strokes, unread)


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
    is_whole = sum(len(shape.rows) for shape in shapes) == np.sum(ink > EDGE)
    if not is_whole or not all(
        shape.is_curved or shape.height > max(2.5 * shape.pen, shape.width / 2, tallest / 4)
        for shape in shapes
    ):
        raise ValueError(
            "The pad reads only digits, and it holds a dot, a dash or a frame that is part of "
            "none. Finish the digit, or press Clear."
        )
    return Writing(grey, ink, in_reading_order(shapes), strokes, 0)


def find_writing(grey: Array) -> Writing:
    scale = min(1, np.sqrt(WORKING_AREA / grey.size))
    view = resized(grey, scale)
    sample, dark, is_light = find_sample(smoothed(view))
    if max(grey.shape) <= ONE_DIGIT and grey.shape[1] < 1.5 * len(grey):
        ink, shape = np.minimum(dark / full_strength(dark), 1), Glyph(*sample.nonzero())
        others = strokes_in((ink > 0.6) & ~sample)
        unread = sum(mark.height > 0.7 * shape.height for mark in others)
        return Writing(view, ink, [shape], [], unread)
    size = max(stroke.height for stroke in strokes_in(sample))
    # With the size known, narrower shadows can be told from ink.
    if size < min(max(view.shape) / 4, 0.6 * len(view)):
        zoom = np.clip(CLEAR_HEIGHT / size, 1, min(1, np.sqrt(LARGEST_AREA / grey.size)) / scale)
        view, size = resized(grey, scale * zoom), int(size * zoom)
        sample = ndimage.zoom(sample, np.divide(view.shape, sample.shape), order=0)
        page = smoothed(negative(view) if is_light else view)
        dark = darkness(page, max(size, CLEAR_HEIGHT / 2) / max(view.shape))
    dark = dark / full_strength(dark * sample)
    # Ink is fainter in some places than others, so each digit is measured against itself.
    ink = np.minimum(dark / ndimage.maximum_filter(dark, size // 2 * 2 + 1).clip(0.5, 1), 1)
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
        margin = -0.07 * min(ink[box].shape)
    elif scale > 1 and max(ink[box].shape) < max(ink.shape) / 5:
        margin = max(ink[box].shape) + 10
    else:
        return writing
    edges = [[side.start - margin, side.stop + margin] for side in box]
    (top, bottom), (left, right) = (scale * np.array(edges)).clip(0).astype(int)
    closer = find_writing(grey[top:bottom, left:right])
    # A patch is cut round the digits that were found, so it may have lost those that were not.
    return closer._replace(unread=max(closer.unread, writing.unread)) if margin > 0 else closer
