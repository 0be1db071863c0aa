"""What a teacher sees at a glance: code that is never what was meant.

Untidy answers are full of harmless leftovers, so each rule asks for more than an odd look. It must
be sure that the code does harm. A doubtful line is left to the search, which can test it.
"""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from nncourse.checker import source
from nncourse.checker.errors import words_of
from nncourse.checker.locate.change import evaluated
from nncourse.checker.locate.edits.scope import shape_of
from nncourse.checker.locate.location import where
from nncourse.checker.locate.program import Part
from nncourse.checker.locate.syntax import (
    blocks,
    names_in,
    read_by,
    right_side,
    set_by,
    statements,
    targets_of,
)
from nncourse.checker.locate.trace import Event, Trace, Variables, maker_of
from nncourse.checker.results import shapes_of
from nncourse.checker.verdict import Finding, enumerated


class Sight(NamedTuple):
    finding: Finding
    part: Part
    node: Any = None  # what to mark, if one line is to blame


def seen(name: str, part: Part, node: Any, text: str) -> Sight:
    return Sight(Finding(name, f"On {where(part, node)}, {text}"), part, node)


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


def lists_joined(trace: Trace) -> Iterator[Sight]:
    """Find `totals += shares` on two lists of matrices, which was meant to add them."""
    for event in trace.events:
        match event.statement:
            case (
                ast.AugAssign(ast.Name(name), ast.Add())
                | ast.Assign(value=ast.BinOp(ast.Name(name), ast.Add()))
            ):
                totals = trace.snapshots[event.statement][0].get(name)
                if are_totals_for(totals, event.result):
                    text = (
                        f"`{name}` is a list, and adding to a list makes it longer. It does not "
                        "add the arrays in it. Add them one by one."
                    )
                    yield seen("lists-joined", event.part, event.statement, text)


def are_totals_for(totals: Any, shares: Any) -> bool:
    """Return whether these are two lists of arrays of like shapes, and the first is all zeros."""
    if not (isinstance(totals, list) and totals and isinstance(shares, list | tuple)):
        return False
    arrays = all(isinstance(array, np.ndarray) for array in [*totals, *shares])
    alike = arrays and shapes_of(totals) == shapes_of(list(shares[-len(totals) :]))
    return alike and not any(total.any() for total in totals)


def rows_shared(trace: Trace) -> Iterator[Sight]:
    """`[[0] * n] * m` is one row m times over, and a later line writes into that row."""
    for write in trace.events:
        match write.statement:
            case (
                ast.Assign([ast.Subscript(ast.Subscript(ast.Name(name)))])
                | ast.AugAssign(ast.Subscript(ast.Subscript(ast.Name(name))))
                | ast.Expr(ast.Call(ast.Attribute(ast.Subscript(ast.Name(name)), "append")))
            ) if any(name in e.names and not e.writes for e in write.parents):
                maker = maker_of(name, write)
                match right_side(maker.statement):
                    case ast.BinOp(ast.List([_]), ast.Mult()) if len(maker.result) > 1:
                        text = (
                            f"`*` makes no copies: every row of `{name}` is one and the same row. "
                            f"So what {where(write.part, write.statement)} writes into one row "
                            "appears in all of them. Make each row afresh, or use `np.zeros`."
                        )
                        yield seen("rows-shared", maker.part, maker.statement, text)


def best_not_kept(trace: Trace) -> Iterator[Sight]:
    """The best so far starts at infinity and is compared with, but no line ever sets it again."""
    for branch in (s for s in trace.runs if isinstance(s, ast.If) and trace.runs[s] > 1):
        part = trace.part_of[branch]
        settings = [name for statement in statements(part.tree) for name in set_by(statement)]
        match branch.test:
            case ast.Compare(left, [ast.Gt() | ast.GtE() | ast.Lt() | ast.LtE()], [right]):
                for name in (side.id for side in (left, right) if isinstance(side, ast.Name)):
                    values = [variables.get(name) for variables in trace.snapshots[branch]]
                    endless = all(isinstance(v, float) and np.isinf(v) for v in values)
                    if endless and settings.count(name) == 1:
                        text = (
                            f"`{name}` is always {values[0]}, since no line sets it again. So the "
                            f"test of {where(part, branch)} always comes out the same way. Keep "
                            "the best value so far in it."
                        )
                        yield Sight(Finding("best-not-kept", text), part)


