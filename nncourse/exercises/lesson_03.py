"""Lesson 03: logistic regression, for one class and then for all."""

import numpy as np
from numpy.random import Generator

import nncourse as nc
from nncourse.checker import Finding, exercise
from nncourse.checker.definition import Args
from nncourse.checker.results import Parts, readings, shapes_of
from nncourse.exercises import cases, cost_mistakes, mistakes
from nncourse.neurons import SIGMOID
from nncourse.propagation import cost_and_gradients, cross_entropy
from nncourse.support.inputs import Array

COST_GAP = 1e-2  # above the lowest cost: a few hundred steps of plain descent get this near
AT_REST = 0.003  # the slope below which an optimizer counts as settled
NEGLIGIBLE = 1e-3  # a weight, or a difference between two
CONFIDENT = 0.9  # an output that clearly says yes
LARGEST_FACTOR = 5  # a stronger penalty is more likely an optimizer that stalled
SAME_ROWS = Finding(
    "rows-identical",
    "All your classifiers are the same. Either each was trained on the same targets, or the rows "
    "are one array that training keeps changing. Follow what differs from one class to the next.",
)
ALWAYS_YES = Finding(
    "no-negative-examples",
    "Every classifier says yes to everything, as if it had seen only its own class. It needs all "
    "the examples, with a target of 0 for those of the other classes.",
)
SKIPPED = Finding(
    "class-skipped",
    "One of your rows is all zeros. Does your loop reach every class, and store its weights?",
)
CLASSES_FROM_LABELS = Finding(
    "ignores-num-classes",
    "You train only the classes that occur in `y`. A small sample may lack one, and its row is "
    "still needed, so take the number of classes from `num_classes`.",
)
INVERTED = Finding(
    "sign-flipped",
    "Each classifier says no to its own class, and yes to the others. Look at which examples get "
    "the target 1.",
)


def first_neuron(thetas: list[Array], X: Array, Y: Array, lam: float) -> Args:
    """Make `theta, X, y, lam` of a network's arguments, with the first class as the target."""
    return thetas[0][0].copy(), X, Y[:, 0].astype(int), lam


@exercise(
    **cases.penalized(first_neuron, overflows=True),
    hints=[
        "Start with h, one probability for each example. `theta[0]` is the bias; X has no ones.",
        "An example costs -log(h) if y is 1, and -log(1 - h) if y is 0. Average those first.",
        "Then add the squares of all the weights but the bias, times lam / (2m).",
    ],
    steps={**cost_mistakes.COST_STEPS, "W": "theta[1:]"},
    mistakes=cost_mistakes.LOGISTIC_COST,
    shortcuts=[nc.logistic_cost, nc.cost, cross_entropy],
    tolerance=1e-4,  # room for a small constant inside the logarithm
)
def logistic_cost(theta: Array, X: Array, y: Array, lam: float) -> float:
    """J, one number. theta is (n + 1,), X is (m, n) without the ones, y is (m,) of 0s and 1s."""
    m = len(X)
    A = nc.with_bias(X)  # (m, n + 1)
    h = nc.sigmoid(A @ theta)  # (m,)
    losses = -y * np.log(h) - (1 - y) * np.log(1 - h)
    penalty = lam / (2 * m) * np.sum(theta[1:] ** 2)  # the bias is not penalized
    return np.sum(losses) / m + penalty


@exercise(
    **cases.penalized(first_neuron),
    hints=[
        "Put a column of ones before X. A weight's slope is the average of error times its input.",
        "The errors h - y are `(m,)` and the inputs `(m, n + 1)`. Which product gives `(n + 1,)`?",
        "The penalty adds lam / m times each weight to that weight's slope, the bias excepted.",
    ],
    steps={
        **cost_mistakes.GRADIENT_STEPS,
        "z": "A @ theta",
        "errors": "h - y",
        "average": "A.T @ ... / m",
    },
    mistakes=cost_mistakes.LOGISTIC_GRADIENT,
    shortcuts=[nc.logistic_gradient, nc.backprop, cost_and_gradients],
)
def logistic_gradient(theta: Array, X: Array, y: Array, lam: float) -> Array:
    """The gradient of J, (n + 1,). theta is (n + 1,), X is (m, n), y is (m,) of 0s and 1s."""
    m = len(X)
    A = nc.with_bias(X)  # (m, n + 1)
    h = nc.sigmoid(A @ theta)  # (m,)
    W = theta.copy()
    W[0] = 0  # the bias is not penalized
    return A.T @ (h - y) / m + lam / m * W


