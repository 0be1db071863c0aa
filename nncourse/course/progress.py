"""`nncourse progress`. It is apart from `folder.py`, which takes a second to import nbformat."""

from pathlib import Path

from nncourse.answers.work import notebooks_in
from nncourse.course import CourseError
from nncourse.exercises import progress


def require_notebooks(folder: Path) -> None:
    if folder.is_file():
        raise CourseError(f"{folder} is a file. Give the folder that holds your notebooks.")
    if not notebooks_in(folder):
        raise CourseError(
            f"There are no notebooks in {folder.resolve()}. Give the folder that you work in, "
            "or start one with `nncourse lab`."
        )


def show_progress(folder: Path) -> None:
    require_notebooks(folder)
    try:
        print(progress(folder))
    except ValueError as error:  # a damaged assignment
        raise CourseError(str(error)) from error
