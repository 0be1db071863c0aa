"""A picture of one digit becomes 400 pixels, by the steps that made the course's digits."""

from __future__ import annotations

import numpy as np

from nncourse.datasets.digits import MNIST_SIDE, SIDE, shrink
from nncourse.reader.ink import EDGE, box_of, find_ink
from nncourse.reader.pictures import Photo, grey_levels, resized
from nncourse.support.inputs import Array

WORKING_SIDE = 400  # pixels; larger pictures are searched at this size
BOX = 20  # MNIST's digits fit a square of this side
PEN = 2.3  # the width of a typical stroke in that square
FINE = 4  # strokes are thickened at this many times MNIST's resolution


def searched(grey: Array) -> tuple[Array, Array]:
    """The picture at the working size, and its ink."""
    view = resized(grey, min(1, WORKING_SIDE / max(grey.shape)))
    return view, find_ink(view)


def is_frame(ink: Array) -> bool:
    """Whether this is a box on a form, or a board on a wall: ink all round a wide rectangle."""
    rim = max(ink.shape) // 25 + 1
    sides = ink[:rim].T, ink[-rim:].T, ink[:, :rim], ink[:, -rim:]
    wide = ink.shape[1] > 0.75 * len(ink) > 30
    return wide and all(side.any(axis=1).mean() > 0.9 for side in sides)


def close_up(grey: Array) -> tuple[Array, Array]:
    """Like `searched`, with a second, closer look inside a frame or around a small digit."""
    view, ink = searched(grey)
    box, scale = box_of(ink), max(grey.shape) / max(view.shape)
    if is_frame(ink[box]):
        margin = -0.07 * min(ink[box].shape)
    elif scale > 1 and max(ink[box].shape) < WORKING_SIDE / 5:
        margin = max(ink[box].shape) + 10
    else:
        return view, ink
    edges = [[side.start - margin, side.stop + margin] for side in box]
    (top, bottom), (left, right) = (scale * np.array(edges)).clip(0).astype(int)
    return searched(grey[top:bottom, left:right])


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
        return solid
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


def stages(picture: Photo) -> dict[str, Array]:
    """What `read_digit` makes of a picture, step by step: a 2-D array under each title."""
    grey, ink = close_up(grey_levels(picture))
    mnist = centred(fitted(ink))
    pixels = shrink(255 * mnist[None]).reshape(SIDE, SIDE)
    return {"Grey": grey, "Ink": ink, "Centred, 28×28": mnist, "Shrunk, 20×20": pixels}


def read_digit(picture: Photo) -> Array:
    """The pixels (400,) of the one digit in a picture, prepared like those of `load_digits`.

    `picture` is a path, a file or its bytes, a PIL image, or an array, of up to 120 megapixels.
    """
    *_, pixels = stages(picture).values()
    return pixels.ravel()
