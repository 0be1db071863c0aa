"""The small changes that might repair a line. A cost says how unlikely each is to be the fault."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from nncourse.checker.program import Endless
from nncourse.checker.values import is_array

Option = tuple[float, str, str]  # the cost, what to look at, and the new code

OPERATOR, BRACKETS, NUMBER, SIGN = "the operator", "the brackets", "the number", "the sign"
VARIABLE, FUNCTION, ORDER = "which variable it uses", "which function it calls", "the order"
INDEX, AXIS, SHAPES = "the index or slice", "the axis", "its shape"
BIAS, MISSING = "whether the bias belongs in it", "what is still to be done to it"
EXTRA, PLACE = "whether all of it is needed", "where it stands, and its indentation"
ADDING, START = "whether it should add to what is there", "what it should start from"
COPY, KEPT = "whether it makes a copy", "what becomes of the value"

SYMBOLS = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@", ast.Pow: "**"},
    **{ast.BitXor: "^", ast.FloorDiv: "//", ast.Mod: "%", ast.BitAnd: "&", ast.BitOr: "|"},
}
LOOK_ALIKE_SYMBOLS = {
    **{"+": "- *", "-": "+ *", "*": "@ / + -", "/": "* //", "@": "*", "**": "*", "^": "**"},
    **{"//": "/", "%": "/", "&": "| *", "|": "&"},
}
LOOK_ALIKES = [
    group.split()
    for group in (
        "sum mean prod trace", "max maximum min argmax amax", "minimum maximum", "argmin argmax",
        "log log10 log2 exp log1p", "zeros ones", "zeros_like ones_like",
        "dot multiply outer matmul inner", "hstack vstack column_stack concatenate", "c_ r_",
        "sigmoid sigmoid_gradient", "tanh sigmoid",
        "predict feedforward", "rand randn", "uniform normal", "comb perm",
        "append extend", "square sqrt abs", "x fun jac", "size ndim", "floor ceil round",
        "combinations combinations_with_replacement", "len sum", "int float",
        "flatten ravel", "reshape resize",
    )
]  # fmt: skip
ON_NUMBERS: list[Option] = [
    (1.4, SIGN, "-{0}"),
    *((1.8, MISSING, text) for text in ("{0} / 2", "{0} * 2", "{0} ** 2", "1 - {0}")),
    *((1.7, MISSING, f"{function}({{0}})") for function in ("nc.sigmoid", "nc.sigmoid_gradient")),
    *((2.2, MISSING, text) for text in ("np.log({0})", "np.exp({0})", "{0} + 1", "{0} - 1")),
    (2.2, MISSING, "{0} * (1 - {0})"),
]
ON_COUNTS: list[Option] = [
    *((1.4, NUMBER, text) for text in ("{0} + 1", "{0} - 1")),
    *((2, NUMBER, text) for text in ("2 * {0}", "{0} / 2", "-{0}", "float({0})")),
]
ON_SEQUENCES: list[Option] = [
    *((1.5, BIAS, text) for text in ("{0}[1:]", "{0}[:-1]")),
    (1.6, ORDER, "{0}[::-1]"),
    (1.3, COPY, "{0}.copy()"),
    (2, INDEX, "{0}[0]"),
    (2, INDEX, "{0}[-1]"),
]
ON_LISTS: list[Option] = [
    (1.6, SHAPES, "np.array({0})"),
    (1.6, COPY, "[np.copy(v) for v in {0}]"),
    (1.6, START, "[0 * v for v in {0}]"),
]
ON_ARRAYS: list[Option] = [
    *((1.6, SHAPES, text) for text in ("np.ravel({0})", "{0}[:, None]", "{0}[None]")),
    *((1.9, MISSING, text) for text in ("np.sum({0})", "np.mean({0})")),
]
ON_VECTORS: list[Option] = [
    (1.4, BIAS, "np.append(1, {0})"),
    *((1.7, BIAS, text) for text in ("np.append(0, {0}[1:])", "np.append(0, {0})")),
]
ON_MATRICES: list[Option] = [
    (1.3, "whether it needs a transpose", "{0}.T"),
    *((1.4, BIAS, text) for text in ("{0}[:, 1:]", "nc.with_bias({0})", "nc.with_bias({0}.T).T")),
    (1.8, BIAS, "np.insert({0}[:, 1:], 0, 0, axis=1)"),
    (1.8, BIAS, "np.insert({0}, 0, 0, axis=1)"),
    (1.8, BIAS, "nc.with_bias({0}[:, 1:])"),
    *((2.2, MISSING, f"{{0}}.{name}(axis={a})") for name in ("sum", "argmax") for a in (0, 1)),
]
KEYWORDS: list[Option] = [
    *((1.2, AXIS, f"axis={axis}") for axis in (0, 1)),
    *((1.2, ORDER, "order='F'"), (1.6, SHAPES, "keepdims=True"), (1.8, "its type", "dtype=float")),
]


def text(node: ast.AST) -> str:
    """In brackets wherever it could need them."""
    plain = isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript | ast.Constant)
    return ast.unparse(node) if plain else f"({ast.unparse(node)})"


def value_of(code: ast.expr | str, variables: dict[str, Any]) -> Any:
    """`...` if it raises."""
    try:
        tree = code if isinstance(code, str) else ast.Expression(code)
        return eval(compile(tree, "<edit>", "eval"), variables)
    except (Exception, Endless):
        return ...


def category(value: Any) -> str:
    if isinstance(value, int | np.integer):
        return "count"
    if isinstance(value, float | np.floating) or is_array(value):
        return "numbers"
    return "list" if isinstance(value, list | tuple) else "other"


def is_whole(value: Any) -> bool:
    """Whether it is an array of labels or of truth values."""
    return isinstance(value, np.ndarray) and value.dtype.kind in "biu"


def counts_in(variables: dict[str, Any]) -> list[str]:
    return [name for name, value in variables.items() if category(value) == "count"]


def like_shaped(value: Any, variables: dict[str, Any]) -> Iterator[str]:
    """The arrays at hand that have this one's shape, in lists and without their bias too."""
    counts = counts_in(variables)
    places = ["0", "1", "-1", "-2", *counts, *(f"{count} - 1" for count in counts)]
    for name, other in variables.items() if isinstance(value, np.ndarray) else ():
        for item in [f"{name}[{p}]" for p in places] if category(other) == "list" else [name]:
            for code in (item, f"{item}[1:]", f"{item}[:, 1:]"):
                if getattr(value_of(code, dict(variables)), "shape", None) == value.shape:
                    yield code


