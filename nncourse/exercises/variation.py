"""A mistake is a change to a named step of a computation.

A computation hands each value that a learner might get wrong to `at(step, value, *context)`, and
carries on with what comes back: the value itself, or what a mistake makes of it.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, Literal, NamedTuple

Change = Callable[..., Any]  # (the right value, *context) -> the wrong value
Computation = Callable[..., Any]  # (at, *the exercise's arguments) -> its result
Steps = dict[str, list[int | None]]  # the layers in which each step is taken


def keep(value: Any, *context: Any) -> Any:
    return value


def negate(value: Any, *context: Any) -> Any:
    return -value


def any_factor(value: Any, *context: Any) -> Any:
    """Marks a step that may be off by any factor. `Variation` multiplies by the one that fits."""
    return value


class Mistake:
    """Each keyword names a step, and gives the change to it or a list of alternatives.

    The mistake can occur in any computation that takes the first of those steps. `layers` says
    whether it affects all layers, one, or either. A `title` enters it in the bug hunt.
    """

    def __init__(
        self,
        name: str | None,
        explanation: str,
        *,
        title: str = "",
        layers: Literal["all", "one", "either"] = "either",
        **changes: Change | list[Change],
    ) -> None:
        self.name, self.explanation, self.title, self.layers = name, explanation, title, layers
        self.changes = {step: c if isinstance(c, list) else [c] for step, c in changes.items()}
        self.step = next(iter(changes))

    def slips(self, taken: Steps) -> Iterator["Slip"]:
        """Every way to make this mistake in a computation that takes these steps."""
        if self.step not in taken:
            return
        whole = [None] if self.layers != "one" else []
        single = taken[self.step] if self.layers != "all" and len(taken[self.step]) > 1 else []
        steps = [step for step in self.changes if step in taken]
        for layer in [*whole, *single]:
            for form in product(*(self.changes[step] for step in steps)):
                yield Slip(self, dict(zip(steps, form, strict=True)), layer)


class Slip(NamedTuple):
    """One form of a mistake, in one layer or (None) in all."""

    mistake: Mistake
    changes: dict[str, Change]
    layer: int | None

    @property
    def free(self) -> bool:
        return any_factor in self.changes.values()

    def excludes(self, other: "Slip") -> bool:
        """A step goes wrong in one way at a time."""
        overlap = self.layer == other.layer or None in (self.layer, other.layer)
        same_step = self.mistake.step == other.mistake.step
        return self.mistake.name == other.mistake.name or (same_step and overlap)


class Variation(NamedTuple):
    """The `at` of a computation that makes these slips. With none, the computation is right."""

    slips: tuple[Slip, ...] = ()
    factor: float = 1.0

    def __call__(self, step: str, value: Any, *context: Any, layer: int | None = None) -> Any:
        for _, changes, where in self.slips:
            if step in changes and where in (None, layer):
                change = changes[step]
                value = self.factor * value if change is any_factor else change(value, *context)
        return value


def steps_of(computation: Computation, args: tuple[Any, ...]) -> Steps:
    taken: Steps = {}

    def at(step: str, value: Any, *context: Any, layer: int | None = None) -> Any:
        if layer not in taken.setdefault(step, []):
            taken[step].append(layer)
        return value

    computation(at, *args)
    return taken
