"""Diagnosis by repair: if one small edit makes every case pass, that is where the fault is."""

import ast
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

from nncourse.checker import edits
from nncourse.checker.candidates import Edit, applied, candidates, value_of
from nncourse.checker.program import PATIENCE, Program
from nncourse.checker.source import Function
from nncourse.checker.trace import SNAPSHOTS, Trace, ancestors
from nncourse.checker.trials import Trial, bare_run
from nncourse.checker.values import RightValues, numbers_in

WINDOW = 0.9  # once there is a repair, edits that cost up to this much more are still tried
NEARLY_AS_LIKELY = 0.5  # a second repair within this much of the best is worth a mention
WRONG_VALUE = 0.6  # added to a repair's cost for each statement that it leaves off the usual path
MOST_LEADS = 30  # edits that may be half a repair, to be traced
PASSES, MENDS_ONE_CASE, MENDS_A_VALUE, RUNS_FURTHER, NO_USE = range(4, -1, -1)


class Found(NamedTuple):
    edits: tuple[Edit, ...]
    complete: bool  # every case passes; otherwise it only gets further
    other: Edit | None = None  # another place where one edit would do


def fingerprint(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(fingerprint, value))
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.kind, value.tobytes()
    return repr(value)


def suspicion(trace: Trace) -> dict[ast.stmt, float]:
    """What it adds to an edit's cost to stand in each statement."""
    loops = {s: 0.3 for s in trace.runs if isinstance(s, ast.For | ast.While | ast.If)}
    firsts = trace.astray[:1] or trace.unfinished
    weight = 1 if firsts else 0.4
    firsts = firsts or trace.unusual[:1]
    upstream = {event.statement: 0.6 for event in ancestors(firsts)}
    near = {event.statement: 0.3 for first in firsts for event in first.parents}
    costs = dict.fromkeys(trace.runs, 0.8) | upstream | near | loops
    costs |= {first.statement: 0 for first in firsts}
    return {statement: weight * cost for statement, cost in costs.items()}


