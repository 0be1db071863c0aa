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

BEND_REACH = 3.0  # pixels this close together bend the same way
FINE = np.arange(-1, SIDE + 0.25, 0.5)  # every half pixel, with a margin of paper
STRONGEST = 10  # nothing is left of a digit long before this
CHUNK = 125  # digits at a time, so that the work stays in the processor's cache


def bumps() -> Array:
    """Return B (20, 7). If N is noise, B @ N @ B.T is smooth noise, as in Simard et al. (2003)."""
    distances = np.arange(SIDE)[:, None] - np.linspace(0, SIDE - 1, 7)
    B = np.exp(-0.5 * (distances / BEND_REACH) ** 2)
    return (B / np.linalg.norm(B, axis=1, keepdims=True)).astype(np.float32)


BUMPS = bumps()
ENLARGE = keys_cubic(FINE[:, None] - np.arange(SIDE)).astype(np.float32)
SLOPE = (np.eye(SIDE, k=1, dtype=np.float32) - np.eye(SIDE, k=-1, dtype=np.float32)) / 2


def sample(images: Array, rows: Array, columns: Array) -> Array:
    """Return each image's values at places between its pixels."""
    # Straight lines between whole pixels would blur the strokes. Go bicubic to half pixels first.
    fine, n = ENLARGE @ images @ ENLARGE.T, len(FINE)
    rows, columns = (2 * rows + 2).clip(0, n - 1.001), (2 * columns + 2).clip(0, n - 1.001)
    top, left = np.floor(rows), np.floor(columns)
    starts = np.arange(0, fine.size, n * n).reshape(*images.shape[:-2], 1, 1)
    corner = (top * n + left).astype(np.intp) + starts
    a, b, c, d = (fine.ravel()[offset:].take(corner) for offset in (0, 1, n, n + 1))
    upper, lower = a + (b - a) * (columns - left), c + (d - c) * (columns - left)
    return upper + (lower - upper) * (rows - top)


def change_pen(images: Array, extra: Array) -> Array:
    """Move the edges of the strokes outwards by `extra` pixels, or inwards where it is negative."""
    edges = np.sqrt((SLOPE @ images) ** 2 + (images @ SLOPE.T) ** 2)
    darkest = images.max((-2, -1), keepdims=True)
    return (images + extra * edges).clip(np.minimum(images, 0), darkest)


def distorted_groups(images: Array, strength: float, rng: np.random.Generator) -> Array:
    """Distort images (groups, alike, 20, 20), with one random distortion for each group."""
    groups, middle = len(images), (SIDE - 1) / 2
    amounts = strength * rng.standard_normal((7, groups, 1, 1, 1), np.float32)
    turn, slant, taller, wider, down, right, pen = amounts
    noise = strength * rng.standard_normal((3, groups, 1, 7, 7), np.float32)
    bend_down, bend_right, fade = BUMPS @ noise @ BUMPS.T
    v, u = np.indices((SIDE, SIDE), np.float32) - middle
    rows = v * np.exp(STRETCH * taller) + u * TURN * turn + SHIFT * down
    columns = u * np.exp(STRETCH * wider) + v * (SLANT * slant - TURN * turn) + SHIFT * right
    rows, columns = middle + rows + BEND * bend_down, middle + columns + BEND * bend_right
    return sample(change_pen(images, PEN * pen), rows, columns) * (1 + FADE * fade).clip(0, 1.15)


def distorted(X: Array, strength: float, rng: np.random.Generator, alike: int = 1) -> Array:
    """Do what `distort` does, for clean arrays.

    It is quicker if `alike` rows at a time share a distortion.
    """
    if strength == 0:
        return X.copy()
    images, step = X.reshape(-1, alike, SIDE, SIDE), CHUNK // alike
    chunks = [images[i : i + step] for i in range(0, len(images), step)]
    return np.vstack([distorted_groups(chunk, strength, rng) for chunk in chunks]).reshape(X.shape)


def as_digits(X: ArrayLike) -> Array:
    X = inputs.as_examples(X)
    if X.shape[1] != SIDE * SIDE:
        raise ValueError(
            f"X should hold a 20x20 digit in each row, shape (m, 400), but it has shape {X.shape}."
        )
    return X


def as_strength(value: float, name: str) -> float:
    strength = inputs.as_number(value, name, zero_allowed=True)
    if strength > STRONGEST:
        raise ValueError(f"{name} should be from 0 to {STRONGEST}, usually 1, but it is {value}.")
    return strength


def distort(X: ArrayLike, strength: float = 1.0, seed: Seed = 0) -> Array:
    """Return a randomly distorted copy of each digit in X (m, 400). Strength 0 changes nothing."""
    X, strength = as_digits(X), as_strength(strength, "strength")
    return distorted(X, strength, np.random.default_rng(seed))
