"""What the lessons hold, in this release and every earlier one, as digests.

This is how a lesson's own cells are told from a learner's or a teacher's. The present lessons are
read from their files, and earlier ones from `released.json`. To add a release to that file:

    python -m nncourse.answers.released 0.3.0 notebooks
"""

from __future__ import annotations

import hashlib
import json
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nncourse.answers.statements import split_cell
from nncourse.support.paths import NOTEBOOKS

if TYPE_CHECKING:
    from nbformat import NotebookNode

RECORD = Path(__file__).with_suffix(".json")
Cells = dict[str, dict[str, Any]]  # our metadata of each cell, by the digest of its source


def digest(source: str) -> str:
    """Return a digest of some text, whatever its line ends and trailing spaces."""
    text = "\n".join(line.rstrip() for line in source.strip().splitlines())
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def read_cells(folder: Path) -> list[dict[str, Any]]:
    """Return the cells of all the lessons in a folder."""
    lessons = (json.loads(path.read_bytes()) for path in sorted(folder.glob("*_*.ipynb")))
    return [cell for lesson in lessons for cell in lesson["cells"]]


def cells_in(folder: Path) -> Cells:
    """Return the digest of each cell of a folder's lessons, with its tags and our notes on it."""
    return {
        digest("".join(cell["source"])): {
            key: value for key, value in cell["metadata"].items() if key in ("tags", "nncourse")
        }
        for cell in read_cells(folder)
    }


def statements_in(folder: Path) -> set[str]:
    """Return the digest of each top-level statement of a folder's lessons."""
    sources = ("".join(c["source"]) for c in read_cells(folder) if c["cell_type"] == "code")
    return {digest(statement.code) for source in sources for statement in split_cell(source)}


def record_of(folder: Path) -> dict[str, Any]:
    """Return what `released.json` keeps of the release whose lessons are in a folder."""
    return {"cells": cells_in(folder), "statements": sorted(statements_in(folder))}


def recorded() -> dict[str, dict[str, Any]]:
    """Return the record of each release in `released.json`, by its version."""
    return json.loads(RECORD.read_bytes())


@cache
def releases() -> list[Cells]:
    """Return the cells of every release, with the present lessons first."""
    return [cells_in(NOTEBOOKS), *(record["cells"] for record in recorded().values())]


@cache
def stock_digests() -> set[str]:
    """Return the digest of every cell and every statement of any release."""
    earlier = (record["statements"] for record in recorded().values())
    return statements_in(NOTEBOOKS).union(*earlier, *releases())


def is_stock(text: str) -> bool:
    """Return whether a lesson of any release has this cell or statement."""
    return digest(text) in stock_digests()


def is_released(cell: NotebookNode) -> bool:
    """Return whether a lesson of any release has this cell.

    A worked answer without its tag does not count, since it is the teacher's copy.
    """
    key, tagged = digest(cell.source), "worked" in cell.metadata.get("tags", [])
    versions = [release[key] for release in releases() if key in release]
    return any(tagged or "worked" not in version.get("tags", []) for version in versions)


def add_release(version: str, folder: Path) -> None:
    """Record the lessons in a folder as this version, in place of any record that it has."""
    if not read_cells(folder):
        raise SystemExit(f"There are no lessons in {folder}.")
    records = recorded() | {version: record_of(folder)}
    RECORD.write_text(json.dumps(records, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    add_release(sys.argv[1], Path(sys.argv[2]))
