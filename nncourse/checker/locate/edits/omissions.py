"""Edits that keep an expression, and put a missing step around it.

In the code of these options, `{0}` stands for the old expression.
"""

import ast
from collections.abc import Iterator
from typing import Any

from nncourse.checker.locate.edits.option import OMISSION, RARE, SLIP, About, Option
from nncourse.checker.locate.edits.scope import (
    Scope,
    is_whole,
    kind_of,
    shape_of,
    slopes,
)
from nncourse.checker.locate.syntax import Slot, text

ON_NUMBERS = [
    Option(OMISSION, About.SIGN, "-{0}"),
    Option(OMISSION, About.MISSING, "nc.sigmoid({0})"),
    Option(RARE, About.SLOPE, "nc.sigmoid_gradient({0})"),
    Option(RARE, About.SLOPE, "{0} * (1 - {0})"),
    Option(RARE, About.MISSING, "{0} / 2"),
    Option(RARE, About.MISSING, "2 * {0}"),
    Option(RARE, About.MISSING, "{0} ** 2"),
    Option(RARE, About.MISSING, "1 - {0}"),
    Option(RARE, About.MISSING, "np.log({0})"),
    Option(RARE, About.MISSING, "np.exp({0})"),
    Option(RARE, About.MISSING, "np.maximum({0}, 0)"),
]
ON_COUNTS = [
    Option(OMISSION, About.OFF_BY_ONE, "{0} + 1"),
    Option(OMISSION, About.OFF_BY_ONE, "{0} - 1"),
    Option(RARE, About.NUMBER, "2 * {0}"),
    Option(RARE, About.NUMBER, "{0} // 2"),
    Option(RARE, About.SIGN, "-{0}"),
]
ON_SEQUENCES = [
    Option(OMISSION, "whether its first entry belongs in it", "{0}[1:]"),
    Option(OMISSION, "whether its last entry belongs in it", "{0}[:-1]"),
    Option(OMISSION, About.ORDER, "{0}[::-1]"),
    Option(OMISSION, About.COPY, "{0}.copy()"),
    Option(RARE, About.INDEX, "{0}[0]"),
    Option(RARE, About.INDEX, "{0}[-1]"),
]
ON_LISTS = [
    Option(OMISSION, "whether it should be an array", "np.array({0})"),
    Option(RARE, About.COPY, "[np.copy(each) for each in {0}]"),
    Option(OMISSION, About.START, "[np.zeros_like(each) for each in {0}]"),
]
ON_ARRAYS = [
    Option(OMISSION, About.SHAPE, "{0}.ravel()"),
    Option(RARE, About.MISSING, "np.sum({0})"),
    Option(RARE, About.MISSING, "np.mean({0})"),
]
ON_WHOLE_NUMBERS = [
    Option(SLIP, About.TYPE, "{0}.astype(float)"),
    Option(OMISSION, About.OFF_BY_ONE, "{0} + 1"),
    Option(OMISSION, About.OFF_BY_ONE, "{0} - 1"),
]
ON_VECTORS = [
    Option(OMISSION, About.SHAPE, "{0}[:, None]"),
    Option(OMISSION, About.SHAPE, "{0}[None, :]"),
    Option(OMISSION, About.BIAS, "np.append(1, {0})"),
    Option(OMISSION, About.BIAS, "np.append(0, {0}[1:])"),
    Option(RARE, About.BIAS, "np.append(0, {0})"),
]
ON_MATRICES = [
    Option(OMISSION, About.TRANSPOSE, "{0}.T"),
    Option(OMISSION, About.BIAS, "{0}[:, 1:]"),
    Option(OMISSION, About.BIAS, "nc.with_bias({0})"),
    Option(OMISSION, About.BIAS, "np.insert({0}, 0, 1, axis=1)"),
    Option(OMISSION, About.BIAS, "np.insert({0}, 0, 1, axis=0)"),
    Option(RARE, About.BIAS, "np.insert({0}[:, 1:], 0, 0, axis=1)"),
    Option(RARE, About.BIAS, "np.insert({0}, 0, 0, axis=1)"),
    Option(RARE, About.MISSING, "{0}.sum(axis=0)"),
    Option(RARE, About.MISSING, "{0}.sum(axis=1)"),
    Option(RARE, About.MISSING, "{0}.argmax(axis=0)"),
    Option(RARE, About.MISSING, "{0}.argmax(axis=1)"),
]


