"""Watch a learner's variables, and find the first value that goes astray."""

import ast
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from types import FrameType
from typing import Any

import numpy as np

from nncourse.checker.definition import Args, copied
from nncourse.checker.program import Part, Program, parsed, with_ticks
from nncourse.checker.source import Function
from nncourse.checker.trials import Trial, bare_run, intact
from nncourse.checker.values import RightValues, among, numbers_in
from nncourse.support.inputs import Array

MOST_EVENTS = 4000
COMPUTING = (ast.BinOp, ast.Call, ast.Slice)
SNAPSHOTS = 3  # of each statement's variables
# A nested function in a snapshot still calls the hooks, long after its trace is over.
IDLE_HOOKS: dict[str, Function] = {
    "before_": lambda index, variables: None,
    "after_": lambda event, variables, value=None: value,
}


@dataclass(eq=False)
class Event:
    """One run of one statement."""

    part: Part
    statement: ast.stmt
    parents: list["Event"]  # which made the values that it read
    names: list[str]  # of the variables that it sets
    numbers: Array = field(default_factory=lambda: np.empty(0))
    exact: bool = False
    caller: "Event | None" = None  # the statement that called its function, if that is a helper
    lasting: bool = False  # it changes an object, which may be read from anywhere

    @property
    def writes(self) -> bool:
        """Whether it changes an array in place."""
        target = getattr(self.statement, "targets", [None])[0]
        return isinstance(self.statement, ast.AugAssign) or isinstance(target, ast.Subscript)


def read_by(statement: ast.stmt) -> set[str]:
    header = getattr(statement, "iter", getattr(statement, "test", statement))
    names = {
        n.id for n in ast.walk(header) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)
    }
    return names | set(set_by(statement) if isinstance(statement, ast.AugAssign) else ())


@lru_cache(256)
def passed_to(function: str, statement: ast.stmt) -> set[str] | None:
    """The variables that the statement gives that function. None if it does not call it by name."""
    calls = [
        n
        for n in ast.walk(statement)
        if isinstance(n, ast.Call) and ast.unparse(n.func) == function
    ]
    if not calls or any(isinstance(n, ast.comprehension | ast.Lambda) for n in ast.walk(statement)):
        return None
    return {n.id for call in calls for n in ast.walk(call) if isinstance(n, ast.Name)}


def set_by(statement: ast.stmt) -> list[str]:
    """`A[0] = 1` and `A.append(1)` set A too."""
    targets: list[Any] = list(getattr(statement, "targets", []))
    if isinstance(statement, ast.AugAssign | ast.AnnAssign | ast.For):
        targets = [statement.target]
    elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        targets = [getattr(statement.value.func, "value", None)]
    names = []
    for target in targets:
        while isinstance(target, ast.Subscript | ast.Attribute | ast.Starred):
            target = target.value
        targets += getattr(target, "elts", [])
        names += [target.id] if isinstance(target, ast.Name) else []
    return names


def attributes_set_by(statement: ast.stmt) -> list[str]:
    targets = [*getattr(statement, "targets", []), getattr(statement, "target", ast.Pass())]
    return [n.attr for target in targets for n in ast.walk(target) if isinstance(n, ast.Attribute)]


def snapshot(variables: dict[str, Any]) -> dict[str, Any]:
    return {name: copied(value, objects=False) for name, value in variables.items()}


def enclosing(part: Part, frame: FrameType | None) -> dict[str, Any]:
    """For a nested function, the variables of the one around it, which an edit might use."""
    if frame and frame.f_code is part.function.__code__:
        return {}
    while frame and frame.f_code is not part.function.__code__:
        frame = frame.f_back
    return dict(frame.f_locals) if frame else {}


