"""What a live page must know of its lesson: the exercises, and the code that they may use."""

import base64
import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from nncourse.answers.statements import Statement, split_cell
from nncourse.checker import Exercise, frozen
from nncourse.checker.definition import copied
from nncourse.course.giveaways import is_teachers_work
from nncourse.course.handouts.layout import WORKER
from nncourse.course.handouts.live.runtime import SCRIPT
from nncourse.course.handouts.pages import Page
from nncourse.course.notebooks import tags
from nncourse.course.roles import Exercises, is_question, is_task, notes

NOT_IN_A_BROWSER = {
    "scipy": "SciPy",
    "pandas": "pandas",
    "matplotlib": "Matplotlib",
    "PIL": "Pillow",
}


def page_data(
    page: Page, folder: Path, exercises: Exercises, runtime: bytes
) -> dict[str, Any] | None:
    """Return what `live.js` and `inside.py` read, or None for a page with nothing to answer.

    Each of its `cells` is an exercise, with `names`, or else the `statements` of an ordinary cell
    that an answer may rest on. `frozen` holds the teacher's own exercises, and `questions` the
    Markdown of the written questions. An exercise that cannot be checked joins the page's remarks.
    """
    shown = [cell for cell in page.cells if "notebook-only" not in tags(cell)]
    names = [name for cell in filter(is_task, shown) for name in notes(cell)["exercises"]]
    questions = [cell.source for cell in filter(is_question, shown)]
    if not (names or questions):
        return None
    obstacles = {name: why for name in names if (why := obstacle(exercises[name]))}
    page.remarks += [f"{name}: {why}" for name, why in obstacles.items()]
    entries, computed = [], set[str]()
    for cell in shown:
        if is_task(cell):
            entries.append(task(cell, exercises, obstacles))
        elif cell.cell_type == "code" and "worked" not in tags(cell):
            texts = [
                s.text for s in written_out(cell.source, folder, computed) if s.lends not in names
            ]
            if texts:
                entries.append({"statements": list(dict.fromkeys(texts))})
    checkable = [exercises[name] for name in dict.fromkeys(names) if name not in obstacles]
    own = [exercise for exercise in checkable if not exercise.stock]
    return {
        "name": page.name.removesuffix(".html"),
        "title": page.title,
        "cells": entries,
        "questions": questions,
        "frozen": base64.b64encode(frozen.to_bytes([], own)).decode() if own else "",
        "worker": WORKER,
        "runtime": f"{SCRIPT}?{hashlib.sha256(runtime).hexdigest()[:8]}",  # to get past a cache
    }


def written_out(source: str, folder: Path, computed: set[str]) -> Iterator[Statement]:
    """Yield the statements that need no computing, and no module from the teacher's `folder`.

    The names that the others bind are added to `computed`.
    """
    for statement in split_cell(source):
        rests_on_one = statement.kind == "constant" and computed.intersection(statement.needs)
        stays_behind = statement.kind == "import" and is_teachers_work(statement, folder)
        if statement.kind in ("computed", "broken") or rests_on_one or stays_behind:
            computed.update(statement.binds)
        else:
            computed.difference_update(statement.binds)
            yield statement


def task(cell: NotebookNode, exercises: Exercises, obstacles: dict[str, str]) -> dict[str, Any]:
    """Return what the page's script needs to know about an exercise's cell."""
    names = notes(cell)["exercises"]
    first_obstacle = next((obstacles[name] for name in names if name in obstacles), "")
    return {
        "names": names,
        "stub": cell.source,
        "checks": [exercises[name].stub.splitlines()[-1] for name in names],
        "functions": [name for name in names if not exercises[name].by_hand],
        "obstacle": first_obstacle if names else "This exercise has no check.",
    }


def obstacle(exercise: Exercise) -> str:
    """Say why a page cannot check this exercise, in words for its reader, or return ""."""
    if not exercise.stock:
        try:
            frozen.to_bytes([], [exercise])
        except ValueError:
            return "This exercise cannot be checked on a page. It needs the notebook."
        return ""
    try:
        with hidden_libraries():
            exercise.call(exercise.worked, copied(exercise.example))
    except ModuleNotFoundError as error:
        library = NOT_IN_A_BROWSER[str(error.name).partition(".")[0]]
        return f"This exercise needs {library}, which this page lacks. Use the notebook."
    return ""


@contextmanager
def hidden_libraries() -> Iterator[None]:
    """Make the libraries that a browser lacks fail to import, for a while.

    Python refuses to import a module whose entry in `sys.modules` is None.
    """
    loaded = {n: m for n, m in sys.modules.items() if n.partition(".")[0] in NOT_IN_A_BROWSER}
    hidden: dict[str, Any] = dict.fromkeys([*NOT_IN_A_BROWSER, *loaded])
    sys.modules.update(hidden)
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
        sys.modules.update(loaded)
