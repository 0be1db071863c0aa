"""The training and validation examples that a widget keeps for itself."""

from functools import cache
from typing import NamedTuple

import numpy as np

import nncourse as nc
from nncourse.support.inputs import Array


class Examples(NamedTuple):
    X: Array
    y: Array
    X_val: Array
    y_val: Array

    def first(self, m: int) -> "Examples":
        """Keep the first m training examples, and all the validation examples."""
        return self._replace(X=self.X[:m], y=self.y[:m])

    def accuracies(self, thetas: list[Array], activation: str | None = None) -> tuple[float, float]:
        """Return the accuracy on the training examples, and on the validation examples."""
        thetas = [theta.astype(self.X.dtype) for theta in thetas]
        training = np.mean(nc.predict(thetas, self.X, activation) == self.y)
        validation = np.mean(nc.predict(thetas, self.X_val, activation) == self.y_val)
        return float(training), float(validation)


@cache
def course_digits() -> Examples:
    """Return the lessons' split of the digits, in float32, which is quicker to score."""
    X, y = nc.load_digits()
    return Examples(*nc.split(X.astype(np.float32), y))
