"""Ng's exercises 3 and 4, written as people have them in Python, beside a `utils` module."""

import importlib
import sys

import numpy as np
import pytest

from nncourse.exercises import EXERCISES, check, hint, solution

UTILS = """
import numpy as np

def sigmoid(z):
    return 1.0 / (1.0 + np.exp(-z))
"""
HOMEWORK = """
import numpy as np
from scipy import optimize
import utils

def lrCostFunction(theta, X, y, lambda_):
    m = y.size
    if y.dtype == bool:
        y = y.astype(int)
    h = utils.sigmoid(X.dot(theta))
    temp = theta.copy()
    temp[0] = 0
    J = np.sum(-y * np.log(h) - (1 - y) * np.log(1 - h)) / m + lambda_ / (2 * m) * temp @ temp
    grad = (h - y).dot(X) / m + lambda_ / m * temp
    return J, grad

def oneVsAll(X, y, num_labels, lambda_):
    m, n = X.shape
    all_theta = np.zeros((num_labels, n + 1))
    X = np.concatenate([np.ones((m, 1)), X], axis=1)
    for c in range(num_labels):
        res = optimize.minimize(lrCostFunction, np.zeros(n + 1), (X, y == c, lambda_),
                                jac=True, method="CG", options={"maxiter": 50})
        all_theta[c] = res.x
    return all_theta

def predictOneVsAll(all_theta, X):
    X = np.concatenate([np.ones((X.shape[0], 1)), X], axis=1)
    return np.argmax(utils.sigmoid(X.dot(all_theta.T)), axis=1)

def predict(Theta1, Theta2, X):
    ones = np.ones((X.shape[0], 1))
    hidden = utils.sigmoid(np.hstack([ones, X]).dot(Theta1.T))
    p = np.argmax(np.hstack([ones, hidden]).dot(Theta2.T), axis=1)
    return p

def sigmoidGradient(z):
    g = utils.sigmoid(z) * (1 - utils.sigmoid(z))
    return g

def randInitializeWeights(L_in, L_out, epsilon_init=0.12):
    return np.random.rand(L_out, 1 + L_in) * 2 * epsilon_init - epsilon_init

def nnCostFunction(nn_params, input_layer_size, hidden_layer_size, num_labels, X, y, lambda_=0.0):
    cut = hidden_layer_size * (input_layer_size + 1)
    Theta1 = nn_params[:cut].reshape((hidden_layer_size, -1), order="C")
    Theta2 = nn_params[cut:].reshape((num_labels, -1), order="C")
    m = y.size
    J = 0
    Theta1_grad = np.zeros(Theta1.shape)
    Theta2_grad = np.zeros(Theta2.shape)
    a1 = np.hstack([np.ones((m, 1)), X])
    z2 = a1.dot(Theta1.T)
    a2 = np.hstack([np.ones((m, 1)), utils.sigmoid(z2)])
    a3 = utils.sigmoid(a2.dot(Theta2.T))
    Y = np.eye(num_labels)[y]
    J = -np.sum(Y * np.log(a3) + (1 - Y) * np.log(1 - a3)) / m  # 1
    J += lambda_ / (2 * m) * (np.sum(Theta1[:, 1:] ** 2) + np.sum(Theta2[:, 1:] ** 2))  # 2
    d3 = a3 - Y  # 3
    d2 = d3.dot(Theta2)[:, 1:] * sigmoidGradient(z2)  # 3
    Theta1_grad = d2.T.dot(a1) / m  # 3
    Theta2_grad = d3.T.dot(a2) / m  # 3
    Theta1_grad[:, 1:] += lambda_ / m * Theta1[:, 1:]  # 4
    Theta2_grad[:, 1:] += lambda_ / m * Theta2[:, 1:]  # 4
    grad = np.concatenate([Theta1_grad.ravel(), Theta2_grad.ravel()])
    return J, grad
"""
NAMES = [line[4:].partition("(")[0] for line in HOMEWORK.splitlines() if line.startswith("def ")]
BY_COLUMNS = {'order="C"': 'order="F"', "ravel()": 'ravel("F")'}


@pytest.fixture
def homework(tmp_path, monkeypatch):
    """Writes the homework up to a stage, with some text replaced, and imports it."""
    monkeypatch.syspath_prepend(tmp_path)

    def write(changes=None, stages="1234"):
        unwritten = tuple(f"# {stage}" for stage in "1234" if stage not in stages)
        text = "\n".join(line for line in HOMEWORK.splitlines() if not line.endswith(unwritten))
        for old, new in (changes or {}).items():
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "utils.py").write_text(UTILS)
        (tmp_path / "exercise4.py").write_text(text + "\n")
        return importlib.import_module("exercise4")

    yield write
    for name in ("utils", "exercise4"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("name", NAMES)
def test_each_right_function_passes_unchanged(homework, name):
    verdict = check(getattr(homework(), name))
    assert verdict, verdict.message
    assert f"`{name}` is right" in verdict.message


def test_they_are_not_among_the_lessons_exercises():
    assert set(NAMES) & set(EXERCISES) == {"predict"}
    assert EXERCISES["predict"].parameters == ["thetas", "X"]


@pytest.mark.parametrize(
    ("stages", "words"),
    [
        ("", "Not attempted"),
        ("1", "(1 of 4 stages): the cost.\nNext, the cost's penalty."),
        ("12", "(2 of 4 stages): the cost, the cost's penalty.\nNext, the gradient."),
        ("13", "(2 of 4 stages): the cost, the gradient.\nNext, the cost's penalty."),
        ("123", "(3 of 4 stages)"),
    ],
)
def test_it_says_how_far_they_have_come(homework, stages, words):
    verdict = check(homework(stages=stages).nnCostFunction)
    assert not verdict
    assert words in verdict.message


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake", "stages"),
    [
        ("lrCostFunction", "temp = theta.copy()", "temp = theta", "changes-input", "1234"),
        ("lrCostFunction", "(h - y).dot(X) / m", "(h - y).dot(X)", "not-averaged", "1234"),
        ("predictOneVsAll", "all_theta.T)), axis=1)", "all_theta.T)), axis=0)", "wrong-axis", ""),
        ("predict", "Theta2.T), axis=1)", "Theta2.T), axis=1) + 1", "labels-from-one", ""),
        ("randInitializeWeights", "_init - epsilon_init", "_init", "all-positive", ""),
        ("nnCostFunction", "Gradient(z2)", "Gradient(a2[:, 1:])", "slope-of-activation", "13"),
        ("nnCostFunction", "np.sum(Theta1[:, 1:] **", "np.sum(Theta1 **", "bias-penalized", "12"),
    ],
)
def test_a_mistake_is_named_in_their_words(homework, name, old, new, mistake, stages):
    verdict = check(getattr(homework({old: new}, stages), name))
    assert mistake in verdict.mistakes
    assert not any(word in verdict.message for word in ("thetas", "`lam`", "`lam ", "matrix 0"))


