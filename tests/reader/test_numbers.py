from itertools import islice

import numpy as np
import pytest
from PIL import Image
from reader.handwritten import (
    COLUMNS,
    GRID,
    ROWS,
    RULED,
    SHADOW,
    SHEET,
    SPECKS,
    clear,
    cropped,
    lines,
    photo,
    saved,
    turned,
    written,
)

import nncourse as nc
from benchmarks.pictures import readings
from nncourse.datasets.digits import load_mnist
from nncourse.reader import stages

ROWS_OF_DIGITS = "47210", "9586", "35141"
PAGE, ALL = lines(*ROWS_OF_DIGITS), "".join(ROWS_OF_DIGITS)
NUMBER = lines("472", size=80, corner=(110, 130))
BOXES = (abs(ROWS - 170) < 58) & (COLUMNS > 103) & (COLUMNS < 372)
BOXES &= (abs(ROWS - 170) > 54) | ((COLUMNS - 104) % 88 < 3)
UNDERLINE = (abs(ROWS - 222) < 2) & (abs(COLUMNS - 240) < 140)
SCENES = {
    "a number": (lambda: photo(NUMBER), "472"),
    "three lines": (lambda: photo(PAGE), ALL),
    "close lines": (lambda: photo(lines(*ROWS_OF_DIGITS, leading=12.5)), ALL),
    "dim": (lambda: photo(PAGE, light=SHADOW * (0.15 + COLUMNS / 1500)), ALL),
    "a lamp": (lambda: photo(PAGE, light=1 / (1 + (np.hypot(ROWS, COLUMNS) / 250) ** 2)), ALL),
    "a pen's shadow": (
        lambda: photo(PAGE, light=1 - 0.5 * np.exp(-((COLUMNS - 250) ** 2) / 3000)),
        ALL,
    ),
    "pencil on a grid": (lambda: photo(PAGE, 0.5, light=1 - 0.25 * GRID), ALL),
    "dark ruled lines": (lambda: photo(PAGE, light=1 - 0.7 * RULED), ALL),
    "chalk": (lambda: photo(PAGE, 0.9, (0.1, 0.25, 0.2), SHADOW), ALL),
    "on nothing": (lambda: clear(PAGE, 0), ALL),
    "sloping": (lambda: turned(photo(PAGE), 9), ALL),
    "sloping down": (lambda: turned(photo(PAGE), -9), ALL),
    "cropped": (lambda: 255 - cropped(NUMBER), "472"),
    "cropped lines": (lambda: 255 - cropped(PAGE), ALL),
    "on a desk": (lambda: photo(lines("472", corner=(150, 130)), light=0.2 + 0.8 * SHEET), "472"),
    "specks": (lambda: photo(np.maximum(lines("472", corner=(150, 190)), SPECKS)), "472"),
    "in boxes": (lambda: photo(np.maximum(NUMBER, BOXES)), "472"),
    "underlined": (lambda: photo(np.maximum(NUMBER, UNDERLINE)), "472"),
    "far apart": (lambda: photo(lines("4    7", corner=(30, 140))), "47"),
    "a column": (lambda: photo(lines("3", "1", "1", "7", size=50)), "3117"),
    "a column of two": (lambda: photo(lines("2", "7", leading=13)), "27"),
    "close ones": (lambda: photo(lines("111", pitch=3)), "111"),
    "touching": (lambda: photo(lines("424", pitch=7.5)), "424"),
    "a small zero": (
        lambda: photo(np.maximum(written(1, 100, 5), written(0, 60, 5, corner=(235, 130)))),
        "10",
    ),
    "a long strip": (
        lambda: photo(lines("0123456789" * 2, page=(1500, 110), corner=(60, 25))),
        "0123456789" * 2,
    ),
    "a panorama": (lambda: 1 - lines("472", page=(9000, 110), corner=(60, 25)), "472"),
    "small on a page": (
        lambda: 1 - lines("472", "19", page=(2000, 1500), corner=(1400, 300)),
        "47219",
    ),
    "a full page": (
        lambda: 1 - lines(*["0123456789" * 2] * 8, page=(2000, 1500), pitch=14, leading=25),
        "0123456789" * 16,
    ),
}
BROKEN = {
    "4, its arm short of the stem": (4, [[3, 0, 1, 6], [1, 6, 5.6, 5.8], [7, 0, 6.8, 10]]),
    "4, its arm far from the stem": (4, [[2, 0, 1, 6.5], [1, 6.5, 5, 6.5], [7, 0, 7, 10]]),
    "4, its stem low": (4, [[3, 0, 1, 5.5], [1, 5.5, 5.8, 5.5], [7, 2.5, 6.8, 10]]),
    "4 in three": (4, [[2, 0, 1.5, 4.6], [1, 5.8, 5.8, 5.8], [7, 0, 6.8, 10]]),
    "5, its bar beside it": (
        5,
        [[3, 0.5, 2.5, 4.5], [2.5, 4.5, 7, 5.5, 6, 9.5, 2, 9], [5, 0.4, 10, 0]],
    ),
    "5, its bar above it": (
        5,
        [[3, 1.7, 2.5, 4.5], [2.5, 4.5, 7, 5.5, 6, 9.5, 2, 9], [3, 0.3, 9, 0]],
    ),
    "7, its bar apart": (7, [[1, 0.3, 6.8, 0], [8, 0, 4, 10]]),
    "0 in halves": (0, [[4.6, 0, 2, 3, 2, 8, 4.6, 10], [5.4, 10, 8, 7, 8, 2, 5.4, 0]]),
    "3 in halves": (3, [[2, 1, 6, 0, 7, 2.5, 4, 4.4], [4, 5.4, 8, 7, 6, 10, 2, 9]]),
}


