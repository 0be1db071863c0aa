"""The attempts at an exercise in saved work, in the order in which they are tried.

Nothing is run here. `choice.py` takes the first that passes, or else the first.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, pairwise

from nncourse.answers.lesson_data import lesson_data
from nncourse.answers.released import is_stock
from nncourse.answers.statements import ALL_ANSWERS, Statement, parse, split_cell
from nncourse.answers.work import Work
from nncourse.checker import EXERCISES, Exercise
from nncourse.checker.frozen import is_withheld
from nncourse.checker.ports import PORTS

MOST_TRIED = 6  # attempts from an exercise's own cells, and as many from other cells
MOST_READ = 2 * MOST_TRIED  # from each file, since some will turn out to be repeats
NAMED_IN_TEXT = re.compile(r"""(?:(?<!\bnc)\.|["'])(\w+)""")  # mine.cost, or mine.use("cost")


@dataclass(frozen=True, eq=False)
class Answer:
    """One attempt at an exercise: the statement that defines it, and the work that it is in."""

    name: str  # the exercise's
    variable: str  # the learner's name for it, which differs after `check(my_cost, "cost")`
    definition: Statement
    work: Work
    checked_at: int | None = None  # the place of its check among the work's statements

    @property
    def place(self) -> int:
        """Return where the answer's helpers are looked up: its check, or its cell's end."""
        if self.checked_at is None:
            return self.work.end_of[self.definition.cell]
        return self.checked_at

    @property
    def where(self) -> str:
        """Return the answer's file and cell, as a message gives them."""
        file = self.work.shown_as or self.work.path.name
        return file if file.lower().endswith(".py") else f"{file}, cell {self.definition.cell + 1}"

    @property
    def in_own_cell(self) -> bool:
        """Return whether the answer is in the cell that the lesson has for its exercise."""
        return self.definition.cell in self.work.cells_of(self.name)

    @cached_property
    def withheld(self) -> set[Statement]:
        """Return the statements that give the answer the lesson's data. They are never run."""
        by_hand = self.name not in EXERCISES or EXERCISES[self.name].by_hand
        return lesson_data(self.work.needed_by(self.definition, self.place), by_hand)

    @cached_property
    def statements(self) -> list[Statement]:
        """Return the definition and all that it rests on, as far as the lesson's data."""
        return self.work.needed_by(self.definition, self.place, self.withheld - {self.definition})

    @cached_property
    def carried(self) -> list[Statement]:
        """Return the learner's own code among the answer's `statements`."""
        left_out = self.withheld - {self.definition}
        return [s for s in self.statements if s.kind != "borrowed" and s not in left_out]

    @cached_property
    def source(self) -> str:
        """Return the answer, with its imports, helpers and constants."""
        return joined([(statement.kind, statement.text) for statement in self.carried])

    @cached_property
    def aliases(self) -> dict[str, str]:
        """Return what each borrowed name stands for: an exercise, "mine" or "my_answers"."""
        bound = {name for statement in self.statements for name in statement.binds}
        free = {name for statement in self.carried for name in statement.needs} - bound
        names = {n: n for n in sorted(free) if n in EXERCISES or n in ALL_ANSWERS}
        return names | {s.binds[0]: s.lends for s in self.statements if s.kind == "borrowed"}

    @cached_property
    def borrowed(self) -> list[str]:
        """Return the other exercises whose answers this one may call."""
        names = list(self.aliases.values())
        if any(name in ALL_ANSWERS for name in names):
            names += NAMED_IN_TEXT.findall(self.source)
        return [name for name in dict.fromkeys(names) if name in EXERCISES]


def joined(statements: list[tuple[str, str]]) -> str:
    """Join the texts of (kind, text) pairs, spaced as a person would."""
    source = statements[0][1] if statements else ""
    for (before, _), (kind, text) in pairwise(statements):
        if {before, kind} & {"definition", "broken"}:
            source += "\n\n"
        elif before != kind:
            source += "\n"
        source += "\n" + text
    return source + "\n"


def is_attempt(statement: Statement, work: Work) -> bool:
    """Return whether a statement is the learner's attempt.

    Stubs, answers borrowed through `mine`, and the lessons' own examples are not.
    """
    if statement.kind in ("stub", "borrowed"):
        return False
    return statement.cell in work.exercise_cells or not (work.lesson and is_stock(statement.code))


def checked_in(work: Work, name: str, check: Statement, checked: str) -> Answer | None:
    """Return the answer that one call of `check` is given.

    `checked` is the code of its argument.
    """
    place = work.place[check]
    if checked.isidentifier():
        definition = work.last_above(work.written[checked], place)
        star = work.last_above(work.bindings["*"], place)
        # The stub may be untouched, and the answer in a file that a later cell imports or runs.
        if definition and not (star and definition.kind == "stub" and star.cell > definition.cell):
            answer = Answer(name, checked, definition, work, place)
            return answer if is_attempt(definition, work) else None
        if not star:
            return None
    # A number or a lambda typed into the call, or a name from a file: give it a statement.
    for statement in split_cell(f"{name} = {checked}", check.cell):
        if is_attempt(statement, work) and is_attempt(check, work):
            return Answer(name, name, statement, work, place)
    return None


def is_for_another_course(answer: Answer) -> bool:
    """Return whether an answer is to another course's function.

    Ng's `predict` has the name of ours, and other arguments.
    """
    port, tree = PORTS.get(answer.name), parse(answer.definition.text)
    if not (port and tree and isinstance(function := tree.body[0], ast.FunctionDef)):
        return False
    required = len(function.args.args) - len(function.args.defaults)
    return required == len(port.parameters) and required != len(EXERCISES[answer.name].parameters)


def written_in(work: Work, exercise: Exercise) -> Iterator[Answer]:
    """Yield all that is checked as this exercise, and all else that is defined under its name."""
    name, seen = exercise.name, set()
    for check, checked in work.checks[name]:
        if answer := checked_in(work, name, check, checked):
            seen.add(answer.definition)
            yield answer
    own_cells = work.cells_of(name)
    for statement in work.written[name]:
        defines = statement.kind == "definition" or statement.code.startswith("def ")
        wanted = defines or exercise.by_hand or statement.cell in own_cells
        if wanted and statement not in seen and is_attempt(statement, work):
            yield Answer(name, name, statement, work)


def latest_first(answers: Iterable[Answer]) -> list[Answer]:
    """Sort answers with the latest first. What does not parse has never run, so it comes last."""

    def order(answer: Answer) -> tuple[bool, int, int]:
        defined_at = answer.work.place.get(answer.definition, answer.place)
        return answer.definition.kind == "broken", -defined_at, -answer.place

    return sorted(answers, key=order)


def rank(work: Work, exercise: Exercise) -> tuple[bool, bool, float]:
    """Return a key that is highest for the exercise's own lesson, in the copy saved last."""
    is_its_lesson = bool(work.lesson) and work.lesson == exercise.lesson
    return is_its_lesson, work.sets(exercise.name), work.saved_at


def attempts_at(works: Iterable[Work], exercise: Exercise) -> list[Answer]:
    """Return the attempts in the exercise's own cell, and then the last few others.

    Its own lesson comes before other files, and the file saved last before its copies. Where
    `check` cannot tell a student what is right, there is only one, so that guessing earns nothing.
    """
    own: list[Answer] = []
    others: list[Answer] = []
    for work in sorted(works, key=lambda work: rank(work, exercise), reverse=True):
        own_cells = work.cells_of(exercise.name)
        # Cells that were run out of order may have given an answer other helpers than it has now.
        for order in dict.fromkeys([work, work.as_run]):
            answers = latest_first(filterfalse(is_for_another_course, written_in(order, exercise)))
            in_cell = [answer for answer in answers if answer.definition.cell in own_cells]
            own += sorted(in_cell, key=lambda answer: answer.definition.cell)[:MOST_READ]
            others += [a for a in answers if a.definition.cell not in own_cells][:MOST_READ]
    if is_withheld(exercise):
        return [*own, *others][:1]
    seen: set[tuple[object, ...]] = set()
    return [*first_few(own, seen), *first_few(others, seen)]


def first_few(answers: list[Answer], seen: set[tuple[object, ...]]) -> list[Answer]:
    """Return the first `MOST_TRIED` answers whose code is new, and add their code to `seen`."""
    found: list[Answer] = []
    for answer in answers:
        if len(found) == MOST_TRIED:
            break
        code = answer.work.path.parent, answer.variable, *(s.code for s in answer.statements)
        if code not in seen:
            seen.add(code)
            found.append(answer)
    return found


def answer_in(work: Work, exercise: Exercise) -> Answer | None:
    """Return the attempt that counts if none passes: the exercise's own cell, or else the last."""
    return next(iter(attempts_at([work], exercise)), None)


def find_answers(works: list[Work], exercises: Mapping[str, Exercise]) -> dict[str, Answer]:
    """Return the first attempt at each of these exercises that has one, without testing it."""
    attempts = {name: attempts_at(works, exercise) for name, exercise in exercises.items()}
    return {name: answers[0] for name, answers in attempts.items() if answers}
