"""Decide which line to blame, if any, and find the words for it."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from math import inf
from tempfile import TemporaryDirectory

import numpy as np

import nncourse as nc
from nncourse.checker import errors
from nncourse.checker.definition import EXERCISES, Exercise
from nncourse.checker.locate import edits
from nncourse.checker.locate.candidates import Change, Edit
from nncourse.checker.locate.choice import Choice
from nncourse.checker.locate.glance import at_a_glance, column_beside_flat
from nncourse.checker.locate.location import NOWHERE, Location, located, marked, where
from nncourse.checker.locate.mender import Gain, Mender
from nncourse.checker.locate.program import Program
from nncourse.checker.locate.reading import Reading
from nncourse.checker.locate.search import Search
from nncourse.checker.locate.syntax import right_side
from nncourse.checker.locate.trace import Event, Idle, Trace, maker_of
from nncourse.checker.results import readings
from nncourse.checker.source import Function
from nncourse.checker.trials import Trial, contained
from nncourse.checker.verdict import Finding, Prose, enumerated
from nncourse.checker.watching import WATCHER
from nncourse.support.inputs import Array

MOST_STEPS = 500_000  # for the whole search, which is two or three seconds
STEPS_BESIDE_A_CAUSE = 70_000  # the learner has something to go on, and should not wait long
# An edit's line is blamed if any other line is less likely by a margin, on the scale of `edits`.
# These were chosen on the sets of faults, to keep innocent lines rare.
CLEAR_MARGIN = 1.0
SLIGHT_MARGIN = 0.25  # enough if there is another sign that points to the same line
SYMPTOMS = {None, "raises", "wrong-shape"}  # the names of findings that do not say why
BUILT_IN_TYPE = re.compile(r"\b(None|float|int|bool|list|tuple|str)")  # in an error
WRONG_LAYOUT = Finding("wrong-layout", "Every number in it is right. Only their layout is wrong.")


def locations(
    answer: Function,
    first: Trial,
    trials: list[Trial],
    findings: list[Finding],
    right: Sequence[Array] = (),
) -> Iterator[Location]:
    """Yield what can be said of where an answer goes wrong. Each replaces the one before.

    `first` is the failing trial to explain, and a repair must pass all the `trials`. Their exercise
    says how a result is judged: by its worked solution, or by its `judge`, for which fewer findings
    are better. `findings` are the causes known so far, and `right` holds any arrays of the result
    that a judge knows to be right. Nothing is yielded if the answer's source cannot be had.
    """
    with TemporaryDirectory() as scratch, chdir(scratch), contained(answer):
        program = Program(answer, first.run)
        if not program.parts:
            return
        mender = Mender(program, trials, first)
        with editable(program, first.exercise):
            trace = Trace(program, first)
            sight = at_a_glance(trace)
            if sight and sight.node:
                location = located(sight.finding.text, marked(sight.part, sight.node))
                yield location._replace(findings=(sight.finding,))
                return
            named = any(finding.name not in SYMPTOMS for finding in findings)
            if sight is None or (named and not first.exercise.judge):  # its mistake says more
                yield by_search(mender, trace, right, named)
            else:  # an argument is never used, and the search may yet find where it belongs
                yield NOWHERE.opened_by(sight.finding)
                yield by_search(mender, trace, right, named).opened_by(sight.finding)


@contextmanager
def editable(program: Program, exercise: Exercise) -> Iterator[None]:
    """Have the functions count their steps, and let them see what an edit may need."""
    names: dict[str, object] = {"tick_": program.tick, WATCHER: Idle(program)}
    modules = {"np": np, "nc": nc} if exercise.name in EXERCISES else {"np": np}  # as in a lesson
    for name, module in modules.items():
        if all(part.function.__globals__.get(name, module) is module for part in program.parts):
            names[name] = module
    with program.lent(**names):
        for part in program.parts:
            part.refresh()
        yield


def by_search(mender: Mender, trace: Trace, right: Sequence[Array], named: bool) -> Location:
    """Search for a repair, and weigh it with the values. `named` says that a cause is known."""
    failure = mender.failure(trace)
    search = Search(mender, right, STEPS_BESIDE_A_CAUSE if named else MOST_STEPS)
    repair = [] if errors.is_missing_import(trace.trial.run.error) else search.repair(failure, [])
    location = blamed(failure.reading, repair, named)
    # Where a judge allows many results, a senseless edit can pass, so rivals are a bad sign.
    least = SLIGHT_MARGIN if mender.exercise.judge and not named else 0
    plausible = all(choice.margin >= least and not choice.covers_up for choice in repair)
    if repair and repair[-1].gain is Gain.PASSES and plausible:
        return with_repair(location, [choice.edit for choice in repair])
    return location


def blamed(reading: Reading, repair: list[Choice], named: bool) -> Location:
    """Say the strongest thing that is known."""
    trace, error = reading.trace, reading.trace.trial.run.error
    misshapen = is_only_misshapen(trace.trial)
    clear = [choice for choice in repair if is_clear(choice, reading, named or misshapen)]
    if trace.spoiler:
        return by_spoiler(trace.spoiler)
    if not named and (cause := cause_without_a_line(reading, repair)):
        return NOWHERE.opened_by(cause)
    if clear:
        return by_repair(reading, repair, clear, named)
    if error and (stop := stop_at_fault(reading, error, repair)):
        return Location([], (stop.part.line(stop.statement.lineno).strip(),))
    if named:
        return NOWHERE
    if not error and (astray := singled_out(reading, repair)):
        return by_values(reading, astray)
    if misshapen:
        return NOWHERE.opened_by(WRONG_LAYOUT)
    text = right_so_far(reading)
    if repair and not repair[0].covers_up:
        text += (
            " A small change would get it further, but more than one line could take it, so I "
            f"blame none. Look at how the lines fit together, and at {repair[0].edit.about}."
        )
    return Location([Prose(text.strip())] if text else [])


def is_clear(choice: Choice, reading: Reading, named: bool) -> bool:
    """Whether an edit proves that its line is at fault."""
    edit = choice.edit
    if choice.covers_up or edit.resets:
        return False
    first_signs = reading.astray[:1] + reading.unusual[:1] + reading.trace.unfinished[-1:]
    agreed = any(event.statement in edit.statements for event in first_signs)
    # A missing step could be put in on several lines, and a helper could suit a wrong call. An
    # edit that replaces something in the answer itself shows that something there is wrong.
    pointed = not (edit.only_adds or edit.move or edit.changes[0].part.is_helper)
    if not named:
        return choice.margin >= (SLIGHT_MARGIN if agreed or pointed else CLEAR_MARGIN)
    # A line adds little to a cause, so beside one it is shown only if it is beyond doubt.
    sure = (agreed and choice.margin >= CLEAR_MARGIN) or (pointed and choice.margin == inf)
    return sure and choice.gain is Gain.PASSES


def cause_without_a_line(reading: Reading, repair: list[Choice]) -> Finding | None:
    """A fault that is not on any one line, since a line is missing or two do not fit."""
    if repair and (name := repair[0].edit.resets):
        text = (
            f"`{name}` is set only once, before its loop, so each round starts with what the last "
            "one left in it. It should start afresh each time."
        )
        return Finding("not-reset", text)
    return column_beside_flat(reading.astray[0], reading.trace) if reading.astray else None


def by_spoiler(write: Event) -> Location:
    """Blame the line that was meant to make a copy, or else the one that writes."""
    maker = maker_of(write.names[0], write) if write.names else write
    match maker.statement:
        case ast.Assign(value=value) if maker is not write and is_a_would_be_copy(maker, value):
            name = write.names[0]
            text = (
                f"On {place_of(maker)}, `{name}` is no copy, and {place_of(write)} writes into it."
            )
            return at_event(maker, text)
    return at_event(write, f"It first writes into an argument on {place_of(write)}.")


def is_a_would_be_copy(event: Event, value: ast.expr) -> bool:
    """Whether it is like `B = A` or `B = A[:]`, and not just a name for an item of a list."""
    item = isinstance(value, ast.Subscript) and isinstance(value.slice, ast.Constant | ast.Name)
    unpacked = len(event.names) > 1 and not isinstance(value, ast.Tuple)
    return not (item or unpacked)


def is_only_misshapen(trial: Trial) -> bool:
    """Whether the result is the right one transposed, say, or as a column."""
    if trial.exercise.judge or not (trial.got and trial.misshapen):
        return False
    return any(trial.exercise.same(got, trial.want) for got in readings(trial.got, trial.want))


def place_of(event: Event) -> str:
    return where(event.part, event.statement)


def at_event(event: Event, text: str) -> Location:
    return located(text, marked(event.part, event.statement))


def right_before(reading: Reading, statement: ast.stmt | None) -> str:
    """A sentence that names the last three right arrays before a statement, if there are any."""
    names = reading.right_before(statement)[-3:]
    return f"{enumerated(names)} {'are' if names[1:] else 'is'} right. " if names else ""


def outermost(event: Event) -> Event:
    """The answer's own statement that was running during an event."""
    return outermost(event.caller) if event.caller else event


