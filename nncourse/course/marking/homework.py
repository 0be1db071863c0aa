"""A folder that `assign` wrote, as marking sees it."""

import html
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nncourse.checker import EXERCISES, frozen
from nncourse.checker.commands import ASSIGNMENT, is_homework
from nncourse.course import CourseError
from nncourse.course.marking.files import File
from nncourse.course.marking.questions import Cell, cells_in
from nncourse.support.archives import BAD_ZIP

AGAIN = r"( ?\(\d+\)|-Copy\d+|-\d| copy( \d+)?)*"  # what a second copy gets after its name


@dataclass
class Homework:
    """The folder that students were given, and what it sets."""

    folder: Path
    assignment: frozen.Assignment

    @property
    def title(self) -> str:
        """Return the name of the homework, which is that of its folder."""
        return self.folder.resolve().name

    @cached_property
    def notebooks(self) -> dict[str, bytes]:
        """Return the notebooks as students got them."""
        paths = [self.folder / name for name in self.assignment.notebooks]
        return {path.name: path.read_bytes() for path in paths if path.is_file()}

    @cached_property
    def cells(self) -> list[Cell]:
        """Return the cells of all the notebooks, as students got them."""
        return [cell for content in self.notebooks.values() for cell in cells_in(content)]

    @cached_property
    def questions(self) -> dict[str, str]:
        """Return each written question as HTML, with its formulas typeset."""
        questions = {}
        for name, markdown in self.assignment.questions.items():
            from nncourse.course.handouts.prose import Typesetter  # which takes a second to load

            try:
                questions[name] = Typesetter(self.folder).html(markdown)
            except CourseError:  # Jupyter draws some formulas that we cannot
                questions[name] = f'<p class="words">{html.escape(markdown)}</p>'
        return questions

    @cached_property
    def handed_out(self) -> set[str]:
        """Return the names of all the files in the homework's folder."""
        return {path.name for path in self.folder.rglob("*")}

    @cached_property
    def lessons(self) -> dict[str, frozenset[str]]:
        """Return the exercises of each notebook whose name starts with a number, by that number."""
        numbers = {name: name.partition("_")[0] for name in self.notebooks}
        return {
            number: self.exercises_in(self.notebooks[name])
            for name, number in numbers.items()
            if number.isdigit()
        }

    def exercises_in(self, content: bytes) -> frozenset[str]:
        """Return the set exercises that a file defines or checks, without parsing it."""
        found = re.findall(rb"(?:def |check\()(\w+)", content)
        return frozenset(self.assignment.names).intersection(name.decode() for name in found)

    def work_in(self, file: File) -> frozenset[str]:
        """Return the set exercises that a file of a hand-in answers."""
        with suppress(*BAD_ZIP):
            return self.exercises_in(file.read() if file.is_code else b"")
        return frozenset()

    def is_own_name(self, name: str) -> bool:
        """Return whether a name is that of the homework or a notebook, and so no student's."""
        names = {self.title, *self.lessons}
        return name in names or not self.without_notebook(name)

    def without_notebook(self, stem: str) -> str:
        """Return a file's name without that of a set notebook: "ada" of ada_05_nn_cost."""
        name = stem
        for notebook in sorted(self.assignment.notebooks, key=len, reverse=True):
            name = without(Path(notebook).stem, name)
        return name


def without(word: str, name: str) -> str:
    """Return a name without this word, and what Colab or a browser puts around a copy's name."""
    pattern = rf"(?i)(?<![^\W_])(Copy[ _]of[ _])*{re.escape(word)}{AGAIN}(?![^\W_])"
    left = re.sub(pattern, "", name)
    return name if left == name else left.strip(" _-")


def assignment_in(folder: Path) -> frozen.Assignment:
    """Read what a folder of homework sets."""
    try:
        return frozen.read(folder / ASSIGNMENT)
    except ValueError as error:
        raise CourseError(str(error)) from None


def read(folder: Path, own: list[str], to_run: bool) -> Homework:
    """Read a folder that `assign` wrote.

    `own` names the exercises that the teacher's file has defined. Only `to_run` needs them.
    """
    if not is_homework(folder):
        raise CourseError(f"{folder} has no {ASSIGNMENT}. Give the folder that `assign` wrote.")
    assignment = assignment_in(folder)
    if not assignment.points:
        raise CourseError(
            f"The notebooks in {folder} set no exercise, so there is nothing to mark."
        )
    if to_run:
        check_exercises(assignment, own)
    return Homework(folder, assignment._replace(frozen={}))


def check_exercises(assignment: frozen.Assignment, own: list[str]) -> None:
    """Stop unless every exercise is at hand, as it was set."""
    if missing := [name for name in assignment.frozen if name not in own]:
        raise CourseError(
            f"This homework sets your own {', '.join(missing)}. To mark on new cases, give the "
            "file that defines them: --exercises FILE.py"
        )
    if unknown := [name for name in assignment.names if name not in EXERCISES]:
        raise CourseError(f"This version of nncourse has no {', '.join(unknown)}. Upgrade it.")
    for name, as_set in assignment.frozen.items():
        if as_set.parameters != EXERCISES[name].parameters:
            raise CourseError(
                f"Students were set {as_set.signature}, but it is now {EXERCISES[name].signature}."
            )
