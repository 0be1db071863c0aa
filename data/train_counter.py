"""Make counter.npz: the network that tells how many digits a shape holds.

It learns from the 5,000 training digits, alone and pushed together until they touch.
"""

import numpy as np
from PIL import Image, ImageDraw

import nncourse as nc
from nncourse.datasets.digits import load_mnist, shrink
from nncourse.reader.counting import NARROWEST, WEIGHTS
from nncourse.reader.ink import EDGE
from nncourse.reader.masks import box_of
from nncourse.reader.mnist import centred, fitted

SHAPES = {1: 40_000, 2: 24_000, 3: 5_000, 4: 1_500}  # how many to make, of each count
SIDE = 64  # of the square that a digit is drawn in, about 36 pixels high


def with_flourishes(image, label, rng):
    """MNIST has few of the flags, feet, crossbars and long tails that many people write."""
    rows, columns = np.nonzero(np.asarray(image) > 128)
    pen, height = ImageDraw.Draw(image), np.ptp(rows)

    def stroke(share, start, stop):
        """From `start` to `stop`, in heights from the ink that lies this share of the way down."""
        k = int(share * (len(rows) - 1))
        ends = [columns[k], rows[k]] + height * np.array([start, stop])
        pen.line(ends.ravel().tolist(), 255, int(rng.integers(3, 5)))

    reach, slope = rng.uniform(0.2, 0.4), rng.normal(0, 0.03)
    if label == 1 and rng.random() < 0.6:
        stroke(0.02, (0, 0), (-rng.uniform(0.2, 0.55), rng.uniform(0.15, 0.65)))
        if rng.random() < 0.4:
            stroke(0.99, (-reach, slope), (reach, -slope))
    elif label == 7 and rng.random() < 0.3:
        stroke(0.75, (-reach, slope), (reach, -slope))
    elif label in (2, 5) and rng.random() < 0.15:
        stroke(0.95 if label == 2 else 0.03, (0, 0), (2.2 * reach, rng.uniform(-0.2, 0.05)))
    return image


def rewritten(image, label, rng):
    """The digit in another size, width, slant and pen, from 0 to 1 and cropped to the ink."""
    tall = 1.8 * rng.uniform(0.85, 1.15)
    wide, slant, turn = tall * np.exp(rng.normal(0, 0.1)), rng.normal(0, 0.1), rng.normal(0, 0.15)
    back = np.array([[1 / wide, (slant + turn) / tall], [-turn / wide, 1 / tall]])
    mapping = np.column_stack([back, 14 - back.sum(axis=1) * SIDE / 2]).ravel().tolist()
    large = Image.fromarray(image).transform(
        (SIDE, SIDE), Image.Transform.AFFINE, mapping, Image.Resampling.BILINEAR
    )
    ink = np.asarray(with_flourishes(large, label, rng), np.float32) / 255
    thinning = rng.choice([0, 0, 0.3, 0.55])
    ink = ((ink / ink.max() - thinning) / (1 - thinning)).clip(0)
    return ink[box_of(ink > EDGE)]


def pushed_together(digits, rng):
    """Each digit slides left until it touches the others, and then a little more or less."""
    page = np.zeros((2 * SIDE, SIDE * (len(digits) + 1)), np.float32)
    for ink in digits:
        top = SIDE - len(ink) // 2 + round(rng.normal(0, 3))
        band, left = page[top : top + len(ink)], SIDE // 2
        if page.any():
            ends = ((band > EDGE) * np.arange(page.shape[1])).max(axis=1)
            starts = np.where((ink > EDGE).any(axis=1), (ink > EDGE).argmax(axis=1), SIDE)
            left = max(0, (ends - starts).max() + rng.integers(-3, 4))
        place = band[:, left : left + ink.shape[1]]
        np.maximum(place, ink, out=place)
    return page[box_of(page > EDGE)]


def shapes(count, pool, rng):
    """Shapes of `count` digits, most of them in the widths where one may be taken for two."""
    while True:
        ink = pushed_together([pool[k] for k in rng.integers(len(pool), size=count)], rng)
        width = ink.shape[1] / len(ink)
        is_plain = width < 0.85 if count == 1 else count == 2 and width > 1.35
        if width > NARROWEST and not (is_plain and rng.random() < 0.5):
            yield centred(fitted(ink))


def examples(rng):
    digits = list(zip(*load_mnist(), strict=True))
    pool = [rewritten(image, label, rng) for image, label in 6 * digits]
    made = {count: shapes(count, pool, rng) for count in SHAPES}
    y = np.repeat(list(SHAPES), list(SHAPES.values()))
    return shrink(255 * np.array([next(made[count]) for count in y], np.float32)), y


if __name__ == "__main__":
    X, y = examples(np.random.default_rng(0))
    counter = nc.train_digit_reader(X, y, hidden=(256, 128), epochs=50, distortion=0.7)
    np.savez_compressed(WEIGHTS, *(theta.astype(np.float16) for theta in counter.thetas))
