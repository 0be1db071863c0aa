"""Edits to a sum, a product, a call or an indexing, which rearrange or replace its parts."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations

from nncourse.checker.locate.edits.option import OMISSION, RARE, SLIP, About, Option
from nncourse.checker.locate.edits.scope import (
    Scope,
    is_a_slope,
    is_matrix,
    is_whole,
)
from nncourse.checker.locate.syntax import text

SYMBOLS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@", ast.Pow: "**",
    ast.BitXor: "^", ast.FloorDiv: "//", ast.Mod: "%", ast.BitAnd: "&", ast.BitOr: "|",
}  # fmt: skip
MEANT_BY_SYMBOL = {
    "+": "- *", "-": "+ *", "*": "@ / + -", "/": "* //", "@": "*", "**": "*", "^": "**",
    "//": "/ %", "%": "/ //", "&": "| *", "|": "&",
}  # fmt: skip
KEYWORDS = [  # each with the functions that take it
    (
        Option(SLIP, About.AXIS, "axis=0"),
        "sum|mean|max|min|insert|delete|append|concatenate|stack|flip",
    ),
    (
        Option(SLIP, About.AXIS, "axis=1"),
        "sum|mean|max|min|insert|delete|append|concatenate|stack|flip",
    ),
    (Option(SLIP, About.SHAPE, "keepdims=True"), "sum|mean|max|min"),
    (Option(SLIP, "the order of the entries", "order='F'"), "reshape|ravel|flatten"),
    (Option(OMISSION, About.TYPE, "dtype=float"), "array|like|full|copy"),
]


def arithmetic(node: ast.BinOp, scope: Scope) -> Iterator[Option]:
    """Yield edits for a wrong operator, a term too many, or brackets in the wrong place."""
    a, symbol, b = sides(node)
    for other in MEANT_BY_SYMBOL[symbol].split():
        yield Option(SLIP, About.OPERATOR, f"{a} {other} {b}")
    yield Option(SLIP, About.OFF_BY_ONE if b == "1" and symbol in "+-" else About.EXTRA, a)
    yield Option(SLIP, About.EXTRA, b)
    if symbol not in "+*":
        yield Option(SLIP, About.ORDER, f"{b} {symbol} {a}")
    if symbol == "*" and b == "2":
        yield Option(SLIP, About.OPERATOR, f"{a} ** 2")
    if symbol in "*@":
        yield from products(a, b, scope)
    reach = f"what the `{symbol}` applies to"
    if isinstance(node.left, ast.BinOp):
        x, inner, y = sides(node.left)
        yield Option(SLIP, About.BRACKETS, f"{x} {inner} ({y} {symbol} {b})")
        yield Option(OMISSION, reach, f"({x} {symbol} {b}) {inner} {y}")
        yield from (Option(RARE, About.EXTRA, kept) for kept in (x, y))
    if isinstance(node.right, ast.BinOp):
        x, inner, y = sides(node.right)
        yield Option(SLIP, f"what the `{inner}` applies to", f"({a} {symbol} {x}) {inner} {y}")
    if isinstance(node.left, ast.Call) and len(node.left.args) == 1:
        inside = f"{text(node.left.args[0])} {symbol} {b}"
        yield Option(OMISSION, About.BRACKETS, call(node.left, [inside]))
    if isinstance(node.right, ast.Call) and len(node.right.args) == 1:
        inside = f"{a} {symbol} {text(node.right.args[0])}"
        yield Option(OMISSION, About.BRACKETS, call(node.right, [inside]))


def sides(node: ast.BinOp) -> tuple[str, str, str]:
    """Return the source of the left side, the operator and the right side."""
    return text(node.left), SYMBOLS.get(type(node.op), "+"), text(node.right)


def products(a: str, b: str, scope: Scope) -> Iterator[Option]:
    """Yield the other ways to multiply two arrays."""
    # An outer product of matrices is never meant, and could fill the memory.
    if not (is_matrix(scope.values.get(a)) or is_matrix(scope.values.get(b))):
        yield Option(SLIP, About.PRODUCT, f"np.outer({a}, {b})")
        yield Option(OMISSION, About.PRODUCT, f"np.outer({b}, {a})")
    yield Option(OMISSION, About.PRODUCT, f"np.multiply({a}, {b})")  # `*` on an `np.matrix` is `@`
    yield Option(OMISSION, About.PRODUCT, f"{a.removesuffix('.T')} * {b.removesuffix('.T')}")
    for x, y in [(a, flipped(b)), (flipped(a), b), (b, flipped(a)), (flipped(b), a), (b, a)]:
        yield Option(OMISSION, About.PRODUCT, f"{x} @ {y}")
    yield Option(RARE, About.PRODUCT, f"{flipped(a)} @ {flipped(b)}")


def flipped(code: str) -> str:
    """Return the code for the transpose of what this code gives."""
    return code.removesuffix(".T") if code.endswith(".T") else f"{code}.T"


def call(node: ast.Call, args: list[str], keywords: list[str] | None = None) -> str:
    """Return the source of the same call, with other arguments."""
    keywords = list(map(ast.unparse, node.keywords)) if keywords is None else keywords
    return f"{text(node.func)}({', '.join([*args, *keywords])})"


def swaps(items: list[str]) -> Iterator[list[str]]:
    """Yield the list with each pair of its items exchanged."""
    for i, j in combinations(range(len(items)), 2):
        swapped = list(items)
        swapped[i], swapped[j] = items[j], items[i]
        yield swapped


def arguments(node: ast.Call, scope: Scope) -> Iterator[Option]:
    """Yield edits for a call whose arguments are out of order, or one too many or too few."""
    function, args = text(node.func), list(map(ast.unparse, node.args))
    keywords = list(map(ast.unparse, node.keywords))
    yield from (Option(SLIP, About.ORDER, call(node, swapped)) for swapped in swaps(args))
    for i in range(len(args)):
        yield Option(SLIP, About.EXTRA, call(node, args[:i] + args[i + 1 :]))
    for keyword in keywords:
        others = [other for other in keywords if other != keyword]
        yield Option(SLIP, f"whether it needs `{keyword}`", call(node, args, others))
    for option, takers in KEYWORDS:
        given = any(option.code.startswith(f"{keyword.arg}=") for keyword in node.keywords)
        if re.search(takers, function.rpartition(".")[2]) and not given:
            yield option._replace(code=call(node, args, [*keywords, option.code]))
    if len(args) > 1:
        yield Option(SLIP, About.BRACKETS, call(node, [f"({', '.join(args)})"]))
    if not function.startswith("np."):  # a setting such as `lam` is left to its default
        for name, value in scope.variables.items():
            if isinstance(value, int | float) and name not in args:
                yield Option(OMISSION, "what it passes on", call(node, [*args, name]))


def calls(node: ast.Call, scope: Scope) -> Iterator[Option]:
    """Yield edits for a call that is not needed, takes in too much, or is the wrong one."""
    function, args = text(node.func), list(map(text, node.args))
    owner = text(node.func.value) if isinstance(node.func, ast.Attribute) else "np"
    operands = args if owner in ("np", "nc") else [owner, *args]
    yield from (Option(SLIP, About.EXTRA, operand) for operand in operands[:2])
    match node.args:
        case [ast.BinOp() as inside]:
            a, symbol, b = sides(inside)
            yield Option(SLIP, About.BRACKETS, f"{call(node, [a])} {symbol} {b}")
            yield Option(SLIP, About.BRACKETS, f"{a} {symbol} {call(node, [b])}")
        case [ast.Call(args=[innermost, *others]) as inside, *_]:
            outside_in = [call(node, [text(innermost), *args[1:]]), *map(ast.unparse, others)]
            yield Option(SLIP, "which call comes first", call(inside, outside_in))
    match function.rpartition(".")[2], operands:
        case name, [value] if is_a_slope(name):
            yield Option(OMISSION, "whether it is given z or g(z)", f"{value} * (1 - {value})")
        case "dot" | "matmul" | "multiply" | "outer", [a, b]:
            yield from products(a, b, scope)
        case "reshape" | "resize", [array, *_]:
            yield Option(OMISSION, "whether it should be a transpose", f"{array}.T")
        case "append", [row, item] if owner != "np":
            yield Option(SLIP, About.ORDER, f"{row}.insert(0, {item})")
        case "insert", [row, "0", item]:
            yield Option(SLIP, About.ORDER, f"{row}.append({item})")
        case "pop", [row]:
            yield Option(SLIP, "which end it takes from", f"{row}.pop(0)")
        case "range", [stop]:
            yield Option(OMISSION, About.RANGE, f"range(1, {stop})")
        case "len", [array]:
            yield Option(SLIP, About.AXIS, f"{array}.shape[1]")


def subscripts(node: ast.Subscript, scope: Scope) -> Iterator[Option]:
    """Yield edits for an index or a slice that is wrong, on the wrong axis, or not needed."""
    array = text(node.value)
    axes = node.slice.elts if isinstance(node.slice, ast.Tuple | ast.List) else [node.slice]
    parts = list(map(ast.unparse, axes))
    indices = [*swaps(parts), [":", *parts], [*parts, ":"]]
    for i, part in enumerate(parts):
        others = [":", "1:", ":-1"]
        if part == ":":
            others += [*scope.counts, "0", f"np.arange(len({array}))"]
        elif bounds := re.fullmatch("([^:]+):([^:]*)", part):
            start, stop = bounds.groups()
            others += [f":{stop}", f"{start}:", start]
            others += [f"{start}:{start} + {stop}"] if stop else []  # a length, and not an end
        indices += [[*parts[:i], other, *parts[i + 1 :]] for other in others]
        indices.append(parts[:i] + parts[i + 1 :])
    for index in indices:
        if index and index != parts:
            yield Option(SLIP, About.INDEX, f"{array}[{', '.join(index)}]")
    if isinstance(node.ctx, ast.Load):
        yield Option(SLIP, About.INDEX, array)
        if isinstance(node.slice, ast.Compare) or is_whole(scope.variables.get(parts[0])):
            about = "whether entries should be dropped, or set to 0"
            yield Option(OMISSION, about, f"{array} * {text(node.slice)}")
    if isinstance(inner := node.value, ast.Subscript):
        yield Option(
            SLIP, About.INDEX, f"{text(inner.value)}[{ast.unparse(inner.slice)}, {parts[0]}]"
        )
