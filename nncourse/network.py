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
    """Checked weights, and X with its bias column: float32 if all of them are, else float64."""
    matrices = inputs.as_thetas(thetas)
    X = inputs.as_examples(X, n=matrices[0].shape[1] - 1)
    dtype = np.result_type(X, *matrices)
    A1 = with_bias(X.astype(dtype, copy=False))
    return [theta.astype(dtype, copy=False) for theta in matrices], A1


def prepare_problem(
    thetas: Thetas, X: ArrayLike, Y: ArrayLike, lam: float
) -> tuple[list[Array], Array, Array, float]:
    """The checked arguments of `cost_and_gradients`."""
    inputs.check_paired(X, Y)
    matrices, A1 = prepare(thetas, X)
    Y = inputs.as_targets(Y, m=len(A1), K=len(matrices[-1]))
    return matrices, A1, Y.astype(A1.dtype, order="F"), inputs.as_lam(lam)


def one_hot(y: ArrayLike, num_classes: int) -> Array:
    """Labels (m,) -> targets (m, K): a 1 in each example's own column, and 0 elsewhere."""
    K = inputs.as_count(num_classes, "num_classes")
    y = inputs.as_labels(y, K)
    inputs.check_size(len(y), K, "Y")
    return (y[:, None] == np.arange(K)).astype(np.float64)


def activations(thetas: Thetas, X: ArrayLike, activation: str | None = None) -> list[Array]:
    """Every layer's activations (m, s[l]), from the inputs to h(x), without the bias units."""
    matrices, A1 = prepare(thetas, X)
    layers, Z = forward(matrices, A1, neuron_for(matrices, activation))
    return [A[:, 1:] for A in layers] + [squash(Z)]


def feedforward(thetas: Thetas, X: ArrayLike, activation: str | None = None) -> Array:
    """h(x) for every example, (m, K)."""
    return activations(thetas, X, activation)[-1]


def predict(thetas: Thetas, X: ArrayLike, activation: str | None = None) -> Array:
    """The label (m,) of each example's largest output. A single output answers 0 or 1."""
    matrices, A1 = prepare(thetas, X)
    _, Z = forward(matrices, A1, neuron_for(matrices, activation))
    # Compare z, not h: several sigmoids can all round to 1.
    return Z.argmax(axis=1) if Z.shape[1] > 1 else (Z[:, 0] >= 0).astype(np.intp)


def cost(
    thetas: Thetas, X: ArrayLike, Y: ArrayLike, lam: float, activation: str | None = None
) -> float:
    """J: the average cross-entropy, plus the penalty on the weights."""
    matrices, A1, Y, lam = prepare_problem(thetas, X, Y, lam)
    _, Z = forward(matrices, A1, neuron_for(matrices, activation))
    return cross_entropy(Z, Y) + penalty(matrices, lam, len(Y))


def backprop(
    thetas: Thetas, X: ArrayLike, Y: ArrayLike, lam: float, activation: str | None = None
) -> list[Array]:
    """The gradient of `cost` with respect to each matrix, shaped like thetas."""
    matrices, A1, Y, lam = prepare_problem(thetas, X, Y, lam)
    return cost_and_gradients(matrices, A1, Y, lam, neuron_for(matrices, activation))[1]
