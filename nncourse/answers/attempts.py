"""The answers in a learner's own folder, and those that they have checked in this kernel."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from types import FunctionType
from typing import Any

from nncourse.answers.arrays import example_result, gives_other_types, giving, takes_any_types
from nncourse.answers.choice import Attempt, Choice
from nncourse.answers.loading import Recipe, loaded, loading_error, recipe_for, saved_verdicts
from nncourse.answers.loops import loops_over_examples
from nncourse.answers.reading import notebooks_in, read_all
from nncourse.answers.saved import Answer, rank
from nncourse.answers.work import Work
from nncourse.checker import EXERCISES, Exercise, frozen, runner
from nncourse.checker.commands import ASSIGNMENT, CHECKED, Checked
from nncourse.checker.limited import best_of
from nncourse.checker.scratch import Listing, listing, working_in
from nncourse.checker.source import is_own
from nncourse.progress import progress_bar

IN_HANDOUT = False  # a handout shows nobody's answers
# A kernel tests and loads each answer once. These hold all that could change the result.
TESTED: dict[tuple[Any, ...], tuple[Attempt, Listing]] = {}  # with the folder's files at the time
LOADED: dict[Recipe, Any] = {}
AS_USED: dict[int, tuple[Any, Any]] = {}  # by an answer's id: it, and what the lessons get for it


class SavedAttempts(Choice):
    """The attempts in some works, tested in the checker's child, in a copy of `folder`."""

    def __init__(self, works: list[Work], folder: Path) -> None:
        super().__init__(works)
        self.folder = folder.resolve()

    @cached_property
    def files(self) -> Listing:
        """Return the modules and data in the folder, any of which an answer may read."""
        return listing(self.folder)

    def test(self, exercise: Exercise, answer: Answer, recipe: Recipe) -> Attempt:
        lent = [attempt and attempt.code for attempt in map(self.passing, answer.borrowed)]
        key = exercise, self.folder, answer.variable, *recipe.steps, *map(id, lent)
        if key not in TESTED or not self.still_holds(*TESTED[key]):
            found = runner.results(saved_verdicts, exercise, recipe, False, folder=self.folder)
            TESTED[key] = Attempt(exercise, best_of(found), recipe), self.files
        return replace(TESTED[key][0], saved=answer)

    def still_holds(self, attempt: Attempt, earlier: Listing) -> bool:
        """Return whether a verdict that was reached beside the `earlier` files holds now.

        A new file may be the one that a failing answer lacked. One that passed did not need it.
        """
        return earlier.items() <= self.files.items() if attempt.passed else earlier == self.files

    def ask(self, job: runner.Job, *args: Any, otherwise: Any) -> Any:
        """Return the one result of a job in the child, or `otherwise` if it gives none."""
        try:
            (result,) = runner.results(job, *args, folder=self.folder)
        except Exception:  # the learner's code may raise anything
            return otherwise
        return result

    def error(self, attempt: Attempt) -> str:
        """Return why an attempt cannot be loaded into this kernel, or "" if it can."""
        if attempt.passed or not attempt.saved:
            return ""
        if attempt.code is None:
            return str(attempt.verdict.blocks[0]).rstrip(".")
        return self.ask(loading_error, attempt.code, otherwise="it goes past the checker's limits")

    def value(self, attempt: Attempt) -> Any:
        """Load an attempt's function or number into this kernel.

        It must have loaded in the child first.
        """
        if not attempt.saved:
            return attempt.code
        if attempt.code not in LOADED:
            recipe = recipe_for(attempt.saved, self.best)
            with working_in(self.folder), redirect_stdout(io.StringIO()):
                LOADED[attempt.code] = named(recipe.load(), attempt.exercise)
        return LOADED[attempt.code]

    def converts(self, attempt: Attempt) -> bool:
        """Return whether an answer's results need other types for the lessons' cells."""
        exercise = attempt.exercise
        if takes_any_types(exercise):
            return False
        return self.ask(of_answer, gives_other_types, exercise, attempt.code, otherwise=True)

    def loops(self, exercise: Exercise) -> bool:
        """Return whether what the lessons run goes through the examples one at a time."""
        code = self.lend(exercise.name)
        return self.ask(of_answer, loops_over_examples, exercise, code, otherwise=True)

    def best(self, name: str) -> Any:
        """Return what the lessons run: the learner's answer if it passes, and otherwise ours."""
        if (attempt := self.passing(name)) is None:
            return self.stand_in(name)
        if not callable(value := self.value(attempt)):
            return value
        if id(value) not in AS_USED:
            converts = self.converts(attempt)
            used = giving(example_result(attempt.exercise), value) if converts else value
            AS_USED[id(value)] = value, used
        return AS_USED[id(value)][1]

    def home(self, name: str) -> Work | None:
        """Return the notebook that sets an exercise. Of several, it is the one saved last."""
        setting = [work for work in self.works if work.sets(name)]
        return max(setting, key=lambda work: rank(work, EXERCISES[name]), default=None)

    def place(self, name: str) -> str:
        """Return where the learner should look for an exercise."""
        if (attempt := self.get(name)) and attempt.saved:
            return attempt.saved.where
        if home := self.home(name):
            return home.path.name
        lesson = EXERCISES[name].lesson
        return f"lesson {lesson}" if lesson.isdigit() else f"the {lesson or 'notebook'}"


