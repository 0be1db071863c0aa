"""`read_digits` on made-up pictures of the test digits: cropped, turned, crowded and badly lit."""

import io

import numpy as np
from PIL import Image

import nncourse as nc
from nncourse.datasets.digits import load_mnist, shrink

PICTURES, MOST_DIGITS = 300, 1800  # for each scene


def enlarged(image, height):
    """From 0 for paper to 1 for ink, cropped to the ink, as if its 20-pixel box had this height."""
    side = round(28 * height / 20)
    large = Image.fromarray(image).resize((side, side), Image.Resampling.BICUBIC)
    return cropped(np.asarray(large) / 255)


def cropped(ink):
    rows, columns = np.nonzero(ink > 0.5)
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def laid_out(lines, rng, height=60, gaps=(0.15, 0.6)):
    """The ink of a page with these lines of MNIST images, unevenly sized and spaced."""
    page = np.zeros((height * (2 * len(lines) + 2), height * 2 * (max(map(len, lines)) + 2)))
    right = 0
    for number, line in enumerate(lines):
        left = round(height * rng.uniform(0.8, 1.3))
        for image in line:
            ink = enlarged(image, height * rng.uniform(0.85, 1.15))
            top = round(height * (1.3 + 1.7 * number + rng.uniform(-0.1, 0.1)) - len(ink) / 2)
            place = page[top : top + len(ink), left : left + ink.shape[1]]
            np.maximum(place, ink, out=place)
            left += ink.shape[1] + round(height * rng.uniform(*gaps))
        right = max(right, left)
    return page[: round(height * (1.7 * len(lines) + 0.9)), : right + height]


def photographed(ink, rng, dim=False, tilt=6):
    """A JPEG of it, tilted. Dim light falls to a third across the page, and has a shadow."""
    ink = np.asarray(
        Image.fromarray(ink).rotate(rng.uniform(-tilt, tilt), Image.Resampling.BILINEAR, True)
    )
    rows, columns = np.indices(ink.shape) / np.reshape(ink.shape, (2, 1, 1))
    light = 0.9
    if dim:
        across = columns if rng.random() < 0.5 else 1 - columns
        shadow = 1 - 0.35 / (1 + np.exp(40 * (rows + columns - rng.uniform(0.6, 1.4))))
        light = 0.45 * (1 - 0.67 * across) * shadow
    grey = light * (1 - 0.8 * ink) + rng.normal(0, 0.01, ink.shape)
    file = io.BytesIO()
    Image.fromarray((255 * grey.clip(0, 1)).astype(np.uint8)).save(file, "JPEG", quality=85)
    return file.getvalue()


def turned(photo, degrees):
    """As a picture editor turns it: with transparent corners."""
    image = Image.open(io.BytesIO(photo)).convert("RGBA")
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True)


def page_of(columns, dim=False, **layout):
    def draw(images, rng):
        lines = images.reshape(-1, columns, 28, 28)
        return photographed(laid_out(lines, rng, **layout), rng, dim)

    return draw


# For each scene: how many digits a picture holds, and a function of (images, rng) that draws it.
SCENES = {
    "One digit, as MNIST stores it": (1, lambda images, rng: images[0]),
    "The same, cropped to the ink": (1, lambda images, rng: 1 - enlarged(images[0], 20)),
    "Enlarged, with a margin": (1, lambda images, rng: 1 - np.pad(enlarged(images[0], 100), 30)),
    "Enlarged, cropped to the ink": (1, lambda images, rng: 1 - enlarged(images[0], 100)),
    "A photo": (1, page_of(1)),
    "A photo, cropped to the ink": (
        1,
        lambda images, rng: photographed(enlarged(images[0], 200), rng, tilt=0),
    ),
    "A photo turned by 10°": (1, lambda images, rng: turned(page_of(1)(images, rng), 10)),
    "A number, cropped to the ink": (4, lambda images, rng: 1 - cropped(laid_out([images], rng))),
    "Three digits": (3, page_of(3)),
    "Five digits, close together": (5, page_of(5, gaps=(0.04, 0.2))),
    "Three digits that may touch": (3, page_of(3, gaps=(-0.12, 0.02))),
    "Three lines of six, in dim and uneven light": (18, page_of(6, dim=True)),
}


def readings(scene, images):
    """What `read_digits` gives for each picture of these digits. No rows stand for a refusal."""
    k, draw = SCENES[scene]
    for first in range(0, min(PICTURES * k, MOST_DIGITS), k):
        picture = draw(images[first : first + k], np.random.default_rng(first))
        try:
            yield nc.read_digits(picture)
        except ValueError:
            yield np.zeros((0, 400))


def run(arguments):
    reader = nc.train_digit_reader()
    images, labels = load_mnist("test")
    for name, (k, _) in SCENES.items():
        found = list(readings(name, images))
        counts, m = np.array([len(X) for X in found]), k * len(found)
        X = np.vstack([X for X in found if len(X) == k])
        y = labels[:m].reshape(-1, k)[counts == k].ravel()
        print(
            f"{name}: of {len(found)} pictures, {np.mean(counts == k):.1%} give the right number "
            f"of digits, {np.mean(counts == 0):.1%} are refused, and "
            f"{np.mean(~np.isin(counts, [0, k])):.1%} are miscounted. "
            f"{reader.accuracy(X, y):.1%} of the digits found are right "
            f"({reader.accuracy(shrink(images[:m]), labels[:m]):.1%} as `load_digits` gives them)",
            flush=True,
        )