class Search:
    """Tries the likeliest edits first, for at most `seconds` of the processor's time."""

    def __init__(
        self, program: Program, answer: Function, trials: list[Trial], seconds: float
    ) -> None:
        self.program, self.answer, self.exercise = program, answer, trials[0].exercise
        self.trials, self.deadline = trials, time.process_time() + seconds
        self.right: dict[int, RightValues] = {}

    def trace(self, trial: Trial) -> Trace:
        args = trial.run.args
        if id(args) not in self.right:
            self.right[id(args)] = RightValues(self.exercise, args)
        return Trace(self.program, self.exercise, self.answer, args, self.right[id(args)])

    def rerun(self, trial: Trial, patience: float = PATIENCE) -> Trial:
        self.program.start_clock(patience)
        return trial.again(bare_run(self.exercise, self.answer, trial.run.args))

    @contextmanager
    def installed(self, edit: Edit) -> Iterator[None]:
        """The trees must hold the edit already."""
        with ExitStack() as undo:
            for part in {id(change.part): change.part for change in edit.changes}.values():
                undo.callback(setattr, part.function, "__code__", part.function.__code__)
                self.program.install(part)
            yield

    def preview(self, edit: Edit, trace: Trace) -> list[Any]:
        """What the edited right-hand side gives, which is far quicker to find than a whole run."""
        part, statement, *_ = edit.changes[0]
        if not (edit.in_value and isinstance(statement, ast.Assign | ast.AugAssign | ast.Return)):
            return []
        assert statement.value
        snapshots = trace.snapshots[statement][: 1 if trace.runs[statement] > SNAPSHOTS else None]
        return [value_of(statement.value, part.function.__globals__ | own) for own in snapshots]

    def attempt(self, edit: Edit, first: Trial, trace: Trace, useless: set[Any]) -> int:
        statement = edit.changes[0].statement
        with applied(edit):
            values = self.preview(edit, trace)
            outcome = (statement, fingerprint(values), edit.about == edits.COPY)
            if (values and values[0] is ...) or outcome in useless:
                return NO_USE
            with self.installed(edit):
                if (again := self.rerun(first, trace.patience)).right:
                    passes = all(self.rerun(trial).right for trial in self.trials)
                    return PASSES if passes else MENDS_ONE_CASE
        if values and trace.runs[statement] <= SNAPSHOTS:
            useless.add(outcome)
        if again.values_right and not first.values_right:
            return MENDS_ONE_CASE
        suspect = any(event.statement is statement for event in trace.astray[:1] + trace.unfinished)
        if values and suspect and trace.is_news(numbers_in(values[0])):
            return MENDS_A_VALUE
        before, now = first.run.error, again.run.error
        return RUNS_FURTHER if before and (now is None or str(now) != str(before)) else NO_USE

    def repair(self, first: Trial, trace: Trace, more: int = 2) -> Found | None:
        """`first` fails, and `trace` is its run. `more` edits may follow the first."""
        halfway = (time.process_time() + self.deadline) / 2
        useless: set[Any] = set()
        repairs: list[Edit] = []
        leads: list[tuple[int, Edit]] = []
        banned = [f"nc.{function.__name__}(" for function in self.exercise.shortcuts]
        for edit in candidates(self.program, trace, suspicion(trace), banned):
            hurry = repairs or (
                more and any(worth > RUNS_FURTHER or trace.unfinished for worth, _ in leads)
            )
            if time.process_time() > (halfway if hurry else self.deadline):
                break
            if repairs and (edit.cost > repairs[0].cost + WINDOW or len(repairs) == 6):
                break
            if any(edit.statements & known.statements for known in repairs):
                continue
            with suppress(SyntaxError, ValueError, AttributeError):  # the edit is not Python
                if (worth := self.attempt(edit, first, trace, useless)) == PASSES:
                    repairs.append(edit)
                elif worth:
                    leads.append((worth, edit))
        if repairs:
            return self.likeliest(repairs, first)
        return self.follow(leads, first, trace, more - 1) if more else None

    def likeliest(self, repairs: list[Edit], first: Trial) -> Found:
        """An edit that only makes up for a fault leaves wrong values between the two."""

        def cost(edit: Edit) -> float:
            with applied(edit):
                odd = {e.statement for e, exact in self.trace(first).exact.items() if not exact}
            return edit.cost + WRONG_VALUE * len(odd)

        if len(repairs) == 1:
            return Found((repairs[0],), True)
        (least, best), (next_least, other), *_ = sorted(
            ((cost(edit), edit) for edit in repairs), key=lambda pair: pair[0]
        )
        return Found((best,), True, other if next_least < least + NEARLY_AS_LIKELY else None)

    def follow(
        self, leads: list[tuple[int, Edit]], first: Trial, trace: Trace, more: int
    ) -> Found | None:
        """Keep the edit that gets furthest, and look for the next fault."""
        ranked = []
        for worth, edit in sorted(leads, key=lambda lead: -lead[0])[:MOST_LEADS]:
            gain = np.inf if worth == MENDS_ONE_CASE else 0
            if not gain and time.process_time() < self.deadline:
                with applied(edit):
                    gain = len(self.trace(first).made) - len(trace.made)
            if gain > 0:
                ranked.append((gain, edit))
        ranked.sort(key=lambda lead: -lead[0])
        for _, edit in ranked[:2]:
            if time.process_time() < self.deadline:
                with applied(edit, numbered=True), self.installed(edit):
                    wrong = next((t for t in map(self.rerun, self.trials) if not t.right), first)
                    rest = self.repair(wrong, self.trace(wrong), more)
                if rest and rest.complete:
                    return Found((edit, *rest.edits), True)
        near = {e.statement for last in trace.unfinished for e in (last, *last.parents)}
        sure = [edit for gain, edit in ranked[:1] if gain == np.inf or edit.statements & near]
        return Found((sure[0],), False) if sure else None
