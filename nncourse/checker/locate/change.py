"""An edit to the syntax trees of an answer, and how to make it and undo it."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from types import CodeType
from typing import Any, NamedTuple

from nncourse.checker.locate.program import Endless, Part
from nncourse.checker.locate.syntax import Slot, names_in, parsed, text
from nncourse.checker.locate.trace import Variables, snapshot

WORD = re.compile(r"\w+")


class Change(NamedTuple):
    """A change puts `new` into one slot of a statement: source, or for a move, statements."""

    part: Part
    statement: ast.stmt
    slot: Slot
    new: Any

    def brings_in(self, names: Collection[str]) -> set[str]:
        """Return those of these variables that the new code reads, and the old code does not."""
        if not (names and isinstance(self.new, str)):
            return set()
        used = set(WORD.findall(self.new)).intersection(names)
        return used - names_in(self.slot.node) if used else used

    def built(self) -> Any:
        """Return the new piece of the tree."""
        if not isinstance(self.new, str):
            return self.new
        old = self.slot.node
        statement = parsed(self.new, old)
        if isinstance(old, ast.stmt):
            return statement
        if isinstance(getattr(old, "ctx", None), ast.Store):
            for target in [statement.value, *getattr(statement.value, "elts", [])]:
                target.ctx = ast.Store()
        return statement.value


class Edit(NamedTuple):
    """An edit mends one slip, by one change or by the same change in a few like places."""

    cost: float
    about: str
    changes: tuple[Change, ...]
    move: str = ""  # the words for it, if it moves statements
    resets: str = ""  # the variable, if it moves its starting value into a loop

    @property
    def statements(self) -> set[ast.stmt]:
        """The statements that it changes."""
        return {change.statement for change in self.changes}

    @property
    def only_adds(self) -> bool:
        """Whether the edit keeps all the old code, and puts another step around it."""
        _, _, slot, new = self.changes[0]
        return not self.move and text(slot.node) in new

    @contextmanager
    def made(self) -> Iterator[None]:
        """Keep the syntax trees edited for now. The functions stay as they were."""
        new = [change.built() for change in self.changes]
        old = [(slot, slot.holder[slot.key]) for _, _, slot, _ in self.changes]
        for (slot, _), piece in zip(old, new, strict=True):
            slot.holder[slot.key] = piece
        try:
            yield
        finally:
            for slot, piece in reversed(old):
                slot.holder[slot.key] = piece

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Keep the functions doing what their trees say, for now."""
        codes = {change.part: change.part.function.__code__ for change in self.changes}
        try:
            for part in codes:
                part.refresh()
            yield
        finally:
            for part, code in codes.items():
                part.function.__code__ = code


def names_used(code: CodeType) -> set[str]:
    """Return the names in compiled code, including those in its comprehensions and lambdas."""
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(names_used, inner))


def evaluated(node: ast.expr, part: Part, snapshots: Sequence[Variables]) -> list[Any]:
    """Return what an expression gives with each set of variables, or `[...]` if it raises."""
    try:
        code = compile(ast.Expression(node), "<edit>", "eval")
        names = names_used(code)
        # It gets copies, since a call such as `pop` would spoil them for the next time.
        copies = [snapshot({n: old[n] for n in names if n in old}) for old in snapshots]
        return [eval(code, part.function.__globals__ | variables) for variables in copies]
    except (Exception, Endless):
        return [...]
