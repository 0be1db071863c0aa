"""`check`, `hint`, `solution` and `progress`, and code that misbehaves."""

import numpy as np
import pytest
from exercises.answers import MATRICES, define, edited

from nncourse.checker import commands
from nncourse.checker.limited import grade_within_limits
from nncourse.exercises import (
    BACKPROP_BUGS,
    EXERCISES,
    check,
    hint,
    solution,
)


@pytest.fixture(autouse=True)
def new_notebook():
    commands.CHECKED.clear()
    commands._hints_given.clear()


def with_body(name, body):
    return define(name, f"def {EXERCISES[name].signature}:\n    {body}")


@pytest.mark.parametrize("body", ["...", "pass", '"""Shapes."""', "raise NotImplementedError"])
def test_an_untouched_exercise_is_not_attempted(body):
    assert {check(with_body(name, body)).status for name in MATRICES} == {"not attempted"}


@pytest.mark.parametrize(
    "body",
    [
        "1 / 0",
        "raise SystemExit",
        "print('working'); x = 1",
        "return np.nan",
        "return 'done'",
        "return [[1], [1, 2]]",
        "return []",
        "return {}",
        "return 1j",
        "return np.full((3, 4), np.inf)",
    ],
)
def test_any_result_gets_a_verdict(body, capsys):
    for name in MATRICES:
        verdict = grade_within_limits(EXERCISES[name], with_body(name, body), name == "cost")
        assert verdict.status == "failed", name
        assert verdict.message.isascii() and verdict._repr_html_()
    assert capsys.readouterr() == ("", "")


def test_a_check_leaves_nothing_changed():
    legacy = np.random
    before = legacy.get_state()[1].copy(), np.geterr()
    spoil = "np.random.seed(1); np.seterr(all='raise'); X[:] = 0; thetas[0][:] = 0; return 0.0"
    assert "changes-input" in check(with_body("cost", spoil)).mistakes
    assert (legacy.get_state()[1] == before[0]).all() and np.geterr() == before[1]
    assert check(edited("matrices", "cost"))


@pytest.mark.parametrize(
    "body",
    [
        "raise KeyboardInterrupt",
        "raise GeneratorExit",
        "return type('Odd', (), {'__array__': lambda *_, **__: exit()})()",
    ],
)
def test_check_never_raises_because_of_an_answer(body):
    assert check(with_body("sigmoid", body)).status == "failed"


def test_the_learners_text_stays_text():
    html = check(
        with_body("sigmoid", "print('<i>'); raise ValueError('<img src=x>')")
    )._repr_html_()
    assert "&lt;img src=x&gt;" in html and "<img" not in html and "<i>" not in html


def test_an_exception_shows_the_line_and_its_shapes():
    message = check(edited("matrices", "backprop", ("T2)[:, 1:]", "T2)"))).message
    assert "d2 = (d3 @ T2) *" in message and "`Z2` is (13, 8)" in message and "bias" in message


def test_an_unknown_name_lists_the_nearest():
    for ask in (hint, solution, lambda name: check(abs, name)):
        with pytest.raises(ValueError, match="nearest are: backprop"):
            ask("back_prop")
    assert check(lambda z: 1 / (1 + np.exp(-z)), name="sigmoid")


def test_hints_come_in_turn():
    assert len(MATRICES) == 21 and set(MATRICES) <= set(EXERCISES)
    for name, exercise in [(n, e) for n, e in EXERCISES.items() if e.stock]:
        assert (1 if exercise.by_hand else 2) <= len(exercise.hints) <= 3
        assert all(text in hint(name) for text in exercise.hints)


def test_the_printed_solution_passes(capsys):
    solution("backprop")
    assert check(define("backprop", capsys.readouterr().out))


@pytest.mark.parametrize("mistake", BACKPROP_BUGS)
def test_a_planted_bug_is_the_mistake_of_that_name(mistake):
    assert check(BACKPROP_BUGS[mistake].backprop).mistakes == (mistake,)
