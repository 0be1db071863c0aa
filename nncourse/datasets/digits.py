"""The course's handwritten digits: MNIST, shrunk from 28x28 pixels to 20x20."""

from __future__ import annotations

import numpy as np

from nncourse.support.inputs import Array
from nncourse.support.paths import DATA

MNIST_SIDE = 28
SIDE = 20


def keys_cubic(distance: Array) -> Array:
    """Return the weight of a pixel at this distance, in Keys' bicubic kernel with a = -0.5."""
    d = abs(distance)
    near, far = (1.5 * d - 2.5) * d**2 + 1, ((-0.5 * d + 2.5) * d - 4) * d + 2
    return np.select([d <= 1, d < 2], [near, far])


def resize_matrix() -> Array:
    """Return R (20, 28), such that R @ image @ R.T is the course's antialiased bicubic resize."""
    stretch = MNIST_SIDE / SIDE
    centres = (np.arange(SIDE) + 0.5) * stretch - 0.5
    sources = np.arange(-3, MNIST_SIDE + 3)  # the stretched kernel reaches under 3 pixels
    weights = keys_cubic((centres[:, None] - sources) / stretch)
    repeat_edges = np.eye(MNIST_SIDE)[sources.clip(0, MNIST_SIDE - 1)]
    return weights / weights.sum(axis=1, keepdims=True) @ repeat_edges


def shrink(images: Array) -> Array:
    """Turn MNIST images (m, 28, 28), 0 to 255, into the course's pixels (m, 400), about 0 to 1."""
    R = resize_matrix()
    return (R @ (images @ (R.T / 255))).reshape(len(images), SIDE * SIDE)


def load_mnist(split: str = "train") -> tuple[Array, Array]:
    """Load the digits as MNIST stores them: images (m, 28, 28) from 0 to 255, and labels."""
    if split not in ("train", "test"):
        raise ValueError(f'split should be "train" or "test", but it is {split!r}.')
    with np.load(DATA / f"digits_{split}.npz") as file:
        return file["images"], file["labels"].astype(np.intp)


def load_digits(split: str = "train") -> tuple[Array, Array]:
    """Load X (m, 400) and y (m,): 5,000 "train" digits sorted by class, or 10,000 "test" ones."""
    images, y = load_mnist(split)
    return shrink(images), y