def test_a_missing_division_is_shown_where_the_sum_is_made(homework):
    verdict = check(homework({"d3.T.dot(a2) / m": "d3.T.dot(a2)"}, "13").nnCostFunction)
    assert verdict.mistakes == ("not-averaged",)
    assert verdict.lines[0].startswith("Theta2_grad = d3.T.dot(a2)")
    assert "to `d3.T.dot(a2) / m`" in verdict.repair


@pytest.mark.parametrize(
    ("old", "new", "starts"),
    [
        ("lambda_ / m * Theta", "lambda_ * Theta", ["Theta1_grad[:, 1:]", "Theta2_grad[:, 1:]"]),
        ("np.log(1 - a3)) / m", "np.log(1 - a3))", ["J = -np.sum"]),
    ],
)
def test_a_division_that_only_one_place_can_take_gets_its_line(homework, old, new, starts):
    verdict = check(homework({old: new}).nnCostFunction)
    assert len(verdict.lines) == len(starts), verdict
    assert all(map(str.startswith, verdict.lines, starts)), verdict


def test_the_line_is_found_while_the_penalties_are_unwritten(homework):
    verdict = check(homework({"d3.T.dot(a2) / m": "d3.T.dot(a2**3) / m"}, "13").nnCostFunction)
    assert verdict.lines[0].startswith("Theta2_grad = d3.T.dot(a2**3)")


@pytest.mark.parametrize(
    ("changes", "mistakes"),
    [
        ({"[y]": "[y - 1]"}, ("labels-from-one",)),
        (BY_COLUMNS, ("unrolled-by-columns",)),
        ({"ravel()": 'ravel("F")'}, ("unrolled-by-columns",)),
        (BY_COLUMNS | {"[y]": "[y - 1]"}, ("labels-from-one", "unrolled-by-columns")),
    ],
)
def test_octaves_conventions_are_told_apart_from_wrong_math(homework, changes, mistakes):
    verdict = check(homework(changes).nnCostFunction)
    assert verdict.mistakes == mistakes
    assert "Your math is right" in verdict.message


def test_an_error_in_the_gradient_is_not_put_down_to_the_cost(homework):
    verdict = check(homework({"(Theta2)[:, 1:] *": "(Theta2) *"}, "123").nnCostFunction)
    assert "the cost" not in verdict.message
    assert verdict.lines[0].startswith("d2 = ")


def test_writing_into_a_view_of_nn_params_fails(homework):
    old = "Theta1_grad[:, 1:] += lambda_ / m * Theta1[:, 1:]"
    new = "Theta1[:, 0] = 0\n    Theta1_grad += lambda_ / m * Theta1"
    verdict = check(homework({old: new}).nnCostFunction)
    assert "overwrites `nn_params`" in verdict.message
    assert "Theta1[:, 0] = 0" in verdict.lines


def test_a_wrong_helper_is_named_and_its_caller_is_not_blamed(homework):
    verdict = check(homework({"(1 - utils.sigmoid(z))": "(1 - z)"}).nnCostFunction)
    assert verdict.mistakes == ("uses-failing-exercise",)
    assert not verdict.lines


def test_a_gradient_that_is_not_unrolled_is_told_so(homework):
    verdict = check(homework({"return J, grad": "return J, grad[:, None]"}).nnCostFunction)
    assert "It should have the shape of `nn_params`" in verdict.message


def test_hints_are_in_their_conventions_and_no_solution_is_shown(homework, capsys):
    assert "`y[i]`" in "".join(hint("nnCostFunction") for _ in range(5))
    assert "column of ones" in "".join(hint(homework().predict) for _ in range(3))
    solution("nnCostFunction")
    assert "no solution is shown" in capsys.readouterr().out


def test_the_function_that_passes_gives_exercise_3s_published_cost(homework):
    X = np.column_stack([np.ones(5), np.arange(1, 16).reshape(5, 3, order="F") / 10])
    cost, _ = homework().lrCostFunction(np.array([-2.0, -1, 1, 2]), X, np.array([1, 0, 1, 0, 1]), 3)
    assert cost == pytest.approx(2.534819, abs=1e-6)
