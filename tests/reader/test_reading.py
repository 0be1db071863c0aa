import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from reader.handwritten import (
    BOX,
    GRID,
    RULED,
    SHADOW,
    SHEET,
    SPECKS,
    clear,
    cropped,
    photo,
    picture_of,
    saved,
    turned,
    written,
)

import nncourse as nc
from nncourse.datasets.digits import load_mnist
from nncourse.reader import stages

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
    "cropped, fine pen": lambda d: photo(cropped(written(d, pen=5)) / 255),
    "cropped, chalk": lambda d: photo(cropped(written(d, pen=14)) / 255, 0.9, (0.1, 0.25, 0.2)),
    "clear corners": lambda d: turned(photo(written(d), light=SHADOW), 10),
    "white corners": lambda d: turned(photo(written(d), paper=0.7), -8, "RGB", "white"),
    "black corners": lambda d: turned(photo(written(d)), 10, "RGB"),
    "16 pixels": lambda d: picture_of(written(d, 140, 20, (160, 160), (10, 10))).reduce(10),
}


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize(
    "digits", [[1, 5, 8], pytest.param([0, 2, 3, 4, 6, 7, 9], marks=pytest.mark.slow)], ids=str
)
def test_every_digit_is_read(digits, scene, reader):
    assert reader.predict([nc.read_digit(SCENES[scene](d)) for d in digits]).tolist() == digits


def test_phone_photos(shared, reader):
    X = [nc.read_digit(shared / f"samples/photos/{digit}.jpg") for digit in range(10)]
    assert reader.predict(X).tolist() == list(range(10))


@pytest.mark.parametrize("negative", [False, True])
def test_mnist_comes_out_nearly_unchanged(negative, test_digits):
    images = load_mnist("test")[0][:300]
    X = np.array([nc.read_digit(255 - image if negative else image) for image in images])
    differences = abs(X - test_digits[0][:300]).mean(axis=1)
    assert np.quantile(differences, 0.9) < 0.01


@pytest.mark.parametrize("negative", [False, True])
def test_a_tight_crop_comes_out_like_one_with_a_margin(negative):
    sign = 1.0 if negative else -1.0
    images = [sign * cropped(image / 255 * (image > 100)) for image in load_mnist()[0][::50]]
    differences = [abs(nc.read_digit(i) - nc.read_digit(np.pad(i, 6))).mean() for i in images]
    assert np.quantile(differences, 0.95) < 0.005


@pytest.mark.parametrize("margin", [0, 3])
def test_phone_photos_cropped_to_the_ink(margin, shared, reader):
    for digit in range(10):
        image = Image.open(shared / f"samples/photos/{digit}.jpg")
        box = image.convert("L").point(lambda level: level < 77).getbbox()
        close = image.crop(np.add(box, [-margin, -margin, margin, margin]).tolist())
        assert reader.predict(nc.read_digit(close)) == digit


@pytest.mark.slow
@pytest.mark.parametrize("degrees", [-10, 5, 10])
def test_phone_photos_with_transparent_corners(degrees, shared, reader):
    photos = [(shared / f"samples/photos/{digit}.jpg").read_bytes() for digit in range(10)]
    X = [nc.read_digit(turned(photo, degrees)) for photo in photos]
    assert reader.predict(X).tolist() == list(range(10))


def test_a_small_square_is_one_digit_even_with_stray_ink(digits, reader):
    X, y = (array[::10] for array in digits)
    wrapped = np.roll(X.reshape(-1, 20, 20), (2, 3), axis=(1, 2))
    assert reader.accuracy([nc.read_digit(image) for image in wrapped], y) > 0.95


class Stream(io.RawIOBase):
    """Like a download, it cannot go back."""

    def __init__(self, content):
        self.read = io.BytesIO(content).read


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
        "stream": Stream(saved(grey)),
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


def test_heic_is_read_upright():
    """The file is this same 2, stored on its side with a note to turn it, as phones do."""
    path = Path(__file__).parents[1] / "fixtures/two.heic"
    assert abs(nc.read_digit(path) - nc.read_digit(written(2))).mean() < 0.015
    with pytest.raises(ValueError, match="damaged"):
        nc.read_digit(path.read_bytes()[:1200])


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
        turned(photo(0 * SHADOW), 10),
    ],
    ids=["black", "strip", "white", "clear", "paper", "shadow", "grid", "noise", "turned"],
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
        (b"\0\0\0\x18ftypheic" + bytes(40), "damaged"),
        (b"%PDF-1.7" + bytes(40), "PDF.*export it as JPEG"),
        (b"", "empty"),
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
