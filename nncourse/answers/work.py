"""The statements of one notebook or .py file, and what each of them rests on."""

import builtins
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from nncourse.answers.statements import Statement

UNSTAMPED = "0.1.0"  # the version of a lesson that does not give one
# `import *` from these may give `max` or `exp` another meaning, so it always comes along.
LIBRARIES = {*sys.stdlib_module_names, "numpy", "scipy", "pylab", "matplotlib"}


@dataclass(eq=False)
class Work:
    """The code of one file, indexed by the names that it sets and the exercises that it checks."""

    path: Path
    statements: list[Statement]
    exercise_cells: dict[int, str] = field(default_factory=dict)  # cell -> exercise, if noted
    lesson: str = ""  # which of the course's lessons it is a copy of, if any
    version: str = UNSTAMPED
    saved_at: float = 0
    run_order: dict[int, int] = field(default_factory=dict)  # Jupyter's count for each cell
    prose: dict[int, str] = field(default_factory=dict)  # the text of each other cell
    code: list[str] = field(default_factory=list)  # of each cell; "" for one of prose
    shown_as: str = ""  # in messages, where the name of its file would not be enough

    def __post_init__(self) -> None:
        # A place is an index into `statements`. `end_of` gives the place just after each cell.
        self.place = {statement: i for i, statement in enumerate(self.statements)}
        self.end_of = {statement.cell: i + 1 for i, statement in enumerate(self.statements)}
        # `written` has every statement that sets a name, and `bindings` those that code can use.
        self.written: dict[str, list[Statement]] = defaultdict(list)
        self.bindings: dict[str, list[Statement]] = defaultdict(list)
        # For each exercise: the statements that check it, each with the code of what it checks.
        self.checks: dict[str, list[tuple[Statement, str]]] = defaultdict(list)
        for statement in self.statements:
            for name in {*statement.binds, *filter(self.can_change, statement.changes)}:
                self.written[name].append(statement)
                if statement.kind != "stub":
                    self.bindings[name].append(statement)
            for exercise, checked in statement.checks:
                self.checks[exercise].append((statement, checked))
        for name, bindings in self.bindings.items():  # what does not parse has never run
            self.bindings[name] = [s for s in bindings if s.kind != "broken"] or bindings

    def can_change(self, name: str) -> bool:
        """Return whether `name.method()` or `name[i] = ...` may change what an answer gets.

        It may not if the name is a module or a random generator.
        """
        if not self.bindings[name]:
            return False
        last = self.bindings[name][-1]
        return last.kind in ("constant", "computed", "definition") and not last.makes_a_generator

    @cached_property
    def as_run(self) -> "Work":
        """Return this work with its cells in the order they last ran, after any that never ran."""
        statements = sorted(self.statements, key=lambda s: self.run_order.get(s.cell, 0))
        return self if statements == self.statements else replace(self, statements=statements)

    def sets(self, exercise: str) -> bool:
        """Return whether the exercise has its cell here."""
        return bool(self.cells_of(exercise))

    def cells_of(self, exercise: str) -> set[int]:
        """Return the indices of the exercise's own cell, and of any copies of it."""
        checking = {check.cell for check, _ in self.checks[exercise]}
        cells = self.exercise_cells
        return {i for i in cells if cells[i] == exercise or i in checking}

    def last_above(self, statements: list[Statement], place: int) -> Statement | None:
        """Return the last of these statements that comes before a place, if there is one."""
        above = bisect_left(statements, place, key=self.place.__getitem__)
        return statements[above - 1] if above else None

    def meaning(self, name: str, place: int) -> list[Statement]:
        """Return what binds a name at a place: the nearest statement above, or else below."""
        bindings, stars = self.bindings[name], self.bindings["*"]
        nearest = self.last_above(bindings, place)
        star = self.last_above(stars, place)
        if nearest is None and name in vars(builtins):
            return []
        if nearest is None:  # it comes from a star, or else from a cell that ran out of order
            own = [star for star in self.stars_above(place) if not is_of_a_library(star)]
            return own or bindings[:1] or self.stars_above(place) or stars
        found = [nearest]
        if nearest.text.startswith(f"import {name}"):  # it may take several imports
            found = [s for s in bindings if s.text.startswith(f"import {name}")]
        if star and nearest.kind != "import" and self.place[star] > self.place[nearest]:
            found.append(star)  # which may have given the name another meaning
        return found

    def stars_above(self, place: int) -> list[Statement]:
        """Return the statements before a place that may bind any name, such as `import *`."""
        return [star for star in self.bindings["*"] if self.place[star] < place]

    def needed_by(
        self, definition: Statement, place: int, not_beyond: Collection[Statement] = ()
    ) -> list[Statement]:
        """Return, in file order, a definition and all that it needs when called at `place`.

        Statements in `not_beyond` are included, but what they need in turn is not.
        """
        starts = [definition, *filter(is_of_a_library, self.stars_above(place))]
        waiting = [(statement, place) for statement in starts]
        seen = set(waiting)
        while waiting:
            statement, called_at = waiting.pop()
            if statement in not_beyond:
                continue
            # A function looks its names up when it is called, and anything else where it stands.
            here = self.place.get(statement, place)
            wanted = [(name, here) for name in statement.needs_at_once]
            if statement.kind == "definition":
                wanted += [(name, called_at) for name in statement.needs]
            for name, when in wanted:
                others = self.meaning(name, when)
                # A computation calls functions where it stands, and what it builds may run later.
                new = {(other, at) for other in others for at in (when, place)} - seen
                seen |= new
                waiting += new
        found = {statement for statement, _ in seen}
        # An answer typed into its `check` has no place of its own, and goes just above that check.
        return sorted(found, key=lambda statement: self.place.get(statement, place - 0.5))


def is_of_a_library(star: Statement) -> bool:
    """Return whether an `import *` is from a known library, and not the learner's module."""
    module = star.code.removeprefix("from ").partition(" ")[0]
    return module.partition(".")[0] in LIBRARIES
