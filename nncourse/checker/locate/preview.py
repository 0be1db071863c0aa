"""Work out what an edited statement gives, without running the whole answer.

A trace keeps the variables that each statement had. So an edited right-hand side can be evaluated
on its own, which is far quicker than a run, and shows most edits to be of no use.
"""

import ast
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nncourse.checker.locate.change import Change, Edit, evaluated
from nncourse.checker.locate.edits.option import About
from nncourse.checker.locate.reading import Reading
from nncourse.checker.locate.trace import SNAPSHOTS, Trace
from nncourse.checker.locate.values import fingerprint, float_arrays, numbers_in


@dataclass
class Preview:
    """The values that an edit gives one statement, in its first runs, or `[...]` if it raises."""

    edit: Edit
    statement: ast.stmt
    values: list[Any]
    reading: Reading  # of the answer without the edit

    @property
    def size(self) -> int:
        """The number of entries in the first value, if that is an array."""
        return getattr(self.values[0], "size", 0)

    @cached_property
    def key(self) -> Any:
        """A key that is equal for edits which have the same effect, or None if that is unknown."""
        if self.edit.about == About.COPY or not shows_all(self.edit, self.reading.trace):
            return None  # a copy matters, though it changes no value
        return self.statement, fingerprint(self.values)

    def is_hopeless(self) -> bool:
        """Return whether the edit raises, would fill the memory, or spoils a right value."""
        value, reading = self.values[0], self.reading
        if value is ... or self.snowballs():
            return True
        was_right = self.statement in reading.right_statements
        if reading.right and was_right and self.edit.about != About.COPY:
            return not reading.right.has(numbers_in(value))
        return False

    def snowballs(self) -> bool:
        """Return whether the edit feeds a loop's result back into the next round, enlarged."""
        trace, change = self.reading.trace, self.edit.changes[0]
        if trace.runs[change.statement] <= SNAPSHOTS:
            return False
        fed_back = change.brings_in(trace.sets[change.statement])
        before = [trace.snapshots[change.statement][0].get(name) for name in fed_back]
        largest = max((array.size for array in float_arrays(before)), default=0)
        return bool(fed_back) and self.size > largest

    def mends_a_value(self) -> bool:
        """Return whether the statement where the trouble began now gives new, right numbers."""
        trouble = self.reading.astray[:1] + self.reading.trace.unfinished
        if self.edit.changes[1:] or all(e.statement is not self.statement for e in trouble):
            return False
        return self.reading.is_news(numbers_in(self.values[0]))


def preview_of(edit: Edit, reading: Reading) -> Preview | None:
    """Preview an edit that has been made in the trees, if it changes only right-hand sides.

    Of several edited statements, only the first to run still has its old variables.
    """
    trace, edited = reading.trace, edit.statements
    if edit.move or len({change.part for change in edit.changes}) > 1:
        return None
    statement = next(statement for statement in trace.runs if statement in edited)
    if not isinstance(statement, ast.Assign | ast.AugAssign | ast.Return):
        return None
    changes = [change for change in edit.changes if change.statement is statement]
    if not (statement.value and all(map(is_on_the_right, changes))):
        return None
    if reads_an_object(statement, trace):
        return None
    snapshots = trace.snapshots[statement]
    runs = snapshots if shows_all(edit, trace) else snapshots[:1]
    return Preview(edit, statement, evaluated(statement.value, changes[0].part, runs), reading)


def shows_all(edit: Edit, trace: Trace) -> bool:
    """Return whether an edit is one change, to a statement whose every run has a snapshot."""
    return len(edit.changes) == 1 and trace.runs[edit.changes[0].statement] <= SNAPSHOTS


def is_on_the_right(change: Change) -> bool:
    """Return whether a change is to the value of its statement, or to a part of that."""
    slot, statement = change.slot, change.statement
    is_the_value = slot.holder is vars(statement) and slot.key == "value"
    return is_the_value or getattr(statement, "value", None) in slot.within


def reads_an_object(statement: ast.stmt, trace: Trace) -> bool:
    """Return whether code reads an object, such as a node, which a snapshot does not copy."""
    values = map(trace.snapshots[statement][0].get, trace.reads[statement])
    return any(hasattr(value, "__dict__") and not callable(value) for value in values)
