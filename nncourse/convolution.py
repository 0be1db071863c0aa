"""Convolution and pooling, on plain arrays or on the nodes of `autodiff`.

Images are (m, height, width, channels). Filters are (count, size, size, channels).
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nncourse.autodiff import record, value
from nncourse.support.inputs import Array


def patches(images: Any, size: int) -> Any:
    """Copy each size by size square of the images into a row: (m * places, size² * channels).

    The rows go image by image, and within an image in reading order.
    """
    if len(images.shape) != 4 or not 0 < size <= min(images.shape[1:3]):
        raise ValueError(
            f"Patches of size {size} need images of shape (m, height, width, channels), at least "
            f"that high and wide, not {images.shape}."
        )
    windows = sliding_window_view(value(images), (size, size), axis=(1, 2))
    squares = np.moveaxis(windows, 3, -1)  # (m, down, across, size, size, channels)
    _, down, across, _, _, channels = squares.shape

    def rule(delta: Array) -> Array:
        """A pixel is copied into many patches, and collects the δ of every copy."""
        copies, total = delta.reshape(squares.shape), np.zeros(images.shape, delta.dtype)
        for i, j in np.ndindex(size, size):
            total[:, i : i + down, j : j + across] += copies[:, :, :, i, j]
        return total

    return record(squares.reshape(-1, size * size * channels), (images, rule))


def convolve(images: Any, filters: Any) -> Any:
    """Return each filter's map of each image: (m, height - size + 1, width - size + 1, count)."""
    if len(filters.shape) != 4 or filters.shape[2:] != (filters.shape[1], *images.shape[3:]):
        raise ValueError(
            "Images (m, height, width, channels) go with filters (count, size, size, channels), "
            f"but the shapes are {images.shape} and {filters.shape}."
        )
    (m, height, width, _), (count, size, _, _) = images.shape, filters.shape
    votes = patches(images, size) @ filters.reshape(count, -1).T
    return votes.reshape(m, height - size + 1, width - size + 1, count)


def max_pool(maps: Any) -> Any:
    """Keep the largest of each 2 by 2 block: (m, height / 2, width / 2, channels)."""
    if len(maps.shape) != 4 or maps.shape[1] % 2 or maps.shape[2] % 2:
        raise ValueError(
            f"Maps should be (m, height, width, channels), of even height and width: {maps.shape}."
        )
    m, height, width, channels = maps.shape
    return maps.reshape(m, height // 2, 2, width // 2, 2, channels).max(axis=(2, 4))
