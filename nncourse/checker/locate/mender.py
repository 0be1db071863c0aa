"""Make one edit to an answer, run it, and say how far that gets it.

Each piece of work is charged to the program's count of steps, by which the search is limited.
"""

import sys
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nncourse.checker.diagnosis import fitted
from nncourse.checker.errors import own_frames
from nncourse.checker.locate.change import Edit
from nncourse.checker.locate.preview import preview_of
from nncourse.checker.locate.program import LONGEST_RUN, Program
from nncourse.checker.locate.reading import Reading
from nncourse.checker.locate.trace import Trace
from nncourse.checker.locate.values import RightValues, among, digest, numbers_in
from nncourse.checker.mistakes import Variation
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
SHARE_BEFORE_AN_ERROR = 0.25  # of the work of a whole run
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
    """What came of an edit that achieved something."""

    edit: Edit
    gain: Gain
    trial: Trial  # the failing case, run again with the edit


@dataclass
class Failure:
    """A case that the answer fails, as it stands."""

    trial: Trial
    reading: Reading
    cases_passed: int  # in a row, from the first
    tried: set[Any] = field(default_factory=set)  # the keys of the previews that led nowhere
    proved: bool = False  # an edit has proved something, so lesser gains no longer matter

    @cached_property
    def patience(self) -> int:
        """The steps that an edited copy may take on this case."""
        spare = SPARE_STEPS_AFTER_AN_ERROR if self.trial.run.error else SPARE_STEPS
        return 3 * self.reading.trace.steps + spare

    @cached_property
    def right_entries(self) -> int:
        """How many numbers of its result are somewhere in the right one."""
        return right_entries(self.trial)

    @cached_property
    def off_by_a_factor(self) -> bool:
        """Whether one listed mistake accounts for it, with a factor to fit."""
        exercise, stage = self.trial.exercise, [(self.trial.run.args, self.trial.got or [])]
        return any(fitted(exercise, (form,), stage) for form in exercise.forms if form.free)


def right_entries(trial: Trial) -> int:
    """Count the numbers of the result that are somewhere in the right one."""
    return among(numbers_in(trial.got), np.sort(numbers_in(trial.want))).sum()


def lines_reached(trial: Trial) -> list[int]:
    """Return the learner's lines that were running when a trial raised, outermost first."""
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


class Mender:
    """A mender runs a program, as its trees stand, on the cases of these trials."""

    def __init__(self, program: Program, trials: list[Trial], first: Trial) -> None:
        self.program, self.trials, self.exercise = program, trials, first.exercise
        # For each case, by the `id` of its arguments: the solution's values, and the digests of
        # the results of its listed mistakes.
        self.right: dict[int, RightValues] = {}
        self.known: dict[int, Array] = {}
        _ = first.rights  # a first run also imports modules, which should not count below
        # If the answer stops early, the worked solution shows what a repaired one would take.
        calls = max(calls_made(f, first) for f in (program.answer, self.exercise.worked))
        self.steps_to_run = STEPS_TO_RUN + calls // CALLS_IN_A_STEP
        self.steps_for_arrays = 0

    def read(self, trace: Trace) -> Reading:
        """Compare a trace with the right values for its case."""
        args = trace.trial.run.args
        if id(args) not in self.right and not self.exercise.judge:
            self.right[id(args)] = RightValues(self.exercise, args)
        self.program.steps += STEPS_TO_WATCH + self.steps_to_run
        self.program.steps += STEPS_TO_TRACE * len(trace.events)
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
        steps = self.steps_to_run + self.steps_for_arrays
        if run.error:
            steps = max(STEPS_TO_RUN, int(steps * SHARE_BEFORE_AN_ERROR))
        self.program.steps += steps
        return trial.again(run)

    def cases_passed(self) -> int:
        """Count the cases that pass before the first that fails."""
        failing = (i for i, trial in enumerate(self.trials) if not self.rerun(trial).right)
        return next(failing, len(self.trials))

    def attempt(self, edit: Edit, failure: Failure) -> Outcome | None:
        """Try an edit, and return what it achieves, or None if it is of no use."""
        self.program.steps += STEPS_TO_EDIT
        self.program.allow(failure.patience)
        with edit.made():
            preview = preview_of(edit, failure.reading)
            if preview:
                self.program.steps += preview.size // NUMBERS_IN_A_STEP
                if preview.is_hopeless() or preview.key in failure.tried:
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
        if preview and preview.key:
            failure.tried.add(preview.key)
        if failure.proved:
            return None
        gain = self.progress(failure, again)
        if gain in (None, Gain.RUNS_FURTHER) and preview and preview.mends_a_value():
            gain = Gain.MENDS_A_VALUE
        return Outcome(edit, gain, again) if gain else None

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
