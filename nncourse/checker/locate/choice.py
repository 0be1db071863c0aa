"""Choose among edits that achieve the same, and say whether the choice is clear.

Several edits may each make an answer pass. One is at the fault, and the others only make up for it
somewhere else. Those give themselves away: they leave a wrong value behind, or they add code, or
they do without a line that the learner wrote. Each such sign adds to an edit's cost.
"""

import ast
from collections import defaultdict
from math import inf
from typing import NamedTuple

import numpy as np

from nncourse.checker.locate.change import Edit
from nncourse.checker.locate.mender import Failure, Gain, Mender, Outcome
from nncourse.checker.locate.reading import Reading
from nncourse.checker.locate.trace import Trace, ancestors
from nncourse.checker.trials import Run, Trial

# Signs that an edit is not the true repair. Each is added to its cost, on the scale of `edits`,
# where two kinds of slip differ by 0.5.
ODD_VALUE = 1.0  # for each statement whose value is still not one of the worked solution's
BYPASS = 1.5  # if another statement's result is no longer used
GROWTH = 0.4  # for each operation that it adds; taken off for each that it removes
MOST_GROWTH = 2  # beyond this many operations, the size of an edit tells no more
NOT_A_NUMBER = 1.5  # if some value is NaN on the way
SHALLOW = 0.5  # if it holds for one hidden layer only
MOST_WEIGHED = 3  # edits of each statement, since each takes a trace


class Choice(NamedTuple):
    """The likeliest of some edits, and the grounds for doubting it."""

    edit: Edit
    gain: Gain
    cost: float  # the edit's own cost, plus the signs above
    margin: float  # by which the best edit on another line costs more
    covers_up: bool  # a wrong value from another line still goes into it, or is skipped
    skipped: set[ast.stmt]  # the other statements that it does without
    spoils: bool  # its line gave a value of the worked solution's, and no longer does


def operations(tree: ast.AST) -> int:
    """Count the operators, calls, indexings and transposes in a tree."""
    kinds = ast.BinOp | ast.UnaryOp | ast.Call | ast.Subscript | ast.Compare
    transposes = sum(
        isinstance(node, ast.Attribute) and node.attr == "T" for node in ast.walk(tree)
    )
    return transposes + sum(isinstance(node, kinds) for node in ast.walk(tree))


def growth(edit: Edit) -> int:
    """Return how many operations an edit adds to the first place that it changes."""
    change = edit.changes[0]
    added = 0 if edit.move else operations(change.built()) - operations(change.slot.node)
    return max(-MOST_GROWTH, min(added, MOST_GROWTH))


def bypassed(edit: Edit, before: Reading, after: Reading) -> set[ast.stmt]:
    """Return the other statements that no longer run, or no longer lead to the outcome."""
    working = (e for e in before.trace.feeding if e.writes or e.statement in before.computing)
    unused = {event.statement for event in working} - {e.statement for e in after.trace.feeding}
    not_run = before.trace.runs.keys() - after.trace.runs.keys()
    return (unused | not_run) - edit.statements


def covers_up(edit: Edit, before: Reading, after: Reading) -> bool:
    """Return whether the first value that went astray is still wrong, and is undone or skipped."""
    if not before.astray or (first := before.astray[0].statement) in edit.statements:
        return False
    edited = [event for event in after.trace.events if event.statement in edit.statements]
    still_wrong = [e for e, right in after.matched.items() if e.statement is first and not right]
    undone = not ancestors(edited).isdisjoint(still_wrong)
    skipped = bool(still_wrong) and first in bypassed(edit, before, after)
    return undone or (skipped and growth(edit) >= 0)  # to drop a term too many is a true repair


def weighed(outcome: Outcome, failure: Failure, mender: Mender) -> Choice:
    """Return an edit as a `Choice`, with the evidence for and against it added to its cost.

    Its margin is not known yet.
    """
    edit, before, exercise = outcome.edit, failure.reading, mender.exercise
    with edit.made(), edit.installed():
        after = mender.read(Trace(mender.program, failure.trial))
        deep = exercise.draw().deep if outcome.gain is Gain.PASSES and exercise.deep else []
        shallow = not all(mender.rerun(Trial(exercise, Run(args, args))).right for args in deep)
    odd = {event.statement for event, exact in after.exact.items() if not exact}
    skipped = bypassed(edit, before, after)
    # An optimizer whose cost is NaN may still end up in the right place, but that is no repair.
    broken = any(np.isnan(array).any() for event in after.trace.events for array in event.arrays)
    cost = edit.cost + ODD_VALUE * len(odd) + GROWTH * growth(edit)
    cost += BYPASS * bool(skipped) + SHALLOW * shallow + NOT_A_NUMBER * broken
    doubtful = covers_up(edit, before, after) or broken
    spoils = bool(edit.statements & before.right_statements & odd)
    return Choice(edit, outcome.gain, cost, 0, doubtful, skipped, spoils)


def choose(outcomes: list[Outcome], failure: Failure, mender: Mender) -> Choice:
    """Return the likeliest of these edits. Among equals, prefer the one whose line runs first."""
    by_statement = defaultdict(list)
    for outcome in sorted(outcomes, key=lambda o: o.edit.cost + GROWTH * growth(o.edit)):
        by_statement[outcome.edit.changes[0].statement].append(outcome)
    likeliest = [outcome for group in by_statement.values() for outcome in group[:MOST_WEIGHED]]
    choices = [weighed(outcome, failure, mender) for outcome in likeliest]
    order = {statement: i for i, statement in enumerate(failure.reading.trace.runs)}
    # Costs are rounded, so that two sums of the same signs tie.
    choices.sort(key=lambda c: (round(c.cost, 6), order.get(c.edit.changes[0].statement, 0)))
    best = choices[0]
    rivals = [c.cost for c in choices if c.edit.statements.isdisjoint(best.edit.statements)]
    return best._replace(margin=round(min(rivals, default=inf) - best.cost, 6))
