"""Diagnosis by repair: if one small edit makes every case pass, that is where the fault is.

The search is best first. An edit that gets part of the way is a lead, and the edits that could
follow it join the queue, a little behind those that stand alone.
"""

import heapq
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from nncourse.checker.candidates import Edit, applied, candidates, numbered
from nncourse.checker.mender import Failure, Gain, Mender, hashable
from nncourse.checker.trace import Event, ancestors

Repair = tuple[Edit, ...]
MOST_EDITS, MOST_REPAIRS = 3, 20
WINDOW = 1.3  # once there is a repair, edits that cost up to this much more are still tried
RIVAL = 0.15  # added to a lead's cost for each of its kind that is open already
MOST_STEPS = 600_000  # of work in all, which is a few seconds
AFTERWARDS = 150_000  # steps, in which to look for other repairs
GRACE = 60_000  # steps past the deadline, to choose among the repairs
NOT_PYTHON = (SyntaxError, ValueError, AttributeError, IndexError)  # what a senseless edit raises
# A repair that only makes up for a fault gives itself away, and each sign adds to its cost.
ODD_VALUE = 1.0  # for each statement that it leaves off the usual path
BYPASS = 0.8  # if it does without the result of another statement
GROWTH = 0.4  # for each term that it adds, up to three; taken off for each that it removes
SHALLOW = 0.5  # if it holds for one hidden layer only
NEARLY_AS_LIKELY = 1.3  # a second repair within this much of the best is worth a mention


class Found(NamedTuple):
    edits: Repair
    complete: bool  # every case passes; otherwise it only gets further
    other: Edit | None = None  # another place where an edit would do, in place of the first
    doubted: Event | None = None  # a step that the repair does without, or leaves unmatched


@dataclass(eq=False)
class Lead:
    """The answer with these edits made, and how far the search for the next one has got."""

    edits: Repair
    cost: float
    gain: Gain
    failure: Failure  # its parent's, until it is opened
    waiting: list[Edit] | None = None  # the likeliest is last
    equals: list[Edit] = field(default_factory=list)  # give the same result as its last edit
    leads: dict[Any, "Lead"] = field(default_factory=dict)  # its own, by their results

    @property
    def turn(self) -> float:
        return self.cost + (self.waiting[-1].cost if self.waiting else 1)

    def __lt__(self, other: "Lead") -> bool:
        return self.turn < other.turn


def elsewhere(edit: Edit, others: Iterable[Edit]) -> Edit | None:
    return next((other for other in others if not other.statements & edit.statements), None)