def additions(
    node: ast.expr, value: Any, variables: dict[str, Any], whole: bool
) -> Iterator[Option]:
    """Something left out: a sign, a transpose, a slice, a call, or a term."""
    kind, options = category(value), list[Option]()
    if kind == "count":
        options += ON_COUNTS
    elif kind == "list":
        options += ON_SEQUENCES + ON_LISTS
    elif kind == "numbers" or value is ...:  # `...` stands for a value that was not seen
        options += [*ON_NUMBERS, (1.5 if whole else 2, START, "0 * {0}")]
        if value is ... or value.__class__ is not float and value.ndim:
            ndim = getattr(value, "ndim", None)
            options += ON_SEQUENCES + ON_ARRAYS
            options += (ON_VECTORS if ndim != 2 else []) + (ON_MATRICES if ndim != 1 else [])
        if is_whole(value):
            options.append((0.8, "its type", "{0}.astype(float)"))
    elif isinstance(value, dict):
        options.append((1, KEPT, "{0}.x"))
    for name, other in variables.items() if kind == "numbers" or value is ... else ():
        if category(other) == "count" and is_whole(value):
            options.append((1.5, MISSING, f"1 * ({{0}} == {name})"))
        if category(other) == "count" and not whole:
            options += [(2.2, MISSING, f"{{0}} / {name}")]
            options += [(2.2, INDEX, f"{{0}}[{name}]")] if isinstance(node, ast.Name) else []
        elif category(other) in ("count", "numbers") and whole:
            options += [(1.8, MISSING, f"{{0}} {symbol} {name}") for symbol in "+-*/"]
            if np.ndim(other):
                options.append((2.3, MISSING, f"{{0}} / len({name})"))
    for name in like_shaped(value, variables) if whole else ():
        slopes = [f"nc.sigmoid_gradient({name})", f"{name} * (1 - {name})"]
        options += [(2, MISSING, f"{{0}} * {slope}") for slope in slopes]
    inner = text(node)
    return ((cost, about, template.format(inner)) for cost, about, template in options)


