"""Where the fault is: a line to repair, or a value that goes astray."""

import ast
import linecache
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, chdir
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from nncourse.checker import errors
from nncourse.checker.candidates import Change, Edit, built
from nncourse.checker.definition import EXERCISES
from nncourse.checker.edits import VARIABLE
from nncourse.checker.mender import Failure, Mender
from nncourse.checker.program import Part, Program
from nncourse.checker.repair import Found, Search
from nncourse.checker.source import Function
from nncourse.checker.trace import IDLE_HOOKS, Event, Trace, set_by
from nncourse.checker.trials import Trial, contained
from nncourse.checker.verdict import Block, Finding, Marked, Prose


class Location(NamedTuple):
    blocks: list[Block]
    lines: tuple[str, ...] = ()
    repair: str | None = None
    replaced: frozenset[str] = frozenset()  # the variables that the repair puts others in place of
    changes: int = 0  # that the repair makes


def marked(part: Part, node: Any) -> Marked:
    line = part.line(node.lineno)
    end = node.end_col_offset if node.end_lineno == node.lineno else len(line.encode())
    return Marked(node.lineno, line, node.col_offset, end)


def where(program: Program, part: Part, place: Marked) -> str:
    helper = f" of `{part.tree.name}`" if part is not program.parts[0] else ""
    return f"line {place.number}{helper.replace('`anonymous`', 'your lambda')}"


def located(text: str, *places: Marked) -> Location:
    shown = list({(place.number, place.line): place for place in places[::-1]}.values())[::-1][:2]
    return Location([Prose(text), *shown], tuple(place.line.strip() for place in shown))


