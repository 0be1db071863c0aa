"""Tell a loop over the examples from the matrix form, by counting and not by the clock."""

import sys
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from nncourse.checker import Exercise

EXAMPLES = ("X", "Y", "y")  # the parameters that have a row for each example
COPIES = 20


def loops_over_examples(exercise: Exercise, function: Callable[..., Any]) -> bool:
    """Return whether more examples make it run more lines of Python.

    A loop over layers does not.
    """
    if "X" not in exercise.parameters:
        return False
    few = dict(zip(exercise.parameters, list(exercise.draw(0).stages.values())[-1][0], strict=True))
    many = few | {name: np.concatenate([few[name]] * COPIES) for name in EXAMPLES if name in few}
    lines_run(function, few)  # the first call may import something, so it is not counted
    return lines_run(function, many) - lines_run(function, few) >= len(many["X"]) - len(few["X"])


def lines_run(function: Callable[..., Any], arguments: dict[str, Any]) -> int:
    """Call a function on a copy of these arguments, and count the lines of Python that run."""
    count = 0

    def trace(*event: Any) -> Any:
        nonlocal count
        count += 1
        return trace

    values, debugger = deepcopy(list(arguments.values())), sys.gettrace()
    sys.settrace(trace)
    try:
        function(*values)
    finally:
        sys.settrace(debugger)
    return count
