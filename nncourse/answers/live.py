"""What `check` does in a notebook, so that its verdict still holds once the notebook is saved."""

import inspect
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from nncourse.answers.attempts import Attempts, named
from nncourse.answers.choice import stand_in
from nncourse.answers.lesson_data import lesson_data
from nncourse.answers.loading import Lender
from nncourse.answers.mine import STANDING_IN, MyAnswers, my_answers
from nncourse.answers.refusals import refusal
from nncourse.answers.saved import checked_in
from nncourse.answers.statements import Statement
from nncourse.answers.typed import typed_work
from nncourse.answers.work import Work
from nncourse.checker import EXERCISES, Exercise, Verdict, runner
from nncourse.checker.commands import Checked
from nncourse.checker.grading import not_attempted
from nncourse.checker.limited import Tell, grade_within_limits
from nncourse.checker.showing import notebook
from nncourse.checker.source import is_own, is_stub
from nncourse.checker.verdict import Prose


def examine(exercise: Exercise, answer: Any, tell: Tell) -> Checked:
    """Grade an answer for `check`, by the rules that will apply to it once it is saved."""
    if is_stub(answer):
        return Checked(answer, not_attempted(exercise))
    is_stand_in = not exercise.by_hand and answer is stand_in(exercise)
    if is_stand_in and exercise.name in STANDING_IN:
        return Checked(answer, verdict_on_theirs(exercise), is_stand_in)
    work = typed_work()
    running = work.statements[-1].cell if work.statements else None
    checks = [pair for pair in work.checks[exercise.name] if pair[0].cell == running]
    if (refused := refusal_of_all(checks, work, exercise)) is not None:
        return Checked(answer, refused, is_stand_in)
    answer = as_it_stands(answer, exercise)
    place = work.place[checks[0][0]] if checks else len(work.statements)
    verdict = grade_within_limits(exercise, answer, withhold=withholder(work, place), tell=tell)
    return Checked(answer, verdict, is_stand_in)


def refusal_of_all(
    checks: list[tuple[Statement, str]], work: Work, exercise: Exercise
) -> Verdict | None:
    """Return a refusal if every one of a cell's checks of an exercise is refused.

    Which of them is running cannot be told, so one that counts lets them all be tested.
    """
    answers = [checked_in(work, exercise.name, *check) for check in checks]
    refusals = [refusal(answer, exercise) if answer else None for answer in answers]
    return refusals[0] if refusals and all(each is not None for each in refusals) else None


def verdict_on_theirs(exercise: Exercise) -> Verdict:
    """Return the verdict on the learner's own answer.

    They mean that one, though `mine.use` has put the course's function under its name.
    """
    attempt = Attempts(STANDING_IN[exercise.name]).get(exercise.name)
    if attempt is None:
        return not_attempted(exercise)
    which = f"as saved in {attempt.saved.where}" if attempt.saved else "as you last checked it"
    note = Prose(
        f"That is about your own `{exercise.name}`, {which}. Here the name stands for the "
        "course's, which `mine.use` gave you. After a change to yours, run its cell again."
    )
    return replace(attempt.verdict, blocks=(*attempt.verdict.blocks, note))


def withholder(work: Work, place: int) -> runner.Withhold:
    """Return a function that tells which of the notebook's variables hold the lesson's data."""
    variables = shell.user_ns if (shell := notebook()) else {}

    @cache
    def is_data(name: str) -> bool:
        binding = work.last_above(work.bindings[name], place)
        return binding is not None and binding in lesson_data(work.needed_by(binding, place))

    return lambda name, value: name in variables and variables[name] is value and is_data(name)


def as_it_stands(answer: Any, exercise: Exercise) -> Any:
    """Copy a function so that it keeps its present helpers, whatever is defined afterwards."""
    if not (isinstance(answer, FunctionType) and is_own(answer.__code__.co_filename)):
        return answer
    outside = answer.__globals__
    # `names` becomes the globals of the copies: what the answer mentions, and what its helpers do.
    names = {name: value for name, value in outside.items() if name.startswith("__")}
    copies = {answer: copy_of(answer, names)}
    words = set[str]()
    waiting = [answer]
    for function in waiting:  # which grows, as helpers are found
        mentioned = set(words_in(function.__code__))
        words |= mentioned
        for name in (mentioned & outside.keys()) - names.keys():
            names[name] = value = outside[name]
            if isinstance(value, FunctionType) and value.__globals__ is outside:
                if value not in copies:
                    copies[value] = copy_of(value, names)
                    waiting.append(value)
                names[name] = copies[value]
    only_modules = all(inspect.ismodule(names[name]) for name in words & names.keys())
    if only_modules and answer.__name__ == exercise.name:
        return answer  # it has nothing that could change
    for name, value in names.items():
        if isinstance(value, MyAnswers) or value is my_answers:
            attempts = Attempts(getattr(value, "_folder", Path()))
            attempts.choosing.add(exercise.name)  # so that it cannot borrow an earlier self
            names[name] = Lender({other: attempts.best(other) for other in words & {*EXERCISES}})
    return named(copies[answer], exercise)


def copy_of(function: FunctionType, names: dict[str, Any]) -> FunctionType:
    """Return a copy of a function that has `names` as its global variables."""
    code, defaults = function.__code__, function.__defaults__
    copy = FunctionType(code, names, function.__name__, defaults, function.__closure__)
    copy.__kwdefaults__, copy.__doc__ = function.__kwdefaults__, function.__doc__
    vars(copy).update(vars(function))
    return copy


def words_in(code: CodeType) -> Iterator[str]:
    """Yield the names and strings in compiled code, and in the functions inside it."""
    yield from code.co_names
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from words_in(constant)
        else:
            parts = constant if isinstance(constant, tuple) else [constant]
            yield from (part for part in parts if isinstance(part, str))
