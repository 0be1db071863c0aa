"""Automatic differentiation: backprop for any formula that is made of these operations.

An operation computes its result, and records a backward rule for each input: a function from the
result's δ to that input's share of it. A plain array is a constant, and gets no δ.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, NoReturn

import numpy as np

from nncourse.neurons import SIGMOID
from nncourse.support.inputs import Array

Rule = Callable[[Array], Array]
clock = count()


class Node:
    """An array that remembers how it was made. `inputs` pairs each input node with its rule."""

    def __init__(self, value: Any, inputs: Sequence[tuple[Node, Rule]] = ()) -> None:
        self.value, self.shape, self.inputs = np.asarray(value), np.shape(value), inputs
        self.born = next(clock)
        self.delta: Any = 0

    def __add__(self, other: Any) -> Node:
        return add(self, other)

    def __mul__(self, other: Any) -> Node:
        return multiply(self, other)

    def __matmul__(self, other: Any) -> Node:
        return matmul(self, other)

    def __rmatmul__(self, other: Any) -> Node:
        return matmul(other, self)

    def __neg__(self) -> Node:
        return self * -1

    def __sub__(self, other: Any) -> Node:
        return self + other * -1

    def __rsub__(self, other: Any) -> Node:
        return -self + other

    def __truediv__(self, constant: Any) -> Node:
        return self * (1 / constant)

    def __len__(self) -> int:
        return len(self.value)

    @property
    def T(self) -> Node:
        return record(self.value.T, (self, lambda delta: delta.T))

    def reshape(self, *shape: Any) -> Node:
        return record(self.value.reshape(*shape), (self, lambda delta: delta.reshape(self.shape)))

    def sum(self) -> Node:
        return record(self.value.sum(), (self, lambda delta: np.full(self.shape, delta)))

    def max(self, axis: int | tuple[int, ...]) -> Node:
        front = tuple(range(np.size(axis)))
        rivals = np.moveaxis(self.value, axis, front).copy()  # NumPy is quicker on front axes
        top = rivals.max(front)

        def rule(delta: Array) -> Array:
            winners = rivals == top
            share = delta / winners.sum(front, dtype=delta.dtype)  # in a tie, they split it
            return np.moveaxis(winners * share, front, axis)

        return record(top, (self, rule))

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("NumPy's own functions record no rules, so they cannot take a node.")

    __radd__, __rmul__ = __add__, __mul__
    __array_ufunc__ = None  # so that NumPy leaves `array * node` to the node


def value(x: Any) -> Any:
    """The array in a node. A constant is its own value."""
    return x.value if isinstance(x, Node) else x


def record(result: Array, *inputs: tuple[Any, Rule]) -> Any:
    """`result` as a node, given pairs of an input and its rule. Constants alone give a constant."""
    nodes = [(x, rule) for x, rule in inputs if isinstance(x, Node)]
    return Node(result, nodes) if nodes else result


def add(a: Any, b: Any) -> Any:
    return record(
        value(a) + value(b),
        (a, lambda delta: unbroadcast(delta, a.shape)),
        (b, lambda delta: unbroadcast(delta, b.shape)),
    )


def multiply(a: Any, b: Any) -> Any:
    return record(
        value(a) * value(b),
        (a, lambda delta: unbroadcast(delta * value(b), a.shape)),
        (b, lambda delta: unbroadcast(delta * value(a), b.shape)),
    )


def unbroadcast(delta: Array, shape: tuple[int, ...]) -> Array:
    """The δ of an array of this `shape`, from the δ of its broadcast copies."""
    padded = (1,) * (np.ndim(delta) - len(shape)) + shape
    copied = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return np.sum(delta, axis=copied).reshape(shape)


def matmul(a: Any, b: Any) -> Any:
    A, B = np.asarray(value(a)), np.asarray(value(b))
    if A.ndim != 2 or B.ndim != 2:
        raise ValueError(f"@ on nodes takes two matrices, not shapes {A.shape} and {B.shape}.")
    return record(
        A @ B,
        (a, lambda delta: left_delta(delta, A, B)),
        (b, lambda delta: right_delta(delta, A, B)),
    )


def left_delta(delta: Array, A: Array, B: Array) -> Array:
    """The δ of A, from the δ of A @ B."""
    return delta @ B.T


def right_delta(delta: Array, A: Array, B: Array) -> Array:
    """The δ of B, from the δ of A @ B."""
    return A.T @ delta


def sigmoid(z: Any) -> Any:
    A = SIGMOID.g(value(z))
    return record(A, (z, lambda delta: delta * A * (1 - A)))


def relu(z: Any) -> Any:
    return record(np.maximum(value(z), 0), (z, lambda delta: delta * (z.value > 0)))


def log(a: Any) -> Any:
    return record(np.log(value(a)), (a, lambda delta: delta / a.value))


def softmax(Z: Array) -> Array:
    """Each row of a plain array (m, K), as probabilities that add up to 1."""
    E = np.exp(Z - Z.max(axis=1, keepdims=True))
    return E / E.sum(axis=1, keepdims=True)


def softmax_cost(z: Any, Y: Array) -> Any:
    """The average cross-entropy of softmax(z), for targets (m, K) whose rows add up to 1."""
    Z, m = value(z), len(Y)
    if np.shape(Y) != Z.shape or not np.allclose(np.sum(Y, axis=1), 1):
        raise ValueError(f"Y should have shape {Z.shape}, and each of its rows should add up to 1.")
    log_P = Z - np.logaddexp.reduce(Z, axis=1, keepdims=True)  # finite even where P rounds to 0
    return record(-np.sum(Y * log_P) / m, (z, lambda delta: delta * (softmax(Z) - Y) / m))


def history(result: Node) -> list[Node]:
    """Every node that went into `result`, in the order of their making: `result` comes last."""
    found, waiting = {result}, [result]
    while waiting:
        new = {node for node, _ in waiting.pop().inputs} - found
        found |= new
        waiting += new
    return sorted(found, key=lambda node: node.born)


def sweep(nodes: list[Node]) -> None:
    """Fill in the δ of every node in a `history`. The last one's is 1, and the rest start at 0."""
    for node in reversed(nodes):
        for source, rule in node.inputs:
            source.delta += rule(node.delta)


def gradients(cost: Node, weights: Sequence[Node]) -> list[Array]:
    """The slopes of `cost`, a single number, along each node in `weights`."""
    if not all(isinstance(x, Node) for x in [cost, *weights]) or cost.shape != ():
        raise ValueError("Make each weight a Node, and compute from them a cost of one number.")
    nodes = history(cost)
    for node in [*nodes, *weights]:
        node.delta = 0
    cost.delta = np.ones_like(cost.value, np.result_type(cost.value, 1.0))
    sweep(nodes)
    return [node.delta + np.zeros_like(node.value) for node in weights]
