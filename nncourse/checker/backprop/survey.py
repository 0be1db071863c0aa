"""Where a loss is measured, and what the measurements can and cannot tell.

It is measured at two points near the learner's weights, and never at the weights themselves. Those
often put a ReLU exactly on its kink, where no slope is right, or hold zeros that hide a fault.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from nncourse.checker.backprop.nests import leaves, refilled
from nncourse.checker.backprop.slopes import TOLERANCE, Point, Slopes, typical
from nncourse.checker.backprop.symptoms import Sighting
from nncourse.checker.definition import Args, copied
from nncourse.checker.results import Parts, as_array, describe
from nncourse.checker.source import Function
from nncourse.support.inputs import Array

DISTANCES = (0.01, 0.3)  # of the two points from the learner's weights, as a share of their size
NOT_FINITE = (
    "Your loss is not finite at these weights, or right beside them, so it has no slope to compare "
    "with. Look for a log of 0, a division by 0, an `exp` that overflows, or a gap in the data."
)


class CannotTell(Exception):
    """The loss gives nothing to judge the gradients by. The message says why."""


class NotALoss(Exception):
    """The function that was given as the loss does not return one number."""


class LossStops(Exception):
    """The learner's loss raised the error that is this one's cause."""


class Place:
    """A point, with the slopes of each array there."""

    def __init__(self, point: Point) -> None:
        self.point = point
        self.slopes = [point.slopes(i) for i in range(len(point.arrays))]

    def wrong(self, gradients: Parts, flat: set[int]) -> list[int]:
        """Return the arrays whose gradients do not fit.

        One whose slopes are unclear counts only if it is `flat`.
        """
        return [i for i, gradient in enumerate(gradients) if not self.fits(i, gradient, i in flat)]

    def fits(self, i: int, gradient: Array, flat: bool) -> bool:
        """Return whether nothing speaks against this gradient of array i."""
        slopes = self.slopes[i]
        if gradient.shape != self.point.arrays[i].shape or not np.isfinite(gradient).all():
            return False
        if flat:  # what is left of a true 0 is rounding, on the scale of the other arrays
            others = max((other.size for other in self.slopes if other.clear), default=0)
            return replace(slopes, doubt=slopes.doubt + TOLERANCE * others).fit(gradient)
        return not slopes.clear or slopes.fit(gradient)

    def sighting(self, i: int, gradients: Parts) -> Sighting:
        """Return array i of a result, beside the slopes that it should give here."""
        return Sighting(self.point, i, gradients[i], self.slopes[i])


class Survey:
    """The learner's loss, measured near their weights."""

    def __init__(self, loss: Function, weights: Any, data: Args) -> None:
        self.function, self.weights, self.data = loss, weights, data
        self.given = [np.array(leaf, dtype=float) for _, leaf in leaves(weights)]
        self.rng = np.random.default_rng(0)
        self.require_steady()
        points = [self.point(self.nearby(distance)) for distance in DISTANCES]
        self.places = [Place(point) for point in points if np.isfinite(point.value)]
        if not self.places:
            raise CannotTell(NOT_FINITE)

    def call(self, function: Function, arrays: list[Array]) -> Any:
        """Call a function of the learner's at these weights.

        It gets copies, so it may write into its arguments.
        """
        return function(refilled(self.weights, iter(arrays)), *copied(self.data))

    def loss(self, arrays: list[Array]) -> float:
        """Return the learner's loss at these weights, or raise `LossStops` or `NotALoss`."""
        try:
            value = self.call(self.function, arrays)
        except Exception as error:
            raise LossStops from error
        number = None if value is None else as_array(value)
        if number is None or number.size != 1:
            raise NotALoss(
                f"The loss should return one number, and it returns {describe(value)}. The call "
                "is check_backprop(gradients, loss, weights, *data), in that order."
            )
        return number.item()

    def point(self, arrays: list[Array]) -> Point:
        """Return these weights as a point at which to measure slopes."""
        return Point(self.loss, arrays, self.rng)

    def require_steady(self) -> None:
        """Raise `CannotTell` unless the loss is finite, and the same from call to call."""
        values = [self.loss(self.given) for _ in range(4)]  # a small dropout mask can repeat
        if not np.isfinite(values).all():
            raise CannotTell(NOT_FINITE)
        if np.ptp(values) > 1e-12 * abs(values[0]):
            raise CannotTell(
                f"Your loss is random: the same weights gave {min(values):.9g} and "
                f"{max(values):.9g}. For the check, draw any dropout mask or mini-batch once, "
                "outside both functions, and pass it to them as an argument."
            )

    def nearby(self, distance: float) -> list[Array]:
        """Return the learner's weights, each moved at random by about this share of itself."""

        def moved(array: Array) -> Array:
            shares = distance * self.rng.normal(size=array.shape)
            from_zero = shares * (typical(array) or 1)
            return np.where(array == 0, from_zero, array * np.exp(shares))  # signs are kept

        return [moved(array) for array in self.given]

    @cached_property
    def fresh(self) -> Place:
        """Return a place at small random weights, where no neuron is saturated."""
        arrays = [self.rng.normal(0, max(a.shape, default=1) ** -0.5, a.shape) for a in self.given]
        return Place(self.point(arrays))

    def wrong(self, results: list[Parts]) -> list[int]:
        """Return the arrays that are wrong anywhere, given the learner's result at each place."""
        pairs = zip(self.places, results, strict=True)
        return sorted({i for place, result in pairs for i in place.wrong(result, self.flat)})

    def clearest(self, i: int) -> Slopes:
        """Return the slopes of array i, at the place where they are surest."""
        return min((place.slopes[i] for place in self.places), key=lambda s: s.precision)

    @cached_property
    def unclear(self) -> set[int]:
        """Return the arrays whose slopes could not be measured near the learner's weights."""
        return {i for i in range(len(self.given)) if not self.clearest(i).clear}

    @cached_property
    def flat(self) -> set[int]:
        """Return the arrays that the loss ignores, such as a bias before a batch norm."""
        if not self.unclear or not any(slopes.clear for slopes in self.fresh.slopes):
            return set()
        return {i for i in self.unclear if self.fresh.slopes[i].size <= self.fresh.slopes[i].doubt}

    @property
    def unmeasured(self) -> set[int]:
        """Return the arrays that can be called neither right nor wrong at these weights."""
        return self.unclear - self.flat
