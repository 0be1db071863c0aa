"""Lesson 06: backpropagation, in five steps."""

from typing import Any

import numpy as np
from numpy.random import Generator

import nncourse as nc
from nncourse.checker import Mistake, exercise
from nncourse.checker.definition import Args
from nncourse.checker.mistakes import keep, negate
from nncourse.exercises import cases, cost_mistakes, mistakes
from nncourse.neurons import SIGMOID
from nncourse.propagation import cost_and_gradients
from nncourse.support.inputs import Array

ONE_HIDDEN_LAYER: dict[str, Any] = cases.penalized() | {"deep": []}
DROP_THE_BIAS = {"differ by one": "Going back, the bias unit's delta has to be dropped."}
OUTER = "`.T` does nothing to a 1-D array: an outer product is `np.outer`."
GRADIENTS: dict[str, Any] = {  # for each exercise that returns a network's gradients
    "advice": DROP_THE_BIAS | {"A matrix product needs": OUTER},
    "last_part": "The gradient for the output layer",
}
WHOLE_JOB = [nc.backprop, cost_and_gradients, nc.numerical_gradient]
RULE_1 = [
    Mistake(
        "sign-flipped",
        "The output's delta has the wrong sign. It is the slope of the cost, so it is positive "
        "when the output is too high.",
        error=negate,
    ),
    Mistake(
        "output-delta-times-slope",
        "The output's delta is multiplied by the sigmoid's slope, as it would be for a squared "
        "error. With the cross-entropy that slope has cancelled.",
        error=lambda error, a: error * SIGMOID.slope(a),
    ),
    Mistake(
        "missing-sigmoid",
        "You compare the target with the total input z. It is the activation that should match it.",
        error=lambda error, z, y: z - y,
    ),
]
NO_SLOPE = (
    "The deltas come back through the weights, but not through the hidden sigmoid. A unit passes "
    "on a change only as far as its slope allows."
)
RULE_2 = [
    Mistake("hidden-delta-no-slope", NO_SLOPE, slope=lambda slope: np.ones_like(slope)),
    Mistake(
        "slope-is-output",
        "You multiply by the sigmoid itself, and rule 2 asks for its slope.",
        slope=lambda slope, z: SIGMOID.g(z),
    ),
    cost_mistakes.WRONG_DELTA_DROPPED,
    mistakes.SLOPE_AT_A,
    mistakes.SLOPE_FROM_Z,
]


def one_example(rng: Generator, sizes: list[int]) -> Args:
    """Draw the arguments `thetas, x, y`."""
    thetas, X, Y, _ = cases.network(rng, sizes, sizes[-1], 0)
    return thetas, X[0], Y[0]


def one_extreme_example(rng: Generator) -> list[Args]:
    """Draw `thetas, x, y` with large hidden totals, and with a confident error."""
    thetas, X, Y, _ = cases.large_totals(rng)
    sure, *_ = cases.confidently_wrong(thetas, X[:1], Y[:1], 0)
    return [(thetas, X[0], Y[0]), (sure, X[0], Y[0])]


def two_layers(rng: Generator, s: int, t: int) -> Args:
    """Draw the arguments `delta, theta, z`, for a layer of s units that feeds one of t."""
    return rng.uniform(-1, 1, t), cases.weights(rng, [s, t])[0], rng.uniform(-2, 2, s)


@exercise(
    cases=lambda rng: [(rng.uniform(-3, 3, K), rng.permutation(np.eye(K)[0])) for K in (4, 7)],
    edges=[
        lambda rng: (np.array([0.0, 12, -12]), np.array([1, 0, 1])),
        lambda rng: (rng.normal(size=1), np.zeros(1)),
    ],
    hints=[
        "Rule 1 is written with the activation a, and you are given z.",
        "One call and one subtraction are enough. Nothing is left of g'.",
    ],
    steps={"error": "a - y"},
    mistakes=[
        *RULE_1,
        Mistake(
            "slope-along-a",
            "That is the slope of the cost along the activation a. A delta is its slope along z, "
            "so the chain rule has one more link: the sigmoid's slope.",
            error=lambda error, a: error / SIGMOID.slope(a),
        ),
    ],
)
def output_delta(z: Array, y: Array) -> Array:
    """The output layer's deltas (K,). z (K,) holds its total inputs, and y (K,) the targets."""
    a = nc.sigmoid(z)
    return a - y


