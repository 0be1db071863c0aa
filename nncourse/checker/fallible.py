"""Run a worked solution with mistakes in it.

The solution is watched, and the value of each step may be changed as it appears. The steps are:

- the solution's parameters and variables;
- `result`, the value that it returns;
- the expressions that the exercise names in `steps`. With `steps={"errors": "h - y"}`, the solution
  runs as if it said `(errors := h - y)`, and the learner who reads it sees only `h - y`;
- the steps of each exercise that it calls. Where it calls `nc.feedforward`, that exercise's worked
  solution runs instead, and the value that comes back is the step `feedforward`.
"""

import ast
import re
import threading
from collections import defaultdict
from collections.abc import Mapping
from types import FrameType
from typing import Any

from nncourse.checker.mistakes import Step, Variables, Variation, any_factor, context
from nncourse.checker.source import Function
from nncourse.checker.watching import Watcher

Expressions = Mapping[str, str]  # the name of a step -> its code, in which `...` matches anything
FETCH = re.compile(r"[A-Za-z_]\w*(\[l\])?")  # such as `X` or `thetas[l]`


def layer_of(variables: Variables, otherwise: int | None) -> int | None:
    """Tell the layer from the variable `l`, or else from the place of `theta` in `thetas`."""
    if isinstance(variables.get("l"), int):
        return variables["l"]
    thetas, theta = variables.get("thetas", ()), variables.get("theta")
    return next((l for l, matrix in enumerate(thetas) if matrix is theta), otherwise)


def matches(pattern: Any, code: Any) -> bool:
    """Return whether two syntax trees are alike. In the pattern, `...` matches any expression."""
    if isinstance(pattern, ast.Constant) and pattern.value is ...:
        return True
    if type(pattern) is not type(code):
        return False
    if isinstance(pattern, ast.AST):
        return all(matches(part, getattr(code, name)) for name, part in ast.iter_fields(pattern))
    if isinstance(pattern, list):
        return len(pattern) == len(code) and all(map(matches, pattern, code))
    return bool(pattern == code)


class StepFinder(ast.NodeTransformer):
    """This gives each step of a function an expression to watch, and lists those in `steps`.

    A watcher can change only the value of an expression. So `x = x` is put after each line that
    sets a variable, and the `x` on its right is the step.
    """

    def __init__(self, returned: list[str], expressions: Expressions) -> None:
        self.returned = returned  # the names of the step that a `return` takes
        self.patterns = {n: ast.parse(code, mode="eval").body for n, code in expressions.items()}
        self.steps: dict[ast.AST, list[str]] = defaultdict(list)  # the names of each

    def after_setting(self, names: list[str]) -> list[ast.stmt]:
        """Return `x = x` for each variable, unless its name is given to an expression instead."""
        lines: list[Any] = [
            ast.parse(f"{n} = {n}").body[0] for n in names if n not in self.patterns
        ]
        for line in lines:
            self.steps[line.value].append(line.value.id)
        return lines

    def visit(self, node: ast.AST) -> Any:
        if isinstance(getattr(node, "ctx", None), ast.Store):
            return node  # the `W` in `W[0] = 0` is being written, and is not yet a step
        names = [name for name, pattern in self.patterns.items() if matches(pattern, node)]
        new = super().visit(node)
        for name in names:
            self.steps[new].append(name)
            new = ast.NamedExpr(ast.Name(name, ast.Store()), new)
        return new

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        target = node.targets[0]
        pairs = [(target, node.value)]
        if isinstance(target, ast.Tuple):
            values = getattr(node.value, "elts", [target] * len(target.elts))
            pairs = list(zip(target.elts, values, strict=False))
        # `A = As[l]` only fetches a value, which has had its change already.
        computed = [name for name, value in pairs if not FETCH.fullmatch(ast.unparse(value))]
        self.generic_visit(node)
        return [node, *self.after_setting([n.id for n in computed if isinstance(n, ast.Name)])]

    def visit_AugAssign(self, node: ast.AugAssign | ast.AnnAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        names = [node.target.id] if isinstance(node.target, ast.Name) and node.value else []
        return [node, *self.after_setting(names)]

    visit_AnnAssign = visit_AugAssign

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        return node  # what a nested function returns is not the result

    def visit_Return(self, node: ast.Return) -> ast.stmt:
        node.value = self.visit(node.value) if node.value else ast.Constant(None)
        self.steps[node.value] += self.returned
        return node


class Fallible(Watcher):
    """A worked solution that can be run with mistakes in it.

    `others` are the solutions that it may call. `expressions` has the `steps` of each solution,
    this one included, under the solution's name.
    """

    def __init__(
        self,
        worked: Function,
        others: Mapping[str, Function],
        expressions: Mapping[str, Expressions],
    ) -> None:
        super().__init__()
        self.expressions = expressions
        self.steps: dict[ast.AST, list[str]] = {}
        self.now = threading.local()  # the present run; a widget has one in its own thread
        self.function = self.watched_copy(worked, others)

    def prepare(self, tree: ast.FunctionDef, outermost: bool) -> None:
        named = self.expressions.get(tree.name, {})
        finder = StepFinder([tree.name, "result"] if outermost else [tree.name], named)
        finder.generic_visit(tree)
        if missing := set(named).difference(*finder.steps.values()):
            code = named[min(missing)]
            raise ValueError(f"The solution of {tree.name} does not compute `{code}`.")
        if outermost:
            tree.body[:0] = finder.after_setting([argument.arg for argument in tree.args.args])
        self.steps |= finder.steps

    def wants(self, node: ast.AST) -> bool:
        return node in self.steps

    def value(self, expression: ast.expr, value: Any, frame: FrameType) -> Any:
        for name in self.steps[expression]:
            value = self.changed(name, value, frame)
        return value

    def changed(self, name: str, value: Any, frame: FrameType) -> Any:
        """Return the value of a step, as the mistakes of the present run change it."""
        now = self.now
        if now.by_layer:
            now.layer = layer_of(frame.f_locals, now.layer)
        if now.taken is not None:
            now.taken.append(Step(name, now.layer, dict(frame.f_locals)))
        for _, changes, layer, everywhere in now.variation.forms:
            if name in changes and (layer in (None, now.layer) or name in everywhere):
                if changes[name] is any_factor:
                    value = now.variation.factor * value
                elif (more := context(changes[name], frame.f_locals)) is not None:
                    value = changes[name](value, *more)
        return value

    def varied(self, variation: Variation, taken: list[Step] | None = None) -> Function:
        """Return the function that makes these mistakes. It adds its steps to `taken`."""
        if variation.forms and (version := variation.forms[0].mistake.version):
            return version
        by_layer = taken is not None or any(form.layer is not None for form in variation.forms)

        def function(*args: Any) -> Any:
            vars(self.now).update(variation=variation, taken=taken, layer=None, by_layer=by_layer)
            return self.function(*args)

        return function