def fractions_lost(trace: Trace) -> Iterator[Sight]:
    """Find fractions stored in an array of integers, which cuts them off or refuses them."""
    for event in trace.events + trace.unfinished[-1:]:
        names = set_by(event.statement) if targets_of(event.statement) and event.writes else []
        array = trace.snapshots[event.statement][0].get(names[0]) if names else None
        if not (isinstance(array, np.ndarray) and array.dtype.kind in "biu"):
            continue
        stored = np.asarray(event.result) if isinstance(event.result, float | np.ndarray) else None
        if stored is not None and stored.dtype.kind == "f" and np.any(stored != stored.round()):
            maker = maker_of(names[0], event)
            text = (
                f"`{names[0]}` is an array of integers, so it cannot hold the fractions that "
                f"{where(event.part, event.statement)} puts in it. A copy, or a `zeros_like`, "
                "keeps the type of its original. Make it an array of floats."
            )
            yield seen("integer-array", maker.part, maker.statement, text)


def nothing_returned(trace: Trace) -> Iterator[Sight]:
    """Find a helper that has no `return`, and whose None is then used."""
    run = trace.trial.run
    results = run.value if isinstance(run.value, list | tuple) else [run.value]
    if not (
        re.search("None", words_of(run.error)) if run.error else any(r is None for r in results)
    ):
        return
    for event in trace.events:
        caller, helper = event.caller, function_around(event)
        if caller is None or not uses_result(caller.statement, helper.name):
            continue
        returns = (node for node in ast.walk(helper) if isinstance(node, ast.Return | ast.Yield))
        if not any(node.value for node in returns):
            text = (
                f"`{helper.name}` ends without a `return`, so it hands back `None`, which "
                f"{where(caller.part, caller.statement)} then uses."
            )
            last = max(statements(helper), key=lambda statement: statement.lineno)
            yield seen("helper-returns-none", event.part, last, text)


def function_around(event: Event) -> ast.FunctionDef:
    """Return the innermost function that holds an event's statement."""
    functions = [node for node in ast.walk(event.part.tree) if isinstance(node, ast.FunctionDef)]
    return [function for function in functions if event.statement in statements(function)][-1]


def uses_result(statement: ast.stmt, function: str) -> bool:
    """Return whether a statement calls this function for its result, and not just its effect."""
    alone = statement.value if isinstance(statement, ast.Expr) else None
    calls = (n for n in ast.walk(statement) if isinstance(n, ast.Call) and n is not alone)
    return any(ast.unparse(call.func).rpartition(".")[2] == function for call in calls)


def defaults_filled(trace: Trace) -> Iterator[Sight]:
    """Find a default such as `store=[]` that has filled up, and is then read."""
    for part in trace.program.suspects:
        arguments, now = part.tree.args, part.function.__defaults__ or ()
        with_defaults = arguments.args[len(arguments.args) - len(arguments.defaults) :]
        for argument, written, value in zip(with_defaults, arguments.defaults, now, strict=False):
            name = argument.arg
            readers = (s for s in statements(part.tree) if not isinstance(s, ast.Expr))
            if ast.unparse(written) == "[]" and value and any(name in read_by(s) for s in readers):
                text = (
                    f"the default of `{name}` is made only once, so it still holds what earlier "
                    "calls put in it. Make a new list inside the function."
                )
                yield seen("default-fills-up", part, written, text)


def needed(function: ast.FunctionDef, idle: set[ast.stmt]) -> set[str]:
    """Return the variables that can affect a function's outcome, if the `idle` statements do
    nothing.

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
    """Find an argument that the worked solution needs, and on which the answer's outcome cannot
    depend.
    """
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


def column_beside_flat(event: Event, trace: Trace) -> Finding | None:
    """Find a column (n, 1) that meets a flat (n,).

    That may be meant, so ask only where values go astray.
    """
    variables = trace.snapshots[event.statement][:1]
    for node in reversed(list(ast.walk(right_side(event.statement) or event.statement))):
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.MatMult):
            values = {s: evaluated(s, event.part, variables)[0] for s in (node.left, node.right)}
            flat, column = sorted(values, key=lambda side: len(shape_of(values[side])))
            match shape_of(values[flat]), shape_of(values[column]):
                case (n,), (rows, 1) if n == rows > 1:
                    text = (
                        f"`{ast.unparse(column)}` is a column, of shape ({n}, 1), and "
                        f"`{ast.unparse(flat)}` is flat, of shape ({n},). NumPy pairs each entry "
                        f"of one with each of the other, and gives ({n}, {n}). Keep both flat."
                    )
                    return Finding("column-beside-flat", text)
    return None


RULES = (
    nothing_returned,
    slips_of_the_pen,
    names_overwritten,
    lists_joined,
    rows_shared,
    best_not_kept,
    fractions_lost,
    defaults_filled,
    arguments_ignored,
)


def at_a_glance(trace: Trace) -> Sight | None:
    """Return the first fault that a rule here sees, preferring one that has a line to show."""
    sights = [sight for rule in RULES for sight in rule(trace)]
    return min(sights, key=lambda sight: sight.node is None, default=None)
