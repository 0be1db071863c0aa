"""An exercise, and one trial of a learner's answer to it."""

import ast
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

import nncourse as nc
from nncourse.exercises import solutions
from nncourse.exercises.hints import HINTS
from nncourse.exercises.results import Parts, as_parts, same, shapes_of
from nncourse.exercises.running import Args, Function, Run, run
from nncourse.exercises.verdict import Finding
from nncourse.support.inputs import Array

Stages = list[list[Args]]


@dataclass(frozen=True)
class Exercise:
    """The name finds its worked solution, hints, computation and reference in `nncourse`."""

    name: str
    lesson: int
    stages: Stages  # cases to pass, and to diagnose from
    wide: list[Args] = field(default_factory=list)  # cases to pass, larger than the digits' sizes
    digits: Stages = field(default_factory=list)  # at the digits' sizes, to spot them hard-coded
    deep: list[Args] = field(default_factory=list)  # other depths, which are optional
    remarks: dict[str, list[Args]] = field(default_factory=dict)  # what to say if these fail
    judge: Callable[..., list[Finding]] | None = None  # for when many answers are right
    tolerance: float = 1e-5

    @property
    def hints(self) -> tuple[str, ...]:
        return HINTS[self.name]

    @cached_property
    def parameters(self) -> list[str]:
        return list(inspect.signature(getattr(solutions, self.name)).parameters)

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"

    @cached_property
    def several(self) -> bool:
        """Whether the answer is a list of matrices."""
        return getattr(solutions, self.name).__annotations__["return"] == list[Array]

    @property
    def solution(self) -> str:
        """Its source, without the type annotations, which the lessons do not use."""
        source = inspect.getsource(getattr(solutions, self.name))
        definition: Any = ast.parse(source).body[0]
        body = source.splitlines(keepends=True)[definition.body[0].lineno - 1 :]
        return f"def {self.signature}:\n{''.join(body)}"

    def attempt(self, function: Function, stages: Stages) -> list[list["Trial"]]:
        return [[Trial(self, run(function, args)) for args in stage] for stage in stages]


def intact(before: Any, after: Any) -> bool:
    """Up to rounding, as an entry may be nudged and put back."""
    if callable(before):
        return True
    several = isinstance(before, list)
    left = as_parts(after, several)
    return left is not None and same(left, as_parts(before, several) or [], 1e-9)


def layout(value: Any) -> Any:
    if isinstance(value, list):
        return [layout(part) for part in value]
    return (value.shape, value.dtype) if isinstance(value, np.ndarray) else id(value)


class Trial:
    def __init__(self, exercise: Exercise, result: Run) -> None:
        self.exercise, self.run = exercise, result
        self.got = as_parts(result.value, exercise.several)
        arguments = zip(exercise.parameters, result.args, result.after, strict=True)
        self.changed = [name for name, before, after in arguments if not intact(before, after)]

    @property
    def overwritten(self) -> Args:
        """The arguments with the values that the learner wrote into them."""
        pairs = zip(self.run.args, self.run.after, strict=True)
        return tuple(
            after if layout(after) == layout(before) else before for before, after in pairs
        )

    @cached_property
    def expected(self) -> Any:
        return getattr(nc, self.exercise.name)(*self.run.args)

    @cached_property
    def want(self) -> Parts:
        return as_parts(self.expected, self.exercise.several) or []

    @cached_property
    def faults(self) -> list[Finding]:
        judge = self.exercise.judge
        return judge(self.got, *self.run.args) if judge and self.got is not None else []

    @property
    def misshapen(self) -> bool:
        if self.exercise.judge:
            return any(fault.name == "wrong-shape" for fault in self.faults)
        return self.got is not None and shapes_of(self.got) != shapes_of(self.want)

    @property
    def values_right(self) -> bool:
        if self.got is None:
            return False
        if self.exercise.judge:
            return not self.faults
        return same(self.got, self.want, self.exercise.tolerance)

    @property
    def right(self) -> bool:
        return self.values_right and not self.changed
