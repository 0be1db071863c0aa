"""Read the code out of a notebook or a .py file, as a `Work`. Nothing is run."""

import json
from collections.abc import Iterable
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from nncourse.answers.statements import UNREADABLE, split_cell
from nncourse.answers.work import UNSTAMPED, Work
from nncourse.support.paths import NOTEBOOKS

MAX_FILE = 200_000_000  # bytes, pictures included
MAX_CODE = 2_000_000  # characters
# Copies of 0.1.0 have no stamp. A renamed one is known by the id of its title's cell.
TITLE_CELLS = {
    "ee6b940d": "00",
    "6e7b4a15": "01",
    "544312cc": "02",
    "ae51aa77": "03",
    "c6546a69": "04",
    "714ce7a6": "05",
    "76993999": "06",
    "1976751a": "07",
    "b6560182": "08",
    "6d9ce691": "09",
    "263fd1ed": "10",
}


class Unreadable(ValueError):
    """No code can be read from a file. The message names the file and the cause."""


def from_cells(path: Path, cells: Iterable[str], **details: Any) -> Work:
    """Return the work whose cells have these sources. `details` are other fields of `Work`."""
    code = list(cells)
    statements = [s for i, source in enumerate(code) for s in split_cell(source, i)]
    return Work(path, statements, code=code, **details)


def read(path: Path) -> Work:
    """Read the code in a notebook or a .py file, without running it."""
    try:
        if not path.is_file():
            raise ValueError("it is not a file")
        if (status := path.stat()).st_size > MAX_FILE:
            raise ValueError(f"it is over {MAX_FILE // 10**6} MB")
        return from_bytes(path, path.read_bytes(), status.st_mtime)
    except (OSError, *UNREADABLE) as error:
        raise Unreadable(f"{path.name} cannot be read: {error}") from error


def from_bytes(path: Path, content: bytes, saved_at: float) -> Work:
    """Read the code in a file's content. Raise one of `UNREADABLE` if it holds none."""
    if path.suffix.lower() == ".py":
        cells, details = [decode_source(content)], dict[str, Any]()
    else:
        cells, details = notebook_code(path, content)
    if sum(map(len, cells)) > MAX_CODE:
        raise ValueError(f"it has over {MAX_CODE:,} characters of code")
    return from_cells(path, cells, saved_at=saved_at, **details)


def notebook_code(path: Path, content: bytes) -> tuple[list[str], dict[str, Any]]:
    """Return the code of each cell of a notebook, and the other fields of its `Work`."""
    # Not nbformat: a flaw in an output or in the metadata must not cost anyone their answers.
    try:
        notebook = json.loads(content)
        cells = notebook["cells"]
        code = ["".join(cell["source"]) if cell["cell_type"] == "code" else "" for cell in cells]
        tags = [(cell.get("metadata") or {}).get("tags") or [] for cell in cells]
        notes = [(cell.get("metadata") or {}).get("nncourse") or {} for cell in cells]
        counts = [cell.get("execution_count") for cell in cells]
        stamp = (notebook.get("metadata") or {}).get("nncourse") or {}
        lessons = [stamp.get("lesson"), *(TITLE_CELLS.get(cell.get("id")) for cell in cells)]
        if (NOTEBOOKS / path.name).is_file():
            lessons.append(lesson_of(path))
        return code, {
            "exercise_cells": {
                i: str(notes[i].get("exercise", ""))
                for i in range(len(cells))
                if "exercise" in tags[i]
            },
            "prose": {
                i: "".join(cell.get("source") or "")
                for i, cell in enumerate(cells)
                if cell["cell_type"] != "code"
            },
            "run_order": {i: count for i, count in enumerate(counts) if isinstance(count, int)},
            "lesson": str(next(filter(None, lessons), "")),
            "version": str(stamp.get("version", UNSTAMPED)),
        }
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        reason = f"no {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"it is not a notebook as Jupyter saves it ({reason})") from error


def lesson_of(path: Path) -> str:
    """Return the lesson in a file's name, such as the "06" of 06_backpropagation.ipynb."""
    return path.name.partition("_")[0]


def read_all(paths: Iterable[Path]) -> tuple[list[Work], list[str]]:
    """Return the files that can be read, and what is wrong with each of the others."""
    works, problems = [], []
    for path in paths:
        try:
            works.append(read(path))
        except Unreadable as error:
            problems.append(str(error))
    return works, problems


def notebooks_in(folder: Path) -> list[Path]:
    """Return the notebooks directly in a folder, by name, without hidden ones."""
    return sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))
