"""Lesson 04: forward propagation."""

import numpy as np

import nncourse as nc
from nncourse.checker import Finding, Mistake, exercise
from nncourse.checker.results import Parts
from nncourse.exercises import cases, mistakes
from nncourse.neurons import SIGMOID
from nncourse.propagation import forward
from nncourse.support.inputs import Array

CORNERS, XNOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [1, 0, 0, 1]


def truth_table(thetas: Parts) -> Array | None:
    """None unless the matrices chain from two inputs to one output."""
    try:
        outputs = nc.feedforward(thetas, CORNERS)
    except ValueError:
        return None
    return outputs[:, 0] if outputs.shape[1] == 1 else None


def is_xnor(thetas: Parts) -> bool:
    outputs = truth_table(thetas)
    return outputs is not None and outputs.round().tolist() == XNOR


def computes_xnor(got: Parts) -> list[Finding]:
    if not mistakes.finite(got):
        return [mistakes.NOT_FINITE]
    if is_xnor(got):
        return []
    if (outputs := truth_table(got)) is None:
        if truth_table(got[::-1]) is not None:
            return [mistakes.REVERSED]
        return [
            mistakes.wrong_shape(got, "a chain from 2 inputs to 1 output, such as (2, 3), (1, 3)")
        ]
    table = ", ".join(
        f"({a}, {b}) gives {h:.2f}" for (a, b), h in zip(CORNERS, outputs, strict=True)
    )
    evidence = Finding(None, f"The shapes fit, but {table}. Rounded, these should be 1, 0, 0, 1.")
    if (1 - outputs.round()).tolist() == XNOR:
        return [
            evidence,
            Finding(None, "That is XOR, the exact opposite. Look at the last neuron."),
        ]
    if is_xnor([np.roll(theta, 1, axis=1) for theta in got]):
        return [evidence, Finding("bias-unit-wrong", "Your biases come last; column 0 is theirs.")]
    if is_xnor([100 * theta for theta in got]):
        advice = "The gates are right, but too soft for sigmoids. Make all the weights larger."
        return [evidence, Finding(None, advice)]
    if len(got) == 1:
        return [evidence, Finding(None, "One neuron draws one line, and XNOR needs two.")]
    return [evidence, Finding(None, "Work out by hand which gate each hidden neuron computes.")]


@exercise(
    lesson="04",
    judge=computes_xnor,
    hints=[
        "XNOR is on when both inputs are on, or when neither is. That sentence has three gates.",
        "Each row is one gate: its bias, then two weights. The shapes are `(2, 3)` and `(1, 3)`.",
        "With weights of 20 and 20, z is the bias plus 0, 20 or 40. Which bias makes AND? And OR?",
    ],
)
def xnor_weights() -> list[Array]:
    """[Theta1, Theta2]: arrays of shapes (2, 3) and (1, 3), with the biases in column 0."""
    both = [-30, 20, 20]
    neither = [10, -20, -20]
    either = [-10, 20, 20]  # its inputs are the two neurons above
    return [np.array([both, neither]), np.array([either])]


@exercise(
    lesson="04",
    **cases.sized(lambda rng, sizes: cases.network(rng, sizes, 13, 0)[:2]),
    hints=[
        "Every layer does the same three things: add the bias unit, weigh, and squash.",
        "The activations are `(m, s + 1)` and the matrix is `(t, s + 1)`. You want `(m, t)`.",
    ],
    mistakes=[
        *mistakes.FORWARD,
        Mistake(
            "inputs-squashed",
            "The inputs go through a sigmoid too. But the first layer holds no neurons: it only "
            "hands the features on, as they are.",
            X=lambda X: SIGMOID.g(X),
        ),
    ],
    shortcuts=[nc.feedforward, nc.activations, forward],
)
def feedforward(thetas: list[Array], X: Array) -> Array:
    """The outputs H (m, K). thetas is a list of matrices, X is (m, n) without the ones."""
    H = X
    for theta in thetas:
        A = np.column_stack([np.ones(len(H)), H])  # the bias unit
        Z = A @ theta.T
        H = nc.sigmoid(Z)
    return H


@exercise(
    lesson="04",
    **cases.sized(cases.classifier),
    hints=[
        "`feedforward` gives each example a row of K outputs. Which one does the network believe?",
        "`np.argmax` needs an axis. Labels start at 0, as its answers do.",
    ],
    mistakes=[*mistakes.CHOICE, *mistakes.FORWARD],
    shortcuts=[nc.predict, nc.predict_one_vs_all],
)
def predict(thetas: list[Array], X: Array) -> Array:
    """The labels (m,), from 0 to K - 1. thetas is a list of matrices, X is (m, n)."""
    scores = nc.feedforward(thetas, X)
    labels = np.argmax(scores, axis=1)
    return labels
