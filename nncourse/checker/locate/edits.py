"""The small changes that might repair one expression or one statement.

Each undoes a slip that people make, and is one that a teacher would suggest. It comes with words
for what to look at, and a cost, which says how rare that slip is on this scale:

    GIVEAWAY  the old code is suspect in itself, as a 400 is
    SLIP      one symbol, name or number is wrong, or is there and should not be
    OMISSION  one of the usual steps is left out, such as a transpose or the bias
    RARE      anything else

To teach the search a new kind of slip, yield one more `Option` from the function that fits.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from nncourse.checker.locate.syntax import Slot, names_in, text
from nncourse.checker.locate.values import is_array

GIVEAWAY, SLIP, OMISSION, RARE = 0.5, 1.0, 1.5, 2.0


class Option(NamedTuple):
    cost: float
    about: str  # the words that follow "Look at" in the verdict
    code: str  # in the tables below, {0} stands for the old code


OPERATOR, BRACKETS, NUMBER, SIGN = "the operator", "the brackets", "the number", "the sign"
VARIABLE, FUNCTION, ORDER = "which variable it uses", "which function it calls", "the order"
INDEX, AXIS, SHAPE = "the index or slice", "the axis", "its shape"
BIAS, MISSING = "whether the bias belongs in it", "what is still to be done to it"
EXTRA, ADDING = "whether all of it is needed", "whether it should add to what is there"
COPY, KEPT = "whether it makes a copy", "what becomes of its result"
TRANSPOSE, PRODUCT = "whether it should be transposed", "the kind of product, and its shapes"
START, SLOPE = "what it should start from", "the slope of the neurons"
FIXED, DIVISOR = "whether that number is always the same", "what it should be divided by"
RANGE, TYPE = "where the range starts and stops, and how it steps", "its type"

SYMBOLS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@", ast.Pow: "**",
    ast.BitXor: "^", ast.FloorDiv: "//", ast.Mod: "%", ast.BitAnd: "&", ast.BitOr: "|",
}  # fmt: skip
MEANT_BY_SYMBOL = {
    "+": "- *", "-": "+ *", "*": "@ / + -", "/": "* //", "@": "*", "**": "*", "^": "**",
    "//": "/ %", "%": "/ //", "&": "| *", "|": "&",
}  # fmt: skip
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

ON_NUMBERS = [
    Option(OMISSION, SIGN, "-{0}"),
    Option(OMISSION, MISSING, "nc.sigmoid({0})"),
    Option(RARE, SLOPE, "nc.sigmoid_gradient({0})"),
    Option(RARE, SLOPE, "{0} * (1 - {0})"),
    Option(RARE, MISSING, "{0} / 2"),
    Option(RARE, MISSING, "2 * {0}"),
    Option(RARE, MISSING, "{0} ** 2"),
    Option(RARE, MISSING, "1 - {0}"),
    Option(RARE, MISSING, "np.log({0})"),
    Option(RARE, MISSING, "np.exp({0})"),
    Option(RARE, MISSING, "np.maximum({0}, 0)"),
]
ON_COUNTS = [
    Option(OMISSION, "whether it is off by one", "{0} + 1"),
    Option(OMISSION, "whether it is off by one", "{0} - 1"),
    Option(RARE, NUMBER, "2 * {0}"),
    Option(RARE, NUMBER, "{0} // 2"),
    Option(RARE, SIGN, "-{0}"),
]
ON_SEQUENCES = [
    Option(OMISSION, "whether its first entry belongs in it", "{0}[1:]"),
    Option(OMISSION, "whether its last entry belongs in it", "{0}[:-1]"),
    Option(OMISSION, ORDER, "{0}[::-1]"),
    Option(OMISSION, COPY, "{0}.copy()"),
    Option(RARE, INDEX, "{0}[0]"),
    Option(RARE, INDEX, "{0}[-1]"),
]
ON_LISTS = [
    Option(OMISSION, "whether it should be an array", "np.array({0})"),
    Option(RARE, COPY, "[np.copy(each) for each in {0}]"),
    Option(OMISSION, START, "[np.zeros_like(each) for each in {0}]"),
]
ON_ARRAYS = [
    Option(OMISSION, SHAPE, "{0}.ravel()"),
    Option(RARE, MISSING, "np.sum({0})"),
    Option(RARE, MISSING, "np.mean({0})"),
]
ON_WHOLE_NUMBERS = [
    Option(SLIP, TYPE, "{0}.astype(float)"),
    Option(OMISSION, "whether it is off by one", "{0} + 1"),
    Option(OMISSION, "whether it is off by one", "{0} - 1"),
]
ON_VECTORS = [
    Option(OMISSION, SHAPE, "{0}[:, None]"),
    Option(OMISSION, SHAPE, "{0}[None, :]"),
    Option(OMISSION, BIAS, "np.append(1, {0})"),
    Option(OMISSION, BIAS, "np.append(0, {0}[1:])"),
    Option(RARE, BIAS, "np.append(0, {0})"),
]
ON_MATRICES = [
    Option(OMISSION, TRANSPOSE, "{0}.T"),
    Option(OMISSION, BIAS, "{0}[:, 1:]"),
    Option(OMISSION, BIAS, "nc.with_bias({0})"),
    Option(OMISSION, BIAS, "np.insert({0}, 0, 1, axis=1)"),
    Option(OMISSION, BIAS, "np.insert({0}, 0, 1, axis=0)"),
    Option(RARE, BIAS, "np.insert({0}[:, 1:], 0, 0, axis=1)"),
    Option(RARE, BIAS, "np.insert({0}, 0, 0, axis=1)"),
    *(Option(RARE, MISSING, f"{{0}}.{f}(axis={a})") for f in ("sum", "argmax") for a in (0, 1)),
]
SLOPES = [
    "{0} * (1 - {0})",
    "(1 - {0} ** 2)",
    "({0} > 0)",
    "nc.sigmoid_gradient({0})",
    "(1 - np.tanh({0}) ** 2)",
]
KEYWORDS = [  # each with the functions that take it
    (Option(SLIP, AXIS, "axis=0"), "sum|mean|max|min|insert|delete|append|concatenate|stack|flip"),
    (Option(SLIP, AXIS, "axis=1"), "sum|mean|max|min|insert|delete|append|concatenate|stack|flip"),
    (Option(SLIP, SHAPE, "keepdims=True"), "sum|mean|max|min"),
    (Option(SLIP, "the order of the entries", "order='F'"), "reshape|ravel|flatten"),
    (Option(OMISSION, TYPE, "dtype=float"), "array|like|full|copy"),
]


def kind_of(value: Any) -> str:
    """Name a value's kind. Two values of one kind could be mistaken for each other."""
    if isinstance(value, int | np.integer):
        return "count"
    if isinstance(value, float | np.floating) or is_array(value):
        return "numbers"
    return "list" if isinstance(value, list | tuple) else type(value).__name__


