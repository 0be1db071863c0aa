"""Which of a notebook's variables a statement binds, changes and reads."""

import ast
import symtable
from collections.abc import Iterator

FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def at_top_level(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the parts of a node, except the insides of functions, classes and comprehensions."""
    waiting = [node]
    while waiting:
        yield (part := waiting.pop())
        if not hasattr(part, "generators") and not isinstance(part, FUNCTIONS | ast.ClassDef):
            waiting += reversed(list(ast.iter_child_nodes(part)))


def bound_by(node: ast.AST) -> list[str]:
    """Return the name that this one node sets, in a list that is empty if it sets none."""
    match node:
        case ast.Name(id=name, ctx=ast.Store()):
            return [name]
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.alias(name=name, asname=other):
            return [other or name.partition(".")[0]]
    return []


def changed_by(node: ast.AST) -> list[str]:
    """Return the variable that is changed by code such as `sizes[0] = 3` or `sizes.append(3)`."""
    match node:
        case ast.Subscript(value=owner, ctx=ast.Store()):
            pass
        case ast.Attribute(value=owner, ctx=ast.Store()):
            pass
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner))):
            pass
        case _:
            return []
    while isinstance(owner, ast.Subscript | ast.Attribute):
        owner = owner.value
    return [owner.id] if isinstance(owner, ast.Name) else []


def global_names(table: symtable.SymbolTable) -> Iterator[str]:
    """Yield the global names that a scope reads, or any scope inside it."""
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for child in table.get_children():
        yield from global_names(child)


def mentions_in_order(node: ast.AST) -> Iterator[tuple[str, bool]]:
    """Yield each name as Python comes to it, and whether it is set there or only read."""
    parts = list(ast.iter_child_nodes(node))
    match node:
        case ast.Name(id=name, ctx=context):
            yield name, isinstance(context, ast.Store)
        case ast.AugAssign(target=ast.Name(id=name)):
            yield name, False
        case ast.Assign(value=first) | ast.For(iter=first) | ast.NamedExpr(value=first):
            parts = [first, *(part for part in parts if part is not first)]
    if hasattr(node, "generators") or isinstance(node, FUNCTIONS | ast.ClassDef):
        table = symtable.symtable(ast.unparse(node), "", "exec")
        yield from ((name, False) for name in global_names(table))
    else:
        for part in parts:
            yield from mentions_in_order(part)


def read_by(node: ast.stmt) -> set[str]:
    """Return the names whose earlier values a node reads.

    A loop's own variables are not among them.
    """
    set_first: dict[str, bool] = {}
    for name, is_set in mentions_in_order(node):
        set_first.setdefault(name, is_set)
    names = {name for name in set_first if not set_first[name]}
    if isinstance(node, ast.If):  # it may leave the variables that it sets as they were
        names.update(name for part in at_top_level(node) for name in bound_by(part))
    return names


def read_at_once(node: ast.AST) -> Iterator[str]:
    """Yield the names that a definition reads as it is made, as in its defaults and decorators."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield node.id
    parts = list(ast.iter_child_nodes(node))
    if isinstance(node, FUNCTIONS):
        parts = [node.args, *getattr(node, "decorator_list", [])]
    for part in parts:
        yield from read_at_once(part)
