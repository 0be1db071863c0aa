"""Lesson 11: automatic differentiation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nncourse import autodiff
from nncourse.autodiff import Node
from nncourse.checker import Mistake, exercise
from nncourse.checker.definition import Draw
from nncourse.checker.mistakes import keep
from nncourse.exercises import graphs, mistakes
from nncourse.exercises.cases import normal, whole
from nncourse.support.inputs import Array


@exercise(
    by_hand=True,
    hints=[
        "Call the sum c, so that J = c × a. Going backward, J sends one share to c and one to a.",
        "The share that reaches c goes on through the sum, which hands it to a and b unchanged.",
    ],
    mistakes=[
        Mistake(
            "gradient-overwritten",
            "That is only one of the two shares. The node a is used twice, and its δ is their sum.",
            result=[lambda total, direct: direct, lambda total, direct: total - direct],
        ),
        Mistake(
            "shares-multiplied",
            "That is the product of the two shares, or J itself. Slopes multiply along a path, "
            "but separate paths add.",
            result=lambda total, direct: direct * (total - direct),
        ),
    ],
)
def fork_by_hand() -> float:
    direct = 6 + 5  # the product sends a the other factor, a + b
    through_the_sum = 6  # it sends a to the sum, which hands that on
    return direct + through_the_sum  # 17


TOO_EARLY = (
    "A node sends its δ on before all of its shares have come in, so some are lost or counted "
    "twice. That happens if you follow the links from the cost. The list already holds a safe "
    "order."
)
LONG_CHAIN = (
    "Good to know: it stops on a chain of 1,500 nodes, which is deeper than Python lets a function "
    "call itself. The lessons' graphs are far smaller."
)


@exercise(
    cases={
        "where each node is used once": graphs.with_rules(graphs.chain(3), graphs.TREE),
        "where nodes are used twice": graphs.with_rules(graphs.FORKS, graphs.FORKS),
    },
    edges=[graphs.of_sums(graphs.FORKS), graphs.of_sums(graphs.chain(40))],
    remarks={LONG_CHAIN: graphs.of_sums(graphs.chain(1499))},
    through=graphs.swept,
    describe=graphs.in_words,
    steps={"order": "reversed(nodes)", "share": "rule(node.delta)"},
    hints=[
        "A node can send shares only when its own δ is complete. Which node's is, at the start?",
        "Two loops: over `reversed(nodes)`, and inside it `for source, rule in node.inputs`.",
        "A rule turns `node.delta` into a share. The source may have had other shares already.",
    ],
    mistakes=[
        Mistake(
            "gradient-overwritten",
            "Each share replaces the one before. A node that is used twice gets two shares, and "
            "its δ is their sum.",
            share=lambda share, source: share - source.delta,
        ),
        Mistake(
            "wrong-order",
            "Nothing gets further than the cost's own inputs. That happens if you stop early, or "
            "go from first to last, so that each node sends its δ while that is still 0. Only the "
            "cost's δ is known at the start, and the cost comes last in the list.",
            order=lambda order, nodes: nodes,
        ),
        Mistake("wrong-order", TOO_EARLY, order=graphs.WALKS),
        *(Mistake("wrong-order", TOO_EARLY, version) for version in graphs.RECURSIONS),
        Mistake(
            "rule-as-number",
            "You give each rule a 1, and multiply by the δ afterwards. That fits only rules that "
            "work entry by entry, and a matrix product's does not. Give the rule the δ itself.",
            share=lambda share, rule, node: node.delta * rule(1),
        ),
        Mistake(
            "delta-left-out",
            "Every rule is given 1, and not the δ of its own node, so the slopes along a path are "
            "never multiplied together.",
            share=lambda share, rule: rule(1),
        ),
        Mistake(
            "rule-on-value",
            "You give each rule a value. A rule takes the δ of the node that it belongs to.",
            share=[
                lambda share, rule, node: rule(node.value),
                lambda share, rule, source: rule(source.value),
            ],
        ),
        Mistake(
            "delta-twice",
            "You multiply each share by the node's δ. The rule has done that already.",
            share=lambda share, node: share * node.delta,
        ),
        Mistake(
            "no-shares",
            "No δ has changed. Give each rule the δ of its own node, and store what comes back in "
            "the `delta` of its source.",
            share=lambda share: 0,
        ),
    ],
    advice={
        "tuple": "Each entry of `node.inputs` is a pair: a source node, and its rule.",
    },
    shortcuts=[autodiff.sweep, autodiff.gradients],
)
def sweep(nodes: list[Node]) -> None:
    """Fill in node.delta for every node, and return nothing.

    nodes is in the order of their making. The last is the cost, whose delta is 1 already.
    The others start at 0. node.inputs is a list of pairs (source, rule).
    """
    for node in reversed(nodes):  # a node's users were all made after it
        for source, rule in node.inputs:
            source.delta = source.delta + rule(node.delta)


def copies(*pairs: tuple[tuple[int, ...], tuple[int, ...]]) -> Draw:
    """Return cases for `unbroadcast`, from pairs of the shape of `delta` and `shape`."""
    return lambda rng: [(rng.normal(size=large), small) for large, small in pairs]


def first_copy(total: Array, delta: Array) -> Array:
    """Return the part of `delta` that belongs to the first of the copies."""
    added = delta.ndim - total.ndim
    return delta[(0,) * added + tuple(map(slice, total.shape))]


@exercise(
    cases={
        "where axes were added in front": copies(((5, 3), (3,)), ((4, 2, 3), (3,)), ((2, 5), ())),
        "where an axis of length 1 was stretched": copies(
            ((5, 3), (5, 1)), ((5, 3), (1, 3)), ((4, 2, 3), (2, 1))
        ),
    },
    edges=[
        copies(((4, 3), (4, 3)), ((4, 4), (4,)), ((1, 3), (3,)), ((), ()), ((3, 3), (1, 1))),
        copies(((3, 3), (3, 1)), ((3, 3), (1, 3)), ((5, 1), (1,)), ((5, 1), (5, 1)), ((4,), (1,))),
        copies(((2, 3, 4), (2, 3, 1)), ((2, 3, 4), (1, 3, 1)), ((2, 3, 4), (2, 1, 4))),
        copies(((2, 3, 4), (3, 4)), ((3, 3, 3), (1, 3)), ((2, 3, 4), ())),
        copies(((2, 3, 4, 5), (5,)), ((2, 3, 4, 5), (1, 3, 4, 1)), ((2, 3, 2, 4, 5), (2, 1, 1))),
    ],
    hints=[
        "Every copy sends back a share, so add up `delta` along each axis that copying made.",
        "First, while `delta` has more axes than `shape`, sum over axis 0.",
        "Then, for each axis where `shape` has a 1, sum over that axis with `keepdims=True`.",
    ],
    mistakes=[
        Mistake(
            "broadcast-not-summed",
            "You hand `delta` back as it came. It has an entry for each copy, and the array that "
            "was copied needs their sum.",
            result=lambda total, delta: delta,
        ),
        Mistake(
            "broadcast-not-summed",
            "You keep one copy's δ and drop the others. Every copy moves the cost, so add them up.",
            result=first_copy,
        ),
        Mistake(
            "broadcast-averaged",
            "You average the copies. Shares add up: if the cost is an average, its 1/m is in "
            "`delta` already.",
            result=lambda total, delta: total * total.size / delta.size,
        ),
        Mistake(
            "broadcast-not-summed",
            "You sum the axes that were added in front. An axis of length 1 in `shape` was "
            "stretched by copying too, and needs its sum as well.",
            axes=lambda axes: (),
        ),
        Mistake(
            "two-axes-only",
            "It is right for matrices, but an axis of length 1 can stand anywhere in `shape`, "
            "however many axes there are. Go through all of them.",
            axes=lambda axes: axes[:2],
        ),
    ],
    steps={"axes": "range(len(shape))"},
    shortcuts=[autodiff.unbroadcast],
)
def unbroadcast(delta: Array, shape: tuple[int, ...]) -> Array:
    """An array of this shape was broadcast to delta.shape. Return its own delta, of this shape."""
    total = delta
    while total.ndim > len(shape):  # the axes that were added in front
        total = total.sum(axis=0)
    for axis in range(len(shape)):
        if shape[axis] == 1:  # an axis that was stretched
            total = total.sum(axis=axis, keepdims=True)
    return total


def for_a_product(own: str, other: str, shape: str, turned: Callable[..., Array]) -> dict[str, Any]:
    """Return the options of the exercise on the factor `own`. `turned` is the other one's rule."""
    sizes = [(3, 3, 3), (1, 4, 1), (5, 1, 3), (5, 3, 1), (1, 3, 4), (2000, 400, 25)]
    shapes = f"Only one product of `delta` and `{other}.T` has the shape of `{own}`, {shape}."
    return {
        "cases": normal((5, 4), (5, 3), (3, 4)),
        "edges": [normal((m, p), (m, n), (n, p)) for m, n, p in sizes],
        "hints": [
            f"The slope of a product along one factor is the other: use `delta` and `{other}`.",
            shapes,
        ],
        "mistakes": [
            Mistake(
                "other-factor",
                f"That is the δ of `{other}`. The slope along `{own}` is made of the entries of "
                f"`{other}`, as the slope of a × b along a is b.",
                turned,
            ),
            Mistake(
                "averaged",
                "You divide by the number of rows. If the cost is an average, its 1/m is in "
                "`delta` already.",
                result=lambda share, delta: share / len(delta),
            ),
        ],
        "advice": {"matmul|broadcast|aligned": shapes},
    }