def enumerated(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def right_up_to(trace: Trace, statement: ast.stmt, blamed: list[Marked]) -> str:
    """Nothing that a blamed line sets is called right."""
    lines = {place.number for place in blamed}
    spans = {s: range(s.lineno, (s.end_lineno or 0) + 1) for s in trace.runs}
    doubted = {name for s in spans if lines.intersection(spans[s]) for name in set_by(s)}
    names = [name for name in trace.right_before(statement) if name not in doubted][-3:]
    return f"{enumerated(names)} {'are' if names[1:] else 'is'} right. " if names else ""


def in_words(program: Program, edit: Edit) -> str:
    def one(change: Change) -> str:
        old, new = ast.unparse(change.node), ast.unparse(built(change))
        place = where(program, change.part, marked(change.part, change.node))
        return f"remove {place}" if new == "pass" else f"on {place}, change `{old}` to `{new}`"

    if edit.move:
        return edit.move
    counts = Counter(map(one, edit.changes))
    ways = (f"{way} each time" if count > 1 else way for way, count in counts.items())
    return "; ".join(ways)


def shown(event: Event) -> Marked:
    return marked(event.part, getattr(event.statement, "value", None) or event.statement)


def upstream(trace: Trace, edit: Edit) -> Event | None:
    """An edit that only gets further may be making up for a doubtful value from another line."""
    edited = [e for e in trace.events + trace.unfinished if e.statement in edit.statements]
    first = next(iter(trace.astray + trace.unfinished[::-1]), None)
    return trace.source_of(first, wary=True) if first and first in edited else first


def spot(change: Change) -> Marked:
    """In a sum of several lines, a new operator belongs to the line of its right-hand term."""
    match change.node, built(change):
        case ast.BinOp(left, _, right), ast.BinOp(new) if ast.dump(new) == ast.dump(left):
            return marked(change.part, right if right.lineno > left.lineno else change.node)
    return marked(change.part, change.node)


def second_place(program: Program, trace: Trace, found: Found) -> tuple[Marked, str] | None:
    """Another line that has a part in the first edit, and what to say of it."""
    edit = found.edits[0]
    rewritten = isinstance(edit.changes[0].node, ast.stmt)
    if edit.copies and not rewritten and (event := trace.writer(edit.statements)):
        place = marked(event.part, event.statement)
        return place, f" It is written into on {where(program, event.part, place)}."
    if found.other:
        part, place = found.other.changes[0].part, spot(found.other.changes[0])
        return place, f" A change on {where(program, part, place)} could make up for it too."
    if edit.beside:
        return marked(edit.changes[0].part, edit.beside), ""
    if event := found.doubted if found.complete else upstream(trace, edit):
        place = shown(event)
        return place, f" The cause may also lie on {where(program, event.part, place)}."
    if len({change.node.lineno for change in edit.changes}) > 1 and not edit.move:
        return spot(edit.changes[-1]), ""
    return None


def by_repair(program: Program, trace: Trace, found: Found) -> Location:
    edit = found.edits[0]
    places = [spot(edit.changes[0]) for edit in found.edits]
    place = where(program, edit.changes[0].part, places[0])
    changes = [c for e in found.edits for c in (e.changes[:1] if e.move else e.changes)]
    if not found.complete:
        text = f"One fault seems to be on {place}: a small change there gets it further."
    elif changes[1:]:
        count = {2: "two", 3: "three"}.get(len(changes), "a few")
        text = f"A fault is on {place}. In all, {count} small changes make every test pass."
    else:
        text = f"The fault is on {place}: one small change there makes every test pass."
    text += f" Look at {edit.about}." if found.complete else ""
    if len({p.number for p in places}) == 1 and (second := second_place(program, trace, found)):
        places, text = [*places, second[0]], text + second[1]
    steps = "; then ".join(in_words(program, edit) for edit in found.edits)
    names = {c.node.id for c in changes if isinstance(c.node, ast.Name) and edit.about == VARIABLE}
    return located(right_up_to(trace, edit.changes[0].statement, places) + text, *places)._replace(
        repair=f"In your code, {steps}." if found.complete else None,
        replaced=frozenset(names),
        changes=len(changes),
    )


def explained(findings: list[Finding]) -> bool:
    """Whether the whole cause is known. A line that is only a guess would then blur it."""
    names = {finding.name for finding in findings} - {"wrong-shape"}
    return bool(names) and None not in names


def by_values(
    program: Program, trace: Trace, error: BaseException | None, findings: list[Finding]
) -> Location | None:
    if spoiler := trace.spoiler:
        write = marked(spoiler.part, spoiler.statement)
        text = f"It first writes into an argument on {where(program, spoiler.part, write)}."
        return located(text, write)
    if not error and explained(findings):
        return None
    if not (trace.astray or trace.unfinished):  # it may have stopped in the head of a loop or `if`
        frames = errors.own_frames(error)[-1:] if error else []
        lines = tuple(linecache.getline(f.f_code.co_filename, n).strip() for f, n in frames)
        return Location([], lines) if lines else None
    first = trace.astray[0] if trace.astray else trace.unfinished[-1]
    source = trace.source_of(first, wary=bool(findings) or trace.runs[first.statement] > 1)
    places = [shown(event) for event in (first, source) if event]
    text = right_up_to(trace, (first.caller or first).statement, places)
    if trace.astray:
        place = where(program, first.part, places[0])
        text += f"`{first.names[0]}`, on {place}," if first.names else f"What {place} gives"
        text += " is the first value that I cannot match with any step of a right solution. "
    if source:
        place = where(program, source.part, places[1])
        text += f"The cause may also lie on {place}, which feeds it."
    location = located(text.strip(), *places)
    if not trace.astray:  # the line that stops is quoted already, with its error
        return location._replace(blocks=[Prose(text.strip()), *location.blocks[2:]] if text else [])
    return location


def by_reading(program: Program) -> Location | None:
    """Code that is never what was meant, and so a fault even where there are others."""
    for part in program.parts:
        for node in ast.walk(part.tree):
            match node:
                case ast.Assign() if re.search(r"\s=\+\s", part.line(node.lineno)):
                    text = "`=+` replaces the value. To add to it, write `+=`."
                case ast.Expr() if part.line(node.lineno).lstrip().startswith(("+", "-")):
                    text = "This line stands alone, and is thrown away. Brackets would join it on."
                case ast.For(body=[_, *_, ast.Return() as node]) if not any(
                    isinstance(n, ast.Continue) for s in part.tree.body for n in ast.walk(s)
                ):
                    text = "This `return` is inside the loop, so it ends the very first round."
                case _:
                    continue
            place = marked(part, node)
            return located(f"One fault is on {where(program, part, place)}. {text}", place)
    return None


def locations(
    answer: Function, first: Trial, trials: list[Trial], findings: list[Finding]
) -> Iterator[Location]:
    """Ever better ones, and none if the source cannot be had."""
    with TemporaryDirectory() as scratch, chdir(scratch), contained(answer), ExitStack() as undo:
        program, error = Program(answer, first.run), first.run.error
        if not program.parts:
            return
        undo.enter_context(program.lent(**IDLE_HOOKS))
        for part in program.parts:
            program.install(part)  # so that its steps are counted
        mender, plain = Mender(program, answer, trials), by_reading(program)
        trace = mender.trace(first)
        if (trace.spoiler or not first.values_right) and (
            location := plain or by_values(program, trace, error, findings)
        ):
            yield location
        lacking = isinstance(error, NameError) and error.name in (*errors.MODULES, *EXERCISES)
        found = None if lacking else Search(mender, Failure(first, trace)).run()
        if found and (found.complete or error or not (trace.spoiler or explained(findings))):
            location = by_repair(program, trace, found)
            if not plain or (found.complete and plain.lines[0] in location.lines):
                yield location
