"""Lesson 04: forward propagation."""

import numpy as np
from numpy.random import Generator

import nncourse as nc
from nncourse.checker import Finding, Mistake, exercise
from nncourse.checker.definition import Args
from nncourse.checker.results import Parts, shapes_of
from nncourse.exercises import cases, mistakes
from nncourse.neurons import SIGMOID
from nncourse.propagation import forward
from nncourse.support.inputs import Array

CORNERS, XNOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [1, 0, 0, 1]
TOO_LARGE = Finding(
    "too-many-units",
    "That is XNOR, but from a larger network. The lesson goes on to draw one with just two hidden "
    "units, whose matrices are (2, 3) and (1, 3).",
)


@exercise(
    by_hand=True,
    hints=[
        "There are two matrices. Write down the shape of each.",
        "A matrix has a row for each unit it feeds, and a column for each it reads, plus the bias.",
    ],
    mistakes={
        "You have left out the biases. Every hidden unit and every output has one.": lambda: 64,
        "You gave the inputs biases, and not the outputs. Only a neuron has a bias.": lambda: 77,
        "The hidden units have their biases, but the outputs need theirs too.": lambda: 72,
        "No weights lead into a bias unit. It adds a column, and never a row.": lambda: 6 * 9 + 27,
        "A bias unit has a weight to each unit of the next layer, not just one.": lambda: 64 + 2,
    },
)
def weights_by_hand() -> int:
    first = 8 * (5 + 1)  # shape (8, 6)
    second = 3 * (8 + 1)  # shape (3, 9)
    return first + second


@exercise(
    by_hand=True,
    tolerance=1.7e-3,  # one in the third decimal
    hints=[
        "Put a 1 in front of x. Each row of the first matrix then gives one hidden unit's z.",
        "Apply the sigmoid to both, put a 1 in front again, and go on to the second matrix.",
    ],
    mistakes=[
        Mistake(
            "missing-sigmoid",
            "That is the output's total input z. One step is left.",
            result=lambda h, z3: z3,
        ),
        Mistake(
            "missing-sigmoid",
            "You passed on the hidden units' totals. It is their activations that go forward.",
            a2=lambda a2, z2: np.append(1, z2),
        ),
        Mistake(
            "bias-unit-wrong",
            "The output's bias is missing. The hidden layer has a bias unit too.",
            a2=lambda a2: mistakes.filled(a2, 0),
        ),
        Mistake(
            "bias-unit-wrong",
            "The bias unit went through the sigmoid. It joins its layer afterwards, and is 1.",
            a2=lambda a2: mistakes.filled(a2, 0, float(nc.sigmoid(1))),
        ),
    ],
)
def output_by_hand() -> float:
    z2 = np.array([-1 + 2 - 1, 1 - 1 - 3])  # each row times (1, 1, -1)
    a2 = np.append(1, nc.sigmoid(z2))  # 1, 0.5 and 0.047
    z3 = a2 @ [-2, 4, 2]  # 0.095
    return float(nc.sigmoid(z3))  # 0.524


def truth_table(thetas: Parts) -> Array | None:
    """Return the outputs for the four corners, or None unless two inputs lead to one output."""
    try:
        outputs = nc.feedforward(thetas, CORNERS)
    except ValueError:
        return None
    return outputs[:, 0] if outputs.shape[1] == 1 else None


def is_xnor(thetas: Parts) -> bool:
    """Return whether a network's outputs, rounded, are the truth table of XNOR."""
    outputs = truth_table(thetas)
    return outputs is not None and outputs.round().tolist() == XNOR


def why_not_xnor(thetas: Parts, outputs: Array) -> Finding:
    """Name what is wrong with a network whose shapes fit."""
    if (1 - outputs.round()).tolist() == XNOR:
        return Finding(None, "That is XOR, the exact opposite. Look at the last neuron.")
    if is_xnor([np.roll(theta, 1, axis=1) for theta in thetas]):
        return Finding("bias-unit-wrong", "Your biases come last; column 0 is theirs.")
    if is_xnor([100 * theta for theta in thetas]):
        advice = "The gates are right, but too soft for sigmoids. Make all the weights larger."
        return Finding(None, advice)
    if len(thetas) == 1:
        return Finding(None, "One neuron draws one line, and XNOR needs two.")
    return Finding(None, "Work out by hand which gate each hidden neuron computes.")


def computes_xnor(got: Parts) -> list[Finding]:
    """Judge a network by its truth table, so that any choice of gates can pass."""
    if not mistakes.finite(got):
        return [mistakes.NOT_FINITE]
    if is_xnor(got):
        return [] if shapes_of(got) == [(2, 3), (1, 3)] else [TOO_LARGE]
    if (outputs := truth_table(got)) is None:
        if truth_table(got[::-1]) is not None:
            return [mistakes.REVERSED]
        wanted = "a chain from 2 inputs to 1 output, such as (2, 3), (1, 3)"
        return [mistakes.wrong_shape(got, wanted)]
    rows = (f"({a}, {b}) gives {h:.2f}" for (a, b), h in zip(CORNERS, outputs, strict=True))
    evidence = f"The shapes fit, but {', '.join(rows)}. Rounded, these should be 1, 0, 0, 1."
    return [Finding(None, evidence), why_not_xnor(got, outputs)]


@exercise(
    judge=computes_xnor,
    hints=[
        "XNOR is on when both inputs are on, or when neither is. That sentence has three gates.",
        "Each row is one gate: its bias, then two weights. The shapes are `(2, 3)` and `(1, 3)`.",
        "With weights of 20 and 20, z is the bias plus 0, 20 or 40. Which bias makes AND? And OR?",
    ],
)
def xnor_weights() -> list[Array]:
    """[Theta1, Theta2]: arrays of shapes (2, 3) and (1, 3), with the biases in column 0."""
    both = [-30, 20, 20]  # AND
    neither = [10, -20, -20]  # NOR
    either = [-10, 20, 20]  # OR, of the two units above
    return [np.array([both, neither]), np.array([either])]


@exercise(
    **cases.forward(),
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
        A = nc.with_bias(H)
        Z = A @ theta.T
        H = nc.sigmoid(Z)  # the next layer's inputs, or at last the outputs
    return H


def unusual_outputs(rng: Generator) -> list[Args]:
    """Draw `thetas, X` where every output says no, where all say yes, and with few rows."""
    (first, second), X = cases.classifier(rng, cases.SMALL)
    to_biases = mistakes.filled(0 * second, np.s_[:, 0], 8)
    few = [([first, second], X[:m]) for m in (1, len(second))]
    return [([first, second - to_biases], X), ([first, second + to_biases], X), *few]


@exercise(
    **cases.sized(cases.classifier, edges=[unusual_outputs]),
    hints=[
        "`feedforward` gives each example a row of K outputs. Which one does the network believe?",
        "`np.argmax` needs an axis. Labels start at 0, as its answers do.",
    ],
    steps={"labels": "np.argmax(H, axis=1)", "scores": "H"},
    mistakes=[*mistakes.CHOICE, *mistakes.FORWARD],
    shortcuts=[nc.predict, nc.predict_one_vs_all],
)
def predict(thetas: list[Array], X: Array) -> Array:
    """The labels (m,), from 0 to K - 1. thetas is a list of matrices, X is (m, n)."""
    H = nc.feedforward(thetas, X)  # (m, K)
    return np.argmax(H, axis=1)
