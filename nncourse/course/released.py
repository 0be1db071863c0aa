"""The cells of the course's lessons, in this release and every earlier one.

`released.json` holds a digest of each earlier cell, with its tags. To add a release to it:

    python -m nncourse.course.released 0.3.0 notebooks
"""

import hashlib
import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from nncourse.support.paths import NOTEBOOKS

Release = dict[str, dict[str, Any]]  # our metadata of each cell, by the digest of its source
EARLIER = Path(__file__).with_suffix(".json")


def digest(source: str) -> str:
    """Return a digest of a cell that ignores its line ends and trailing spaces."""
    text = "\n".join(line.rstrip() for line in source.strip().splitlines())
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def cells_in(folder: Path) -> Release:
    lessons = (json.loads(path.read_bytes()) for path in sorted(folder.glob("*_*.ipynb")))
    return {
        digest("".join(cell["source"])): {
            key: value for key, value in cell["metadata"].items() if key in ("tags", "nncourse")
        }
        for lesson in lessons
        for cell in lesson["cells"]
    }


@cache
def releases() -> list[Release]:
    """Return the cells of every release, with the present lessons first."""
    return [cells_in(NOTEBOOKS), *json.loads(EARLIER.read_bytes()).values()]


def is_released(cell: NotebookNode) -> bool:
    """Return whether a lesson has this cell.

    A worked answer without its tag is the teacher's copy.
    """
    key, tagged = digest(cell.source), "worked" in cell.metadata.get("tags", [])
    versions = [release[key] for release in releases() if key in release]
    return any(tagged or "worked" not in version.get("tags", []) for version in versions)


if __name__ == "__main__":
    version, folder = sys.argv[1:]
    recorded = json.loads(EARLIER.read_bytes()) | {version: cells_in(Path(folder))}
    EARLIER.write_text(json.dumps(recorded, separators=(",", ":")) + "\n", "utf-8")