def shape_of(value: Any) -> tuple[int, ...]:
    return value.shape if is_array(value) else ()


def is_whole(value: Any) -> bool:
    """Return whether a value is an array of labels or of truth values."""
    return isinstance(value, np.ndarray) and value.dtype.kind in "biu"


@dataclass
class Scope:
    """What an edit to one statement has at hand."""

    variables: dict[str, Any]  # as they were just before it first ran
    helpers: dict[str, int]  # the learner's functions, and how many arguments each takes

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, value in self.variables.items() if kind_of(value) in kinds]

    @cached_property
    def counts(self) -> list[str]:
        return self.of_kind("count")

    @cached_property
    def items(self) -> dict[str, Any]:
        """Return the arrays in the lists and dicts at hand, by the code that fetches each."""
        indices = {"0": 0, "1": 1, "-1": -1, "-2": -2}
        for count in self.counts:
            i = self.variables[count]
            indices |= {count: i, f"{count} - 1": i - 1, f"{count} + 1": i + 1}
        items: dict[str, Any] = {}
        for name in self.of_kind("list"):
            row = self.variables[name]
            items |= {
                f"{name}[{c}]": row[i] for c, i in indices.items() if -len(row) <= i < len(row)
            }
        for name in self.of_kind("dict"):
            table = self.variables[name]
            keys = indices | {repr(key): key for key in table if isinstance(key, str)}
            items |= {f"{name}[{code}]": table[key] for code, key in keys.items() if key in table}
        return {code: item for code, item in items.items() if isinstance(item, np.ndarray)}

    def shaped_like(self, value: Any) -> Iterator[str]:
        """Yield the arrays at hand that have a value's shape, perhaps without their bias."""
        for code, other in (self.variables | self.items).items():
            if isinstance(other, np.ndarray) and other.ndim == len(shape_of(value)) > 0:
                if other.shape == value.shape:
                    yield code
                elif other[1:].shape == value.shape:
                    yield f"{code}[1:]"
                elif other.ndim == 2 and other[:, 1:].shape == value.shape:
                    yield f"{code}[:, 1:]"


