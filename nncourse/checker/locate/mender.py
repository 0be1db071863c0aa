"""Make one edit to an answer, run it, and say how far that gets it."""

import ast
import sys
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nncourse.checker.diagnosis import fitted
from nncourse.checker.errors import own_frames
from nncourse.checker.locate.change import Edit, evaluated
from nncourse.checker.locate.edits.option import About
from nncourse.checker.locate.program import LONGEST_RUN, Program
from nncourse.checker.locate.reading import Reading
from nncourse.checker.locate.trace import SNAPSHOTS, Trace
from nncourse.checker.locate.values import RightValues, among, float_arrays, numbers_in
from nncourse.checker.mistakes import Variation
from nncourse.checker.results import Parts
from nncourse.checker.source import Function
from nncourse.checker.trials import Trial, bare_run
from nncourse.support.inputs import Array

# The work that is not the learner's own statements, in steps. These are rough measurements.
STEPS_TO_EDIT = 25  # to build an edit, and work out its right-hand side
STEPS_TO_RUN = 60  # to compile a function, copy a case's arguments and compare the result
STEPS_TO_WATCH = 600  # to rewrite the functions for a trace
STEPS_TO_TRACE = 20  # to record and read one event
CALLS_IN_A_STEP = 3  # inside NumPy and SciPy
NUMBERS_IN_A_STEP = 400  # in a large array
# An edited copy may take three times the answer's steps, and this many more, since mending a loop
# or getting past an error gives it more to do.
SPARE_STEPS, SPARE_STEPS_AFTER_AN_ERROR = 3000, 20_000


class Gain(IntEnum):
    """What an edit achieves, from the most to the least. Only the first two prove anything."""

    PASSES = 0
    MENDS_A_STAGE = 1  # the first cases now pass, such as those without a penalty
    MENDS_THE_CASE = 2
    LEAVES_A_KNOWN_MISTAKE = 3
    MENDS_A_VALUE = 4
    RUNS_FURTHER = 5


class Outcome(NamedTuple):
    edit: Edit
    gain: Gain
    trial: Trial  # the failing case, run again with the edit


@dataclass
class Failure:
    """A case that the answer fails, as it stands."""

    trial: Trial
    reading: Reading
    cases_passed: int  # in a row, from the first
    tried: set[Any] = field(default_factory=set)  # the values that edits have given a statement
    proved: bool = False  # an edit has proved something, so lesser gains no longer matter

    @cached_property
    def patience(self) -> int:
        """Return the steps that an edited copy may take on this case."""
        spare = SPARE_STEPS_AFTER_AN_ERROR if self.trial.run.error else SPARE_STEPS
        return 3 * self.reading.trace.steps + spare

    @cached_property
    def right_entries(self) -> int:
        return right_entries(self.trial)

    @cached_property
    def off_by_a_factor(self) -> bool:
        """Return whether one listed mistake accounts for it, with a factor to fit."""
        exercise, stage = self.trial.exercise, [(self.trial.run.args, self.trial.got or [])]
        return any(fitted(exercise, (form,), stage) for form in exercise.forms if form.free)


def fingerprint(value: Any) -> Any:
    """Return a key that is equal for equal values."""
    if isinstance(value, list | tuple):
        return tuple(map(fingerprint, value))
    if isinstance(value, dict):
        return tuple(value), fingerprint(list(value.values()))
    if isinstance(value, np.ndarray):
        return type(value), value.shape, value.dtype.kind, hash(value.tobytes())
    if isinstance(value, int | float | np.number | range):
        return type(value), value
    return object()  # equal to nothing else


def digest(result: Parts | None) -> Array:
    """Return one number that stands for a result, in whatever layout.

    The arctangent keeps a huge entry from drowning the others. It is an odd function, so without
    the shift, which could be any number, entries of opposite sign would cancel.
    """
    return np.array(sum(np.arctan(part + 0.3).sum() for part in result or []))


def right_entries(trial: Trial) -> int:
    """Count the numbers of the result that are somewhere in the right one."""
    return among(numbers_in(trial.got), np.sort(numbers_in(trial.want))).sum()


def lines_reached(trial: Trial) -> list[int]:
    """Return the learner's lines that were running when the trial raised, from the outermost call
    inwards.
    """
    return [line for _, line in own_frames(trial.run.error)] if trial.run.error else []


