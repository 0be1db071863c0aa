"""A mistake is a change to one step of the worked solution, so no computation is written twice.

A `Mistake` is what a teacher writes. It may have alternatives, and may be made in one layer or in
all, so it has several `Form`s. A `Variation` is the forms to make together in one run.
`fallible.py` says what the steps of a solution are, and makes the run.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import product
from typing import Any, Literal, NamedTuple

from nncourse.checker.source import Function

Change = Callable[..., Any]  # (the right value, *the solution's variables by name) -> a wrong one
Variables = Mapping[str, Any]


def keep(value: Any) -> Any:
    """Leave the step as it is. Among alternatives, this makes a change optional."""
    return value


def negate(value: Any) -> Any:
    """Give the step the wrong sign."""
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
        self.name, self.explanation, self.version = name, explanation, version
        self.title, self.layers = title, layers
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
                    elsewhere = (
                        name
                        for name, change in changes
                        if layer not in layers_with(name, change, steps)
                    )
                    yield Form(self, dict(changes), layer, frozenset(elsewhere))


class Form(NamedTuple):
    """One way of making a mistake: a single change to each of its steps."""

    mistake: Mistake
    changes: dict[str, Change]
    layer: int | None  # None means all of them
    everywhere: frozenset[str] = frozenset()  # steps that this layer lacks, changed in all layers

    @property
    def free(self) -> bool:
        """Whether the form has a factor that is still to be found."""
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
