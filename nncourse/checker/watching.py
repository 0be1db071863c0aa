"""Watch a function as it runs, by rewriting it to call a watcher at chosen places.

If the watcher wants the statement `h = g(z)`, and the expression `g(z)` in it, they become:

    watcher_.at_start(0)
    h = watcher_.at_value(1, g(z))
    watcher_.at_end(0)

The numbers stand for the original nodes of the syntax tree, which is left as it was.

`watched_copy` does all this for a worked solution. A learner's functions are changed in place, so
there the caller installs the `rewritten` tree, and lets it see the watcher as `WATCHER`.
"""

import ast
import sys
from collections.abc import Mapping
from types import FrameType, SimpleNamespace
from typing import Any

import nncourse as nc
from nncourse.checker import source
from nncourse.checker.source import Function

WATCHER = "watcher_"


class Watcher:
    """A subclass says which nodes it `wants`, and overrides `before`, `after` or `value`."""

    def __init__(self) -> None:
        self.places: list[Any] = []

    def wants(self, node: ast.AST) -> bool:
        """Return whether to watch this statement or expression."""
        raise NotImplementedError

    def prepare(self, tree: ast.FunctionDef, outermost: bool) -> None:
        """Change the tree of a `watched_copy`, or of a function that it calls, before the hooks."""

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
        """Return a copy of a statement, between the hooks for its start and end if it is wanted."""
        if not self.wants(statement):
            return [self.rewritten(statement)]
        copy = self.rewritten(statement)
        start = ast.copy_location(ast.Expr(self.hook("at_start", statement)), statement)
        end = ast.copy_location(ast.Expr(self.hook("at_end", statement)), statement)
        if isinstance(statement, ast.For):
            copy.body.insert(0, end)
        return [start, copy] if hasattr(statement, "body") else [start, copy, end]

    def watched_copy(
        self, function: Function, others: Mapping[str, Function], outermost: bool = True
    ) -> Function:
        """Return a copy of a function that reports to this watcher, or itself if it has no source.

        Where it calls one of the `others`, by name or as `nc.name`, that is watched too.
        """
        if (tree := source.tree_of(function)) is None:
            return function
        calls = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
        called = {ast.unparse(callee).removeprefix("nc.") for callee in calls} - {tree.name}
        copies = {
            name: self.watched_copy(other, others, outermost=False)
            for name, other in others.items()
            if name in called
        }
        names = source.namespace(function)
        names |= {name: copies[name] for name in copies if names.get(name) is others[name]}
        names |= {WATCHER: self, "nc": SimpleNamespace(**vars(nc) | copies)}
        source.undress(tree)
        self.prepare(tree, outermost)
        tree.body = self.rewritten(tree.body)
        exec(compile(ast.unparse(tree), "<worked>", "exec", dont_inherit=True), names)
        return names[tree.name]
