"""List every edit that the search may try on an answer.

`edits` offers the options for each expression and statement. Those that make no sense where they
stand, or that would be dangerous to run, are left out here.
"""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import nncourse as nc
from nncourse.checker.definition import EXERCISES, Exercise
from nncourse.checker.evidence import has_bias
from nncourse.checker.locate.change import Change, Edit, evaluated
from nncourse.checker.locate.edits.moves import moves
from nncourse.checker.locate.edits.omissions import omissions
from nncourse.checker.locate.edits.option import About, Option
from nncourse.checker.locate.edits.replacements import replacements
from nncourse.checker.locate.edits.restatements import restatements
from nncourse.checker.locate.edits.scope import Scope
from nncourse.checker.locate.edits.twins import twins
from nncourse.checker.locate.program import Part
from nncourse.checker.locate.reading import Reading
from nncourse.checker.locate.syntax import Slot, blocks, names_in, slots, text
from nncourse.checker.locate.trace import Trace, Variables

# These are added to a cost, on the scale of `edits`, where two kinds of slip differ by 0.5.
SETTING = 0.5  # a stride of 2 could stand in for any 2, by chance
FAMILIAR = 1.5  # to bend a helper that is a right sigmoid, say, is a last resort
COURSE_FUNCTION = re.compile(r"\bnc\.(\w+)")


def options_for(slot: Slot, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield the edits to one expression, in words that fit where it stands."""
    options = list(replacements(slot, value, scope))
    is_target = isinstance(getattr(slot.node, "ctx", None), ast.Store)
    is_callee = slot.key == "func"
    is_no_value = isinstance(slot.node, ast.Constant | ast.Slice | ast.Starred)
    # To reshape what `len` measures is only a roundabout way to get another number.
    is_measured = getattr(getattr(slot.within[-1], "func", None), "id", "") == "len"
    if not (is_target or is_callee or is_no_value or is_measured):
        options += omissions(slot, value, scope)
    about = None
    for outer in (*slot.within, slot.node):
        if isinstance(outer, ast.Call) and getattr(outer.func, "id", "") == "range":
            about = About.RANGE
        elif isinstance(outer, ast.Slice):
            about = About.INDEX
        elif isinstance(outer, ast.keyword) and outer.arg == "axis":
            about = About.AXIS
    old = text(slot.node)
    return (Option(cost, about or own, code) for cost, own, code in options if code != old)


def value_at(slot: Slot, part: Part, variables: Variables) -> Any:
    """Return what an expression gives with these variables, or `...` if it raises."""
    if isinstance(slot.node, ast.Name) and slot.node.id in variables:
        return variables[slot.node.id]
    return evaluated(slot.node, part, [variables])[0]


def edits_to(statement: ast.stmt, block: list[ast.stmt], trace: Trace) -> Iterator[Edit]:
    """Yield every single change to one statement, which stands in this block."""
    program, part = trace.program, trace.part_of[statement]
    variables = program.constants | trace.snapshots[statement][0]
    # A helper that was made to call itself could fill the memory.
    others = [other for other in program.parts if other.is_helper and other is not part]
    helpers = {other.tree.name: other.code.co_argcount for other in others}
    places = [] if is_for_show(statement) else list(slots(statement))
    values = [(slot, value_at(slot, part, variables)) for slot in places]
    scope = Scope(variables, helpers, {text(slot.node): value for slot, value in values})

    whole = Slot(statement, block, block.index(statement))
    returns_later = any(isinstance(s, ast.Return) and s.value for s in block[whole.key :])
    options = [
        (whole, option)
        for option in restatements(statement, scope)
        if not (returns_later and option.code.startswith("return "))  # it would only cut it short
    ]
    for slot, value in values:
        options += [(slot, option) for option in options_for(slot, value, scope)]

    dangerous = must_not_feed_back(statement, scope, trace)
    settings = program.constants.keys() - names_in(statement)
    for slot, (cost, about, code) in options:
        change = Change(part, statement, slot, code)
        if slot is not whole and change.brings_in(dangerous):
            continue
        if change.brings_in(settings):
            cost += SETTING
        yield Edit(cost + FAMILIAR if part.familiar else cost, about, (change,))


def must_not_feed_back(statement: ast.stmt, scope: Scope, trace: Trace) -> set[str]:
    """Return the variables that a statement sets, and that no edit may bring into it."""
    # NumPy would never reach the end of a list that had been appended to itself.
    lists = scope.of_kind("list") if isinstance(statement, ast.Expr) else []
    # And a running total of integers, fed back into a power, would soon fill the memory.
    totals = scope.counts if trace.runs[statement] > 1 else []
    return {*lists, *totals}.intersection(trace.sets[statement])


def is_for_show(statement: ast.stmt) -> bool:
    """Return whether a statement is a docstring or a `print`, whose contents do not matter."""
    match statement:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
            return True
    return False


def taught(exercise: Exercise, part: Part) -> set[str]:
    """Return the course's functions that an edit may bring in: those that the learner has met."""
    if part.function.__globals__.get("nc") is not nc:
        return set()
    earlier = takewhile(lambda name: name != exercise.name, EXERCISES)
    names = {*earlier, "with_bias"} if has_bias(exercise) else set(earlier)
    return names - {function.__name__ for function in exercise.shortcuts}


def candidates(reading: Reading) -> list[Edit]:
    """Return every edit to the statements that ran, and that could matter."""
    trace, exercise = reading.trace, reading.trace.trial.exercise
    singles, moved = list[Edit](), list[Edit]()
    beside_the_point = {event.statement for event in trace.aside}
    beside_the_point -= {event.statement for event in trace.feeding}
    editable = trace.runs.keys() - beside_the_point
    trace.program.allow()
    for part in trace.program.suspects:
        known = taught(exercise, part).union(COURSE_FUNCTION.findall(ast.unparse(part.tree)))
        for _, block in blocks(part.tree):
            for statement in (statement for statement in block if statement in editable):
                for edit in edits_to(statement, block, trace):
                    code = edit.changes[0].new
                    if "nc." not in code or known.issuperset(COURSE_FUNCTION.findall(code)):
                        singles.append(edit)
        moved += moves(part)
    if exercise.stock and not has_bias(exercise):
        singles = [edit for edit in singles if edit.about != About.BIAS]
    singles.sort(key=lambda edit: edit.cost)
    return [*singles, *twins(singles), *moved]
