"""The exercises that give no formula. The answers here are model-written."""

import numpy as np
import pytest
from exercises.answers import verdict_on
from exercises.right_answers import cell

import nncourse as nc
from nncourse.exercises import EXERCISES

# For each exercise: a right answer, and then (mistake, old text, new text).
ANSWERS = {
    "squared_output_delta": [
        "return (sigmoid(z) - y) * sigmoid_gradient(z)",
        ("output-delta-no-slope", " * sigmoid_gradient(z)", ""),
        ("half-forgotten", "return ", "return 2 * "),
        ("loss-for-slope", "- y)", "- y) ** 2 / 2"),
        ("missing-sigmoid", "sigmoid(z)", "z"),
        ("slope-is-output", "sigmoid_gradient", "sigmoid"),
        ("slope-of-activation", "gradient(z)", "gradient(sigmoid(z))"),
        ("slope-from-z", "sigmoid_gradient(z)", "z * (1 - z)"),
        ("sign-flipped", "sigmoid(z) - y", "y - sigmoid(z)"),
    ],
    "tanh_hidden_delta": [
        "return (delta @ theta)[1:] * 4 * sigmoid_gradient(2 * z)",
        ("slope-of-sigmoid", "4 * sigmoid_gradient(2 * z)", "sigmoid_gradient(z)"),
        ("sigmoid-pattern", "4 * sigmoid_gradient(2 * z)", "np.tanh(z) * (1 - np.tanh(z))"),
        ("factor-forgotten", "4 *", "2 *"),
        ("slope-at-z", "2 * z", "z"),
        ("slope-from-z", "4 * sigmoid_gradient(2 * z)", "(1 - z**2)"),
        ("slope-is-output", "4 * sigmoid_gradient(2 * z)", "np.tanh(z)"),
        ("hidden-delta-no-slope", " * 4 * sigmoid_gradient(2 * z)", ""),
        ("wrong-delta-dropped", "[1:]", "[:-1]"),
        ("sign-flipped", "4 *", "-4 *"),
    ],
    "shared_gradient": [
        "w, b, c = theta\n"
        "a = sigmoid(w * x + b)\n"
        "d3 = w * a + c - y\n"
        "d2 = d3 * w * sigmoid_gradient(w * x + b)\n"
        "return [d2 * x + d3 * a, d2, d3]",
        ("path-forgotten", " + d3 * a", ""),
        ("path-forgotten", "d2 * x + ", ""),
        ("paths-not-added", "x + d3", "x * d3"),
        ("wrong-activation", "d3 * a", "d3 * x"),
        ("sign-flipped", "w * a + c - y", "y - w * a - c"),
    ],
}


@pytest.mark.parametrize("name", ANSWERS)
def test_another_derivation_passes_and_each_slip_in_it_is_named(name):
    body, *slips = ANSWERS[name]
    assert verdict_on(name, cell(name, body)).status == "passed"
    verdicts = [verdict_on(name, cell(name, body.replace(old, new))) for _, old, new in slips]
    assert [verdict.mistakes for verdict in verdicts] == [(slip[0],) for slip in slips]
    assert {slip[0] for slip in slips} == {mistake.name for mistake in EXERCISES[name].mistakes}


def slopes(f, point):
    """By central differences."""
    return [(f(point + step) - f(point - step)) / 2e-6 for step in 1e-6 * np.eye(len(point))]


def test_the_squared_errors_deltas_are_its_slopes():
    exercise = EXERCISES["squared_output_delta"]
    z, y = exercise.example
    measured = slopes(lambda z: np.sum((nc.sigmoid(z) - y) ** 2) / 2, z)
    assert np.allclose(exercise.worked(z, y), measured)


def test_the_tanh_layers_deltas_are_its_slopes():
    exercise = EXERCISES["tanh_hidden_delta"]
    delta, theta, z = exercise.example
    measured = slopes(lambda z: delta @ theta @ np.append(1, 2 * nc.sigmoid(2 * z) - 1), z)
    assert np.allclose(exercise.worked(delta, theta, z), measured)


def test_the_shared_weights_gradient_is_the_slope_of_its_loss():
    exercise = EXERCISES["shared_gradient"]
    theta, x, y = exercise.example
    measured = slopes(lambda t: (t[0] * nc.sigmoid(t[0] * x + t[1]) + t[2] - y) ** 2 / 2, theta)
    assert np.allclose(exercise.worked(theta, x, y), measured)
