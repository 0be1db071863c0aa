"""Automatic differentiation: backprop for any formula that is made of these operations.

An operation computes its result, and records a backward rule for each input: a function from the
result's δ to that input's share of it. A number, list or plain array is a constant, and gets no δ.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, NoReturn

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.lib.mixins import NDArrayOperatorsMixin

from nncourse.neurons import SIGMOID
from nncourse.support.inputs import Array, as_floats, as_plain_array
from nncourse.support.sameness import Sameness

Rule = Callable[[Array], Array]
Axis = int | tuple[int, ...] | None
clock = count()


class Node(NDArrayOperatorsMixin):
    """An array that remembers how it was made. `inputs` pairs each input node with its rule."""

    def __init__(self, value: Any, inputs: Sequence[tuple[Node, Rule]] = ()) -> None:
        self.value = as_floats(as_plain_array(value), "A node")
        self.shape, self.ndim, self.size = self.value.shape, self.value.ndim, self.value.size
        self.inputs = [(source, shape_checked(rule, source.shape)) for source, rule in inputs]
        self.born, self.swept = next(clock), np.inf  # when it was made, and last used as a weight
        self.delta: Any = 0
        if inputs:  # rules will need this result as it is now
            self.value = self.value.view()
            self.value.flags.writeable = False

    def __array_ufunc__(self, function: Any, method: str, *terms: Any, **options: Any) -> Any:
        """Every operator arrives here: `a + b` as `np.add`, `a ** b` as `np.power`, and so on."""
        for changed in options.pop("out", ()):  # `J += b` is taken as `J = J + b`
            if changed is not terms[0] or not (isinstance(changed, Node) and changed.inputs):
                raise TypeError(
                    "Neither a weight nor a plain array can change in place here. To move a weight "
                    "W, write `W.value -= step`. In a formula, write `a = a + b` for `a += b`."
                )
        if method != "__call__" or options or function not in [*OPERATIONS, *COMPARISONS]:
            refuse(f"go through this use of np.{function.__name__}", function.__name__)
        if function in OPERATIONS:
            return OPERATIONS[function](*terms)
        if function in (np.equal, np.not_equal) and all(isinstance(x, Node) for x in terms):
            return Sameness(terms[0], terms[1], equal=function is np.equal)
        return function(*map(value, terms))  # a small nudge changes no comparison: it is a constant

    def __array_function__(self, function: Any, _: Any, terms: Any, options: Any) -> Any:
        """NumPy's other functions arrive here: `np.sum(a, axis=0)` becomes `a.sum(axis=0)`."""
        if function in (np.shape, np.ndim, np.size):
            return function(self.value, *terms[1:], **options)
        if function not in (np.sum, np.mean, np.max, np.reshape) or "out" in options:
            refuse(f"go through this use of np.{function.__name__}", function.__name__)
        return getattr(self, function.__name__)(*terms[1:], **options)

    @property
    def T(self) -> Node:
        return record(value(self).T, (self, lambda delta: delta.T))

    def reshape(self, *shape: Any) -> Node:
        return record(value(self).reshape(*shape), (self, lambda delta: delta.reshape(self.shape)))

    def sum(self, axis: Axis = None, *, keepdims: bool = False) -> Node:
        kept = self.value.sum(axis, keepdims=True)
        total = kept if keepdims else kept.squeeze(axis)
        return record(total, (self, lambda delta: np.full(self.shape, delta.reshape(kept.shape))))

    def mean(self, axis: Axis = None, *, keepdims: bool = False) -> Node:
        total = self.sum(axis, keepdims=keepdims)
        return total / (self.size / total.size)

    def max(self, axis: Axis = None, *, keepdims: bool = False) -> Node:
        axes = normalize_axis_tuple(tuple(range(self.ndim)) if axis is None else axis, self.ndim)
        front = tuple(range(len(axes)))
        rivals = np.moveaxis(self.value, axes, front).copy()  # NumPy is quicker on front axes
        top = rivals.max(front)

        def rule(delta: Array) -> Array:
            winners = rivals == top
            share = delta.reshape(top.shape) / winners.sum(front, dtype=delta.dtype)  # ties split
            return np.moveaxis(winners * share, front, axes)

        return record(np.expand_dims(top, axes) if keepdims else top, (self, rule))

    def __repr__(self) -> str:
        return f"Node({np.array2string(self.value, separator=', ', prefix='Node(')})"

    def __format__(self, style: str) -> str:
        return format(self.value, style) if style else repr(self)

    def __len__(self) -> int:
        return len(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __getitem__(self, key: Any) -> NoReturn:
        refuse("be indexed or looped over. To pick entries, multiply by 0s and 1s, and sum")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        refuse("become a plain number or array, or a part of one, or follow a DataFrame's @")

    def __getattr__(self, name: str) -> Any:
        refuse(f"give `.{name}`", name, AttributeError)

    __float__ = __int__ = __round__ = __array__
    __hash__ = object.__hash__  # so that a set can hold nodes
    __pandas_priority__ = 5000  # so that pandas leaves `table * node` to the node


NEAREST = {
    "maximum clip where": "relu(a), or a * (a > 0)",
    "absolute": "relu(a) + relu(-a)",
    "min": "-(-a).max()",
    "dot": "a @ b",
    "transpose flatten ravel": "a.T or a.reshape(-1)",
    "backward grad": "gradients(cost, [W, b])",
}


def refuse(what: str, name: str = "", error: type[Exception] = TypeError) -> NoReturn:
    tip = "".join(f" Try {way}." for names, way in NEAREST.items() if name in names.split())
    raise error(
        f"A node cannot {what}.{tip} It knows + - * / ** @, .T, .reshape, .sum, .mean and .max, "
        "and the functions exp, log, tanh, sigmoid and relu of autodiff. Its `.value` is a plain "
        "array, which passes back no δ. To add an operation, use `record`."
    )


def shape_checked(rule: Rule, shape: tuple[int, ...]) -> Rule:
    """Make a rule refuse to give a share of the wrong shape, which NumPy might broadcast."""

    def checked(delta: Array) -> Array:
        share = as_plain_array(rule(np.asarray(delta)))
        if share.shape != shape:
            raise ValueError(f"A rule gave a share of shape {share.shape} to a node of {shape}.")
        return share

    return checked


def value(x: Any) -> Any:
    """Return the numbers in a node or a constant: a copy, if they could change before the sweep."""
    if isinstance(x, Node):
        return x.value if x.inputs else x.value.copy("K")
    if type(x) in (bool, int, float):
        return float(x)  # unlike an array, this leaves float32 as it is
    array = as_plain_array(x)
    if array.dtype.kind in "bu":  # these types have no negative numbers
        return array.astype(np.result_type(array, np.float32))
    return array.copy("K")


def record(result: Array, *inputs: tuple[Any, Rule]) -> Any:
    """Make `result` a node, given pairs of an input and its rule, unless no input is a node."""
    nodes = [(x, rule) for x, rule in inputs if isinstance(x, Node)]
    return Node(result, nodes) if nodes else result


def add(a: Any, b: Any) -> Any:
    return record(
        value(a) + value(b),
        (a, lambda delta: unbroadcast(delta, a.shape)),
        (b, lambda delta: unbroadcast(delta, b.shape)),
    )


def multiply(a: Any, b: Any) -> Any:
    A, B = value(a), value(b)
    return record(
        A * B,
        (a, lambda delta: unbroadcast(delta * B, a.shape)),
        (b, lambda delta: unbroadcast(delta * A, b.shape)),
    )


def negative(a: Any) -> Any:
    return record(-value(a), (a, lambda delta: -delta))


def divide(a: Any, b: Any) -> Any:
    A, B = value(a), value(b)
    return record(
        A / B,
        (a, lambda delta: unbroadcast(delta / B, a.shape)),
        (b, lambda delta: unbroadcast(-delta * (A / B) / B, b.shape)),
    )


def power(a: Any, b: Any) -> Any:
    """The slopes are B A^(B - 1) and A^B log A. The comparisons keep 0 × ∞ out of them."""
    A, B = value(a), value(b)
    C = np.power(A, B)
    return record(
        C,
        (a, lambda delta: unbroadcast(delta * B * A ** (B - (B != 0)), a.shape)),
        (b, lambda delta: unbroadcast(delta * C * np.log(A + (A == 0), dtype=C.dtype), b.shape)),
    )


def unbroadcast(delta: Array, shape: tuple[int, ...]) -> Array:
    """Return the δ of an array of this `shape`, given the δ of its broadcast copies."""
    padded = (1,) * (np.ndim(delta) - len(shape)) + shape
    copied = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return np.sum(delta, axis=copied).reshape(shape)


def matmul(a: Any, b: Any) -> Any:
    A, B = value(a), value(b)
    left, right = np.shape(A), np.shape(B)
    if not {len(left), len(right)} <= {1, 2} or left[-1] != right[0]:
        raise ValueError(
            "@ on nodes takes matrices or vectors, with as many columns on the left as rows on "
            f"the right, not shapes {left} and {right}."
        )
    if len(left) == 1:  # a vector is a row on the left, and a column on the right
        return matmul((a if isinstance(a, Node) else A).reshape(1, -1), b).reshape(right[1:])
    if len(right) == 1:
        return matmul(a, (b if isinstance(b, Node) else B).reshape(-1, 1)).reshape(left[:1])
    return record(
        A @ B,
        (a, lambda delta: left_delta(delta, A, B)),
        (b, lambda delta: right_delta(delta, A, B)),
    )


def left_delta(delta: Array, A: Array, B: Array) -> Array:
    """Return the δ of A, given the δ of A @ B."""
    return delta @ B.T


def right_delta(delta: Array, A: Array, B: Array) -> Array:
    """Return the δ of B, given the δ of A @ B."""
    return A.T @ delta


def sigmoid(z: Any) -> Any:
    A = SIGMOID.g(value(z))
    return record(A, (z, lambda delta: delta * A * (1 - A)))


def tanh(z: Any) -> Any:
    A = np.tanh(value(z))
    return record(A, (z, lambda delta: delta * (1 - A**2)))


def relu(z: Any) -> Any:
    A = np.maximum(value(z), 0)
    return record(A, (z, lambda delta: delta * (A > 0)))


def exp(z: Any) -> Any:
    A = np.exp(value(z))
    return record(A, (z, lambda delta: delta * A))


def log(a: Any) -> Any:
    A = value(a)
    return record(np.log(A), (a, lambda delta: delta / A))


OPERATIONS: dict[Any, Callable[..., Any]] = {
    np.add: add,
    np.subtract: lambda a, b: add(a, negative(b)),
    np.negative: negative,
    np.positive: lambda a: add(a, 0),
    np.multiply: multiply,
    np.divide: divide,
    np.power: power,
    np.square: lambda a: power(a, 2),
    np.sqrt: lambda a: power(a, 0.5),
    np.matmul: matmul,
    np.tanh: tanh,
    np.exp: exp,
    np.log: log,
}
COMPARISONS = [np.less, np.less_equal, np.equal, np.not_equal, np.greater_equal, np.greater]


def softmax(Z: Any) -> Any:
    """Turn each row of Z (m, K) into probabilities that add up to 1."""
    Z = Z if isinstance(Z, Node) else value(Z)
    E = np.exp(Z - Z.max(axis=1, keepdims=True))
    return E / E.sum(axis=1, keepdims=True)


def softmax_cost(z: Any, Y: Array) -> Any:
    """Return the average cross-entropy of softmax(z), for targets (m, K) whose rows sum to 1."""
    Z, Y, m = value(z), value(as_plain_array(Y)), len(Y)
    if Y.shape != Z.shape or Y.ndim != 2 or not np.allclose(np.sum(Y, axis=1), 1):
        raise ValueError(f"Y should have shape {Z.shape}, and each of its rows should add up to 1.")
    log_P = Z - np.logaddexp.reduce(Z, axis=1, keepdims=True)  # finite even where P rounds to 0
    return record(-np.sum(Y * log_P) / m, (z, lambda delta: delta * (softmax(Z) - Y) / m))


def history(result: Node) -> list[Node]:
    """List every node that went into `result`, in the order of their making, with it last."""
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


def gradients(cost: Node, weights: Iterable[Node]) -> list[Array]:
    """Return the slopes of `cost`, a single number, along each node in `weights`."""
    weights = [] if isinstance(weights, Node) else list(weights)
    if not weights or not all(isinstance(x, Node) for x in [cost, *weights]) or cost.shape != ():
        raise ValueError(
            "Make each weight a Node, and compute from them a cost of one number, with .sum() or "
            ".mean() if need be. Then pass it with a list: gradients(cost, [W, b])."
        )
    if any(old.inputs and old.swept < new.born for new in weights for old in history(new)):
        raise ValueError(
            "A weight was computed from earlier weights, as by `W = W - step`, so the graph keeps "
            "every step, and grows without end. Write `W.value -= step`, or make a new Node."
        )
    nodes = history(cost)
    for node in [*nodes, *weights]:
        node.delta = 0
    cost.delta = np.ones_like(cost.value)
    sweep(nodes)
    for node in weights:
        node.swept = next(clock)
    return [node.delta + np.zeros_like(node.value) for node in weights]
