"""A network's weights as a list of matrices, or unrolled into one vector."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from nncourse.support import inputs
from nncourse.support.inputs import Array, Seed, Thetas


def shapes(layer_sizes: Sequence[int]) -> list[tuple[int, int]]:
    """Return each matrix's shape: [400, 25, 10] gives [(25, 401), (10, 26)]."""
    return [(after, before + 1) for before, after in pairwise(inputs.as_layer_sizes(layer_sizes))]


def sizes_of(thetas: Sequence[Array]) -> list[int]:
    """Return the units in each layer, not counting bias units."""
    return [thetas[0].shape[1] - 1] + [len(theta) for theta in thetas]


def random_weights(
    layer_sizes: Sequence[int], init_epsilon: float | None = 0.12, seed: Seed = 0
) -> list[Array]:
    """Draw the matrices of a network uniformly from -init_epsilon to init_epsilon.

    With `init_epsilon=None`, each matrix gets its own range: sqrt(6 / (inputs + outputs)).
    """
    if init_epsilon is not None:
        init_epsilon = inputs.as_number(init_epsilon, "init_epsilon", zero_allowed=True)
    rng = np.random.default_rng(seed)
    thetas = []
    for rows, columns in shapes(layer_sizes):
        limit = np.sqrt(6 / (rows + columns - 1)) if init_epsilon is None else init_epsilon
        thetas.append(rng.uniform(-limit, limit, (rows, columns)))
    return thetas


def unroll(thetas: Thetas) -> Array:
    """Put all the weights in one vector: matrix after matrix, each column by column."""
    matrices = inputs.as_matrices(thetas)
    vector = np.concatenate([theta.ravel(order="F") for theta in matrices])
    return inputs.marked(vector, inputs.as_activation(matrices[:1]))  # it keeps their neuron


def reshape(vector: ArrayLike, layer_sizes: Sequence[int]) -> list[Array]:
    """Cut a vector back into the matrices that `unroll` made it from."""
    wanted = shapes(layer_sizes)
    ends = np.cumsum([rows * columns for rows, columns in wanted])
    vector = inputs.as_unrolled(vector, layer_sizes, length=ends[-1])
    pieces = np.split(vector.copy(), ends[:-1])
    return [piece.reshape(shape, order="F") for piece, shape in zip(pieces, wanted, strict=True)]
