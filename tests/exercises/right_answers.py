"""A right answer to every exercise, in each of three styles. They are model-written.

`RIGHT[style][name]` is the code of a cell, without its `check`. It needs only `np` and `nc`.
"matrices" and "loops" are tidy. "untidy" has column vectors, helpers, leftover lines, and results
of other types than the worked solution's. An exercise that a lesson gives too much data for a loop
has none in any style.
"""

import re
import textwrap

from exercises.answers import LOOPS, MATRICES

from nncourse.exercises import EXERCISES

IMPORTS = {
    "math.": "import math",
    "itertools.": "import itertools",
    "patches(": "from nncourse.convolution import patches",
}

# Each body follows the line `## name`. That of a problem by hand is its value.
MORE_MATRICES = """
## row_totals
return np.sum(A, 1)
## centre_columns
return A - np.mean(A, axis=0, keepdims=True)
## row_shares
return A / np.sum(A, 1)[:, None]
## weighted_sums
return np.dot(X, np.transpose(W))
## zero_first_column
return np.hstack([np.zeros((len(A), 1)), A[:, 1:]])
## error_slopes
return 2 * (w * x + b - y) * np.array([x, 1])
## weights_by_hand
75
## output_by_hand
0.524
## cost_by_hand
0.892
## penalty_by_hand
2.85
## delta_by_hand
0.16
## slope_by_hand
34
## fork_by_hand
17
## output_delta
return 1 / (1 + np.exp(-z)) - y
## hidden_delta
return (delta @ theta)[1:] * nc.sigmoid_gradient(z)
## example_gradients
T1, T2 = thetas
a1 = np.r_[1, x]
a2 = np.r_[1, nc.sigmoid(T1 @ a1)]
d3 = nc.sigmoid(T2 @ a2) - y
d2 = (T2.T @ d3 * a2 * (1 - a2))[1:]
return d2[:, None] * a1, d3[:, None] * a2
## backprop_loop
T1, T2 = thetas
G1, G2 = lam * T1, lam * T2
G1[:, 0] = G2[:, 0] = 0
for x, y in zip(X, Y):
    a1 = np.r_[1, x]
    a2 = np.r_[1, 1 / (1 + np.exp(-T1 @ a1))]
    d3 = 1 / (1 + np.exp(-T2 @ a2)) - y
    G1 += np.outer((d3 @ T2 * a2 * (1 - a2))[1:], a1)
    G2 += np.outer(d3, a2)
return [G1 / len(X), G2 / len(X)]
## relu_feedforward
T1, T2 = thetas
hidden = np.maximum(0, T1[:, 0] + X @ T1[:, 1:].T)
return nc.sigmoid(T2[:, 0] + hidden @ T2[:, 1:].T)
## relu_backprop
T1, T2 = thetas
A1 = nc.with_bias(X)
A2 = nc.with_bias((A1 @ T1.T).clip(0))
D3 = nc.sigmoid(A2 @ T2.T) - Y
D2 = np.where(A2 > 0, D3 @ T2, 0)[:, 1:]
G1, G2 = D2.T @ A1, D3.T @ A2
G1[:, 1:] += lam * T1[:, 1:]
G2[:, 1:] += lam * T2[:, 1:]
return [G1 / len(X), G2 / len(X)]
## momentum_step
v = velocity * momentum - gradient * learning_rate
return theta + v, v
## minibatch_epoch
for k in range(math.ceil(len(X) / size)):
    rows = slice(k * size, (k + 1) * size)
    velocity = momentum * velocity - learning_rate * gradient(theta, X[rows], Y[rows])
    theta = theta + velocity
return theta, velocity
## sweep
for node in nodes[::-1]:
    for source, rule in node.inputs:
        source.delta += rule(node.delta)
## unbroadcast
padded = (1,) * (delta.ndim - len(shape)) + tuple(shape)
axes = tuple(i for i, n in enumerate(padded) if n == 1)
return delta.sum(axis=axes).reshape(shape)
## left_delta
return np.dot(delta, B.T)
## right_delta
return (delta.T @ A).T
## softmax
return np.exp(Z - np.logaddexp.reduce(1.0 * Z, 1, keepdims=True))
## convolve_loop
windows = np.lib.stride_tricks.sliding_window_view(image, weights.shape)
return (windows * weights).sum(axis=(2, 3))
## convolve
(m, h, w, c), k = images.shape, filters.shape[1]
W = filters.reshape(len(filters), -1)
return (patches(images, k) @ W.T).reshape((m, h - k + 1, w - k + 1, -1))
## max_pool
m, h, w, c = maps.shape
return maps.reshape(m, h // 2, 2, w // 2, 2, c).max(axis=4).max(axis=2)
"""
MORE_LOOPS = """
## row_totals
return [sum(row) for row in A]
## centre_columns
return np.array([row - sum(A) / len(A) for row in A])
## row_shares
return [[entry / sum(row) for entry in row] for row in A]
## weighted_sums
return [[sum(x * w) for w in W] for x in X]
## zero_first_column
B = np.array(A)
for row in B:
    row[0] = 0
return B
## error_slopes
return [2 * (w * x + b - y) * rate for rate in (x, 1)]
## weights_by_hand
8 * 6 + 3 * 9
## output_by_hand
1 / (1 + np.exp(-2 * 0.0474))
## cost_by_hand
-np.log(0.8 * 0.7 * 0.6 * 0.5) / 2
## penalty_by_hand
3 / 20 * 19
## delta_by_hand
(0.6 + 0.4) * 0.8 * 0.2
## slope_by_hand
2.5**4 - 1.5**4
## fork_by_hand
2 * 6 + 5
## output_delta
return [1 / (1 + math.exp(-total)) - target for total, target in zip(z, y)]
## hidden_delta
out = np.zeros(len(z))
for j in range(len(z)):
    a = 1 / (1 + math.exp(-z[j]))
    out[j] = theta[:, j + 1].dot(delta) * a * (1 - a)
return out
## example_gradients
inputs, a = [], x
for theta in thetas:
    inputs.append(np.append(1, a))
    a = 1 / (1 + np.exp(-theta @ inputs[-1]))
gradients, d = [], a - y
for theta, a in zip(thetas[::-1], inputs[::-1]):
    gradients.insert(0, np.outer(d, a))
    d = (d @ theta * a * (1 - a))[1:]
return gradients
## relu_feedforward
for theta in thetas:
    Z = np.insert(X, 0, 1, axis=1) @ theta.T
    X = Z * (Z > 0)
return 1 / (1 + np.exp(-Z))
## relu_backprop
T1, T2 = thetas
G1, G2 = lam * T1, lam * T2
G1[:, 0] = G2[:, 0] = 0
for x, y in zip(X, Y):
    z = T1 @ np.append(1, x)
    a = np.append(1, z.clip(0))
    d3 = 1 / (1 + np.exp(-T2 @ a)) - y
    G1 += np.outer(d3 @ T2[:, 1:] * (z >= 0), np.append(1, x))
    G2 += np.outer(d3, a)
return [G1 / len(X), G2 / len(X)]
## momentum_step
theta, velocity = theta.copy(), velocity.copy()
velocity *= momentum
velocity -= learning_rate * gradient
theta += velocity
return [theta, velocity]
## minibatch_epoch
while len(X):
    velocity = momentum * velocity - learning_rate * gradient(theta, X[:size], Y[:size])
    theta, X, Y = theta + velocity, X[size:], Y[size:]
return theta, velocity
## sweep
order, seen = [], set()
def visit(node):
    if node not in seen:
        seen.add(node)
        for source, _ in node.inputs:
            visit(source)
        order.append(node)
visit(nodes[-1])
while order:
    node = order.pop()
    for source, rule in node.inputs:
        source.delta = source.delta + rule(node.delta)
## unbroadcast
for _ in range(delta.ndim - len(shape)):
    delta = delta.sum(0)
for axis, n in enumerate(shape):
    if n != delta.shape[axis]:
        delta = delta.sum(axis, keepdims=True)
return delta
## softmax
rows = []
for z in Z:
    e = np.exp(z - z.max())
    rows.append(e / e.sum())
return np.array(rows)
## convolve_loop
k = len(weights)
M = np.zeros((image.shape[0] - k + 1, image.shape[1] - k + 1))
for i, j, u, v in np.ndindex(*M.shape, k, k):
    M[i, j] += weights[u, v] * image[i + u, j + v]
return M
"""
UNTIDY = """
## row_totals
totals = A @ np.ones((A.shape[1], 1))
return totals.ravel()
## centre_columns
B = A.astype(float)
B -= B.sum(0) / B.shape[0]
return B.tolist()
## row_shares
return (A.T / A.T.sum(0)).T
## weighted_sums
return np.matrix(X) * np.matrix(W).T
## zero_first_column
return A * (np.arange(A.shape[1]) > 0)
## error_slopes
J = (w * x + b - y) ** 2
return 2 * x * (w * x + b - y), 2 * (w * x + b - y)
## binary_threshold
return z >= 0
## rectified_linear
return (z + abs(z)) / 2
## sigmoid
return (1 + np.tanh(z / 2)) / 2
## sigmoid_gradient
return np.exp(-z) / (1 + np.exp(-z)) ** 2
## template_update
votes = (W @ x.reshape(-1, 1)).ravel()
guess = np.argsort(votes, kind="stable")[-1]
if guess == label:
    return W
I = np.eye(len(W))
return W + np.outer(I[label] - I[guess], x)
## count_features
from scipy.special import comb
return comb(n + degree, degree)
## logistic_cost
m = X.shape[0]
theta, y = theta.reshape(-1, 1), y.reshape(-1, 1)
h = 1 / (1 + np.exp(-np.hstack([np.ones((m, 1)), X]) @ theta))
h = np.clip(h, 1e-12, 1 - 1e-12)
J = -(y.T @ np.log(h) + (1 - y).T @ np.log(1 - h)) / m + lam / 2 / m * theta[1:].T @ theta[1:]
return J.item()
## logistic_gradient
errors = nc.sigmoid(theta[0] + X @ theta[1:]) - y
return [errors.mean(), *(errors @ X + lam * theta[1:]) / len(y)]
## one_vs_all
from scipy.optimize import fmin_l_bfgs_b as fmin
def train(k):
    start = np.zeros(X.shape[1] + 1)
    return fmin(nc.logistic_cost, start, nc.logistic_gradient, (X, 1 * (y == k), lam))[0]
return [train(k) for k in range(num_classes)]
## predict_one_vs_all
scores = all_theta[:, 1:] @ X.T + all_theta[:, :1]
return scores.argmax(0).astype(float)
## weights_by_hand
75.0
## output_by_hand
0.523
## xnor_weights
return [[-10, 20, 20], [30, -20, -20]], [[30, -20, -20]]
## feedforward
a = X.T
for Theta in thetas:
    a = nc.sigmoid(Theta @ np.vstack([np.ones((1, a.shape[1])), a]))
return a.T
## predict
return tuple(np.argsort(-nc.feedforward(thetas, X), axis=1)[:, 0])
## one_hot
return y[:, None] == np.arange(num_classes)
## cost_by_hand
0.8919
## cost
H = nc.feedforward(thetas, X)
charges = -np.log(np.where(Y == 1, H, 1 - H) + 1e-10)
squares = sum(np.linalg.norm(t[:, 1:]) ** 2 for t in thetas)
return np.array(charges.sum(1).mean() + lam * squares / 2 / len(Y))
## output_delta
a = nc.sigmoid(z)
return (-y / a + (1 - y) / (1 - a)) * a * (1 - a)
## hidden_delta
column = theta.T @ delta.reshape(-1, 1)
return list(column[1:, 0] * nc.sigmoid(z) * nc.sigmoid(-z))
## example_gradients
Theta1, Theta2 = thetas
a1 = np.vstack([[1], x[:, None]])
a2 = np.vstack([[1], nc.sigmoid(Theta1 @ a1)])
d3 = nc.sigmoid(Theta2 @ a2) - y[:, None]
d2 = Theta2.T @ d3 * a2 * (1 - a2)
return d2[1:] @ a1.T, d3 @ a2.T
## backprop
def ones_on_top(a):
    return np.vstack([np.ones((1, a.shape[1])), a])
Theta1, Theta2 = thetas
a1 = ones_on_top(X.T)
a2 = ones_on_top(nc.sigmoid(Theta1 @ a1))
d3 = nc.sigmoid(Theta2 @ a2) - Y.T
d2 = (Theta2.T @ d3 * a2 * (1 - a2))[1:]
grads = [d2 @ a1.T, d3 @ a2.T]
return tuple((G + lam * T * (np.arange(T.shape[1]) > 0)) / len(X) for G, T in zip(grads, thetas))
## unroll
return np.vstack([t.T.reshape(-1, 1) for t in thetas]).squeeze()
## reshape
shapes = [(b, a + 1) for a, b in zip(layer_sizes, layer_sizes[1:])]
pieces = np.split(vector, np.cumsum([r * c for r, c in shapes])[:-1])
return tuple(p.reshape(s[::-1]).T for p, s in zip(pieces, shapes))
## numerical_gradient
slopes = []
for i, old in enumerate(theta.tolist()):
    theta[i] = old + epsilon
    up = f(theta)
    theta[i] = old - epsilon
    slopes.append((up - f(theta)) / 2 / epsilon)
    theta[i] = old
return slopes
## gradient_descent
path = [theta]
for step in range(1, iterations + 1):
    path.append(path[-1] - gradient(path[-1]) * learning_rate)
return list(path[-1])
## random_weights
n, h, K = layer_sizes
return tuple(init_epsilon * (1 - 2 * np.random.rand(*s).T) for s in [(n + 1, h), (h + 1, K)])
## minibatch_epoch
cuts = list(range(size, len(X), size))
for batch in zip(np.split(X, cuts), np.split(Y, cuts)):
    slopes = gradient(theta, *batch)
    theta, velocity = nc.momentum_step(theta, velocity, slopes, learning_rate, momentum)
return [theta, velocity]
## sweep
nodes[-1].delta = 1
for i in range(len(nodes) - 1, -1, -1):
    for pair in nodes[i].inputs:
        pair[0].delta = pair[0].delta + pair[1](nodes[i].delta)
return nodes
## unbroadcast
if shape == ():
    return float(np.sum(delta))
delta = delta.sum(axis=tuple(range(delta.ndim - len(shape))))
return delta.sum(axis=tuple(i for i in range(len(shape)) if shape[i] == 1), keepdims=True)
## left_delta
return np.tensordot(delta, B, axes=(1, 1))
## right_delta
return np.tensordot(A, delta, axes=(0, 0))
## softmax
E = np.exp(np.array(Z, dtype=float).T - np.max(Z, 1))
return (E / E.sum(0)).T
## convolve_loop
k = weights.shape[0]
rows, columns = (range(n - k + 1) for n in image.shape)
return [[np.vdot(image[i:i + k, j:j + k], weights) for j in columns] for i in rows]
## convolve
count, k = filters.shape[:2]
votes = filters.reshape(count, -1) @ patches(images, k).T
return votes.T.reshape(images.shape[0], images.shape[1] - k + 1, -1, count)
## max_pool
m, h, w, c = maps.shape
pairs = maps.reshape(m, h, w // 2, 2, c).max(axis=3)
return pairs.reshape(m, h // 2, 2, w // 2, c).max(axis=2)
"""


def cell(name, body):
    """The code of a cell that answers the exercise with this body."""
    if EXERCISES[name].by_hand:
        return f"{name} = {body}"
    return f"def {EXERCISES[name].signature}:\n{textwrap.indent(body, '    ')}"


def cells(text):
    found = re.findall(r"(?ms)^## (\w+)\n(.*?)\n(?=##|\Z)", text)
    return {name: cell(name, body) for name, body in found}


def complete(answers):
    """Where a style has nothing of its own to say, it takes the answer with matrices."""
    sources = MATRICES | cells(MORE_MATRICES) | answers
    return {
        name: "".join(f"{line}\n" for use, line in IMPORTS.items() if use in source) + source
        for name, source in sources.items()
    }


RIGHT = {
    "matrices": complete({}),
    "loops": complete(LOOPS | cells(MORE_LOOPS)),
    "untidy": complete(cells(UNTIDY)),
}
