"""Tell the lessons' own code and data from what a learner wrote."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from itertools import chain
from pathlib import Path

from nncourse.answers.statements import Statement, split_cell
from nncourse.support.paths import NOTEBOOKS

# For each earlier release, `digests_in` its lessons. A test holds it to tests/fixtures/.
RELEASED = Path(__file__).with_name("released.json")
LOADS_OR_TRAINS = re.compile(
    r"\b(load_(digits|penguins|mnist|network|course_\w+)|toy_data|bars|train(_\w+)?|one_vs_all)\("
)


def digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode(errors="replace")).hexdigest()[:8]


def digests_in(lessons: Iterable[Path]) -> set[str]:
    """Return a digest of every cell of the lessons, and of every statement in a cell of code."""
    found = set()
    for lesson in lessons:
        for cell in json.loads(lesson.read_bytes())["cells"]:
            found.add(digest(source := "".join(cell["source"])))
            if cell["cell_type"] == "code":
                found.update(digest(statement.code) for statement in split_cell(source))
    return found


@cache
def stock_digests() -> set[str]:
    released = chain(*json.loads(RELEASED.read_bytes()).values())
    return {*released, *digests_in(NOTEBOOKS.glob("*.ipynb"))}


def is_stock(text: str) -> bool:
    """Return whether a cell or statement is in a lesson, of this release or an earlier one."""
    return digest(text) in stock_digests()


def lesson_data(statements: list[Statement], by_hand: bool = False) -> set[Statement]:
    """Return those of these statements, given in order, that make the lesson's data or use it.

    That is whatever loads a data set or trains, and whatever else the lesson itself computes. A
    problem worked `by_hand` may use the last kind, since its numbers may be given that way.
    """
    found, latest = set[Statement](), dict[str, Statement]()
    for statement in statements:
        called = functions_called(statement, latest) if statement.kind == "computed" else []
        reads = {*statement.needs_at_once, *(name for other in called for name in other.needs)}
        if statement.kind != "broken" and any(latest.get(name) in found for name in reads):
            found.add(statement)
        elif statement.kind == "computed" and not statement.makes_a_generator:
            loads = any(LOADS_OR_TRAINS.search(part.code) for part in [statement, *called])
            if loads or (not by_hand and is_stock(statement.code)):
                found.add(statement)
        changed = [name for name in statement.changes if name in latest]
        changed = [name for name in changed if latest[name].kind != "import"]
        latest |= dict.fromkeys([*statement.binds, *changed], statement)
    return found


def functions_called(statement: Statement, latest: dict[str, Statement]) -> list[Statement]:
    """Return the notebook's functions that a statement calls, directly or not.

    Those that it only wraps are left out.
    """
    reached = {statement: None}
    waiting = [name for name in statement.needs if re.search(rf"\b{name}\(", statement.code)]
    while waiting:
        other = latest.get(waiting.pop())
        if other and other.kind == "definition" and other not in reached:
            reached[other] = None
            waiting += other.needs
    return list(reached)[1:]
