"""Right answers as learners write them, in two styles: with matrices, and with loops."""

import itertools
import linecache
import math

import numpy as np

import nncourse as nc
from nncourse.checker.grading import grade
from nncourse.exercises import EXERCISES

MATRICES = {
    "binary_threshold": "def binary_threshold(z):\n    return (z >= 0).astype(int)",
    "rectified_linear": "def rectified_linear(z):\n    return z * (z > 0)",
    "sigmoid": "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))",
    "sigmoid_gradient": """
def sigmoid_gradient(z):
    g = 1 / (1 + np.exp(-z))
    return g * (1 - g)""",
    "template_update": """
def template_update(W, x, label):
    guess = np.argmax(W @ x)
    new = W.copy()
    new[label] += x
    new[guess] -= x
    return new""",
    "count_features": "def count_features(n, degree):\n    return math.comb(n + degree, degree)",
    "logistic_cost": """
def logistic_cost(theta, X, y, lam):
    m = len(y)
    X = np.c_[np.ones(m), X]
    h = nc.sigmoid(X @ theta)
    J = np.sum(-y * np.log(h) - (1 - y) * np.log(1 - h)) / m
    return J + lam / (2 * m) * np.sum(theta[1:] ** 2)""",
    "logistic_gradient": """
def logistic_gradient(theta, X, y, lam):
    m = len(y)
    X = np.c_[np.ones(m), X]
    h = nc.sigmoid(X @ theta)
    temp = theta.copy()
    temp[0] = 0
    return X.T @ (h - y) / m + lam / m * temp""",
    "one_vs_all": """
def one_vs_all(X, y, num_classes, lam):
    from scipy.optimize import minimize
    rows = []
    for k in range(num_classes):
        start, args = np.zeros(X.shape[1] + 1), (X, y == k, lam)
        rows.append(minimize(nc.logistic_cost, start, args, "CG", nc.logistic_gradient).x)
    return np.array(rows)""",
    "predict_one_vs_all": """
def predict_one_vs_all(all_theta, X):
    scores = np.c_[np.ones(len(X)), X] @ all_theta.T
    return np.argmax(scores, axis=1)""",
    "xnor_weights": """
def xnor_weights():
    first, second = np.array([[-30, 20, 20], [10, -20, -20]]), np.array([[-10, 20, 20]])
    return [first, second]""",
    "feedforward": """
def feedforward(thetas, X):
    T1, T2 = thetas
    A2 = nc.sigmoid(np.c_[np.ones(len(X)), X] @ T1.T)
    Z3 = np.c_[np.ones(len(X)), A2] @ T2.T
    return nc.sigmoid(Z3)""",
    "predict": """
def predict(thetas, X):
    T1, T2 = thetas
    A2 = nc.sigmoid(np.c_[np.ones(len(X)), X] @ T1.T)
    Z3 = np.c_[np.ones(len(X)), A2] @ T2.T
    return np.argmax(Z3, axis=1)""",
    "one_hot": "def one_hot(y, num_classes):\n    return np.eye(num_classes)[y]",
    "cost": """
def cost(thetas, X, Y, lam):
    T1, T2 = thetas
    m = len(X)
    A2 = nc.sigmoid(np.c_[np.ones(m), X] @ T1.T)
    H = nc.sigmoid(np.c_[np.ones(m), A2] @ T2.T)
    J = np.sum(-Y * np.log(H) - (1 - Y) * np.log(1 - H)) / m
    return J + lam / (2 * m) * (np.sum(T1[:, 1:] ** 2) + np.sum(T2[:, 1:] ** 2))""",
    "backprop": """
def backprop(thetas, X, Y, lam):
    T1, T2 = thetas
    m = len(X)
    A1 = np.c_[np.ones(m), X]
    Z2 = A1 @ T1.T
    A2 = np.c_[np.ones(m), nc.sigmoid(Z2)]
    H = nc.sigmoid(A2 @ T2.T)
    d3 = H - Y
    d2 = (d3 @ T2)[:, 1:] * nc.sigmoid_gradient(Z2)
    R1, R2 = T1.copy(), T2.copy()
    R1[:, 0] = 0
    R2[:, 0] = 0
    G1 = d2.T @ A1 / m + lam / m * R1
    G2 = d3.T @ A2 / m + lam / m * R2
    return G1, G2""",
    "unroll": "def unroll(thetas):\n    return np.hstack([t.flatten('F') for t in thetas])",
    "reshape": """
def reshape(vector, layer_sizes):
    n, h, K = layer_sizes
    T1 = vector[: h * (n + 1)].reshape((h, n + 1), order='F')
    T2 = vector[h * (n + 1) :].reshape((K, h + 1), order='F')
    return [T1, T2]""",
    "numerical_gradient": """
def numerical_gradient(f, theta, epsilon):
    E = epsilon * np.eye(len(theta))
    return np.array([f(theta + e) - f(theta - e) for e in E]) / (2 * epsilon)""",
    "random_weights": """
def random_weights(layer_sizes, init_epsilon):
    shapes = [(b, a + 1) for a, b in zip(layer_sizes, layer_sizes[1:])]
    return [np.random.rand(*s) * 2 * init_epsilon - init_epsilon for s in shapes]""",
    "gradient_descent": """
def gradient_descent(gradient, theta, learning_rate, iterations):
    for _ in range(iterations):
        theta = theta - learning_rate * gradient(theta)
    return theta""",
}

