"""The editions of a lesson. `giveaways.py` decides which of a teacher's cells may be in them.

| Edition  | Exercise's cell         | Worked answers | Answers to the closing questions |
|----------|-------------------------|----------------|----------------------------------|
| learner  | The stub, and its check | Folded         | Folded                           |
| homework | The stub, and its check | Left out       | Left out                         |
| handout  | The stub, and its hints | Left out       | Folded, and printed at the end   |
| key      | The stub, and its hints | Folded         | Folded                           |
"""

import ast
import re
import textwrap
from copy import deepcopy
from pathlib import Path
from typing import Any, Literal

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_markdown_cell

from nncourse.answers.released import is_released
from nncourse.answers.statements import split_cell
from nncourse.course.giveaways import refuse_giveaways
from nncourse.course.notebooks import first_line, tags
from nncourse.course.roles import (
    CLOSING_ANSWER,
    Exercises,
    checked,
    defines_exercise,
    exercises_in,
    imports_in,
    is_question,
    is_task,
    notes,
)
from nncourse.exercises import EXERCISES

Edition = Literal["learner", "homework", "handout", "key"]

PAGE_TEXT = re.compile(r"<!--\s*page:(.*?)-->", re.DOTALL)  # in a cell tagged notebook-only
YOUR_TURN = "...  # your turn"
# The imports that stay when an exercise's cell becomes a stub. Any other may be part of an answer.
TOOLS = re.compile(
    r"^(?:import (?:numpy|nncourse) as \w+|from nncourse.exercises import .+)$", re.M
)


def edition(
    notebook: NotebookNode, kind: Edition, exercises: Exercises = EXERCISES
) -> NotebookNode:
    """Return an edition as a new notebook.

    One for students is refused if a cell would give an answer away.
    """
    if kind in ("homework", "handout"):
        refuse_giveaways({Path("The notebook"): notebook}, exercises)
    return Editor(kind, exercises).edit_all(notebook)