def omissions(slot: Slot, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield edits that put back a step that was left out, such as a sign, a slice, a call or a
    term.

    `value` is what the expression gave, or `...` if that was not seen, as inside a comprehension.
    """
    kind, unseen, options = kind_of(value), value is ..., list[Option]()
    axes = len(shape_of(value))
    if kind == "count" or (unseen and isinstance(slot.within[-1], ast.Subscript | ast.Slice)):
        options += ON_COUNTS
        options += [Option(RARE, MISSING, f"{{0}} {s} {n}") for n in scope.counts for s in "+*"]
    elif kind == "list" and not isinstance(slot.node, ast.Tuple):
        options += ON_SEQUENCES + ON_LISTS
    elif kind == "range":
        options.append(Option(OMISSION, ORDER, "reversed({0})"))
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
    return (option._replace(code=option.code.replace("{0}", old)) for option in options)


def omitted_variables(slot: Slot, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield edits that put back a step which needs another variable, or one of the learner's
    functions.
    """
    for helper in (name for name, arguments in scope.helpers.items() if arguments == 1):
        yield Option(OMISSION, MISSING, f"{helper}({{0}})")
    is_right_side = isinstance(slot.within[-1], ast.stmt) or is_handed_over(slot)
    for count in scope.counts:
        cost = OMISSION if is_right_side else RARE
        yield Option(cost, DIVISOR, f"{{0}} / {count}")
        if is_whole(value):
            yield Option(OMISSION, MISSING, f"1 * ({{0}} == {count})")
        if isinstance(slot.node, ast.Name):
            yield Option(RARE, INDEX, f"{{0}}[{count}]")
    for name in scope.of_kind("numbers"):
        if isinstance(scope.variables[name], float) and not is_right_side:
            yield Option(RARE, MISSING, f"{name} * {{0}}")
    if not is_right_side:
        return
    yield Option(OMISSION, START, "np.zeros_like({0})")
    for name in scope.of_kind("count", "numbers"):
        yield from (Option(RARE, MISSING, f"{{0}} {symbol} {name}") for symbol in "+-*/")
        if shape_of(scope.variables[name]):
            yield Option(RARE, DIVISOR, f"{{0}} / len({name})")
    yield from (Option(RARE, SLOPE, f"{{0}} * {slope}") for slope in slopes(value, scope))


def is_handed_over(slot: Slot) -> bool:
    """Whether it is the last argument of a statement's whole call, as in `np.tanh(z)`."""
    match slot.within:
        case (ast.stmt(), ast.Call(args=[*_, last])):
            return last is slot.node and isinstance(last, ast.BinOp | ast.Subscript)
    return False


def slopes(value: Any, scope: Scope) -> Iterator[str]:
    """Yield the slope of each usual neuron, from each array that has this value's shape."""
    own = [f"{name}({{0}})" for name in scope.helpers if is_a_slope(name)]
    for array in scope.shaped_like(value):
        yield from (slope.replace("{0}", array) for slope in own + SLOPES)


def is_a_slope(function: str) -> bool:
    """Return whether a function's name suggests that it is a neuron's derivative."""
    return bool(re.search("grad|prime|deriv|slope|^d_?(sig|tanh|relu)", function, re.IGNORECASE))


def arithmetic(node: ast.BinOp) -> Iterator[Option]:
    """Yield edits for a wrong operator, a term too many, or brackets in the wrong place."""
    a, symbol, b = sides(node)
    for other in MEANT_BY_SYMBOL[symbol].split():
        yield Option(SLIP, OPERATOR, f"{a} {other} {b}")
    yield Option(SLIP, "whether it is off by one" if b == "1" and symbol in "+-" else EXTRA, a)
    yield Option(SLIP, EXTRA, b)
    if symbol not in "+*":
        yield Option(SLIP, ORDER, f"{b} {symbol} {a}")
    if symbol == "*" and b == "2":
        yield Option(SLIP, OPERATOR, f"{a} ** 2")
    if symbol in "*@":
        yield from products(a, b)
    reach = f"what the `{symbol}` applies to"
    if isinstance(node.left, ast.BinOp):
        x, inner, y = sides(node.left)
        yield Option(SLIP, BRACKETS, f"{x} {inner} ({y} {symbol} {b})")
        yield Option(OMISSION, reach, f"({x} {symbol} {b}) {inner} {y}")
        yield from (Option(RARE, EXTRA, kept) for kept in (x, y))
    if isinstance(node.right, ast.BinOp):
        x, inner, y = sides(node.right)
        yield Option(SLIP, f"what the `{inner}` applies to", f"({a} {symbol} {x}) {inner} {y}")
    if isinstance(node.left, ast.Call) and len(node.left.args) == 1:
        yield Option(
            OMISSION, BRACKETS, call(node.left, [f"{text(node.left.args[0])} {symbol} {b}"])
        )
    if isinstance(node.right, ast.Call) and len(node.right.args) == 1:
        inside = f"{a} {symbol} {text(node.right.args[0])}"
        yield Option(OMISSION, BRACKETS, call(node.right, [inside]))


def sides(node: ast.BinOp) -> tuple[str, str, str]:
    """Return the source of the left side, the operator and the right side."""
    return text(node.left), SYMBOLS.get(type(node.op), "+"), text(node.right)


def products(a: str, b: str) -> Iterator[Option]:
    """Yield the other ways to multiply two arrays."""
    yield Option(SLIP, PRODUCT, f"np.outer({a}, {b})")
    yield Option(OMISSION, PRODUCT, f"np.outer({b}, {a})")
    yield Option(OMISSION, PRODUCT, f"np.multiply({a}, {b})")  # `*` on an `np.matrix` is `@`
    yield Option(OMISSION, PRODUCT, f"{a.removesuffix('.T')} * {b.removesuffix('.T')}")
    for x, y in [(a, flipped(b)), (flipped(a), b), (b, flipped(a)), (flipped(b), a), (b, a)]:
        yield Option(OMISSION, PRODUCT, f"{x} @ {y}")
    yield Option(RARE, PRODUCT, f"{flipped(a)} @ {flipped(b)}")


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
    yield from (Option(SLIP, ORDER, call(node, swapped)) for swapped in swaps(args))
    for i in range(len(args)):
        yield Option(SLIP, EXTRA, call(node, args[:i] + args[i + 1 :]))
    for keyword in keywords:
        others = [other for other in keywords if other != keyword]
        yield Option(SLIP, f"whether it needs `{keyword}`", call(node, args, others))
    for option, takers in KEYWORDS:
        given = any(option.code.startswith(f"{keyword.arg}=") for keyword in node.keywords)
        if re.search(takers, function.rpartition(".")[2]) and not given:
            yield option._replace(code=call(node, args, [*keywords, option.code]))
    if len(args) > 1:
        yield Option(SLIP, BRACKETS, call(node, [f"({', '.join(args)})"]))
    if not function.startswith("np."):  # a setting such as `lam` is left to its default
        for name, value in scope.variables.items():
            if isinstance(value, int | float) and name not in args:
                yield Option(OMISSION, "what it passes on", call(node, [*args, name]))


def calls(node: ast.Call) -> Iterator[Option]:
    """Yield edits for a call that is not needed, takes in too much, or is not the one that was
    meant.
    """
    function, args = text(node.func), list(map(text, node.args))
    owner = text(node.func.value) if isinstance(node.func, ast.Attribute) else "np"
    operands = args if owner in ("np", "nc") else [owner, *args]
    yield from (Option(SLIP, EXTRA, operand) for operand in operands[:2])
    match node.args:
        case [ast.BinOp() as inside]:
            a, symbol, b = sides(inside)
            yield Option(SLIP, BRACKETS, f"{call(node, [a])} {symbol} {b}")
            yield Option(SLIP, BRACKETS, f"{a} {symbol} {call(node, [b])}")
        case [ast.Call(args=[innermost, *others]) as inside, *_]:
            outside_in = [call(node, [text(innermost), *args[1:]]), *map(ast.unparse, others)]
            yield Option(SLIP, "which call comes first", call(inside, outside_in))
    match function.rpartition(".")[2], operands:
        case name, [value] if is_a_slope(name):
            yield Option(OMISSION, "whether it is given z or g(z)", f"{value} * (1 - {value})")
        case "dot" | "matmul" | "multiply" | "outer", [a, b]:
            yield from products(a, b)
        case "reshape" | "resize", [array, *_]:
            yield Option(OMISSION, "whether it should be a transpose", f"{array}.T")
        case "append", [row, item] if owner != "np":
            yield Option(SLIP, ORDER, f"{row}.insert(0, {item})")
        case "insert", [row, "0", item]:
            yield Option(SLIP, ORDER, f"{row}.append({item})")
        case "pop", [row]:
            yield Option(SLIP, "which end it takes from", f"{row}.pop(0)")
        case "range", [stop]:
            yield Option(OMISSION, RANGE, f"range(1, {stop})")
        case "len", [array]:
            yield Option(SLIP, AXIS, f"{array}.shape[1]")


def subscripts(node: ast.Subscript, scope: Scope) -> Iterator[Option]:
    """Yield edits for an index or a slice that is wrong, on the wrong axis, or not needed."""
    array, parts = (
        text(node.value),
        list(map(ast.unparse, getattr(node.slice, "elts", [node.slice]))),
    )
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
            yield Option(SLIP, INDEX, f"{array}[{', '.join(index)}]")
    if isinstance(node.ctx, ast.Load):
        yield Option(SLIP, INDEX, array)
        if isinstance(node.slice, ast.Compare) or is_whole(scope.variables.get(parts[0])):
            about = "whether entries should be dropped, or set to 0"
            yield Option(OMISSION, about, f"{array} * {text(node.slice)}")
    if isinstance(inner := node.value, ast.Subscript):
        yield Option(SLIP, INDEX, f"{text(inner.value)}[{ast.unparse(inner.slice)}, {parts[0]}]")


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
        yield from (Option(SLIP, NUMBER, repr(new)) for new in (value + 1, value - 1, 0, 1))
        yield from (Option(OMISSION, NUMBER, repr(new)) for new in (2, 2 * value, -value, 0.5))
        yield from (Option(RARE, NUMBER, repr(new)) for new in (value * 100, value / 100))
        if value in (0, 1):  # a running maximum starts too high
            yield Option(OMISSION, START, "-np.inf")
        # 1 and 2 belong in many formulas. A large number is nearly always a size written out.
        if value >= 10:
            cost = GIVEAWAY
        elif value > 2:
            cost = SLIP
        else:
            cost = OMISSION
        for option in stand_ins(value, scope):
            yield Option(cost, FIXED, option.code)
            if value > 2:
                yield Option(cost + GIVEAWAY, FIXED, f"{option.code} + 1")


def stand_ins(value: Any, scope: Scope) -> Iterator[Option]:
    """Yield other variables, items of lists and sizes of arrays that could stand where a value
    does.
    """
    kind, unseen = kind_of(value), value is ...
    for name, other in scope.variables.items():
        both_single = {kind, kind_of(other)} == {"count", "numbers"} and not (
            shape_of(value) or shape_of(other)
        )
        if unseen or kind_of(other) == kind or both_single:
            alike = unseen or bool(shape_of(value)) == bool(shape_of(other))
            yield Option(SLIP if alike else OMISSION, VARIABLE, name)
        if (unseen or kind == "count") and isinstance(other, np.ndarray):
            for axis in range(other.ndim):
                yield Option(OMISSION, "which size it takes", f"{name}.shape[{axis}]")
    if shape_of(value):
        yield from (Option(OMISSION, VARIABLE, code) for code in scope.items)


def look_alikes(node: ast.Name | ast.Attribute, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield edits for a function mistaken for one of a like name or job, or for another of the
    learner's.
    """
    owner, dot, name = text(node).rpartition(".")
    names = [name, *(other for group in LOOK_ALIKES if name in group for other in group)]
    homes = [owner + dot]
    if owner in ("", "math", "np") and (callable(value) or value is ...):
        homes += ["np.", "nc."]
    for code in dict.fromkeys(home + other for home in homes for other in names):
        yield Option(SLIP, FUNCTION, code)
    if name in scope.helpers:
        yield from (Option(SLIP, FUNCTION, owner + dot + other) for other in scope.helpers)
    for field, other in getattr(scope.variables.get(owner), "__dict__", {}).items():
        if value is ... or kind_of(other) == kind_of(value):
            yield Option(SLIP, VARIABLE, f"{owner}.{field}")


def replacements(slot: Slot, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield edits that replace an expression.

    `value` is what it gave, or `...` if that was not seen.
    """
    match node := slot.node:
        case ast.BinOp():
            yield from arithmetic(node)
        case ast.Call(func=ast.Call() | ast.BinOp() | ast.Constant(), args=[factor]):
            yield Option(SLIP, "how it multiplies", f"{text(node.func)} * {text(factor)}")
        case ast.Call(ast.Name(name), [factor]) if is_array(scope.variables.get(name)):
            for code in (name, f"{name} * {text(factor)}", f"{name}[{ast.unparse(factor)}]"):
                yield Option(SLIP, f"the brackets: `{name}` is an array, and not a function", code)
        case ast.Call():
            yield from arguments(node, scope)
            yield from calls(node)
        case ast.Subscript(value=ast.Attribute(attr="c_" | "r_")):
            pass  # this is not an array, and NumPy would read items from it for ever
        case ast.Subscript():
            yield from subscripts(node, scope)
        case ast.UnaryOp(ast.Invert() | ast.Not(), operand):  # Octave's ~ works on numbers too
            yield Option(SLIP, OPERATOR, f"1 - {text(operand)}")
            yield Option(SLIP, OPERATOR, text(operand))
        case ast.UnaryOp(operand=operand):
            yield Option(SLIP, SIGN, text(operand))
        case ast.Compare(left=left, comparators=[right]):
            for symbol in ("<", "<=", ">", ">=", "==", "!="):
                yield Option(SLIP, "the comparison", f"{text(left)} {symbol} {text(right)}")
            yield Option(OMISSION, EXTRA, text(left))
            if isinstance(left, ast.BinOp):  # `a * z > 0` compares the whole product
                a, symbol, _ = sides(left)
                last = ast.Compare(left.right, node.ops, [right])
                yield Option(SLIP, BRACKETS, f"{a} {symbol} {text(last)}")
        case ast.IfExp(test, yes, no):
            yield Option(SLIP, ORDER, f"{text(no)} if {text(test)} else {text(yes)}")
        case ast.Constant(value=constant):
            yield from constants(constant, scope)
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            opening, closing = "()" if isinstance(node, ast.Tuple) else "[]"
            for swapped in swaps(list(map(ast.unparse, parts))):
                yield Option(SLIP, ORDER, opening + ", ".join(swapped) + closing)
            if len(parts) == 2 and text(parts[1]) == "1":  # the shape of a column
                yield Option(SLIP, SHAPE, text(parts[0]))
        case ast.Attribute(value=owner, attr="T"):
            yield Option(SLIP, TRANSPOSE, text(owner))
        case ast.Attribute(value=owner, attr="size"):
            yield Option(SLIP, "which size it takes", f"len({text(owner)})")
        case ast.Name() if value is ... and slot.key == "func":  # there is no such function
            for function in [*scope.helpers, "nc.sigmoid", "nc.sigmoid_gradient"]:
                yield Option(SLIP, FUNCTION, function)
        case ast.Name() if kind_of(value) != "module":
            yield from stand_ins(value, scope)
    if isinstance(node, ast.Name | ast.Attribute) and (callable(value) or "." in text(node)):
        yield from look_alikes(node, value, scope)
    if isinstance(node, ast.Subscript | ast.Call | ast.BinOp):
        yield from rewritings(slot, value, scope)


def rewritings(slot: Slot, value: Any, scope: Scope) -> Iterator[Option]:
    """Yield edits for a calculation that stands where a variable belongs, or is the wrong neuron's
    slope.
    """
    if kind_of(value) in ("count", "numbers"):
        for name in scope.of_kind(kind_of(value)):
            if shape_of(scope.variables[name]) == shape_of(value):
                yield Option(RARE if isinstance(slot.node, ast.BinOp) else OMISSION, VARIABLE, name)
    match slot.within[-1]:
        case ast.BinOp(op=ast.Mult()) | ast.Return():
            yield from (Option(RARE, SLOPE, slope) for slope in slopes(value, scope))
    match slot.node:
        case ast.Call(args=[delta, *_]) if isinstance(slot.within[-1], ast.stmt):
            for slope in slopes(value, scope):  # the neuron was applied to the delta
                yield Option(RARE, SLOPE, f"{text(delta)} * {slope}")
        case ast.BinOp(ast.BinOp(rest, ast.Mult()), ast.Mult()):  # as in `delta * a * (1 - a)`
            for slope in slopes(value, scope):
                yield Option(RARE, SLOPE, f"{text(rest)} * {slope}")


def restatements(statement: ast.stmt, scope: Scope) -> Iterator[Option]:
    """Yield edits for a right expression that stands in the wrong kind of statement."""
    match statement:
        case ast.Assign([target], value) if not isinstance(target, ast.Tuple):
            for sign in "+-" if names_in(ast.parse(text(target))) <= set(scope.variables) else "":
                yield Option(SLIP, ADDING, f"{text(target)} {sign}= {text(value)}")
            for count in scope.counts if isinstance(value, ast.BinOp) else []:  # a running offset
                yield Option(SLIP, ADDING, f"{count} += {text(value)}")
        case ast.Assign([first, second], value):
            again = text(value) + (".copy()" if isinstance(value, ast.Name) else "")
            yield Option(SLIP, COPY, f"{text(first)}, {text(second)} = {text(value)}, {again}")
        case ast.AugAssign(target, operator, value):
            a, symbol, b = text(target), SYMBOLS.get(type(operator), "+"), text(value)
            for other in MEANT_BY_SYMBOL[symbol].split():
                yield Option(SLIP, OPERATOR, f"{a} {other}= {b}")
            yield Option(SLIP, ADDING, f"{a} = {b}")
            if isinstance(target, ast.Subscript) and symbol == "+":
                at = f"np.add.at({text(target.value)}, {text(target.slice)}, {b})"
                yield Option(OMISSION, "an index that occurs twice, which `+=` counts once", at)
            yield Option(SLIP, COPY, f"{a} = {a} {symbol} {b}")
        case ast.Return(ast.expr() as value):
            for name in sorted(names_in(value) & set(scope.of_kind("numbers"))):
                yield Option(OMISSION, "whether it returns too soon", f"{name} = {text(value)}")
        case ast.Break():
            yield Option(SLIP, "whether it should end the whole loop", "continue")
        case ast.Expr(ast.Constant()):
            return
        case ast.Expr(ast.Call(ast.Name("print"), [*_, shown])):
            yield Option(SLIP, KEPT, f"return {text(shown)}")
        case ast.Expr(value):
            yield Option(SLIP, KEPT, f"return {text(value)}")
            for name in sorted(names_in(value) & set(scope.variables)):
                yield Option(SLIP, KEPT, f"{name} = {text(value)}")
    if not isinstance(statement, ast.For | ast.While | ast.Return):
        yield Option(OMISSION, "whether this line is needed", "pass")
