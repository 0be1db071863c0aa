"""Read whatever a learner returns as a list of float arrays, and compare such lists."""

from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

from nncourse.support.inputs import Array

Parts = list[Array]  # a single array or number is a list of one


def as_array(value: Any) -> Array | None:
    try:
        array = np.asarray(value)
        numbers = array.dtype.kind in "biuf" or all(isinstance(x, Real) for x in array.flat)
        return array.astype(float) if numbers else None
    except Exception:  # ragged lists, and objects that refuse in their own ways
        return None


def as_parts(value: Any, list_wanted: bool) -> Parts | None:
    """None if it is not made of numbers."""
    stacked = isinstance(value, np.ndarray) and (value.ndim == 3 or value.dtype == object)
    listed = isinstance(value, list | tuple) or (stacked and value.ndim > 0)
    whole = None if list_wanted and listed else as_array(value)
    if whole is not None:
        return [whole]
    parts = [as_array(part) for part in value] if listed else [None]
    arrays = [part for part in parts if part is not None]
    return arrays if len(arrays) == len(parts) else None


def shapes_of(parts: Parts) -> list[tuple[int, ...]]:
    return [part.shape for part in parts]


def describe(value: Any) -> str:
    """Its kind and shape, in words that hold no text of the learner's."""
    if isinstance(value, Real):
        return "a single number"
    if isinstance(value, list | tuple) and any(isinstance(part, np.ndarray) for part in value):
        shapes = ", ".join(str(getattr(as_array(part), "shape", "?")) for part in value[:5])
        more = f" and {len(value) - 5} more" if len(value) > 5 else ""
        return f"a list with shapes {shapes}{more}"
    array = as_array(value)
    if array is None:
        return f"a value of type {ascii(type(value).__name__)[:40]}"
    return f"an array of shape {array.shape}" if array.ndim else "a single number"


def readings(got: Parts, want: Parts) -> Iterator[Parts]:
    """`got` in the shapes of `want`, in each way that a slip of shape alone could explain."""
    if shapes_of(got) == shapes_of(want):
        yield got
    elif [part.size for part in got] == [part.size for part in want]:
        pairs = list(zip(got, shapes_of(want), strict=True))
        yield [(a.T if a.T.shape == shape else a).reshape(shape) for a, shape in pairs]
        yield [a.reshape(shape, order="F") for a, shape in pairs]


def differs(got: Array, want: Array, tolerance: float) -> Array:
    """Entry by entry. The tolerance is relative, with a floor for values near zero."""
    near = abs(got - want) <= tolerance * (np.minimum(abs(want), abs(got)) + 0.1)
    return ~near & (np.isfinite(got) | np.isfinite(want))


def same(got: Parts, want: Parts, tolerance: float) -> bool:
    return shapes_of(got) == shapes_of(want) and not any(
        differs(a, b, tolerance).any() for a, b in zip(got, want, strict=True)
    )