def calls_made(function: Function, trial: Trial) -> int:
    """Count the Python functions that a run calls. They are many if it trains something."""
    calls, before = 0, sys.getprofile()

    def count(frame: Any, event: str, argument: Any) -> None:
        nonlocal calls
        calls += event == "call"

    sys.setprofile(count)
    try:
        bare_run(trial.exercise, function, trial.run.args)
    finally:
        sys.setprofile(before if callable(before) else None)
    return calls


def preview(edit: Edit, statement: ast.stmt, trace: Trace) -> list[Any]:
    """Return what an edited statement works out in its first runs, or [] if that cannot be had.

    This is far quicker than a whole run, and it shows most edits to be of no use. `statement` is
    the first of the edit's to run, since the others' snapshots no longer hold.
    """
    if edit.move or not isinstance(statement, ast.Assign | ast.AugAssign | ast.Return):
        return []
    part = trace.part_of[statement]
    for change in edit.changes:
        slot = change.slot
        is_the_right_side = slot.holder is vars(statement) and slot.key == "value"
        on_the_right = is_the_right_side or statement.value in slot.within
        if change.part is not part or (change.statement is statement and not on_the_right):
            return []
    if has_objects(statement, trace):
        return []
    assert statement.value
    snapshots = trace.snapshots[statement]
    all_runs_seen = trace.runs[statement] <= SNAPSHOTS and len(edit.changes) == 1
    return evaluated(statement.value, part, snapshots if all_runs_seen else snapshots[:1])


def has_objects(statement: ast.stmt, trace: Trace) -> bool:
    """Return whether the code reads an object, such as a node.

    An object may have changed since its snapshot.
    """
    values = map(trace.snapshots[statement][0].get, trace.reads[statement])
    return any(hasattr(value, "__dict__") and not callable(value) for value in values)


def snowballs(edit: Edit, value: Any, trace: Trace) -> bool:
    """Return whether an edit feeds a loop's result back enlarged, which would fill the memory."""
    change = edit.changes[0]
    statement = change.statement
    if trace.runs[statement] <= SNAPSHOTS:
        return False
    fed_back = change.brings_in(trace.sets[statement])
    before = [trace.snapshots[statement][0].get(name) for name in fed_back]
    largest = max((array.size for array in float_arrays(before)), default=0)
    return bool(fed_back) and getattr(value, "size", 0) > largest


