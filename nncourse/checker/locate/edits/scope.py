"""The variables, arrays and helpers that an edit to one statement can bring in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nncourse.checker.locate.values import is_array

SLOPES = [
    "{0} * (1 - {0})",
    "(1 - {0} ** 2)",
    "({0} > 0)",
    "nc.sigmoid_gradient({0})",
    "(1 - np.tanh({0}) ** 2)",
]


def kind_of(value: Any) -> str:
    """Name a value's kind. Two values of one kind could be mistaken for each other."""
    if isinstance(value, int | np.integer):
        return "count"
    if isinstance(value, float | np.floating) or is_array(value):
        return "numbers"
    return "list" if isinstance(value, list | tuple) else type(value).__name__


def shape_of(value: Any) -> tuple[int, ...]:
    """Return an array's shape, and `()` for any other value."""
    return value.shape if is_array(value) else ()


def is_matrix(value: Any) -> bool:
    """Return whether a value is an array that is more than one row or one column."""
    return sum(length > 1 for length in shape_of(value)) > 1


def is_whole(value: Any) -> bool:
    """Return whether a value is an array of labels or of truth values."""
    return isinstance(value, np.ndarray) and value.dtype.kind in "biu"


@dataclass
class Scope:
    """What an edit to one statement has at hand."""

    variables: dict[str, Any]  # as they were just before it first ran
    helpers: dict[str, int]  # the learner's functions, and how many arguments each takes
    values: dict[str, Any]  # what each of its expressions then gave, by source; `...` if unseen

    def of_kind(self, *kinds: str) -> list[str]:
        """Return the names of the variables whose `kind_of` is among these."""
        return [name for name, value in self.variables.items() if kind_of(value) in kinds]

    @cached_property
    def counts(self) -> list[str]:
        """The names of the whole numbers at hand, such as sizes and indices."""
        return self.of_kind("count")

    @cached_property
    def items(self) -> dict[str, Any]:
        """The arrays in the lists and dicts at hand, by the code that fetches each."""
        indices = {"0": 0, "1": 1, "-1": -1, "-2": -2}
        for count in self.counts:
            i = self.variables[count]
            indices |= {count: i, f"{count} - 1": i - 1, f"{count} + 1": i + 1}
        items: dict[str, Any] = {}
        for name in self.of_kind("list"):
            row = self.variables[name]
            for code, i in indices.items():
                if -len(row) <= i < len(row):
                    items[f"{name}[{code}]"] = row[i]
        for name in self.of_kind("dict"):
            table = self.variables[name]
            keys = indices | {repr(key): key for key in table if isinstance(key, str)}
            items |= {f"{name}[{code}]": table[key] for code, key in keys.items() if key in table}
        return {code: item for code, item in items.items() if isinstance(item, np.ndarray)}

    def shaped_like(self, value: Any) -> Iterator[str]:
        """Yield the arrays at hand that have a value's shape, perhaps without their bias."""
        for code, other in (self.variables | self.items).items():
            if isinstance(other, np.ndarray) and other.ndim == len(shape_of(value)) > 0:
                if other.shape == value.shape:
                    yield code
                elif other[1:].shape == value.shape:
                    yield f"{code}[1:]"
                elif other.ndim == 2 and other[:, 1:].shape == value.shape:
                    yield f"{code}[:, 1:]"


def slopes(value: Any, scope: Scope) -> Iterator[str]:
    """Yield the slope of each usual neuron, from each array that has this value's shape."""
    own = [f"{name}({{0}})" for name in scope.helpers if is_a_slope(name)]
    for array in scope.shaped_like(value):
        yield from (slope.replace("{0}", array) for slope in own + SLOPES)


def is_a_slope(function: str) -> bool:
    """Return whether a function's name suggests that it is a neuron's derivative."""
    return bool(re.search("grad|prime|deriv|slope|^d_?(sig|tanh|relu)", function, re.IGNORECASE))
