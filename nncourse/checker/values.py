"""Diagnosis by values: which of the learner's numbers does the right computation also have?

Numbers are matched one by one, so it does not matter whether they come transposed, for one example
or for all, or with the bias unit. Sums and averages, and the running totals on the way, count too.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from nncourse.checker.definition import Args, Exercise, worked_solutions
from nncourse.checker.mistakes import instrumented
from nncourse.checker.trials import bare_run
from nncourse.neurons import SIGMOID
from nncourse.support.inputs import Array

CLOSE = 1e-8  # relative
MOST_NUMBERS = 5000  # in one value


def is_array(value: Any) -> bool:
    """NumPy's, or a table of pandas'."""
    return isinstance(value, np.ndarray) or hasattr(type(value), "to_numpy")


def float_arrays(value: Any) -> Iterator[Array]:
    if isinstance(value, list | tuple | dict):
        for part in [*(value.values() if isinstance(value, dict) else value)][:MOST_NUMBERS]:
            yield from float_arrays(part)
    elif is_array(value) or isinstance(value, np.floating | float):
        array = np.asarray(value)
        if array.dtype.kind == "f" and array.size <= MOST_NUMBERS:
            yield array


def numbers_in(value: Any) -> Array:
    """Without the whole numbers, such as 0 and 1, which prove nothing."""
    numbers = np.concatenate([np.empty(0), *float_arrays(value)], axis=None)
    return numbers[np.isinf(numbers) | (numbers != numbers.round())]


def among(numbers: Array, known: Array) -> Array:
    """`known` is sorted."""
    slack = CLOSE * abs(numbers)
    found = np.searchsorted(known, numbers - slack) < np.searchsorted(known, numbers + slack)
    return found & np.isfinite(numbers)


def signatures(array: Array, axis: int | tuple[int, ...] | None = None) -> Array:
    """One number that stands for a set of telling numbers, in whatever order they come."""
    # A plain sum would not change if h - y paired each h with another's y.
    telling = np.where(array != array.round(), np.arcsinh(array) + np.pi, 0)
    return np.ravel(telling.sum(axis))


def usual_forms(array: Array) -> Iterator[Array]:
    """Signatures of the whole and of its entries, rows and columns, with and without the bias."""
    yield signatures(array, ())
    for part in (array, array[..., 1:]) if array.ndim else ():
        yield from (signatures(part, axis) for axis in (None, *range(array.ndim)))


def sums_of(array: Array) -> Iterator[Array]:
    """Every total that a loop over it might pass through."""
    for axis in range(array.ndim):
        yield from (array.cumsum(axis), np.flip(array, axis).cumsum(axis), array.sum(axis).cumsum())
    yield from (array.cumsum(), array.T.cumsum())


class Notes(ast.NodeTransformer):
    """Passes the value of each calculation through `note_`."""

    def visit_Call(self, node: ast.Call | ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
            return ast.Call(ast.Name("product_"), [node.left, node.right], [])
        return ast.Call(ast.Name("note_"), [node, ast.Constant(id(node))], [])

    visit_BinOp = visit_Call


class RightValues:
    """The numbers of the worked solution, on one call's arguments."""

    def __init__(self, exercise: Exercise, args: Args) -> None:
        exact, related = [*float_arrays(args)], [a**2 for a in float_arrays(args)]
        outer_products = []
        totals = defaultdict(list)  # of one calculation, each time round its loop

        def note(value: Any, place: int = 0) -> Any:
            for array in float_arrays(value):
                exact.append(array.copy())
                related.extend([*sums_of(array), array**2, 1 - array, SIGMOID.g(array)])
                totals[place].append(array.sum())
            return value

        def product(A: Any, B: Any) -> Any:
            if {np.ndim(A), np.ndim(B)} <= {1, 2} and np.size(A) * np.size(B) < MOST_NUMBERS * 20:
                terms = np.atleast_2d(A)[:, :, None] * np.reshape(B, (len(B), -1))
                outer_products.append(signatures(terms, (0, 2)))
                related.extend(
                    [terms, *(t.cumsum(1) for t in (terms, terms[:, ::-1], terms[:, 1:]))]
                )
            return note(A @ B)

        def rewrite(tree: ast.FunctionDef, outermost: bool) -> None:
            Notes().visit(tree)

        hooks = {"note_": note, "product_": product}
        noting = instrumented(exercise.worked, worked_solutions(), rewrite, hooks)
        note(bare_run(exercise, noting, args).value)
        related += [np.cumsum(sums) for sums in totals.values()]
        forms = [form for array in exact for form in usual_forms(array)]
        self.forms = np.sort(np.concatenate([[0], *forms, *outer_products]))
        self.sizes = np.sort(abs(np.concatenate([[0], *exact, *related], axis=None)))
        # The same values, before or after an average, a half or the penalty's factor.
        counts = {len(a) for a in args if isinstance(a, np.ndarray) and a.ndim} - {0}
        knobs = {a for a in args if isinstance(a, float) and a}
        factors = [
            a * b * c for a in (1, 2) for b in (1, *counts) for c in (1, *(1 / k for k in knobs))
        ]
        self.factors = np.array([*factors, *(1 / factor for factor in factors)])

    def has_exactly(self, value: Any) -> bool:
        """Whether each array in it is a value of the solution's, with the same sign and size."""
        parts = [signatures(array) for array in float_arrays(value)]
        found = np.concatenate([np.empty(0), *parts])
        return bool((among(found, self.forms) | (found == 0)).all())

    def has(self, numbers: Array) -> Array:
        """For each number, whether it is one of these, in some usual form."""
        found = among(abs(numbers), self.sizes)
        found[~found] = among(abs(numbers[~found, None]) * self.factors, self.sizes).any(axis=1)
        return found
