"""Find the statements of a notebook that hold the lesson's data, which no answer may read."""

import re

from nncourse.answers.released import is_stock
from nncourse.answers.statements import Statement

LOADS_OR_TRAINS = re.compile(
    r"load_(digits|penguins|mnist|network|course_\w+)|toy_data|bars|train(_\w+)?|one_vs_all"
)


def lesson_data(statements: list[Statement], by_hand: bool = False) -> set[Statement]:
    """Return those of these statements, given in order, that make the lesson's data or use it.

    That is whatever loads a data set or trains, and whatever else the lesson itself computes. A
    problem worked `by_hand` may use the last kind, since its numbers may be given that way.
    """
    found: set[Statement] = set()
    latest: dict[str, Statement] = {}  # the statement that last set or changed each name
    for statement in statements:
        called = functions_called(statement, latest) if statement.kind == "computed" else []
        reads = {*statement.needs_at_once, *(name for other in called for name in other.needs)}
        uses_data = statement.kind != "broken" and any(latest.get(name) in found for name in reads)
        if uses_data or makes_data(statement, called, by_hand):
            found.add(statement)
        changed = [name for name in statement.changes if name in latest]
        changed = [name for name in changed if latest[name].kind != "import"]
        latest |= dict.fromkeys([*statement.binds, *changed], statement)
    return found


def makes_data(statement: Statement, called: list[Statement], by_hand: bool) -> bool:
    """Return whether a statement loads, trains, or is one of the lesson's own computations."""
    if statement.kind != "computed" or statement.makes_a_generator:
        return False
    names = statement.calls | {name for other in called for name in (*other.binds, *other.calls)}
    loads = any(LOADS_OR_TRAINS.fullmatch(name) for name in names)
    return loads or (not by_hand and is_stock(statement.code))


def functions_called(statement: Statement, latest: dict[str, Statement]) -> list[Statement]:
    """Return the notebook's functions that a statement calls, directly or not.

    Those that it only wraps are left out.
    """
    reached = {statement: None}
    waiting = [name for name in statement.needs if name in statement.calls]
    while waiting:
        other = latest.get(waiting.pop())
        if other and other.kind == "definition" and other not in reached:
            reached[other] = None
            waiting += other.needs
    return list(reached)[1:]
