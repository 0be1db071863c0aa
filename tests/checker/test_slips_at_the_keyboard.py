"""What a learner is told when a name is unknown, or a number is typed in the wrong way."""

import pytest
from exercises.answers import define

from nncourse.checker import commands
from nncourse.exercises import EXERCISES, check, hint


def test_a_function_under_another_name_hears_of_the_exercises_with_its_arguments():
    grad2 = define("grad2", "def grad2(theta, X, y, lam):\n    return theta")
    with pytest.raises(ValueError, match="same arguments: logistic_cost, logistic_gradient"):
        check(grad2)
    with pytest.raises(ValueError, match="no exercise called 'relu'") as caught:
        hint("relu")
    assert "check(" not in str(caught.value)


def test_a_bare_hint_is_about_the_exercise_checked_last(monkeypatch):
    monkeypatch.setattr(commands, "_latest", {})
    with pytest.raises(ValueError, match="say which"):
        hint()
    for name in ("sigmoid", "cost", "sigmoid"):
        check(lambda: ..., name)
    assert any(text in shown for shown in [hint()] for text in EXERCISES["sigmoid"].hints)


@pytest.mark.parametrize(
    ("value", "words"),
    [("0,525", "Quotes make it a text"), ((0, 525), "not a comma"), (632.1, "You give 632.1, and")],
)
def test_a_number_worked_by_hand(value, words):
    assert words in check(value, "cost_by_hand").message


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("ones", "If it is a helper of yours"),
        ("one_hot", "Run the cells above"),
        ("math", "import"),
    ],
)
def test_a_name_that_is_not_defined(name, words):
    assert words in check(eval(f"lambda z: {name}(z)", {}), "sigmoid").message
