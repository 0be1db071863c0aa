"""Data small enough to draw."""

from __future__ import annotations

import numpy as np

from nncourse.support import inputs
from nncourse.support.inputs import Array, Seed

SHAPES = ("xor", "circles", "spirals")


def toy_data(shape: str, m: int = 200, noise: float = 0.1, seed: Seed = 0) -> tuple[Array, Array]:
    """Return points X (m, 2) in two classes y (m,), within ±2 before Gaussian noise shakes them."""
    if shape not in SHAPES:
        raise ValueError(f"shape should be one of {list(SHAPES)}, but it is {shape!r}.")
    m, noise = inputs.as_count(m, "m"), inputs.as_number(noise, "noise", zero_allowed=True)
    rng = np.random.default_rng(seed)
    y = np.arange(m) % 2
    u, v = rng.random((2, m))
    if shape == "xor":
        side = rng.choice([-1, 1], m)
        X = np.column_stack([side * (0.1 + 1.7 * u), side * (1 - 2 * y) * (0.1 + 1.7 * v)])
    else:
        if shape == "circles":
            radius, angle = np.where(y, 0.9 * np.sqrt(u), 1.2 + 0.6 * u), 2 * np.pi * v
        else:
            radius, angle = 0.2 + 1.7 * u**0.7, 2.5 * np.pi * u**0.7 + np.pi * y
        X = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return (X + noise * rng.standard_normal((m, 2))).clip(-2.4, 2.4), y


def bars() -> tuple[Array, Array, Array]:
    """Return 5x5 images: X (6, 25) with labels y (0 vertical, 1 horizontal), and a test image
    (25,).

    The test image is the middle row, which none of the three horizontal bars touches.
    """
    rows = np.repeat(np.eye(5), 5, axis=1)
    columns = np.tile(np.eye(5), 5)
    return np.vstack([columns[[0, 2, 4]], rows[[0, 1, 4]]]), np.repeat([0, 1], 3), rows[2]
