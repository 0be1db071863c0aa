"""Each digit in a picture becomes 400 pixels, by the steps that made the course's digits."""

from __future__ import annotations

import numpy as np

from nncourse.datasets.digits import MNIST_SIDE, SIDE, shrink
from nncourse.reader.cropping import box_of
from nncourse.reader.ink import EDGE, full_strength
from nncourse.reader.pictures import Photo, grey_levels, resized
from nncourse.reader.strokes import Mark
from nncourse.reader.writing import Writing, find_writing
from nncourse.support.inputs import Array

BOX = 20  # MNIST's digits fit a square of this side
PEN = 2.3  # the width of a typical stroke in that square
FINE = 4  # strokes are thickened at this many times MNIST's resolution


def ink_of(marks: list[Mark], ink: Array) -> Array:
    """The ink of these marks alone, with its soft edges."""
    from scipy import ndimage  # SciPy takes longer to import than all the rest

    chosen = np.zeros(ink.shape, bool)
    for mark in marks:
        chosen[mark.rows, mark.columns] = True
    return ink * ndimage.maximum_filter(chosen, 3)


def is_frame(ink: Array) -> bool:
    """Whether this is a box on a form, or a board on a wall: ink all round a wide rectangle."""
    rim = max(ink.shape) // 25 + 1
    sides = ink[:rim].T, ink[-rim:].T, ink[:, :rim], ink[:, -rim:]
    wide = ink.shape[1] > 0.75 * len(ink) > 30
    return wide and all(side.any(axis=1).mean() > 0.9 for side in sides)


def close_up(grey: Array) -> Writing:
    """The writing, after a second, closer look inside a frame or around a small patch of it."""
    writing = find_writing(grey)
    ink = ink_of(writing.digits, writing.ink)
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


def stroke_width(ink: Array) -> float:
    """A long stroke's area is its width times half its outline."""
    return 2 * ink.sum() / np.hypot(*np.gradient(np.pad(ink, 2))).sum()


def thickened(digit: Array) -> Array:
    """Solid strokes, at least as wide as MNIST's. A thin pen would fade away on shrinking."""
    from scipy import ndimage

    solid = ((digit - EDGE + 0.1) / 0.3).clip(0, 1)
    scale = FINE * BOX / max(digit.shape)
    radius = (FINE * PEN - scale * stroke_width(solid)) / 2
    if radius < 0.5:
        return ((digit - 0.15) / 0.6).clip(0, 1)
    fine = resized(solid, scale)
    distance = ndimage.distance_transform_edt(np.pad(fine, FINE * 2) < min(0.4, fine.max() / 3))
    return (radius + 1 - distance).clip(0, 1)


def fitted(ink: Array) -> Array:
    """Cropped to the ink, and scaled without stretching to fit the box."""
    digit = ink[box_of(ink)]
    if BOX - 2 <= max(digit.shape) <= BOX:  # it fits already, and resizing would only blur it
        return digit
    digit = ink[box_of(ink > EDGE)]
    if max(digit.shape) > 1.5 * BOX:
        digit = thickened(digit)
        digit = digit[box_of(digit > EDGE)]
    return resized(digit, BOX / max(digit.shape)).clip(0, 1)


def centred(digit: Array) -> Array:
    """28x28, with the centre of mass within half a pixel of row 14 and column 14, as in MNIST."""
    from scipy import ndimage

    corner = np.rint(MNIST_SIDE / 2 - np.array(ndimage.center_of_mass(digit))).astype(int)
    room = MNIST_SIDE - np.array(digit.shape)
    before = corner.clip(0, room)
    return np.pad(digit, np.column_stack([before, room - before]))


def like_mnist(digit: Mark, ink: Array) -> Array:
    """One digit of the page, in 28x28 pixels."""
    top, left = max(digit.top - 1, 0), max(digit.left - 1, 0)
    patch = ink[top : digit.bottom + 1, left : digit.right + 1]
    alone = ink_of([Mark(digit.rows - top, digit.columns - left)], patch)
    return centred(fitted(np.minimum(alone / full_strength(alone), 1)))


def stages(picture: Photo) -> dict[str, Array]:
    """What `read_digits` makes of a picture, step by step: a 2-D array under each title.

    In the last two, several digits stand side by side.
    """
    grey, ink, digits = close_up(grey_levels(picture))
    mnist = np.array([like_mnist(digit, ink) for digit in digits])
    return {
        "Grey": grey,
        "Ink": ink_of(digits, ink),
        "Centred, 28×28": np.hstack(list(mnist)),
        "Shrunk, 20×20": np.hstack(list(shrink(255 * mnist).reshape(-1, SIDE, SIDE))),
    }


def read_digits(picture: Photo) -> Array:
    """The pixels (k, 400) of every digit in a picture, prepared like those of `load_digits`.

    They come in reading order: line after line, each from left to right. `picture` is a path,
    a file or its bytes, a PIL image, or an array, of up to 120 megapixels.
    """
    _, ink, digits = close_up(grey_levels(picture))
    return shrink(255 * np.array([like_mnist(digit, ink) for digit in digits]))


def read_digit(picture: Photo) -> Array:
    """The pixels (400,) of the one digit in a picture. For several, use `read_digits`."""
    X = read_digits(picture)
    if len(X) > 1:
        raise ValueError(
            f"The picture seems to hold {len(X)} digits. Read them all with `read_digits`, "
            "or crop it to one."
        )
    return X[0]
