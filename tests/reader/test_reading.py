import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.interpolate import CubicSpline

import nncourse as nc
from nncourse.datasets.digits import load_mnist
from nncourse.reader import stages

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
    """From 0 for paper to 1 for ink."""
    image = Image.new("L", page)
    for stroke in STROKES[digit]:
        points = np.reshape(stroke, (-1, 2)) * size / 10 + corner
        curve = CubicSpline(np.linspace(0, 1, len(points)), points)(np.linspace(0, 1, 60))
        ImageDraw.Draw(image).line(curve.ravel().tolist(), 255, pen, "curve")
    return np.asarray(image) / 255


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


def cropped(ink):
    image = picture_of(ink)
    return np.asarray(image.crop(image.getbbox()))


SHADOW = 1 - 0.5 / (1 + np.exp((COLUMNS + ROWS - 420) / 8))
RULED = (ROWS + COLUMNS // 20) % 45 < 2
GRID = RULED | ((COLUMNS - ROWS // 20) % 45 < 2)
SHEET = (abs(COLUMNS - 250 + ROWS / 15) < 150) & (abs(ROWS - 170) < 130)
BOX = abs(np.maximum(abs(COLUMNS - 250), abs(ROWS - 170)) - 130) < 3
SPECKS = (np.hypot(ROWS % 130 - 30, COLUMNS % 110 - 25) < 3) & (abs(COLUMNS - 250) > 90)
SCENES = {
    "thin pen": lambda d: photo(written(d, pen=2)),
    "marker": lambda d: photo(written(d, pen=26)),
    "shadow": lambda d: photo(written(d), light=SHADOW),
    "pencil on a grid": lambda d: photo(written(d, pen=4), 0.5, light=1 - 0.25 * GRID),
    "dark ruled lines": lambda d: photo(written(d), light=1 - 0.7 * RULED),
    "yellow on white": lambda d: photo(written(d), (1, 0.95, 0.1), 1),
    "red on green": lambda d: photo(written(d), (0.9, 0.2, 0.2), (0.2, 0.55, 0.2)),
    "chalk": lambda d: photo(written(d), 0.9, (0.1, 0.25, 0.2), SHADOW),
    "specks": lambda d: photo(np.maximum(written(d, pen=4), SPECKS)),
    "sheet on a desk": lambda d: photo(written(d, pen=5), light=0.2 + 0.8 * SHEET),
    "box on a form": lambda d: photo(np.maximum(written(d), BOX)),
    "faint marker": lambda d: 0.9 - 0.1 * written(d, pen=26),
    "small on a page": lambda d: 1 - written(d, 60, 3, (2000, 1500), (1400, 300)),
    "black on nothing": lambda d: clear(written(d, corner=(0, 0)), 0),
    "white on nothing": lambda d: clear(written(d), 1),
    "cropped": lambda d: 255 - cropped(written(d, pen=20)),
    "16 pixels": lambda d: picture_of(written(d, 140, 20, (160, 160), (10, 10))).reduce(10),
}


@pytest.mark.parametrize("scene", SCENES)
def test_every_digit_is_read(scene, reader):
    X = [nc.read_digit(SCENES[scene](digit)) for digit in range(10)]
    assert reader.predict(X).tolist() == list(range(10))


def test_phone_photos(shared, reader):
    X = [nc.read_digit(shared / f"samples/photos/{digit}.jpg") for digit in range(10)]
    assert reader.predict(X).tolist() == list(range(10))


@pytest.mark.parametrize("negative", [False, True])
def test_mnist_comes_out_nearly_unchanged(negative, test_digits):
    images = load_mnist("test")[0][:300]
    X = np.array([nc.read_digit(255 - image if negative else image) for image in images])
    differences = abs(X - test_digits[0][:300]).mean(axis=1)
    assert np.quantile(differences, 0.9) < 0.01


def test_every_way_to_pass_a_picture(tmp_path):
    ink = written(2)
    grey, path = picture_of(1 - ink), tmp_path / "two.png"
    grey.save(path)
    turned = Image.Exif()
    turned[0x0112] = 6
    pictures = {
        "path": path,
        "name": str(path),
        "file": io.BytesIO(saved(grey)),
        "upload": memoryview(saved(grey)),
        "image": grey,
        "booleans": ink > 0,
        "lists": (2 * ink - 1).tolist(),
        "RGBA": np.asarray(grey.convert("RGBA")),
        "clear margins": np.dstack([1 - ink, SHEET]) * SHEET[..., None],
        "16 bits": saved(Image.fromarray((60000 - 50000 * ink).astype(np.uint16))),
        "1 bit": saved(grey.convert("1")),
        "palette": saved(grey.convert("P"), transparency=255),
        "CMYK": saved(grey.convert("CMYK"), "JPEG"),
        "EXIF": saved(grey.rotate(90, expand=True), "JPEG", exif=turned),
        "12 megapixels": saved(grey.resize((4032, 3024)), "JPEG"),
    } | {kind: saved(grey, kind) for kind in ["WEBP", "GIF", "BMP", "TIFF"]}
    expected = nc.read_digit(ink)
    assert expected.shape == (400,)
    for name, picture in pictures.items():
        assert abs(nc.read_digit(picture) - expected).mean() < 0.015, name


def test_an_image_is_left_as_it_was():
    image = Image.open(io.BytesIO(saved(picture_of(written(3)).resize((3200, 2400)), "JPEG")))
    nc.read_digit(image)
    assert (image.size, image.mode) == ((3200, 2400), "L")


def test_stages_end_in_a_centred_digit():
    grey, ink, centred, final = stages(written(7)).values()
    assert (grey.shape, centred.shape) == (ink.shape, (28, 28))
    assert centred.any(axis=1).sum() == 20
    centre = (np.indices((28, 28)) * centred).sum(axis=(1, 2)) / centred.sum()
    assert centre == pytest.approx([14, 14], abs=0.5)
    np.testing.assert_array_equal(final.ravel(), nc.read_digit(written(7)))


@pytest.mark.parametrize(
    "picture",
    [
        np.zeros((28, 28)),
        np.zeros((5000, 2)),
        Image.new("RGB", (50, 50), "white"),
        Image.new("RGBA", (280, 280)),
        photo(0 * SHADOW),
        photo(0 * SHADOW, light=SHADOW),
        photo(0 * SHADOW, light=1 - 0.25 * GRID),
        np.random.default_rng(0).random((100, 100)),
    ],
    ids=["black", "strip", "white", "clear", "paper", "shadow", "grid", "noise"],
)
def test_blank(picture):
    with pytest.raises(ValueError, match="looks blank"):
        nc.read_digit(picture)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "BMP", "WEBP", "PPM"])
def test_cut_off(kind):
    whole = saved(picture_of(written(5)), kind)
    for end in 0, 10, 30, len(whole) // 2:
        with pytest.raises(ValueError, match="damaged"):
            nc.read_digit(whole[:end])


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_large_is_known_from_the_header(side):
    small = saved(Image.new("L", (8, 8)))
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    with pytest.raises(ValueError, match="120 megapixels"):
        nc.read_digit(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:])


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (b"\0\0\0\x18ftypheic" + bytes(40), "HEIC.*export it as JPEG"),
        (np.zeros(400), r"reshape\(20, 20\)"),
        (np.zeros((3, 28, 28)), r"\(3, 28, 28\)"),
        (np.eye(3), "3 by 3 pixels"),
        (np.full((28, 28), np.nan), "finite"),
        (None, "should be a path"),
    ],
)
def test_not_a_picture(picture, message):
    with pytest.raises(ValueError, match=message):
        nc.read_digit(picture)


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match="seven.jpg"):
        nc.read_digit(tmp_path / "seven.jpg")
