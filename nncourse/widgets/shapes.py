"""The primer: what broadcasting makes of two shapes."""

from __future__ import annotations

import math

import numpy as np

from nncourse.plots.images import NumberGrid
from nncourse.plots.picture import BLUE, GREEN, ORANGE, Picture
from nncourse.widgets.captions import paragraphs
from nncourse.widgets.controls import Control
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live

Shape = tuple[int, ...]
SHAPES = {str(shape): shape for shape in [(), (3,), (4,), (1, 3), (3, 1), (4, 1), (3, 4), (4, 3)]}


def clash(a: Shape, b: Shape) -> str:
    """Say why arrays of these shapes cannot be added."""
    from_the_right = zip(reversed(a), reversed(b), strict=False)
    m, n = next((m, n) for m, n in from_the_right if m != n and 1 not in (m, n))
    return paragraphs(
        f"{a} + {b} is an <b>error</b>.",
        f"Line the shapes up at their right ends: {m} meets {n}. They differ, and neither is 1.",
    )


def repeats(name: str, shape: Shape, result: Shape) -> str:
    """Say how broadcasting repeats the array of that `name` to fill the result."""
    rows, columns = np.floor_divide((1, 1, *result)[-2:], (1, 1, *shape)[-2:])
    ways = [f"{n} times {way}" for n, way in [(rows, "down"), (columns, "across")] if n > 1]
    return f"{name} is repeated {' and '.join(ways)}." if ways else f"{name} is used as it is."


def broadcasting() -> Live:
    """Choose the shapes of two arrays, and see how NumPy adds them, or why it cannot."""
    picture = Picture("Two arrays, each repeated to fit the other, and their sum.", 2.1, 6)
    colours = [BLUE, ORANGE, GREEN]
    left, middle, right = map(NumberGrid, picture.panels("abc", width_ratios=[9, 9, 10]), colours)

    def update(job: Job, a: str, b: str) -> str:
        A, B = (np.arange(1, math.prod(SHAPES[s]) + 1).reshape(SHAPES[s]) for s in (a, b))
        B = 100 * B  # so that both parts of each sum can be read off it
        try:
            total = A + B
        except ValueError:
            left.show(f"A: {a}", A)
            middle.show(f"B: {b}", B)
            right.show("A + B: an error", np.empty((0, 0)))
            return clash(A.shape, B.shape)
        left.show(f"A: {a}", A, total.shape)
        middle.show(f"B: {b}", B, total.shape)
        right.show(f"A + B: {total.shape}", total)
        how = f"{repeats('A', A.shape, total.shape)} {repeats('B', B.shape, total.shape)}"
        return paragraphs(f"{a} + {b} gives <b>{total.shape}</b>.", how)

    controls = {
        "a": Control("Shape of A", list(SHAPES), "(4, 3)", "menu"),
        "b": Control("Shape of B", list(SHAPES), "(3,)", "menu"),
    }
    return Live(picture, update, controls)
