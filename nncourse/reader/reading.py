"""Each digit in a picture becomes 400 pixels, by the steps that made the course's digits."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nncourse.datasets.digits import MNIST_SIDE, SIDE, shrink
from nncourse.support.inputs import Array

if TYPE_CHECKING:
    from nncourse.reader.pictures import Photo
    from nncourse.reader.writing import Writing


def found_in(picture: Photo, drawn: bool = False) -> tuple[Writing, Array]:
    """Return the writing, and its digits (k, 28, 28) as MNIST would have them."""
    # These load SciPy and Pillow, which take longer to import than all the rest.
    from nncourse.reader import counting, leftovers, mnist, pictures, writing

    grey = pictures.grey_levels(picture)
    page = writing.drawn_writing(grey) if drawn else writing.close_up(grey)
    digits = page.shapes
    if grey.shape not in [(SIDE, SIDE), (MNIST_SIDE, MNIST_SIDE)]:  # these formats hold one digit
        leftovers.check_little_is_left(page.unread, len(page.shapes))
        leftovers.check_for_signs(page.strokes, page.shapes)
        digits = counting.separated(page.shapes, page.ink)
    return page, np.array([mnist.like_mnist(digit, page.ink) for digit in digits])


def stages(picture: Photo) -> dict[str, Array]:
    """Return what `read_digits` makes of a picture, step by step: a 2-D array under each title.

    In the last two, several digits stand side by side.
    """
    page, mnist = found_in(picture)
    return {
        "Grey": page.grey,
        "Ink": page.digits_alone(),
        "Centred, 28×28": np.hstack(list(mnist)),
        "Shrunk, 20×20": np.hstack(list(shrink(255 * mnist).reshape(-1, SIDE, SIDE))),
    }


def read_digits(picture: Photo) -> Array:
    """Return the pixels (k, 400) of every digit in a picture, prepared like those of `load_digits`.

    They come in reading order: line after line, each from left to right. `picture` is a path,
    a file or its bytes, a PIL image, or an array, of up to 120 megapixels.

    It raises a ValueError if it cannot tell how many digits a shape holds, if it would leave out
    much that looks like writing, or if there is a point, a comma or a minus sign.
    """
    _, mnist = found_in(picture)
    return shrink(255 * mnist)


def read_drawing(picture: Photo) -> Array:
    """Do what `read_digits` does, for the pad: black strokes on white, all meant as writing."""
    _, mnist = found_in(picture, drawn=True)
    return shrink(255 * mnist)


def read_digit(picture: Photo) -> Array:
    """Return the pixels (400,) of the one digit in a picture. For several, use `read_digits`."""
    X = read_digits(picture)
    if len(X) > 1:
        raise ValueError(
            f"The picture seems to hold {len(X)} digits. Read them all with `read_digits`, "
            "or crop it to one."
        )
    return X[0]
