"""Test inputs on which different mistakes give different results.

Weights are of order 1, and no two dimensions are equal, with or without the bias.
"""

from collections.abc import Sequence

import numpy as np

from nncourse.exercises.running import Args
from nncourse.support.inputs import Array
from nncourse.weights import shapes

SMALL, OTHER, DIGITS = [5, 8, 3], [2, 6, 4], [400, 25, 10]
WIDE = [[403, 2, 5], [3, 27, 12]]  # beyond the reach of a slice such as [1:401] or [:10]
DEEP = [[4, 7, 2, 9, 6], [5, 3, 7, 2], [6, 3]]
Z = np.array([-2.5, -1, -0.3, 0, 0.2, 0.7, 1, 3, -1e-3, 1e-3, -9, 12])


def weights(sizes: Sequence[int], seed: int = 0) -> list[Array]:
    rng = np.random.default_rng([seed, *sizes])
    return [rng.uniform(0.2, 1.2, s) * rng.choice([-1, 1], s) for s in shapes(sizes)]


def examples(m: int, n: int, seed: int = 0) -> Array:
    return np.random.default_rng([seed, m, n]).normal(0, 2 / np.sqrt(n), (m, n))


def labels(m: int, K: int, seed: int = 0) -> Array:
    return np.random.default_rng([seed, m, K]).permutation(m) % K


def network(sizes: Sequence[int], m: int, lam: float, seed: int = 0) -> Args:
    """thetas, X, Y, lam"""
    Y = np.eye(sizes[-1])[labels(m, sizes[-1], seed)]
    return weights(sizes, seed), examples(m, sizes[0], seed), Y, lam


def networks(sizes: Sequence[int], m: int, lam: float) -> list[Args]:
    """A stage. In its last case every z is in (0, 1), so a cost without a sigmoid is not NaN."""
    *plain, (thetas, X, Y, _) = (network(sizes, m, lam, seed) for seed in range(3))
    return [*plain, ([abs(t) / t.shape[1] / 1.3 for t in thetas], abs(X) / abs(X).max(), Y, lam)]


def logistic(case: Args) -> Args:
    """theta, X, y, lam: the first neuron of a network's case, with the first class as target."""
    thetas, X, Y, lam = case
    return thetas[0][0].copy(), X, Y[:, 0].astype(int), lam


def classifier(sizes: Sequence[int], seed: int = 0) -> Args:
    """thetas, X: with the outputs levelled, so that a small error changes some label."""
    thetas, X = weights(sizes, seed), 2 * examples(53, sizes[0], seed)
    for theta in thetas[1:]:
        theta[:, 1:] -= theta[:, 1:].mean(axis=1, keepdims=True)
        theta[:, 1:] *= 2
        theta[:, 0] /= 2
    return thetas, X


def template(K: int, n: int, seed: int) -> list[Args]:
    """W, x, label: each label in turn. x is large, so adding it first would change the guess."""
    W, x = weights([n - 1, K], seed)[0], 4 * examples(1, n, seed)[0]
    return [(W, x, label) for label in range(K)]


def clusters(n: int, K: int) -> Args:
    """X, y, K, lam: quick for any optimizer, yet a wrong penalty costs well over the limit."""
    y = np.concatenate([labels(4 * K, K), np.zeros(7 * K, int), np.ones(2 * K, int)])
    X = 1.8 * np.eye(K, n)[y] + 0.25 * examples(len(y), n)
    return X - X.mean(axis=0), y, K, 0.2 * len(y) // 1


def bumpy(theta: Array) -> float:
    """Far from quadratic, and each slope depends on every entry."""
    return float(np.sum(np.sin(theta) * np.arange(1, len(theta) + 1)) + np.exp(np.mean(theta)) ** 2)


def bowl_gradient(theta: Array) -> Array:
    return np.tanh(theta - 1) + 0.3 * theta + 0.1 * np.sum(theta)
