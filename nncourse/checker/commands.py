"""What a learner calls in a notebook."""

from __future__ import annotations

import inspect
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from nncourse.checker import frozen, ports, runner
from nncourse.checker.definition import EXERCISES, Exercise
from nncourse.checker.limited import Tell, best_of, grade_within_limits, surely
from nncourse.checker.showing import ShownProse, running_cell, screen_for, show
from nncourse.checker.source import Function
from nncourse.checker.verdict import Prose, Verdict

ASSIGNMENT = "assignment.npz"  # a folder that holds it is homework
CHECKED: dict[str, list[Checked]] = {}  # each cell's last check of an exercise, the latest last
_latest: dict[str, tuple[Any, Verdict]] = {}  # by name, the latest last; with another course's
_hints_given: Counter[str] = Counter()


@dataclass(frozen=True, eq=False)
class Checked:
    """An answer that was checked in this kernel, with its verdict and its cell."""

    answer: Any
    verdict: Verdict
    is_stand_in: bool = False  # the course's function, and no attempt of the learner's
    cell: object = None


def examine(exercise: Exercise, answer: Any, tell: Tell) -> Checked:
    """Grade an answer, and give the verdict's first words to `tell`.

    `nncourse.exercises` replaces this function with one that also reads the notebook's cells.
    """
    return Checked(answer, grade_within_limits(exercise, answer, tell=tell))


def is_homework(folder: Path = Path()) -> bool:
    """Return whether a folder is homework, in which no solution or repair is shown."""
    return (folder / ASSIGNMENT).is_file()


class UnknownExercise(ValueError):
    """No exercise has the name that was given."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]  # IPython shows this, and none of our code


def exercise_for(which: str | Function) -> Exercise:
    """Return the exercise of this name or this function, or raise `UnknownExercise`."""
    name = which if isinstance(which, str) else getattr(which, "__name__", type(which).__name__)
    if name not in EXERCISES and is_homework():
        frozen.load(ASSIGNMENT)
    if name in EXERCISES:
        return EXERCISES[name]
    nearest = get_close_matches(name.lower(), EXERCISES | ports.PORTS, n=3, cutoff=0)
    text = f"There is no exercise called {name!r}. The nearest are: {', '.join(nearest)}."
    if callable(which):
        if alike := with_the_arguments_of(which):
            text += f"\nThese have the same arguments: {', '.join(alike)}."
        text += (
            '\nFor a function under another name, say which: check(my_cost, "cost").\n'
            "For the backprop of a network of your own, use check_backprop."
        )
    raise UnknownExercise(text)


def with_the_arguments_of(function: Function) -> list[str]:
    """Return the exercises whose arguments have the same names as this function's."""
    with suppress(ValueError):  # a built-in function may have no signature
        if given := list(inspect.signature(function).parameters):
            return [name for name, exercise in EXERCISES.items() if exercise.parameters == given]
    return []


def port_for(which: str | Function, function: Any = None) -> ports.Port | None:
    """Return the function of another course that is meant, if it is not one of our exercises.

    Where both have the name, the number of arguments tells. Given only a name, it is the function
    that was checked last under it.
    """
    name = which if isinstance(which, str) else getattr(which, "__name__", "")
    port = ports.PORTS.get(name)
    if port is None or name not in EXERCISES:
        return port
    if function is None:
        function = which if callable(which) else _latest.get(name, [None])[0]
    return port if callable(function) and port.takes_the_arguments_of(function) else None


def remember(name: str, answer: Any, verdict: Verdict) -> Verdict:
    """Keep a verdict for `hint`, which can show its repair."""
    if verdict.repair and is_homework():
        verdict = replace(verdict, repair=None)
    elif verdict.repair:
        offer = Prose(f'If you are stuck, the last `hint("{name}")` shows the change.')
        verdict = replace(verdict, blocks=(*verdict.blocks, offer))
    _latest.pop(name, None)
    _latest[name] = answer, verdict
    return verdict


def check(function: Any, name: str | None = None) -> Verdict:
    """Test your answer to the exercise of the same name, or to the exercise `name`."""
    __tracebackhide__ = True
    if not (callable(function) or (name is not None and exercise_for(name).by_hand)):
        raise TypeError(
            "check needs your function itself, without quotes or arguments, as in check(sigmoid), "
            f"but it was given a value of type {type(function).__name__}. For a problem worked by "
            'hand, give its name too: check(0.25, "its_name").'
        )
    with screen_for(sys._getframe(1)) as screen:
        return screen.finish(verdict_on(function, name, screen.tell))


def verdict_on(function: Any, name: str | None, tell: Tell) -> Verdict:
    """Grade an answer for `check`, and keep what `hint` and `my_answers` will need of it."""
    __tracebackhide__ = True
    if port := port_for(name or function, function):
        found = runner.results(surely, ports.verdicts, port, function)
        return remember(port.name, function, best_of(found, tell))
    exercise = exercise_for(function if name is None else name)
    checked = replace(examine(exercise, function, tell), cell=running_cell())
    others = [earlier for earlier in CHECKED.get(exercise.name, []) if earlier.cell != checked.cell]
    CHECKED[exercise.name] = [*others, checked]
    return remember(exercise.name, function, checked.verdict)


def hint(name: str | Function | None = None) -> Prose:
    """Show the next hint for an exercise, by default the one that you checked last.

    After the last hint, they start again.
    """
    __tracebackhide__ = True
    if name is None:
        if not _latest:
            raise UnknownExercise('Nothing has been checked yet, so say which: hint("sigmoid").')
        name = list(_latest)[-1]
    port = port_for(name)
    exercise = port or exercise_for(name)
    hints = list(exercise.hints)
    if exercise.name in _latest and (repair := _latest[exercise.name][1].repair):
        hints.append(repair)
    text = f"`{exercise.name}` has no hints."
    if hints:
        i = _hints_given[exercise.name] % len(hints)
        _hints_given[exercise.name] = i + 1
        text = f"Hint {i + 1} of {len(hints)}: {hints[i]}"
        if i == len(hints) - 1 and not (port or is_homework()):
            text += f' If you are still stuck, see `solution("{exercise.name}")`.'
    show(Prose(text))
    return ShownProse(text)


def solution(name: str | Function) -> None:
    """Print a worked solution."""
    __tracebackhide__ = True
    exercise = port_for(name) or exercise_for(name)
    show()
    if isinstance(exercise, ports.Port) or is_homework():
        print(f'This is homework, so no solution is shown. Try hint("{exercise.name}").')
    else:
        print(exercise.solution, end="")
