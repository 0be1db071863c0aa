"""The slopes of a loss, measured without nudging every weight.

Move all the entries of one array together, a small step in a random direction D. The loss then
changes at the rate sum(D * gradient), so one wrong entry anywhere in the gradient spoils that sum.
A few directions therefore test an array of any size, for two calls of the loss each.

The slope just ahead and the slope just behind should agree. Rounding and a ReLU's kink both make
them differ, so their gap says how far a measurement can be trusted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nncourse.support.inputs import Array

Loss = Callable[[list[Array]], float]

DIRECTIONS = 3  # for each array. One could be blind to a fault by chance
STEPS = (1e-6, 1e-4, 1e-3, 3e-3, 1e-2, 1e-1)  # times the size of the array's entries
TOLERANCE = 1e-4  # leaves room for `float32`, and for a small constant inside a logarithm
CLEAR = 0.05  # a slope that is less sure than this share of itself tells nothing
SAFETY = 3  # the gap between two slopes only estimates their error


def typical(values: Array) -> float:
    """Return the root mean square."""
    return float(np.sqrt(np.mean(np.square(values))))


def direction_like(array: Array, rng: np.random.Generator) -> Array:
    """Draw a random direction of the array's shape.

    No entry is near 0, which would hide a weight, and no two are equal, which would cancel.
    """
    return rng.uniform(0.5, 1.5, array.shape) * rng.choice([-1, 1], array.shape)


@dataclass(frozen=True)
class Slopes:
    """How the loss changes as one array moves in each of a few directions."""

    directions: list[Array]
    measured: Array
    doubt: float  # how far each measurement may be off

    @cached_property
    def size(self) -> float:
        """Return the typical size of the measured slopes."""
        return typical(self.measured)

    @cached_property
    def precision(self) -> float:
        """Return the doubt, as a share of the slopes."""
        return self.doubt / self.size if 0 < self.size < np.inf else np.inf

    @property
    def clear(self) -> bool:
        """Return whether the slopes are sure enough to judge a gradient by."""
        return self.precision < CLEAR

    def predicted_by(self, gradient: Array) -> Array:
        """Return the slopes that there would be in these directions, if the gradient were right."""
        return np.array([np.vdot(direction, gradient) for direction in self.directions])

    def fit(self, gradient: Array) -> bool:
        """Return whether the gradient gives the measured slopes, as nearly as can be told."""
        gaps = abs(self.predicted_by(gradient) - self.measured)
        return bool(np.all(gaps <= TOLERANCE * self.size + self.doubt))


class Point:
    """One setting of the weights, at which slopes are measured."""

    def __init__(self, loss: Loss, arrays: list[Array], rng: np.random.Generator) -> None:
        self.loss, self.arrays, self.rng = loss, arrays, rng
        self.value = loss(arrays)
        precision = np.float64 if self.answers_tiny_steps() else np.float32
        # A loss near 0 is usually a difference of numbers near 1, and has their rounding.
        self.rounding = float(np.finfo(precision).eps) * max(abs(self.value), 1)

    def answers_tiny_steps(self) -> bool:
        """Return whether a step too small for `float32` gives the same slope as a usual one."""
        moves = [typical(array) * direction_like(array, self.rng) for array in self.arrays]

        def slope(step: float) -> float:
            moved = [array + step * move for array, move in zip(self.arrays, moves, strict=True)]
            return (self.loss(moved) - self.value) / step

        tiny, ordinary = slope(1e-9), slope(1e-5)
        return abs(tiny - ordinary) < 0.01 * abs(ordinary)

    def change(self, i: int, move: Array) -> float:
        """Return how much the loss rises when `move` is added to array i."""
        arrays = self.arrays.copy()
        arrays[i] = arrays[i] + move
        return self.loss(arrays) - self.value

    def slopes(self, i: int, among: Array | bool = True) -> Slopes:
        """Measure the slopes of array i, or of its entries in `among`, at the best step."""
        array = self.arrays[i]
        directions = [among * direction_like(array, self.rng) for _ in range(DIRECTIONS)]
        tries = []
        for share in STEPS:
            step = share * typical(array)
            ahead = np.array([self.change(i, step * d) for d in directions]) / step
            behind = np.array([-self.change(i, -step * d) for d in directions]) / step
            doubt = SAFETY * abs(ahead - behind).max() + self.rounding / step
            tries.append(Slopes(directions, (ahead + behind) / 2, doubt))
            if tries[-1].precision < TOLERANCE:
                break
        return min(tries, key=lambda slopes: slopes.precision)
