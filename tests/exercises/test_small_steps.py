"""The primer, backprop's steps, lesson 09 and the problems by hand, answered as learners would."""

import pytest
from exercises.answers import verdict_on
from exercises.right_answers import cell

from nncourse.checker.grading import grade
from nncourse.exercises import EXERCISES

# The body of a right answer, and then (mistake, old, new) for each way to spoil it.
ANSWERS = {
    "row_totals": [
        "return np.sum(A, 1)",
        ("wrong-axis", "A, 1", "A, 0"),
        ("wrong-axis", "A, 1", "A"),
    ],
    "centre_columns": [
        "return np.array([row - sum(A) / len(A) for row in A])",
        ("wrong-axis", "sum(A) / len(A)", "row.mean()"),
        ("wrong-axis", "sum(A) / len(A)", "A.mean()"),
    ],
    "row_shares": [
        "return A / np.sum(A, 1)[:, None]",
        ("wrong-broadcast", "[:, None]", ""),
        ("wrong-axis", "1)[:, None]", "0)"),
    ],
    "weighted_sums": [
        "return np.dot(X, np.transpose(W))",
        ("missing-transpose", "np.transpose(W)", "W"),
        ("entrywise-product", "np.dot(X, np.transpose(W))", "X * W"),
    ],
    "zero_first_column": [
        "B = np.array(A)\nB[:, :1] = 0\nreturn B",
        ("changes-input", "np.array(A)", "A[:]"),
        ("wrong-axis", "[:, :1]", "[0]"),
    ],
    "error_slopes": [
        "return 2 * x * (w * x + b - y), 2 * (w * x + b - y)",
        ("missing-inner-slope", "2 * x", "2"),
        ("wrong-variable", "2 * x", "2 * w"),
        ("missing-two", "2 * ", ""),
    ],
    "output_delta": [
        "return 1 / (1 + np.exp(-z)) - y",
        ("missing-sigmoid", "1 / (1 + np.exp(-z))", "z"),
        ("sign-flipped", "1 / (1 + np.exp(-z)) - y", "y - sigmoid(z)"),
        (
            "output-delta-times-slope",
            "1 / (1 + np.exp(-z)) - y",
            "(sigmoid(z) - y) * sigmoid_gradient(z)",
        ),
    ],
    "hidden_delta": [
        "return (delta @ theta)[1:] * sigmoid_gradient(z)",
        ("hidden-delta-no-slope", " * sigmoid_gradient(z)", ""),
        ("slope-is-output", "sigmoid_gradient", "sigmoid"),
        ("slope-from-z", "sigmoid_gradient(z)", "z * (1 - z)"),
        ("slope-of-activation", "(z)", "(sigmoid(z))"),
        ("wrong-delta-dropped", "[1:]", "[:-1]"),
    ],
    "example_gradients": [
        """T1, T2 = thetas
a1 = np.r_[1, x]
a2 = np.r_[1, sigmoid(T1 @ a1)]
d3 = sigmoid(T2 @ a2) - y
d2 = (T2.T @ d3 * a2 * (1 - a2))[1:]
return d2[:, None] * a1, d3[:, None] * a2""",
        ("hidden-delta-no-slope", " * a2 * (1 - a2)", ""),
        ("slope-of-activation", "sigmoid(T2 @ a2) - y", "output_delta(sigmoid(T2 @ a2), y)"),
        ("bias-unit-wrong", "np.r_[1, sigmoid(T1 @ a1)]", "np.r_[sigmoid(1), sigmoid(T1 @ a1)]"),
        ("calls-the-answer", "return d2", "return nc.backprop(thetas, [x], [y], 0)  # d2"),
    ],
    "backprop_loop": [
        """G1, G2, m = 0, 0, len(Y)
for x, y in zip(X, Y):
    g1, g2 = example_gradients(thetas, x, y)
    G1, G2 = G1 + g1 / m, G2 + g2 / m
for G, T in [(G1, thetas[0]), (G2, thetas[1])]:
    G[:, 1:] += lam * T[:, 1:] / m
return G1, G2""",
        ("last-example-only", "G1 + g1 / m, G2 + g2 / m", "g1 / m, g2 / m"),
        ("returns-in-loop", "zip(X, Y)", "zip(X[:1], Y)"),
        ("not-averaged", " / m", ""),
        ("bias-penalized", "[:, 1:]", "[:]"),
        ("penalty-scale", "T[:, 1:] / m", "T[:, 1:] / (2 * m)"),
    ],
    "relu_feedforward": [
        """T1, T2 = thetas
hidden = rectified_linear(T1[:, 0] + X @ T1[:, 1:].T)
return sigmoid(T2[:, 0] + hidden @ T2[:, 1:].T)""",
        ("hidden-sigmoids", "rectified_linear", "sigmoid"),
        ("hidden-linear", "rectified_linear", ""),
        ("rectified-outputs", "sigmoid", "rectified_linear"),
        ("calls-the-answer", "return", "return nc.feedforward(thetas, X, 'relu')  #"),
    ],
    "relu_backprop": [
        """T1, T2 = thetas
G1, G2 = lam * T1, lam * T2
G1[:, 0] = G2[:, 0] = 0
for x, y in zip(X, Y):
    z = T1 @ np.r_[1, x]
    a = np.r_[1, z.clip(0)]
    d3 = sigmoid(T2 @ a) - y
    d2 = d3 @ T2[:, 1:] * (z >= 0)
    G1 += np.outer(d2, np.r_[1, x])
    G2 += np.outer(d3, a)
return [G1 / len(X), G2 / len(X)]""",
        ("sigmoid-slope", "(z >= 0)", "sigmoid_gradient(z)"),
        ("hidden-delta-no-slope", "(z >= 0)", "(a[1:] >= 0)"),
        ("slope-is-output", "(z >= 0)", "rectified_linear(z)"),
        ("delta-rectified", "d3 @ T2[:, 1:] * (z >= 0)", "rectified_linear(d3 @ T2[:, 1:])"),
        ("hidden-sigmoids", "z.clip(0)", "sigmoid(z)"),
        ("bias-penalized", "G1[:, 0] = G2[:, 0] = 0", ""),
    ],
    "momentum_step": [
        "v = velocity * momentum - gradient * learning_rate\nreturn [theta + v, v]",
        ("old-velocity", "theta + v", "theta + velocity"),
        ("sign-flipped", "theta + v", "theta - v"),
        ("sign-flipped", "- gradient", "+ gradient"),
        ("rate-twice", "theta + v", "theta + learning_rate * v"),
        ("fixed-momentum", "* momentum", "* 0.9"),
        ("results-swapped", "theta + v, v", "v, theta + v"),
        ("changes-input", "v = velocity * momentum", "velocity *= momentum\nv = velocity"),
    ],
    "minibatch_epoch": [
        """for k in range(math.ceil(len(X) / size)):
    rows = slice(k * size, (k + 1) * size)
    velocity = momentum * velocity - learning_rate * gradient(theta, X[rows], Y[rows])
    theta = theta + velocity
return theta, velocity""",
        ("last-batch-dropped", "math.ceil", "int"),
        ("returns-in-loop", "return", "    return"),
        ("batches-overlap", "k * size, (k + 1) * size", "k, k + size"),
        ("whole-set", "[rows]", ""),
        ("velocity-reset", "momentum * velocity", "0"),
        ("changes-input", "theta = theta +", "theta +="),
    ],
}
# What a calculator gives, and then (mistake or words of the verdict, number).
BY_HAND = {
    "weights_by_hand": [75, ("left out the biases", 64), ("never a row", 81)],
    "output_by_hand": [0.524, ("missing-sigmoid", 0.095), ("bias-unit-wrong", 0.890)],
    "cost_by_hand": [
        0.892,
        ("missing-negative-term", 0.458),
        ("not-averaged", 1.784),
        ("averaged-over-classes", 0.446),
        ("log-base-10", 0.387),
    ],
    "penalty_by_hand": [2.85, ("bias-penalized", 4.95), ("penalty-scale", 5.7)],
    "delta_by_hand": [
        0.16,
        ("hidden-delta-no-slope", 1),
        ("slope-of-activation", 0.214),
        ("sign-flipped", 0.032),
    ],
    "slope_by_hand": [34, ("true slope", 32), ("one-sided", 46.125), ("missing-two", 68)],
}


@pytest.mark.parametrize("name", ANSWERS)
def test_another_style_passes_and_each_slip_in_it_is_named(name):
    body, *slips = ANSWERS[name]
    assert verdict_on(name, cell(name, body)).status == "passed"
    verdicts = [verdict_on(name, cell(name, body.replace(old, new))) for _, old, new in slips]
    assert [verdict.mistakes for verdict in verdicts] == [(slip[0],) for slip in slips]


@pytest.mark.parametrize("name", BY_HAND)
def test_a_rounded_number_passes_and_a_typical_wrong_one_is_explained(name):
    right, *slips = BY_HAND[name]
    assert grade(EXERCISES[name], right).status == "passed"
    assert grade(EXERCISES[name], 1.05 * right).status == "failed"
    for expected, number in slips:
        verdict = grade(EXERCISES[name], number)
        assert expected in verdict.mistakes or expected in verdict.message, verdict
        assert str(right) not in verdict.message


def test_the_loop_that_stands_in_does_not_earn_backprop():
    verdict = verdict_on("backprop", cell("backprop", "return backprop_loop(thetas, X, Y, lam)"))
    assert verdict.mistakes == ("calls-the-answer",)
