"""What a cell is for: which exercise it sets or defines, and what it links to."""

import ast
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode

from nncourse.answers.statements import checked_by, nodes_in, split_cell
from nncourse.checker import Exercise
from nncourse.course.notebooks import tags
from nncourse.exercises import EXERCISES

Exercises = Mapping[str, Exercise]
CLOSING_ANSWER = re.compile(r"<details>\s*<summary>Answer</summary>.*?</details>\n*", re.DOTALL)
LINK = re.compile(r"""\]\(<([^>]+)>|\]\(([^)\s]+)|\b(?:src|href)=["']([^"']+)""")


def is_task(cell: NotebookNode) -> bool:
    """Return whether a cell is an exercise's, in which the learner writes."""
    return cell.cell_type == "code" and "exercise" in tags(cell)


def is_question(cell: NotebookNode) -> bool:
    """Return whether a cell asks a question that is to be answered in words."""
    return cell.cell_type == "markdown" and "written" in tags(cell)


def notes(cell: NotebookNode) -> dict[str, Any]:
    """Return what an edition has recorded about a cell."""
    return cell.metadata.get("nncourse", {})


def links_in(cell: NotebookNode) -> list[str]:
    """Return the addresses of a Markdown cell's links and pictures."""
    found = LINK.findall(cell.source) if cell.cell_type == "markdown" else []
    return [unquote("".join(link)) for link in found]


def imports_in(source: str) -> str:
    """Return the imports of a cell, and nothing else of it."""
    return "\n".join(s.text for s in split_cell(source) if s.kind == "import")


def checked(source: str) -> list[str]:
    """Return the exercises that the calls of `check` in this code name."""
    return [name for node in nodes_in(source) for name, _ in checked_by(node)]


def exercises_in(cell: NotebookNode, exercises: Exercises = EXERCISES) -> list[str]:
    """Return the known exercises that a cell sets, whatever has been typed into it since.

    Its calls of `check` say which. Without one, it is what the cell set before, or else defines.
    """
    noted, checks = notes(cell).get("exercise"), checked(cell.source)
    if checks:
        names = [noted] if noted in checks else checks
    elif noted:
        names = [noted]
    else:
        names = [name for s in split_cell(cell.source) if s.kind != "import" for name in s.binds]
    return [name for name in dict.fromkeys(names) if name in exercises]


def defines_exercise(cell: NotebookNode) -> bool:
    """Return whether a cell holds a teacher's `@exercise`, and so a worked solution."""
    return cell.cell_type == "code" and any(map(makes_exercise, nodes_in(cell.source)))


def makes_exercise(node: ast.AST) -> bool:
    """Return whether a node makes an exercise.

    `exercise` is known by its name, or as a decorator under another name by its options.
    """
    match node:
        case ast.Call(func=ast.Name(id="exercise") | ast.Attribute(attr="exercise")):
            return True
        case ast.FunctionDef(decorator_list=decorators):
            calls = [decorator for decorator in decorators if isinstance(decorator, ast.Call)]
            return any(k.arg in ("cases", "by_hand") for call in calls for k in call.keywords)
    return False
