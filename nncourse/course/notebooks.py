"""Find, read and write notebooks."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode, ValidationError

from nncourse.course import CourseError
from nncourse.course.lost_tags import restore_tags
from nncourse.support.paths import NOTEBOOKS


def lessons() -> list[Path]:
    """Return the installed lessons, in the order in which they are taken."""
    return sorted(NOTEBOOKS.glob("*_*.ipynb"), key=lambda path: course_order(path.name))


def course_order(name: str) -> str:
    """Return a key that sorts files by name, with the primer after 00 and the review after 10."""
    follows = {"primer": "00~", "review": "10~"}
    return follows.get(name.partition("_")[0], "") + name


def read(path: Path) -> NotebookNode:
    """Read a notebook, without the traces of an earlier run."""
    if path.is_dir():
        raise CourseError(f"{path} is a folder. Name its notebooks, as in {path / '*.ipynb'}")
    try:
        notebook = nbformat.convert(nbformat.reader.reads(path.read_text("utf-8-sig")), 4)
        notebook.metadata.pop("widgets", None)
        for cell in notebook.cells:
            cell.metadata.pop("execution", None)
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
        nbformat.validate(notebook, relax_add_props=True)
    except (ValueError, TypeError, AttributeError, AssertionError, ValidationError) as error:
        cause = error.__cause__ or error  # which holds the line and column of a syntax error
        reason = str(cause).partition("\n")[0][:120] or "its version is unreadable"
        where = f" (at {error.json_path})" if isinstance(error, ValidationError) else ""
        raise CourseError(
            f"{path} is not a notebook as Jupyter saves it{where}: {reason}"
        ) from error
    restore_tags(notebook)
    return notebook


def to_bytes(notebook: NotebookNode) -> bytes:
    """Return a notebook as Jupyter would save it."""
    return (nbformat.v4.writes(notebook) + "\n").encode()


def cell_error(path: Path, notebook: NotebookNode, index: int, problem: object) -> CourseError:
    """Return an error about one cell, which says how to find that cell."""
    start = first_line(notebook.cells[index])
    return CourseError(f'{path.name}, cell {index + 1} (it starts "{start}"): {problem}')


def first_line(cell: NotebookNode) -> str:
    """Return the start of a cell, short enough to quote in a message."""
    return cell.source.strip().partition("\n")[0][:60]


def tags(cell: NotebookNode) -> list[str]:
    """Return a cell's tags in lower case, so that a cell tagged `Worked` is kept back too."""
    return [tag.strip().lower() for tag in cell.metadata.get("tags", [])]


def make_folder(folder: Path) -> None:
    """Make a folder and its parents, unless it is there already."""
    if folder.is_file():
        raise CourseError(f"{folder} is a file. Give a folder instead.")
    folder.mkdir(parents=True, exist_ok=True)
