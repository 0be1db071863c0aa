"""Lesson 06: backpropagation."""

import numpy as np

import nncourse as nc
from nncourse.checker import exercise
from nncourse.exercises import cases, cost_mistakes
from nncourse.propagation import cost_and_gradients
from nncourse.support.inputs import Array

ADVICE = {
    "differ by one": "Going back, the bias unit's delta has to be dropped.",
    "A matrix product needs": "`.T` does nothing to a 1-D array: an outer product is `np.outer`.",
}


@exercise(
    lesson="06",
    **cases.penalized(),
    hints=[
        "Run forward and keep each layer's activations. The output layer's delta is h - y.",
        "A matrix's gradient is the deltas after it times the activations before it, averaged "
        "over the examples. Get the output layer right first, and add the penalty last.",
        "To go back a layer, send delta through the same weights, drop the bias unit's column, "
        "and multiply entry by entry by the sigmoid's slope.",
    ],
    mistakes=cost_mistakes.BACKPROP,
    advice=ADVICE,
    last_part="The gradient for the output layer",
    shortcuts=[nc.backprop, cost_and_gradients],
)
def backprop(thetas: list[Array], X: Array, Y: Array, lam: float) -> list[Array]:
    """The gradients of J: a list of matrices shaped like thetas. X is (m, n), Y is (m, K)."""
    m = len(X)

    # Forward: remember what goes into each matrix.
    inputs, H = [], X
    for theta in thetas:
        A = np.column_stack([np.ones(m), H])
        inputs.append(A)
        Z = A @ theta.T
        H = nc.sigmoid(Z)

    # Backward: delta has a row for each example and a column for each neuron.
    errors = H - Y
    delta = errors
    gradients = []
    for l in reversed(range(len(thetas))):
        theta, A = thetas[l], inputs[l]
        average = delta.T @ A / m
        W = np.column_stack([np.zeros(len(theta)), theta[:, 1:]])  # the biases are not penalized
        penalty = lam / m * W
        gradients.append(average + penalty)
        if l > 0:
            blame = delta @ theta
            a = A[:, 1:]  # the bias unit has no delta
            slope = a * (1 - a)
            delta = blame[:, 1:] * slope
    return gradients[::-1]
