"""Answers to lesson 13 as learners write them, right and wrong. They are model-written."""

import numpy as np
import pytest
from exercises.answers import define, verdict_on

from nncourse.exercises import EXERCISES, check_backprop
from nncourse.exercises.lesson_13 import problem, regression_forward

FORWARD = """
def regression_forward(weights, X):
    hidden = np.tanh(X.dot(weights[0].T) + weights[1])
    return hidden.dot(weights[2].T) + weights[3]
"""
BACKPROP = """
def regression_backprop(weights, X, Y):
    W1, b1, W2, b2 = weights
    a = np.tanh(X @ W1.T + b1)
    out = 2 * (a @ W2.T + b2 - Y) / len(X)
    inner = (out @ W2) * (1 - a * a)
    return inner.T @ X, inner.sum(0), out.T @ a, out.sum(0)
"""
LOOP = """
def regression_backprop(weights, X, Y):
    W1, b1, W2, b2 = weights
    totals = [np.zeros_like(array) for array in weights]
    for x, y in zip(X, Y):
        a = np.tanh(W1 @ x + b1)
        d3 = 2 * (W2 @ a + b2 - y)
        d2 = W2.T @ d3 * (1 - a**2)
        for total, share in zip(totals, [np.outer(d2, x), d2, np.outer(d3, a), d3]):
            total += share / len(X)
    return totals
"""
STANDARDIZE = """
def standardize(X, X_train):
    sd = np.std(X_train, axis=0)
    sd[sd == 0] = 1
    return (X - np.mean(X_train, axis=0)) / sd
"""


def name_in(source):
    return source.split()[1].partition("(")[0]


def function_in(source):
    return define(name_in(source), source)


@pytest.mark.parametrize("source", [FORWARD, BACKPROP, LOOP, STANDARDIZE], ids=name_in)
def test_a_right_answer_passes(source):
    assert (verdict := verdict_on(name_in(source), source)), verdict.message


@pytest.mark.parametrize(
    ("source", "right", "wrong", "mistake"),
    [
        (FORWARD, "np.tanh", "nc.sigmoid", "hidden-sigmoids"),
        (FORWARD, " + weights[3]", "", "bias-left-out"),
        (BACKPROP, "2 * ", "", "factor-two"),
        (BACKPROP, " / len(X)", "", "not-averaged"),
        (BACKPROP, "(1 - a * a)", "a * (1 - a)", "sigmoid-slope"),
        (BACKPROP, "a * a", "np.tanh(a) ** 2", "slope-at-wrong-value"),
        (BACKPROP, "inner.sum(0)", "inner.sum()", "bias-one-number"),
        (LOOP, " * (1 - a**2)", "", "hidden-delta-no-slope"),
        (STANDARDIZE, "X_train, axis", "X, axis", "fitted-on-new-rows"),
        (STANDARDIZE, "np.std", "np.var", "variance"),
        (STANDARDIZE, "mean(X_train, axis=0)", "mean(X_train)", "no-axis"),
        (STANDARDIZE, "sd[sd == 0] = 1", "pass", "constant-column"),
        (STANDARDIZE, "sd[sd == 0] = 1", "sd += 1e-12", "constant-column"),
    ],
    ids=lambda text: name_in(text) if "\n" in text else text,
)
def test_a_classic_mistake_is_named(source, right, wrong, mistake):
    verdict = verdict_on(name_in(source), source.replace(right, wrong))
    assert verdict.mistakes == (mistake,), verdict.message


def test_a_constant_column_is_only_shifted_even_where_its_mean_is_rounded():
    X_train = np.full((3, 1), 0.1)
    assert X_train.std() > 0
    assert np.allclose(EXERCISES["standardize"].worked(np.array([[0.3]]), X_train), 0.2)


def test_check_backprop_agrees_with_the_exercise():
    def mse(weights, X, Y):
        return np.mean((regression_forward(weights, X) - Y) ** 2)

    case = problem(np.random.default_rng(0), 7, 4, 16)
    assert check_backprop(function_in(BACKPROP), mse, *case)
    assert not check_backprop(function_in(BACKPROP.replace("a * a", "a")), mse, *case)
