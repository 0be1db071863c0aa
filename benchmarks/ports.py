"""The exercise as people port it to NumPy. It shares no code with the package, so it is also the
judge of every contender's final cost."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, xlogy
from threadpoolctl import ThreadpoolController

Thetas = list[np.ndarray]
POOLS = ThreadpoolController()


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    start: Thetas
    lam: float
    target: float = 0.0  # stop at this cost

    @property
    def Y(self) -> np.ndarray:
        return np.eye(len(self.start[-1]))[self.y]


@contextmanager
def threads(numpy: int, scipy: int) -> Iterator[None]:
    """The wheels bring a pool each, and L-BFGS is often quickest with only SciPy's held to one."""
    own = [pool["filepath"] for pool in POOLS.info() if "scipy.libs" in pool["filepath"]]
    with POOLS.limit(limits=numpy), POOLS.select(filepath=own).limit(limits=scipy):
        yield


def vectorized(thetas: Thetas, A: np.ndarray, Y: np.ndarray, lam: float) -> tuple[float, Thetas]:
    """Cost and gradients. A is X with its bias column."""
    m, layers = len(A), [A]
    for theta in thetas[:-1]:
        layers.append(np.insert(expit(layers[-1] @ theta.T), 0, 1, axis=1))
    Z = layers[-1] @ thetas[-1].T
    H = expit(Z)
    J = -np.sum(xlogy(Y, H) + xlogy(1 - Y, expit(-Z)), dtype=float) / m
    delta, gradients = H - Y, []
    for theta, a in zip(thetas[::-1], layers[::-1], strict=True):
        J += lam / (2 * m) * np.sum(theta[:, 1:] ** 2)
        gradients.insert(0, (delta.T @ a + lam * np.insert(theta[:, 1:], 0, 0, axis=1)) / m)
        if a is not A:
            delta = (delta @ theta * a * (1 - a))[:, 1:]
    return J, gradients


def cost(thetas: Thetas, problem: Problem) -> float:
    doubles = [np.asarray(theta, float) for theta in thetas]
    return vectorized(doubles, np.insert(problem.X, 0, 1, axis=1), problem.Y, problem.lam)[0]


def matrices(vector: np.ndarray, like: Thetas) -> Thetas:
    pieces = np.split(vector, np.cumsum([theta.size for theta in like])[:-1])
    return [piece.reshape(theta.shape) for piece, theta in zip(pieces, like, strict=True)]


def train(problem: Problem, dtype: Any = float, method: str = "CG", most: int = 3000) -> Thetas:
    A, Y = np.insert(problem.X.astype(dtype), 0, 1, axis=1), problem.Y.astype(dtype)

    def objective(vector: np.ndarray) -> tuple[float, np.ndarray]:
        J, gradients = vectorized(matrices(vector.astype(dtype), problem.start), A, Y, problem.lam)
        return J, np.concatenate(gradients, axis=None, dtype=float)

    def stop(intermediate_result: Any) -> None:
        if intermediate_result.fun <= problem.target:
            raise StopIteration

    start = np.concatenate(problem.start, axis=None)
    result = minimize(objective, start, (), method, True, callback=stop, options={"maxiter": most})
    return matrices(result.x, problem.start)


def forward_cost(thetas: Thetas, X: np.ndarray, Y: np.ndarray, lam: float) -> float:
    H = X
    for theta in thetas:
        H = expit(theta[:, 0] + H @ theta[:, 1:].T)
    squares = sum(np.sum(theta[:, 1:] ** 2) for theta in thetas)
    return (lam / 2 * squares - np.sum(Y * np.log(H) + (1 - Y) * np.log(1 - H))) / len(X)


def per_example(thetas: Thetas, X: np.ndarray, Y: np.ndarray, lam: float) -> tuple[float, Thetas]:
    """The lectures' way: a vectorized cost, then backprop for one example at a time."""
    sums = [lam * np.insert(theta[:, 1:], 0, 0, axis=1) for theta in thetas]
    for a1, y in zip(np.insert(X, 0, 1, axis=1), Y, strict=True):
        z2 = thetas[0] @ a1
        a2 = np.append(1, expit(z2))
        delta3 = expit(thetas[1] @ a2) - y
        sums[0] += np.outer((delta3 @ thetas[1])[1:] * expit(z2) * (1 - expit(z2)), a1)
        sums[1] += np.outer(delta3, a2)
    return forward_cost(thetas, X, Y, lam), [total / len(X) for total in sums]


def check_every_weight(thetas: Thetas, X: np.ndarray, Y: np.ndarray, lam: float) -> np.ndarray:
    vector, slopes = np.concatenate(thetas, axis=None), []
    moving = matrices(vector, thetas)  # views, which follow the vector
    for i, original in enumerate(vector.tolist()):
        ends = []
        for vector[i] in (original + 1e-4, original - 1e-4):
            ends.append(forward_cost(moving, X, Y, lam))
        vector[i] = original
        slopes.append((ends[0] - ends[1]) / 2e-4)
    return np.array(slopes)