class Search:
    """Tries the likeliest edits first, until it has done `MOST_STEPS` of work."""

    def __init__(self, mender: Mender, failure: Failure) -> None:
        self.mender, self.failure, self.deadline = mender, failure, MOST_STEPS
        self.queue = [Lead((), 0, Gain.PASSES, failure)]
        self.opened: list[Lead] = []
        self.repairs: list[Repair] = []
        self.limit = np.inf  # on the cost of a repair

    def goes_on(self, turn: float) -> bool:
        enough = turn > self.limit or len(self.repairs) >= MOST_REPAIRS
        return not enough and self.mender.program.steps < self.deadline

    def open(self, lead: Lead) -> None:
        """List what could follow it, unless it proves to have made no more right values."""
        mender, before = self.mender, lead.failure
        if lead.edits:
            trial = mender.first_to_fail() if lead.gain is Gain.MENDS_ONE_CASE else None
            trial = trial or mender.rerun(before.trial)
            lead.failure = Failure(trial, mender.trace(trial))
            doubtful = lead.gain >= Gain.MENDS_A_VALUE and not mender.exercise.judge
            if doubtful and len(lead.failure.trace.made) <= len(before.trace.made):
                return
            lead.cost += RIVAL * sum(other.gain is lead.gain for other in self.opened)
            self.opened.append(lead)
        banned = [f"nc.{function.__name__}(" for function in mender.exercise.shortcuts]
        lead.waiting = candidates(mender.program, lead.failure.trace, banned)[::-1]

    def extend(self, lead: Lead, edit: Edit) -> None:
        if not (outcome := self.mender.attempt(edit, lead.failure)):
            return
        gain, trial = outcome
        if gain is Gain.PASSES:
            self.repairs.append((*lead.edits, edit))
            self.limit = min(self.limit, lead.cost + edit.cost + WINDOW)
            self.deadline = min(self.deadline, self.mender.program.steps + AFTERWARDS)
        elif len(lead.edits) + 1 < MOST_EDITS:
            # Edits that all mend one case may still differ on the next.
            result = hashable(trial.got) if trial.got and not trial.right else id(edit)
            if result in lead.leads:
                lead.leads[result].equals.append(edit)
                return
            cost = lead.cost + gain + edit.cost / 3
            lead.leads[result] = Lead((*lead.edits, numbered(edit)), cost, gain, lead.failure)
            heapq.heappush(self.queue, lead.leads[result])

    def run(self) -> Found | None:
        while self.queue and self.goes_on(self.queue[0].turn):
            lead = heapq.heappop(self.queue)
            if self.repairs and len(lead.edits) >= len(self.repairs[0]):
                continue
            with applied(*lead.edits), self.mender.installed(*lead.edits):
                if lead.waiting is None:
                    self.open(lead)
                until = lead.turn + 0.1
                while lead.waiting and lead.turn <= until and self.goes_on(lead.turn):
                    with suppress(*NOT_PYTHON):
                        self.extend(lead, lead.waiting.pop())
            if lead.waiting:
                heapq.heappush(self.queue, lead)
        return self.likeliest() if self.repairs else self.furthest()

    def furthest(self) -> Found | None:
        """Half a repair is worth telling if it mends a case, or helps where things go wrong."""
        trace = self.failure.trace
        at_error = {e.statement for last in trace.unfinished for e in (last, *last.parents)}
        inputs = {event.statement for first in trace.astray[:1] for event in first.parents}
        for lead in self.opened:
            edit, *more = lead.edits
            near = at_error | inputs if lead.gain is Gain.LEAVES_A_KNOWN_MISTAKE else at_error
            if not more and (lead.gain is Gain.MENDS_ONE_CASE or edit.statements & near):
                alike = [
                    other.edits[0]
                    for other in self.opened
                    if other.gain is Gain.MENDS_ONE_CASE and not other.edits[1:]
                ]
                return Found((edit,), False, elsewhere(edit, [*lead.equals, *alike]))
        return None

    def variants(self, repair: Repair) -> list[Repair]:
        """With no change that it can do without, and with the equals of its lead."""
        *first, last = repair
        for change in last.changes if not last.move else ():
            fewer = last._replace(changes=tuple(c for c in last.changes if c is not change))
            if fewer.changes and self.mender.passes(*first, fewer):
                last = fewer
        found = [(*first, last)]
        equals = next((lead.equals for lead in self.opened if lead.edits == repair[:-1]), [])
        for edit in equals[:5]:
            with suppress(*NOT_PYTHON):
                if self.mender.passes(*first[:-1], edit, last):
                    found.append((*first[:-1], edit, last))
        return found

    def weighed(self, repair: Repair) -> tuple[float, Found]:
        before = self.failure.trace
        with applied(*repair):
            after = self.mender.trace(self.failure.trial)
        odd = {event.statement for event, exact in after.exact.items() if not exact}
        kept = {event.statement for event in after.feeding}.union(*(e.statements for e in repair))
        steps = (
            e
            for e in (before.events + before.unfinished)[::-1]
            if e in before.feeding and (e.writes or before.computes(e))
        )
        bypassed = next((event for event in steps if event.statement not in kept), None)
        growth = np.clip(sum(edit.growth for edit in repair), -3, 3)
        signs = ODD_VALUE * len(odd) + GROWTH * growth + (BYPASS if bypassed else 0)
        signs += 0 if self.mender.passes_deep(*repair) else SHALLOW
        # Of equals, the first to run is nearest the source, but a copy is best made late.
        ran = [event.statement in repair[0].statements for event in after.events]
        signs += np.argmax([*ran, True]) * (-1e-5 if repair[0].copies else 1e-5)
        astray = {event.statement for event in before.astray[:1]} - repair[0].statements
        inputs = ancestors([e for e in after.events if e.statement in repair[0].statements])
        unmatched = (e for e, right in after.matched.items() if e in inputs and not right)
        doubted = bypassed or next((e for e in unmatched if e.statement in astray), None)
        return sum(edit.cost for edit in repair) + signs, Found(repair, True, None, doubted)

    def likeliest(self) -> Found:
        weighed: list[tuple[float, Found]] = []
        for repair in self.repairs:
            weighed += map(self.weighed, self.variants(repair))
            if self.mender.program.steps > self.deadline + GRACE:
                break
        (least, best), *rest = sorted(weighed, key=lambda pair: pair[0])
        rivals = (found.edits[0] for cost, found in rest if cost < least + NEARLY_AS_LIKELY)
        return best._replace(other=elsewhere(best.edits[0], rivals))