def right_so_far(reading: Reading) -> str:
    """How far the values are right, for a verdict that blames no line."""
    trouble = reading.astray[:1] or reading.trace.unfinished[:1] or reading.unusual[:1]
    names = reading.right_before(outermost(trouble[0]).statement if trouble else None)[-3:]
    if not names:
        return ""
    return f"The numbers in {enumerated(names)} are also in the worked solution."


def spot(change: Change) -> ast.expr | ast.stmt:
    """What to mark. In a sum of several lines, a new operator belongs to its right-hand term."""
    match change.slot.node, change.built():
        case ast.BinOp(left, _, right), ast.BinOp(new) if ast.dump(new) == ast.dump(left):
            return right if right.lineno > left.lineno else change.slot.node
    return change.slot.node


def by_repair(reading: Reading, repair: list[Choice], clear: list[Choice], named: bool) -> Location:
    """Blame the lines of the `clear` edits of a repair."""
    edit = clear[0].edit
    changes = [choice.edit.changes[0] for choice in clear]
    changes += edit.changes[1:] if not edit.move else []
    place = where(changes[0].part, spot(changes[0]))
    if repair[-1].gain is not Gain.PASSES:
        text = f"One fault is on {place}: a small change there makes more of the tests pass."
    elif repair[1:]:
        text = f"One fault is on {place}. A few small changes in all make every test pass."
    elif len({spot(change).lineno for change in changes}) > 1:
        text = f"The fault is on {place}, and it is repeated. A small change mends each place."
    else:
        text = f"The fault is on {place}: one small change there makes every test pass."
    if not named:  # a cause says what to look at better than an edit does
        text += f" Look at {edit.about}."
    if clear[0] is repair[0] and not changes[0].part.is_helper:
        text = right_before(reading, changes[0].statement) + text
    return located(text, *(marked(change.part, spot(change)) for change in changes))


