"""Give one digit of a page the pen, the size and the place that MNIST's digits have."""

import numpy as np
from scipy import ndimage

from nncourse.datasets.digits import MNIST_SIDE
from nncourse.reader.ink import EDGE, full_strength
from nncourse.reader.masks import box_of
from nncourse.reader.pictures import resized
from nncourse.reader.strokes import Glyph, ink_of
from nncourse.support.inputs import Array

BOX = 20  # MNIST's digits fit a square of this side
PEN = 2.3  # the width of a typical stroke in that square
FINE = 4  # strokes are thickened at this many times MNIST's resolution


def stroke_width(ink: Array) -> float:
    """Estimate the width of the pen. A long stroke's area is its width times half its outline."""
    return 2 * ink.sum() / np.hypot(*np.gradient(np.pad(ink, 2))).sum()


def thickened(digit: Array) -> Array:
    """Return a digit in solid strokes, at least as wide as MNIST's.

    A thin pen would fade away on shrinking.
    """
    solid = ((digit - EDGE + 0.1) / 0.3).clip(0, 1)  # with a sharper edge
    scale = FINE * BOX / max(digit.shape)
    radius = (FINE * PEN - scale * stroke_width(solid)) / 2  # to add on each side
    if radius < 0.5:  # the pen is wide enough, and only the contrast is raised
        return ((digit - 0.15) / 0.6).clip(0, 1)
    fine = resized(solid, scale)
    paper = np.pad(fine, FINE * 2) < min(0.4, fine.max() / 3)
    to_the_ink = ndimage.distance_transform_edt(paper)
    return (radius + 1 - to_the_ink).clip(0, 1)


def fitted(ink: Array) -> Array:
    """Crop a digit to its ink, and scale it without stretching to fit the box."""
    digit = ink[box_of(ink)]
    if BOX - 2 <= max(digit.shape) <= BOX:  # it fits already, and resizing would only blur it
        return digit
    digit = ink[box_of(ink > EDGE)]
    if max(digit.shape) > 1.5 * BOX:
        digit = thickened(digit)
        digit = digit[box_of(digit > EDGE)]
    return resized(digit, BOX / max(digit.shape)).clip(0, 1)


def centred(digit: Array) -> Array:
    """Pad a digit to 28x28, with its centre of mass at row 14 and column 14, as in MNIST."""
    corner = np.rint(MNIST_SIDE / 2 - np.array(ndimage.center_of_mass(digit))).astype(int)
    room = MNIST_SIDE - np.array(digit.shape)
    before = corner.clip(0, room)
    return np.pad(digit, np.column_stack([before, room - before]))


def like_mnist(digit: Glyph, ink: Array) -> Array:
    """Return one digit of the page, in 28x28 pixels."""
    top, left = max(digit.top - 1, 0), max(digit.left - 1, 0)
    patch = ink[top : digit.bottom + 1, left : digit.right + 1]
    alone = ink_of([Glyph(digit.rows - top, digit.columns - left)], patch)
    return centred(fitted(np.minimum(alone / full_strength(alone), 1)))
