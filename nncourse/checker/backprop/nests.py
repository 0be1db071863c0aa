"""Weights come nested in lists, tuples and dicts. These functions take a nest apart and back."""

import ast
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from nncourse.checker.results import as_array, describe
from nncourse.checker.source import Function, tree_of
from nncourse.support.inputs import Array

Path = tuple[Any, ...]  # the keys and indices that lead to one array


class Unlike(Exception):
    """The gradients are not nested like the weights. The message says how."""


def branches(nest: Any) -> dict[Any, Any] | None:
    """Return the parts of a list, tuple or dict by index or key, and None for anything else."""
    if isinstance(nest, Mapping):
        return dict(nest)
    return dict(enumerate(nest)) if isinstance(nest, list | tuple) else None


def leaves(nest: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield each array or number in a nest, with the path to it."""
    parts = branches(nest)
    if parts is None:
        yield path, nest
    else:
        for key, part in parts.items():
            yield from leaves(part, (*path, key))


def indexing(path: Path) -> str:
    """Write a path as Python would, such as `[0]['W']`."""
    return "".join(f"[{key!r}]" for key in path)


def refilled(nest: Any, arrays: Iterator[Array]) -> Any:
    """Return a new nest of the same kind, with copies of these arrays in place of its own."""
    parts = branches(nest)
    if parts is None:
        array = next(arrays)
        return float(array) if isinstance(nest, Real) else np.array(array).view(type(nest))
    filled = {key: refilled(part, arrays) for key, part in parts.items()}
    if isinstance(nest, Mapping):
        return filled
    if hasattr(nest, "_fields"):  # a named tuple
        return type(nest)(*filled.values())
    return type(nest)(filled.values())


def arrays_like(weights: Any, gradients: Any, path: Path = ()) -> list[Array]:
    """Return the arrays in `gradients`, in the order of those in `weights`."""
    it = f"`{indexing(path)}` of your result" if path else "Your result"
    wanted, given = branches(weights), branches(gradients)
    if wanted is None:
        array = None if gradients is None else as_array(gradients)
        if array is None:
            raise Unlike(f"{it} is {kind(gradients)}, where the weights have {describe(weights)}.")
        return [array]
    if isinstance(gradients, np.ndarray) and gradients.ndim:
        given = dict(enumerate(gradients))
    if given is None or given.keys() != wanted.keys():
        raise Unlike(f"{it} is {kind(gradients)}, where the weights have {kind(weights)}.")
    return [a for key in wanted for a in arrays_like(wanted[key], given[key], (*path, key))]


def kind(value: Any) -> str:
    """Describe the outermost level of a nest, such as "a list of 3"."""
    if isinstance(value, Mapping):
        return f"a dict with the keys {', '.join(f'`{key}`' for key in value)}"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of {len(value)}"
    return "`None`" if value is None else describe(value)


def names(gradients: Function, weights: Any) -> list[str]:
    """Return a name for each array of the result: the learner's variable, or a key or an index."""
    tree = tree_of(gradients)
    returns = [node.value for node in tree.body if isinstance(node, ast.Return)] if tree else []
    found = []
    for path, _ in leaves(weights):
        node = returns[0] if returns else None
        rest = list(path)
        while rest and (inner := written_at(node, rest[0])):
            node, rest = inner, rest[1:]
        if isinstance(node, ast.Name):
            found.append(node.id + indexing(tuple(rest)))
        else:
            found.append(f"result{indexing(path)}")
    return found


def written_at(node: ast.expr | None, key: Any) -> ast.expr | None:
    """Return the expression under this index or key, in a literal list, tuple or dict."""
    match node:
        case ast.List(items) | ast.Tuple(items):
            if not any(isinstance(item, ast.Starred) for item in items):
                return dict(enumerate(items)).get(key)
        case ast.Dict(keys, items):
            pairs = zip(keys, items, strict=True)
            return {k.value: item for k, item in pairs if isinstance(k, ast.Constant)}.get(key)
    return None
