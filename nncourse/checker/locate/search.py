"""Search for a repair: one small edit for each fault, which together make the tests pass.

Single edits are tried first, likeliest first. If none is enough, there may be several faults. The
few edits that came closest are then each kept in turn, and the search starts again from there.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from nncourse.checker.locate.candidates import candidates, distances
from nncourse.checker.locate.change import Edit
from nncourse.checker.locate.choice import Choice, choose
from nncourse.checker.locate.edits.option import RARE, SLIP, About
from nncourse.checker.locate.influence import Influence
from nncourse.checker.locate.mender import Failure, Gain, Mender, Outcome
from nncourse.checker.locate.syntax import names_in
from nncourse.checker.locate.trace import Trace, ancestors
from nncourse.checker.locate.values import digest

MOST_FAULTS = 3  # a longer chain of edits is a rewriting, and no hint
MOST_LEADS = 3  # from one round; each takes as long to follow as the round itself took
# After an edit that proves something, this much dearer ones are still tried, since they could turn
# out likelier once all are weighed.
WINDOW = 0.75
UNUSED = 0.5  # an edit is tried this much sooner if it brings in an argument that is never used
SCALED = 0.5  # and this much, if it divides on the way to a value that is right but for a factor
STEPS_TO_LIST = 5  # for each edit
NOT_PYTHON = (SyntaxError, ValueError, AttributeError, IndexError)  # what a senseless edit raises


class Search:
    """A search for a repair, which gives up after `steps` steps of work."""

    def __init__(self, mender: Mender, influence: Influence, steps: int) -> None:
        self.mender, self.program, self.influence = mender, mender.program, influence
        self.last_step = self.program.steps + steps
        self.for_rivals = steps // 2  # once an edit has proved something, whatever is left

    def likeliest_first(self, failure: Failure) -> list[Edit]:
        """Return every edit, in the order in which to try them."""
        influence, distance = self.influence, distances(failure.reading)
        tree = self.program.parts[0].tree
        unused = {argument.arg for argument in tree.args.args} - names_in(tree)
        scaled = lacking_a_factor(failure)

        def turn(edit: Edit) -> float:
            """Return an edit's place in the queue: its cost, moved by what the values suggest."""
            if edit.changes[0].brings_in(unused):
                return edit.cost - UNUSED
            if influence.cost(edit) > 0:  # it waits for even the rare slips of a suspect
                return edit.cost + RARE - SLIP
            if edit.about == About.DIVISOR and edit.statements <= scaled:
                return edit.cost - SCALED
            return edit.cost + min(distance.get(statement, 0) for statement in edit.statements)

        edits = candidates(failure.reading)
        if influence.costs:
            edits = [edit._replace(cost=edit.cost + influence.cost(edit)) for edit in edits]
        self.program.steps += STEPS_TO_LIST * len(edits)
        if failure.trial.values_right:  # all that is wrong is that it changes an argument
            edits = [edit for edit in edits if edit.about == About.COPY]
        return sorted(edits, key=turn)

    def try_each(self, failure: Failure, earlier: list[Edit]) -> list[Outcome]:
        """Try single edits until one proves something, and then try its rivals."""
        edits = self.likeliest_first(failure)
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


def lacking_a_factor(failure: Failure) -> set[ast.stmt]:
    """Return the statements on the way to a value that may be right but for a factor."""
    reading = failure.reading
    if failure.trial.got and failure.off_by_a_factor:  # in one term, which could be anywhere
        return set(reading.trace.runs)
    nearly = [event for event in reading.unusual if reading.matched[event]] or reading.stops_short
    return {event.statement for event in (*nearly, *ancestors(nearly))}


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
