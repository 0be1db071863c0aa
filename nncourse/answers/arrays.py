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

    @wraps(answer)
    def converting(*args: Any, **options: Any) -> Any:
        return converted(answer(*args, **options), like)

    return converting


def types(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return isinstance(value, list), frozenset(map(types, value))
    return type(value) if np.ndim(value) else None, np.asarray(value).dtype.kind


def converted(value: Any, like: Any) -> Any:
    if isinstance(like, tuple):
        return tuple(map(converted, value, like))
    if isinstance(like, list):  # whose length may depend on the arguments
        return [converted(part, like[0]) for part in value]
    array = np.asarray(value, np.asarray(like).dtype)
    return array if np.ndim(like) else array.item()