class Editor:
    """An editor makes an edition, taking a notebook's cells in order.

    `exercises` may grow meanwhile, as the cells are run.
    """

    def __init__(self, kind: Edition, exercises: Exercises) -> None:
        self.kind, self.exercises = kind, exercises

    def edit_all(self, notebook: NotebookNode) -> NotebookNode:
        """Return the edition of a whole notebook, which is itself left as it is."""
        made = deepcopy(notebook)
        made.cells = [new for cell in notebook.cells for new in self.edit(cell)]
        return made

    def edit(self, cell: NotebookNode) -> list[NotebookNode]:
        """Return what stands in the cell's place."""
        if self.is_made_anew(cell):
            return []
        if is_task(cell):
            return self.exercise(cell)
        if self.kind == "learner":
            return [deepcopy(cell)]
        source = self.what_remains(cell)
        return [with_source(cell, source)] if source.strip() else []

    def what_remains(self, cell: NotebookNode) -> str:
        """Return the part of an ordinary cell's source that this edition keeps."""
        if "shown" in tags(cell):
            return cell.source
        if defines_exercise(cell):  # later cells may need its imports
            return imports_in(cell.source)
        if "worked" in tags(cell) and self.kind != "key":
            return ""
        for_marks = self.kind == "homework" or (self.kind == "handout" and is_question(cell))
        if cell.cell_type == "markdown" and for_marks:
            return CLOSING_ANSWER.sub("", cell.source)
        return cell.source

    def is_made_anew(self, cell: NotebookNode) -> bool:
        """Return whether this edition writes a folded answer afresh.

        A folded answer comes from its exercise. A key keeps one that a teacher has edited.
        """
        if "solution_of" not in notes(cell):
            return False
        return self.kind == "learner" or (self.kind == "key" and is_released(cell))

    def report(self, notebook: NotebookNode) -> list[str]:
        """Return a line on what becomes of each cell that the teacher has added or changed."""
        return [
            f'cell {index + 1} ("{first_line(cell)}") {self.fate(cell)}'
            for index, cell in enumerate(notebook.cells)
            if cell.source.strip() and not is_released(cell)
        ]

    def fate(self, cell: NotebookNode) -> str:
        """Say what becomes of a cell, in words that follow its name."""
        if is_task(cell):
            names = ", ".join(exercises_in(cell, self.exercises))
            return f"becomes the stub of {names}" if names else "becomes a stub"
        if defines_exercise(cell) and "shown" not in tags(cell):
            return "defines an exercise, and is left out apart from its imports"
        if "worked" in tags(cell):
            return "is folded" if self.kind == "key" else "is tagged `worked`, and is left out"
        if "notebook-only" in tags(cell) and self.kind != "homework":
            return "is tagged `notebook-only`, and is left off the page"
        if [new.source for new in self.edit(cell)] != [cell.source]:
            return "goes out without its folded answers"
        return "goes out"

    def exercise(self, cell: NotebookNode) -> list[NotebookNode]:
        """Return the stub of an exercise's cell, and for a learner the folded answer below it."""
        names = exercises_in(cell, self.exercises)
        if self.kind == "learner" and (not names or defines_exercise(cell)):
            return [deepcopy(cell)]
        own = [self.exercises[name] for name in names]
        stubs = [exercise.stub for exercise in own] or [heading(cell.source)]
        about: dict[str, Any] = {"exercise": names[0]} if len(names) == 1 else {}
        if self.kind in ("handout", "key"):
            stubs = [re.sub(r"\n+check\(.*\)\Z", "", stub) for stub in stubs]
            about["hints"] = [hint for exercise in own for hint in exercise.hints]
            about["exercises"] = names
        solution = "\n\n".join(exercise.solution for exercise in own)
        if self.kind == "key":
            about["solution"] = solution
        if self.kind != "learner" and (needed := TOOLS.findall(imports_in(cell.source))):
            stubs.insert(0, "\n".join(needed))
        stub = with_source(cell, "\n\n\n".join(stubs))
        stub.metadata.update(
            from_dict({"tags": sorted({*tags(cell), "exercise"}), "nncourse": about})
        )
        return [stub, folded(solution, names[0], cell)] if self.kind == "learner" else [stub]


def on_a_page(cell: NotebookNode) -> str:
    """Return a cell's source for a page.

    Of a `notebook-only` cell, a page shows only what `<!-- page: ... -->` holds.
    """
    if "notebook-only" not in tags(cell):
        return cell.source
    texts = PAGE_TEXT.findall(cell.source) if cell.cell_type == "markdown" else []
    return "\n\n".join(text.strip() for text in texts)


def heading(source: str) -> str:
    """Return the stub of an exercise that the checker does not know: its last function, emptied."""
    statements = [s for s in split_cell(source) if s.kind in ("stub", "definition")]
    nodes = [ast.parse(s.text).body[0] for s in statements]
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    if not functions:
        return YOUR_TURN
    last = ([f for f in functions if f.name in checked(source)] or functions)[-1]
    doc = [f'"""{text}"""'] if (text := ast.get_docstring(last)) else []
    body = textwrap.indent("\n".join([*doc, YOUR_TURN]), "    ")
    return f"def {last.name}({ast.unparse(last.args)}):\n{body}"


def with_source(cell: NotebookNode, source: str) -> NotebookNode:
    """Return a copy of a cell that has another source, and has not been run."""
    new = deepcopy(cell)
    new.source = source
    if new.cell_type == "code":
        new.update(outputs=[], execution_count=None)
    return new


def folded(solution: str, name: str, above: NotebookNode) -> NotebookNode:
    """Return the cell that holds an exercise's worked answer, to go below the cell `above`."""
    summary = "<summary>A worked answer, for when you have tried</summary>"
    cell = new_markdown_cell(f"<details>{summary}\n\n```python\n{solution}```\n\n</details>")
    cell.metadata = from_dict({"tags": ["worked"], "nncourse": {"solution_of": name}})
    del cell["id"]
    if "id" in above:  # older formats have none
        cell.id = f"{above.id[:57]}-worked"
    return cell
