"""List every edit that the search may try on an answer, likeliest first, and make one.

An edit's cost is that of its kind of slip, which `edits` gives, and its place in the list also
depends on how far its line is from where the values first go astray.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

import nncourse as nc
from nncourse.checker.definition import EXERCISES, Exercise
from nncourse.checker.evidence import has_bias
from nncourse.checker.locate import edits
from nncourse.checker.locate.edits import OMISSION, SLIP, Option, Scope
from nncourse.checker.locate.program import Endless, Part
from nncourse.checker.locate.reading import Reading
from nncourse.checker.locate.syntax import (
    Slot,
    blocks,
    names_in,
    parsed,
    set_by,
    slots,
    statements,
    text,
)
from nncourse.checker.locate.trace import Trace, Variables, ancestors, snapshot
from nncourse.support.inputs import Array

# These are added to a cost, on the scale of `edits`, where two kinds of slip differ by 0.5.
FAMILIAR = 1.5  # to bend a helper that is a right sigmoid, say, is a last resort
REPEATED = 0.25  # a line is often copied for the next layer, along with its slip
NEAR, UPSTREAM, ELSEWHERE = 0.3, 0.6, 0.9  # from the first sign of trouble
MOST_TWINS = 6  # two uses in each of three layers
LAYER_NUMBER = re.compile(r"(?<=[A-Za-z_])\d+|(?<=\[)\d(?=])")
VARIABLE_NAME = re.compile(r"(?<![.\w])(?!np\.|nc\.)[A-Za-z_]\w*")
COURSE_FUNCTION = re.compile(r"\bnc\.(\w+)")


class Change(NamedTuple):
    """What is in one slot of a statement becomes `new`: source, or for a move, statements."""

    part: Part
    statement: ast.stmt
    slot: Slot
    new: Any

    def built(self) -> Any:
        """The new piece of the tree."""
        if not isinstance(self.new, str):
            return self.new
        old = self.slot.node
        statement = parsed(self.new, old)
        if isinstance(old, ast.stmt):
            return statement
        if isinstance(getattr(old, "ctx", None), ast.Store):
            for target in [statement.value, *getattr(statement.value, "elts", [])]:
                target.ctx = ast.Store()
        return statement.value


class Edit(NamedTuple):
    """What mends one slip: a change, or the same change in a few like places."""

    cost: float
    about: str
    changes: tuple[Change, ...]
    move: str = ""  # the words for it, if it moves statements
    resets: str = ""  # the variable, if it moves its starting value into a loop

    @property
    def statements(self) -> set[ast.stmt]:
        return {change.statement for change in self.changes}

    @property
    def only_adds(self) -> bool:
        """Whether it keeps all of the old code, and puts another step around it."""
        _, _, slot, new = self.changes[0]
        return not self.move and text(slot.node) in new

    @contextmanager
    def made(self) -> Iterator[None]:
        """Keep the syntax trees edited for now. The functions stay as they were."""
        new = [change.built() for change in self.changes]
        old = [(slot, slot.holder[slot.key]) for _, _, slot, _ in self.changes]
        for (slot, _), piece in zip(old, new, strict=True):
            slot.holder[slot.key] = piece
        try:
            yield
        finally:
            for slot, piece in reversed(old):
                slot.holder[slot.key] = piece

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Keep the functions doing what their trees say, for now."""
        codes = {change.part: change.part.function.__code__ for change in self.changes}
        try:
            for part in codes:
                part.refresh()
            yield
        finally:
            for part, code in codes.items():
                part.function.__code__ = code


def evaluated(node: ast.expr, part: Part, snapshots: Sequence[Variables]) -> list[Any]:
    """What an expression gives with each set of variables, or `[...]` if it raises."""
    try:
        code, names = compile(ast.Expression(node), "<edit>", "eval"), names_in(node)
        # It gets copies, since a call such as `pop` would spoil them for the next time.
        copies = [snapshot({n: old[n] for n in names if n in old}) for old in snapshots]
        return [eval(code, part.function.__globals__ | variables) for variables in copies]
    except (Exception, Endless):
        return [...]


