"""The worked solutions. `solution` prints their source, which may use only `np` and `nc`."""

from collections.abc import Callable

import numpy as np

import nncourse as nc
from nncourse.support.inputs import Array


def binary_threshold(z: Array) -> Array:
    """1 where z >= 0, and 0 elsewhere."""
    return np.where(z >= 0, 1, 0)


def rectified_linear(z: Array) -> Array:
    """z where it is positive, and 0 elsewhere."""
    return np.maximum(z, 0)


def sigmoid(z: Array) -> Array:
    """Each entry of z, squashed to between 0 and 1."""
    return 1 / (1 + np.exp(-z))


def sigmoid_gradient(z: Array) -> Array:
    """The slope of the sigmoid at each entry of z."""
    a = nc.sigmoid(z)
    return a * (1 - a)


def template_update(W: Array, x: Array, label: int) -> Array:
    """W (K, n) after learning from one example x (n,)."""
    guess = np.argmax(W @ x)
    W = W.copy()  # the caller's W stays as it was
    W[label] += x
    W[guess] -= x  # after a right guess, the two changes cancel
    return W


def count_features(n: int, degree: int) -> int:
    """The number of terms in n inputs, from the constant up to this degree."""
    from math import comb

    # A term is `degree` picks, with repeats, from the n inputs and the number 1.
    return comb(n + degree, degree)


def logistic_cost(theta: Array, X: Array, y: Array, lam: float) -> float:
    """theta is (n + 1,), X is (m, n), and y is (m,) of 0s and 1s."""
    m = len(X)
    h = nc.sigmoid(theta[0] + X @ theta[1:])
    losses = -(y * np.log(h) + (1 - y) * np.log(1 - h))
    return np.sum(losses) / m + lam / (2 * m) * np.sum(theta[1:] ** 2)


def logistic_gradient(theta: Array, X: Array, y: Array, lam: float) -> Array:
    """The gradient of the logistic cost, (n + 1,)."""
    m = len(X)
    A = np.column_stack([np.ones(m), X])  # (m, n + 1)
    gradient = A.T @ (nc.sigmoid(A @ theta) - y) / m
    gradient[1:] += lam / m * theta[1:]  # the bias is not penalized
    return gradient


def one_vs_all(X: Array, y: Array, num_classes: int, lam: float) -> Array:
    """all_theta (K, n + 1), where row k tells class k from the rest."""
    from scipy.optimize import minimize

    all_theta = np.zeros((num_classes, X.shape[1] + 1))
    for k in range(num_classes):
        is_k = np.where(y == k, 1, 0)
        all_theta[k] = minimize(
            nc.logistic_cost,
            all_theta[k],
            args=(X, is_k, lam),
            jac=nc.logistic_gradient,
            method="L-BFGS-B",
        ).x
    return all_theta


def predict_one_vs_all(all_theta: Array, X: Array) -> Array:
    """The label (m,) of each example's most confident classifier."""
    Z = np.column_stack([np.ones(len(X)), X]) @ all_theta.T  # (m, K)
    return np.argmax(Z, axis=1)  # the sigmoid would not change which is largest


def xnor_weights() -> list[Array]:
    """A network that answers 1 when its two inputs are equal."""
    both = [-30, 20, 20]
    neither = [10, -20, -20]
    either = [-10, 20, 20]  # its inputs are the two neurons above
    return [np.array([both, neither]), np.array([either])]


def feedforward(thetas: list[Array], X: Array) -> Array:
    """h(x) for every example, (m, K)."""
    A = X
    for theta in thetas:
        A = np.column_stack([np.ones(len(A)), A])  # the bias unit
        A = nc.sigmoid(A @ theta.T)
    return A


def predict(thetas: list[Array], X: Array) -> Array:
    """The label (m,) of each example's largest output."""
    return np.argmax(nc.feedforward(thetas, X), axis=1)


def one_hot(y: Array, num_classes: int) -> Array:
    """Labels (m,) -> targets (m, K)."""
    Y = np.zeros((len(y), num_classes))
    for i, label in enumerate(y):
        Y[i, label] = 1
    return Y


def cost(thetas: list[Array], X: Array, Y: Array, lam: float) -> float:
    """The average cross-entropy, plus the penalty. X is (m, n) and Y is (m, K)."""
    m = len(X)
    H = nc.feedforward(thetas, X)
    losses = -(Y * np.log(H) + (1 - Y) * np.log(1 - H))  # (m, K)
    squares = sum(np.sum(theta[:, 1:] ** 2) for theta in thetas)  # without the biases
    return np.sum(losses) / m + lam / (2 * m) * squares


def backprop(thetas: list[Array], X: Array, Y: Array, lam: float) -> list[Array]:
    """The gradient of the cost for each matrix, shaped like thetas."""
    m = len(X)

    # Forward: remember what goes into each matrix.
    inputs, A = [], X
    for theta in thetas:
        inputs.append(np.column_stack([np.ones(m), A]))
        A = nc.sigmoid(inputs[-1] @ theta.T)

    # Backward: delta has a row for each example and a column for each neuron.
    delta = A - Y
    gradients = []
    for l in reversed(range(len(thetas))):
        gradient = delta.T @ inputs[l] / m
        gradient[:, 1:] += lam / m * thetas[l][:, 1:]
        gradients.append(gradient)
        if l > 0:
            A = inputs[l][:, 1:]  # the bias unit has no delta
            delta = (delta @ thetas[l][:, 1:]) * A * (1 - A)
    return gradients[::-1]


def unroll(thetas: list[Array]) -> Array:
    """All the weights in one vector, column by column."""
    return np.concatenate([theta.ravel(order="F") for theta in thetas])


def reshape(vector: Array, layer_sizes: list[int]) -> list[Array]:
    """The matrices that were unrolled into this vector."""
    thetas, start = [], 0
    for l in range(len(layer_sizes) - 1):
        rows, columns = layer_sizes[l + 1], layer_sizes[l] + 1
        end = start + rows * columns
        thetas.append(vector[start:end].reshape(rows, columns, order="F"))
        start = end
    return thetas


def numerical_gradient(f: Callable[[Array], float], theta: Array, epsilon: float) -> Array:
    """The slope of f along each entry of the vector theta."""
    gradient = np.zeros(len(theta))
    for i in range(len(theta)):
        step = np.zeros(len(theta))
        step[i] = epsilon
        gradient[i] = (f(theta + step) - f(theta - step)) / (2 * epsilon)
    return gradient


def random_weights(layer_sizes: list[int], init_epsilon: float) -> list[Array]:
    """Matrices drawn uniformly from -init_epsilon to init_epsilon."""
    rng = np.random.default_rng()
    thetas = []
    for l in range(len(layer_sizes) - 1):
        shape = (layer_sizes[l + 1], layer_sizes[l] + 1)
        thetas.append(rng.uniform(-init_epsilon, init_epsilon, shape))
    return thetas


def gradient_descent(
    gradient: Callable[[Array], Array], theta: Array, learning_rate: float, iterations: int
) -> Array:
    """theta after this many steps downhill."""
    for _ in range(iterations):
        theta = theta - learning_rate * gradient(theta)  # -= would change the caller's theta
    return theta