def arithmetic(node: ast.BinOp) -> Iterator[Option]:
    a, symbol, b = text(node.left), SYMBOLS.get(type(node.op), "+"), text(node.right)
    yield from ((1, OPERATOR, f"{a} {other} {b}") for other in LOOK_ALIKE_SYMBOLS[symbol].split())
    yield from [(1.3, EXTRA, a), (1.3, EXTRA, b)]
    for side in (node.left, node.right):
        if isinstance(side, ast.BinOp):
            yield from [(1.7, EXTRA, text(side.left)), (1.7, EXTRA, text(side.right))]
    if symbol not in "+*":
        yield 1.1, ORDER, f"{b} {symbol} {a}"
    if symbol == "*" and b == "2":
        yield 1, OPERATOR, f"{a} ** 2"
    if symbol in "*@":
        yield from products(a, b)
        yield 1.3, "the kind of product", f"np.multiply({a}, {b})"  # for an `np.matrix`
    if isinstance(left := node.left, ast.BinOp) and (inner := SYMBOLS.get(type(left.op))):
        yield 1, BRACKETS, f"{text(left.left)} {inner} ({text(left.right)} {symbol} {b})"
        yield 1.6, BRACKETS, f"({text(left.left)} {symbol} {b}) {inner} {text(left.right)}"
    if isinstance(right := node.right, ast.BinOp) and (inner := SYMBOLS.get(type(right.op))):
        yield 1, BRACKETS, f"({a} {symbol} {text(right.left)}) {inner} {text(right.right)}"
    if isinstance(left, ast.Call) and len(left.args) == 1:
        yield 1.2, BRACKETS, call(left, [f"{text(left.args[0])} {symbol} {b}"])
    if isinstance(right, ast.Call) and len(right.args) == 1:
        yield 1.2, BRACKETS, call(right, [f"{a} {symbol} {text(right.args[0])}"])


def products(a: str, b: str) -> Iterator[Option]:
    """The other ways to multiply two arrays."""
    yield from ((1.2, "the kind of product", f"np.outer({x}, {y})") for x, y in [(a, b), (b, a)])
    for x, y in [(a, f"{b}.T"), (f"{a}.T", b), (b, f"{a}.T"), (f"{b}.T", a), (b, a)]:
        yield 1.7, "the kind of product, and its shapes", f"{x} @ {y}"
    yield 1.7, "the kind of product", f"{a.removesuffix('.T')} * {b.removesuffix('.T')}"


def call(node: ast.Call, args: list[str], keywords: list[str] | None = None) -> str:
    keywords = list(map(ast.unparse, node.keywords)) if keywords is None else keywords
    return f"{text(node.func)}({', '.join([*args, *keywords])})"


def calls(node: ast.Call) -> Iterator[Option]:
    args, keywords = list(map(ast.unparse, node.args)), list(map(ast.unparse, node.keywords))
    owner = getattr(node.func, "value", None)
    operands = [*([owner] if owner and text(owner) not in ("np", "nc") else []), *node.args]
    yield from ((1.2, EXTRA, text(operand)) for operand in operands[:2])
    for i, j in combinations(range(len(args)), 2):
        swapped = [args[{i: j, j: i}.get(k, k)] for k in range(len(args))]
        yield 1.1, ORDER, call(node, swapped)
    for i in range(len(args)) if len(args) > 1 else ():
        yield 1.2, EXTRA, call(node, args[:i] + args[i + 1 :])
    for keyword in keywords:
        yield 1.2, EXTRA, call(node, args, [other for other in keywords if other != keyword])
    for cost, about, keyword in KEYWORDS:
        if not any(keyword.split("=")[0] == given.arg for given in node.keywords):
            yield cost, about, call(node, args, [*keywords, keyword])
    if len(args) > 1:
        yield 1.3, BRACKETS, call(node, [f"({', '.join(args)})"])
    if len(args) == 1 and isinstance(inner := node.args[0], ast.BinOp):
        a, symbol, b = text(inner.left), SYMBOLS.get(type(inner.op), "+"), text(inner.right)
        yield 1.2, BRACKETS, f"{call(node, [a])} {symbol} {b}"
        yield 1.2, BRACKETS, f"{a} {symbol} {call(node, [b])}"
    if args and isinstance(nested := node.args[0], ast.Call) and nested.args:
        innermost, *others = map(ast.unparse, nested.args)
        yield 1.2, ORDER, call(nested, [call(node, [innermost, *args[1:]]), *others])
    if len(args) == 1 and re.search("grad|prime|deriv|slope", text(node.func), re.I):
        yield 1.5, "whether it is given z or g(z)", f"({args[0]}) * (1 - ({args[0]}))"
    if len(operands) == 2 and text(node.func).endswith(("dot", "matmul", "multiply", "outer")):
        yield from products(*map(text, operands))
    if operands and text(node.func).endswith(("reshape", "resize")):
        yield 1.3, "whether it should be a transpose", f"{text(operands[0])}.T"
    if owner and text(node.func).endswith(".append") and len(args) == 1:
        yield 1.2, ORDER, f"{text(owner)}.insert(0, {args[0]})"
    if text(node.func).endswith(".pop") and not args:
        yield 1.1, "which end it takes from", call(node, ["0"])
    if text(node.func) == "range" and len(args) == 1:
        yield 1.2, "where it starts", call(node, ["1", *args])
    if text(node.func) == "len" and args:
        yield 1.2, AXIS, f"{text(node.args[0])}.shape[1]"


