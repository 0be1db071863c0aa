"""Small questions about syntax trees."""

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple


class Slot(NamedTuple):
    """A place in a tree: `holder[key]` is `node`, and assigning to it edits the tree."""

    node: Any
    holder: Any  # a list of nodes, or the attributes of one
    key: Any
    within: tuple[ast.AST, ...] = ()  # the nodes around it, from its statement inwards


def nodes_of(tree: ast.AST) -> list[Any]:
    """Return a tree's nodes, as `ast.walk` does, but faster. Every edit that is tried needs it."""
    nodes = [tree]
    for node in nodes:  # which grows as it goes
        for field in node._fields:
            content = getattr(node, field, None)
            if isinstance(content, ast.AST):
                nodes.append(content)
            elif isinstance(content, list):
                nodes += [child for child in content if isinstance(child, ast.AST)]
    return nodes


def blocks(tree: ast.AST) -> Iterator[tuple[ast.AST, list[ast.stmt]]]:
    """Yield each list of statements in a tree, with the statement that owns it."""
    for field in ("body", "orelse", "finalbody", "handlers"):
        if block := getattr(tree, field, None):
            if field != "handlers":
                yield tree, block
            for statement in block:
                yield from blocks(statement)


def statements(tree: ast.AST) -> list[ast.stmt]:
    """Return all the statements inside a function or a loop, at any depth."""
    return [statement for _, block in blocks(tree) for statement in block]


def slots(node: ast.AST, within: tuple[ast.AST, ...] = ()) -> Iterator[Slot]:
    """Yield the place of each expression in a statement, leaving out the blocks that it owns."""
    within = (*within, node)
    for name, content in ast.iter_fields(node):
        holder = content if isinstance(content, list) else vars(node)
        for key, child in enumerate(content) if holder is content else [(name, content)]:
            if isinstance(child, ast.expr):
                yield Slot(child, holder, key, within)
            if isinstance(child, ast.expr | ast.keyword | ast.comprehension):
                yield from slots(child, within)


def right_side(statement: ast.stmt) -> ast.expr | None:
    """Return the value that a statement assigns, returns, tests or loops over."""
    for field in ("value", "test", "iter"):
        if expression := getattr(statement, field, None):
            return expression
    return None


def names_in(tree: ast.AST) -> set[str]:
    """Return the variables that any part of a tree reads."""
    names = (node for node in nodes_of(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def read_by(statement: ast.stmt) -> set[str]:
    """Return the variables that a statement reads, leaving out the blocks that it owns."""
    if isinstance(statement, ast.If | ast.While | ast.For):
        return names_in(right_side(statement) or statement)
    if isinstance(statement, ast.AugAssign):
        return names_in(statement) | set(set_by(statement))
    return names_in(statement)


def targets_of(statement: ast.stmt) -> list[ast.expr]:
    """Return what stands to the left of a statement's `=`, or after its `for`."""
    if isinstance(statement, ast.AugAssign | ast.AnnAssign | ast.For):
        return [statement.target]
    return list(getattr(statement, "targets", []))


def set_by(statement: ast.stmt) -> list[str]:
    """Return the variables that a statement sets. Both `A[0] = 1` and `A.append(1)` set `A`."""
    waiting, names = targets_of(statement), []
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(owner))):
            waiting = [owner]
    while waiting:
        match waiting.pop(0):
            case ast.Name(name):
                names.append(name)
            case ast.Subscript(inner) | ast.Attribute(inner) | ast.Starred(inner):
                waiting.append(inner)
            case ast.Tuple(parts) | ast.List(parts):
                waiting += parts
    return names


def computes(statement: ast.stmt) -> bool:
    """Return whether code works something out, and does not merely fetch or rename a value."""
    value = getattr(statement, "value", None)
    kinds = (ast.BinOp, ast.Call, ast.Slice, ast.Compare)
    return value is not None and any(isinstance(node, kinds) for node in ast.walk(value))


def parsed(code: str, place: ast.AST) -> Any:
    """Parse one statement, and number it as if it stood at `place`."""
    statement = ast.parse(code).body[0]
    position = {name: getattr(place, name) for name in place._attributes}
    for node in nodes_of(statement):
        if node._attributes:  # operators have no position
            vars(node).update(position)
    return statement


def text(node: ast.AST) -> str:
    """Return the source of an expression, in brackets if it could need them inside another."""
    if isinstance(node, ast.Name):
        return node.id
    plain = isinstance(node, ast.Call | ast.Attribute | ast.Subscript | ast.Constant)
    return ast.unparse(node) if plain else f"({ast.unparse(node)})"