def options_for(slot: Slot, value: Any, scope: Scope) -> Iterator[Option]:
    """The edits to one expression, in words that fit where it stands."""
    options = list(edits.replacements(slot, value, scope))
    is_target = isinstance(getattr(slot.node, "ctx", None), ast.Store)
    is_callee = slot.key == "func"
    if not (
        is_target or is_callee or isinstance(slot.node, ast.Constant | ast.Slice | ast.Starred)
    ):
        options += edits.omissions(slot, value, scope)
    about = None
    for outer in (*slot.within, slot.node):
        if isinstance(outer, ast.Call) and getattr(outer.func, "id", "") == "range":
            about = edits.RANGE
        elif isinstance(outer, ast.Slice):
            about = edits.INDEX
        elif isinstance(outer, ast.keyword) and outer.arg == "axis":
            about = edits.AXIS
    old = text(slot.node)
    return (o._replace(about=about or o.about) for o in options if o.code != old)


def edits_to(statement: ast.stmt, block: list[ast.stmt], trace: Trace) -> Iterator[Edit]:
    """Every single change to one statement."""
    part, first_run = trace.part_of[statement], trace.snapshots[statement][:1]
    helpers = {p.tree.name: p.code.co_argcount for p in trace.program.parts if p.is_helper}
    scope, extra = Scope(first_run[0], helpers), FAMILIAR if part.familiar else 0
    whole = Slot(statement, block, block.index(statement))
    options = [(whole, option) for option in edits.restatements(statement, scope)]
    if not is_for_show(statement):
        for slot in slots(statement):
            if isinstance(slot.node, ast.Name) and slot.node.id in scope.variables:
                value = scope.variables[slot.node.id]
            else:
                (value,) = evaluated(slot.node, part, first_run)
            options += [(slot, option) for option in options_for(slot, value, scope)]
    # NumPy would never reach the end of a list that had been appended to itself.
    lists = scope.of_kind("list") if isinstance(statement, ast.Expr) else []
    for slot, (cost, about, code) in options:
        if not (code in lists and code in trace.sets[statement] and slot.key != "value"):
            yield Edit(cost + extra, about, (Change(part, statement, slot, code),))


