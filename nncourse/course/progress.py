"""`nncourse progress`. It does not import nbformat, so that it starts quickly."""

from pathlib import Path

from nncourse.answers.reading import notebooks_in
from nncourse.course import CourseError
from nncourse.exercises import progress


def require_notebooks(folder: Path) -> None:
    """Stop with advice unless this is a folder with notebooks in it."""
    if folder.is_file():
        raise CourseError(f"{folder} is a file. Give the folder that holds your notebooks.")
    if not notebooks_in(folder):
        raise CourseError(
            f"There are no notebooks in {folder.resolve()}. Give the folder that you work in, "
            "or start one with `nncourse lab`."
        )


def show_progress(folder: Path) -> None:
    """Print how every exercise stands in a folder."""
    require_notebooks(folder)
    try:
        print(progress(folder))
    except ValueError as error:  # a damaged assignment
        raise CourseError(str(error)) from error
