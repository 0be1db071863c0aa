"""How each exercise stands: by its last check in this kernel, or else by its saved answer."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import nncourse as nc
from nncourse.answers.arrays import giving_arrays
from nncourse.answers.saved import Answer, answer_in, find_answers
from nncourse.answers.work import Work, from_cells, notebooks_in, read_all
from nncourse.checker import EXERCISES, Exercise, Verdict, frozen
from nncourse.checker.commands import ASSIGNMENT, CHECKED, REMARKS, notebook
from nncourse.checker.limited import grade_within_limits

IN_HANDOUT = False  # a handout shows nobody's answers


@dataclass(eq=False)
class Attempt:
    exercise: Exercise
    value: Any = None  # the function, or the number worked by hand
    saved: Answer | None = None
    error: str = ""  # why it could not be loaded
    checked: Verdict | None = None

    @cached_property
    def verdict(self) -> Verdict:
        if self.error:
            return Verdict("failed", (), ())
        if self.checked is None:
            return grade_within_limits(self.exercise, self.value, locate=False)
        return self.checked

    @property
    def passed(self) -> bool:
        return bool(self.verdict)


class Attempts:
    """The attempts in a folder, as it is now. Each is loaded and checked only when asked for."""

    def __init__(self, folder: Path) -> None:
        file = folder / ASSIGNMENT
        self.assignment = frozen.load(file) if file.is_file() else None
        self.in_handout = IN_HANDOUT
        self.works, self.problems = read_all([] if IN_HANDOUT else notebooks_in(folder))
        self.saved = find_answers(self.works, EXERCISES)
        self.loading: set[str] = set()

    def get(self, name: str) -> Attempt | None:
        if name in CHECKED and not IN_HANDOUT:
            value, verdict = CHECKED[name]
            exercise = EXERCISES[name]
            ours = not exercise.by_hand and value is stand_in(exercise)
            if verdict.status != "not attempted" and not ours:
                return Attempt(exercise, value, checked=verdict)
        return self.load(self.saved[name]) if name in self.saved else None

    def load(self, answer: Answer) -> Attempt:
        self.loading.add(answer.name)
        try:
            lent = {name: self.best(name) for name in answer.borrowed.values()}
        finally:
            self.loading.discard(answer.name)
        key = answer.work.path, answer.name, answer.source, *answer.missing, *map(id, lent.values())
        if key not in LOADED:
            LOADED[key] = attempt_at(answer, lent), lent  # kept alive, so that no id is used again
        return LOADED[key][0]

    def best(self, name: str) -> Any:
        """What the lessons run: the chosen answer, returning the types that their cells expect."""
        value = self.chosen(name)
        if not callable(value) or value is stand_in(EXERCISES[name]):
            return value
        return giving_arrays(EXERCISES[name], value)

    def chosen(self, name: str) -> Any:
        """The learner's answer if it passes, and otherwise ours."""
        if name not in EXERCISES:
            return None
        attempt = None if name in self.loading else self.get(name)  # two may call each other
        return attempt.value if attempt and attempt.passed else stand_in(EXERCISES[name])

    def place(self, name: str) -> str:
        """Where the learner should look for an exercise."""
        if name in self.saved:
            return self.saved[name].work.path.name
        lesson = EXERCISES[name].lesson
        files = [work for work in self.works if work.sets(name)]
        if files:
            return files[0].path.name
        return f"lesson {lesson}" if lesson.isdigit() else f"the {lesson or 'notebook'}"


LOADED: dict[tuple, tuple[Attempt, dict]] = {}  # so that a kernel checks each saved answer once


def existing(folder: str | os.PathLike[str]) -> Path:
    path = Path(folder).expanduser().resolve()
    if not path.is_dir():
        raise NotADirectoryError(f"{path} is not a folder. Give the one that holds your notebooks.")
    return path


def attempt_at(answer: Answer, lent: dict[str, Any]) -> Attempt:
    attempt = Attempt(EXERCISES[answer.name], saved=answer)
    try:
        attempt.value = answer.load(lent.get)
    except (Exception, SystemExit) as error:
        attempt.error = f"{type(error).__name__}: {error}"
    if not (attempt.error or attempt.exercise.by_hand or callable(attempt.value)):
        attempt.error = "it is not a function"
    return attempt


def stand_in(exercise: Exercise) -> Any:
    if exercise.by_hand:
        return exercise.worked()
    packaged = getattr(nc, exercise.name, None)
    return packaged if packaged in exercise.shortcuts else exercise.worked


def typed_here(exercise: Exercise) -> Answer | None:
    """The answer in the cells that this kernel has run, as it will be read once they are saved."""
    if (shell := notebook()) is None:
        return None
    return answer_in(typed_work(tuple(shell.history_manager.input_hist_raw)), exercise)


@lru_cache(maxsize=1)
def typed_work(cells: tuple[str, ...]) -> Work:
    return from_cells(Path("this notebook"), cells)


def what_is_missing(answer: Answer) -> str:
    if answer.variable in answer.missing:
        if EXERCISES[answer.name].by_hand:
            return f"`{answer.variable}` is computed. Type the number itself."
        return f"`{answer.variable}` is computed. Write it with `def`."
    names = ", ".join(f"`{name}`" for name in answer.missing)
    return f"It uses {names}, which the notebook computes. Work that out inside the function."


def remark(exercise: Exercise, value: Any) -> str | None:
    answer = typed_here(exercise)
    if answer is None or not answer.missing:
        return None
    return (
        "But it will not count once you leave this notebook, since only imports, definitions "
        f"and literal constants are read back. {what_is_missing(answer)}"
    )


REMARKS.append(remark)
