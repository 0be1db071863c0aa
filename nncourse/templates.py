"""Hinton's simplest learner: every pixel votes for every class, and the most votes win."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from nncourse.progress import progress_bar
from nncourse.support import inputs
from nncourse.support.inputs import Array


def train_templates(
    X: ArrayLike, y: ArrayLike, num_classes: int, start: ArrayLike | None = None
) -> Array:
    """Return the weights W (K, n) after one pass through the examples, from `start` or zero."""
    inputs.check_paired(X, y)
    X, K = inputs.as_examples(X), inputs.as_count(num_classes, "num_classes")
    y = inputs.as_labels(y, K, len(X))
    W = inputs.as_templates(start, K, n=X.shape[1])
    with progress_bar("Training", len(X)) as bar:
        for x, label in zip(X, y, strict=True):
            guess = (W @ x).argmax()
            if guess != label:  # otherwise the two changes cancel
                W[label] += x
                W[guess] -= x
            bar.update()
    return W


def template_update(W: ArrayLike, x: ArrayLike, label: int) -> Array:
    """Return W (K, n) with x (n,) added to its label's row, and taken from the guessed row."""
    W = np.atleast_2d(inputs.as_finite(W, "W"))
    return train_templates([inputs.as_vector(x, "x")], [label], len(W), start=W)
