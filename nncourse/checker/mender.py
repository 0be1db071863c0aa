"""Make an edit to an answer, run it, and say how far that gets it."""

import ast
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from nncourse.checker.candidates import NAMES, Edit, applied, evaluated
from nncourse.checker.diagnosis import fitted
from nncourse.checker.mistakes import Variation
from nncourse.checker.program import LONGEST_RUN, Program
from nncourse.checker.results import Parts
from nncourse.checker.source import Function
from nncourse.checker.trace import SNAPSHOTS, Trace, set_by
from nncourse.checker.trials import Run, Trial, bare_run
from nncourse.checker.values import RightValues, among, float_arrays, numbers_in
from nncourse.support.inputs import Array

STEPS_TO_EDIT = 40  # building an edit, and compiling it, takes as long as this many steps
STEPS_TO_JUDGE = 60  # and so does copying a case's arguments, and comparing the result
CALLS_IN_A_STEP = 4  # inside NumPy and SciPy


class Gain(float, Enum):
    """What an edit achieves. The less it is, the more it costs to follow it up."""

    PASSES = 0
    MENDS_ONE_CASE = 0.3
    LEAVES_A_KNOWN_MISTAKE = 0.4
    MENDS_A_VALUE = 0.8
    RUNS_FURTHER = 0.9


@dataclass
class Failure:
    """The first case that an answer fails, as it stands."""

    trial: Trial
    trace: Trace
    tried: set[Any] = field(default_factory=set)  # the values that edits have given a statement

    @cached_property
    def off_by_a_factor(self) -> bool:
        """Whether one listed mistake accounts for it, with a factor to fit."""
        exercise, stage = self.trial.exercise, [(self.trial.run.args, self.trial.got or [])]
        return any(fitted(exercise, (form,), stage) for form in exercise.forms if form.free)


def hashable(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(hashable, value))
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.kind, value.tobytes()
    return repr(value)


def digest(result: Parts | None) -> Array:
    """One number that stands for a result, in whatever layout."""
    return np.array(sum(np.arctan(part + 0.3).sum() for part in result or []))


def right_entries(trial: Trial) -> int:
    return among(numbers_in(trial.got), np.sort(numbers_in(trial.want))).sum()


def preview(edit: Edit, trace: Trace) -> list[Any]:
    """What the edited right-hand side gives, which is far quicker to find than a whole run."""
    part, statement, *_ = edit.changes[0]
    if not (edit.in_value and isinstance(statement, ast.Assign | ast.AugAssign | ast.Return)):
        return []
    assert statement.value
    snapshots = trace.snapshots[statement][: 1 if trace.runs[statement] > SNAPSHOTS else None]
    return [evaluated(statement.value, part, own) for own in snapshots]


def snowballs(edit: Edit, value: Any, trace: Trace) -> bool:
    """Whether it feeds a loop's result back to it enlarged, which would soon fill the memory."""
    _, statement, node, _, _, new, _ = edit.changes[0]
    if trace.runs[statement] <= SNAPSHOTS:
        return False
    fed = [name for name in set_by(statement) if name in NAMES.findall(new)]
    if not fed or fed[0] in NAMES.findall(ast.unparse(node)):
        return False
    sizes = [array.size for array in float_arrays(trace.snapshots[statement][0].get(fed[0]))]
    return getattr(value, "size", 0) > max(sizes, default=0)


def calls_made(trial: Trial) -> int:
    """How many functions the worked solution calls on this case, which is many if it trains."""
    calls, before = 0, sys.getprofile()

    def count(frame: Any, event: str, argument: Any) -> None:
        nonlocal calls
        calls += event == "call"

    assert trial.rights  # its first run also fills caches and imports modules
    sys.setprofile(count)
    try:
        bare_run(trial.exercise, trial.exercise.worked, trial.run.args)
    finally:
        sys.setprofile(before if callable(before) else None)
    return calls


