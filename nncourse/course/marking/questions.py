"""Points and written questions: how `assign` sets them, and how `mark` finds what was written."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from nncourse.course import CourseError
from nncourse.course.notebooks import first_line, tags
from nncourse.course.roles import is_question, notes

INVITATION = "*Double-click this cell, and write your answer below this line.*"
NOTEBOOK_LINK = re.compile(r"\[([^][]*)\]\((?:\./)?([^():#]+\.ipynb)(?:#[^()]*)?\)")
PICTURES = ("image/png", "image/jpeg")


def worth(points: float) -> str:
    return f"{points:g} point" + ("" if points == 1 else "s")


def title(question: str) -> str:
    """Return the first words of the cell in which students answer, say, "written_1"."""
    return f"**Written answer {question.removeprefix('written_')}**"


def added_cell(source: str, name: str, beside: NotebookNode) -> NotebookNode:
    """Return a Markdown cell whose id is `name`, if the cell `beside` it has an id."""
    cell = new_markdown_cell(source, id=name[:64])
    if "id" not in beside:  # older formats have none
        del cell["id"]
    return cell


def questions_in(notebooks: Iterable[NotebookNode]) -> list[NotebookNode]:
    """Return the cells that are tagged `written`, in order."""
    asking = [cell for notebook in notebooks for cell in notebook.cells if "written" in tags(cell)]
    for cell in asking:
        if not is_question(cell):
            raise CourseError(
                f'The cell that starts "{first_line(cell)}" is tagged `written`, and is not '
                "Markdown. Tag the cell that asks the question: `assign` adds one to answer in."
            )
    return asking


def named(
    asking: Sequence[NotebookNode], earlier: Mapping[str, str], handed_out: Iterable["Cell"]
) -> dict[str, NotebookNode]:
    """Give each question a name: written_1, written_2 and so on.

    Answers and marks go by that name. So when homework is set again, a question keeps the name
    that it has in `earlier`, and a new one gets a new number. A question is known by its words, or
    else by its cell's id among those that were `handed_out`.
    """
    by_text = {text: name for name, text in earlier.items()}
    by_id = {cell.id: below.id for cell, below in pairwise(handed_out) if below.id in earlier}
    last = max((int(name.removeprefix("written_")) for name in earlier), default=0)
    unused = (f"written_{number}" for number in count(last + 1))
    questions: dict[str, NotebookNode] = {}
    for cell in asking:
        name = by_text.get(cell.source) or by_id.get(cell.get("id", ""))
        questions[name if name and name not in questions else next(unused)] = cell
    return questions


def add_cells(
    notebook: NotebookNode, questions: Mapping[str, NotebookNode], points: Mapping[str, float]
) -> None:
    """Add a cell to answer in below each question, and say what each task is worth."""
    all_alike = not questions and set(points.values()) <= {1}
    names = {id(cell): name for name, cell in questions.items()}
    cells: list[NotebookNode] = []
    for cell in notebook.cells:
        if (exercise := notes(cell).get("exercise", "")) in points and not all_alike:
            label = f"`{exercise}` is worth {worth(points[exercise])}."
            cells.append(added_cell(label, f"points-{len(cells)}", cell))
        cells.append(cell)
        if name := names.get(id(cell)):
            heading = f"{title(name)} ({worth(points[name])})"
            cells.append(added_cell(f"{heading}\n\n{INVITATION}\n\n", name, cell))
    notebook.cells = cells


class Cell(NamedTuple):
    """A cell of a notebook that was handed out or in, as far as written answers need it."""

    id: str
    text: str
    pictures: list[str]  # those pasted into it, as data URLs


def pictures_in(cell: dict[str, Any]) -> list[str]:
    """Return the pictures that have been pasted into a cell, as data URLs."""
    bundles = (cell.get("attachments") or {}).values()
    return [
        f"data:{kind};base64,{''.join(bundle[kind])}"
        for bundle in bundles
        for kind in PICTURES
        if kind in bundle
    ]


def comparable(text: str) -> str:
    """Return a cell's text with links to notebooks as plain words, as homework may have them."""
    return NOTEBOOK_LINK.sub(r"\1", text).strip()


def cells_in(content: bytes) -> list[Cell]:
    """Return a notebook's cells. A file that is no notebook has none."""
    try:
        return [
            Cell(str(cell.get("id") or ""), comparable("".join(cell["source"])), pictures_in(cell))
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
    question = comparable(question)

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
    """Return a cell's text without the question, or the words that invite an answer."""
    if text.startswith(title(name)):
        text = re.sub(r"^ \([\d.]+ points?\)", "", text.removeprefix(title(name)))
    return text.removeprefix(question).replace(INVITATION, "").strip()
