"""A picture of one digit becomes 400 pixels, by the steps that made the course's digits."""

import numpy as np

from nncourse.datasets.digits import MNIST_SIDE, SIDE, shrink
from nncourse.inputs import Array
from nncourse.reader.ink import EDGE, box_of, find_ink
from nncourse.reader.pictures import Picture, grey_levels, resized

WORKING_SIDE = 400  # pixels; larger pictures are searched at this size
BOX = 20  # MNIST's digits fit a square of this side
PEN = 2.3  # the width of a typical stroke in that square
FINE = 4  # strokes are thickened at this many times MNIST's resolution


def close_up(grey: Array) -> tuple[Array, Array]:
    """The picture and its ink, at the working size. A small digit gets a second, closer look."""
    scale = min(1, WORKING_SIDE / max(grey.shape))
    view = resized(grey, scale)
    ink = find_ink(view)
    box = box_of(ink)
    size = max(ink[box].shape)
    if scale == 1 or size > WORKING_SIDE / 5:
        return view, ink
    margin = size + 10
    part = grey[
        tuple(
            slice(max(0, int((s.start - margin) / scale)), int((s.stop + margin) / scale))
            for s in box
        )
    ]
    view = resized(part, min(1, WORKING_SIDE / max(part.shape)))
    return view, find_ink(view)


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


def stages(picture: Picture) -> dict[str, Array]:
    """What `read_digit` makes of a picture, step by step: a 2-D array under each title."""
    grey, ink = close_up(grey_levels(picture))
    mnist = centred(fitted(ink))
    pixels = shrink(255 * mnist[None]).reshape(SIDE, SIDE)
    return {"Grey": grey, "Ink": ink, "Centred, 28×28": mnist, "Shrunk, 20×20": pixels}


def read_digit(picture: Picture) -> Array:
    """The pixels (400,) of the one digit in a picture, prepared like those of `load_digits`.

    `picture` is a path, a file or its bytes, a PIL image, or an array, of up to 120 megapixels.
    """
    *_, pixels = stages(picture).values()
    return pixels.ravel()
