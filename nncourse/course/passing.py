"""Try a statement of a teacher's notebook as an answer, whatever name it has."""

import ast
import inspect
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from nncourse.answers.loading import Recipe, recipe_for
from nncourse.answers.saved import Answer
from nncourse.answers.statements import Statement, nodes_in, parse, split_cell
from nncourse.answers.work import Work
from nncourse.checker import EXERCISES, Exercise, runner
from nncourse.checker.grading import grade
from nncourse.checker.source import unwrapped

# Only mathematics is run. Code that reaches for anything else might do harm when it is called.
LIBRARIES = {"numpy", "scipy", "pandas", "math", "itertools", "functools", "operator", "nncourse"}
NOT_MATHEMATICS = {
    *("open", "input", "exec", "eval", "__import__", "get_ipython"),
    *("plots", "widgets", "check", "progress"),
}
USUAL_IMPORTS = "import numpy as np\nimport nncourse as nc"  # which quoted code takes for granted
RESULT = "its_result"


def rests_on(statement: Statement, work: Work) -> list[Statement]:
    """Return the statement and all that it needs, when it is used at the end of its cell."""
    end = max(work.place[other] for other in work.statements if other.cell == statement.cell)
    return work.needed_by(statement, end + 1)


def exercises_passed(statement: Statement, work: Work, exercises: list[Exercise]) -> list[str]:
    """Return the exercises that pass with what the statement defines, works out or prints."""
    if not makes_function(statement):  # a function is tried where it is made, and only there
        exercises = [exercise for exercise in exercises if exercise.by_hand]
    shown = list(shown_by(statement))
    values = shown or statement.binds
    if statement.kind == "broken" or not values or not exercises:
        return []
    needed = [s.text for s in rests_on(statement, work) if not (shown and s is statement)]
    statements = split_cell(
        "\n".join([USUAL_IMPORTS, *needed, f"{RESULT} = [{', '.join(values)}]"])
    )
    if not all(map(is_mathematics, statements)):
        return []
    answer = Answer("teachers", RESULT, statements[-1], Work(work.path, statements))
    recipe = recipe_for(answer, lambda name: EXERCISES[name].worked)
    passed: list[str] = []
    with suppress(runner.Stopped):  # what runs past the limits would not pass its check
        passed.extend(runner.results(trials, recipe, exercises))
    return passed


def makes_function(statement: Statement) -> bool:
    """Return whether a statement makes a function, even inside an `if` or a call."""
    return any(isinstance(n, ast.FunctionDef | ast.Lambda) for n in nodes_in(statement.text))


def is_mathematics(statement: Statement) -> bool:
    """Return whether a statement only computes, so that it is safe to run."""
    for node in nodes_in(statement.text):
        match node:
            case ast.Import(names=[ast.alias(name=name)]) | ast.ImportFrom(module=str(name)):
                if name.partition(".")[0] not in LIBRARIES:
                    return False
            case ast.Constant(value=str()) if statement.kind in ("computed", "constant"):
                return False  # it may be the name of a file
    return statement.kind != "broken" and not NOT_MATHEMATICS.intersection(statement.needs)


def shown_by(statement: Statement) -> Iterator[str]:
    """Yield the expressions that a statement shows, as a cell's result or by printing them."""
    match parse(statement.text):
        case ast.Module(body=[ast.Expr(ast.Call(ast.Name("print" | "display"), args=shown))]):
            for part in shown:
                fields = [n.value for n in ast.walk(part) if isinstance(n, ast.FormattedValue)]
                if fields or not isinstance(part, ast.Constant):
                    yield from map(ast.unparse, fields or [part])
        case ast.Module(body=[ast.Expr(value)]):
            yield ast.unparse(value)


def trials(recipe: Recipe, exercises: list[Exercise]) -> Iterator[str]:
    """Yield the exercises that the recipe's values pass.

    This runs in the checker's child, under its limits.
    """
    try:
        values = recipe.load()
    except Exception:  # code that does not run answers nothing
        return
    for value in values:
        for exercise in exercises:
            if fits(value, exercise) and grade(exercise, value, locate=False):
                yield exercise.name


def fits(value: Any, exercise: Exercise) -> bool:
    """Return whether a value suits a problem by hand, or takes the exercise's arguments."""
    if exercise.by_hand:
        return not callable(value)
    try:
        inspect.signature(unwrapped(value)).bind(*exercise.parameters)
    except (TypeError, ValueError):
        return False
    return True
