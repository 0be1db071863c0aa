"""The one rule for which attempt is the answer: the first that passes, or else the first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import nncourse as nc
from nncourse.answers.arrays import example_result
from nncourse.answers.loading import Recipe, recipe_for
from nncourse.answers.refusals import refusal
from nncourse.answers.saved import Answer, attempts_at
from nncourse.answers.work import Work
from nncourse.checker import EXERCISES, Exercise, Verdict


@dataclass(eq=False)
class Attempt:
    """An answer with its verdict. `saved` is None if it was checked in this kernel."""

    exercise: Exercise
    verdict: Verdict
    code: Any = None  # a recipe, or what was checked in this kernel. None if it was refused
    saved: Answer | None = None

    @property
    def passed(self) -> bool:
        return bool(self.verdict)


class Choice:
    """Chooses each exercise's answer among the attempts in some works, testing as few as it can.

    `progress`, `my_answers`, `update` and `mark` differ only in where they `test` one.
    """

    def __init__(self, works: list[Work]) -> None:
        self.works = works
        self.tried: dict[str, list[Attempt]] = {}
        self.choosing: set[str] = set()  # the exercises whose attempts are being tested now

    def test(self, exercise: Exercise, answer: Answer, recipe: Recipe) -> Attempt:
        """Grade an answer, which `recipe` loads. A subclass decides where that runs."""
        raise NotImplementedError

    def attempts(self, name: str) -> Iterator[Attempt]:
        """Yield the attempts at an exercise in order. Each is tested only when it is reached."""
        return map(self.attempt_at, attempts_at(self.works, EXERCISES[name]))

    def attempt_at(self, answer: Answer) -> Attempt:
        """Return a saved answer with its verdict. One that is refused is never run."""
        exercise = EXERCISES[answer.name]
        if (refused := refusal(answer, exercise)) is not None:
            return Attempt(exercise, refused, saved=answer)
        return self.test(exercise, answer, recipe_for(answer, self.lend))

    def get(self, name: str) -> Attempt | None:
        """Return the answer to an exercise, right or wrong, or None if there is no attempt."""
        if name not in self.tried:
            tried = []
            self.choosing.add(name)
            for attempt in self.attempts(name):
                tried.append(attempt)
                if attempt.passed:
                    break
            self.choosing.remove(name)
            self.tried[name] = tried
        tried = self.tried[name]
        return next((attempt for attempt in tried if attempt.passed), tried[0] if tried else None)

    def passing(self, name: str) -> Attempt | None:
        """Return the answer to an exercise if it passes, and otherwise None."""
        attempt = None if name in self.choosing else self.get(name)  # two may call each other
        return attempt if attempt and attempt.passed else None

    def lend(self, name: str) -> Any:
        """Return what an answer gets that calls this one: the learner's if it passes, or ours."""
        if (attempt := self.passing(name)) is None:
            return self.stand_in(name)
        if isinstance(attempt.code, Recipe):
            return replace(attempt.code, like=example_result(attempt.exercise))
        return attempt.code

    def stand_in(self, name: str) -> Any:
        """Return what takes the place of an answer that does not pass."""
        return stand_in(EXERCISES[name])

    def outranked(self, name: str) -> Answer | None:
        """Return the attempt in the exercise's own cell, if it fails and one elsewhere passes."""
        chosen = self.passing(name)
        first = next((attempt.saved for attempt in self.tried[name] if attempt.saved), None)
        if not (chosen and chosen.saved and first and first.in_own_cell):
            return None
        return None if first.where == chosen.saved.where else first

    def remark(self, name: str) -> str:
        """Return what to tell someone whose answer is not the one in the exercise's cell."""
        if (other := self.outranked(name)) and (chosen := self.get(name)) and chosen.saved:
            return (
                f"Your {name} in {chosen.saved.where} passes, so that one counts. The one in the "
                f"exercise's cell ({other.where}) does not pass."
            )
        return ""


def stand_in(exercise: Exercise) -> Any:
    """Return the course's answer: the package's own function if it has one, or the worked one."""
    if exercise.by_hand:
        return exercise.worked()
    packaged = getattr(nc, exercise.name, None)
    return packaged if packaged in exercise.shortcuts else exercise.worked
