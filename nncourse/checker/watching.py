"""Watch a function as it runs, by rewriting it to call a watcher at chosen places.

If the watcher wants the statement `h = g(z)`, and the expression `g(z)` in it, they become:

    watcher_.at_start(0)
    h = watcher_.at_value(1, g(z))
    watcher_.at_end(0)

The numbers stand for the original nodes of the syntax tree, which is left as it was. Whoever runs
the new tree must let it see the watcher under the name `WATCHER`.
"""

import ast
import sys
from types import FrameType
from typing import Any

WATCHER = "watcher_"


class Watcher:
    """A subclass says which nodes it `wants`, and overrides `before`, `after` or `value`."""

    def __init__(self) -> None:
        self.places: list[Any] = []

    def wants(self, node: ast.AST) -> bool:
        """Return whether to watch this statement or expression."""
        raise NotImplementedError

    def before(self, statement: ast.stmt, frame: FrameType) -> None:
        """Hear that a statement is about to run."""

    def after(self, statement: ast.stmt, frame: FrameType) -> None:
        """Hear that a statement has set its variables, which a `for` does in every round."""

    def value(self, expression: ast.expr, value: Any, frame: FrameType) -> Any:
        """Hear what an expression gave, and return the value that the function goes on with."""
        return value

    def at_start(self, place: int) -> None:
        self.before(self.places[place], sys._getframe(1))

    def at_end(self, place: int) -> None:
        self.after(self.places[place], sys._getframe(1))

    def at_value(self, place: int, value: Any) -> Any:
        return self.value(self.places[place], value, sys._getframe(1))

    def hook(self, name: str, node: Any, *more: ast.expr) -> ast.Call:
        """Build a call of one of the three methods above, on the line of the node it reports."""
        self.places.append(node)
        method = ast.Attribute(ast.Name(WATCHER, ast.Load()), name, ast.Load())
        call = ast.Call(method, [ast.Constant(len(self.places) - 1), *more], [])
        for new in (call, method, method.value, call.args[0]):
            ast.copy_location(new, node)
        return call

    def rewritten(self, node: Any) -> Any:
        """Return a copy of a syntax tree, with hooks at the places that are wanted."""
        if isinstance(node, list):
            if node and isinstance(node[0], ast.stmt):
                return [new for statement in node for new in self.with_hooks(statement)]
            return [self.rewritten(item) for item in node]
        if not isinstance(node, ast.AST):
            return node
        fields = {name: self.rewritten(field) for name, field in ast.iter_fields(node)}
        copy: Any = ast.copy_location(type(node)(**fields), node)
        if isinstance(node, ast.expr) and self.wants(node):
            return self.hook("at_value", node, copy)
        return copy

    def with_hooks(self, statement: ast.stmt) -> list[ast.stmt]:
        if not self.wants(statement):
            return [self.rewritten(statement)]
        copy = self.rewritten(statement)
        start = ast.copy_location(ast.Expr(self.hook("at_start", statement)), statement)
        end = ast.copy_location(ast.Expr(self.hook("at_end", statement)), statement)
        if isinstance(statement, ast.For):
            copy.body.insert(0, end)
        return [start, copy] if hasattr(statement, "body") else [start, copy, end]
