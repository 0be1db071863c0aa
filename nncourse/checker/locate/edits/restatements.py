"""Edits to the kind of a statement, such as `=` for `+=`, or `print` for `return`."""

import ast
from collections.abc import Iterator

from nncourse.checker.locate.edits.operations import (
    MEANT_BY_SYMBOL,
    SYMBOLS,
)
from nncourse.checker.locate.edits.option import OMISSION, SLIP, About, Option
from nncourse.checker.locate.edits.scope import (
    Scope,
)
from nncourse.checker.locate.syntax import names_in, text


def restatements(statement: ast.stmt, scope: Scope) -> Iterator[Option]:
    """Yield edits for a right expression that stands in the wrong kind of statement."""
    match statement:
        case ast.Assign([target], value) if not isinstance(target, ast.Tuple):
            has_a_value = names_in(ast.parse(text(target))) <= set(scope.variables)
            if has_a_value:
                yield Option(SLIP, About.ADDING, f"{text(target)} += {text(value)}")
                yield Option(SLIP, About.ADDING, f"{text(target)} -= {text(value)}")
            if isinstance(value, ast.BinOp):
                for offset in scope.counts:
                    yield Option(SLIP, About.ADDING, f"{offset} += {text(value)}")
        case ast.Assign([first, second], value):
            again = text(value) + (".copy()" if isinstance(value, ast.Name) else "")
            yield Option(
                SLIP, About.COPY, f"{text(first)}, {text(second)} = {text(value)}, {again}"
            )
        case ast.AugAssign(target, operator, value):
            a, symbol, b = text(target), SYMBOLS.get(type(operator), "+"), text(value)
            for other in MEANT_BY_SYMBOL[symbol].split():
                yield Option(SLIP, About.OPERATOR, f"{a} {other}= {b}")
            yield Option(SLIP, About.ADDING, f"{a} = {b}")
            if isinstance(target, ast.Subscript) and symbol == "+":
                at = f"np.add.at({text(target.value)}, {text(target.slice)}, {b})"
                yield Option(OMISSION, "an index that occurs twice, which `+=` counts once", at)
            yield Option(SLIP, About.COPY, f"{a} = {a} {symbol} {b}")
        case ast.Return(ast.expr() as value):
            for name in sorted(names_in(value) & set(scope.of_kind("numbers"))):
                yield Option(OMISSION, "whether it returns too soon", f"{name} = {text(value)}")
        case ast.Break():
            yield Option(SLIP, "whether it should end the whole loop", "continue")
        case ast.Expr(ast.Constant()):
            return
        case ast.Expr(ast.Call(ast.Name("print"), [*_, shown])):
            yield Option(SLIP, About.KEPT, f"return {text(shown)}")
        case ast.Expr(value):
            yield Option(SLIP, About.KEPT, f"return {text(value)}")
            for name in sorted(names_in(value) & set(scope.variables)):
                yield Option(SLIP, About.KEPT, f"{name} = {text(value)}")
    if not isinstance(statement, ast.For | ast.While | ast.Return):
        yield Option(OMISSION, "whether this line is needed", "pass")
