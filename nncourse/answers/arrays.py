"""Convert an answer's results to the types that the lessons' cells expect.

The checker passes a list in place of an array, or booleans in place of numbers. A cell that goes on
to compute with them would fail.
"""

from collections.abc import Callable
from copy import deepcopy
from functools import cache, wraps
from typing import Any

import numpy as np

from nncourse.checker import Exercise


def takes_any_types(exercise: Exercise) -> bool:
    """Return whether the lessons can use whatever passes this exercise, as it is."""
    return bool(exercise.through or exercise.by_hand)


@cache
def example_result(exercise: Exercise) -> Any:
    """Return a result of the types that the lessons expect, or None if any type will do."""
    return None if takes_any_types(exercise) else exercise.worked(*deepcopy(exercise.example))


def gives_other_types(exercise: Exercise, answer: Callable[..., Any]) -> bool:
    """Return whether an answer's result on the example has other types than ours."""
    return types(answer(*deepcopy(exercise.example))) != types(example_result(exercise))


def types(value: Any) -> Any:
    """Return a summary of a result's containers and kinds of number, to compare with another's."""
    if isinstance(value, list | tuple):
        return isinstance(value, list), frozenset(map(types, value))
    return type(value) if np.ndim(value) else None, np.asarray(value).dtype.kind


def conversion(value: str, like: Any) -> str:
    """Return code that gives `value` the types of `like`.

    As code, it can go into an exported file.
    """
    if isinstance(like, tuple):
        return f"({', '.join(conversion(f'{value}[{i}]', part) for i, part in enumerate(like))},)"
    if isinstance(like, list):  # whose length may depend on the arguments
        return f"[{conversion('part', like[0])} for part in {value}]"
    if isinstance(like, int | np.integer):  # a count may be too large for NumPy's integers
        return f"round(np.asarray({value}).item())"
    array = f'np.asarray({value}, "{np.asarray(like).dtype}")'
    return array if np.ndim(like) else f"{array}.item()"


def giving(like: Any, answer: Callable[..., Any]) -> Callable[..., Any]:
    """Return the answer, with its results converted to the types of `like`."""
    convert = eval(f"lambda result: {conversion('result', like)}", {"np": np})

    @wraps(answer)
    def converting(*args: Any, **options: Any) -> Any:
        return convert(answer(*args, **options))

    return converting
