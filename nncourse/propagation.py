"""Forward and backward propagation, on arrays that are known to be clean.

Every cost and gradient in the package comes from here, and the lessons print these functions.
`order="F"` only asks NumPy to keep each unit's values side by side in memory, which is faster.
"""

from __future__ import annotations

import numpy as np

from nncourse.neurons import SIGMOID, Neuron, squash
from nncourse.support.inputs import Array


def with_bias(A: Array) -> Array:
    """(m, s) -> (m, s + 1), with a column of ones in front."""
    biased = np.empty_like(A, shape=(len(A), A.shape[1] + 1))
    biased[:, 0] = 1
    biased[:, 1:] = A
    return biased


def forward(thetas: list[Array], A1: Array, neuron: Neuron = SIGMOID) -> tuple[list[Array], Array]:
    """Each earlier layer's activations (m, s + 1), and the output layer's total input (m, K)."""
    activations = [A1]
    Z = np.matmul(A1, thetas[0].T, order="F")
    for theta in thetas[1:]:
        activations.append(with_bias(neuron.g(Z)))
        Z = np.matmul(activations[-1], theta.T, order="F")
    return activations, Z


def cross_entropy(Z: Array, Y: Array) -> float:
    """-y log(h) - (1 - y) log(1 - h) with h = g(z): summed over outputs, averaged over rows."""
    losses = np.maximum(Z, 0) - Y * Z + np.log1p(np.exp(-abs(Z)))
    return float(losses.sum(dtype=np.float64)) / len(Y)


def penalty(thetas: list[Array], lam: float, m: float) -> float:
    """lam / (2m) times the squared weights outside the bias columns."""
    return lam / (2 * m) * sum(float(np.sum(theta[:, 1:] ** 2)) for theta in thetas)


def cost_and_gradients(
    thetas: list[Array], A1: Array, Y: Array, lam: float, neuron: Neuron = SIGMOID
) -> tuple[float, list[Array]]:
    """J and its gradients, shaped like thetas. A1 is X with its bias column, Y is (m, K)."""
    m = len(Y)
    activations, Z = forward(thetas, A1, neuron)
    delta = squash(Z) - Y
    gradients: list[Array] = []
    for theta, A in zip(reversed(thetas), reversed(activations), strict=True):
        gradient = delta.T @ A / m
        gradient[:, 1:] += lam / m * theta[:, 1:]
        gradients.insert(0, gradient)
        if A is not A1:  # the inputs need no delta
            delta = np.matmul(delta, theta[:, 1:], order="F") * neuron.slope(A[:, 1:])
    return cross_entropy(Z, Y) + penalty(thetas, lam, m), gradients
