"""Split a cell into its top-level statements, and tell what each is without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

Kind = Literal[
    "import",
    "definition",  # a def, a class or a named lambda
    "constant",  # literals, other names, and arithmetic on them
    "borrowed",  # `sigmoid = mine.use("sigmoid")`, and `mine = my_answers()` itself
    "computed",  # anything that would have to be run
    "stub",
    "broken",  # it has a syntax error
]
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)  # what the parser raises
CONSTANT = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.List, ast.Set, ast.Dict),
    *(ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load),
)
PYTHON_CELL_MAGIC = re.compile(r"\A\s*%%(time|timeit|capture|prun)\b.*")
BINDING = re.compile(r"def\s+(\w+)|(\w+)\s*=|(?:from\s.*)?import\s(.+)")
STATEMENT_START = re.compile(r"^(?=[\w@])(?!(?:else|elif|except|finally)\b)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    kind: Kind
    binds: tuple[str, ...]
    cell: int
    changes: tuple[str, ...] = ()  # in place, as in `sizes[0] = 3` or `sizes.append(3)`
    checks: tuple[tuple[str, str], ...] = ()  # (exercise, variable) for each call of `check`
    lends: str = ""  # the exercise whose answer a borrowed name stands for

    @cached_property
    def needs(self) -> list[str]:
        """The global names that it reads."""
        if self.kind in ("broken", "borrowed"):
            return []
        with warnings.catch_warnings(action="ignore"):
            try:
                names = set(global_names(symtable.symtable(self.text, "", "exec")))
            except UNREADABLE:  # such as a repeated parameter, which loading will report
                return []
        if re.match(r"\w+\s*[-+*/@%]+=", self.code):
            names.update(self.binds)
        return sorted(names)

    @cached_property
    def code(self) -> str:
        """The text without the comments above it."""
        return re.sub(r"\A(#.*\n)+", "", self.text)


def global_names(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for child in table.get_children():
        yield from global_names(child)


def parse(source: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):  # an odd escape in a string is not our business
        try:
            return ast.parse(source)
        except UNREADABLE:
            return None


def split_cell(source: str, cell: int = 0) -> list[Statement]:
    """A syntax error costs only the statement that it is in."""
    source = re.sub(r"\r\n?", "\n", source)
    if (tree := parse(source)) is None:
        source = without_magics(source)
        tree = parse(source)
    if tree is not None:
        return list(statements_of(tree, source, cell))
    found: list[Statement] = []
    decorators = ""
    for piece in STATEMENT_START.split(source):
        if piece.startswith("@"):
            decorators += piece
            continue
        if (tree := parse(decorators + piece)) is not None:
            found += statements_of(tree, decorators + piece, cell)
        elif start := BINDING.match(piece):
            names = tuple(re.findall(r"\w+", start[1] or start[2] or start[3]))
            found.append(Statement((decorators + piece).rstrip(), "broken", names, cell))
        decorators = ""
    return found


def nodes_in(source: str) -> Iterator[ast.AST]:
    """Every part of a cell that can be read, inside its functions too."""
    for statement in split_cell(source):
        if tree := parse(statement.text):
            yield from ast.walk(tree)


def without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    with warnings.catch_warnings(action="ignore"):
        try:
            return TransformerManager().transform_cell(PYTHON_CELL_MAGIC.sub("", source))
        except (*UNREADABLE, RuntimeError):
            return source


def statements_of(tree: ast.Module, source: str, cell: int) -> Iterator[Statement]:
    lines = source.encode().split(b"\n")  # the parser counts columns in bytes
    previous_end = 0
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from imports(node, cell)
        else:
            yield from described(node, text_of(node, lines, previous_end), cell)
        previous_end = node.end_lineno or 0


def text_of(node: ast.stmt, lines: list[bytes], previous_end: int) -> str:
    """With its decorators, the comments just above it, and the comment on its last line."""
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
    while first > previous_end and lines[first - 1].startswith(b"#"):
        first -= 1
    own = lines[first : node.end_lineno]
    if own[-1][node.end_col_offset :].lstrip().startswith(b";"):
        own[-1] = own[-1][: node.end_col_offset]
    own[0] = own[0][node.col_offset :]
    return b"\n".join(own).decode().rstrip()


def imports(node: ast.Import | ast.ImportFrom, cell: int) -> Iterator[Statement]:
    """One statement for each name, so that an answer takes only those that it uses."""
    start = f"from {'.' * node.level}{node.module} " if isinstance(node, ast.ImportFrom) else ""
    for alias in node.names:
        name = alias.asname or alias.name.partition(".")[0]
        yield Statement(f"{start}import {ast.unparse(alias)}", "import", (name,), cell)


def described(node: ast.stmt, text: str, cell: int) -> Iterator[Statement]:
    parts = list(at_top_level(node))
    binds = tuple(dict.fromkeys(name for part in parts for name in bound_by(part)))
    changes = tuple(name for part in parts for name in changed_by(part))
    checks = tuple(pair for part in parts for pair in checked_by(part))
    statement = Statement(text, kind_of(node), binds, cell, changes, checks)
    if isinstance(node, ast.Assign) and len(lent := lent_by(node.value)) == len(binds) > 0:
        for name, exercise in zip(binds, lent, strict=True):
            yield replace(statement, kind="borrowed", binds=(name,), lends=exercise)
    else:
        yield statement


def at_top_level(node: ast.AST) -> Iterator[ast.AST]:
    """Its parts, but for the insides of functions, classes and comprehensions."""
    waiting = [node]
    while waiting:
        yield (part := waiting.pop())
        if not hasattr(part, "generators") and not isinstance(
            part, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda
        ):
            waiting += reversed(list(ast.iter_child_nodes(part)))


def bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Store()):
            return [name]
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.alias(name=name, asname=other):
            return [other or name.partition(".")[0]]
    return []


def changed_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store()):
            return [name]
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name)))):
            return [name]
    return []


def checked_by(node: ast.AST) -> list[tuple[str, str]]:
    """The exercise and the variable in a call of `check`. An unnamed answer has "" for that."""
    match node:
        case ast.Call(func=ast.Name(id="check") | ast.Attribute(attr="check")):
            match [*node.args, *(keyword.value for keyword in node.keywords)]:
                case [ast.Name(id=variable)]:
                    return [(variable, variable)]
                case [answer, ast.Constant(value=str(exercise))]:
                    return [(exercise, getattr(answer, "id", ""))]
    return []


def lent_by(value: ast.expr) -> list[str]:
    """The exercises that a value takes from `my_answers()`. The whole of it counts as ""."""
    match value:
        case ast.Call(func=ast.Name(id="my_answers") | ast.Attribute(attr="my_answers")):
            return [""]
        case ast.Call(func=ast.Attribute(value=owner, attr="use"), args=names) if is_mine(owner):
            return [str(name.value) for name in names if isinstance(name, ast.Constant)]
        case ast.Attribute(value=owner, attr=name) if is_mine(owner):
            return [name]
        case ast.Tuple(elts=values):
            return [name for each in values for name in lent_by(each)]
    return []


def is_mine(node: ast.expr) -> bool:
    return getattr(node, "id", None) == "mine" or lent_by(node) == [""]


def kind_of(node: ast.stmt) -> Kind:
    match node:
        case ast.FunctionDef(body=body) if all(map(does_nothing, body)):
            return "stub"
        case ast.FunctionDef() | ast.ClassDef():
            return "definition"
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            if isinstance(value, ast.Constant) and value.value is ...:
                return "stub"
            if isinstance(value, ast.Lambda):
                return "definition"
            stores = [p for p in ast.walk(node) if isinstance(getattr(p, "ctx", 0), ast.Store)]
            plain = all(isinstance(part, ast.Name | ast.Tuple | ast.List) for part in stores)
            if plain and all(isinstance(part, CONSTANT) for part in ast.walk(value)):
                return "constant"
    return "computed"


def does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Return(value=ast.Constant(value=value)):
            return value is ...
        case ast.Raise(exc=ast.Name(id=error) | ast.Call(func=ast.Name(id=error))):
            return error == "NotImplementedError"
    return False