class Mender:
    """A mender runs a program, as its trees stand, on the cases of these trials."""

    def __init__(self, program: Program, trials: list[Trial], first: Trial) -> None:
        self.program, self.trials, self.exercise = program, trials, first.exercise
        self.right: dict[int, RightValues] = {}  # this and `known` go by the `id` of a case's args
        self.known: dict[int, Array] = {}
        # If the answer stops early, the worked solution shows what a repaired one would take.
        assert first.rights  # a first run also imports modules, which should not count
        calls = max(calls_made(f, first) for f in (program.answer, self.exercise.worked))
        self.steps_to_run = STEPS_TO_RUN + calls // CALLS_IN_A_STEP
        self.steps_for_arrays = 0

    def read(self, trace: Trace) -> Reading:
        """Compare a trace with the right values for its case."""
        args = trace.trial.run.args
        if id(args) not in self.right and not self.exercise.judge:
            self.right[id(args)] = RightValues(self.exercise, args)
        self.program.steps += (
            STEPS_TO_WATCH + self.steps_to_run + STEPS_TO_TRACE * len(trace.events)
        )
        return Reading(trace, self.right.get(id(args)))

    def failure(self, trace: Trace) -> Failure:
        """Gather what the search needs to know about the failing case of this trace."""
        numbers_judged = sum(part.size for part in trace.trial.got or [])
        self.steps_for_arrays = (trace.numbers_made + numbers_judged) // NUMBERS_IN_A_STEP
        return Failure(trace.trial, self.read(trace), self.cases_passed())

    def rerun(self, trial: Trial, patience: int = LONGEST_RUN) -> Trial:
        """Run the program on the case of a trial, for at most `patience` steps."""
        self.program.allow(patience)
        run = bare_run(self.exercise, self.program.answer, trial.run.args)
        whole = self.steps_to_run + self.steps_for_arrays
        self.program.steps += max(STEPS_TO_RUN, whole // 4) if run.error else whole  # errors end it
        return trial.again(run)

    def cases_passed(self) -> int:
        """Count the cases that pass before the first that fails."""
        failing = (i for i, trial in enumerate(self.trials) if not self.rerun(trial).right)
        return next(failing, len(self.trials))

    def attempt(self, edit: Edit, failure: Failure) -> Outcome | None:
        """Try an edit, and return what it achieves, or None if it is of no use."""
        self.program.steps += STEPS_TO_EDIT
        self.program.allow(failure.patience)
        trace = failure.reading.trace
        edited = edit.statements
        statement = next((s for s in trace.runs if s in edited), edit.changes[0].statement)
        with edit.made():
            values = preview(edit, statement, trace)
            if values and self.is_hopeless(edit, statement, values, failure):
                return None
            with edit.installed():
                again = self.rerun(failure.trial, failure.patience)
                passed = self.cases_passed() if again.right else 0
        if passed == len(self.trials):
            return Outcome(edit, Gain.PASSES, again)
        if failure.cases_passed == 0 and passed > 1:  # one case alone might pass by luck
            return Outcome(edit, Gain.MENDS_A_STAGE, again)
        if again.right or (again.values_right and not failure.trial.values_right):
            return Outcome(edit, Gain.MENDS_THE_CASE, again)
        tells_all = bool(values) and len(edit.changes) == 1
        if tells_all and trace.runs[statement] <= SNAPSHOTS:
            failure.tried.add((statement, fingerprint(values)))
        if failure.proved:
            return None
        gain = self.progress(failure, again)
        if gain in (None, Gain.RUNS_FURTHER) and tells_all and mends(statement, values[0], failure):
            gain = Gain.MENDS_A_VALUE
        return Outcome(edit, gain, again) if gain else None

    def is_hopeless(
        self, edit: Edit, statement: ast.stmt, values: list[Any], failure: Failure
    ) -> bool:
        """Return whether the values that an edit gives a statement show that it need not be run."""
        reading = failure.reading
        self.program.steps += getattr(values[0], "size", 0) // NUMBERS_IN_A_STEP
        if values[0] is ... or snowballs(edit, values[0], reading.trace):
            return True
        if edit.about == About.COPY:  # it matters though no value changes
            return False
        if len(edit.changes) == 1 and (statement, fingerprint(values)) in failure.tried:
            return True
        if reading.right and statement in reading.right_statements:
            return not reading.right.has(numbers_in(values[0]))  # it spoils a right value
        return False

    def progress(self, failure: Failure, after: Trial) -> Gain | None:
        """Return what an edit has gained, if anything, when the result is still wrong."""
        before = failure.trial
        if after.got is None:
            further = before.run.error and lines_reached(after) > lines_reached(before)
            return Gain.RUNS_FURTHER if further else None
        if after.misshapen and not (before.misshapen or before.run.error):
            return None
        if self.exercise.judge:
            if len(after.faults) < len(before.faults):
                return Gain.MENDS_A_VALUE
        elif any(part.any() for part in after.got):  # all zeros would match many a known mistake
            if self.is_known(after) and not (self.is_known(before) or failure.off_by_a_factor):
                return Gain.LEAVES_A_KNOWN_MISTAKE
            if right_entries(after) > failure.right_entries:
                return Gain.MENDS_A_VALUE
        laid_out = before.misshapen and not after.misshapen
        return Gain.RUNS_FURTHER if laid_out or before.run.error else None

    def is_known(self, trial: Trial) -> bool:
        """Return whether one listed mistake, or the layout alone, accounts for its result."""
        exercise, args = self.exercise, trial.run.args
        if id(args) not in self.known:
            results = [exercise.result(Variation((form,)), args) for form in exercise.forms]
            self.known[id(args)] = np.sort([digest(r) for r in [trial.want, *results] if r])
        return bool(among(digest(trial.got), self.known[id(args)]))


def mends(statement: ast.stmt, value: Any, failure: Failure) -> bool:
    """Return whether the statement where the trouble began now gives new, right numbers."""
    reading = failure.reading
    trouble = reading.astray[:1] + reading.trace.unfinished
    return any(e.statement is statement for e in trouble) and reading.is_news(numbers_in(value))
