"""Shift and scale the features for training, in a way that the caller never has to undo."""

from typing import NamedTuple

import numpy as np

from nncourse.support.inputs import Array

FEWEST_PIXELS = 100
MOST_STRAYS = 0.02  # the share of a picture's columns that may have a scale of their own
MUCH_BLANK = 0.1  # pictures with this share of one value have a background
LEAST_SPREAD = 3  # the typical distance of a rescaled picture from the mean one
ALIKE = 0.5  # the correlation of two columns that could be neighbouring pixels
TAIL = 0.03  # the share of a column, at each end, that has no say in its mean and deviation
FARTHEST = 20  # training sees no rescaled value beyond this, so a wild row cannot take it over


class Scaling(NamedTuple):
    """Train on (X - shift) * gain. A shift only moves the biases, so it leaves the cost alone."""

    shift: Array
    gain: Array | None = None

    def inputs(self, X: Array) -> Array:
        """Return the scaled examples as float32, with their bias column."""
        A1 = np.empty((len(X), X.shape[1] + 1), np.float32)
        A1[:, 0] = 1
        if self.gain is None:
            np.subtract(X, self.shift, out=A1[:, 1:])  # in one pass: this is a tenth of a short run
        else:
            np.clip((X - self.shift) * self.gain, -FARTHEST, FARTHEST, out=A1[:, 1:])
        return A1

    def fold(self, thetas: list[Array]) -> list[Array]:
        """Turn weights for the scaled features into the same network for X as given, in float64."""
        first, *rest = (theta.astype(np.float64) for theta in thetas)
        if self.gain is not None:
            first[:, 1:] *= self.gain
        first[:, 0] -= first[:, 1:] @ self.shift
        return [first, *rest]

    def unfold(self, thetas: list[Array]) -> list[Array]:
        """Reverse `fold`: turn weights for X as given into weights for the scaled features."""
        first, *rest = (np.array(theta, np.float64) for theta in thetas)
        first[:, 0] += first[:, 1:] @ self.shift
        if self.gain is not None:
            first[:, 1:] /= np.where(self.gain > 0, self.gain, np.inf)
        return [first, *rest]


def sample_of(X: Array, size: int = 1250) -> Array:
    """Return enough rows for a rough statistic.

    They are drawn at random, because data often comes sorted.
    """
    return X if len(X) <= size else X[np.random.default_rng(0).choice(len(X), size, replace=False)]


def centring(X: Array) -> Scaling:
    return Scaling(sample_of(X, 250).mean(axis=0, dtype=np.float64))


def centre_and_spread(X: Array) -> tuple[Array, Array]:
    """Return each column's mean and deviation, as they would be without its few wildest values."""
    m = len(X)
    ordered = np.sort(X.T.astype(np.float64, order="C"))
    tail = int(np.ceil(TAIL * m)) if m > 4 else 0
    tame = ordered.clip(ordered[:, [tail]], ordered[:, [-1 - tail]])
    centre, deviation = tame.mean(axis=1), tame.std(axis=1)
    # A column that is nearly always the same, such as a rare category, has no deviation left.
    # It is measured by how far it usually departs from its median, when it does.
    median = ordered[:, [m // 2]]
    departures = np.sort(abs(ordered - median))
    departing = np.sum(departures > 1e-13 * abs(median), axis=1)  # less is only rounding
    usual = departures[np.arange(len(ordered)), m - 1 - departing // 2]
    return centre, np.where(departing > 0, np.maximum(deviation, usual / 2), np.inf)


def standardising(X: Array) -> Scaling:
    """Return the scaling that standardises each column, whatever its unit and offset.

    A constant column gets no weight.
    """
    step = max(1, 1_000_000 // len(X))  # columns at a time, to bound the memory
    parts = [centre_and_spread(X[:, j : j + step]) for j in range(0, X.shape[1], step)]
    centre, spread = np.hstack(parts)
    return Scaling(centre, 1 / spread)


def is_smooth(rows: Array) -> bool:
    """Return whether each column is much like the next, as neighbouring pixels are."""
    rows = rows - rows.mean(axis=0)
    return bool(np.sum(rows[:, 1:] * rows[:, :-1]) > ALIKE * np.sum(rows**2))


def has_twins(rows: Array) -> bool:
    """Return whether most columns are much like some other, as pixels are in any order."""
    rows = rows[:, np.ptp(rows, axis=0) > 0]
    rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    correlations = rows[:, :: 1 + rows.shape[1] // 50].T @ rows / len(rows)
    return rows.shape[1] > 1 and bool(np.median(np.sort(correlations)[:, -2]) > ALIKE)


def blanks_in(ordered: Array) -> Array:
    """Return which values are the background, given each column's values as a sorted row.

    It is the commonest of the columns' lowest, middle and highest values, even if ink covers most.
    """
    levels, counts = np.unique(ordered[:, [0, ordered.shape[1] // 2, -1]], return_counts=True)
    return ordered == levels[counts.argmax()]


def strays_among(ranges: Array, shared: float, blank: Array) -> Array:
    """Return which columns have a scale of their own, far from the range that most share."""
    too_wide = ranges > 2 * shared
    if blank.shape[1] <= 50 and blank.mean() >= MUCH_BLANK:
        return too_wide  # in so few pictures, a faint pixel may never be blank by chance
    # A faint pixel is blank in some pictures. A faint column that never is has another unit.
    faint = (ranges > 0) & (ranges < shared / 8)
    return too_wide | (faint & ~blank.any(axis=1))


def for_pictures(X: Array) -> Scaling | None:
    """Return one gain for all the columns if they are like pixels, and otherwise None.

    Pixels are many, share a scale, and vary together. Standardising each would magnify the corner
    ones, which say next to nothing.
    """
    if X.shape[1] < FEWEST_PIXELS:
        return None
    sample = sample_of(X, 250)
    ordered = np.sort(sample.T.astype(np.float64, order="C"))
    tame = ordered[:, 1:-1] if len(X) > 20 else ordered  # without a wild row
    lowest, highest = tame[:, 0], tame[:, -1]
    ranges, blank = highest - lowest, blanks_in(ordered)
    shared = float(np.quantile(ranges, 0.97))  # the range of the pixels that get full ink
    strays = strays_among(ranges, shared, blank)
    if shared == 0 or strays.mean() > MOST_STRAYS:
        return None
    rows = sample.clip(lowest, highest)[:, ~strays]
    if not (is_smooth(rows) or (blank.mean() > MUCH_BLANK and has_twins(rows))):
        return None

    centre = tame.mean(axis=1)
    wild = max(X.max() - centre.min(), centre.max() - X.min()) > FARTHEST
    if 0.6 < shared < 1.6 and not wild and not strays.any():  # they run from about 0 to 1 already
        return Scaling(centre)
    # Few pixels must each spread wider than the digits' do, or lam = 1 flattens them.
    spread = float(np.linalg.norm(tame[~strays].std(axis=1)))
    gains = np.full(len(ranges), max(1 / shared, LEAST_SPREAD / spread))
    gains[strays] = 1 / ranges[strays]
    return Scaling(centre, gains)


def scaling_for(X: Array) -> Scaling:
    return for_pictures(X) or standardising(X)
