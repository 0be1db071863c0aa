"""Search for a repair: one small edit for each fault, which together make the tests pass.

Single edits are tried first, likeliest first. If none is enough, there may be several faults. The
few edits that came closest are then each kept in turn, and the search starts again from there.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from nncourse.checker.locate.candidates import candidates
from nncourse.checker.locate.change import Edit
from nncourse.checker.locate.choice import Choice, choose
from nncourse.checker.locate.edits.option import About
from nncourse.checker.locate.influence import Influence
from nncourse.checker.locate.mender import Failure, Gain, Mender, Outcome
from nncourse.checker.locate.order import likeliest_first
from nncourse.checker.locate.trace import Trace
from nncourse.checker.locate.values import digest

MOST_FAULTS = 3  # a longer chain of edits is a rewriting, and no hint
MOST_LEADS = 3  # from one round; each takes as long to follow as the round itself took
# After an edit that proves something, this much dearer ones are still tried, since they could turn
# out likelier once all are weighed.
WINDOW = 0.75
STEPS_TO_LIST = 5  # for each edit
NOT_PYTHON = (SyntaxError, ValueError, AttributeError, IndexError)  # what a senseless edit raises


class Search:
    """A search for a repair, which gives up after `steps` steps of work."""

    def __init__(self, mender: Mender, influence: Influence, steps: int) -> None:
        self.mender, self.program, self.influence = mender, mender.program, influence
        self.last_step = self.program.steps + steps
        self.for_rivals = steps // 2  # once an edit has proved something, whatever is left

    def try_each(self, failure: Failure, earlier: list[Edit]) -> list[Outcome]:
        """Try single edits until one proves something, and then try its rivals."""
        edits = candidates(failure.reading)
        self.program.steps += STEPS_TO_LIST * len(edits)
        if failure.trial.values_right:  # all that is wrong is that it changes an argument
            edits = [edit for edit in edits if edit.about == About.COPY]
        edits = likeliest_first(edits, failure, self.influence)
        waiting = (edit for edit in edits if not any(reworks(edit, other) for other in earlier))
        outcomes = []
        for outcome in self.attempts(waiting, failure, self.last_step):
            outcomes.append(outcome)
            if outcome.gain <= Gain.MENDS_A_STAGE:
                failure.proved = True
                near = neighbours(outcome.edit, failure.reading.trace)
                rivals = [edit for edit in waiting if edit.cost <= outcome.edit.cost + WINDOW]
                rivals.sort(key=lambda edit: edit.statements.isdisjoint(near))  # neighbours first
                outcomes += self.attempts(rivals, failure, self.program.steps + self.for_rivals)
                break
        return [outcome for outcome in outcomes if not is_padded(outcome.edit, outcomes)]

    def attempts(
        self, edits: Iterable[Edit], failure: Failure, last_step: int
    ) -> Iterator[Outcome]:
        """Try these edits while there are steps left, and yield those that achieve anything."""
        for edit in edits:
            if self.program.steps > last_step:
                return
            try:
                outcome = self.mender.attempt(edit, failure)
            except NOT_PYTHON:
                continue
            if outcome:
                yield outcome

    def repair(self, failure: Failure, earlier: list[Edit]) -> list[Choice]:
        """Return an edit for each fault that is left after the `earlier` edits.

        The list is empty unless, with all of them, the answer passes at least one stage.
        """
        outcomes = self.try_each(failure, earlier)
        for lead in leads(outcomes)[:MOST_LEADS]:
            proved = lead[0].gain <= Gain.MENDS_A_STAGE
            goes_on = len(earlier) + 1 < MOST_FAULTS and self.program.steps < self.last_step
            if not (proved or goes_on):
                break
            choice, rest = choose(lead, failure, self.mender), []
            if goes_on and choice.gain is not Gain.PASSES:
                rest = self.follow(choice, failure, earlier)
            if proved or rest:
                return [choice, *rest]
        return []

    def follow(self, choice: Choice, before: Failure, earlier: list[Edit]) -> list[Choice]:
        """Keep an edit for now, and look for the repair of what is still wrong."""
        mender = self.mender
        with choice.edit.made(), choice.edit.installed():
            trial = mender.rerun(before.trial)
            if trial.right:  # so go on with the first case that still fails
                trial = mender.rerun(mender.trials[mender.cases_passed() % len(mender.trials)])
            failure = mender.failure(Trace(self.program, trial))
            if failure.cases_passed < before.cases_passed:
                return []  # it spoils a case that was right
            doubtful = choice.gain >= Gain.MENDS_A_VALUE and failure.reading.right
            if doubtful and len(failure.reading.made) <= len(before.reading.made):
                return []  # it made no more right numbers, so it was no step forward
            return self.repair(failure, [*earlier, choice.edit])


def reworks(edit: Edit, earlier: Edit) -> bool:
    """Return whether an edit changes just what an earlier one wrote.

    Two slips in one spot are a rewriting.
    """
    return any(
        new.slot.holder is old.slot.holder and new.slot.key == old.slot.key
        for new in edit.changes
        for old in earlier.changes
    )


def neighbours(edit: Edit, trace: Trace) -> set[ast.stmt]:
    """Return the edited statements, and those that hand them a value or take one from them."""
    near = set(edit.statements)
    for event in trace.events + trace.unfinished:
        sources = {parent.statement for parent in event.parents}
        if event.statement in edit.statements:
            near |= sources
        elif sources & edit.statements:
            near.add(event.statement)
    return near


def is_padded(edit: Edit, outcomes: list[Outcome]) -> bool:
    """Return whether one of an edit's changes is known to be enough without the others."""
    if len(edit.changes) == 1 or edit.move:
        return False
    own = set(map(id, edit.changes))  # twins are made of the single edits' own changes
    enough = (outcome.edit.changes for outcome in outcomes if outcome.gain is Gain.PASSES)
    return any(set(map(id, changes)) < own for changes in enough)


def leads(outcomes: list[Outcome]) -> list[list[Outcome]]:
    """Return the edits in groups that achieve the same, with the most promising group first."""
    groups: dict[Any, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.gain, what_it_gives(outcome)].append(outcome)
    return sorted(groups.values(), key=lambda group: group[0].gain)


def what_it_gives(outcome: Outcome) -> Any:
    """Return a key that is equal for edits which lead to the same result, or the same error."""
    trial = outcome.trial
    if outcome.gain <= Gain.MENDS_THE_CASE:
        return "the right result"
    if trial.got is None:
        return repr(trial.run.error), outcome.edit.changes[0].statement
    return f"{digest(trial.got):.8g}", trial.misshapen  # to eight digits, for rounding
