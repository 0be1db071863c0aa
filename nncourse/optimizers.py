"""The way downhill: gradient descent, plain and with momentum."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nncourse.progress import progress_bar
from nncourse.support import inputs
from nncourse.support.inputs import Array


def gradient_descent(
    gradient: Callable[[Array], ArrayLike], theta: ArrayLike, learning_rate: float, iterations: int
) -> Array:
    """Step against `gradient(theta)`, `iterations` times, and return the last theta."""
    theta = inputs.as_finite(theta, "theta").copy()
    learning_rate = inputs.as_number(learning_rate, "learning_rate")
    iterations = inputs.as_count(iterations, "iterations", least=0)
    with progress_bar("Gradient descent", iterations) as bar:
        for iteration in range(1, iterations + 1):
            slope = inputs.as_floats(gradient(theta), "The gradient")
            if slope.shape != theta.shape:
                raise ValueError(
                    f"The gradient should have theta's shape, {theta.shape}, not {slope.shape}."
                )
            theta = theta - learning_rate * slope
            if not np.isfinite(theta).all():
                raise ValueError(
                    f"theta became NaN or infinite in step {iteration}. Check the gradient, or try "
                    f"a learning_rate below {learning_rate:g}."
                )
            bar.update()
    return theta


def momentum_step(
    theta: Array, velocity: Array, gradient: Array, learning_rate: float, momentum: float
) -> tuple[Array, Array]:
    """Return the next theta and velocity. Start at a velocity of 0. Momentum 0 is plain descent."""
    learning_rate = inputs.as_number(learning_rate, "learning_rate", zero_allowed=True)
    momentum = inputs.as_number(momentum, "momentum", zero_allowed=True)
    if momentum >= 1:
        raise ValueError(f"momentum should be below 1, usually 0.9, but it is {momentum}.")
    if np.shape(gradient) != np.shape(theta) or np.shape(velocity) not in (np.shape(theta), ()):
        raise ValueError(
            f"velocity and gradient should have theta's shape, {np.shape(theta)}, "
            f"not {np.shape(velocity)} and {np.shape(gradient)}."
        )
    step = learning_rate * np.asarray(gradient)
    velocity = momentum * np.asarray(velocity, step.dtype) - step
    return theta + velocity, velocity