def clusters(rng: Generator, n: int, K: int) -> list[Args]:
    """Draw `X, y, K, lam`: quick for any optimizer, yet a wrong penalty costs over `COST_GAP`."""
    # The classes differ in size, so that the best biases are far from 0.
    y = np.concatenate([cases.labels(rng, 4 * K, K), np.zeros(7 * K, int), np.ones(2 * K, int)])
    X = 1.8 * np.eye(K, n)[y] + 0.25 * cases.examples(rng, len(y), n)
    X[:, 1] *= 0.4  # or weights for standardised features would do nearly as well
    lam = float(len(y) // 5)
    return [(X - X.mean(axis=0), y, K, lam)]


def with_an_absent_class(rng: Generator) -> Args:
    """Draw `X, y, K, lam` in which the last class has no example."""
    ((X, y, K, _),) = clusters(rng, 5, 3)
    return X, y, K + 1, 2.5


def what_was_minimised(all_theta: Array, X: Array, y: Array, lam: float) -> list[Finding]:
    """Name the wrong cost of which these weights are the minimum, if it is a known one."""
    A, Y = nc.with_bias(X), nc.one_hot(y, len(all_theta))
    H = nc.sigmoid(A @ all_theta.T)
    W = mistakes.filled(all_theta, np.s_[:, 0])  # without the biases

    def at_rest(targets: Array, penalized: Array, rows: slice | Array = np.s_[:]) -> bool:
        """Return whether these rows have no slope, with these targets and this penalty."""
        gradient = ((H - targets).T @ A + lam * penalized) / len(X)
        return bool(abs(gradient[rows]).max() < AT_REST)

    if np.ptp(all_theta, axis=0).max() < NEGLIGIBLE < abs(W).max():
        return [SAME_ROWS]
    if H.min() > CONFIDENT:
        return [ALWAYS_YES]
    counted_from_one = (
        at_rest(np.roll(Y, -1, axis=1), W, np.s_[:-1])  # row k detects class k + 1
        or at_rest(np.roll(Y, 1, axis=1), W, np.s_[1:])  # or class k - 1
        or at_rest(Y, W, np.s_[1:])  # or only class 0 is left out
    )
    if counted_from_one and not at_rest(Y, W, np.s_[:1]):
        return [Finding("labels-from-one", mistakes.COUNTED_FROM_ONE)]
    if at_rest(1 - Y, W):
        return [INVERTED]
    trained = np.flatnonzero(all_theta.any(axis=1))
    if 0 < len(trained) < len(W) and at_rest(Y, W, trained):
        return [SKIPPED]
    fits = "Your weights are the best ones for a cost"
    if at_rest(Y, 0 * W):
        return [Finding("no-penalty", f"{fits} with no penalty. Does `lam` reach it?")]
    if at_rest(Y, all_theta):
        return [Finding("bias-penalized", f"{fits} whose penalty includes the bias.")]
    factor = np.vdot((Y - H).T @ A, W) / (lam * np.vdot(W, W))  # by least squares
    if at_rest(Y, factor * W) and 0 < factor < LARGEST_FACTOR:
        return [Finding("penalty-scale", f"{fits} with {factor:.2g} times the penalty asked for.")]
    return []


def best_weights(X: Array, y: Array, K: int, lam: float) -> Array:
    """Return the weights of lowest cost. The test problems are gentle enough for plain descent."""
    A, Y = nc.with_bias(X), nc.one_hot(y, K)
    best, learning_rate = np.zeros((K, A.shape[1])), 1.5
    for _ in range(60):
        W = mistakes.filled(best, np.s_[:, 0])
        best -= learning_rate * ((SIGMOID.g(A @ best.T) - Y).T @ A + lam * W) / len(X)
    return best


def costs_of(all_theta: Array, X: Array, y: Array, lam: float) -> Array:
    """Return the cost of each classifier."""
    return np.array([nc.logistic_cost(theta, X, y == k, lam) for k, theta in enumerate(all_theta)])


def advice_on(all_theta: Array, best: Array, k: int) -> str:
    """Say what to look at, when row k is too far from the best for no known reason."""
    if abs(all_theta[:, 1:]).max() < abs(best[:, 1:]).max() / 10:
        return (
            "The weights hardly left 0. An optimizer stalls like that if the penalty is far too "
            "strong, if the cost and the gradient disagree, or if it takes too few steps."
        )
    if not all_theta[k].any():
        return "That row is all zeros. Does your loop reach it, and does the optimizer move it?"
    return "Check each classifier's 0/1 targets, and that your optimizer runs until it settles."


def near_the_best(got: Parts, X: Array, y: Array, K: int, lam: float) -> list[Finding]:
    """Judge trained weights by their cost, so that any optimizer can pass."""
    shape, present = (K, X.shape[1] + 1), y.max() + 1
    if present < K and shapes_of(got) == [(present, shape[1])]:
        return [CLASSES_FROM_LABELS]
    faults = [] if shapes_of(got) == [shape] else [mistakes.wrong_shape(got, shape)]
    if not (reading := next(readings(got, [np.zeros(shape)]), None)):
        return faults
    if not mistakes.finite(got):
        return [*faults, mistakes.NOT_FINITE]
    all_theta, best = reading[0], best_weights(X, y, K, lam)
    yours, lowest = costs_of(all_theta, X, y, lam), costs_of(best, X, y, lam)
    k = int(np.argmax(yours - lowest))
    if yours[k] - lowest[k] <= COST_GAP:
        return faults
    gap = f"At `lam = {lam:g}`, row {k} has cost {yours[k]:.4g}, and the best is {lowest[k]:.4g}."
    if named := what_was_minimised(all_theta, X, y, lam):
        return [*faults, *named, Finding(None, gap)]
    return [*faults, Finding(None, f"{gap} {advice_on(all_theta, best, k)}")]


@exercise(
    cases=lambda rng: clusters(rng, 4, 3),
    edges=[with_an_absent_class],
    digits=[lambda rng: clusters(rng, 400, 10)],
    judge=near_the_best,
    hints=[
        "Train one logistic classifier for each class k. Its targets say whether `y == k`.",
        "Give `minimize` the cost, a starting theta, the cost's other arguments as `args`, and the "
        "gradient as `jac`. The `.x` of its result is one row of your answer.",
    ],
    advice={
        "sequence": "`minimize` returns a whole report. The weights that it found are its `.x`."
    },
    shortcuts=[nc.one_vs_all, nc.train],
)
def one_vs_all(X: Array, y: Array, num_classes: int, lam: float) -> Array:
    """all_theta (K, n + 1), where row k detects class k. X is (m, n), y is (m,) from 0 to K - 1."""
    from nncourse.progress import minimize

    all_theta = np.zeros((num_classes, X.shape[1] + 1))
    for k in range(num_classes):
        targets = (y == k).astype(float)
        best = minimize(
            logistic_cost,
            np.zeros(X.shape[1] + 1),
            args=(X, targets, lam),
            jac=logistic_gradient,
            method="L-BFGS-B",
        )
        all_theta[k] = best.x
    return all_theta


def one_layer(rng: Generator, sizes: list[int]) -> Args:
    """Draw `all_theta, X`."""
    (all_theta,), X = cases.classifier(rng, [sizes[0], sizes[-1]])
    return all_theta, X


def unusual_scores(rng: Generator) -> list[Args]:
    """Draw `all_theta, X` where every classifier says no, where all say yes, and with few rows."""
    all_theta, X = one_layer(rng, cases.SMALL)
    to_biases = mistakes.filled(0 * all_theta, np.s_[:, 0], 10)
    few = [(all_theta, X[:m]) for m in (1, len(all_theta))]
    return [(all_theta - to_biases, X), (all_theta + to_biases, X), *few]


@exercise(
    **cases.sized(one_layer, deep=False, edges=[unusual_scores]),
    hints=[
        "Score every example with every classifier: an `(m, K)` matrix. Remember the bias.",
        "`np.argmax` says where the largest entry is. You want one answer for each row.",
    ],
    steps={"labels": "np.argmax(Z, axis=1)", "scores": "Z"},
    mistakes=[*mistakes.CHOICE, *mistakes.BIAS_UNIT],
    shortcuts=[nc.predict_one_vs_all, nc.predict],
)
def predict_one_vs_all(all_theta: Array, X: Array) -> Array:
    """The labels (m,), from 0 to K - 1. all_theta is (K, n + 1), X is (m, n)."""
    A = nc.with_bias(X)
    Z = A @ all_theta.T  # (m, K). The sigmoid would not change which is largest
    return np.argmax(Z, axis=1)