def reading(reader, picture):
    return "".join(map(str, reader.predict(nc.read_digits(picture))))


@pytest.mark.parametrize("scene", SCENES)
def test_digits_come_in_reading_order(scene, reader):
    draw, expected = SCENES[scene]
    assert reading(reader, draw()) == expected


@pytest.mark.parametrize("name", BROKEN)
def test_strokes_that_do_not_touch_are_one_digit(name, reader):
    digit, strokes = BROKEN[name]
    assert reader.predict(nc.read_digit(photo(written(strokes, pen=6)))) == digit
    between = lines("1 2", size=100, pen=4) + written(strokes, 100, 4, corner=(200, 60))
    assert reading(reader, photo(between)) == f"1{digit}2"


@pytest.mark.parametrize("number", ["472", "11", "41", "10", "17"])
def test_read_digit_refuses_several(number):
    with pytest.raises(ValueError, match=f"{len(number)} digits.*read_digits"):
        nc.read_digit(photo(lines(number, pitch=8)))


def tailed(tail):
    """Two lines of small digits. The 7 among them has a tail, and this many times their height."""
    seven = written([[1, 0.5, 8, 0], [8, 0, 4, 10 * tail]], 40, 4, corner=(236, 150))
    return np.maximum(lines("3520 86", "2683 05", size=40, corner=(60, 150)), seven)


def with_mark(stroke):
    number = lines("3 5", size=100, pen=6, pitch=6)
    return photo(np.maximum(number, written([stroke], 100, 8, corner=(90, 60))))


SMALL_ZEROS = written(1, 150, 5, corner=(60, 90)) + lines("00", size=45, pen=5, corner=(160, 195))
REFUSED = {
    "10, touching": (lambda: photo(lines("10", size=120, pen=9, pitch=4.8)), "how many digits the"),
    "a pair among others": (
        lambda: photo(np.maximum(lines("7    2"), lines("36", pitch=5, corner=(220, 60)))),
        "how many digits shape 2 of 3",
    ),
    "a long run": (lambda: photo(lines("3680268", pitch=5)), "how many digits"),
    "100, with small zeros": (lambda: photo(SMALL_ZEROS), "2 of the 3 marks"),
    "a faint line": (
        lambda: photo(lines("4725") + 0.35 * lines("3680", corner=(90, 200))),
        "4 of the 8 marks",
    ),
    "a point": (lambda: with_mark([10.8, 9.3, 10.8, 10]), "a point or a comma"),
    "a comma": (lambda: with_mark([11, 9.3, 10.3, 11.8]), "a point or a comma"),
    "a minus sign": (lambda: with_mark([-4, 5, -0.5, 5]), "a minus sign"),
    "two in a small square": (
        lambda: 1 - lines("11", size=22, pen=2, page=(32, 32), corner=(-5, 5), pitch=8),
        "left out",
    ),
}


@pytest.mark.parametrize("scene", REFUSED)
def test_what_would_be_misread_is_refused(scene):
    draw, message = REFUSED[scene]
    with pytest.raises(ValueError, match=message):
        nc.read_digits(draw())


@pytest.mark.parametrize("tail", [2, 2.4, 3.2])
def test_a_long_tail_loses_no_digit(tail):
    assert len(nc.read_digits(photo(tailed(tail)))) == 13


def test_few_pictures_of_digits_that_touch_are_miscounted():
    images, _ = load_mnist("test")
    counts = [len(X) for X in islice(readings("Three digits that may touch", images), 40)]
    assert counts.count(3) >= 8 and counts.count(3) + counts.count(0) >= 38


def test_stages_show_the_digits_side_by_side():
    *_, centred, final = stages(NUMBER).values()
    assert centred.shape == (28, 84)
    np.testing.assert_array_equal(np.hstack(nc.read_digits(NUMBER).reshape(3, 20, 20)), final)


def test_phone_photos_side_by_side(shared, reader):
    sheet = Image.new("RGB", (1500, 600))
    for digit in range(10):
        with Image.open(shared / f"samples/photos/{digit}.jpg") as image:
            sheet.paste(image.resize((300, 300)), (digit % 5 * 300, digit // 5 * 300))
    assert reading(reader, saved(sheet, "JPEG")) == "0123456789"


def test_too_many_strokes():
    tile = 1 - written(7, 16, 2, (24, 24), (4, 4))
    with pytest.raises(ValueError, match="over 2,000 strokes"):
        nc.read_digits(np.pad(np.tile(tile, (45, 50)), 40, constant_values=1))
