"""`my_answers`: the learner's own functions, in any lesson."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nncourse.answers.attempts import Attempts, existing
from nncourse.answers.choice import Attempt
from nncourse.answers.export import export
from nncourse.answers.saved import find_answers
from nncourse.answers.typed import defined_without_a_check
from nncourse.checker import EXERCISES, Exercise
from nncourse.checker.commands import CHECKED, check, exercise_for
from nncourse.checker.source import is_own, unwrapped

SAVE = "Just passed in another notebook? Save it (Ctrl+S, or Cmd+S), and run this cell again."
STANDING_IN: dict[str, Path] = {}  # where `use` has given the course's answer, and for which folder


class MyAnswers:
    """`mine.backprop` is your own answer. `mine.use("backprop")` is one that is sure to work."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __repr__(self) -> str:
        return f"Your answers in {self._folder}"

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *find_answers(Attempts(self._folder).works, EXERCISES)]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            exercise_for(name)
        except ValueError as error:
            raise AttributeError(*error.args) from None
        attempts = Attempts(self._folder)
        attempt = attempts.get(name)
        if attempt is None or attempts.error(attempt):
            raise AttributeError(" ".join([why_not(name, attempts), *attempts.problems, SAVE]))
        return attempts.value(attempt)

    def use(self, *names: str) -> Any:
        """Return your answers where they pass, and the course's where not. Print whose code runs.

        One name gives one function, and several give a tuple.
        """
        attempts = Attempts(self._folder)
        own = [name for name in names if passing(name, attempts)]
        others = [name for name in names if name not in own]
        STANDING_IN.update(dict.fromkeys(others, self._folder))
        if own:
            print(running(own, attempts))
        if others and not attempts.in_handout:  # a handout says so once, at its top
            print(standing_in(others, attempts))
        functions = tuple(map(attempts.best, names))
        return functions[0] if len(names) == 1 else functions

    def owns(self, *names: str) -> bool:
        """Return whether `use` gives your own code for all of these."""
        attempts = Attempts(self._folder)
        return all(passing(name, attempts) for name in names)

    def wrote(self, *functions: Callable[..., Any]) -> bool:
        """Return whether all these functions, which `use` gave, are yours and none is a stand-in.

        Unlike `owns`, it speaks of the code that ran, whatever you have saved since.
        """
        codes = [getattr(unwrapped(function), "__code__", None) for function in functions]
        return all(code is None or is_own(code.co_filename) for code in codes)

    def any_depth(self, *names: str) -> bool:
        """Return whether all that `use` gives for these works with any number of hidden layers."""
        attempts = Attempts(self._folder)
        return all(own.verdict.any_depth for name in names if (own := passing(name, attempts)))

    def loops(self, *names: str) -> bool:
        """Return whether any that `use` gives for these goes through the examples one at a time."""
        attempts = Attempts(self._folder)
        return any(attempts.loops(exercise_named(name)) for name in names)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write your passing functions as one Python file. An earlier file is kept beside it."""
        print(export(Attempts(self._folder), Path(path).expanduser()))


def my_answers(folder: str | os.PathLike[str] = ".") -> MyAnswers:
    """Return your answers: those checked in this kernel, and then those saved in `folder`."""
    return MyAnswers(existing(folder))


def passing(name: str, attempts: Attempts) -> Attempt | None:
    """Return the answer to an exercise if it passes. A name that is no exercise's is an error."""
    return attempts.passing(exercise_named(name).name)


def exercise_named(name: str) -> Exercise:
    """Return the exercise of a name that a learner has given to `mine`."""
    if not isinstance(name, str):
        raise TypeError(
            'Give each exercise\'s name in quotes, as in mine.use("cost", "backprop"), and not a '
            f"{type(name).__name__}."
        )
    return exercise_for(name)


def running(names: list[str], attempts: Attempts) -> str:
    """Say that the learner's code runs, and which version if it is not the one they wrote last."""
    lines = [f"Running your own {', '.join(names)}."]
    unchecked = defined_without_a_check(names)
    for name in names:
        first, chosen = attempts.tried[name][0], attempts.tried[name][-1].saved
        which = f"the one saved in {chosen.where}" if chosen else "the one that passed before"
        if remark := attempts.remark(name):
            lines.append(remark)
        elif name in unchecked and not chosen:
            lines.append(f"The {name} that you defined last is not checked, so this is {which}.")
        elif not first.passed and not first.saved:
            lines.append(f"The {name} that you checked last does not pass, so this is {which}.")
    return "\n  ".join(lines)


def standing_in(names: list[str], attempts: Attempts) -> str:
    """Say that the course's code stands in for these exercises, and why for each."""
    lines = [f"Standing in for yours: the course's {', '.join(names)}."]
    unchecked = defined_without_a_check(names)
    failing = [name for name in names if name not in unchecked and attempts.get(name)]
    # A stub that was checked in this kernel has just said for itself that it is not written.
    elsewhere = [name for name in names if name not in unchecked and name not in CHECKED]
    if missing := [name for name in elsewhere if name not in failing]:
        places = ", ".join(dict.fromkeys(map(attempts.place, missing)))
        code = "Your code" if missing == names else f"Your code for {', '.join(missing)}"
        lines[0] += f" {code} is not written yet, or not saved ({places})."
    for name in unchecked:
        lines.append(f"Your {name} is not checked. End its cell with check({name}), and run it.")
    lines += [why_not(name, attempts) for name in failing]
    if set(failing) & set(elsewhere):
        lines.append(SAVE)
    return "\n  ".join([*lines, *attempts.problems])


def why_not(name: str, attempts: Attempts) -> str:
    """Say why the learner's answer to an exercise cannot be used."""
    attempt, place = attempts.get(name), attempts.place(name)
    if attempt is None:
        return f"No answer to {name} is saved yet: see {place}."
    if attempt.saved is None:
        return f"Your {name} does not pass yet."
    if error := attempts.error(attempt):
        return f"Your {name}, as saved in {place}, does not load ({error})."
    if "reads-notebook-variable" in attempt.verdict.mistakes:
        return f"Your {name}, as saved in {place}, does not pass: it reads the lesson's data."
    return f"Your {name}, as saved in {place}, does not pass yet."


def ready(*functions: Callable[..., Any]) -> bool:
    """Return whether all these answers pass. Print what is missing from those that do not."""
    verdicts = [(check(function), exercise_for(function)) for function in functions]
    for verdict, exercise in verdicts:
        name, lesson = exercise.name, f"lesson {exercise.lesson}"
        if verdict.status == "not attempted":
            print(f"{name} is not written yet. Paste in your answer from {lesson}.")
        elif verdict.status == "failed":
            print(f"{name}, from {lesson}, does not pass yet. Run check({name}) to see why.")
    return all(verdict for verdict, _ in verdicts)