def with_repair(location: Location, repair: list[Edit]) -> Location:
    """Add a complete repair, which is for the last hint."""
    changes = [change for edit in repair if edit.about == edits.VARIABLE for change in edit.changes]
    replaced = {c.slot.node.id for c in changes if isinstance(c.slot.node, ast.Name)}
    words = f"In your code, {'; then '.join(map(in_words, repair))}."
    return location._replace(repair=words, replaced=frozenset(replaced), changes=len(repair))


def in_words(edit: Edit) -> str:
    if edit.move:
        return edit.move
    ways: Counter[str] = Counter()
    for change in edit.changes:
        old, new = ast.unparse(change.slot.node), ast.unparse(change.built())
        place = where(change.part, change.slot.node)
        ways[f"remove {place}" if new == "pass" else f"on {place}, change `{old}` to `{new}`"] += 1
    return "; ".join(f"{way} each time" if times > 1 else way for way, times in ways.items())


def stop_at_fault(reading: Reading, error: BaseException, repair: list[Choice]) -> Event | None:
    """The statement that raised, unless a wrong value from elsewhere could have made it raise."""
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
    """The first event to go astray, if all that went into it is right, and no repair disagrees."""
    working = [event for event in reading.trace.events if event.statement in reading.computing]
    if len({event.statement for event in working}) == 1 and not repair:
        return working[0]
    for event in reading.astray[:1]:
        agreed = not repair or event.statement in repair[0].edit.statements
        if agreed and all(map(reading.is_sound, event.parents)):
            return event
    return None


def by_values(reading: Reading, event: Event) -> Location:
    what = (
        f"`{event.names[0]}`, on {place_of(event)},"
        if event.names
        else f"What {place_of(event)} gives"
    )
    text = f"{what} is the first value that I cannot match with any step of a right solution."
    text = right_before(reading, outermost(event).statement) + text
    return located(text, marked(event.part, right_side(event.statement)))
