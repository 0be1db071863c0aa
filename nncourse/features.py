"""Polynomial features: the way to bend a linear classifier before there were hidden layers."""

from __future__ import annotations

import math
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from nncourse.support import inputs
from nncourse.support.inputs import Array


def count_features(n: int, degree: int) -> int:
    """Count the products of at most `degree` of n inputs, the constant 1 included."""
    n, degree = inputs.as_count(n, "n", least=0), inputs.as_count(degree, "degree", least=0)
    return math.comb(n + degree, degree)


def polynomial_features(X: ArrayLike, degree: int) -> Array:
    """Return a column for each product of up to `degree` columns of X, but not the constant 1."""
    X, degree = inputs.as_examples(X), inputs.as_count(degree, "degree")
    m, n = X.shape
    inputs.check_size(m, count_features(n, degree) - 1, "The result", "Lower the degree.")
    blocks = []
    for d in range(1, degree + 1):
        terms = np.array(list(combinations_with_replacement(range(n), d)))  # [0, 0, 2] is x0 x0 x2
        blocks.append(math.prod(X[:, factor] for factor in terms.T))  # all the terms at once
    return np.hstack(blocks)
