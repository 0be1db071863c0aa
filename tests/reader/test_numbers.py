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
