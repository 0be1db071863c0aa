"""Decide which line to blame, if any, from what the search and the values have shown."""

import ast
import re
from collections.abc import Sequence
from itertools import takewhile

from nncourse.checker import errors
from nncourse.checker.locate.change import Edit
from nncourse.checker.locate.choice import Choice
from nncourse.checker.locate.edits.option import About
from nncourse.checker.locate.glance.in_values import column_beside_flat
from nncourse.checker.locate.influence import Influence
from nncourse.checker.locate.location import NOWHERE, Location
from nncourse.checker.locate.mender import Gain
from nncourse.checker.locate.reading import Reading
from nncourse.checker.locate.trace import Event, Trace, maker_of
from nncourse.checker.locate.wording import (
    among_suspects,
    by_deltas,
    by_helpers_write,
    by_influence,
    by_repair,
    by_spoiler,
    by_values,
    without_blame,
)
from nncourse.checker.results import readings
from nncourse.checker.trials import Trial
from nncourse.checker.verdict import Finding

# An edit's line is blamed if any other line is less likely by a margin, on the scale of `edits`.
# These were chosen on the sets of faults, to keep innocent lines rare.
WIDE_MARGIN = 2.0  # as good as having no rival
CLEAR_MARGIN = 1.0
SLIGHT_MARGIN = 0.25  # enough if there is another sign that points to the same line
MOST_SUSPECTS = 5  # a longer list of lines is no help
BUILT_IN_TYPE = re.compile(r"\b(None|float|int|bool|list|tuple|str)")  # an error about an input
WRONG_LAYOUT = Finding("wrong-layout", "Every number in it is right. Only their layout is wrong.")


def blamed(reading: Reading, repair: list[Choice], named: bool, influence: Influence) -> Location:
    """Return the strongest thing that can be said. `named` says that a cause is known already."""
    suspects, step = influence.suspects, influence.wrong_step
    trace, error = reading.trace, reading.trace.trial.run.error
    misshapen = is_only_misshapen(trace.trial)
    # Each edit rests on those before it, so after a doubtful one no other is trusted.
    clear = list(takewhile(lambda c: is_clear(c, reading, named or misshapen, suspects), repair))
    if trace.spoiler:
        return by_spoiler(trace.spoiler)
    if not named and (cause := cause_without_a_line(reading, repair)):
        return NOWHERE.opened_by(cause)
    if clear and (write := write_in_a_helper(clear[0].edit, trace)):
        return by_helpers_write(write)
    if clear:
        return by_repair(reading, repair, clear, named)
    if error and (stop := stop_at_fault(reading, error, repair)):
        return Location([], (stop.part.line(stop.statement.lineno).strip(),))
    if named:
        return NOWHERE
    if not error and (astray := singled_out(reading, repair)):
        return by_values(reading, astray)
    if step and step.alone and agrees(repair, step.event.statement):
        return by_deltas(step.event)
    if len(suspects) == 1 and agrees(repair, suspects[0]):
        return by_influence(trace, suspects[0])
    if 0 < len(suspects) <= MOST_SUSPECTS:
        return among_suspects(trace, suspects)
    if misshapen:
        return NOWHERE.opened_by(WRONG_LAYOUT)
    return without_blame(reading, repair)


def agrees(repair: list[Choice], statement: ast.stmt) -> bool:
    """Return whether a repair starts at this statement, or none was found."""
    return not repair or statement in repair[0].edit.statements


def is_clear(choice: Choice, reading: Reading, named: bool, suspects: Sequence[ast.stmt]) -> bool:
    """Return whether an edit proves that its line is at fault."""
    edit = choice.edit
    if choice.covers_up or edit.resets or follows_a_helper(edit):
        return False
    # A helper may be meant to give a right value negated or scaled, for its caller to finish.
    unusual = [event for event in reading.unusual[:1] if not event.part.is_helper]
    first_signs = reading.astray[:1] + unusual + reading.trace.unfinished[-1:]
    agreed = any(event.statement in edit.statements for event in first_signs)
    agreed = agreed or not edit.statements.isdisjoint(suspects)
    # A missing step could be put in on several lines, and a helper could suit a wrong call. An
    # edit that replaces something in the answer itself shows that something there is wrong.
    pointed = not (edit.only_adds or edit.move or edit.changes[0].part.is_helper)
    if choice.gain is not Gain.PASSES and edit.only_adds and not agreed:
        return False  # it may help by luck, or the next edit may only undo it
    if not named:
        return choice.margin >= (SLIGHT_MARGIN if agreed or pointed else CLEAR_MARGIN)
    return choice.gain is Gain.PASSES and is_beyond_doubt(choice, reading, agreed)


