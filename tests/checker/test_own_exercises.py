"""A teacher's exercise gets all that the course's own get."""

import ast
from pathlib import Path

import numpy as np
import pytest
from exercises.answers import define

import nncourse.checker
from nncourse.exercises import EXERCISES, Mistake, check, exercise, hint, solution


def cases(rng):
    return (rng.normal(size=(7, 4)),)


@pytest.fixture(autouse=True)
def row_means(exercises_put_back):
    @exercise(
        cases=cases,
        hints=["Which axis?"],
        mistakes={"You average down the columns.": lambda A: A.mean(axis=0)},
    )
    def row_means(A):
        """(m, n) -> (m,)"""
        totals = A.sum(axis=1)
        return totals / A.shape[1]

    return row_means


def answer(*lines):
    return define("row_means", "\n    ".join(["def row_means(A):", *lines]))


@pytest.mark.parametrize(
    ("lines", "words", "blamed"),
    [
        (["return np.mean(A, 0)"], "You average down the columns.", 0),
        (["return A.mean(axis=1, keepdims=True)"], "An axis of length 1 is left over", 0),
        (["n = A.shape[2]", "return A.sum(axis=1) / n"], "IndexError", 0),
        (["A /= 4", "return A.sum(axis=1)"], "overwrites `A`", 0),
        (["n = len(A)", "total = A.sum(axis=1)", "return total / n"], "one small change", 0),
        (["t = A.mean(1)", "u = np.sin(np.sin(t) + 3) ** 3", "return u"], "`t` is right", 1),
    ],
)
def test_a_wrong_answer_is_explained_and_its_line_found(lines, words, blamed):
    verdict = check(answer(*lines))
    assert verdict.status == "failed" and words in verdict.message
    assert lines[blamed] in verdict.lines


def test_right_answers_hints_and_the_solution(row_means, capsys):
    assert check(row_means) and check(answer("return [sum(row) / len(row) for row in A]"))
    assert check(answer("...")).status == "not attempted"
    assert check(lambda A: row_means(A), "row_means").mistakes == ("calls-the-answer",)
    assert "Which axis?" in hint("row_means")
    solution("row_means")
    assert check(define("row_means", capsys.readouterr().out))
    assert EXERCISES["row_means"].stub.splitlines()[:3] == [
        "def row_means(A):",
        '    """(m, n) -> (m,)"""',
        "    ...  # your turn",
    ]


@pytest.mark.parametrize(
    "dead",
    [
        Mistake("a", "Misspelt.", totls=lambda totals: 2 * totals),
        Mistake("b", "No such variable.", totals=lambda totals, B: totals + B),
        Mistake("c", "No different.", lambda A: A.sum(1)),
    ],
    ids=lambda mistake: mistake.explanation,
)
def test_a_mistake_that_can_never_fire_is_refused(dead):
    def sums(A):
        totals = A.sum(axis=1)
        return totals

    with pytest.raises(ValueError, match=dead.explanation):
        exercise(cases=cases, mistakes=[dead])(sums)
    exercise(cases=cases, mistakes=[Mistake("d", "Twice.", totals=lambda t: 2 * t)])(sums)
    assert check(lambda A: 2 * A.sum(1), "sums").mistakes == ("d",)


def test_a_faulty_definition_is_refused():
    def sigmoid(A):
        return A

    def noise(A):
        return np.random.default_rng().random(3)

    with pytest.raises(ValueError, match="Rename yours"):
        exercise(cases=cases)(sigmoid)
    with pytest.raises(ValueError, match="needs a judge"):
        exercise(cases=cases)(noise)
    with pytest.raises(TypeError, match="tuple of arguments"):
        exercise(cases=lambda rng: rng.random(3))(noise)


def test_a_problem_by_hand_never_gives_its_answer_away():
    @exercise(by_hand=True, tolerance=5e-3, mistakes={"That is base 10.": lambda: 0.301})
    def half_cost():
        return -np.log(0.5)

    assert check(0.693, "half_cost") and check(..., "half_cost").status == "not attempted"
    assert "base 10" in check(0.301, "half_cost").message
    assert "not a comma" in check((0, 693), "half_cost").message
    for wrong in (0.5, "0.7", (1, 2), None):
        verdict = check(wrong, "half_cost")
        assert verdict.status == "failed" and "0.69" not in verdict.message


def test_the_checker_knows_no_exercise_by_name():
    for path in Path(nncourse.checker.__file__).parent.glob("*.py"):
        if path.name != "edits.py":  # its look-alikes are NumPy's and the package's functions
            nodes = ast.walk(ast.parse(path.read_text("utf-8")))
            assert not {n.value for n in nodes if isinstance(n, ast.Constant)} & set(EXERCISES), (
                path
            )
