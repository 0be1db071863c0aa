"""The checker passes a list for an array, or booleans for numbers. A lesson's cells would not."""

from collections.abc import Callable
from copy import deepcopy
from functools import cache, wraps
from typing import Any

import numpy as np

from nncourse.checker import Exercise


@cache
def giving_arrays(exercise: Exercise, answer: Callable[..., Any]) -> Callable[..., Any]:
    """The answer itself if it returns the worked solution's types, or else one that converts."""
    if exercise.through:
        return answer
    like = exercise.worked(*deepcopy(exercise.example))
    if types(answer(*deepcopy(exercise.example))) == types(like):
        return answer
    return giving(like, answer)


def types(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return isinstance(value, list), frozenset(map(types, value))
    return type(value) if np.ndim(value) else None, np.asarray(value).dtype.kind


def conversion(value: str, like: Any) -> str:
    """Code that gives `value` the types of `like`. As code, it can go into an exported file."""
    if isinstance(like, tuple):
        return f"({', '.join(conversion(f'{value}[{i}]', part) for i, part in enumerate(like))},)"
    if isinstance(like, list):  # whose length may depend on the arguments
        return f"[{conversion('part', like[0])} for part in {value}]"
    array = f'np.asarray({value}, "{np.asarray(like).dtype}")'
    return array if np.ndim(like) else f"{array}.item()"


def giving(like: Any, answer: Callable[..., Any]) -> Callable[..., Any]:
    convert = eval(f"lambda result: {conversion('result', like)}", {"np": np})

    @wraps(answer)
    def converting(*args: Any, **options: Any) -> Any:
        return convert(answer(*args, **options))

    return converting
