"""The verdict blames the faulty line, for mistakes that nobody listed."""

import linecache
import time

import pytest
from exercises.answers import STYLES, define, edited

from nncourse.checker import commands
from nncourse.checker.grading import grade
from nncourse.exercises import EXERCISES, check, hint

DELTA = "(d3 @ T2)[:, 1:]"


def line_with(text, style, name, edits):
    source = STYLES[style][name]
    for old, new in edits:
        source = source.replace(old, new)
    return next(line.strip() for line in source.splitlines() if text in line)


@pytest.mark.parametrize(
    ("style", "name", "edits"),
    [
        ("matrices", "backprop", [(DELTA, "(d3 @ np.delete(T2, 2, axis=1))")]),
        ("matrices", "backprop", [("d3.T @ A2", "d3.T @ H")]),
        ("matrices", "backprop", [("np.c_[np.ones(m), nc.sigmoid(Z2)]", "1 * nc.sigmoid(Z2)")]),
        ("matrices", "logistic_cost", [(" - (1 - y)", " + (1 - y)")]),
        ("matrices", "feedforward", [(", X] @", ", nc.sigmoid(X)] @")]),
        ("matrices", "gradient_descent", [("range(iterations)", "range(1, iterations)")]),
        ("matrices", "one_vs_all", [("nc.logistic_gradient).x", "nc.logistic_gradient) ")]),
        ("matrices", "one_vs_all", [("X.shape[1] + 1", "401")]),
        ("matrices", "cost", [("T1[:, 1:]", "T1[:, 3:]"), ("T2[:, 1:]", "T2[:, 3:]")]),
        ("loops", "backprop", [("d = a - y", "d = a + y"), ("+= lam *", "+= lam /")]),
    ],
)
def test_a_repair_finds_the_line(style, name, edits):
    verdict = check(edited(style, name, *edits))
    assert line_with(edits[0][1].strip(), style, name, edits) in verdict.lines, verdict
    assert len(verdict.lines) <= 2 and verdict.repair and "transpose" not in verdict.message


def test_the_verdict_points_and_the_last_hint_repairs():
    commands._hints_given.clear()
    verdict = check(edited("matrices", "backprop", (DELTA, "(d3 @ np.delete(T2, 2, axis=1))")))
    assert "`H` and `d3` are right. The fault is on line 10" in verdict.message
    assert ">2</mark>" in verdict._repr_html_() and "to `0`" not in verdict.message
    assert ["change `2` to `0`" in hint("backprop") for _ in range(4)] == [False] * 3 + [True]


