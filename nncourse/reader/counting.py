"""How many digits a shape holds. Its width cannot tell: a 10 that touches is no wider than a 2.

So a small network judges it. `data/train_counter.py` trains that network.
"""

from functools import cache

import numpy as np

from nncourse.datasets.digits import shrink
from nncourse.network import feedforward
from nncourse.reader.joining import parted
from nncourse.reader.mnist import like_mnist
from nncourse.reader.strokes import Glyph, box_gaps
from nncourse.support.inputs import Array
from nncourse.support.paths import DATA

WEIGHTS = DATA / "counter.npz"
NARROWEST = 0.5  # of its height; a narrower shape has no room for two digits
# A shape is one digit if the chance of that is above these. Its neighbours show whether this
# writer leaves gaps: where writing is crowded, digits are likelier to touch.
SPACED, ALONE, CROWDED = 0.05, 0.2, 0.6
CLOSE = 0.03  # of a shape's height; a neighbour this near makes it crowded
SURE = 0.8  # a shape is cut only if the chance of that many digits is above this


@cache
def counter() -> list[Array]:
    """Load the weights of the network that counts."""
    with np.load(WEIGHTS) as file:
        return [theta.astype(float) for theta in file.values()]


def chances(shape: Glyph, ink: Array) -> Array:
    """Return the chances (4,) that the shape is one digit, two, three, or more."""
    if shape.width < NARROWEST * shape.height:
        return np.array([1.0, 0, 0, 0])
    (outputs,) = feedforward(counter(), shrink(255 * like_mnist(shape, ink)[None]), "relu")
    return outputs / outputs.sum()


def digits_in(shape: Glyph, ink: Array, enough: float) -> list[Glyph]:
    """Return the digits that a shape holds, or none if their number is unsure.

    It is one digit if the chance of that is above `enough`. Otherwise it is cut, and the counter
    must agree with the number of parts, and take each part for one digit.
    """
    whole = chances(shape, ink)
    if whole[0] > enough:
        return [shape]
    parts = parted(shape)
    agreed = len(parts) > 1 and whole[min(len(parts), len(whole)) - 1] > SURE
    return parts if agreed and all(chances(part, ink)[0] > CROWDED for part in parts) else []


def separated(shapes: list[Glyph], ink: Array) -> list[Glyph]:
    """Return the digits in the shapes, in order, or raise a ValueError that names an unsure one."""
    gaps = box_gaps(shapes)
    np.fill_diagonal(gaps, max(ink.shape))  # a shape is not its own neighbour
    digits = []
    for k, shape in enumerate(shapes):
        if len(shapes) == 1:
            enough, which = ALONE, "the shape"
        else:
            enough = CROWDED if gaps[k].min() < CLOSE * shape.height else SPACED
            which = f"shape {k + 1} of {len(shapes)}"
        found = digits_in(shape, ink, enough)
        if not found:
            raise ValueError(
                f"It is not clear how many digits {which} holds. If digits touch, write them "
                "again with a gap between them. If it is one digit, write it more plainly."
            )
        digits += found
    return digits