@exercise(
    **for_a_product("A", "B", "`(m, n)`", lambda delta, A, B: A.T @ delta),
    shortcuts=[autodiff.left_delta],
)
def left_delta(delta: Array, A: Array, B: Array) -> Array:
    """The delta of A (m, n), given the delta (m, p) of A @ B. B is (n, p)."""
    return delta @ B.T  # (m, p) @ (p, n)


@exercise(
    **for_a_product("B", "A", "`(n, p)`", lambda delta, A, B: delta @ B.T),
    shortcuts=[autodiff.right_delta],
)
def right_delta(delta: Array, A: Array, B: Array) -> Array:
    """The delta of B (n, p), given the delta (m, p) of A @ B. A is (m, n)."""
    return A.T @ delta  # (n, m) @ (m, p)


# Softmax is the same after any of these, until another mistake makes the shift show.
SHIFTS = [keep, lambda top: 0, lambda top: top.max()]


@exercise(
    cases={
        "for small z": normal((5, 3)),
        "for large z": lambda rng: (rng.normal(size=(4, 3)) + [[1000], [0], [-1000], [2000]],),
    },
    edges=[
        normal((4, 4)),
        normal((3, 1)),
        lambda rng: (np.zeros((1, 5)),),
        lambda rng: (np.array([[900.0, 900.0, -900.0], [-900.0, 1.0, 0.0]]),),
        lambda rng: (np.array([[1000.0, -1000.0], [-2000.0, -1999.0]]),),
        whole((2, 3)),
    ],
    hints=[
        "Each row is one example. Take `np.exp` of its entries, and divide by the row's own total.",
        "`axis=1, keepdims=True` gives a column, which broadcasts across the rows' entries.",
        "Before `np.exp`, subtract from each row its own largest entry.",
    ],
    mistakes=[
        Mistake(
            "wrong-axis",
            "Your columns add up to 1, so the examples compete with each other. It is the classes "
            "of one example that share the probability, along `axis=1`.",
            totals=lambda totals, E: E.sum(axis=0),
            top=[*SHIFTS, lambda top, Z: Z.max(axis=0)],
        ),
        Mistake(
            "wrong-axis",
            "You subtract the largest entry of each column. That changes the differences within a "
            "row, and so its probabilities. Each row needs its own largest, along `axis=1`.",
            top=lambda top, Z: Z.max(axis=0),
        ),
        Mistake(
            "no-axis",
            "The whole matrix adds up to 1. Each row should, so give the sum an `axis`.",
            totals=lambda totals: totals.sum(),
            top=SHIFTS,
        ),
        Mistake(
            "overflow",
            "It overflows: `np.exp(1000)` is infinite, and infinity over infinity is NaN. Shift "
            "each row first, so that its largest entry is 0.",
            top=lambda top: 0,
        ),
        Mistake(
            "overflow",
            "You shift every row by the largest entry of the whole matrix. A row far below that "
            "becomes all zeros, and 0 / 0 is NaN. Shift each row by its own largest.",
            top=lambda top: top.max(),
        ),
        Mistake(
            "overflow",
            "A shift by the row's mean, or by its smallest entry, can leave a huge entry, "
            "whose exponential is infinite. Shift each row by its own largest.",
            top=[
                lambda top, Z: Z.mean(axis=1, keepdims=True),
                lambda top, Z: Z.min(axis=1, keepdims=True),
            ],
        ),
        Mistake(
            "overflow",
            "A row whose entries are all far below 0 is not shifted up, so it becomes 0 / 0. A "
            "running maximum must start from an entry of the row, and not from 0.",
            top=lambda top: np.maximum(top, 0),
        ),
        mistakes.WHOLE_NUMBERS,
        Mistake(
            "no-exponential",
            "You divide the entries themselves by their total. They may be negative, so softmax "
            "takes `np.exp` of each first.",
            E=lambda E, Z: Z,
        ),
        Mistake(
            "not-normalized",
            "Those are the exponentials. Each still has to be divided by the total of its row.",
            totals=lambda totals: 1,
            top=SHIFTS,
        ),
    ],
    steps={"top": "Z.max(axis=1, keepdims=True)", "totals": "E.sum(axis=1, keepdims=True)"},
    advice={
        "broadcast": "A sum or maximum over `axis=1` is `(m,)`, unless `keepdims=True`.",
        **mistakes.INTEGERS,
    },
    shortcuts=[autodiff.softmax],
)
def softmax(Z: Array) -> Array:
    """The probabilities (m, K) for a plain array Z (m, K), whose entries may be huge."""
    E = np.exp(Z - Z.max(axis=1, keepdims=True))  # each row's largest becomes 1
    return E / E.sum(axis=1, keepdims=True)
