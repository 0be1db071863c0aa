"""Hold some examples out of training."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from nncourse.datasets.tables import examples_of
from nncourse.support import inputs
from nncourse.support.inputs import Array, Seed


def split(
    X: ArrayLike, y: ArrayLike, held_out: float = 0.2, seed: Seed = 0
) -> tuple[Array, Array, Array, Array]:
    """Return X_train, y_train, X_val, y_val: shuffled, with the same share of every class held out.

    The classes are evenly mixed, so the first rows of X_train are a fair smaller training set.
    A DataFrame becomes arrays as in `from_table`, and they keep its names.
    """
    X, y = examples_of(X, y)
    if inputs.as_number(held_out, "held_out") >= 1:
        raise ValueError(f"held_out should be a share below 1, such as 0.2, but it is {held_out}.")
    rng = np.random.default_rng(seed)
    place = np.empty(len(y))  # how far along its own class each example is, from 0 up to 1
    for label in np.unique(y):
        members = np.flatnonzero(y == label)
        place[members] = rng.permutation(len(members)) / len(members)
    order = np.lexsort([rng.random(len(y)), place])  # by place, with ties in a random order
    kept = int(np.sum(place < 1 - held_out - 1e-12))  # the margin is for rounding in 1 - held_out
    train, val = order[:kept], order[kept:]
    if len(val) == 0:
        raise ValueError(f"{len(y)} examples are too few to hold out {held_out:.0%} of any class.")
    return X[train], y[train], X[val], y[val]
