"""Lesson 13: a regression network, and standardizing."""

import numpy as np
from numpy.random import Generator

from nncourse.checker import Mistake, exercise
from nncourse.checker.definition import Args
from nncourse.checker.mistakes import keep, negate
from nncourse.neurons import SIGMOID
from nncourse.support.inputs import Array


def problem(rng: Generator, m: int, n: int, hidden: int, spread: float = 1) -> Args:
    """Draw `weights, X, Y` for m examples of n features."""
    shapes = [(hidden, n), (hidden,), (1, hidden), (1,)]
    weights = [rng.uniform(0.2, 1.2, shape) * rng.choice([-1, 1], shape) for shape in shapes]
    return weights, rng.normal(0, spread / np.sqrt(n), (m, n)), rng.normal(0, 2, (m, 1))


def usual(rng: Generator) -> list[Args]:
    """Draw two problems, in which all the sizes differ."""
    return [problem(rng, 7, 3, 5), problem(rng, 11, 6, 4)]


def unusual(rng: Generator) -> list[Args]:
    """Draw problems with one example, one feature, equal sizes, real sizes and huge inputs."""
    sizes = [(1, 3, 5), (6, 1, 4), (4, 4, 4), (200, 4, 16)]
    return [*(problem(rng, *each) for each in sizes), problem(rng, 9, 3, 5, spread=3000)]


FORWARD = [
    Mistake(
        "hidden-sigmoids",
        "The hidden units are sigmoids. This network's are tanh, which is `np.tanh`.",
        A=lambda A, Z: SIGMOID.g(Z),
    ),
    Mistake(
        "bias-left-out",
        "The hidden units' biases are left out. There is no column of ones here, so add `b1`.",
        Z=lambda Z, b1: Z - b1,
    ),
    Mistake(
        "bias-left-out",
        "The output's bias is left out. There is no column of ones here, so add `b2`.",
        H=lambda H, b2: H - b2,
    ),
    Mistake(
        "squashed-output",
        "Your output goes through an activation function, so it can never be above 1. The output "
        "of a regression is linear: it is the total itself.",
        H=[lambda H: np.tanh(H), lambda H: SIGMOID.g(H)],
    ),
]


@exercise(
    cases=lambda rng: [case[:2] for case in usual(rng)],
    edges=[lambda rng: [case[:2] for case in unusual(rng)]],
    hints=[
        "Start with `W1, b1, W2, b2 = weights`. No column of ones is needed.",
        "Each row of W1 belongs to one hidden unit, as in Theta, so the product needs `W1.T`. "
        "Broadcasting adds b1 to every row.",
    ],
    mistakes=[
        *FORWARD,
        Mistake(
            "hidden-linear",
            "The hidden totals go on as they are. Without tanh, the network is only a line.",
            A=lambda A, Z: Z,
        ),
    ],
)
def regression_forward(weights: list[Array], X: Array) -> Array:
    """The predictions H, as a column (m, 1). weights is [W1, b1, W2, b2], and X is (m, n)."""
    W1, b1, W2, b2 = weights
    Z = X @ W1.T + b1
    A = np.tanh(Z)
    H = A @ W2.T + b2
    return H


@exercise(
    cases=usual,
    edges=[unusual],
    hints=[
        "Go forward first, and keep the hidden activations. Then find the slope of `(h - y)**2` "
        "along h. The output is linear, so that slope is its delta.",
        "Rule 2 carries the delta back through W2, which has no bias column to leave out. The "
        "slope of tanh is `1 - a**2`, where a is its output.",
        "Rule 3 gives the gradients of W1 and W2. A bias is a weight whose input is always 1, so "
        "its gradient is its unit's delta, averaged over the examples.",
    ],
    mistakes=[
        *FORWARD,
        Mistake(
            "factor-two",
            "The output's delta is half of what it should be. This cost has no 1/2 in front, so "
            "nothing cancels the 2 that comes from the square.",
            D3=lambda D3: D3 / 2,
        ),
        Mistake(
            "sign-flipped",
            "Every slope has the wrong sign. A prediction that is too high has a positive delta, "
            "since raising it would raise the cost.",
            D3=negate,
        ),
        Mistake(
            "not-averaged",
            "Your gradients are totals over the examples. The cost is an average, so they should "
            "be averages too.",
            m=lambda m: 1,
        ),
        Mistake(
            "output-slope",
            "The output's delta is multiplied by the slope of a sigmoid or of tanh. This output "
            "is linear, so its slope is 1.",
            D3=[lambda D3, H: D3 * H * (1 - H), lambda D3, H: D3 * (1 - H**2)],
        ),
        Mistake(
            "sigmoid-slope",
            "The hidden deltas use the sigmoid's slope, a(1 - a). Rule 2 needs the slope of the "
            "neuron that you have, which is tanh.",
            slope=[lambda slope, A: A * (1 - A), lambda slope, Z: SIGMOID.slope(SIGMOID.g(Z))],
        ),
        Mistake(
            "slope-at-wrong-value",
            "The slope of tanh is taken at the wrong value. In `1 - a**2`, a is tanh(z): not z "
            "itself, and not tanh applied twice.",
            slope=[lambda slope, Z: 1 - Z**2, lambda slope, A: 1 - np.tanh(A) ** 2],
        ),
        Mistake(
            "hidden-delta-no-slope",
            "The hidden deltas lack the slope of tanh. A hidden unit's z reaches the output only "
            "through its activation, so that step has a rate too.",
            slope=lambda slope: np.ones_like(slope),
        ),
        Mistake(
            "biases-not-averaged",
            "The matrices' gradients are averaged over the examples, but the biases' are totals.",
            for_b1=lambda for_b1, m: m * for_b1,
            for_b2=[lambda for_b2, m: m * for_b2, keep],
        ),
        Mistake(
            "bias-one-number",
            "The gradient of b1 is a single number. Each hidden unit has a bias of its own, so "
            "sum over the examples only, with `axis=0`.",
            for_b1=lambda for_b1: np.sum(for_b1),
        ),
    ],
)
def regression_backprop(weights: list[Array], X: Array, Y: Array) -> list[Array]:
    """The gradients of the mean squared error: a list of four arrays, shaped like weights.

    weights is [W1, b1, W2, b2], X is (m, n), and Y is a column (m, 1).
    """
    W1, b1, W2, b2 = weights
    m = len(X)
    Z = X @ W1.T + b1
    A = np.tanh(Z)
    H = A @ W2.T + b2

    D3 = 2 * (H - Y)  # rule 1: the slope of the square, times the linear output's slope of 1
    slope = 1 - A**2
    D2 = (D3 @ W2) * slope  # rule 2

    for_W1 = D2.T @ X / m  # rule 3
    for_b1 = D2.sum(axis=0) / m  # a bias is a weight whose input is 1
    for_W2 = D3.T @ A / m
    for_b2 = D3.sum(axis=0) / m
    return [for_W1, for_b1, for_W2, for_b2]