def omissions(slot: Slot, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield edits that put back a missing step, such as a sign, a slice, a call or a term.

    `value` is what the expression gave, or `...` if that was not seen, as inside a comprehension.
    """
    kind, unseen, options = kind_of(value), value is ..., list[Option]()
    axes = len(shape_of(value))
    if kind == "count" or (unseen and isinstance(slot.within[-1], ast.Subscript | ast.Slice)):
        options += ON_COUNTS
        for count in scope.counts:
            options += [Option(RARE, About.MISSING, f"{{0}} {symbol} {count}") for symbol in "+*"]
    elif kind == "list" and not isinstance(slot.node, ast.Tuple):
        options += ON_SEQUENCES + ON_LISTS
    elif kind == "range":
        options.append(Option(OMISSION, About.ORDER, "reversed({0})"))
    elif isinstance(value, dict) and "x" in value:  # the report of SciPy's `minimize`
        options.append(Option(SLIP, "which part of the report it needs", "{0}.x"))
    elif kind == "numbers" or unseen:
        options += ON_NUMBERS
        options += ON_SEQUENCES + ON_ARRAYS if axes or unseen else []
        options += ON_VECTORS if axes == 1 or unseen else []
        options += ON_MATRICES if axes == 2 or unseen else []
        options += ON_WHOLE_NUMBERS if is_whole(value) else []
        options += omitted_variables(slot, value, scope)
    old = text(slot.node)
    return (Option(cost, about, code.replace("{0}", old)) for cost, about, code in options)


def omitted_variables(slot: Slot, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield edits that put back a step which needs another variable, or a helper."""
    for helper in (name for name, arguments in scope.helpers.items() if arguments == 1):
        yield Option(OMISSION, About.MISSING, f"{helper}({{0}})")
    is_right_side = isinstance(slot.within[-1], ast.stmt) or is_handed_over(slot)
    is_one_of_several = len(slot.within) == 2 and isinstance(slot.within[-1], ast.Tuple)
    for count in scope.counts:
        cost = OMISSION if is_right_side or is_one_of_several else RARE
        yield Option(cost, About.DIVISOR, f"{{0}} / {count}")
        if is_whole(value):
            yield Option(OMISSION, About.MISSING, f"1 * ({{0}} == {count})")
        if isinstance(slot.node, ast.Name):
            yield Option(RARE, About.INDEX, f"{{0}}[{count}]")
    for name in scope.of_kind("numbers"):
        if isinstance(scope.variables[name], float) and not is_right_side:
            yield Option(RARE, About.MISSING, f"{name} * {{0}}")
    if not is_right_side:
        return
    yield Option(OMISSION, About.START, "np.zeros_like({0})")
    for name in scope.of_kind("count", "numbers"):
        yield from (Option(RARE, About.MISSING, f"{{0}} {symbol} {name}") for symbol in "+-*/")
        if shape_of(scope.variables[name]):
            yield Option(RARE, About.DIVISOR, f"{{0}} / len({name})")
    yield from (Option(RARE, About.SLOPE, f"{{0}} * {slope}") for slope in slopes(value, scope))


def is_handed_over(slot: Slot) -> bool:
    """Return whether a calculation is the last argument of a call that is all its statement."""
    match slot.within:
        case (ast.stmt(), ast.Call(args=[*_, last])):
            return last is slot.node and isinstance(last, ast.BinOp | ast.Subscript)
    return False
