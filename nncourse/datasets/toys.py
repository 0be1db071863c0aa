"""Data small enough to draw."""

from __future__ import annotations

import numpy as np

from nncourse.support import inputs
from nncourse.support.inputs import Array, Seed

SHAPES = ("xor", "circles", "spirals")
FARTHEST = 2.4  # from the origin along either axis, so that every point stays in the picture


def points_at(radius: Array, angle: Array) -> Array:
    """Return the points (m, 2) that have these polar coordinates."""
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def toy_data(shape: str, m: int = 200, noise: float = 0.1, seed: Seed = 0) -> tuple[Array, Array]:
    """Return points X (m, 2) in two classes y (m,), which form "xor", "circles" or "spirals".

    They lie within ±2, and are then shaken by Gaussian noise of standard deviation `noise`.
    """
    if shape not in SHAPES:
        raise ValueError(f"shape should be one of {list(SHAPES)}, but it is {shape!r}.")
    m, noise = inputs.as_count(m, "m"), inputs.as_number(noise, "noise", zero_allowed=True)
    rng = np.random.default_rng(seed)
    y = np.arange(m) % 2
    u, v = rng.random((2, m))
    if shape == "xor":  # class 0 has coordinates of one sign, and class 1 of opposite signs
        side = rng.choice([-1, 1], m)
        X = np.column_stack([side * (0.1 + 1.7 * u), side * (1 - 2 * y) * (0.1 + 1.7 * v)])
    elif shape == "circles":  # class 1 fills a disc, and class 0 a ring round it
        X = points_at(radius=np.where(y, 0.9 * np.sqrt(u), 1.2 + 0.6 * u), angle=2 * np.pi * v)
    else:
        along = u**0.7  # more points go to the outer turns, which are longer
        X = points_at(radius=0.2 + 1.7 * along, angle=2.5 * np.pi * along + np.pi * y)
    return (X + noise * rng.standard_normal((m, 2))).clip(-FARTHEST, FARTHEST), y


def bars() -> tuple[Array, Array, Array]:
    """Return six 5x5 images of bars X (6, 25), their labels y (6,), and a test image (25,).

    Label 0 is vertical, and 1 is horizontal. The test image is the middle row, which none of the
    three horizontal bars touches.
    """
    rows = np.repeat(np.eye(5), 5, axis=1)
    columns = np.tile(np.eye(5), 5)
    return np.vstack([columns[[0, 2, 4]], rows[[0, 1, 4]]]), np.repeat([0, 1], 3), rows[2]