MEASURES_X = (
    "You measure X itself. Then a penguin's numbers depend on which others come with it. Take both "
    "the mean and the standard deviation from X_train."
)


def tables(rng: Generator, m: int, m_train: int, n: int) -> Args:
    """Draw `X, X_train`, whose columns are in very different units."""
    units = rng.permutation(np.geomspace(0.01, 900, n)) if n > 1 else 800
    return units * rng.normal(4, 2, (m, n)), units * rng.normal(3, 1, (m_train, n))


def with_a_constant(rng: Generator) -> Args:
    """Draw `X, X_train` with a column of years, which is constant in X_train alone."""
    X, X_train = tables(rng, 5, 8, 3)
    X[:, 1], X_train[:, 1] = rng.integers(2005, 2012, 5), 2007
    return X, X_train


def whole_numbers(rng: Generator) -> Args:
    """Draw `X, X_train` as arrays of integers."""
    return rng.integers(0, 50, (4, 3)), rng.integers(0, 50, (9, 3))


@exercise(
    cases={
        "when every column varies": lambda rng: [tables(rng, 5, 9, 3), tables(rng, 8, 6, 4)],
        "with a constant column": with_a_constant,
    },
    edges=[lambda rng: [tables(rng, 1, 7, 4), tables(rng, 6, 6, 1)], whole_numbers],
    hints=[
        "`.mean(axis=0)` and `.std(axis=0)` give a number for each column. Which of the two "
        "tables should they come from?",
        "A constant column has a standard deviation of 0. `np.where(condition, a, b)` can put a "
        "1 in its place, before you divide.",
    ],
    mistakes=[
        Mistake("fitted-on-new-rows", MEASURES_X, X_train=lambda X_train, X: X),
        Mistake(
            "fitted-on-new-rows",
            MEASURES_X,
            mean=[lambda mean, X: X.mean(axis=0), keep],
            deviation=[lambda deviation, X: X.std(axis=0), keep],
        ),
        Mistake(
            "fitted-on-all-rows",
            "You measure X and X_train together, so the held-out rows have a say in the "
            "preparation. Measure X_train alone.",
            X_train=lambda X_train, X: np.vstack([X, X_train]),
        ),
        Mistake(
            "no-axis",
            "You take one number for the whole table. The columns are in different units, so each "
            "needs its own mean and standard deviation: use `axis=0`.",
            mean=[lambda mean, X_train: X_train.mean(), keep],
            deviation=[lambda deviation, X_train: X_train.std(), keep],
        ),
        Mistake(
            "variance",
            "You divide by the variance. The standard deviation is its square root.",
            deviation=lambda deviation: deviation**2,
        ),
        Mistake(
            "sample-deviation",
            "Your standard deviation divides by m - 1, as pandas does. That would train just as "
            "well, but the lesson converts back to grams with NumPy's, which divides by m.",
            deviation=lambda deviation, X_train: X_train.std(axis=0, ddof=1),
        ),
        Mistake(
            "not-centred",
            "You scale the columns, but do not shift them. Subtract each column's mean first.",
            mean=lambda mean: 0 * mean,
        ),
        Mistake(
            "constant-not-shifted",
            "A column that is constant in X_train comes back as it was. It cannot be scaled, but "
            "its mean is still subtracted.",
            result=lambda new, X, varies: np.where(varies, new, X),
        ),
        Mistake(
            "constant-column",
            "A column that is constant in X_train has a standard deviation of 0, and you divide "
            "by that, or by nearly that. Divide such a column by 1.",
            divisor=[
                lambda divisor, deviation, tiny=tiny: deviation + tiny
                for tiny in (0, 1e-8, 1e-9, 1e-10, 1e-12)
            ],
        ),
    ],
)
def standardize(X: Array, X_train: Array) -> Array:
    """X (m, n), with each column shifted and scaled by what that column is like in X_train.

    A column that is constant in X_train is only shifted.
    """
    mean = X_train.mean(axis=0)
    deviation = X_train.std(axis=0)
    varies = X_train.max(axis=0) > X_train.min(axis=0)  # rounding can keep a deviation above 0
    divisor = np.where(varies, deviation, 1)
    return (X - mean) / divisor
