"""Made-up handwriting, and photos of it."""

import io

import numpy as np
from PIL import Image, ImageDraw
from scipy.interpolate import CubicSpline

# The strokes of each digit, as x, y, x, y... on a square of side 10.
STROKES = [
    [[5, 0, 2, 3, 2, 8, 5, 10, 8, 7, 8, 2, 5, 0]],
    [[6, 0, 5, 10]],
    [[2, 2, 5, 0, 7, 3, 2, 10], [2, 10, 9, 9.5]],
    [[2, 1, 6, 0, 7, 3, 4, 5], [4, 5, 8, 7, 6, 10, 2, 9]],
    [[3, 0, 1, 6], [1, 6, 9, 5.5], [7, 0, 6.5, 10]],
    [[3, 0.5, 2.5, 4.5], [2.5, 4.5, 7, 5.5, 6, 9.5, 2, 9], [4.3, 0.4, 9, 0]],  # a gap at the top
    [[7, 0, 3, 4, 3, 9, 7, 9, 7, 6, 3, 7]],
    [[1, 0.5, 8, 0], [8, 0, 4, 10]],
    [[7, 1, 4, 0, 3, 3, 7, 7, 5, 10, 2.5, 8, 5, 4.5, 7, 1]],
    [[7, 1, 4, 0, 2, 3, 4, 5, 7, 2], [7, 1, 6, 10]],
]
ROWS, COLUMNS = np.indices((360, 480))


def written(digit, size=160, pen=10, page=(480, 360), corner=(170, 90)):
    """A digit, or a list of strokes, from 0 for paper to 1 for ink."""
    image = Image.new("L", page)
    for stroke in STROKES[digit] if isinstance(digit, int) else digit:
        points = np.reshape(stroke, (-1, 2)) * size / 10 + corner
        curve = CubicSpline(np.linspace(0, 1, len(points)), points)(np.linspace(0, 1, 60))
        ImageDraw.Draw(image).line(curve.ravel().tolist(), 255, pen, "curve")
    return np.asarray(image) / 255


def lines(*numbers, size=60, pen=4, page=(480, 360), corner=(90, 60), pitch=11, leading=15):
    """A line for each string of digits. `pitch` and `leading` are in tenths of the size."""
    strokes = [
        np.reshape(stroke, (-1, 2)) + (pitch * column, leading * row)
        for row, number in enumerate(numbers)
        for column, digit in enumerate(number)
        if digit != " "
        for stroke in STROKES[int(digit)]
    ]
    return written(strokes, size, pen, page, corner)


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def picture_of(array):
    return Image.fromarray((255 * array.clip(0, 1)).astype(np.uint8))


def photo(ink, colour=(0.1, 0.1, 0.2), paper=(0.9, 0.9, 0.85), light=1):
    scene = (ink[..., None] * colour + (1 - ink[..., None]) * paper) * np.atleast_3d(light)
    grain = np.random.default_rng(0).normal(0, 0.015, (*ink.shape, 1))
    return saved(picture_of(scene + grain), "JPEG")


def clear(ink, colour):
    return saved(picture_of(np.dstack([np.full((*ink.shape, 3), colour), ink])))


def turned(file, degrees, mode="RGBA", corners=None):
    image = Image.open(io.BytesIO(file)).convert(mode)
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=corners)


def cropped(ink):
    image = picture_of(ink)
    return np.asarray(image.crop(image.getbbox()))


SHADOW = 1 - 0.5 / (1 + np.exp((COLUMNS + ROWS - 420) / 8))
RULED = (ROWS + COLUMNS // 20) % 45 < 2
GRID = RULED | ((COLUMNS - ROWS // 20) % 45 < 2)
SHEET = (abs(COLUMNS - 250 + ROWS / 15) < 150) & (abs(ROWS - 170) < 130)
BOX = abs(np.maximum(abs(COLUMNS - 250), abs(ROWS - 170)) - 130) < 3
SPECKS = (np.hypot(ROWS % 130 - 30, COLUMNS % 110 - 25) < 3) & (abs(COLUMNS - 250) > 90)
