"""List every edit that the search may try on an answer, and say which to try first.

An edit's cost is that of its kind of slip, which `edits` gives, and its place in the list also
depends on how far its line is from where the values first go astray.
"""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import nncourse as nc
from nncourse.checker.definition import EXERCISES, Exercise
from nncourse.checker.evidence import has_bias
from nncourse.checker.locate import edits
from nncourse.checker.locate.change import Change, Edit, evaluated
from nncourse.checker.locate.edits import Option, Scope
from nncourse.checker.locate.moves import moves
from nncourse.checker.locate.program import Part
from nncourse.checker.locate.reading import Reading
from nncourse.checker.locate.syntax import (
    Slot,
    blocks,
    names_in,
    slots,
    text,
)
from nncourse.checker.locate.trace import Trace, ancestors
from nncourse.checker.locate.twins import twins

# These are added to a cost, on the scale of `edits`, where two kinds of slip differ by 0.5.
SETTING = 0.5  # a stride of 2 could stand in for any 2, by chance
FAMILIAR = 1.5  # to bend a helper that is a right sigmoid, say, is a last resort
NEAR, UPSTREAM, ELSEWHERE = 0.3, 0.6, 0.9  # from the first sign of trouble
COURSE_FUNCTION = re.compile(r"\bnc\.(\w+)")


def options_for(slot: Slot, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield the edits to one expression, in words that fit where it stands."""
    options = list(edits.replacements(slot, value, scope))
    is_target = isinstance(getattr(slot.node, "ctx", None), ast.Store)
    is_callee = slot.key == "func"
    is_no_value = isinstance(slot.node, ast.Constant | ast.Slice | ast.Starred)
    # To reshape what `len` measures is only a roundabout way to get another number.
    is_measured = getattr(getattr(slot.within[-1], "func", None), "id", "") == "len"
    if not (is_target or is_callee or is_no_value or is_measured):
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
    """Yield every single change to one statement."""
    part, first_run = trace.part_of[statement], trace.snapshots[statement][:1]
    # A helper that was made to call itself could fill the memory.
    others = [p for p in trace.program.parts if p.is_helper and p is not part]
    helpers = {p.tree.name: p.code.co_argcount for p in others}
    scope = Scope(trace.program.constants | first_run[0], helpers)
    extra = FAMILIAR if part.familiar else 0
    whole = Slot(statement, block, block.index(statement))
    options = [(whole, option) for option in edits.restatements(statement, scope)]
    if any(isinstance(later, ast.Return) and later.value for later in block[whole.key :]):
        # It has its `return` already, and an earlier one would only cut the function short.
        options = [(whole, o) for _, o in options if not o.code.startswith("return ")]
    if not is_for_show(statement):
        for slot in slots(statement):
            if isinstance(slot.node, ast.Name) and slot.node.id in scope.variables:
                value = scope.variables[slot.node.id]
            else:
                (value,) = evaluated(slot.node, part, first_run)
            options += [(slot, option) for option in options_for(slot, value, scope)]
    # NumPy would never reach the end of a list that had been appended to itself.
    lists = scope.of_kind("list") if isinstance(statement, ast.Expr) else []
    # And a running total of integers, fed back into a power, would soon fill the memory.
    totals = scope.counts if trace.runs[statement] > 1 else []
    own = {*lists, *totals}.intersection(trace.sets[statement])
    for slot, (cost, about, code) in options:
        brought_in = set(re.findall(r"\w+", code)) - names_in(slot.node) if own else set()
        if slot is whole or own.isdisjoint(brought_in):
            brought_in = set(re.findall(r"\w+", code)) - names_in(statement)
            cost += 0 if brought_in.isdisjoint(trace.program.constants) else SETTING
            yield Edit(cost + extra, about, (Change(part, statement, slot, code),))


def is_for_show(statement: ast.stmt) -> bool:
    """Return whether a statement is a docstring or a `print`, whose contents do not matter."""
    match statement:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
            return True
    return False


def distances(reading: Reading) -> dict[ast.stmt, float]:
    """Return how far each statement is from the first sign of trouble, as a cost."""
    trace = reading.trace
    trouble = reading.astray[:1] or trace.unfinished or reading.unusual[:1]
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


def taught(exercise: Exercise, part: Part) -> set[str]:
    """Return the course's functions that an edit may bring in: those that the learner has met."""
    if part.function.__globals__.get("nc") is not nc:
        return set()
    earlier = takewhile(lambda name: name != exercise.name, EXERCISES)
    names = {*earlier, "with_bias"} if has_bias(exercise) else set(earlier)
    return names - {function.__name__ for function in exercise.shortcuts}


def candidates(reading: Reading) -> list[Edit]:
    """Return every edit to the statements that ran."""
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
