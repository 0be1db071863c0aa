"""Split a cell into its top-level statements, and tell what each is without running it."""

import ast
import inspect
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from nncourse.answers.scopes import at_top_level, bound_by, changed_by, read_at_once, read_by
from nncourse.checker.source import is_stub

Kind = Literal[
    "import",  # `%run` and changes to `sys.path` too. Like `import *`, they bind "*"
    "definition",  # a def, a class or a named lambda
    "constant",  # literals, other names, and arithmetic on them
    "borrowed",  # `sigmoid = mine.use("sigmoid")`, and `mine = my_answers()` itself
    "computed",  # anything that would have to be run
    "stub",
    "broken",  # it has a syntax error
]
ALL_ANSWERS = ("mine", "my_answers")  # names through which code can borrow any answer
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)  # what the parser raises
CONSTANT = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.List, ast.Set, ast.Dict),
    *(ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load),
)
PYTHON_MAGIC = re.compile(r"\A\s*%%(time|timeit|capture|prun)\b.*|^%time +", re.MULTILINE)
RUNS_A_FILE = re.compile(r"get_ipython\(\)\.run_line_magic\(.run.,")
# These four are for code with a syntax error, which has no tree to read.
BINDING = re.compile(r"def\s+(\w+)|(\w+)\s*=|(?:from\s.*)?import\s(.+)")
NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")  # and not an attribute
SEEMS_TO_BIND = re.compile(r"\bdef .*|\bfor [\w, ()]{1,80}? in\b|^[\w, \t]+=(?!=)", re.MULTILINE)
STATEMENT_START = re.compile(r"^(?=[\w@])(?!(?:else|elif|except|finally)\b)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement of a cell. Two with the same text are not equal."""

    text: str
    kind: Kind
    binds: tuple[str, ...]
    cell: int = 0  # its index in the notebook
    changes: tuple[str, ...] = ()  # in place, as in `sizes[0] = 3` or `sizes.append(3)`
    checks: tuple[tuple[str, str], ...] = ()  # (exercise, what is checked) for each `check`
    lends: str = ""  # what a borrowed name stands for: an exercise, "mine" or "my_answers"

    @cached_property
    def needs(self) -> list[str]:
        """Return the global names that the statement reads, now or when it is called."""
        if self.kind == "broken":
            return read_at_a_glance(self.text)
        if self.kind == "borrowed" or (tree := parse(self.text)) is None:
            return []
        with warnings.catch_warnings(action="ignore"):
            try:
                return sorted(read_by(tree.body[0]))
            except UNREADABLE:  # such as a repeated parameter, which loading will report
                return []

    @cached_property
    def needs_at_once(self) -> list[str]:
        """Return the names that the statement reads as it runs.

        A function's body waits until it is called.
        """
        if self.kind == "definition" and self.needs and (tree := parse(self.text)):
            with suppress(RecursionError):
                return sorted(set(read_at_once(tree)) & set(self.needs))
        return self.needs

    @cached_property
    def calls(self) -> set[str]:
        """Return the names of the functions and methods that the code calls anywhere."""
        called = [node.func for node in nodes_in(self.text) if isinstance(node, ast.Call)]
        functions = {node.id for node in called if isinstance(node, ast.Name)}
        return functions | {node.attr for node in called if isinstance(node, ast.Attribute)}

    @property
    def runs_a_file(self) -> bool:
        """Return whether this is a `%run`."""
        return bool(RUNS_A_FILE.match(self.code))

    @property
    def makes_a_generator(self) -> bool:
        """Return whether this makes a random generator, as `rng = default_rng(0)` does."""
        return bool(re.match(r"\w+ = [\w.]*(default_rng|RandomState)\(\w*\)(?!\.)", self.code))

    @cached_property
    def code(self) -> str:
        """Return the text without the comments above it."""
        return re.sub(r"\A(#.*\n)+", "", self.text)


def read_at_a_glance(text: str) -> list[str]:
    """Return the names that code with a syntax error mentions and does not seem to bind."""
    code = re.sub(r"#.*", "", text)
    own = {name for binding in SEEMS_TO_BIND.findall(code) for name in NAME.findall(binding)}
    return sorted(set(NAME.findall(code)) - own)


def parse(source: str) -> ast.Module | None:
    """Return the syntax tree of some code, or None if Python cannot read it."""
    with warnings.catch_warnings(action="ignore"):  # an odd escape in a string is not our business
        try:
            return ast.parse(source)
        except UNREADABLE:
            return None


def split_cell(source: str, cell: int = 0) -> list[Statement]:
    """Split a cell into its statements. A syntax error costs only the statement that it is in."""
    # Each is a new object, since two cells with the same text are still two cells.
    return [replace(statement, cell=cell) for statement in parsed_statements(source)]


@lru_cache(maxsize=10_000)  # every `mine.use` reads the whole folder, and little of it has changed
def parsed_statements(source: str) -> list[Statement]:
    """Return the statements of a cell's source, without their cell's number."""
    source = re.sub(r"\r\n?", "\n", source)
    if (tree := parse(source)) is None:
        source = without_magics(source)
        tree = parse(source)
    if tree is not None:
        with suppress(RecursionError):
            return list(statements_of(tree, source))
        return []
    return piece_by_piece(source)


def piece_by_piece(source: str) -> list[Statement]:
    """Return the statements of a cell that has a syntax error, by parsing each one alone."""
    found: list[Statement] = []
    decorators = ""
    for piece in STATEMENT_START.split(source):
        if piece.startswith("@"):
            decorators += piece
            continue
        if (tree := parse(decorators + piece)) is not None:
            found += statements_of(tree, decorators + piece)
        elif start := BINDING.match(piece):
            names = tuple(re.findall(r"\w+", start[1] or start[2] or start[3]))
            found.append(Statement((decorators + piece).rstrip(), "broken", names))
        decorators = ""
    return found


def nodes_in(source: str) -> Iterator[ast.AST]:
    """Yield every part of a cell that can be read, inside its functions too."""
    for statement in split_cell(source):
        if tree := parse(statement.text):
            yield from ast.walk(tree)


def without_magics(source: str) -> str:
    """Return a cell as plain Python. Code under `%%time` and its like stays as code."""
    from IPython.core.inputtransformer2 import TransformerManager

    with warnings.catch_warnings(action="ignore"):
        try:
            return TransformerManager().transform_cell(PYTHON_MAGIC.sub("", source))
        except (*UNREADABLE, RuntimeError):
            return source


def statements_of(tree: ast.Module, source: str) -> Iterator[Statement]:
    """Yield the statements of a tree that was parsed from `source`."""
    lines = source.encode().split(b"\n")  # the parser counts columns in bytes
    previous_end = 0
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from imports(node)
        else:
            yield from described(node, text_of(node, lines, previous_end))
        previous_end = node.end_lineno or 0


def text_of(node: ast.stmt, lines: list[bytes], previous_end: int) -> str:
    """Return a statement's text, with its decorators and the comments above and beside it."""
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
    while first > previous_end and lines[first - 1].startswith(b"#"):
        first -= 1
    own = lines[first : node.end_lineno]
    if own[-1][node.end_col_offset :].lstrip().startswith(b";"):
        own[-1] = own[-1][: node.end_col_offset]
    own[0] = own[0][node.col_offset :]
    return b"\n".join(own).decode().rstrip()


def imports(node: ast.Import | ast.ImportFrom) -> Iterator[Statement]:
    """Yield a statement for each imported name, so that an answer takes only those it uses."""
    start = f"from {'.' * node.level}{node.module} " if isinstance(node, ast.ImportFrom) else ""
    for alias in node.names:
        name = alias.asname or alias.name.partition(".")[0]
        text = f"{start}import {ast.unparse(alias)}"
        if alias.name == "my_answers":
            yield Statement(text, "borrowed", (name,), lends="my_answers")
        else:
            yield Statement(text, "import", (name,))


def described(node: ast.stmt, text: str) -> Iterator[Statement]:
    """Yield the `Statement` for a node, or one for each name if it borrows several answers."""
    parts = list(at_top_level(node))
    binds = tuple(dict.fromkeys(name for part in parts for name in bound_by(part)))
    changes = tuple(name for part in parts for name in changed_by(part))
    checks = tuple(pair for part in parts for pair in checked_by(part))
    statement = Statement(text, kind_of(node), binds, changes=changes, checks=in_turn(node, checks))
    if statement.runs_a_file or statement.code.startswith("sys.path"):
        yield replace(statement, kind="import", binds=("*",), changes=())
    elif isinstance(node, ast.Assign) and len(lent := lent_by(node.value)) == len(binds) > 0:
        for name, exercise in zip(binds, lent, strict=True):
            yield replace(statement, kind="borrowed", binds=(name,), lends=exercise)
    else:
        yield statement


def checked_by(node: ast.AST) -> list[tuple[str, str]]:
    """Return the exercise in a call of `check`, and the code of its first argument."""
    match node:
        case ast.Call(func=ast.Name(id="check") | ast.Attribute(attr="check")):
            by_keyword = sorted(node.keywords, key=lambda keyword: keyword.arg == "name")
            match [*node.args, *(keyword.value for keyword in by_keyword)]:
                case [ast.Name(id=exercise) | ast.Attribute(attr=exercise) as answer]:
                    return [(exercise, ast.unparse(answer))]
                case [answer, ast.Constant(value=str(exercise))]:
                    with suppress(*UNREADABLE):
                        return [(exercise, ast.unparse(answer))]
    return []


def in_turn(node: ast.stmt, checks: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    """Spell out the checks in a loop: `for f in (first, second): check(f, "cost")` checks both."""
    match node:
        case ast.For(target=ast.Name(id=each), iter=ast.Tuple(elts=items) | ast.List(elts=items)):
            looped = [exercise for exercise, checked in checks if checked == each]
            checks = tuple(pair for pair in checks if pair[1] != each)
            checks += tuple((exercise, ast.unparse(item)) for exercise in looped for item in items)
    return checks


def lent_by(value: ast.expr) -> list[str]:
    """Return the exercises that a value takes from `my_answers()`.

    The whole of it counts as "mine".
    """
    match value:
        case ast.Call(func=ast.Name(id="my_answers") | ast.Attribute(attr="my_answers")):
            return ["mine"]
        case ast.Call(func=ast.Attribute(attr="use"), args=names):
            return [str(name.value) for name in names if isinstance(name, ast.Constant)]
        case ast.Attribute(value=owner, attr=name):
            is_mine = getattr(owner, "id", None) == "mine" or lent_by(owner) == ["mine"]
            return [name] if is_mine else []
        case ast.Tuple(elts=values):
            return [name for each in values for name in lent_by(each)]
    return []


def kind_of(node: ast.stmt) -> Kind:
    """Return the kind of a statement that neither imports nor borrows."""
    match node:
        case ast.FunctionDef() if defines_a_stub(node):
            return "stub"
        case ast.FunctionDef() | ast.ClassDef():
            return "definition"
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            if isinstance(value, ast.Constant) and is_stub(value.value):
                return "stub"
            if isinstance(value, ast.Lambda):
                return "definition"
            stores = [p for p in ast.walk(node) if isinstance(getattr(p, "ctx", 0), ast.Store)]
            plain = all(isinstance(part, ast.Name | ast.Tuple | ast.List) for part in stores)
            if plain and all(isinstance(part, CONSTANT) for part in ast.walk(value)):
                return "constant"
    return "computed"


def defines_a_stub(node: ast.FunctionDef) -> bool:
    """Return whether a node defines a stub, by the rule that `check` uses.

    That rule reads compiled code, and compiling runs nothing.
    """
    with warnings.catch_warnings(action="ignore"), suppress(*UNREADABLE):
        module = compile(ast.Module([node], []), "", "exec", dont_inherit=True)
        return is_stub([part for part in module.co_consts if inspect.iscode(part)][-1])
    return False
