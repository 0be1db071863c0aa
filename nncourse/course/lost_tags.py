"""Some tools strip metadata, and a lesson without its tags would be handed out with its answers."""

import json
from functools import cache
from typing import Any

from nbformat import NotebookNode, from_dict

from nncourse.support.paths import NOTEBOOKS


def restore_tags(notebook: NotebookNode) -> None:
    """If no cell has a tag, those that come from a lesson get theirs back."""
    if has_tags(notebook):
        return
    stock = stock_metadata()
    for cell in notebook.cells:
        cell.metadata.update(from_dict(stock.get(cell.source.strip(), {})))
    if not has_tags(notebook):
        return
    # It is a lesson, and a stub that has been filled in is known by its call of `check`.
    stubs = [source for source in stock if "exercise" in stock[source].get("tags", [])]
    checks = {stub.rpartition("\n")[2]: stock[stub] for stub in stubs}
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.source.strip() not in stock:
            for line in filter(checks.__contains__, cell.source.splitlines()):
                cell.metadata.update(from_dict(checks[line]))


def has_tags(notebook: NotebookNode) -> bool:
    return any(cell.metadata.get("tags") for cell in notebook.cells)


@cache
def stock_metadata() -> dict[str, dict[str, Any]]:
    """Ours, for each cell of the lessons, by its source."""
    lessons = (json.loads(path.read_bytes()) for path in sorted(NOTEBOOKS.glob("*_*.ipynb")))
    return {
        "".join(cell["source"]).strip(): {
            key: value for key, value in cell["metadata"].items() if key in ("tags", "nncourse")
        }
        for lesson in lessons
        for cell in lesson["cells"]
    }
