"""The words for each kind of blame, and for a repair."""

import ast
from collections import Counter
from collections.abc import Sequence

from nncourse.checker.locate.change import Change, Edit
from nncourse.checker.locate.choice import Choice
from nncourse.checker.locate.edits.option import About
from nncourse.checker.locate.location import Location, located, marked, where
from nncourse.checker.locate.mender import Gain
from nncourse.checker.locate.reading import Reading
from nncourse.checker.locate.syntax import right_side
from nncourse.checker.locate.trace import Event, Trace, maker_of
from nncourse.checker.verdict import Prose, enumerated

MOST_NAMED = 3  # of the variables that are right
FEED_THE_WRONG = "go into every wrong array, and into no right one"


def place_of(event: Event) -> str:
    """Name the line of an event."""
    return where(event.part, event.statement)


def at_event(event: Event, text: str) -> Location:
    """Blame the line of an event, in these words."""
    return located(text, marked(event.part, event.statement))


def right_before(reading: Reading, statement: ast.stmt | None) -> str:
    """Return a sentence on the last few right arrays before a statement, if there are any."""
    names = reading.right_before(statement)[-MOST_NAMED:]
    return f"{enumerated(names)} {'are' if names[1:] else 'is'} right. " if names else ""


def outermost(event: Event) -> Event:
    """Return the answer's own statement that was running during an event."""
    return outermost(event.caller) if event.caller else event


def right_so_far(reading: Reading) -> str:
    """Say how far the values are right, for a verdict that blames no line."""
    trouble = reading.astray[:1] or reading.trace.unfinished[:1] or reading.unusual[:1]
    names = reading.right_before(outermost(trouble[0]).statement if trouble else None)[-MOST_NAMED:]
    if not names:
        return ""
    return f"The numbers in {enumerated(names)} are also in the worked solution."


def spot(change: Change) -> ast.expr | ast.stmt:
    """Return the node to mark.

    In a sum of several lines, a new operator belongs to its right-hand term.
    """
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
    if not changes[0].part.is_helper:
        text = right_before(reading, changes[0].statement) + text
    return located(text, *(marked(change.part, spot(change)) for change in changes))


def with_repair(location: Location, repair: list[Edit]) -> Location:
    """Add a complete repair, which is for the last hint."""
    changes = [change for edit in repair if edit.about == About.VARIABLE for change in edit.changes]
    replaced = {c.slot.node.id for c in changes if isinstance(c.slot.node, ast.Name)}
    words = f"In your code, {'; then '.join(map(in_words, repair))}."
    return location._replace(repair=words, replaced=frozenset(replaced), changes=len(repair))


def in_words(edit: Edit) -> str:
    """Put an edit into words, as an instruction to the learner."""
    if edit.move:
        return edit.move
    ways: Counter[str] = Counter()
    for change in edit.changes:
        old, new = ast.unparse(change.slot.node), ast.unparse(change.built())
        place = where(change.part, change.slot.node)
        ways[f"remove {place}" if new == "pass" else f"on {place}, change `{old}` to `{new}`"] += 1
    return "; ".join(f"{way} each time" if times > 1 else way for way, times in ways.items())


def by_values(reading: Reading, event: Event) -> Location:
    """Blame the event that turned right values into a wrong one."""
    place = place_of(event)
    what = f"`{event.names[0]}`, on {place}," if event.names else f"What {place} gives"
    text = f"{what} is the first value that I cannot match with any step of a right solution."
    text = right_before(reading, outermost(event).statement) + text
    return located(text, marked(event.part, right_side(event.statement)))


def by_spoiler(write: Event) -> Location:
    """Blame the line that was meant to make a copy, or else the one that writes."""
    maker = maker_of(write.names[0], write) if write.names else write
    first_write = at_event(write, f"It first writes into an argument on {place_of(write)}.")
    if isinstance(write.statement, ast.AugAssign) and isinstance(write.statement.target, ast.Name):
        return first_write  # `w *= 2` is easily taken for `w = w * 2`
    match maker.statement:
        case ast.Assign([target], value) if maker is not write and is_a_would_be_copy(value):
            if isinstance(target, ast.Tuple) and not isinstance(value, ast.Tuple):
                return first_write  # `T1, T2 = thetas` was never meant to copy
            name = write.names[0]
            text = (
                f"On {place_of(maker)}, `{name}` is no copy, and {place_of(write)} writes into it."
            )
            return at_event(maker, text)
    return first_write


def by_helpers_write(write: Event) -> Location:
    """Blame the line of a helper that spoils an array of its caller's."""
    text = (
        f"On {place_of(write)}, you write into `{write.names[0]}`. That is the caller's own array, "
        "which it still needs. Work on a copy, or build a new array."
    )
    return at_event(write, text)


def is_a_would_be_copy(value: ast.expr) -> bool:
    """Return whether code is like `A`, `A[:]` or `np.asarray(A)`, which people take for copies."""
    match value:
        case ast.Name() | ast.Subscript(slice=ast.Slice() | ast.Tuple()):
            return True
        case ast.Tuple(parts):
            return any(map(is_a_would_be_copy, parts))
    return ast.unparse(value).startswith("np.asarray(")


def without_blame(reading: Reading, repair: list[Choice]) -> Location:
    """Say how far the answer is right, and why no line is blamed."""
    sentences = [right_so_far(reading)]
    if repair and repair[-1].gain is Gain.PASSES and not repair[0].covers_up:
        sentences.append("More than one line could be changed to mend it, so I blame none.")
    elif reading.trace.trial.run.error:
        sentences.append("The line that stops may be innocent: look at what goes into it, too.")
    text = " ".join(filter(None, sentences))
    return Location([Prose(text)] if text else [])


def by_influence(trace: Trace, suspect: ast.stmt) -> Location:
    """Blame the only statement whose numbers reach just the wrong arrays."""
    part = trace.part_of[suspect]
    text = f"Look at {where(part, suspect)}. Only its numbers {FEED_THE_WRONG}."
    return located(text, marked(part, suspect))


def among_suspects(trace: Trace, suspects: Sequence[ast.stmt]) -> Location:
    """List the statements whose numbers reach just the wrong arrays, and blame none."""
    places = ", ".join(where(trace.part_of[suspect], suspect) for suspect in suspects)
    text = f"I blame no one line. Start with those whose numbers {FEED_THE_WRONG}: {places}."
    return Location([Prose(text)])


def by_deltas(event: Event) -> Location:
    """Blame the first step that is given true deltas and gives none."""
    text = (
        f"Look at {place_of(event)}. The deltas that it reads are true slopes of your loss, apart "
        "from a constant factor. What it works out from them is not the slope along any array "
        "of your loss, so a path or a step may be missing there."
    )
    return at_event(event, text)