def is_for_show(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
            return True
    return False


def moves(part: Part) -> Iterator[Edit]:
    """A statement comes too late, or is on the wrong side of the start or the end of a block."""

    def move(cost: float, moved: list[ast.stmt], words: str, *contents: Any) -> Edit:
        first, last = moved[0], moved[-1]
        changes = [Change(part, first, Slot(first, old, slice(None)), new) for old, new in contents]
        lines = (
            f"lines {first.lineno} to {last.end_lineno}" if moved[1:] else f"line {first.lineno}"
        )
        about = "where it stands, and its indentation"
        return Edit(
            cost + REPEATED * (len(moved) > 1), about, tuple(changes), f"move {lines} {words}"
        )

    for _, block in blocks(part.tree):
        for i, here in enumerate(block):
            before, after = block[:i], block[i + 1 :]
            for k in range(max(0, i - 3), i):
                new = [*before[:k], here, *before[k:], *after]
                yield move(OMISSION, [here], f"above line {before[k].lineno}", (block, new))
            if not isinstance(here, ast.For | ast.While | ast.If):
                continue
            body, name = here.body, f"the `{type(here).__name__.lower()}` of line {here.lineno}"
            for k in range(1, len(body)):
                new = [*before, here, *body[k:], *after]
                yield move(SLIP, body[k:], f"out of {name}", (body, body[:k]), (block, new))
                for j in range(max(0, k - 2), k):
                    new, left = [*before, *body[j:k], here, *after], body[:j] + body[k:]
                    yield move(OMISSION, body[j:k], f"above {name}", (body, left), (block, new))
            for k in range(1, len(after) + 1):
                new = [*before, here, *after[k:]]
                yield move(SLIP, after[:k], f"into {name}", (body, body + after[:k]), (block, new))
            for k in range(max(0, i - 4), i):
                new, longer = [*before[:k], *before[k + 1 :], here, *after], [before[k], *body]
                edit = move(OMISSION, [before[k]], f"into {name}", (body, longer), (block, new))
                changed = {variable for s in statements(here) for variable in set_by(s)}
                yield edit._replace(resets=min(changed.intersection(set_by(before[k])), default=""))


def twins(singles: list[Edit]) -> Iterator[Edit]:
    """The same change in each of a few like places, such as for Theta1 and for Theta2."""
    groups: dict[tuple[Any, ...], dict[ast.AST, Edit]] = defaultdict(dict)
    sources: dict[ast.AST, str] = {}
    for edit in singles:
        _, statement, slot, new = edit.changes[0]
        for node in {statement, slot.node} - sources.keys():
            sources[node] = text(node)
        for likeness in likenesses(statement, slot, sources[statement], sources[slot.node], new):
            groups[likeness].setdefault(slot.node, edit)
    different = {tuple(map(id, group.values())): list(group.values()) for group in groups.values()}
    for group in different.values():
        if 2 <= len(group) <= MOST_TWINS:
            changes = tuple(edit.changes[0] for edit in group)
            yield Edit(group[0].cost + REPEATED, group[0].about, changes)


def likenesses(
    statement: ast.stmt, slot: Slot, line: str, old: str, new: str
) -> Iterator[tuple[Any, ...]]:
    """Keys for the ways in which a change can be like another. Changes that share one are twins."""
    change = without_layers(old), without_layers(new)
    if isinstance(slot.node, ast.Name | ast.Constant):
        yield "within one line", statement, old, new
        yield "in lines that differ by layer", without_layers(line), *change
    else:
        yield "in expressions that differ by layer", *change
    if old in new or not isinstance(slot.node, ast.Name | ast.Constant):
        step = without_layers(new.replace(old, "{0}")) if old in new else without_names(new)
        yield "in lines of one form", without_names(line), without_names(old), step, slot.key
    if old in new and isinstance(statement, ast.Assign) and slot.node is statement.value:
        for first_line in (statement.lineno - 1, statement.lineno):
            yield "in two lines in a row", first_line, without_layers(new.replace(old, "{0}"))


@lru_cache(4096)
def without_layers(code: str) -> str:
    return LAYER_NUMBER.sub("", code)


@lru_cache(4096)
def without_names(code: str) -> str:
    return VARIABLE_NAME.sub("v", without_layers(code))


def distances(reading: Reading, right: Sequence[Array]) -> dict[ast.stmt, float]:
    """How far each statement is from the first sign of trouble, as a cost."""
    trace = reading.trace
    trouble = reading.astray[:1] or trace.unfinished or reading.unusual[:1]
    if not trouble:
        cleared = reading.feeding_only(right)
        return {statement: ELSEWHERE if statement in cleared else 0 for statement in trace.runs}
    costs = dict.fromkeys(trace.runs, ELSEWHERE)
    costs |= {event.statement: UPSTREAM for event in ancestors(trouble)}
    costs |= {parent.statement: NEAR for event in trouble for parent in event.parents}
    costs |= {event.caller.statement: NEAR for event in trouble if event.caller}
    costs |= {s: NEAR for s in trace.runs if isinstance(s, ast.For | ast.While | ast.If)}
    costs |= {event.statement: 0 for event in trouble}
    if reading.astray or trace.unfinished:
        return costs
    return {statement: cost / 2 for statement, cost in costs.items()}  # the sign is a weak one


def taught(exercise: Exercise, part: Part) -> set[str]:
    """The course's functions that an edit may bring in: those that the learner has met."""
    if part.function.__globals__.get("nc") is not nc:
        return set()
    earlier = takewhile(lambda name: name != exercise.name, EXERCISES)
    names = {*earlier, "with_bias"} if has_bias(exercise) else set(earlier)
    return names - {function.__name__ for function in exercise.shortcuts}


def candidates(reading: Reading) -> list[Edit]:
    """Every edit to the statements that ran."""
    trace, exercise = reading.trace, reading.trace.trial.exercise
    singles, moved = list[Edit](), list[Edit]()
    trace.program.allow()
    for part in trace.program.suspects:
        known = taught(exercise, part).union(COURSE_FUNCTION.findall(ast.unparse(part.tree)))
        for _, block in blocks(part.tree):
            for statement in (statement for statement in block if statement in trace.runs):
                for edit in edits_to(statement, block, trace):
                    if known.issuperset(COURSE_FUNCTION.findall(edit.changes[0].new)):
                        singles.append(edit)
        moved += moves(part)
    if exercise.stock and not has_bias(exercise):
        singles = [edit for edit in singles if edit.about != edits.BIAS]
    singles.sort(key=lambda edit: edit.cost)
    return [*singles, *twins(singles), *moved]
