"""The code of one notebook or .py file, and what each statement in it rests on."""

import builtins
import json
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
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
# `import *` from these may give `max` or `exp` another meaning, so it always comes along.
LIBRARIES = {*sys.stdlib_module_names, "numpy", "scipy", "pylab", "matplotlib"}


class Unreadable(ValueError):
    """A file from which no code can be read."""


@dataclass(eq=False)
class Work:
    path: Path
    statements: list[Statement]
    exercise_cells: dict[int, str] = field(default_factory=dict)  # cell -> exercise, if noted
    lesson: str = ""  # which of the course's lessons it is a copy of, if any
    version: str = "0.1.0"
    saved_at: float = 0
    run_order: dict[int, int] = field(default_factory=dict)  # Jupyter's count for each cell
    prose: dict[int, str] = field(default_factory=dict)  # the text of each other cell
    code: list[str] = field(default_factory=list)  # of each cell; "" for one of prose
    shown_as: str = ""  # in messages, where the name of its file would not be enough

    def __post_init__(self) -> None:
        self.place = {statement: i for i, statement in enumerate(self.statements)}
        self.end_of = {statement.cell: i + 1 for i, statement in enumerate(self.statements)}
        # `written` has every statement that sets a name, and `bindings` those that code can use.
        self.written: dict[str, list[Statement]] = defaultdict(list)
        self.bindings: dict[str, list[Statement]] = defaultdict(list)
        self.checks: dict[str, list[tuple[Statement, str]]] = defaultdict(list)
        for statement in self.statements:
            for name in {*statement.binds, *filter(self.can_change, statement.changes)}:
                self.written[name].append(statement)
                if statement.kind != "stub":
                    self.bindings[name].append(statement)
            for exercise, checked in statement.checks:
                self.checks[exercise].append((statement, checked))
        for name, bindings in self.bindings.items():  # what does not parse has never run
            self.bindings[name] = [s for s in bindings if s.kind != "broken"] or bindings

    def can_change(self, name: str) -> bool:
        """Return whether a change to this variable counts.

        Calling a module's function, or drawing a random number, is no change that matters.
        """
        return any(
            last.kind in ("constant", "computed", "definition") and not last.makes_a_generator
            for last in self.bindings[name][-1:]
        )

    @cached_property
    def as_run(self) -> "Work":
        """Return this work with its cells in the order in which they last ran.

        Those that never ran come first.
        """
        statements = sorted(self.statements, key=lambda s: self.run_order.get(s.cell, 0))
        return self if statements == self.statements else replace(self, statements=statements)

    def sets(self, exercise: str) -> bool:
        """Return whether the exercise has its cell here."""
        return bool(self.cells_of(exercise))

    def cells_of(self, exercise: str) -> set[int]:
        """Return the exercise's own cell, and any copies of it."""
        checking = {check.cell for check, _ in self.checks[exercise]}
        cells = self.exercise_cells
        return {i for i in cells if cells[i] == exercise or i in checking}

    def last_above(self, statements: list[Statement], place: int) -> Statement | None:
        above = bisect_left(statements, place, key=self.place.__getitem__)
        return statements[above - 1] if above else None

    def meaning(self, name: str, place: int) -> list[Statement]:
        """Return what binds a name at a place: the nearest statement above, or else below."""
        bindings, stars = self.bindings[name], self.bindings["*"]
        nearest = self.last_above(bindings, place)
        star = self.last_above(stars, place)
        if nearest is None and name in vars(builtins):
            return []
        if nearest is None:  # it comes from a star, or else from a cell that ran out of order
            own = [star for star in self.stars_above(place) if not is_of_a_library(star)]
            return own or bindings[:1] or self.stars_above(place) or stars
        found = [nearest]
        if nearest.text.startswith(f"import {name}"):  # it may take several imports
            found = [s for s in bindings if s.text.startswith(f"import {name}")]
        if star and nearest.kind != "import" and self.place[star] > self.place[nearest]:
            found.append(star)  # which may have given the name another meaning
        return found

    def stars_above(self, place: int) -> list[Statement]:
        return [star for star in self.bindings["*"] if self.place[star] < place]

    def needed_by(
        self, definition: Statement, place: int, not_beyond: Collection[Statement] = ()
    ) -> list[Statement]:
        """Return the definition and all that it rests on when it is called at `place`, in file
        order.
        """
        starts = [definition, *filter(is_of_a_library, self.stars_above(place))]
        waiting = [(statement, place) for statement in starts]
        seen = set(waiting)
        while waiting:
            statement, called_at = waiting.pop()
            if statement in not_beyond:
                continue
            # A function looks its names up when it is called, and anything else where it stands.
            here = self.place.get(statement, place)
            wanted = [(name, here) for name in statement.needs_at_once]
            if statement.kind == "definition":
                wanted += [(name, called_at) for name in statement.needs]
            for name, when in wanted:
                others = self.meaning(name, when)
                # A computation calls functions where it stands, and what it builds may run later.
                new = {(other, at) for other in others for at in (when, place)} - seen
                seen |= new
                waiting += new
        found = {statement for statement, _ in seen}
        return sorted(found, key=lambda statement: self.place.get(statement, place - 0.5))


def is_of_a_library(star: Statement) -> bool:
    module = star.code.removeprefix("from ").partition(" ")[0]
    return module.partition(".")[0] in LIBRARIES


def from_cells(path: Path, cells: Iterable[str], **details: Any) -> Work:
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
            "version": str(stamp.get("version", "0.1.0")),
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
    return sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))