@exercise(
    by_hand=True,
    hints=[
        "Multiply each output's delta by the weight that leads to it, and add up the two paths.",
        "Then multiply by the unit's own slope, which is a (1 - a).",
    ],
    mistakes=[
        Mistake("hidden-delta-no-slope", NO_SLOPE, slope=lambda slope: 1),
        Mistake(
            "slope-of-activation",
            "You took 0.8 for z. It is the activation, so the sigmoid has been applied already.",
            slope=lambda slope: nc.sigmoid_gradient(0.8),
        ),
        Mistake(
            "slope-is-output",
            "You multiplied by the activation, and rule 2 asks for the slope.",
            slope=lambda slope: 0.8,
        ),
        Mistake(
            "sign-flipped",
            "Look at the second path. A negative weight times a negative delta is positive.",
            blame=lambda blame: 0.6 - 0.4,
        ),
    ],
)
def delta_by_hand() -> float:
    blame = 2 * 0.3 + (-1) * (-0.4)  # the two paths add up to 1
    slope = 0.8 * (1 - 0.8)
    return blame * slope  # 0.16


@exercise(
    cases=lambda rng: [two_layers(rng, s, t) for s, t in [(5, 3), (2, 6), (4, 4)]],
    edges=[
        lambda rng: [two_layers(rng, s, t) for s, t in [(1, 3), (3, 1), (27, 12)]],
        lambda rng: (*two_layers(rng, 12, 3)[:2], cases.totals(rng)),
    ],
    digits=[lambda rng: two_layers(rng, 25, 10)],
    hints=[
        "Without column 0, the matrix is `(t, s)`. You have t deltas, and you want s.",
        "Use `@` to add up the paths, and then `*` to give each unit its own slope.",
    ],
    mistakes=[
        *RULE_2,
        Mistake(
            "missing-transpose",
            "Each unit collects along a row of the matrix. The wires that leave it are a column.",
            wires=lambda wires: wires.T,
        ),
        mistakes.NEGATED,
    ],
    steps={"wires": "theta[:, 1:]", "slope": "nc.sigmoid_gradient(z)"},
    advice=DROP_THE_BIAS,
)
def hidden_delta(delta: Array, theta: Array, z: Array) -> Array:
    """A hidden layer's deltas (s,), from its total inputs z (s,).

    theta (t, s + 1) leads from this layer to the next, whose deltas are delta (t,).
    """
    # Column 0 is left out, since the bias unit has no delta.
    return (theta[:, 1:].T @ delta) * nc.sigmoid_gradient(z)


ONE_EXAMPLE = [
    *RULE_1,
    *RULE_2,
    Mistake(
        "bias-unit-wrong",
        "The bias unit comes last, or is not 1. Its weights are in column 0, so a 1 goes in front "
        "of each layer's activations, after the sigmoid.",
        a2=[lambda a2: np.roll(a2, -1), lambda a2: np.append(nc.sigmoid(1), a2[1:])],
        a1=[keep, lambda a1: np.roll(a1, -1)],
    ),
    mistakes.LAYERS_REVERSED,
]


@exercise(
    **cases.sized(one_example, deep=False, edges=[one_extreme_example]),
    hints=[
        "The forward pass is the one that we ran on the tiny network. Take the matrices from "
        "`thetas`, and not from the notebook.",
        "A matrix's gradient is the outer product of the deltas after it and the activations "
        "before it, with their bias unit.",
    ],
    mistakes=[
        *ONE_EXAMPLE,
        Mistake(
            "slope-of-activation",
            "`output_delta` is given the activations, so the sigmoid is applied twice. It expects "
            "the total inputs.",
            z3=lambda z3: SIGMOID.g(z3),
        ),
    ],
    **GRADIENTS,
    shortcuts=WHOLE_JOB,
)
def example_gradients(thetas: list[Array], x: Array, y: Array) -> list[Array]:
    """One example's gradients, with no penalty: a list of matrices shaped like thetas.

    thetas is [Theta1, Theta2], x is (n,) without the 1, and y (K,) is the one-hot target.
    """
    Theta1, Theta2 = thetas
    a1 = np.append(1, x)
    z2 = Theta1 @ a1
    a2 = np.append(1, nc.sigmoid(z2))
    z3 = Theta2 @ a2

    delta3 = output_delta(z3, y)  # rule 1
    delta2 = hidden_delta(delta3, Theta2, z2)  # rule 2
    return [np.outer(delta2, a1), np.outer(delta3, a2)]  # rule 3


