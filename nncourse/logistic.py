"""Logistic regression, which is a network with no hidden layer."""

from __future__ import annotations

from numpy.typing import ArrayLike

from nncourse import network
from nncourse.support import inputs
from nncourse.support.inputs import Array


def as_network(theta: ArrayLike, X: ArrayLike, y: ArrayLike) -> tuple[list[Array], Array, Array]:
    """Return the thetas, X and targets of the network with one output that this problem is."""
    inputs.check_paired(X, y)
    theta, X = inputs.as_vector(theta, "theta"), inputs.as_examples(X)
    return [theta.reshape(1, -1)], X, inputs.as_labels(y, 2, len(X))


def logistic_cost(theta: ArrayLike, X: ArrayLike, y: ArrayLike, lam: float) -> float:
    """Return the regularized cost. theta is (n + 1,), X is (m, n), and y is (m,) of 0s and 1s."""
    return network.cost(*as_network(theta, X, y), lam)


def logistic_gradient(theta: ArrayLike, X: ArrayLike, y: ArrayLike, lam: float) -> Array:
    """Return the gradient of `logistic_cost`, (n + 1,)."""
    (gradient,) = network.backprop(*as_network(theta, X, y), lam)
    return gradient.ravel()


def predict_one_vs_all(all_theta: ArrayLike, X: ArrayLike) -> Array:
    """Label each example with the class whose classifier is the most confident, (m,)."""
    all_theta = inputs.as_finite(all_theta, "all_theta")
    if all_theta.ndim != 2:
        raise ValueError(f"all_theta should have shape (K, n + 1), not {all_theta.shape}.")
    return network.predict([all_theta], X)
