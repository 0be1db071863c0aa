"""Check a gradient against slopes measured on the cost itself."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike

from nncourse.progress import progress_bar
from nncourse.support import inputs
from nncourse.support.inputs import Array


def numerical_gradient(
    f: Callable[[Array], float], theta: ArrayLike, epsilon: float = 1e-4
) -> Array:
    """Measure the slopes of f: move each entry of theta by ±epsilon, and take rise over run."""
    theta = inputs.as_finite(theta, "theta").astype(np.float64)
    epsilon = inputs.as_number(epsilon, "epsilon")
    gradient = np.zeros_like(theta)
    with progress_bar("Numerical gradient", theta.size) as bar:
        for i in np.ndindex(theta.shape):
            step = np.zeros_like(theta)
            step[i] = epsilon
            rise = np.subtract(f(theta + step), f(theta - step))
            if rise.size != 1:
                raise ValueError(f"f should return one number, but it returns shape {rise.shape}.")
            gradient[i] = rise.item() / (2 * epsilon)
            bar.update()
    return gradient


def relative_difference(a: ArrayLike, b: ArrayLike, floor: float = 1e-300) -> float:
    """Return |a - b| / (|a| + |b|), from 0 to 1. The divisor is never less than `floor`."""
    a, b = np.asarray(a, float), np.asarray(b, float)
    return float(norm(a - b) / max(float(norm(a) + norm(b)), floor))