def test_homework_gets_the_line_but_not_the_repair(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(commands, "is_homework", lambda: True)
    verdict = check(edited("matrices", "sigmoid", ("1 + np", "2 + np")))
    assert verdict.lines and not any("change" in hint("sigmoid") for _ in range(4))


def test_values_find_a_line_that_no_edit_repairs():
    wrong = "np.cos(d3 @ T2)[:, 1:] ** 3 / np.sqrt(2 + abs(Z2))"
    verdict = check(edited("matrices", "backprop", (f"{DELTA} * nc.sigmoid_gradient(Z2)", wrong)))
    assert verdict.lines == (f"d2 = {wrong}",) and verdict.repair is None
    assert "`d3` are right. `d2`, on line 10, is the first" in verdict.message


def test_a_fault_in_a_helper_is_found_there():
    helper = "def squash(θ):\n    return 1 / (1 + np.exp(-θ) * 3)  # <b>\n"
    verdict = check(
        define("cost", helper + STYLES["matrices"]["cost"].replace("nc.sigmoid", "squash"))
    )
    assert verdict.lines == ("return 1 / (1 + np.exp(-θ) * 3)  # <b>",)
    assert "line 2 of `squash`" in verdict.message and "&lt;b&gt;" in verdict._repr_html_()


def test_a_helper_that_only_shares_an_exercises_name_is_not_blamed():
    helper = "def sigmoid_gradient(a):\n    return a * (1 - a)\n"
    source = helper + STYLES["matrices"]["backprop"]
    source = source.replace("nc.sigmoid_gradient(Z2)", "sigmoid_gradient(A2[:, 1:])")
    assert check(define("backprop", source))
    verdict = check(define("backprop", source.replace("H - Y", "H + Y")))
    assert (verdict.mistakes, verdict.lines) == ((), ("d3 = H + Y",))


def test_a_failing_answer_to_another_exercise_is_named_with_its_line():
    source = STYLES["matrices"]["cost"].replace("nc.sigmoid", "sigmoid")
    verdict = check(define("cost", "def sigmoid(z):\n    return 1 / (1 + np.exp(z))" + source))
    assert verdict.mistakes == ("uses-failing-exercise",)
    assert "return 1 / (1 + np.exp(z))" in verdict.lines


def test_without_its_source_an_answer_gets_the_evidence():
    answer = edited("matrices", "backprop", ("nc.sigmoid_gradient(Z2)", "0.25"))
    del linecache.cache[answer.__code__.co_filename]
    verdict = check(answer)
    assert verdict.lines == () and "output layer is right" in verdict.message


@pytest.mark.parametrize(
    ("name", "above", "old", "new", "variable"),
    [
        ("cost", "m = 5000", "m = len(X)", "pass", "m"),
        ("backprop", "m = 5000", "lam / m", "lam / m_", None),
        ("backprop", "T1 = np.ones((25, 401))", "T1, T2 =", "_, T2 =", "T1"),
        ("logistic_cost", "A = np.ones((4000, 401))", "X @ theta", "A @ theta", "A"),
        ("cost", "lambda_ = 1.0", "lam / (2", "lambda_ / (2", "lambda_"),
        (
            "one_vs_all",
            "threes = (np.ones((9, 400)), np.ones(9), 1.0)",
            "start, args, ",
            "start, threes, ",
            "threes",
        ),
        ("cost", "tiny = 1e-12", "np.log(H)", "np.log10(H + tiny)", None),
    ],
)
def test_a_variable_of_the_notebook_is_named_first(name, above, old, new, variable):
    verdict = check(define(name, above + STYLES["matrices"][name].replace(old, new)))
    assert (verdict.mistakes == ("reads-notebook-variable",)) == bool(variable), verdict
    assert not variable or verdict.message.startswith(f"Not yet. Your function reads `{variable}`")


ONE_VS_ALL = """
from scipy.optimize import minimize
def J(w, A, t, lam):
    m, h = len(t), nc.sigmoid(A @ w)
    penalty = lam / (2 * m) * w[1:] @ w[1:]
    return (-t @ np.log(h) - (1 - t) @ np.log(1 - h)) / m + penalty
def slope(w, A, t, lam):
    return (A.T @ (nc.sigmoid(A @ w) - t) + lam * np.r_[0, w[1:]]) / len(t)
def one_vs_all(X, y, num_classes, lam):
    A, W = nc.with_bias(X), np.zeros((num_classes, X.shape[1] + 1))
    for k in range(num_classes):
        W[k] = minimize(J, W[k], (A, 1.0 * (y == k), lam), "CG", slope).x
    return W"""


def test_one_vs_all_passes_before_it_is_spoiled():
    assert check(define("one_vs_all", ONE_VS_ALL))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("lam / (2 * m)", "lam / 2 * m", "hardly left 0"),
        ("A @ w) - t)", "A @ w) + t)", "Not yet"),
        ("slope).x", "slope)", "`.x`"),
        ("1.0 * (y == k)", "y == k", "booleans"),
    ],
)
def test_one_vs_all_gets_advice_that_fits(old, new, words):
    verdict = check(define("one_vs_all", ONE_VS_ALL.replace(old, new)))
    assert words in verdict.message and set(verdict.mistakes) <= {"raises"}, verdict
    # A broken cost can still lead an optimizer to the best weights, so edits prove less here.
    assert all(new in line for line in verdict.lines), verdict
    assert verdict.lines or words in ("hardly left 0", "booleans"), verdict


def test_another_lessons_answer_is_not_taken_for_a_misspelling():
    answer = edited("matrices", "cost", ("nc.sigmoid", "sigmoid"))
    del answer.__globals__["sigmoid"]
    assert '`sigmoid = mine.use("sigmoid")`' in check(answer).message


def test_a_missing_import_is_named():
    answer = edited("matrices", "count_features")
    del answer.__globals__["math"]
    assert "Add `import math`" in check(answer).message


@pytest.mark.parametrize(
    ("style", "name", "old", "new"),
    [
        (
            "matrices",
            "cost",
            "np.sum(-Y * np.log(H) - (1 - Y) * np.log(1 - H))",
            "-np.log(np.prod(np.where(Y, H, 1 - H)))",
        ),
        (
            "loops",
            "reshape",
            "        out.append",
            "        b = layer_sizes[layer_sizes.index(a) + 1]\n        out.append",
        ),
        ("matrices", "numerical_gradient", "np.eye(len(theta))", "(theta == theta[:, None])"),
        ("matrices", "random_weights", "np.random.rand", "np.random.RandomState(7).rand"),
        ("matrices", "one_vs_all", "lam):\n", "lam):\n    X = X / X.std(axis=0)\n"),
        ("matrices", "backprop", "return G1, G2", "return nc.backprop(thetas, X, Y, lam)"),
        ("matrices", "feedforward", "nc.sigmoid(Z3)", "nc.activations(thetas, X)[-1]"),
    ],
)
def test_an_answer_that_would_not_do_for_the_lessons_fails(style, name, old, new):
    assert grade(EXERCISES[name], edited(style, name, (old, new)), locate=False).status == "failed"


def test_a_tie_may_go_either_way():
    assert check(
        edited("matrices", "template_update", ("np.argmax(W @ x)", "np.argsort(W @ x)[-1]"))
    )


def test_a_slow_machine_gives_the_same_verdict(monkeypatch):
    answer = edited("matrices", "feedforward", (", X] @", ", np.cos(X)] @"), ("(Z3)", "(Z3).T"))
    usual = grade(EXERCISES["feedforward"], answer)
    for clock in ("process_time", "monotonic", "perf_counter"):
        real = getattr(time, clock)
        monkeypatch.setattr(time, clock, lambda real=real: 5 * real())
    slow = grade(EXERCISES["feedforward"], answer)
    assert usual.repair and (slow.message, slow.repair) == (usual.message, usual.repair)
