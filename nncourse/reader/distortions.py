"""New digits from old: each one turned, stretched, bent, and written with another pen."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from nncourse.datasets.digits import SIDE, keys_cubic
from nncourse.support import inputs
from nncourse.support.inputs import Array, Seed

# Standard deviations at strength 1.
TURN = 0.1  # radians
SLANT = 0.15
STRETCH = 0.11  # of the width, and of the height
SHIFT = 0.55  # pixels
BEND = 0.6  # pixels
PEN = 0.3  # pixels added to each side of a stroke
FADE = 0.15  # of the ink's darkness, from place to place

DARKEST = 1.15  # fading may also darken the ink, up to this factor

KNOTS = 7  # along each side: bending and fading are drawn at these places, and smoothed
BEND_REACH = 3.0  # pixels this close together bend the same way
FINE = np.arange(-1, SIDE + 0.25, 0.5)  # every half pixel, with a margin of paper
STRONGEST = 10  # nothing is left of a digit long before this
CHUNK = 125  # digits at a time, so that the work stays in the processor's cache


def bumps() -> Array:
    """Return a smooth bump for each knot, (49, 400).

    Noise times this matrix is smooth noise of the same size, as in Simard et al. (2003).
    """
    distances = np.arange(SIDE)[:, None] - np.linspace(0, SIDE - 1, KNOTS)
    B = np.exp(-0.5 * (distances / BEND_REACH) ** 2)
    B /= np.linalg.norm(B, axis=1, keepdims=True)
    return np.kron(B, B).T.astype(np.float32, order="C")


BUMPS = bumps()
MIDDLE = (SIDE - 1) / 2
# Each pixel's distance below the middle, its distance to the right of it, and a 1.
PLACES = np.vstack(
    [np.indices((SIDE, SIDE)).reshape(2, -1) - MIDDLE, np.ones(SIDE * SIDE)], dtype=np.float32
)
ENLARGE = keys_cubic(FINE[:, None] - np.arange(SIDE)).astype(np.float32)
SLOPE = (np.eye(SIDE, k=1, dtype=np.float32) - np.eye(SIDE, k=-1, dtype=np.float32)) / 2


def along_rows(matrix: Array, images: Array) -> Array:
    """Return `images @ matrix.T`, as one large product, which is quicker than one for each."""
    return (images.reshape(-1, SIDE) @ matrix.T).reshape(*images.shape[:-1], -1)


def between(start: Array, end: Array, share: Array) -> Array:
    """Return the values that `share` of the way from start to end. They overwrite `end`."""
    end -= start
    end *= share
    end += start
    return end


def sample(images: Array, rows: Array, columns: Array) -> Array:
    """Return each image's values at places between its pixels."""
    # Straight lines between whole pixels would blur the strokes. Go bicubic to half pixels first.
    fine, n = (ENLARGE @ along_rows(ENLARGE, images)).ravel(), len(FINE)
    rows, columns = (2 * rows + 2).clip(0, n - 1.001), (2 * columns + 2).clip(0, n - 1.001)
    top, left = np.floor(rows), np.floor(columns)
    starts = np.arange(0, fine.size, n * n).reshape(*images.shape[:-2], 1, 1)
    corner = (top * n + left).astype(np.intp) + starts  # the top left one of four, in `fine`
    across, down = columns - left, rows - top
    upper = between(fine.take(corner), fine[1:].take(corner), across)
    lower = between(fine[n:].take(corner), fine[n + 1 :].take(corner), across)
    return between(upper, lower, down)


def change_pen(images: Array, extra: Array) -> Array:
    """Move the edges of the strokes outwards by `extra` pixels, or inwards where it is negative."""
    edges = np.sqrt((SLOPE @ images) ** 2 + along_rows(SLOPE, images) ** 2)
    darkest = images.max((-2, -1), keepdims=True)
    return np.minimum(np.maximum(images + extra * edges, np.minimum(images, 0)), darkest)


def distorted_groups(images: Array, strength: float, rng: np.random.Generator) -> Array:
    """Distort images (groups, alike, 20, 20), with one random distortion for each group."""
    groups = len(images)
    amounts = strength * rng.standard_normal((7, groups), np.float32)
    turn, slant, taller, wider, down, right, pen = amounts
    noise = strength * rng.standard_normal((3, groups, KNOTS**2), np.float32)
    bend_down, bend_right, fade = noise @ BUMPS

    # Where in the old image each new pixel comes from: a linear map of PLACES, and a bend.
    to_row = [np.exp(STRETCH * taller), TURN * turn, MIDDLE + SHIFT * down]
    to_column = [SLANT * slant - TURN * turn, np.exp(STRETCH * wider), MIDDLE + SHIFT * right]
    rows = np.column_stack(to_row) @ PLACES + BEND * bend_down
    columns = np.column_stack(to_column) @ PLACES + BEND * bend_right
    darkness = (1 + FADE * fade).clip(0, DARKEST)

    each = (groups, 1, SIDE, SIDE)
    rewritten = change_pen(images, PEN * pen.reshape(groups, 1, 1, 1))
    return sample(rewritten, rows.reshape(each), columns.reshape(each)) * darkness.reshape(each)


def distorted(X: Array, strength: float, rng: np.random.Generator, alike: int = 1) -> Array:
    """Return a distorted copy of each digit in X (m, 400), which is known to be clean.

    It is quicker if `alike` rows at a time share a distortion. That number must divide m.
    """
    if strength == 0:
        return X.copy()
    images, step = X.reshape(-1, alike, SIDE, SIDE), CHUNK // alike
    chunks = [images[i : i + step] for i in range(0, len(images), step)]
    return np.vstack([distorted_groups(chunk, strength, rng) for chunk in chunks]).reshape(X.shape)


def as_digits(X: ArrayLike) -> Array:
    """Return X as (m, 400) finite numbers, or say what is wrong with it."""
    X = inputs.as_examples(X)
    if X.shape[1] != SIDE * SIDE:
        raise ValueError(
            f"X should hold a 20x20 digit in each row, shape (m, 400), but it has shape {X.shape}."
        )
    return X


def as_strength(value: float, name: str) -> float:
    """Return a strength of distortion, or say what is wrong with the argument of that `name`."""
    strength = inputs.as_number(value, name, zero_allowed=True)
    if strength > STRONGEST:
        raise ValueError(f"{name} should be from 0 to {STRONGEST}, usually 1, but it is {value}.")
    return strength


def distort(X: ArrayLike, strength: float = 1.0, seed: Seed = 0) -> Array:
    """Return a randomly distorted copy of each digit in X (m, 400). Strength 0 changes nothing."""
    X, strength = as_digits(X), as_strength(strength, "strength")
    return distorted(X, strength, np.random.default_rng(seed))
