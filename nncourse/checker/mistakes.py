"""A mistake is a change to a step of the worked solution, so no computation is written twice.

The steps are the solution's parameters and variables, and `result`, the value that it returns.
Where it calls `nc.feedforward`, say, that exercise's worked solution runs instead: its variables
are steps too, and so is `feedforward`, the value that comes back.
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
FETCH = re.compile(r"[A-Za-z_]\w*(\[l\])?")


def keep(value: Any) -> Any:
    return value


def negate(value: Any) -> Any:
    return -value


def any_factor(value: Any) -> Any:
    """Marks a step that may be off by any factor. `Variation` multiplies by the one that fits."""
    return value


class Mistake:
    """A wrong way to do an exercise, and what to tell a learner whose numbers match it.

    Give a whole wrong `version` of the function, or keywords that each name a step and the change
    to it, or a list of alternatives. A change takes the right value, and then any of the solution's
    variables by name (`H` also finds `h`). `layers` says whether it affects all layers, one, or
    either. A `title` enters a mistake of backprop in the bug hunt.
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
        """Every way to make this mistake in a solution that takes these steps."""
        if self.version:
            yield Form(self, {}, None)
            return

        def layers(name: str, change: Change) -> list[int | None]:
            fitting = (
                s for s in steps if s.name == name and context(change, s.variables) is not None
            )
            return list(dict.fromkeys(step.layer for step in fitting))

        possible = [
            [(n, c) for c in changes if layers(n, c)] for n, changes in self.changes.items()
        ]
        for changes in product(possible[0], *filter(None, possible[1:])):
            taken = [layer for layer in layers(*changes[0]) if layer is not None]
            if self.layers != "one":
                yield Form(self, dict(changes), None)
            for layer in taken if self.layers != "all" and len(taken) > 1 else ():
                everywhere = frozenset(n for n, c in changes if layer not in layers(n, c))
                yield Form(self, dict(changes), layer, everywhere)


class Form(NamedTuple):
    """One way of making a mistake, in one layer or (None) in all."""

    mistake: Mistake
    changes: dict[str, Change]
    layer: int | None
    everywhere: frozenset[str] = frozenset()  # its steps that this layer does not take

    @property
    def free(self) -> bool:
        return any_factor in self.changes.values()

    def excludes(self, other: Form) -> bool:
        a, b = self.mistake, other.mistake
        return a is b or (a.name and a.name == b.name) or bool(a.version or b.version)


class Variation(NamedTuple):
    """The worked solution with these mistakes made in it."""

    forms: tuple[Form, ...] = ()
    factor: float = 1.0


class Step(NamedTuple):
    name: str
    layer: int | None
    variables: Variables


@cache
def wanted(change: Change) -> list[str]:
    parameters = list(inspect.signature(change).parameters.values())[1:]
    return [p.name for p in parameters if p.default is p.empty]


def context(change: Change, variables: Variables) -> list[Any] | None:
    """The variables that a change asks for, or None if this step does not have them."""
    names = [name if name in variables else name.lower() for name in wanted(change)]
    return [variables[n] for n in names] if all(n in variables for n in names) else None


def layer_of(variables: Variables, otherwise: int | None) -> int | None:
    if isinstance(variables.get("l"), int):
        return variables["l"]
    thetas, theta = variables.get("thetas", ()), variables.get("theta")
    return next((l for l, matrix in enumerate(thetas) if matrix is theta), otherwise)


class Hooks(ast.NodeTransformer):
    """Passes each step's value through `step_(name, value, locals())`."""

    def __init__(self, returned: list[str]) -> None:
        self.returned = returned

    def hooks(self, names: list[str]) -> list[ast.stmt]:
        return ast.parse("\n".join(f"{n} = step_({n!r}, {n}, locals())" for n in names)).body

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        pairs = [(node.targets[0], node.value)]
        if isinstance(targets := node.targets[0], ast.Tuple):
            values = getattr(node.value, "elts", [targets] * len(targets.elts))
            pairs = list(zip(targets.elts, values, strict=False))
        # `A = inputs[l]` only fetches a value, which has had its change already.
        made = [name for name, value in pairs if not FETCH.fullmatch(ast.unparse(value))]
        return [node, *self.hooks([name.id for name in made if isinstance(name, ast.Name)])]

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.AugAssign) -> list[ast.stmt]:
        named = isinstance(node.target, ast.Name) and node.value
        return [node, *self.hooks([ast.unparse(node.target)] if named else [])]

    visit_AugAssign = visit_AnnAssign

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        return node  # what a nested function returns is not the result

    def visit_Return(self, node: ast.Return) -> ast.stmt:
        text = f"({ast.unparse(node.value)})" if node.value else "None"
        for name in self.returned:
            text = f"step_({name!r}, {text}, locals())"
        return ast.parse(f"return {text}").body[0]


def instrumented(
    worked: Function,
    others: Mapping[str, Function],
    rewrite: Callable[[ast.FunctionDef, bool], None],
    hooks: dict[str, Function],
    outermost: bool = True,
) -> Function:
    """A worked solution, and the `others` that it calls, rewritten to call these hooks."""
    if (tree := source.tree_of(worked)) is None:
        return worked
    calls = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
    used = {ast.unparse(function).removeprefix("nc.") for function in calls} - {tree.name}
    inner = {
        n: instrumented(f, others, rewrite, hooks, False) for n, f in others.items() if n in used
    }
    names = source.namespace(worked)
    names |= {name: inner[name] for name in inner if names.get(name) is others[name]}
    names |= hooks | {"nc": SimpleNamespace(**vars(nc) | inner)}
    source.undress(tree)
    rewrite(tree, outermost)
    exec(compile(ast.unparse(tree), "<worked>", "exec", dont_inherit=True), names)
    return names[tree.name]


def add_steps(tree: ast.FunctionDef, outermost: bool) -> None:
    hooks = Hooks([tree.name, "result"] if outermost else [tree.name])
    hooks.generic_visit(tree)
    tree.body[:0] = hooks.hooks([a.arg for a in tree.args.args if outermost])


class Fallible:
    """A worked solution that can be run with mistakes in it. `others` are the ones it may call."""

    def __init__(self, worked: Function, others: Mapping[str, Function]) -> None:
        self.now = threading.local()  # a widget runs it in its own thread
        self.stepped = instrumented(worked, others, add_steps, {"step_": self.step})

    def step(self, name: str, value: Any, variables: Variables) -> Any:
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
        """The function that makes these mistakes, and notes its steps in `taken`."""
        by_layer = taken is not None or any(form.layer is not None for form in variation.forms)

        def function(*args: Any) -> Any:
            vars(self.now).update(variation=variation, taken=taken, layer=None, by_layer=by_layer)
            return self.stepped(*args)

        return (variation.forms and variation.forms[0].mistake.version) or function