class Mender:
    def __init__(self, program: Program, answer: Function, trials: list[Trial]) -> None:
        self.program, self.answer, self.trials = program, answer, trials
        self.exercise = trials[0].exercise
        self.deep = [Trial(self.exercise, Run(args, args)) for args in self.exercise.draw().deep]
        self.right: dict[int, RightValues] = {}  # both by the identity of a case's arguments
        self.known: dict[int, Array] = {}
        self.steps_of_a_run = STEPS_TO_JUDGE + calls_made(trials[0]) // CALLS_IN_A_STEP

    def trace(self, trial: Trial) -> Trace:
        args = trial.run.args
        if id(args) not in self.right:
            self.right[id(args)] = RightValues(self.exercise, args)
        return Trace(self.program, self.answer, trial, self.right[id(args)])

    def rerun(self, trial: Trial, patience: int = LONGEST_RUN) -> Trial:
        self.program.steps += self.steps_of_a_run
        self.program.allow(patience)
        return trial.again(bare_run(self.exercise, self.answer, trial.run.args))

    def first_to_fail(self, passed: Trial | None = None) -> Trial | None:
        others = (t for t in self.trials if not (passed and t.run.args is passed.run.args))
        return next((trial for trial in map(self.rerun, others) if not trial.right), None)

    @contextmanager
    def installed(self, *repair: Edit) -> Iterator[None]:
        """The trees must hold the edits already."""
        with ExitStack() as undo:
            for part in {id(c.part): c.part for edit in repair for c in edit.changes}.values():
                undo.callback(setattr, part.function, "__code__", part.function.__code__)
                self.program.install(part)
            yield

    def passes(self, *repair: Edit) -> bool:
        with applied(*repair), self.installed(*repair):
            return self.first_to_fail() is None

    def passes_deep(self, *repair: Edit) -> bool:
        """Whether it is right at other depths too, which an answer need not be."""
        with applied(*repair), self.installed(*repair):
            return all(self.rerun(trial).right for trial in self.deep)

    def is_known(self, trial: Trial) -> bool:
        """Whether one listed mistake, or the layout alone, accounts for its result."""
        exercise, args = self.exercise, trial.run.args
        if id(args) not in self.known:
            results = [exercise.result(Variation((form,)), args) for form in exercise.forms]
            self.known[id(args)] = np.sort([digest(r) for r in [trial.want, *results] if r])
        return bool(among(digest(trial.got), self.known[id(args)]))

    def attempt(self, edit: Edit, failure: Failure) -> tuple[Gain, Trial] | None:
        """What the edit achieves, if anything, and the case run again."""
        statement, trace = edit.changes[0].statement, failure.trace
        self.program.steps += STEPS_TO_EDIT
        with applied(edit):
            self.program.allow(trace.patience)
            values = preview(edit, trace)
            outcome = (statement, hashable(values))
            if values and (values[0] is ... or snowballs(edit, values[0], trace)):
                return None
            if values and outcome in failure.tried and not edit.copies:
                return None
            with self.installed(edit):
                if (again := self.rerun(failure.trial, trace.patience)).right:
                    return Gain.MENDS_ONE_CASE if self.first_to_fail(again) else Gain.PASSES, again
        if trace.runs[statement] <= SNAPSHOTS:
            failure.tried.add(outcome)
        suspect = any(event.statement is statement for event in trace.astray[:1] + trace.unfinished)
        news = bool(values and suspect and trace.is_news(numbers_in(values[0])))
        gain = self.gain(failure, again, news)
        return (gain, again) if gain else None

    def gain(self, failure: Failure, after: Trial, news: bool) -> Gain | None:
        """`news` says that the edited statement now gives right numbers."""
        before = failure.trial
        if after.values_right and not before.values_right:
            return Gain.MENDS_ONE_CASE
        if after.misshapen and not (before.misshapen or before.run.error):
            return None
        laid_out = before.misshapen and not after.misshapen
        if laid_out and np.isclose(digest(after.got), digest(before.got)):
            return Gain.LEAVES_A_KNOWN_MISTAKE
        if after.got and not self.exercise.judge:
            if not any(part.any() for part in after.got):
                return None  # all zeros, which is a known mistake of many exercises
            if self.is_known(after) and not (self.is_known(before) or failure.off_by_a_factor):
                return Gain.LEAVES_A_KNOWN_MISTAKE
            news = news or right_entries(after) > right_entries(before)
        if news:
            return Gain.MENDS_A_VALUE
        further = before.run.error and str(after.run.error) != str(before.run.error)
        return Gain.RUNS_FURTHER if further else None
