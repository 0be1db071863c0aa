"""A network of any depth: its outputs, its cost and its gradients.

X is (m, n) without a bias column, Y is (m, K), and thetas[l] is (s[l+1], s[l] + 1).
`activation` names the hidden neuron: by default the one that a trained network's thetas were made
for, and otherwise "sigmoid". The outputs are always sigmoids.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from nncourse.neurons import neuron_for, squash
from nncourse.propagation import cost_and_gradients, cross_entropy, forward, penalty, with_bias
from nncourse.support import inputs
from nncourse.support.inputs import Array, Thetas


def prepare(thetas: Thetas, X: ArrayLike) -> tuple[list[Array], Array]:
    """Check the weights and X against each other. Return them, with X's bias column added."""
    matrices = inputs.as_thetas(thetas)
    X = inputs.as_examples(X, n=matrices[0].shape[1] - 1)
    dtype = np.result_type(X, *matrices)  # float32 if all of them are, and otherwise float64
    A1 = with_bias(X.astype(dtype, copy=False))
    return [theta.astype(dtype, copy=False) for theta in matrices], A1


def prepare_problem(
    thetas: Thetas, X: ArrayLike, Y: ArrayLike, lam: float
) -> tuple[list[Array], Array, Array, float]:
    """Do as `prepare` does, and check Y and lam too."""
    inputs.check_paired(X, Y)
    matrices, A1 = prepare(thetas, X)
    Y = inputs.as_targets(Y, m=len(A1), K=len(matrices[-1]))
    return matrices, A1, Y.astype(A1.dtype, order="F"), inputs.as_lam(lam)


def one_hot(y: ArrayLike, num_classes: int) -> Array:
    """Turn labels (m,) into targets (m, K), with a 1 in each label's column and 0 elsewhere."""
    K = inputs.as_count(num_classes, "num_classes")
    y = inputs.as_labels(y, K)
    inputs.check_size(len(y), K, "Y")
    return (y[:, None] == np.arange(K)).astype(np.float64)


def activations(thetas: Thetas, X: ArrayLike, activation: str | None = None) -> list[Array]:
    """Return every layer's activations (m, s[l]), from the inputs to h(x), without bias units."""
    matrices, A1 = prepare(thetas, X)
    layers, Z = forward(matrices, A1, neuron_for(matrices, activation))
    return [A[:, 1:] for A in layers] + [squash(Z)]


def feedforward(thetas: Thetas, X: ArrayLike, activation: str | None = None) -> Array:
    """Return the outputs h(x) of every example, (m, K)."""
    return activations(thetas, X, activation)[-1]


def predict(thetas: Thetas, X: ArrayLike, activation: str | None = None) -> Array:
    """Label each example with its largest output, (m,). A single output answers 0 or 1."""
    matrices, A1 = prepare(thetas, X)
    _, Z = forward(matrices, A1, neuron_for(matrices, activation))
    # Compare z, not h: several sigmoids can all round to 1.
    if Z.shape[1] == 1:
        return (Z[:, 0] >= 0).astype(np.intp)
    return Z.argmax(axis=1)


def cost(
    thetas: Thetas, X: ArrayLike, Y: ArrayLike, lam: float, activation: str | None = None
) -> float:
    """Return J: the average cross-entropy, plus the penalty on the weights."""
    matrices, A1, Y, lam = prepare_problem(thetas, X, Y, lam)
    _, Z = forward(matrices, A1, neuron_for(matrices, activation))
    return cross_entropy(Z, Y) + penalty(matrices, lam, len(Y))


def backprop(
    thetas: Thetas, X: ArrayLike, Y: ArrayLike, lam: float, activation: str | None = None
) -> list[Array]:
    """Return the gradient of `cost` with respect to each matrix, shaped like thetas."""
    matrices, A1, Y, lam = prepare_problem(thetas, X, Y, lam)
    _, gradients = cost_and_gradients(matrices, A1, Y, lam, neuron_for(matrices, activation))
    return gradients