class Attempts(SavedAttempts):
    """A learner's attempts: those checked in this kernel, and then those saved in a folder."""

    def __init__(self, folder: Path) -> None:
        file = folder / ASSIGNMENT
        self.assignment = frozen.load(file) if file.is_file() else None
        self.in_handout = IN_HANDOUT
        works, self.problems = read_all([] if IN_HANDOUT else notebooks_in(folder))
        super().__init__(works, folder)

    def attempts(self, name: str) -> Iterator[Attempt]:
        for checked in reversed([] if IN_HANDOUT else CHECKED.get(name, [])):
            if checked.verdict.status != "not attempted" and not checked.is_stand_in:
                yield attempt_from(checked, EXERCISES[name])
        yield from super().attempts(name)

    def test_all(self, names: list[str]) -> None:
        """Choose the answers to these exercises now, with a progress bar if that takes long."""
        with progress_bar("Checking your answers", len(names)) as bar:
            for name in names:
                self.get(name)
                bar.update()

    def lend(self, name: str) -> Any:
        attempt = self.passing(name)
        return self.best(name) if attempt and not attempt.saved else super().lend(name)


@cache
def attempt_from(checked: Checked, exercise: Exercise) -> Attempt:
    """Make an attempt out of an answer checked in this kernel.

    It is kept alive, since `TESTED` knows a lent answer by its id.
    """
    return Attempt(exercise, checked.verdict, checked.answer)


def of_answer(question: Any, exercise: Exercise, code: Any) -> Iterator[Any]:
    """Load an answer and yield what `question` says of it.

    This is a job for the child, since even a question about an answer calls it.
    """
    yield question(exercise, loaded(code))


def named(answer: Any, exercise: Exercise) -> Any:
    """Give an answer its exercise's name.

    Then `check(cost)` knows it after `cost = mine.use("cost")`, though it was written as `cost2`.
    """
    if isinstance(answer, FunctionType) and is_own(answer.__code__.co_filename):
        answer.__name__ = exercise.name
    return answer


def existing(folder: str | os.PathLike[str]) -> Path:
    """Return a folder's full path, or raise an error that tells a learner what to give."""
    if not isinstance(folder, str | os.PathLike):
        raise TypeError(f"Give the folder that holds your notebooks, or nothing, not {folder!r}.")
    path = Path(folder).expanduser().resolve()
    if not path.is_dir():
        raise NotADirectoryError(f"{path} is not a folder. Give the one that holds your notebooks.")
    return path