def forgotten_arguments(node: ast.Call, variables: dict[str, Any]) -> Iterator[Option]:
    """A setting such as `lam` is not passed on, so the function takes its default."""
    args = list(map(ast.unparse, node.args))
    for name, value in variables.items() if not text(node.func).startswith("np.") else ():
        if isinstance(value, int | float) and name not in args:
            yield 1.3, "what it passes on", call(node, [*args, name])


def subscripts(node: ast.Subscript, counts: list[str]) -> Iterator[Option]:
    base, parts = (
        text(node.value),
        list(map(ast.unparse, getattr(node.slice, "elts", [node.slice]))),
    )
    indices = [parts[::-1], [":", *parts], [*parts, ":"]]
    for i, part in enumerate(parts):
        others = ["1:", ":-1", ":"] if ":" in part else [":", "1:"]
        others += [*counts, "0", f"np.arange(len({base}))"] if part == ":" else []
        others += [f"1:{part[2:]}", part[1:]] if part[:2] in ("0:", "1:", "2:") else []
        indices += [[*parts[:i], other, *parts[i + 1 :]] for other in others]
        indices += [parts[:i] + parts[i + 1 :]] if len(parts) > 1 else []
    yield from ((1.1, INDEX, f"{base}[{', '.join(new)}]") for new in indices if new != parts)
    if isinstance(node.ctx, ast.Load):
        yield 1.2, INDEX, base
    if isinstance(inner := node.value, ast.Subscript):
        yield 1.2, INDEX, f"{text(inner.value)}[{ast.unparse(inner.slice)}, {parts[0]}]"


def substitutes(value: Any, variables: dict[str, Any]) -> Iterator[tuple[float, str]]:
    """Other variables, and sizes, that could stand where this value does."""
    kind = category(value)
    for name, other in variables.items():
        if value is ... or category(other) == kind:
            cost = 0 if np.shape(value) == getattr(other, "shape", ()) else 0.2
            yield cost + (0.5 if is_whole(value) and not is_whole(other) else 0), name
        elif {kind, category(other)} == {"count", "numbers"} and not np.ndim(other):
            yield 0.3, name
        if kind == "numbers" and np.ndim(value) and category(other) == "list":
            places = ["-1", "0", "1", *counts_in(variables)]
            yield from ((0.6, f"{name}[{place}]") for place in places)
        if (value is ... or kind == "count") and isinstance(other, np.ndarray):
            yield from ((0.8, f"{name}.shape[{axis}]") for axis in range(other.ndim))


