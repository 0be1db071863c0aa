"""Edits that put something else in an expression's place. Start at `replacements`."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from nncourse.checker.locate.edits.operations import (
    arguments,
    arithmetic,
    calls,
    sides,
    subscripts,
    swaps,
)
from nncourse.checker.locate.edits.option import GIVEAWAY, OMISSION, RARE, SLIP, About, Option
from nncourse.checker.locate.edits.scope import (
    Scope,
    kind_of,
    shape_of,
    slopes,
)
from nncourse.checker.locate.syntax import Slot, text
from nncourse.checker.locate.values import is_array

LARGE = 10  # a number from here up is nearly always a size written out
LOOK_ALIKES = [
    group.split()
    for group in (
        "sum mean prod", "max maximum min argmax mean sum", "amax argmax", "minimum maximum",
        "argmin argmax", "log log10 log2 exp log1p", "zeros ones empty",
        "zeros_like ones_like empty_like",
        "dot multiply outer matmul inner", "hstack vstack column_stack concatenate", "c_ r_",
        "sigmoid sigmoid_gradient", "tanh sigmoid", "predict feedforward", "rand randn",
        "uniform normal", "comb perm", "append extend", "square sqrt abs", "x fun jac",
        "size ndim", "floor ceil round", "combinations combinations_with_replacement",
        "len sum", "int float", "flatten ravel", "reshape resize", "any all", "sorted reversed",
        "squeeze ravel",
    )
]  # fmt: skip


def constants(value: Any, scope: Scope) -> Iterator[Option]:
    """Yield edits for a wrong number or setting, or for a size that is written out."""
    if isinstance(value, bool):
        yield Option(SLIP, "the setting", str(not value))
    elif value in ("C", "F", "A", "K"):
        yield from (Option(SLIP, "the order of the entries", repr(order)) for order in "CF")
    elif isinstance(value, str):
        for table in map(scope.variables.get, scope.of_kind("dict")):
            if table and value in table:
                yield from (Option(SLIP, "the key", repr(key)) for key in table)
    elif isinstance(value, int | float):
        yield from (Option(SLIP, About.NUMBER, repr(new)) for new in (value + 1, value - 1, 0, 1))
        yield from (
            Option(OMISSION, About.NUMBER, repr(new)) for new in (2, 2 * value, -value, 0.5)
        )
        yield from (Option(RARE, About.NUMBER, repr(new)) for new in (value * 100, value / 100))
        if value in (0, 1):  # a running maximum starts too high
            yield Option(OMISSION, About.START, "-np.inf")
        if value >= LARGE:
            cost = GIVEAWAY
        elif value > 2:
            cost = SLIP
        else:  # 1 and 2 belong in many formulas
            cost = OMISSION
        for option in stand_ins(value, scope):
            yield Option(cost, About.FIXED, option.code)
            if value > 2:
                yield Option(cost + GIVEAWAY, About.FIXED, f"{option.code} + 1")


def stand_ins(value: Any, scope: Scope) -> Iterator[Option]:
    """Yield the variables, items of lists and sizes of arrays that could stand for a value."""
    kind, unseen = kind_of(value), value is ...
    for name, other in scope.variables.items():
        either_is_array = shape_of(value) or shape_of(other)
        both_single = {kind, kind_of(other)} == {"count", "numbers"} and not either_is_array
        if unseen or kind_of(other) == kind or both_single:
            alike = unseen or bool(shape_of(value)) == bool(shape_of(other))
            yield Option(SLIP if alike else OMISSION, About.VARIABLE, name)
        if (unseen or kind == "count") and isinstance(other, np.ndarray):
            for axis in range(other.ndim):
                yield Option(OMISSION, "which size it takes", f"{name}.shape[{axis}]")
    if shape_of(value):
        yield from (Option(OMISSION, About.VARIABLE, code) for code in scope.items)


def look_alikes(node: ast.Name | ast.Attribute, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield edits for a function or an attribute that was mistaken for a similar one."""
    owner, dot, name = text(node).rpartition(".")
    alike = [other for group in LOOK_ALIKES if name in group for other in group]
    names = [name, *(other for other in alike if other != "outer")]  # `products` knows when it fits
    homes = [owner + dot]
    if owner in ("", "math", "np") and (callable(value) or value is ...):
        homes += ["np.", "nc."]
    for code in dict.fromkeys(home + other for home in homes for other in names):
        yield Option(SLIP, About.FUNCTION, code)
    if name in scope.helpers:
        yield from (Option(SLIP, About.FUNCTION, owner + dot + other) for other in scope.helpers)
    for field, other in getattr(scope.variables.get(owner), "__dict__", {}).items():
        if value is ... or kind_of(other) == kind_of(value):
            yield Option(SLIP, About.VARIABLE, f"{owner}.{field}")


