"""Tell whether a learner's numbers also occur in the worked solution, on the same arguments.

The cases are random, so two computations share a number such as 0.3721904 only if they did the same
thing. Numbers are matched one by one, so it does not matter whether they come transposed, for one
example or for all, or with the bias unit. Whole numbers are left out, since they prove nothing.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from types import FrameType
from typing import Any

import numpy as np

from nncourse.checker.definition import Args, Exercise, worked_solutions
from nncourse.checker.results import Parts
from nncourse.checker.trials import bare_run
from nncourse.checker.watching import Watcher
from nncourse.neurons import SIGMOID
from nncourse.support.inputs import Array

CLOSE = 1e-8  # relative: wider than rounding, and too narrow for a match by chance
MOST_NUMBERS = 5000  # a larger array is not looked at, to keep the matching quick
MOST_TERMS = 100_000  # likewise, for the terms of a matrix product
CALCULATION = ast.BinOp | ast.UnaryOp | ast.Call


def is_array(value: Any) -> bool:
    """Return whether a value is an array of NumPy's, or a table of pandas'."""
    return isinstance(value, np.ndarray) or hasattr(type(value), "to_numpy")


def float_arrays(value: Any) -> Iterator[Array]:
    """Yield the arrays of floats in a value, looking inside lists, tuples and dicts."""
    if isinstance(value, list | tuple | dict):
        parts = list(value.values() if isinstance(value, dict) else value)
        for part in parts[:MOST_NUMBERS]:
            yield from float_arrays(part)
    elif is_array(value) or isinstance(value, np.floating | float):
        array = np.asarray(value)
        if array.dtype.kind == "f" and array.size <= MOST_NUMBERS:
            yield array


def numbers_in(value: Any) -> Array:
    """Return the numbers in a value as one vector, without the whole ones, which prove nothing."""
    numbers = np.concatenate([np.empty(0), *float_arrays(value)], axis=None)
    return numbers[np.isinf(numbers) | (numbers != numbers.round())]


def among(numbers: Array, known: Array) -> Array:
    """Tell, for each number, whether it is in the sorted vector `known`."""
    slack = CLOSE * abs(numbers)
    found = known.searchsorted(numbers - slack) < known.searchsorted(numbers + slack)
    return found & np.isfinite(numbers)


def signature(array: Array, axis: int | tuple[int, ...] | None = None) -> Array:
    """Return one number that stands for the numbers along an axis, in any order.

    It is a sum of a curved function of each, because a plain sum would not change if `h - y` paired
    each h with another's y. Adding pi makes it count the numbers as well. Whole ones are left out.
    """
    terms = np.where(array != array.round(), np.arcsinh(array) + np.pi, 0)
    return np.ravel(terms.sum(axis))


def usual_pieces(array: Array) -> Iterator[Array]:
    """Yield signatures of an array and its entries, rows and columns, also without the bias."""
    yield signature(array, ())
    if array.ndim:
        for part in (array, array[..., 1:]):
            for axis in (None, *range(array.ndim)):
                yield signature(part, axis)


def running_totals(array: Array) -> Iterator[Array]:
    """Yield every total that a loop over the array might pass through."""
    for axis in range(array.ndim):
        yield array.cumsum(axis)
        yield np.flip(array, axis).cumsum(axis)  # a loop that runs backwards
        yield array.sum(axis).cumsum()  # a loop that adds a whole row or column in each round
    yield array.cumsum()
    yield array.T.cumsum()


def usual_factors(args: Args) -> Array:
    """Return what a value is multiplied by in an average, a half or a penalty, or to undo those."""
    lengths = {len(a) for a in args if isinstance(a, np.ndarray) and a.ndim} - {0}
    settings = {a for a in args if isinstance(a, float) and a}
    choices = product((1, 2), (1, *lengths), (1, *settings))
    factors = np.array([two * m / lam for two, m, lam in choices])
    return np.concatenate([factors, 1 / factors])


class RightValues(Watcher):
    """The numbers of the worked solution, on one case.

    It keeps the value of every calculation there. It also keeps related numbers, which another
    right answer might pass through: squares, running totals, and the terms of a matrix product.
    """

    def __init__(self, exercise: Exercise, args: Args) -> None:
        super().__init__()
        self.arrays = list(float_arrays(args))
        self.related = [array**2 for array in self.arrays]
        self.pieces: list[Array] = []
        self.totals: dict[ast.expr, list[float]] = defaultdict(list)  # in each round of its loop
        self.latest: dict[ast.expr, Any] = {}  # what each expression gave last
        watched = self.watched_copy(exercise.worked, worked_solutions())
        self.arrays += float_arrays(bare_run(exercise, watched, args).value)
        self.related += [np.cumsum(totals) for totals in self.totals.values()]
        self.pieces += [piece for array in self.arrays for piece in usual_pieces(array)]
        self.signatures = np.sort(np.concatenate([[0], *self.pieces]))
        self.sizes = np.sort(abs(np.concatenate([[0], *self.arrays, *self.related], axis=None)))
        self.factors = usual_factors(args)

    def wants(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            return isinstance(node.ctx, ast.Load)  # it may be a factor of a matrix product
        return isinstance(node, CALCULATION)

    def value(self, expression: ast.expr, value: Any, frame: FrameType) -> Any:
        self.latest[expression] = value
        if isinstance(expression, ast.BinOp) and isinstance(expression.op, ast.MatMult):
            self.note_terms(self.latest.get(expression.left), self.latest.get(expression.right))
        if isinstance(expression, CALCULATION):
            for array in float_arrays(value):
                self.arrays.append(array.copy())
                self.related += [*running_totals(array), array**2, 1 - array, SIGMOID.g(array)]
                self.totals[expression].append(array.sum())
        return value

    def note_terms(self, A: Any, B: Any) -> None:
        """Keep what a loop would work out on its way to `A @ B`."""
        if {np.ndim(A), np.ndim(B)} <= {1, 2} and np.size(A) * np.size(B) < MOST_TERMS:
            terms = np.atleast_2d(A)[:, :, None] * np.reshape(B, (len(B), -1))
            self.pieces.append(signature(terms, (0, 2)))  # each example's outer product
            forwards, backwards, without_bias = terms, terms[:, ::-1], terms[:, 1:]
            self.related += [terms, *(t.cumsum(1) for t in (forwards, backwards, without_bias))]

    def has_exactly(self, arrays: list[Array]) -> bool:
        """Return whether each array is a value of the solution's, or a row or a column of one."""
        found = np.concatenate([np.empty(0), *map(signature, arrays)])
        return bool((among(found, self.signatures) | (found == 0)).all())

    def has(self, numbers: Array) -> bool:
        """Return whether the solution has each of these numbers, or a related one.

        The sign does not count, and nor does one of the `usual_factors`.
        """
        for some in (numbers[:2], numbers):  # two are enough to turn most wrong values away
            others = abs(some[~among(abs(some), self.sizes)])
            if not among(others[:, None] * self.factors, self.sizes).any(axis=1).all():
                return False
        return True


def fingerprint(value: Any) -> Any:
    """Return a key that is equal for equal values."""
    if isinstance(value, list | tuple):
        return tuple(map(fingerprint, value))
    if isinstance(value, dict):
        return tuple(value), fingerprint(list(value.values()))
    if isinstance(value, np.ndarray):
        return type(value), value.shape, value.dtype.kind, hash(value.tobytes())
    if isinstance(value, int | float | np.number | range):
        return type(value), value
    return object()  # equal to nothing else


def digest(result: Parts | None) -> Array:
    """Return one number that stands for a result, in whatever layout.

    The arctangent keeps a huge entry from drowning the others. It is an odd function, so without
    the shift, which could be any number, entries of opposite sign would cancel.
    """
    return np.array(sum(np.arctan(part + 0.3).sum() for part in result or []))
