"""Put answers from several notebooks into one namespace, where their helpers may share names."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from nncourse.answers.saved import Answer
from nncourse.answers.statements import NAME, Statement, parse, split_cell

Names = dict[str, tuple[str, ...]]  # the code that gives each name its meaning; () reserves a name


def merge(answer: Answer, statements: list[Statement], names: Names) -> list[Statement]:
    """Return those of an answer's statements that `names` lacks, and add them to it.

    A helper whose name means something else there gets a number: `g` becomes `g_2`.
    """
    clashes: Counter[str] = Counter()
    if answer.variable == answer.name:
        names.pop(answer.name, None)
    while True:  # renaming a helper changes those that call it, which may then clash too
        numbered = {name: f"{name}_{count + 1}" for name, count in clashes.items()}
        own = [renamed(statement, numbered) for statement in statements]
        new = meanings(own)
        taken = [
            name
            for name in meanings(statements)
            if (now := numbered.get(name, name)) in new and names.get(now, new[now]) != new[now]
        ]
        if not taken:
            break
        clashes.update(taken)
    lacking = [s for s in own if not all(name in names for name in defined_names(s))]
    if answer.variable != answer.name:
        lacking += split_cell(f"{answer.name} = {numbered.get(answer.variable, answer.variable)}")
    names |= meanings(lacking)
    return lacking


def defined_names(statement: Statement) -> tuple[str, ...]:
    """Return the names that a statement defines.

    `import a.b` and `import *` never clash, and go by their text.
    """
    if re.fullmatch(r"import \w+(\.\w+)+|from .* import \*", statement.text):
        return (statement.text,)
    return statement.binds or statement.changes


def meanings(statements: list[Statement]) -> Names:
    """Return the code that gives each name its meaning in these statements."""
    names: Names = {}
    for statement in statements:
        for name in defined_names(statement):
            names[name] = (*names.get(name, ()), statement.code)
    return names


def reserved(names: Iterable[str]) -> Names:
    """Reserve these names and Python's own, since other code there means the real `max`."""
    return dict.fromkeys([*dir(builtins), *names], ())


def mentions(node: ast.AST, name: str, member: bool = False) -> Iterator[tuple[int, int, str]]:
    """Yield the row, the column and the name of each place where a global name is written.

    Parameters and methods are left out, since their callers use those names.
    """
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Name(id=n) | ast.FunctionDef(name=n) | ast.ClassDef(name=n):
            if n == name and not member:
                yield node.lineno - 1, node.col_offset, name
    match node:
        case ast.FunctionDef(args=args) | ast.Lambda(args=args):
            if any(isinstance(part, ast.arg) and part.arg == name for part in ast.walk(args)):
                children = [args]  # for its defaults
    for child in children:
        is_method = isinstance(node, ast.ClassDef) and isinstance(child, ast.FunctionDef)
        yield from mentions(child, name, is_method)


def renamed(statement: Statement, new: dict[str, str]) -> Statement:
    """Return a statement in which each global name that is a key of `new` is replaced."""
    new = {old: new[old] for old in (*statement.binds, *statement.needs) if old in new}
    if new and statement.kind == "broken":
        return split_cell(NAME.sub(lambda name: new.get(name[0], name[0]), statement.text))[0]
    if not new or (tree := parse(statement.text)) is None:
        return statement
    if statement.kind == "import":
        return split_cell(f"{statement.text.partition(' as ')[0]} as {new[statement.binds[0]]}")[0]
    places = [place for old in new for place in mentions(tree, old)]
    lines = statement.text.encode().split(b"\n")
    for row, column, old in sorted(places, reverse=True):
        rest = re.sub(rf"\b{old}\b", new[old], lines[row][column:].decode(), count=1)
        lines[row] = lines[row][:column] + rest.encode()
    return split_cell(b"\n".join(lines).decode())[0]
