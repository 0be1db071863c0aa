"""Faults that show in the code: a slip of the pen, a name used twice, an argument never used."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from nncourse.checker import source
from nncourse.checker.locate.glance.sight import Sight, seen
from nncourse.checker.locate.program import Part
from nncourse.checker.locate.syntax import (
    blocks,
    names_in,
    read_by,
    set_by,
    statements,
    targets_of,
)
from nncourse.checker.locate.trace import Event, Trace, Variables
from nncourse.checker.verdict import Finding, enumerated


def slips_of_the_pen(trace: Trace) -> Iterator[Sight]:
    """Find lines that are legal Python, and a character or an indent away from what was meant."""
    for statement in trace.runs:
        part = trace.part_of[statement]
        line = part.line(statement.lineno).strip()
        match statement:
            case ast.Expr(ast.Compare(ast.Subscript(), [ast.Eq()])):
                text = "`==` asks a question, and changes nothing. To assign, write one `=`."
                yield seen("no-effect", part, statement, text)
            case ast.Expr() if line.startswith(("+", "-")):
                text = (
                    "a term stands alone, and is thrown away. To join it to the line above, put "
                    "brackets around the whole sum."
                )
                yield seen("no-effect", part, statement, text)
            case ast.Assign() if re.match(r"[^=]*\s=\+\s", line):
                text = "`=+` replaces the value. To add to it, write `+=`."
                yield seen("replaces-the-total", part, statement, text)
            case ast.Return() if trace.trial.misshapen and (dead := returns_after(statement, part)):
                text = (
                    f"`return` ends the function, so line {dead.lineno} never runs. To hand back "
                    "two values, put both in one `return`."
                )
                yield seen("second-return", part, statement, text)
            case ast.For(body=[*others, ast.Return() as last]) if others:
                if not any(isinstance(s, ast.Continue) for s in statements(statement)):
                    text = "`return` is inside the loop, so it ends the very first round."
                    yield seen("returns-in-loop", part, last, text)


def returns_after(first: ast.Return, part: Part) -> ast.Return | None:
    """Return a `return` straight after this one, with another value."""
    for _, block in blocks(part.tree):
        for one, other in pairwise(block):
            if one is first and isinstance(other, ast.Return) and other.value and first.value:
                return other if ast.dump(other) != ast.dump(first) else None
    return None


def names_overwritten(trace: Trace) -> Iterator[Sight]:
    """Find where a loop's variable, or an argument that each round needs, is overwritten."""
    for loop in (statement for statement in trace.runs if isinstance(statement, ast.For)):
        part = trace.part_of[loop]
        for statement in (s for s in statements(loop) if s in trace.runs):
            if found := overwriting(statement, loop, part, trace.snapshots[statement][0]):
                yield seen(found.name or "", part, statement, found.text)


def overwriting(
    statement: ast.stmt, loop: ast.For, part: Part, variables: Variables
) -> Finding | None:
    """Say what a statement in a loop overwrites, if that is sure to do harm."""
    own, arguments = set_by(loop), [argument.arg for argument in part.tree.args.args]
    match statement:
        case ast.For(ast.Name(name)) if name in own:  # `for i in ...` inside another
            inner = statements(statement)
            later = (s for s in statements(loop) if s.lineno > statement.lineno and s not in inner)
            user = next((s for s in later if name in read_by(s) | set(set_by(s))), None)
            if user and name in read_by(user) and not has_its_own(name, user):
                text = (
                    f"`{name}` is already the variable of the loop around this one. This loop "
                    f"overwrites it, and line {user.lineno} then gets the wrong `{name}`."
                )
                return Finding("loop-variable-assigned", text)
        case ast.Assign([ast.Name(name)], value) if name in names_in(value):
            if not isinstance(variables.get(name), np.ndarray):
                return None
            if name in own and not is_read_again(name, statement, loop, part):  # `D = D + share`
                text = (
                    f"`{name}` is the loop's variable. Assigning to it only gives that name a new "
                    "array, which the next round drops. The original array stays as it was."
                )
                return Finding("loop-variable-assigned", text)
            tests = (names_in(node) for node in ast.walk(value) if isinstance(node, ast.Compare))
            if name in arguments and any(test.intersection(own) for test in tests):  # `y = y == k`
                text = (
                    f"`{name}` is overwritten in the first round, so the later rounds no longer "
                    "have the one that you were given. Give the new array a name of its own."
                )
                return Finding("argument-overwritten", text)
    return None


def has_its_own(name: str, statement: ast.stmt) -> bool:
    """Return whether a statement has its own variable of this name, in a comprehension."""
    own = (n.target for n in ast.walk(statement) if isinstance(n, ast.comprehension))
    return any(name in ast.unparse(target).strip("()").split(", ") for target in own)


def is_read_again(name: str, assignment: ast.stmt, loop: ast.For, part: Part) -> bool:
    """Return whether later code can see what was assigned to a loop's variable."""
    for statement in sorted(statements(part.tree), key=lambda statement: statement.lineno):
        if statement.lineno > assignment.lineno:
            if name in read_by(statement):
                return True
            if name in set_by(statement) and statement not in statements(loop):
                return False
    return False


def needed(function: ast.FunctionDef, idle: set[ast.stmt]) -> set[str]:
    """Return the variables that can affect a function's outcome, without the `idle` statements.

    An assignment matters only if its variable is needed. Any other statement is taken to matter.
    """
    names: set[str] = set()
    waiting = [statement for statement in statements(function) if statement not in idle]
    while matter := [s for s in waiting if not only_names(s) or names & set(set_by(s))]:
        names = names.union(*map(read_by, matter))
        waiting = [statement for statement in waiting if statement not in matter]
    return names


def only_names(statement: ast.stmt) -> bool:
    """Return whether a statement is an assignment to plain variables."""
    plain = all(isinstance(target, ast.Name) for target in targets_of(statement))
    return plain and isinstance(statement, ast.Assign)


def arguments_ignored(trace: Trace) -> Iterator[Sight]:
    """Find an argument that the worked solution needs, and that cannot affect the answer."""
    exercise, part = trace.trial.exercise, trace.program.parts[0]
    own, worked = [a.arg for a in part.tree.args.args], source.tree_of(exercise.worked)
    if worked is None or not exercise.stock or len(own) != len(exercise.parameters):
        return
    pairs = zip(own, exercise.parameters, strict=True)
    wanted = [name for name, theirs in pairs if theirs in needed(worked, set())]
    if unread := [name for name in wanted if name not in names_in(part.tree)]:
        text = f"Your function never uses {enumerated(unread)}, and the right result depends on "
        yield Sight(Finding("unused-argument", text + ("them." if unread[1:] else "it.")), part)
    for event in trace.events:
        if event.part is part and is_thrown_away(event):
            lost = needed(part.tree, set()) - needed(part.tree, {event.statement})
            if names := [name for name in wanted if name in lost]:
                text = (
                    f"the result is thrown away, and nothing else uses {enumerated(names)}. "
                    "Keep it in a variable, and use that."
                )
                yield seen("result-thrown-away", part, event.statement, text)


def is_thrown_away(event: Event) -> bool:
    """Return whether a statement only works out a value. With `out=`, NumPy keeps it somewhere."""
    match event.statement:
        case ast.Expr(ast.Call(keywords=keywords)):
            return event.result is not None and all(k.arg != "out" for k in keywords)
        case ast.Expr(ast.BinOp() | ast.Attribute() | ast.Subscript()):
            return True
    return False