NEURON = """
def {}(z):
    out = np.zeros(z.shape)
    for i, v in np.ndenumerate(z):
        out[i] = {}
    return out"""
FORWARD = """
    rows = []
    for a in X:
        for theta in thetas:
            z = theta @ np.append(1, a)
            a = 1 / (1 + np.exp(-z))
"""
LOOPS = {
    "binary_threshold": NEURON.format("binary_threshold", "1 if v >= 0 else 0"),
    "rectified_linear": NEURON.format("rectified_linear", "max(0, v)"),
    "sigmoid": NEURON.format("sigmoid", "1 / (1 + math.exp(-v))"),
    "sigmoid_gradient": NEURON.format("sigmoid_gradient", "nc.sigmoid(v) * (1 - nc.sigmoid(v))"),
    "template_update": """
def template_update(W, x, label):
    guess = max(range(len(W)), key=lambda k: W[k].dot(x))
    return [W[k] + x * (k == label) - x * (k == guess) for k in range(len(W))]""",
    "count_features": """
def count_features(n, degree):
    terms = itertools.combinations_with_replacement
    return sum(len(list(terms(range(n), d))) for d in range(degree + 1))""",
    "logistic_cost": """
def logistic_cost(theta, X, y, lam):
    J = 0
    for x, t in zip(X, y):
        h = 1 / (1 + math.exp(-theta.dot(np.append(1, x))))
        J += -math.log(h) if t else -math.log(1 - h)
    return (J + lam / 2 * sum(w * w for w in theta[1:])) / len(X)""",
    "logistic_gradient": """
def logistic_gradient(theta, X, y, lam):
    grad = np.zeros(len(theta))
    for x, t in zip(X, y):
        a = np.append(1, x)
        grad += (nc.sigmoid(theta @ a) - t) * a
    for j in range(1, len(theta)):
        grad[j] += lam * theta[j]
    return grad / len(X)""",
    "one_vs_all": """
def one_vs_all(X, y, num_classes, lam):
    A = np.c_[np.ones(len(X)), X]
    W = np.zeros((num_classes, A.shape[1]))
    for k in range(num_classes):
        for _ in range(300):
            h = 1 / (1 + np.exp(-A @ W[k]))
            W[k] -= 0.5 * (A.T @ (h - (y == k)) + lam * np.r_[0, W[k, 1:]]) / len(X)
    return W""",
    "predict_one_vs_all": """
def predict_one_vs_all(all_theta, X):
    return [np.argmax([nc.sigmoid(t[0] + t[1:] @ x) for t in all_theta]) for x in X]""",
    "xnor_weights": """
def xnor_weights():
    return [[[-5, 10, -10], [-5, -10, 10]], [[5, -10, -10]]]""",
    "feedforward": f"def feedforward(thetas, X):{FORWARD}        rows.append(a)\n    return rows",
    "predict": f"def predict(thetas, X):{FORWARD}        rows.append(a.argmax())\n    return rows",
    "one_hot": """
def one_hot(y, num_classes):
    return [[label == k for k in range(num_classes)] for label in y]""",
    "cost": """
def cost(thetas, X, Y, lam):
    J = 0
    for a, y in zip(X, Y):
        for theta in thetas:
            z = theta @ np.append(1, a)
            a = 1 / (1 + np.exp(-z))
        J += -y @ np.log(a) - (1 - y) @ np.log(1 - a)
    P = 0
    for theta in thetas:
        P += np.square(theta[:, 1:]).sum()
    return J / len(X) + 0.5 * lam * P / len(X)""",
    "backprop": """
def backprop(thetas, X, Y, lam):
    D = [np.zeros_like(t) for t in thetas]
    for a, y in zip(X, Y):
        As = []
        for t in thetas:
            As.append(np.append(1, a))
            a = 1 / (1 + np.exp(-t @ As[-1]))
        d = a - y
        for l in range(len(thetas) - 1, -1, -1):
            D[l] += np.outer(d, As[l])
            d = (thetas[l].T @ d * As[l] * (1 - As[l]))[1:]
    for l, t in enumerate(thetas):
        D[l][:, 1:] += lam * t[:, 1:]
    return [g / len(X) for g in D]""",
    "unroll": """
def unroll(thetas):
    return [w for theta in thetas for line in theta.T for w in line]""",
    "reshape": """
def reshape(vector, layer_sizes):
    out, used = [], 0
    for a, b in zip(layer_sizes, layer_sizes[1:]):
        out.append(vector[used : used + b * (a + 1)].reshape(a + 1, b).T)
        used += b * (a + 1)
    return out""",
    "numerical_gradient": """
def numerical_gradient(f, theta, epsilon):
    t = theta.copy()
    grad = np.zeros_like(t)
    for i in range(t.size):
        t[i] += epsilon
        up = f(t)
        t[i] -= 2 * epsilon
        down = f(t)
        t[i] += epsilon  # back
        grad[i] = (up - down) / 2 / epsilon
    return grad""",
    "random_weights": """
def random_weights(layer_sizes, init_epsilon):
    rng, out = np.random.default_rng(), []
    for a, b in zip(layer_sizes, layer_sizes[1:]):
        out.append([rng.uniform(-init_epsilon, init_epsilon, a + 1) for _ in range(b)])
    return out""",
    "gradient_descent": """
def gradient_descent(gradient, theta, learning_rate, iterations):
    t = theta.copy()
    while iterations > 0:
        t -= learning_rate * gradient(t)
        iterations -= 1
    return t""",
}
STYLES = {"matrices": MATRICES, "loops": LOOPS}
cells = itertools.count()


def define(name, source):
    """Run `source` as a notebook would run a cell, and return its function `name`."""
    filename = f"<cell {next(cells)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    names = {other: e.worked for other, e in EXERCISES.items() if not e.by_hand}
    names |= {"__name__": "__main__", "np": np, "nc": nc, "math": math, "itertools": itertools}
    exec(compile(source, filename, "exec"), names)
    return names[name]


def verdict_on(name, source):
    """The verdict by name alone: tests/checker tries the search for the line, which is slower."""
    return grade(EXERCISES[name], define(name, source), locate=False)


def edited(style, name, *edits):
    """The right answer with each (old, new) replaced."""
    source = STYLES[style][name]
    for old, new in edits:
        assert old in source, old
        source = source.replace(old, new)
    return define(name, source)
