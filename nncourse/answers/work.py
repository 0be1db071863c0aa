"""The code of one notebook or .py file, and what each statement in it rests on."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from nncourse.answers.statements import UNREADABLE, Statement, split_cell
from nncourse.support.paths import NOTEBOOKS

MAX_FILE = 200_000_000  # bytes, pictures included
MAX_CODE = 2_000_000  # characters
# Copies of 0.1.0 have no stamp. A renamed one is known by the id of its title's cell.
TITLE_CELLS = {
    **{"ee6b940d": "00", "6e7b4a15": "01", "544312cc": "02", "ae51aa77": "03"},
    **{"c6546a69": "04", "714ce7a6": "05", "76993999": "06", "1976751a": "07"},
    **{"b6560182": "08", "6d9ce691": "09", "263fd1ed": "10"},
}


class Unreadable(ValueError):
    """A file from which no code can be read."""


@dataclass(eq=False)
class Work:
    path: Path
    statements: list[Statement]
    exercise_cells: set[int] = field(default_factory=set)
    lesson: str = ""  # which of the course's lessons it is a copy of, if any
    version: str = "0.1.0"
    saved_at: float = 0

    def __post_init__(self) -> None:
        self.place = {statement: i for i, statement in enumerate(self.statements)}
        self.bindings: dict[str, list[Statement]] = defaultdict(list)
        self.checks: dict[str, list[tuple[Statement, str]]] = defaultdict(list)
        for statement in self.statements:
            changed = [name for name in statement.changes if self.is_data(name)]
            for name in {*statement.binds, *changed}:
                if statement.kind != "stub":
                    self.bindings[name].append(statement)
            for exercise, variable in statement.checks:
                self.checks[exercise].append((statement, variable))
        for name, bindings in self.bindings.items():  # what does not parse has never run
            if any(s.kind in ("import", "definition", "constant") for s in bindings):
                self.bindings[name] = [s for s in bindings if s.kind != "broken"]

    def is_data(self, name: str) -> bool:
        return any(s.kind in ("constant", "computed") for s in self.bindings[name][-1:])

    def sets(self, exercise: str) -> bool:
        """Whether the exercise has its cell here."""
        return any(check.cell in self.exercise_cells for check, _ in self.checks[exercise])

    def meaning(self, name: str, place: int) -> list[Statement]:
        """What binds a name at a place: the nearest statement above, or else below."""
        bindings = self.bindings[name]
        above = bisect_left(bindings, place, key=self.place.__getitem__)
        nearest = bindings[above - 1 : above] if above else bindings[:1]
        if nearest and nearest[0].text.startswith(f"import {name}"):  # scipy.special, and more
            return [s for s in bindings if s.text.startswith(f"import {name}")]
        return nearest

    def needed_by(self, definition: Statement, place: int, whole: bool) -> list[Statement]:
        """The definition and all that it rests on when it is called at `place`, in file order.

        Only with `whole` does that include what computed statements rest on in their turn.
        """
        found, waiting = {definition, *self.bindings["*"]}, [definition]
        while waiting:
            statement = waiting.pop()
            if statement.kind == "computed" and not whole:
                continue
            when = place if statement.kind == "definition" else self.place[statement]
            for name in statement.needs:
                new = set(self.meaning(name, when)) - found
                found |= new
                waiting += new
        return sorted(found, key=self.place.__getitem__)


def from_cells(path: Path, cells: Iterable[str], **details: Any) -> Work:
    statements = [s for i, source in enumerate(cells) for s in split_cell(source, i)]
    return Work(path, statements, **details)


def read(path: Path) -> Work:
    """The code in a notebook or a .py file. Nothing is run."""
    try:
        if not path.is_file():
            raise ValueError("it is not a file")
        if (status := path.stat()).st_size > MAX_FILE:
            raise ValueError(f"it is over {MAX_FILE // 10**6} MB")
        return from_bytes(path, path.read_bytes(), status.st_mtime)
    except (OSError, *UNREADABLE) as error:
        raise Unreadable(f"{path.name} cannot be read: {error}") from error


def from_bytes(path: Path, content: bytes, saved_at: float) -> Work:
    """Raises one of `UNREADABLE` if it holds no code."""
    if path.suffix.lower() == ".py":
        cells, details = [decode_source(content)], dict[str, Any]()
    else:
        cells, details = notebook_code(path, content)
    if sum(map(len, cells)) > MAX_CODE:
        raise ValueError(f"it has over {MAX_CODE:,} characters of code")
    return from_cells(path, cells, saved_at=saved_at, **details)


def notebook_code(path: Path, content: bytes) -> tuple[list[str], dict[str, Any]]:
    # Not nbformat: a flaw in an output or in the metadata must not cost anyone their answers.
    try:
        notebook = json.loads(content)
        cells = notebook["cells"]
        code = ["".join(cell["source"]) if cell["cell_type"] == "code" else "" for cell in cells]
        tags = [(cell.get("metadata") or {}).get("tags") or [] for cell in cells]
        stamp = (notebook.get("metadata") or {}).get("nncourse") or {}
        lessons = [stamp.get("lesson"), *(TITLE_CELLS.get(cell.get("id")) for cell in cells)]
        if (NOTEBOOKS / path.name).is_file():
            lessons.append(lesson_of(path))
        return code, {
            "exercise_cells": {i for i, own in enumerate(tags) if "exercise" in own},
            "lesson": str(next(filter(None, lessons), "")),
            "version": str(stamp.get("version", "0.1.0")),
        }
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        reason = f"no {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"it is not a notebook as Jupyter saves it ({reason})") from error


def lesson_of(path: Path) -> str:
    """The "06" of 06_backpropagation.ipynb."""
    return path.name.partition("_")[0]


def read_all(paths: Iterable[Path]) -> tuple[list[Work], list[str]]:
    """The files that can be read, and what is wrong with each of the others."""
    works, problems = [], []
    for path in paths:
        try:
            works.append(read(path))
        except Unreadable as error:
            problems.append(str(error))
    return works, problems


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))
