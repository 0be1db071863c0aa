"""Where the fault is: a notebook's variable, a line to repair, or a value that goes astray."""

import ast
import dis
import linecache
from collections.abc import Iterator
from contextlib import chdir
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from nncourse.checker import errors
from nncourse.checker.candidates import Change, Edit
from nncourse.checker.edits import VARIABLE
from nncourse.checker.program import Part, Program
from nncourse.checker.repair import Found, Search
from nncourse.checker.source import Function, is_own, namespace
from nncourse.checker.trace import Event, Trace, ancestors
from nncourse.checker.trials import Trial, contained
from nncourse.checker.verdict import Block, Marked, Prose

SECONDS = 1.8  # of the processor's time, for the search


class Location(NamedTuple):
    blocks: list[Block]
    lines: tuple[str, ...] = ()
    repair: str | None = None
    replaced: frozenset[str] = frozenset()  # the variables that the repair puts others in place of


class Leak(NamedTuple):
    """A variable that the answer reads from the notebook."""

    name: str
    place: Marked
    certain: bool  # it cannot be a constant of the learner's own


def leaks(answer: Function, first: Trial) -> list[Leak]:
    exercise, outside, found = first.exercise, namespace(answer), dict[str, Leak]()
    usual = {name.lower() for name in [*exercise.worked.__code__.co_varnames, "m", "n", "k"]}
    for code in sorted(first.run.reached, key=lambda code: code.co_firstlineno):
        for op in dis.get_instructions(code) if is_own(code.co_filename) else ():
            name, at = op.argval, op.positions
            if op.opname != "LOAD_GLOBAL" or name in found or not (at and at.lineno):
                continue
            value = outside.get(name)
            parts = value if isinstance(value, list | tuple) and value else [value]
            data = all(isinstance(part, np.ndarray) for part in parts)
            numbers = all(isinstance(part, int | float | np.number) for part in parts)
            constant = name.isupper() and len(name) > 2
            if exercise.parameters and (data or numbers):
                line = linecache.getline(code.co_filename, at.lineno).rstrip()
                place = Marked(at.lineno, line, at.col_offset or 0, at.end_col_offset or 0)
                if not place.pieces()[2].startswith(".append"):  # a log of the learner's own
                    found[name] = Leak(
                        name, place, not constant and (data or name.lower() in usual)
                    )
    return list(found.values())


def marked(part: Part, node: Any) -> Marked:
    line = part.line(node.lineno)
    end = node.end_col_offset if node.end_lineno == node.lineno else len(line.encode())
    return Marked(node.lineno, line, node.col_offset, end)


def where(program: Program, part: Part, node: Any) -> str:
    helper = f" of `{part.tree.name}`" if part is not program.parts[0] else ""
    return f"line {node.lineno}{helper.replace('`anonymous`', 'your lambda')}"


def located(text: str, *places: Marked) -> Location:
    shown = list({(place.number, place.line): place for place in places[::-1]}.values())[::-1][:2]
    return Location([Prose(text), *shown], tuple(place.line.strip() for place in shown))


def listed(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def right_up_to(trace: Trace, statement: ast.stmt) -> str:
    names = trace.right_before(statement)
    return f"{listed(names)} {'are' if names[1:] else 'is'} right. " if names else ""


def in_words(program: Program, edit: Edit) -> str:
    def one(change: Change) -> str:
        old, new = ast.unparse(change.node), ast.unparse(ast.parse(change.new))
        place = where(program, change.part, change.node)
        return f"remove {place}" if new == "pass" else f"on {place}, change `{old}` to `{new}`"

    return edit.move or "; ".join(map(one, edit.changes))


def bypassed(trace: Trace, edit: Edit) -> set[Event]:
    """What feeds the edited statement: an edit there may only work round the real fault."""
    edited = [
        event for event in trace.events + trace.unfinished if event.statement in edit.statements
    ]
    return {event for event in ancestors(edited) if event.statement not in edit.statements}


def by_repair(program: Program, trace: Trace, found: Found) -> Location:
    edit = found.edits[0]
    part, statement, node, *_ = edit.changes[0]
    changes = [c for e in found.edits for c in (e.changes[:1] if e.move else e.changes)]
    text = f"{right_up_to(trace, statement)}The fault is on {where(program, part, node)}"
    if not found.complete:
        text = text.replace("The fault is", "One fault seems to be")
        text += ": a small change there gets it further, though not yet to the end."
    elif changes[1:]:
        count = {2: "two", 3: "three"}.get(len(changes), "a few")
        text += f", and in more than one place: {count} small changes make every test pass."
    else:
        text += ": one small change there makes every test pass."
    text += f" Look at {edit.about}." if found.complete else ""
    if found.other and not changes[1:]:
        changes.append(other := found.other.changes[0])
        text += f" A change on {where(program, other.part, other.node)} could make up for it too."
    elif not changes[1:] and trace.astray and trace.astray[0] in bypassed(trace, edit):
        odd = trace.astray[0]
        changes.append(edit.changes[0]._replace(part=odd.part, node=odd.statement))
        text += (
            f" The first value that I cannot match is on {where(program, odd.part, odd.statement)}."
        )
    if edit.beside:
        changes.append(edit.changes[0]._replace(node=edit.beside))
    steps = "; then ".join(in_words(program, edit) for edit in found.edits)
    names = {c.node.id for c in changes if isinstance(c.node, ast.Name) and edit.about == VARIABLE}
    return located(text, *(marked(change.part, change.node) for change in changes))._replace(
        repair=f"In your code, {steps}." if found.complete else None, replaced=frozenset(names)
    )


def by_values(program: Program, trace: Trace, error: BaseException | None) -> Location | None:
    def shown(event: Event) -> Marked:
        return marked(event.part, getattr(event.statement, "value", None) or event.statement)

    if not (trace.astray or trace.unfinished):  # it may have stopped in the head of a loop or `if`
        frames = errors.own_frames(error)[-1:] if error else []
        lines = tuple(linecache.getline(f.f_code.co_filename, n).strip() for f, n in frames)
        return Location([], lines) if lines else None
    first = trace.astray[0] if trace.astray else trace.unfinished[-1]
    text, source = right_up_to(trace, (first.caller or first).statement), trace.source_of(first)
    if trace.astray:
        place = where(program, first.part, first.statement)
        text += f"`{first.names[0]}`, on {place}," if first.names else f"What {place} gives"
        text += " is the first value that I cannot match with any step of a right solution. "
    if source:
        place = where(program, source.part, source.statement)
        text += f"The cause may also lie on {place}, which feeds it."
    location = located(text.strip(), *map(shown, filter(None, (first, source))))
    if not trace.astray:  # the line that stops is quoted already, with its error
        return location._replace(blocks=[Prose(text.strip()), *location.blocks[2:]] if text else [])
    return location


def locations(answer: Function, first: Trial, trials: list[Trial]) -> Iterator[Location]:
    """Ever better ones, and none if the source cannot be had."""
    program, error = Program(answer, first.run.reached), first.run.error
    if not program.parts:
        return
    with TemporaryDirectory() as scratch, chdir(scratch), contained(answer), program.lent():
        search = Search(program, answer, trials, SECONDS)
        trace = search.trace(first)
        if not first.values_right and (location := by_values(program, trace, error)):
            yield location
        if not (error and errors.lacks_import(error)) and (found := search.repair(first, trace)):
            yield by_repair(program, trace, found)
