"""Shift and scale the features for training, in a way that the caller never has to undo."""

from typing import NamedTuple

import numpy as np

from nncourse.support.inputs import Array

COMFORTABLE = 2.5  # features no larger than this are trained on as they are


class Scaling(NamedTuple):
    """Train on (X - shift) / scale. A shift only moves the biases, so it leaves the cost alone."""

    shift: Array
    scale: Array | None = None

    def inputs(self, X: Array) -> Array:
        """The scaled examples as float32, with their bias column."""
        A1 = np.empty((len(X), X.shape[1] + 1), np.float32)
        A1[:, 0] = 1
        if self.scale is None:
            np.subtract(X, self.shift, out=A1[:, 1:])  # in one pass: this is a tenth of a short run
        else:
            np.divide(X - self.shift, self.scale, out=A1[:, 1:])
        return A1

    def fold(self, thetas: list[Array]) -> list[Array]:
        """Weights for the scaled features -> the same network for X as given, in float64."""
        first, *rest = (theta.astype(np.float64) for theta in thetas)
        if self.scale is not None:
            first[:, 1:] /= self.scale
        first[:, 0] -= first[:, 1:] @ self.shift
        return [first, *rest]

    def unfold(self, thetas: list[Array]) -> list[Array]:
        """The reverse of `fold`."""
        first, *rest = (theta.astype(np.float64) for theta in thetas)
        first[:, 0] += first[:, 1:] @ self.shift
        if self.scale is not None:
            first[:, 1:] *= self.scale
        return [first, *rest]


def sample_of(X: Array, size: int = 1250) -> Array:
    """Some rows, enough for a rough statistic. At random, because data often comes sorted."""
    return X if len(X) <= size else X[np.random.default_rng(0).choice(len(X), size, replace=False)]


def centring(X: Array) -> Scaling:
    return Scaling(sample_of(X, 250).mean(axis=0, dtype=np.float64))


def scaling_for(X: Array) -> Scaling:
    """Bring every feature to the same range, unless all of them are small already."""
    if max(X.max(), -X.min()) <= COMFORTABLE:
        return centring(X)
    ranges, deviations = np.ptp(X, axis=0), X.std(axis=0, dtype=np.float64)
    # Never magnify a nearly constant feature, such as a corner pixel: it may be large in new data.
    varied = (deviations > ranges / 10) & (ranges > 1e-9 * abs(X[0]))
    ranges = np.where(varied, ranges, np.maximum(ranges, 1))
    # A few features must each spread wider than hundreds of pixels do, or λ = 1 flattens them.
    spread = np.clip(3 / (np.linalg.norm(deviations / ranges) + 1e-9), 1, 6)
    return Scaling(centring(X).shift, ranges / spread)
