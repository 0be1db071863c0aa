"""What each exercise computes, with a name on every step that a mistake can change."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from nncourse.exercises.variation import Variation
from nncourse.propagation import with_bias
from nncourse.support.inputs import Array
from nncourse.weights import shapes


def filled(matrix: Array, where: Any, value: float = 0) -> Array:
    matrix = matrix.copy()
    matrix[where] = value
    return matrix


def binary_threshold(at: Variation, z: Array) -> Array:
    return at("result", 1.0 * at("threshold", z >= 0, z))


def rectified_linear(at: Variation, z: Array) -> Array:
    return at("result", np.maximum(z, 0))


def g(at: Variation, z: Array, l: int | None = None) -> Array:
    e = np.exp(at("exponent", -z, layer=l))
    return at("fraction", 1 / (1 + e), e, layer=l)


def sigmoid(at: Variation, z: Array) -> Array:
    return at("result", g(at, z))


def sigmoid_gradient(at: Variation, z: Array) -> Array:
    a = g(at, z)
    return at("result", at("slope", a * (1 - a), z, a))


def template_update(at: Variation, W: Array, x: Array, label: int) -> Array:
    rows = np.eye(len(W))
    gain = rows[at("labels", label) % len(W)]
    loss = rows[np.argmax(at("voters", W, gain, x) @ x)]
    return W + at("update", np.outer(at("votes", gain - loss, gain), x))


def count_features(at: Variation, n: int, degree: int) -> int:
    return at("terms", math.comb(n + degree, degree), n, degree)


def forward(at: Variation, thetas: list[Array], X: Array) -> list[tuple[Array, Array, Array]]:
    """For each matrix: its inputs with the bias unit, its total inputs, and its outputs."""
    layers, outputs = [], X
    for l, theta in enumerate(thetas):
        A = at("bias_unit", with_bias(outputs), layer=l)
        Z = A @ theta.T
        outputs = at("activation", g(at, Z, l), Z, layer=l)
        layers.append((A, Z, outputs))
    return layers


def feedforward(at: Variation, thetas: list[Array], X: Array) -> Array:
    return at("result", forward(at, thetas, X)[-1][2])


def predict(at: Variation, thetas: list[Array], X: Array) -> Array:
    _, Z, H = forward(at, thetas, X)[-1]
    axis = at("axis", 1)
    return at("labels", at("choice", H.argmax(axis), Z, H, axis))


def predict_one_vs_all(at: Variation, all_theta: Array, X: Array) -> Array:
    return predict(at, [all_theta], X)


def one_hot(at: Variation, y: Array, num_classes: int) -> Array:
    return at("targets", np.eye(num_classes)[y])


def penalized(at: Variation, theta: Array, l: int) -> Array:
    return at("penalized", filled(theta, np.s_[:, 0]), theta, layer=l)


def penalty(at: Variation, term: Any, lam: float, m: int, K: int, l: int) -> Any:
    return at("penalty", at("factor", at("lam", lam) / m, layer=l) * term, m, K, layer=l)


def cost(at: Variation, thetas: list[Array], X: Array, Y: Array, lam: float) -> float:
    (m, K), rows = Y.shape, at("examples", slice(None))
    H, Y = forward(at, thetas, X)[-1][2][rows], Y[rows]
    yes, no = at("logarithm", -np.log(H)), at("logarithm", -np.log(1 - H))
    losses = at("losses", Y * yes + (1 - Y) * no, Y, H, yes, no)
    J = at("data", at("average", losses.sum() / m, m, K))
    Ws = [penalized(at, theta, l) for l, theta in enumerate(thetas)]
    squares = np.array([at("squares", np.vdot(W, W), W, layer=l) for l, W in enumerate(Ws)])
    return J + sum(penalty(at, s / 2, lam, m, K, l) for l, s in enumerate(at("totals", squares)))


def backprop(at: Variation, thetas: list[Array], X: Array, Y: Array, lam: float) -> list[Array]:
    (m, K), layers = Y.shape, forward(at, thetas, X)
    _, Z, H = layers[-1]
    delta = at("output_delta", H - Y, Z, H)
    gradients = []
    for l in reversed(range(len(thetas))):
        A, rows = layers[l][0], at("examples", slice(None), layer=l)
        mean = at("average", delta[rows].T @ A[rows] / m, m, K, layer=l)
        data = at("data_slope", mean, layer=l)
        pull = at("pull", penalized(at, thetas[l], l), layer=l)
        gradients.append(data + penalty(at, pull, lam, m, K, l))
        if l > 0:
            _, Z, a = layers[l - 1]
            a = at("stored_outputs", a, A, layer=l)
            slope = at("hidden_slope", at("slope", a * (1 - a), Z, a, layer=l - 1))
            blame = delta @ thetas[l]
            delta = at("hidden_delta", blame[:, 1:] * slope, blame, slope)
    return at("matrices", gradients[::-1])


def logistic_cost(at: Variation, theta: Array, X: Array, y: Array, lam: float) -> float:
    return cost(at, [theta[None]], X, y[:, None], lam)


def logistic_gradient(at: Variation, theta: Array, X: Array, y: Array, lam: float) -> Array:
    return backprop(at, [theta[None]], X, y[:, None], lam)[0][0]


def one_vs_all_gradient(at: Variation, all_theta: Array, X: Array, y: Array, lam: float) -> Array:
    """Zero where `all_theta` is the end of training, so it tells which cost was minimised."""
    m, K = len(X), len(all_theta)
    Y, A = one_hot(at, y, K), at("bias_unit", with_bias(X))
    data = (g(at, A @ all_theta.T) - Y).T @ A / m
    gradient = data + penalty(at, penalized(at, all_theta, 0), lam, m, K, 0)
    return gradient * (Y.sum(axis=0) > 0)[:, None]  # a class with no examples has no minimum


def unroll(at: Variation, thetas: list[Array]) -> Array:
    pieces = [theta.ravel(at("order", "F", layer=l)) for l, theta in enumerate(thetas)]
    vector, start = np.zeros(sum(map(len, pieces))), 0
    for piece in at("matrices", pieces):
        vector[start : start + len(piece)] = piece
        start = at("offset", start + len(piece))
    return vector


def reshape(at: Variation, vector: Array, layer_sizes: list[int]) -> list[Array]:
    thetas, start = [], 0
    for l, (rows, columns) in enumerate(shapes(layer_sizes)):
        piece = vector[start : start + rows * columns]
        thetas.append(piece.reshape(rows, columns, order=at("order", "F", layer=l)))
        start = at("offset", start + rows * columns)
    return at("matrices", thetas)


def numerical_gradient(
    at: Variation, f: Callable[[Array], float], theta: Array, epsilon: float
) -> Array:
    epsilon = at("epsilon", epsilon)
    steps = epsilon * np.eye(len(theta))  # row i moves entry i
    up, down = at("start", (theta, theta), np.cumsum(steps, axis=0) - steps)
    ahead, behind = at("sides", (1, 1))
    steps = at("steps", steps)
    pairs = zip(up + ahead * steps, down - behind * steps, strict=True)
    rises = np.array([f(plus) - f(minus) for plus, minus in pairs])
    return at("result", at("slopes", rises / at("span", 2 * epsilon, epsilon)))


def gradient_descent(
    at: Variation, gradient: Callable[[Array], Array], theta: Array, rate: float, iterations: int
) -> Array:
    for _ in range(iterations):
        theta = theta + at("descent", -rate * gradient(theta))
    return at("result", theta)
