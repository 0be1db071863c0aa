"""Run an answer on one case, and record what each statement read and made."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from types import FrameType
from typing import Any

import numpy as np

from nncourse.checker.definition import copied
from nncourse.checker.locate.program import Part, Program
from nncourse.checker.locate.syntax import (
    names_in,
    read_by,
    right_side,
    set_by,
    statements,
    targets_of,
)
from nncourse.checker.locate.values import among, float_arrays, numbers_in
from nncourse.checker.trials import Trial, bare_run, intact
from nncourse.checker.watching import WATCHER, Watcher
from nncourse.support.inputs import Array

MOST_EVENTS = 4000  # loops within loops have shown all that they do by then
SNAPSHOTS = 3  # a statement's variables are kept for this many runs: one for each layer
SIMPLE = ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr
JUMP = ast.Break | ast.Continue  # these can be edited, though they make no value
Variables = dict[str, Any]


@dataclass(eq=False)
class Event:
    """One run of one statement."""

    part: Part
    statement: ast.stmt
    parents: list["Event"]  # the events that made the values which it read
    caller: "Event | None"  # the statement that called its function, if that is a helper
    result: Any = None  # what its right-hand side gave
    names: list[str] = field(default_factory=list)  # of the variables that it set
    arrays: list[Array] = field(default_factory=list)  # copies of what it set or returned
    lasting: bool = False  # it changed an object, which may be read from anywhere

    @property
    def writes(self) -> bool:
        """Whether the statement may have changed an array in place."""
        into_part = any(isinstance(t, ast.Subscript) for t in targets_of(self.statement))
        return into_part or isinstance(self.statement, ast.AugAssign | ast.Expr)


def ancestors(events: Iterable[Event], through_loops: bool = True) -> set[Event]:
    """Return the events that these depend on, however indirectly.

    Without `through_loops`, what a `for` loops over does not count as feeding its variable.
    """
    found: set[Event] = set()
    waiting = [parent for event in events for parent in event.parents]
    while waiting:
        if (event := waiting.pop()) not in found:
            found.add(event)
            if through_loops or not isinstance(event.statement, ast.For):
                waiting += event.parents
    return found


def maker_of(name: str, event: Event) -> Event:
    """Return the event that made the array which this one writes into.

    If the array is an argument, return this event itself.
    """
    maker = event
    while earlier := [parent for parent in maker.parents if name in parent.names]:
        maker = earlier[0]
        if not maker.writes:
            return maker
    return event


def snapshot(value: Any) -> Any:
    """Return a copy of the arrays in a value, or in a dict of variables.

    Other objects are shared.
    """
    if type(value) is dict:
        return {
            key: dict(item) if type(item) is dict else copied(item, objects=False)
            for key, item in value.items()
        }
    return copied(value, objects=False)


def is_watched(statement: ast.stmt) -> bool:
    """Return whether a statement is of a kind that is recorded, and that may be edited."""
    works_out = isinstance(statement, SIMPLE | ast.Return | ast.If | ast.While | ast.For)
    return isinstance(statement, JUMP) or (works_out and right_side(statement) is not None)


def is_judged(value: Any, trial: Trial) -> bool:
    """Return False if a value has telling numbers, and none is in what the trial compares."""
    numbers = numbers_in(value)
    if not (numbers.size and np.isfinite(numbers).all()):
        return True
    return bool(among(numbers, np.sort(numbers_in(trial.got))).any())


def visible(part: Part, frame: FrameType) -> Variables:
    """Return a frame's variables.

    A nested function could also use those of the function around it.
    """
    outer: FrameType | None = frame
    while outer and outer.f_code is not part.function.__code__:
        outer = outer.f_back
    return {**(outer or frame).f_locals, **frame.f_locals}


class Idle(Watcher):
    """This watcher does nothing.

    A nested function in a snapshot still calls its hooks, long after its trace is over.
    """

    def __init__(self, program: Program) -> None:
        self.program = program

    def at_start(self, place: int) -> None:
        self.program.tick(1)

    def at_end(self, place: int) -> None:
        pass

    def at_value(self, place: int, value: Any) -> Any:
        return value


class Trace(Watcher):
    """What each statement of the learner's did, on the arguments of one trial."""

    def __init__(self, program: Program, trial: Trial) -> None:
        super().__init__()
        self.program, self.trial = program, trial
        self.events: list[Event] = []  # in the order in which they ended
        self.unfinished: list[Event] = []  # if it raises, the last of these is where
        self.spoiler: Event | None = None  # the first to write into an argument that it should not
        self.runs: Counter[ast.stmt] = Counter()
        self.snapshots: dict[ast.stmt, list[Variables]] = defaultdict(list)  # from before it ran
        self.numbers_made = 0  # in new arrays, as a measure of the work that a run takes

        self.part_of: dict[ast.stmt, Part] = {
            statement: part
            for part in program.suspects
            for statement in statements(part.tree)
            if is_watched(statement)
        }
        self.statement_of = {right_side(statement): statement for statement in self.part_of}
        self.reads = {statement: sorted(read_by(statement)) for statement in self.part_of}
        self.sets = {statement: set_by(statement) for statement in self.part_of}
        # The last event to set each variable: by frame, and for closures to find, by part.
        self.latest: dict[FrameType | Part, dict[str, Event]] = defaultdict(dict)
        self.arguments: list[tuple[Any, Any]] = []  # each as it was given, and as it is now
        self.steps = self.record()
        self.aside = self.set_aside()

    def record(self) -> int:
        """Run the answer under watch, and return the steps that it took."""
        program, trial, start = self.program, self.trial, self.program.steps
        with program.lent(**{WATCHER: self}):
            for part in program.suspects:
                part.install(self.rewritten(part.tree))
            program.allow()
            bare_run(trial.exercise, program.answer, trial.run.args)
        return program.steps - start

    def set_aside(self) -> set[Event]:
        """Drop the items of the result that the trial does not judge, and return their events.

        Such an item is the J of `return J, grad`, in a trial of the gradient. No worked solution
        has its numbers, so it would look like the first thing to go wrong.
        """
        last = self.events[-1] if self.events and self.trial.got else None
        match last and last.statement:
            case ast.Return(ast.Tuple(items)) if last:
                kept = [is_judged(value, self.trial) for value in last.result]
            case _:
                return set()
        if all(kept) or not any(kept) or len(kept) != len(items):
            return set()
        names = set().union(*map(names_in, compress(items, kept)))
        before = ancestors([last])
        last.parents = [p for p in last.parents if p.caller or names.intersection(p.names)]
        last.arrays = list(float_arrays(list(compress(last.result, kept))))
        return before - ancestors([last])

    def wants(self, node: ast.AST) -> bool:
        return node in self.part_of or node in self.statement_of

    def before(self, statement: ast.stmt, frame: FrameType) -> None:
        self.program.tick(1)
        part = self.part_of[statement]
        if self.trial.changed and not self.runs:
            self.arguments = [(snapshot(value), value) for value in frame.f_locals.values()]
        self.runs[statement] += 1
        if self.runs[statement] <= SNAPSHOTS:
            self.snapshots[statement].append(snapshot(visible(part, frame)))
        has_room = len(self.events) + len(self.unfinished) < MOST_EVENTS
        if has_room and not isinstance(statement, JUMP):
            caller = self.unfinished[-1] if self.unfinished else None
            self.unfinished.append(Event(part, statement, self.parents(statement, frame), caller))

    def parents(self, statement: ast.stmt, frame: FrameType) -> list[Event]:
        """Return the events that made the values which a statement is about to read."""
        outer = self.latest[self.part_of[statement]]
        latest = {name: outer[name] for name in frame.f_code.co_freevars if name in outer}
        latest |= self.latest[frame]
        reads = self.reads[statement]
        parents = [latest[name] for name in reads if name in latest]
        arguments = frame.f_code.co_varnames[: frame.f_code.co_argcount]
        if self.unfinished and any(name in arguments and name not in latest for name in reads):
            parents += self.unfinished[-1].parents  # a helper depends on what its call was given
        return list(dict.fromkeys(parents))

    def in_hand(self, statement: ast.stmt) -> Event | None:
        """Return the unfinished event of this statement, if it is being recorded."""
        return next((e for e in reversed(self.unfinished) if e.statement is statement), None)

    def value(self, expression: ast.expr, value: Any, frame: FrameType) -> Any:
        statement = self.statement_of[expression]
        if isinstance(value, np.ndarray) and value.base is None:
            self.numbers_made += value.size
        if event := self.in_hand(statement):
            event.result = value
            if isinstance(statement, ast.Return):
                self.finish(event, [value])
                if event.caller:
                    event.caller.parents.append(event)
            elif not isinstance(statement, SIMPLE):
                self.finish(event, [])
        return value

    def after(self, statement: ast.stmt, frame: FrameType) -> None:
        if isinstance(statement, ast.For):  # each round is an event
            self.before(statement, frame)
        if not (event := self.in_hand(statement)):
            return
        variables = frame.f_locals
        event.names = [name for name in self.sets[statement] if name in variables]
        values = [variables[name] for name in event.names]
        for target in targets_of(statement):
            if any(isinstance(node, ast.Attribute) for node in ast.walk(target)):
                event.lasting = True
                values += [event.result] if isinstance(statement, ast.Assign) else []
        self.finish(event, values)
        for scope in (frame, event.part):
            self.latest[scope].update(dict.fromkeys(event.names, event))
        could_be_first = event.writes and not self.spoiler
        if could_be_first and not all(intact(*pair) for pair in self.arguments):
            self.spoiler = event

    def finish(self, event: Event, values: list[Any]) -> None:
        """Move an event to the finished ones, with copies of the arrays that it made."""
        # Any later event that is still unfinished raised an error, which was caught.
        del self.unfinished[self.unfinished.index(event) :]
        event.arrays = [array.copy() for array in float_arrays(values)]
        self.events.append(event)

    @cached_property
    def feeding(self) -> set[Event]:
        """The events that lead to the outcome, be it a result or an error."""
        last = (self.unfinished or self.events[-1:]) + [e for e in self.events if e.lasting]
        return ancestors(last) | set(last)
