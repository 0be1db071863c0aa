"""Read whatever a learner returns as a list of float arrays, and compare such lists."""

from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

from nncourse.support.inputs import Array

Parts = list[Array]  # a single array or number is a list of one
USUAL_SIZE = 0.1  # a value below this is compared as if it were this large: see `differs`
ROUNDING_ERROR = 1e-14  # as a share of the numbers that went into a calculation
MOST_DECIMALS = 8  # a computed float ends this soon about once in 10**8 times


def as_array(value: Any) -> Array | None:
    """Return the value as an array of floats, or None if it is not made of real numbers."""
    try:
        array = np.asarray(value)
        numbers = array.dtype.kind in "biuf" or all(isinstance(x, Real) for x in array.flat)
        return array.astype(float) if numbers else None
    except Exception:  # ragged lists, and objects that refuse in their own ways
        return None


def as_parts(value: Any, list_wanted: bool) -> Parts | None:
    """Return the value as a list of arrays, or None if it is not made of numbers.

    Nested lists could be one array or several. `list_wanted` says which the exercise expects.
    """
    stacked = isinstance(value, np.ndarray) and (value.ndim == 3 or value.dtype == object)
    listed = isinstance(value, list | tuple) or (stacked and value.ndim > 0)
    whole = None if list_wanted and listed else as_array(value)
    if whole is not None:
        return [whole]
    parts = [as_array(part) for part in value] if listed else [None]
    arrays = [part for part in parts if part is not None]
    return arrays if len(arrays) == len(parts) else None


def shapes_of(parts: Parts) -> list[tuple[int, ...]]:
    """Return the shape of each array."""
    return [part.shape for part in parts]


def describe(value: Any) -> str:
    """Describe the value's kind and shape, in words that hold no text of the learner's."""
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
    """Yield `got` in the shapes of `want`, in each way that a slip of shape could explain."""
    if shapes_of(got) == shapes_of(want):
        yield got
    elif [part.size for part in got] == [part.size for part in want]:
        pairs = list(zip(got, shapes_of(want), strict=True))
        yield [(a.T if a.T.shape == shape else a).reshape(shape) for a, shape in pairs]
        yield [a.reshape(shape, order="F") for a, shape in pairs]


def size_of(array: Array) -> float:
    """Return the largest finite magnitude in the array, or 0 if there is none."""
    return float(abs(array[np.isfinite(array)]).max(initial=0))


def scale_of(results: list[Parts]) -> float:
    """Return the size that an exercise's results reach, over all of these cases.

    Of a result with several arrays the smallest counts, unless it is only rounding error.
    """
    sizes = [max(map(size_of, arrays)) for arrays in zip(*results, strict=False)]
    telling = [size for size in sizes if size > ROUNDING_ERROR * max(sizes)]
    return min(telling, default=USUAL_SIZE)


def differs(got: Array, want: Array, tolerance: float, scale: float = USUAL_SIZE) -> Array:
    """Tell, entry by entry, where two arrays differ by more than a relative tolerance.

    An entry that should be 0 may hold rounding error, so the tolerance has a floor. The floor comes
    down where all of `want` is tiny, and so is the `scale` of the exercise's other results.
    An infinity agrees only with the same infinity, and NaN only with NaN.
    """
    floor = USUAL_SIZE if scale >= USUAL_SIZE else min(USUAL_SIZE, max(scale, size_of(want)))
    with np.errstate(invalid="ignore", over="ignore"):
        gap = abs(got - want)
        near = np.isfinite(gap) & (gap <= tolerance * (np.minimum(abs(want), abs(got)) + floor))
    return ~(near | (got == want) | (np.isnan(got) & np.isnan(want)))


def same(got: Parts, want: Parts, tolerance: float, scale: float = USUAL_SIZE) -> bool:
    """Return whether the arrays have the same shapes, and no entry `differs`."""
    return shapes_of(got) == shapes_of(want) and not any(
        differs(a, b, tolerance, scale).any() for a, b in zip(got, want, strict=True)
    )


def is_short(array: Array) -> Array:
    """Tell, entry by entry, which values have few decimals, or fit in a `float32`."""
    with np.errstate(over="ignore"):
        return (array == array.round(MOST_DECIMALS)) | (array == array.astype(np.float32))


def lost_digits(got: Array, want: Array) -> Array:
    """Tell, entry by entry, where `got` has been cut short, though `want` goes on."""
    # Two ways to compute one value agree far better than this, even if one ends sooner by chance.
    return is_short(got) & ~is_short(want) & differs(got, want, 1e-9)


def decimals_of(array: Array) -> int | None:
    """Return the number of decimals that the entries have, or None if they go on."""
    counts = range(MOST_DECIMALS + 1)
    return next((count for count in counts if np.all(array == array.round(count))), None)


def is_rounding(got: Array, want: Array) -> bool:
    """Return whether `got` is `want`, rounded to one decimal or more, with two digits left.

    One digit, as in 0.5, would agree with too many other numbers to mean anything.
    """
    decimals = decimals_of(got)
    if not decimals or got.shape != want.shape:
        return False
    last_place = 10.0**-decimals
    two_digits = size_of(got) > 9.5 * last_place
    return two_digits and bool(np.all(abs(got - want) <= 0.501 * last_place))  # a half either way