class Trace:
    """What each statement of the learner's did, on one call's arguments."""

    def __init__(
        self, program: Program, answer: Function, trial: Trial, right: RightValues
    ) -> None:
        exercise, args = trial.exercise, trial.run.args
        self.given: Args = ()  # the answer's own copies of them

        def given(*copies: Any) -> Any:
            self.given = copies
            return answer(*copies)

        self.right, self.events, self.answer_part = right, list[Event](), program.parts[0]
        self.telling = not exercise.judge  # where many results are right, values prove nothing
        self.snapshots: dict[ast.stmt, list[dict[str, Any]]] = defaultdict(list)
        self.runs: dict[ast.stmt, int] = defaultdict(int)
        self.statements: list[tuple[Part, ast.stmt, set[str], list[str]]] = []
        self.latest: dict[Any, dict[str, Event]] = defaultdict(dict)  # by frame, and then by name
        self.unfinished: list[Event] = []
        self.spoiler: Event | None = None  # the first to write into an argument that it should not
        self.args = args if trial.changed else ()
        with program.lent(before_=self.before, after_=self.after):
            for part in program.parts:
                program.install(part, partial(self.watched, part))
            program.allow()
            start = program.steps
            self.run = bare_run(exercise, given if self.args else answer, args)
        # An edit has this many steps for the same call. One that gets past an error has more to do.
        self.patience = 3 * (program.steps - start) + (30_000 if self.unfinished else 3000)

    def watched(self, part: Part, owner: ast.AST, block: list[ast.stmt]) -> list[ast.stmt]:
        def hook(text: str, statement: ast.stmt) -> Any:
            self.statements.append((part, statement, read_by(statement), set_by(statement)))
            return parsed(text.format(f"before_({len(self.statements) - 1}, locals())"), statement)

        new = []
        if isinstance(owner, ast.For) and block is owner.body:
            new.append(hook("after_({}, locals())", owner))
        for statement in block:
            if isinstance(statement, ast.Return) and statement.value:
                new.append(hook("return after_({}, None, 0)", statement))
                new[-1].value.args[2] = statement.value
            elif isinstance(statement, ast.If | ast.While | ast.For):
                new += [hook("after_({}, {{}})", statement), statement]
            elif isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr):
                new += [hook("event_ = {}", statement), statement]
                new.append(parsed("after_(event_, locals())", statement))
            else:
                new.append(statement)
        return with_ticks(owner, new)

    def before(self, index: int, variables: dict[str, Any]) -> Event | None:
        part, statement, reads, names = self.statements[index]
        self.runs[statement] += 1
        frame = sys._getframe(1)
        if self.runs[statement] <= SNAPSHOTS:
            self.snapshots[statement].append(snapshot(enclosing(part, frame) | variables))
        if len(self.events) + len(self.unfinished) >= MOST_EVENTS:
            return None
        outer = self.latest[part.code]
        latest = {n: outer[n] for n in frame.f_code.co_freevars if n in outer} | self.latest[frame]
        parents = [latest[name] for name in reads if name in latest]
        if self.unfinished and reads - set(latest):  # a helper reads its arguments
            call = self.unfinished[-1]
            passed = passed_to(frame.f_code.co_name, call.statement)
            parents += [
                e
                for e in call.parents
                if passed is None or passed & {*e.names} or e.part is not call.part
            ]
        event = Event(part, statement, list(dict.fromkeys(parents)), names)
        event.caller = self.unfinished[0] if self.unfinished else None
        self.unfinished.append(event)
        return event

    def after(
        self, event: Event | None, variables: dict[str, Any] | None, value: Any = None
    ) -> Any:
        if event in self.unfinished and event:
            del self.unfinished[self.unfinished.index(event) :]
            if variables is None and self.unfinished:  # a helper returns
                self.unfinished[-1].parents.append(event)
            event.names = [name for name in event.names if name in (variables or {})]
            values = [value, *((variables or {})[name] for name in event.names)]
            home = event.part.function.__module__
            for holder in [value for value in values if type(value).__module__ == home]:
                values += [getattr(holder, a, None) for a in attributes_set_by(event.statement)]
                event.lasting = True
            # A setting, such as 0.1, is not wrong until it is used, nor is a sound helper's work.
            if (event.parents or self.computes(event)) and not event.part.sound:
                event.numbers = numbers_in(values)
            telling = event.numbers.size > 0 and all(np.isfinite(event.numbers))
            event.exact = telling and self.right.has_exactly(values)
            for scope in (sys._getframe(1), event.part.code):  # the second is for closures
                self.latest[scope].update(dict.fromkeys(event.names, event))
            if event.writes and not self.spoiler and not all(map(intact, self.args, self.given)):
                self.spoiler = event
            self.events.append(event)
        return value

    @cached_property
    def exact(self) -> dict[Event, bool]:
        """For each event that made any telling numbers: whether the solution has just those."""
        return {event: event.exact for event in self.events if event.numbers.size}

    @cached_property
    def matched(self) -> dict[Event, bool]:
        """Likewise, but in any usual form. Broadcasting by accident repeats right numbers."""

        def usual(numbers: Array) -> bool:
            different = len(np.unique(numbers))
            repeats = different > 1 and numbers.size >= 1.4 * different
            return not repeats and all(self.right.has(numbers))

        return {event: exact or usual(event.numbers) for event, exact in self.exact.items()}

    @cached_property
    def made(self) -> Array:
        """The different right numbers that it made. Their count tells how far it got."""
        made = [event.numbers for event, matched in self.matched.items() if matched]
        return np.unique(abs(np.concatenate([np.empty(0), *made])).round(12))

    def is_news(self, numbers: Array) -> bool:
        """Whether these are right numbers, which no statement has made so far."""
        fresh = numbers.size and not among(abs(numbers), self.made).all()
        return bool(fresh and self.right.has(numbers).all())

    @cached_property
    def feeding(self) -> set[Event]:
        """The events that lead to the outcome."""
        last = (self.unfinished or self.events[-1:]) + [e for e in self.events if e.lasting]
        return ancestors(last) | set(last)

    def first_wrong(self, right: dict[Event, bool]) -> list[Event]:
        """The events that are not right, lead to the outcome, and lead to nothing that is right."""
        if not self.telling:
            return []
        # A loop over zip(thetas, deltas) may give a right theta beside a wrong delta.
        good = [event for event in right if right[event] and self.computes(event)]
        excused = ancestors(good, through_loops=False)
        suspects = self.feeding - excused
        return [event for event in right if not right[event] and event in suspects]

    def computes(self, event: Event) -> bool:
        """Fetching a right part out of a list does not show that the rest is right."""
        value = getattr(event.statement, "value", None)
        return value is not None and any(isinstance(n, COMPUTING) for n in ast.walk(value))

    @cached_property
    def astray(self) -> list[Event]:
        return self.first_wrong(self.matched)

    @cached_property
    def unusual(self) -> list[Event]:
        """A weaker sign than `astray`, since a right answer may scale or negate its values."""
        return self.first_wrong(self.exact)

    def source_of(self, event: Event, wary: bool) -> Event | None:
        """Where else its fault may lie: a doubtful input, or the call of its helper.

        Where a step was left out, its input is a right number in the wrong role. So if there is
        reason to be `wary`, the latest input is doubted too.
        """
        elsewhere = (
            e for e in self.events if e.part is event.part and e.caller is not event.caller
        )
        if event.caller and any(e.exact for e in elsewhere):  # its helper does well on other calls
            return event.caller
        doubtful = set(self.unusual)
        if event in self.unfinished or not np.isfinite(event.numbers).all():
            doubtful |= {e for e in event.parents if not e.exact}
        nearby = [
            e
            for e in self.events
            if e in doubtful and e.part is event.part and e.statement is not event.statement
            if not isinstance(e.statement, ast.For)
        ]
        feeding = ancestors([event])
        inputs = [e for e in nearby[::-1] if e in event.parents]
        found = next((e for e in inputs + nearby if e in feeding), event.caller)
        if found or not wary:
            return found
        made = (e for e in event.parents if self.computes(e) and e.statement is not event.statement)
        return max(made, key=self.events.index, default=None)

    def writer(self, statements: set[ast.stmt]) -> Event | None:
        """The first event to write into an array that came from one of these."""
        writers = (event for event in self.events if event.writes)
        return next(
            (w for w in writers if statements & {e.statement for e in ancestors([w])}), None
        )

    def right_before(self, statement: ast.stmt) -> list[str]:
        """The arrays of the answer's own that get just the right values before it runs."""
        names: dict[str, bool] = {}
        for event in self.events:
            if event.statement is statement:
                break
            if event.part is self.answer_part and isinstance(event.statement, ast.Assign):
                right = self.telling and event.exact and event.numbers.size > 1
                names |= dict.fromkeys(event.names, right and self.computes(event))
        return [name for name, right in names.items() if right]


def ancestors(events: list[Event], through_loops: bool = True) -> set[Event]:
    found: set[Event] = set()
    waiting = [parent for event in events for parent in event.parents]
    while waiting:
        if (event := waiting.pop()) not in found:
            found.add(event)
            if through_loops or not isinstance(event.statement, ast.For):
                waiting += event.parents
    return found
