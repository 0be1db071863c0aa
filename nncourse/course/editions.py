"""The editions of a lesson. Whatever is done about its answers is decided here.

| Edition  | Exercise's cell         | Worked answers |
|----------|-------------------------|----------------|
| learner  | The stub, and its check | Folded         |
| homework | The stub, and its check | Left out       |
| handout  | The stub, and its hints | Left out       |
| key      | The stub, and its hints | Folded         |
"""

import ast
import re
import textwrap
from collections.abc import Mapping
from copy import deepcopy
from typing import Any, Literal

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_markdown_cell

from nncourse.answers.statements import checked_by, nodes_in, split_cell
from nncourse.course.notebooks import tags
from nncourse.exercises import EXERCISES

Edition = Literal["learner", "homework", "handout", "key"]
Exercises = Mapping[str, Any]  # each has `stub`, `hints`, `solution` and `stock`

DECORATOR = re.compile(  # by its name, or under another by its options
    r"^ *(?:@|\w+ *= *)?(?:\w+\.)*exercise\(|^ *@[\w.]+\([^@]*?\b(?:cases|by_hand) *=", re.MULTILINE
)
SOLUTION_CALL = re.compile(r"^(?:\w+\.)*solution\([^()\n]*\);? *(?:#.*)?$\n?", re.MULTILINE)
YOUR_TURN = "...  # your turn"


def edition(
    notebook: NotebookNode, kind: Edition, exercises: Exercises = EXERCISES
) -> NotebookNode:
    editor, made = Editor(kind, exercises), deepcopy(notebook)
    made.cells = [new for cell in notebook.cells for new in editor.edit(cell)]
    return made


class Editor:
    """Takes a notebook's cells in order. `exercises` may grow meanwhile, as the cells are run."""

    def __init__(self, kind: Edition, exercises: Exercises) -> None:
        self.kind, self.exercises = kind, exercises
        self.set_so_far: set[str] = set()

    def edit(self, cell: NotebookNode) -> list[NotebookNode]:
        """What stands in the cell's place."""
        if "solution_of" in notes(cell):  # it is made anew with its exercise
            return []
        if is_task(cell):
            return self.exercise(cell)
        if self.kind == "learner":
            return [deepcopy(cell)]
        source, names = cell.source, attempted(cell)
        if names & self.set_so_far:  # another try at an exercise above
            return []
        if any(not self.exercises[name].stock for name in names if name in self.exercises):
            return self.exercise(cell)  # a teacher's own, whose cell was never tagged
        if defines_exercise(cell):  # later cells may need its imports
            source = "\n".join(s.text for s in split_cell(source) if s.kind == "import")
        elif "worked" in tags(cell) and self.kind != "key":
            return []
        elif cell.cell_type == "code":
            source = SOLUTION_CALL.sub("", source)
        return [with_source(cell, source)] if source.strip() else []

    def exercise(self, cell: NotebookNode) -> list[NotebookNode]:
        names = exercises_in(cell, self.exercises)
        self.set_so_far.update(names)
        if self.kind == "learner" and (not names or defines_exercise(cell)):
            return [deepcopy(cell)]
        own = [self.exercises[name] for name in names]
        stubs = [exercise.stub for exercise in own] or [heading(cell.source)]
        about: dict[str, Any] = {"exercise": names[0]} if len(names) == 1 else {}
        if self.kind in ("handout", "key"):
            stubs = [re.sub(r"\n+check\(.*\)\Z", "", stub) for stub in stubs]
            about["hints"] = [hint for exercise in own for hint in exercise.hints]
            about["unknown"] = not names
        solution = "\n\n".join(exercise.solution for exercise in own)
        if self.kind == "key":
            about["solution"] = solution
        stub = with_source(cell, "\n\n\n".join(stubs))
        stub.metadata.update(
            from_dict({"tags": sorted({*tags(cell), "exercise"}), "nncourse": about})
        )
        return [stub, folded(solution, names[0], cell)] if self.kind == "learner" else [stub]


def is_task(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and "exercise" in tags(cell)


def attempted(cell: NotebookNode) -> set[str]:
    """The names that an ordinary cell writes out, or checks after writing something."""
    if cell.cell_type != "code" or "worked" in tags(cell) or defines_exercise(cell):
        return set()
    written = [s for s in split_cell(cell.source) if s.kind in ("definition", "constant")]
    names = {name for statement in written for name in statement.binds}
    return names.union(checked(cell.source)) if written else set()


def notes(cell: NotebookNode) -> dict[str, Any]:
    """What an edition has recorded about a cell."""
    return cell.metadata.get("nncourse", {})


def checked(source: str) -> list[str]:
    """The names that its calls of `check` give, or take from their functions."""
    return [name for node in nodes_in(source) for name, _ in checked_by(node)]


def exercises_in(cell: NotebookNode, exercises: Exercises = EXERCISES) -> list[str]:
    """The exercises that a cell sets, whatever has been typed into it since."""
    noted = [str(notes(cell).get("exercise"))]
    checks = [name for name in checked(cell.source) if name in exercises]
    defined = [name for s in split_cell(cell.source) if s.kind != "import" for name in s.binds]
    if noted[0] in checks:
        return noted
    for names in (checks, noted, defined):
        if known := [name for name in dict.fromkeys(names) if name in exercises]:
            return known
    return []


def defines_exercise(cell: NotebookNode) -> bool:
    """Whether it holds a teacher's `@exercise`, and so a worked solution."""
    return cell.cell_type == "code" and bool(DECORATOR.search(cell.source))


def heading(source: str) -> str:
    """The stub of an exercise that the checker does not know: its last function, emptied."""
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
    new = deepcopy(cell)
    new.source = source
    if new.cell_type == "code":
        new.update(outputs=[], execution_count=None)
    return new


def folded(solution: str, name: str, above: NotebookNode) -> NotebookNode:
    summary = "<summary>A worked answer, for when you have tried</summary>"
    cell = new_markdown_cell(f"<details>{summary}\n\n```python\n{solution}```\n\n</details>")
    cell.metadata = from_dict({"tags": ["worked"], "nncourse": {"solution_of": name}})
    del cell["id"]
    if "id" in above:  # older formats have none
        cell.id = f"{above.id[:57]}-worked"
    return cell
