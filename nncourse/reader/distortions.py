"""New digits from old: each one turned, stretched, bent, and written with another pen."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from nncourse.datasets.digits import SIDE, keys_cubic
from nncourse.support import inputs
from nncourse.support.inputs import Array, Seed

# Standard deviations at strength 1.
TURN = 0.12  # radians
SLANT = 0.17
STRETCH = 0.13  # of the width, and of the height
SHIFT = 0.3  # pixels
BEND = 0.8  # pixels
PEN = 0.4  # pixels added to each side of a stroke

BEND_REACH = 3.0  # pixels this close together bend the same way
FINE = np.arange(-1, SIDE + 0.25, 0.5)  # every half pixel, with a margin of paper
STRONGEST = 10  # nothing is left of a digit long before this
CHUNK = 125  # digits at a time, so that the work stays in the processor's cache


def bends(m: int, rng: np.random.Generator) -> Array:
    """Smooth random fields (m, 20, 20) with standard deviation 1, as in Simard et al. (2003)."""
    distances = np.arange(SIDE)[:, None] - np.linspace(0, SIDE - 1, 7)
    bumps = np.exp(-0.5 * (distances / BEND_REACH) ** 2)
    bumps = (bumps / np.linalg.norm(bumps, axis=1, keepdims=True)).astype(np.float32)
    return bumps @ rng.standard_normal((m, 7, 7), np.float32) @ bumps.T


def sample(images: Array, rows: Array, columns: Array) -> Array:
    """Each image's values at places between its pixels."""
    # Straight lines between whole pixels would blur the strokes. Go bicubic to half pixels first.
    enlarge = keys_cubic(FINE[:, None] - np.arange(SIDE)).astype(images.dtype)
    fine, n = (enlarge @ images @ enlarge.T).ravel(), len(FINE)
    rows, columns = (2 * rows + 2).clip(0, n - 1.001), (2 * columns + 2).clip(0, n - 1.001)
    top, left = np.floor(rows), np.floor(columns)
    corner = (top * n + left).astype(np.intp) + n * n * np.arange(len(images))[:, None, None]
    a, b, c, d = (fine[offset:].take(corner) for offset in (0, 1, n, n + 1))
    upper, lower = a + (b - a) * (columns - left), c + (d - c) * (columns - left)
    return upper + (lower - upper) * (rows - top)


def change_pen(images: Array, extra: Array) -> Array:
    """Move the edges of the strokes outwards by `extra` pixels, or inwards where it is negative."""
    slope = (np.eye(SIDE, k=1, dtype=images.dtype) - np.eye(SIDE, k=-1, dtype=images.dtype)) / 2
    edges = np.sqrt((slope @ images) ** 2 + (images @ slope.T) ** 2)
    darkest = images.max((1, 2), keepdims=True)
    return (images + extra * edges).clip(np.minimum(images, 0), darkest)


def distorted(X: Array, strength: float, rng: np.random.Generator) -> Array:
    """`distort`, for clean arrays."""
    m, middle = len(X), (SIDE - 1) / 2
    amounts = strength * rng.standard_normal((7, m, 1, 1), np.float32)
    turn, slant, taller, wider, down, right, pen = amounts
    v, u = np.indices((SIDE, SIDE), np.float32) - middle
    rows = v * np.exp(STRETCH * taller) + u * TURN * turn + SHIFT * down
    columns = u * np.exp(STRETCH * wider) + v * (SLANT * slant - TURN * turn) + SHIFT * right
    rows += middle + strength * BEND * bends(m, rng)
    columns += middle + strength * BEND * bends(m, rng)
    images = change_pen(X.reshape(m, SIDE, SIDE), PEN * pen)
    return sample(images, rows, columns).reshape(m, SIDE * SIDE)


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
    """A randomly distorted copy of each digit in X (m, 400). Strength 0 changes nothing."""
    X, strength = as_digits(X), as_strength(strength, "strength")
    if strength == 0:
        return X.copy()
    rng = np.random.default_rng(seed)
    return np.vstack([distorted(X[i : i + CHUNK], strength, rng) for i in range(0, len(X), CHUNK)])
