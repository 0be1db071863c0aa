"""Given a sample of the handwriting, find every digit that is written like it."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from nncourse.reader.cropping import box_of
from nncourse.reader.ink import EDGE, find_sample, full_strength
from nncourse.reader.paper import darkness, negative, smoothed
from nncourse.reader.pictures import resized
from nncourse.reader.strokes import Glyph, assembled, in_reading_order, ink_of, parted, strokes_in
from nncourse.support.inputs import Array

WORKING_AREA = 400 * 300  # pixels; a larger picture is searched at this size
CLEAR_HEIGHT = 50  # pixels; smaller digits are looked at again, at this height
ONE_DIGIT = 32  # pixels; a square this small, as in MNIST, has no room for a second
LARGEST_AREA = 1600 * 1200


class Writing(NamedTuple):
    grey: Array
    ink: Array  # 0 for paper, up to 1 for a digit
    digits: list[Glyph]  # in reading order

    def digits_alone(self) -> Array:
        return ink_of(self.digits, self.ink)


def is_digit(glyph: Glyph, size: float, dark: Array) -> bool:
    """Whether it is no underline, edge of the paper or end of a ruled line."""
    height, width = dark.shape
    margin = min(glyph.top, glyph.left, height - glyph.bottom, width - glyph.right)
    if margin < 0.3 * size and np.quantile(dark[glyph.rows, glyph.columns], 0.9) < 0.65:
        return False
    if margin > 0:
        return glyph.width < 2.5 * glyph.height
    on_border = np.isin(glyph.rows, [0, height - 1]) | np.isin(glyph.columns, [0, width - 1])
    sliver = on_border.sum() > 0.7 * glyph.height and size < 0.7 * height
    return 0.6 < glyph.height / size < 2 and not sliver


def digits_like(sample: Array, dark: Array, ink: Array) -> list[Glyph]:
    """The digits in `dark`, where ink of full strength is 1. `sample` marks some of them."""

    def tallest_in_sample(glyphs: list[Glyph]) -> Glyph:
        sampled = [glyph for glyph in glyphs if sample[glyph.rows, glyph.columns].mean() > 0.3]
        return max(sampled or glyphs, key=lambda glyph: glyph.height)

    strokes = strokes_in(ink > EDGE)
    strokes = [stroke for stroke in strokes if dark[stroke.rows, stroke.columns].max() > 0.45]
    size = tallest_in_sample(strokes).height
    glyphs = assembled([stroke for stroke in strokes if stroke.length > 0.08 * size], size)
    model = tallest_in_sample(glyphs)
    glyphs = [glyph for glyph in glyphs if 0.4 < glyph.height / model.height < 2.5]
    widest = (1.35 if len(glyphs) > 1 else 1.6) * np.median([glyph.height for glyph in glyphs])
    parts = [part for glyph in glyphs for part in parted(glyph, max(widest, 1.35 * glyph.height))]
    return [p for p in parts if p is model or is_digit(p, model.height, dark)] or [model]


def find_writing(grey: Array) -> Writing:
    scale = min(1, np.sqrt(WORKING_AREA / grey.size))
    view = resized(grey, scale)
    sample, dark, is_light = find_sample(smoothed(view))
    if max(grey.shape) <= ONE_DIGIT and grey.shape[1] < 1.5 * len(grey):
        return Writing(view, np.minimum(dark / full_strength(dark), 1), [Glyph(*sample.nonzero())])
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
    return Writing(view, ink, in_reading_order(digits_like(sample, dark, ink)))


def is_frame(ink: Array) -> bool:
    """Whether this is a box on a form, or a board on a wall: ink all round a wide rectangle."""
    rim = max(ink.shape) // 25 + 1
    sides = ink[:rim].T, ink[-rim:].T, ink[:, :rim], ink[:, -rim:]
    wide = ink.shape[1] > 0.75 * len(ink) > 30
    return wide and all(side.any(axis=1).mean() > 0.9 for side in sides)


def close_up(grey: Array) -> Writing:
    """The writing, after a second, closer look inside a frame or around a small patch of it."""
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
    return find_writing(grey[top:bottom, left:right])