@exercise(
    **ONE_HIDDEN_LAYER,
    hints=[
        "Start each total as `np.zeros_like` its matrix. Row i of X goes with row i of Y.",
        "After the loop, divide each total by m. Then add lam / m times the matrix, in every "
        "column but the first.",
    ],
    mistakes=[
        *cost_mistakes.IN_A_NETWORK,
        *cost_mistakes.EITHER,
        *ONE_EXAMPLE,
        Mistake(
            "last-example-only",
            cost_mistakes.LAST_EXAMPLE_ONLY.explanation,
            examples=lambda examples: examples[-1:],
        ),
        Mistake(
            "returns-in-loop",
            "Only the first example counts, as when `return` is inside the loop.",
            examples=lambda examples: examples[:1],
        ),
        Mistake(
            "one-example-only",
            "This is the gradient of one example alone. Does every pass of the loop take its own "
            "row of `X` and of `Y`, and add its share to the total?",
            examples=[lambda examples, m: [0] * m, lambda examples, m: [m - 1] * m],
        ),
        Mistake(
            "rows-mismatched",
            "Every example is compared with the first target. Row i of `X` goes with row i of `Y`.",
            Y=lambda Y: Y[[0] * len(Y)],
        ),
        Mistake(
            "rows-mismatched",
            "Every target is compared with the first example. Row i of `Y` goes with row i of `X`.",
            X=lambda X: X[[0] * len(X)],
        ),
        Mistake(
            "example-skipped",
            "The first or the last example is left out. `range(m)` runs from 0 to m - 1, which is "
            "every row.",
            examples=[lambda examples: examples[1:], lambda examples: examples[:-1]],
        ),
    ],
    steps={**cost_mistakes.GRADIENT_STEPS, "average": "Deltas[l] / m", "examples": "range(m)"},
    **GRADIENTS,
    shortcuts=WHOLE_JOB,
)
def backprop_loop(thetas: list[Array], X: Array, Y: Array, lam: float) -> list[Array]:
    """The gradients of J: a list of matrices shaped like thetas. X is (m, n), Y is (m, K)."""
    m = len(X)
    Deltas = [np.zeros_like(theta) for theta in thetas]
    for i in range(m):
        first, second = example_gradients(thetas, X[i], Y[i])
        Deltas[0] += first
        Deltas[1] += second

    gradients = []
    for l, theta in enumerate(thetas):
        W = theta.copy()
        W[:, 0] = 0  # the biases are not penalized
        gradients.append(Deltas[l] / m + lam / m * W)
    return gradients


@exercise(
    **cases.penalized(),
    hints=[
        "Run forward and keep each layer's activations. The output layer's delta is h - y.",
        "A matrix's gradient is the deltas after it times the activations before it, averaged "
        "over the examples. Get the output layer right first, and add the penalty last.",
        "To go back a layer, send delta through the same weights, drop the bias unit's column, "
        "and multiply entry by entry by the sigmoid's slope.",
    ],
    steps={
        **cost_mistakes.GRADIENT_STEPS,
        "errors": "H - Y",
        "wires": "theta[:, 1:]",
        "slope": "a * (1 - a)",
    },
    mistakes=cost_mistakes.BACKPROP,
    **GRADIENTS,
    shortcuts=[*WHOLE_JOB, backprop_loop],  # the worked one, which stands in for an unwritten loop
)
def backprop(thetas: list[Array], X: Array, Y: Array, lam: float) -> list[Array]:
    """The gradients of J: a list of matrices shaped like thetas. X is (m, n), Y is (m, K)."""
    m = len(X)

    # Forward: keep the A that goes into each matrix.
    As = []
    H = X
    for theta in thetas:
        A = nc.with_bias(H)
        As.append(A)
        Z = A @ theta.T
        H = nc.sigmoid(Z)

    # Backward: D has a row for each example, and a column for each unit.
    gradients = []
    D = H - Y  # rule 1
    for l in reversed(range(len(thetas))):
        theta, A = thetas[l], As[l]
        Delta = D.T @ A  # rule 3, added up over the examples
        W = theta.copy()
        W[:, 0] = 0  # the biases are not penalized
        gradients.append(Delta / m + lam / m * W)
        if l > 0:
            a = A[:, 1:]  # the bias unit has no delta
            D = (D @ theta[:, 1:]) * (a * (1 - a))  # rule 2
    return gradients[::-1]  # they were found from last to first
