"""A learner's folder: its copies of the lessons, and `nncourse progress`."""

import contextlib
import re
import sys
from pathlib import Path

from nbformat import NotebookNode

from nncourse.answers.work import Work, lesson_of, notebooks_in
from nncourse.course import CourseError, notebooks
from nncourse.support.paths import NOTEBOOKS

VERSION = "0.3.0"  # of the lessons. Copies with an earlier one can be updated


def fresh_copy(lesson: Path) -> NotebookNode:
    notebook = notebooks.read(lesson)
    notebook.metadata["nncourse"] = {"version": VERSION, "lesson": lesson_of(lesson)}
    return notebook


def outdated(works: list[Work]) -> list[Work]:
    """The copies of earlier versions of the lessons, under whatever names."""
    lessons = set(map(lesson_of, notebooks.lessons()))
    copies = [w for w in works if w.lesson in lessons and not w.path.parent.samefile(NOTEBOOKS)]
    return [work for work in copies if version_parts(work.version) < version_parts(VERSION)]


def version_parts(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def require_notebooks(folder: Path) -> None:
    if folder.is_file():
        raise CourseError(f"{folder} is a file. Give the folder that holds your notebooks.")
    if not notebooks_in(folder):
        raise CourseError(
            f"There are no notebooks in {folder.resolve()}. Give the folder that you work in, "
            "or start one with `nncourse lab`."
        )


def show_progress(folder: Path) -> None:
    from nncourse.exercises import progress

    require_notebooks(folder)
    sys.path.append(str(folder.resolve()))  # as in a kernel, an answer may import a file beside it
    try:
        with contextlib.chdir(folder):
            print(progress())
    except ValueError as error:  # a damaged assignment
        raise CourseError(str(error)) from error
