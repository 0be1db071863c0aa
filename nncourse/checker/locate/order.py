"""Decide which edits to try first, since there is seldom time to try them all.

Common slips come before rare ones. An edit's turn also depends on how far its line is from where
the values first go astray.
"""

import ast

from nncourse.checker.locate.change import Edit
from nncourse.checker.locate.edits.option import RARE, SLIP, About
from nncourse.checker.locate.influence import Influence
from nncourse.checker.locate.mender import Failure
from nncourse.checker.locate.reading import Reading
from nncourse.checker.locate.syntax import names_in
from nncourse.checker.locate.trace import ancestors

# These move an edit's turn, on the scale of `edits`, where two kinds of slip differ by 0.5.
NEAR, UPSTREAM, ELSEWHERE = 0.3, 0.6, 0.9  # from the first sign of trouble
UNUSED = 0.5  # an edit is tried this much sooner if it brings in an argument that is never used
SCALED = 0.5  # and this much, if it divides on the way to a value that is right but for a factor


def likeliest_first(edits: list[Edit], failure: Failure, influence: Influence) -> list[Edit]:
    """Return the edits in the order in which to try them, with the `influence` in their costs."""
    tree = failure.reading.trace.program.parts[0].tree
    unused = {argument.arg for argument in tree.args.args} - names_in(tree)
    distance, scaled = distances(failure.reading), lacking_a_factor(failure)

    def turn(edit: Edit) -> float:
        if edit.changes[0].brings_in(unused):
            return edit.cost - UNUSED
        if influence.cost(edit) > 0:  # it waits for even the rare slips of a suspect
            return edit.cost + RARE - SLIP
        if edit.about == About.DIVISOR and edit.statements <= scaled:
            return edit.cost - SCALED
        return edit.cost + min(distance.get(statement, 0) for statement in edit.statements)

    if influence.costs:
        edits = [edit._replace(cost=edit.cost + influence.cost(edit)) for edit in edits]
    return sorted(edits, key=turn)


def distances(reading: Reading) -> dict[ast.stmt, float]:
    """Return how far each statement is from the first sign of trouble, as a cost."""
    trace = reading.trace
    trouble = reading.astray[:1] or trace.unfinished or reading.unusual[:1] or reading.stops_short
    if not trouble:
        return {}
    costs = dict.fromkeys(trace.runs, ELSEWHERE)
    costs |= {event.statement: UPSTREAM for event in ancestors(trouble)}
    costs |= {parent.statement: NEAR for event in trouble for parent in event.parents}
    costs |= {event.caller.statement: NEAR for event in trouble if event.caller}
    costs |= {s: NEAR for s in trace.runs if isinstance(s, ast.For | ast.While | ast.If)}
    costs |= {event.statement: 0 for event in trouble}
    if reading.astray or trace.unfinished:
        return costs
    return {statement: cost / 2 for statement, cost in costs.items()}  # the sign is a weak one


def lacking_a_factor(failure: Failure) -> set[ast.stmt]:
    """Return the statements on the way to a value that may be right but for a factor."""
    reading = failure.reading
    if failure.trial.got and failure.off_by_a_factor:  # in one term, which could be anywhere
        return set(reading.trace.runs)
    nearly = [event for event in reading.unusual if reading.matched[event]] or reading.stops_short
    return {event.statement for event in (*nearly, *ancestors(nearly))}