def replacements(slot: Slot, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield edits that replace an expression.

    `value` is what it gave, or `...` if that was not seen.
    """
    match node := slot.node:
        case ast.BinOp():
            yield from arithmetic(node, scope)
        case ast.Call(func=ast.Call() | ast.BinOp() | ast.Constant(), args=[factor]):
            yield Option(SLIP, "how it multiplies", f"{text(node.func)} * {text(factor)}")
        case ast.Call(ast.Name(name), [factor]) if is_array(scope.variables.get(name)):
            for code in (name, f"{name} * {text(factor)}", f"{name}[{ast.unparse(factor)}]"):
                yield Option(SLIP, f"the brackets: `{name}` is an array, and not a function", code)
        case ast.Call():
            yield from arguments(node, scope)
            yield from calls(node, scope)
        case ast.Subscript(value=ast.Attribute(attr="c_" | "r_")):
            pass  # this is not an array, and NumPy would read items from it for ever
        case ast.Subscript():
            yield from subscripts(node, scope)
        case ast.UnaryOp(ast.Invert() | ast.Not(), operand):  # Octave's ~ works on numbers too
            yield Option(SLIP, About.OPERATOR, f"1 - {text(operand)}")
            yield Option(SLIP, About.OPERATOR, text(operand))
        case ast.UnaryOp(operand=operand):
            yield Option(SLIP, About.SIGN, text(operand))
        case ast.Compare(left=left, comparators=[right]):
            for symbol in ("<", "<=", ">", ">=", "==", "!="):
                yield Option(SLIP, "the comparison", f"{text(left)} {symbol} {text(right)}")
            yield Option(OMISSION, About.EXTRA, text(left))
            if isinstance(left, ast.BinOp):  # `a * z > 0` compares the whole product
                a, symbol, _ = sides(left)
                last = ast.Compare(left.right, node.ops, [right])
                yield Option(SLIP, About.BRACKETS, f"{a} {symbol} {text(last)}")
        case ast.IfExp(test, yes, no):
            yield Option(SLIP, About.ORDER, f"{text(no)} if {text(test)} else {text(yes)}")
        case ast.Constant(value=constant):
            yield from constants(constant, scope)
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            opening, closing = "()" if isinstance(node, ast.Tuple) else "[]"
            for swapped in swaps(list(map(ast.unparse, parts))):
                yield Option(SLIP, About.ORDER, opening + ", ".join(swapped) + closing)
            if len(parts) == 2 and text(parts[1]) == "1":  # the shape of a column
                yield Option(SLIP, About.SHAPE, text(parts[0]))
        case ast.Attribute(value=owner, attr="T"):
            yield Option(SLIP, About.TRANSPOSE, text(owner))
        case ast.Attribute(value=owner, attr="size"):
            yield Option(SLIP, "which size it takes", f"len({text(owner)})")
        case ast.Name() if value is ... and slot.key == "func":  # there is no such function
            for function in [*scope.helpers, "nc.sigmoid", "nc.sigmoid_gradient"]:
                yield Option(SLIP, About.FUNCTION, function)
        case ast.Name() if kind_of(value) != "module":
            yield from stand_ins(value, scope)
    if isinstance(node, ast.Name | ast.Attribute) and (callable(value) or "." in text(node)):
        yield from look_alikes(node, value, scope)
    if isinstance(node, ast.Subscript | ast.Call | ast.BinOp):
        yield from rewritings(slot, value, scope)


def rewritings(slot: Slot, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield edits for a calculation that should be a variable, or another neuron's slope."""
    if kind_of(value) in ("count", "numbers"):
        for name in scope.of_kind(kind_of(value)):
            if shape_of(scope.variables[name]) == shape_of(value):
                yield Option(
                    RARE if isinstance(slot.node, ast.BinOp) else OMISSION, About.VARIABLE, name
                )
    match slot.within[-1]:
        case ast.BinOp(op=ast.Mult()) | ast.Return():
            yield from (Option(RARE, About.SLOPE, slope) for slope in slopes(value, scope))
    match slot.node:
        case ast.Call(args=[delta, *_]) if isinstance(slot.within[-1], ast.stmt):
            for slope in slopes(value, scope):  # the neuron was applied to the delta
                yield Option(RARE, About.SLOPE, f"{text(delta)} * {slope}")
        case ast.BinOp(ast.BinOp(rest, ast.Mult()), ast.Mult()):  # as in `delta * a * (1 - a)`
            for slope in slopes(value, scope):
                yield Option(RARE, About.SLOPE, f"{text(rest)} * {slope}")
