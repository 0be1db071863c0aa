"""Faults that show in the values, where Python or NumPy does not do what a beginner expects."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from nncourse.checker.errors import words_of
from nncourse.checker.locate.change import evaluated
from nncourse.checker.locate.edits.scope import is_whole, shape_of
from nncourse.checker.locate.glance.sight import Sight, seen
from nncourse.checker.locate.location import where
from nncourse.checker.locate.syntax import (
    read_by,
    right_side,
    set_by,
    statements,
    targets_of,
)
from nncourse.checker.locate.trace import Event, Trace, maker_of
from nncourse.checker.results import shapes_of
from nncourse.checker.verdict import Finding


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
    """Find `[[0] * n] * m`, which is one row m times over, where a later line writes into it."""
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
    """Find a best value so far that starts at infinity, and that no line ever sets again."""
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
        names = set_by(event.statement)
        if not (names and event.writes and targets_of(event.statement)):
            continue
        array = trace.snapshots[event.statement][0].get(names[0])
        if is_whole(array) and has_fractions(event.result):
            maker = maker_of(names[0], event)
            text = (
                f"`{names[0]}` is an array of integers, so it cannot hold the fractions that "
                f"{where(event.part, event.statement)} puts in it. A copy, or a `zeros_like`, "
                "keeps the type of its original. Make it an array of floats."
            )
            yield seen("integer-array", maker.part, maker.statement, text)


def has_fractions(value: Any) -> bool:
    """Return whether a value is a float or an array of them, and not all are whole numbers."""
    if not isinstance(value, float | np.ndarray):
        return False
    array = np.asarray(value)
    return array.dtype.kind == "f" and bool(np.any(array != array.round()))


def nothing_returned(trace: Trace) -> Iterator[Sight]:
    """Find a helper that has no `return`, and whose None is then used."""
    run = trace.trial.run
    results = run.value if isinstance(run.value, list | tuple) else [run.value]
    none_shows = "None" in words_of(run.error) if run.error else any(r is None for r in results)
    if not none_shows:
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
