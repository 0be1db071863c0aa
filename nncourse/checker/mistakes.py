"""A mistake is a change to one step of the worked solution, so no computation is written twice.

The solution's source is rewritten so that the value of every step passes through a hook, which
may change it. The steps are:

- the solution's parameters and variables;
- `result`, the value that it returns;
- the expressions that the exercise names in `steps`. With `steps={"errors": "h - y"}`, the solution
  runs as if it said `(errors := h - y)`, and the learner who reads it sees only `h - y`;
- the steps of each exercise that it calls. Where it calls `nc.feedforward`, that exercise's worked
  solution runs instead, and the value that comes back is the step `feedforward`.
"""

from __future__ import annotations

import ast
import inspect
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import product
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple

import nncourse as nc
from nncourse.checker import source
from nncourse.checker.source import Function

Change = Callable[..., Any]  # (the right value, *the solution's variables by name) -> a wrong one
Variables = Mapping[str, Any]
Expressions = Mapping[str, str]  # the name of a step -> its code, in which `...` matches anything
FETCH = re.compile(r"[A-Za-z_]\w*(\[l\])?")  # such as `X` or `thetas[l]`


def keep(value: Any) -> Any:
    """Leave the step as it is. Among alternatives, this makes a change optional."""
    return value


def negate(value: Any) -> Any:
    return -value


def any_factor(value: Any) -> Any:
    """Mark a step that may be off by any factor. The diagnosis finds the factor that fits."""
    return value


class Mistake:
    """A wrong way to do an exercise, and what to tell a learner whose numbers match it.

    Give a whole wrong `version` of the function, or keywords that each name a step and give the
    change to it, or a list of alternative changes. A change takes the right value, and then any of
    the solution's variables by name (`H` also finds `h`). `layers` says whether the mistake is made
    in all layers, in one, or either. A `title` enters a mistake of backprop in the bug hunt.

    Different code can give the same numbers, so the explanation should state what the numbers
    show, and name every likely way to get them.
    """

    def __init__(
        self,
        name: str | None,
        explanation: str,
        version: Function | None = None,
        *,
        title: str = "",
        layers: Literal["all", "one", "either"] = "either",
        **changes: Change | list[Change],
    ) -> None:
        if callable(version) == bool(changes):
            raise ValueError(f"Give either a wrong function or changed steps for: {explanation}")
        self.name, self.explanation, self.title, self.layers = name, explanation, title, layers
        self.version = version
        self.changes = {step: c if isinstance(c, list) else [c] for step, c in changes.items()}

    def forms(self, steps: list[Step]) -> Iterator[Form]:
        """Yield every way to make this mistake in a solution that takes these steps.

        Exercises share mistakes, so not every change fits every solution. The first step that the
        mistake names must fit. The others are left out where they do not.
        """
        if self.version:
            yield Form(self, {}, None)
            return
        first, *others = (
            [(name, change) for change in alternatives if layers_with(name, change, steps)]
            for name, alternatives in self.changes.items()
        )
        for changes in product(first, *filter(None, others)):
            if self.layers != "one":
                yield Form(self, dict(changes), None)
            layers = [l for l in layers_with(*changes[0], steps) if l is not None]
            if self.layers != "all" and len(layers) > 1:
                for layer in layers:
                    elsewhere = (n for n, c in changes if layer not in layers_with(n, c, steps))
                    yield Form(self, dict(changes), layer, frozenset(elsewhere))


class Form(NamedTuple):
    """One way of making a mistake: a single change to each of its steps."""

    mistake: Mistake
    changes: dict[str, Change]
    layer: int | None  # None means all of them
    everywhere: frozenset[str] = frozenset()  # steps that this layer lacks, changed in all layers

    @property
    def free(self) -> bool:
        """Return whether the form has a factor that is still to be found."""
        return any_factor in self.changes.values()

    def excludes(self, other: Form) -> bool:
        """Return whether no answer can have both forms.

        That is so if they are one mistake, or if one is a whole function.
        """
        a, b = self.mistake, other.mistake
        same_name = a.name is not None and a.name == b.name
        return a is b or same_name or bool(a.version or b.version)


class Variation(NamedTuple):
    """The mistakes to make in one run of the worked solution, and the value for `any_factor`."""

    forms: tuple[Form, ...] = ()
    factor: float = 1.0


class Step(NamedTuple):
    """A step that the worked solution took, with the variables that it had by then."""

    name: str
    layer: int | None
    variables: Variables


@cache
def wanted(change: Change) -> list[str]:
    """Return the names of the variables that a change asks for, after the step's own value."""
    parameters = list(inspect.signature(change).parameters.values())[1:]
    return [p.name for p in parameters if p.default is p.empty]


def context(change: Change, variables: Variables) -> list[Any] | None:
    """Return the variables that a change asks for, or None if some are not among these."""
    names = [name if name in variables else name.lower() for name in wanted(change)]
    return [variables[n] for n in names] if all(n in variables for n in names) else None


def layers_with(name: str, change: Change, steps: list[Step]) -> list[int | None]:
    """Return the layers in which this change can be made to the step of this name."""
    fitting = (s for s in steps if s.name == name and context(change, s.variables) is not None)
    return list(dict.fromkeys(step.layer for step in fitting))