def replacements(node: ast.expr, value: Any, variables: dict[str, Any]) -> Iterator[Option]:
    """Something written wrongly. `value` is what the node gave, and `...` if that was not seen."""
    if category(value) == "list":
        value = []  # a ragged one has no shape
    match node:
        case ast.BinOp():
            yield from arithmetic(node)
        case ast.Call():
            yield from calls(node)
            yield from forgotten_arguments(node, variables)
        case ast.Subscript(value=ast.Attribute(attr="c_" | "r_")):
            pass  # not an array, and NumPy would read items from it for ever
        case ast.Subscript():
            yield from subscripts(node, counts_in(variables))
        case ast.UnaryOp(operand=operand):
            yield 1, SIGN, text(operand)
        case ast.Compare(left=left, comparators=[right]):
            for symbol in ("<", "<=", ">", ">=", "==", "!="):
                yield 1, "the comparison", f"{text(left)} {symbol} {text(right)}"
            yield 1.3, EXTRA, text(left)
        case ast.Constant(value=bool(flag)):
            yield 1.2, "the setting", str(not flag)
        case ast.Constant(value="C" | "F" | "A" | "K"):
            yield from ((1, ORDER, repr(order)) for order in "CF")
        case ast.Constant(value=int(n) | float(n)):
            yield from ((1.1, NUMBER, repr(new)) for new in (n + 1, n - 1, 0, 1))
            yield from ((1.5, NUMBER, repr(new)) for new in (2, -n, 0.5, n * 100, n / 100))
            for cost, new in substitutes(n, variables):  # a size that is written out
                yield (1 if n > 2 else 1.6) + cost, NUMBER, new
                yield from [(1.3 + cost, NUMBER, f"{new} + 1")] if n > 2 else []
        case ast.Tuple(elts=[_, _, *_] as parts) | ast.List(elts=[_, _, *_] as parts):
            yield 1.1, ORDER, ast.unparse(type(node)(parts[::-1], ast.Load()))
        case ast.Attribute(value=owner, attr="T"):
            yield 1, "the transpose", text(owner)
        case ast.Attribute(value=owner, attr="size"):
            yield 1.2, "which size it takes", f"len({text(owner)})"
        case ast.Name() if category(value) != "other" or value is ...:
            cost = 1.1 if node.id in variables or value is ... else 0.4  # the notebook's is suspect
            yield from ((cost + c, VARIABLE, new) for c, new in substitutes(value, variables))
    if isinstance(node, ast.Subscript | ast.Call) and category(value) == "numbers":
        yield from ((1.5, VARIABLE, new) for cost, new in substitutes(value, variables) if not cost)
    if isinstance(node, ast.Name | ast.Attribute):
        yield from look_alikes(node, callable(value))


def look_alikes(node: ast.Name | ast.Attribute, called: bool) -> Iterator[Option]:
    owner, dot, name = text(node).rpartition(".")
    names = [name, *(new for group in LOOK_ALIKES if name in group for new in group)]
    homes = [owner + dot, "np.", "nc."] if called and owner in ("", "math", "np") else [owner + dot]
    for new in dict.fromkeys(home + name for home in homes for name in names):
        if new != text(node):
            yield 1, FUNCTION, new


def other_helpers(node: ast.expr, helpers: list[str]) -> Iterator[Option]:
    """It calls the wrong one of the learner's own functions or methods."""
    owner, dot, name = text(node).rpartition(".")
    if name in helpers:
        yield from ((1.3, FUNCTION, owner + dot + other) for other in helpers if other != name)


def restatements(statement: ast.stmt, variables: dict[str, Any]) -> Iterator[Option]:
    """Another kind of statement, around the same expression."""
    match statement:
        case ast.Assign(targets=[target], value=value) if not isinstance(target, ast.Tuple):
            yield from ((1.1, ADDING, f"{text(target)} {sign}= {text(value)}") for sign in "+-")
        case ast.Assign(targets=[first, second], value=value):
            again = text(value) + (".copy()" if isinstance(value, ast.Name) else "")
            yield 1, COPY, f"{text(first)}, {text(second)} = {text(value)}, {again}"
        case ast.AugAssign(target=target, op=op, value=value):
            a, symbol, b = text(target), SYMBOLS.get(type(op), "+"), text(value)
            yield from (
                (1, OPERATOR, f"{a} {other}= {b}") for other in LOOK_ALIKE_SYMBOLS[symbol].split()
            )
            yield from [(1.1, OPERATOR, f"{a} = {b}"), (1.1, COPY, f"{a} = {a} {symbol} {b}")]
        case ast.Expr(value=ast.Constant()):
            return
        case ast.Expr(value=ast.UnaryOp() | ast.BinOp() as rest):  # continues the line above
            yield from ((1, KEPT, f"{name} += {text(rest)}") for name in variables)
            yield 1, KEPT, f"return {text(rest)}"
        case ast.Expr(value=value):
            shown = value.args[-1] if isinstance(value, ast.Call) and value.args else value
            yield from ((1, KEPT, f"return {text(result)}") for result in (value, shown))
            names = {node.id for node in ast.walk(value) if isinstance(node, ast.Name)}
            yield from ((0.4, KEPT, f"{n} = {text(value)}") for n in variables if n in names)
    if not isinstance(statement, ast.Return | ast.FunctionDef | ast.For | ast.While):
        yield 1.4, "whether it is needed", "pass"
