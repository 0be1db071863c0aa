"""Read the answers out of saved work: imports, definitions and literal constants, and no more."""

from __future__ import annotations

import hashlib
import linecache
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

from nncourse.answers.statements import Statement
from nncourse.answers.work import Work, notebooks_in, read
from nncourse.checker import EXERCISES, Exercise
from nncourse.support.paths import NOTEBOOKS

RELEASED_CODE = {"def rectified_linear(z):\n    return max(z, 0)"}  # lesson 00 of 0.1.0 shows it


@dataclass(frozen=True, eq=False)
class Answer:
    name: str  # the exercise's
    variable: str  # the learner's name for it, which differs after `check(my_cost, "cost")`
    definition: Statement
    work: Work
    whole: bool = False  # with what is computed too, which a notebook or a sandbox may run

    @cached_property
    def statements(self) -> list[Statement]:
        """The definition and all that it rests on, as things stand where it is last checked."""
        work, place = self.work, self.work.place[self.definition]
        checks = [work.place[check] for check, _ in work.checks[self.name]]
        own_cell = [work.place[s] for s in work.statements if s.cell == self.definition.cell]
        called_at = checks[-1] if checks and checks[-1] > place else own_cell[-1] + 1
        return work.needed_by(self.definition, called_at, self.whole)

    @cached_property
    def carried(self) -> list[Statement]:
        left_out = ["borrowed"] if self.whole else ["borrowed", "computed"]
        return [statement for statement in self.statements if statement.kind not in left_out]

    @cached_property
    def source(self) -> str:
        """The answer, with its imports, helpers and constants."""
        return joined([(statement.kind, statement.text) for statement in self.carried])

    @cached_property
    def missing(self) -> list[str]:
        """The variables that it needs, and that only running the notebook would give."""
        needs = {self.variable, *(name for s in self.carried for name in s.needs)}
        computed = [s for s in self.statements if s.kind == "computed" and not self.whole]
        return sorted(needs & {name for s in computed for name in (*s.binds, *s.changes)})

    @cached_property
    def borrowed(self) -> dict[str, str]:
        """The other exercises that it calls, by its names for them: "g" or "mine.sigmoid"."""
        needs = [name for statement in self.carried for name in statement.needs]
        names = {n: n for n in needs if n in EXERCISES and not self.work.bindings[n]}
        for statement in self.statements:
            if statement.lends:
                names[statement.binds[0]] = statement.lends
            elif statement.kind == "borrowed":
                calls = re.finditer(rf"\b{statement.binds[0]}\.(\w+)", self.source)
                names |= {call[0]: call[1] for call in calls}
        return names

    def load(self, lend: Callable[[str], Any]) -> Any:
        """Run `source`, and return the answer. `lend(exercise)` gives each one that it borrows.

        This is the learner's code: it may raise anything.
        """
        namespace: dict[str, Any] = {"__name__": "__main__"}
        for name, exercise in self.borrowed.items():
            owner, dot, _ = name.partition(".")
            if dot:
                setattr(namespace.setdefault(owner, SimpleNamespace()), exercise, lend(exercise))
            else:
                namespace[name] = lend(exercise)
        # Tracebacks and the checker look the lines up by this name.
        filename = f"{self.name}-{hashlib.sha256(self.source.encode()).hexdigest()[:8]}.py"
        linecache.cache[filename] = (0, None, self.source.splitlines(keepends=True), filename)
        exec(compile(self.source, filename, "exec", dont_inherit=True), namespace)
        for name in self.missing:
            namespace.pop(name, None)  # an earlier value of it would be the wrong one
        if self.variable not in namespace:
            raise NameError(f"{self.variable} is computed, and only what is written out is loaded")
        return namespace[self.variable]


def joined(statements: list[tuple[str, str]]) -> str:
    """The texts of (kind, text) pairs, spaced as a person would."""
    source = statements[0][1] if statements else ""
    for (before, _), (kind, text) in pairwise(statements):
        if {before, kind} & {"definition", "broken"}:
            source += "\n\n"
        elif before != kind:
            source += "\n"
        source += "\n" + text
    return source + "\n"


@cache
def lessons_own_code() -> set[str]:
    works = map(read, notebooks_in(NOTEBOOKS))
    return RELEASED_CODE | {statement.code for work in works for statement in work.statements}


def counts(statement: Statement, work: Work, exercise: Exercise) -> bool:
    """Whether a statement that binds an exercise's name is an attempt at it."""
    if statement.kind == "borrowed":
        return False
    if statement.cell in work.exercise_cells:
        return True
    written_out = statement.kind == ("constant" if exercise.by_hand else "definition")
    checked = any(check.cell == statement.cell for check, _ in work.checks[exercise.name])
    if not (written_out or checked or statement.code.startswith("def ")):
        return False
    return not work.lesson or statement.code not in lessons_own_code()


def answer_in(work: Work, exercise: Exercise) -> Answer | None:
    """The last definition of its name, or else of a name that is checked in its place."""
    others = [variable for _, variable in reversed(work.checks[exercise.name])]
    for variable in dict.fromkeys([exercise.name, *others]):
        for statement in reversed(work.bindings[variable]):
            if counts(statement, work, exercise):
                return Answer(exercise.name, variable, statement, work)
    return None


def find_answers(works: Iterable[Work], exercises: Mapping[str, Exercise]) -> dict[str, Answer]:
    """Each exercise's answer from its own lesson, else from elsewhere. The last saved wins."""
    works = sorted(works, key=lambda work: work.saved_at, reverse=True)
    answers = {}
    for name, exercise in exercises.items():
        home = [work for work in works if work.lesson and work.lesson == exercise.lesson]
        for work in dict.fromkeys([*home, *(work for work in works if work.sets(name)), *works]):
            if answer := answer_in(work, exercise):
                answers[name] = answer
                break
    return answers