def is_beyond_doubt(choice: Choice, reading: Reading, agreed: bool) -> bool:
    """Return whether to show an edit's line beside a named cause, to which a line adds little.

    `agreed` says that the values point to the same line.
    """
    if agreed and choice.margin >= CLEAR_MARGIN:
        return True
    bends_a_helper = choice.edit.changes[0].part.is_helper and reading.astray and not agreed
    if bends_a_helper or choice.spoils:
        return False
    # A division can always be put off to a later line, so such a rival says little.
    return choice.margin >= (SLIGHT_MARGIN if choice.edit.about == About.DIVISOR else WIDE_MARGIN)


def follows_a_helper(edit: Edit) -> bool:
    """Return whether an edit adds a last step to a helper, which its caller could take as well."""
    part, statement, slot, _ = edit.changes[0]
    is_result = isinstance(statement, ast.Return) and slot.node is statement.value
    return part.is_helper and is_result and edit.only_adds


def write_in_a_helper(edit: Edit, trace: Trace) -> Event | None:
    """Return where a helper writes into its argument, if the edit mends that by passing a copy."""
    _, statement, slot, _ = edit.changes[0]
    if edit.about != About.COPY or not slot.within or not isinstance(slot.within[-1], ast.Call):
        return None
    for event in trace.events:
        if event.writes and event.caller and event.caller.statement is statement:
            arguments = {argument.arg for argument in event.part.tree.args.args}
            if any(maker_of(name, event) is event for name in arguments.intersection(event.names)):
                return event
    return None


def cause_without_a_line(reading: Reading, repair: list[Choice]) -> Finding | None:
    """Return a fault that is not on any one line, since a line is missing or two do not fit."""
    if repair and (name := repair[0].edit.resets):
        text = (
            f"`{name}` is set only once, before its loop, so each round starts with what the last "
            "one left in it. It should start afresh each time."
        )
        return Finding("not-reset", text)
    return column_beside_flat(reading.astray[0], reading.trace) if reading.astray else None


def is_only_misshapen(trial: Trial) -> bool:
    """Return whether the result is the right one transposed, say, or as a column."""
    if trial.exercise.judge or not (trial.got and trial.misshapen):
        return False
    return any(trial.exercise.same(got, trial.want) for got in readings(trial.got, trial.want))


def stop_at_fault(reading: Reading, error: BaseException, repair: list[Choice]) -> Event | None:
    """Return the event that raised, unless a wrong value from elsewhere may be the reason."""
    if not reading.trace.unfinished:
        return None
    stop = reading.trace.unfinished[-1]
    if isinstance(error, NameError) and not isinstance(error, UnboundLocalError):
        return stop
    if errors.about_shapes(error) and stop.parents:  # right numbers can be in the wrong shape
        return None
    refused = isinstance(error, TypeError) and not BUILT_IN_TYPE.search(errors.words_of(error))
    if refused and not (repair or reading.astray):  # a library will not do what this line asks
        return stop
    return stop if all(map(reading.is_sound, stop.parents)) else None


def singled_out(reading: Reading, repair: list[Choice]) -> Event | None:
    """Return the first event to go astray, if its inputs are right and no repair disagrees."""
    trace = reading.trace
    working = [event for event in trace.events if event.statement in reading.computing]
    straight = not any(isinstance(s, ast.For | ast.While | ast.If) for s in trace.runs)
    if len(working) == 1 and straight and not repair:  # there is no other line that it could be
        return working[0]
    if repair and follows_a_helper(repair[0].edit):
        return None
    for event in reading.astray[:1]:
        agreed = agrees(repair, event.statement) or event.statement in repair[0].skipped
        if agreed and all(map(reading.is_sound, event.parents)):
            return event
    return None
