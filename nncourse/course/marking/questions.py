"""Points and written questions: how `assign` sets them, and how `mark` finds what was written."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from nncourse.course import CourseError
from nncourse.course.notebooks import first_line, tags

INVITATION = "*Double-click this cell, and write your answer below this line.*"
PICTURES = ("image/png", "image/jpeg")


def worth(points: float) -> str:
    return f"{points:g} point" + ("" if points == 1 else "s")


def title(question: str) -> str:
    """Return the first words of the cell in which students answer, say, "written_1"."""
    return f"**Written answer {question.removeprefix('written_')}**"


def added_cell(source: str, name: str, beside: NotebookNode) -> NotebookNode:
    cell = new_markdown_cell(source, id=name[:64])
    if "id" not in beside:  # older formats have none
        del cell["id"]
    return cell


def set_questions(
    notebooks: Sequence[NotebookNode], exercises: Sequence[str], points: Mapping[str, float]
) -> dict[str, str]:
    """Add a cell to answer in below each cell tagged `written`, and say what each task is worth.

    The notebooks are changed in place. Returns the text of each question, by its name.
    """
    asking = [cell for notebook in notebooks for cell in notebook.cells if "written" in tags(cell)]
    questions: dict[str, str] = {}
    for notebook in notebooks:
        cells: list[NotebookNode] = []
        for cell in notebook.cells:
            exercise = cell.metadata.get("nncourse", {}).get("exercise")
            if exercise in exercises and (points or asking):
                label = f"`{exercise}` is worth {worth(points.get(exercise, 1))}."
                cells.append(added_cell(label, f"points-{len(cells)}", cell))
            cells.append(cell)
            if "written" not in tags(cell):
                continue
            if cell.cell_type != "markdown":
                raise CourseError(
                    f'The cell that starts "{first_line(cell)}" is tagged `written`, and is not '
                    "Markdown. Tag the cell that asks the question: `assign` adds one to answer in."
                )
            name = f"written_{len(questions) + 1}"
            questions[name] = cell.source
            heading = f"{title(name)} ({worth(points.get(name, 1))})"
            cells.append(added_cell(f"{heading}\n\n{INVITATION}\n\n", name, cell))
        notebook.cells = cells
    if unknown := [name for name in points if name not in exercises and name not in questions]:
        raise CourseError(
            f"--points names {unknown[0]}, which this homework does not set. It sets: "
            + ", ".join([*exercises, *questions])
        )
    return questions


class Cell(NamedTuple):
    id: str
    text: str
    pictures: list[str]  # those pasted into it, as data URLs


def pictures_in(cell: dict[str, Any]) -> list[str]:
    bundles = (cell.get("attachments") or {}).values()
    return [
        f"data:{kind};base64,{''.join(bundle[kind])}"
        for bundle in bundles
        for kind in PICTURES
        if kind in bundle
    ]


def cells_in(content: bytes) -> list[Cell]:
    """Return a notebook's cells. A file that is no notebook has none."""
    try:
        return [
            Cell(str(cell.get("id") or ""), "".join(cell["source"]).strip(), pictures_in(cell))
            for cell in json.loads(content)["cells"]
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def written_in(
    cells: list[Cell], name: str, question: str, handed_out: Iterable[Cell]
) -> tuple[str, list[str]]:
    """Return the text and the pictures with which a notebook answers a question.

    Students write in the cell that is meant for it, in the question's own, or in new cells. So
    the answer is all that is new, from the question down to the next cell that was handed out.
    """
    question = question.strip()

    def is_for_answer(cell: Cell) -> bool:
        return cell.id == name or cell.text.startswith(title(name))

    def is_own(cell: Cell) -> bool:
        return is_for_answer(cell) or (bool(question) and cell.text.startswith(question))

    others = [cell for cell in handed_out if not is_own(cell)]
    other_ids = {cell.id for cell in others} - {""}
    other_texts = {cell.text for cell in others} - {""}
    other_titles = tuple(t[: t.find("** ") + 2] for t in other_texts if t.endswith(INVITATION))
    texts, pictures, inside = [], [], False
    for cell in cells:
        if is_own(cell):
            inside = True
        elif cell.id in other_ids or cell.text in other_texts or cell.text.startswith(other_titles):
            inside = False
        if inside:
            texts.append(without_what_was_given(cell.text, name, question))
            pictures += [] if cell.text == question else cell.pictures
    return "\n\n".join(filter(None, texts)), pictures


def without_what_was_given(text: str, name: str, question: str) -> str:
    if text.startswith(title(name)):
        text = re.sub(r"^ \([\d.]+ points?\)", "", text.removeprefix(title(name)))
    return text.removeprefix(question).replace(INVITATION, "").strip()