def layer_of(variables: Variables, otherwise: int | None) -> int | None:
    """Tell the layer from the variable `l`, or else from the place of `theta` in `thetas`."""
    if isinstance(variables.get("l"), int):
        return variables["l"]
    thetas, theta = variables.get("thetas", ()), variables.get("theta")
    return next((l for l, matrix in enumerate(thetas) if matrix is theta), otherwise)


def matches(pattern: Any, code: Any) -> bool:
    """Return whether two syntax trees are the same, where `...` in the pattern matches any
    expression.
    """
    if isinstance(pattern, ast.Constant) and pattern.value is ...:
        return True
    if type(pattern) is not type(code):
        return False
    if isinstance(pattern, ast.AST):
        return all(matches(part, getattr(code, name)) for name, part in ast.iter_fields(pattern))
    if isinstance(pattern, list):
        return len(pattern) == len(code) and all(map(matches, pattern, code))
    return bool(pattern == code)


def hooked(name: str, value: ast.expr) -> ast.expr:
    """Return the code `step_(name, value, locals())`."""
    variables = ast.Call(ast.Name("locals"), [], [])
    return ast.Call(ast.Name("step_"), [ast.Constant(name), value, variables], [])


class Hooks(ast.NodeTransformer):
    """This rewrites a function so that the value of each step passes through `step_`."""

    def __init__(self, returned: list[str], expressions: Expressions) -> None:
        self.returned = returned  # the names of the step that a `return` takes
        self.patterns = {n: ast.parse(code, mode="eval").body for n, code in expressions.items()}
        self.unmatched = set(expressions)

    def after_setting(self, names: list[str]) -> list[ast.stmt]:
        """Return a hook for each variable, unless its name is given to an expression instead."""
        lines = [f"{n} = step_({n!r}, {n}, locals())" for n in names if n not in self.patterns]
        return ast.parse("\n".join(lines)).body

    def visit(self, node: ast.AST) -> Any:
        if isinstance(getattr(node, "ctx", None), ast.Store):
            return node  # the `W` in `W[0] = 0` is being written, and is not yet a step
        names = [name for name, pattern in self.patterns.items() if matches(pattern, node)]
        self.unmatched -= set(names)
        new = super().visit(node)
        for name in names:
            new = ast.NamedExpr(ast.Name(name), hooked(name, new))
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
        value = self.visit(node.value) if node.value else ast.Constant(None)
        for name in self.returned:
            value = hooked(name, value)
        return ast.Return(value)


def instrumented(
    worked: Function,
    others: Mapping[str, Function],
    rewrite: Callable[[ast.FunctionDef, bool], None],
    hooks: dict[str, Any],
    outermost: bool = True,
) -> Function:
    """Return a copy of a worked solution whose syntax tree has been changed by `rewrite`.

    The new code can call `hooks` by name. Those of the `others` that it calls are rewritten too.
    """
    if (tree := source.tree_of(worked)) is None:
        return worked
    calls = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
    called = {ast.unparse(function).removeprefix("nc.") for function in calls} - {tree.name}
    inner = {
        name: instrumented(other, others, rewrite, hooks, outermost=False)
        for name, other in others.items()
        if name in called
    }
    names = source.namespace(worked)
    names |= {name: inner[name] for name in inner if names.get(name) is others[name]}
    names |= hooks | {"nc": SimpleNamespace(**vars(nc) | inner)}
    source.undress(tree)
    rewrite(tree, outermost)
    exec(compile(ast.unparse(tree), "<worked>", "exec", dont_inherit=True), names)
    return names[tree.name]


class Fallible:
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
        def add_hooks(tree: ast.FunctionDef, outermost: bool) -> None:
            named = expressions.get(tree.name, {})
            hooks = Hooks([tree.name, "result"] if outermost else [tree.name], named)
            hooks.generic_visit(tree)
            if hooks.unmatched:
                missing = named[min(hooks.unmatched)]
                raise ValueError(f"The solution of {tree.name} does not compute `{missing}`.")
            if outermost:
                tree.body[:0] = hooks.after_setting([a.arg for a in tree.args.args])

        self.now = threading.local()  # the present run; a widget has one in its own thread
        self.stepped = instrumented(worked, others, add_hooks, {"step_": self.step})

    def step(self, name: str, value: Any, variables: Variables) -> Any:
        """Return the value of a step, as the mistakes of the present run change it."""
        now = self.now
        if now.by_layer:
            now.layer = layer_of(variables, now.layer)
        if now.taken is not None:
            now.taken.append(Step(name, now.layer, dict(variables)))
        for _, changes, layer, everywhere in now.variation.forms:
            if name in changes and (layer in (None, now.layer) or name in everywhere):
                if changes[name] is any_factor:
                    value = now.variation.factor * value
                elif (more := context(changes[name], variables)) is not None:
                    value = changes[name](value, *more)
        return value

    def varied(self, variation: Variation, taken: list[Step] | None = None) -> Function:
        """Return the function that makes these mistakes. It adds its steps to `taken`."""
        if variation.forms and (version := variation.forms[0].mistake.version):
            return version
        by_layer = taken is not None or any(form.layer is not None for form in variation.forms)

        def function(*args: Any) -> Any:
            vars(self.now).update(variation=variation, taken=taken, layer=None, by_layer=by_layer)
            return self.stepped(*args)

        return function
