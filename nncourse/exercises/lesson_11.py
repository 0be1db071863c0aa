"""Lesson 11: automatic differentiation."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from nncourse import autodiff
from nncourse.autodiff import Node
from nncourse.checker import Mistake, exercise
from nncourse.checker.definition import Draw
from nncourse.checker.mistakes import keep
from nncourse.exercises.cases import normal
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
            "That is one of the two shares. a is used twice, and its δ is the sum of both.",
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


def graph(links: list[tuple[int, int]], rng: np.random.Generator) -> tuple[Array, Array]:
    """Pairs of a node and one of its inputs, and the slopes along each link."""
    return np.array(links), rng.uniform(0.5, 1.5, (len(links), 2))


def chain(length: int) -> list[tuple[int, int]]:
    return [(i + 1, i) for i in range(length)]


FORKS = [(1, 0), (2, 1), (3, 2), (3, 0), (4, 1), (4, 3), (5, 2), (5, 4), (5, 4)]


def swept(answer: Callable[[list[Node]], Any], links: Array, slopes: Array) -> Array:
    """A row for the δ of each node. Where the slopes are 1, the rule hands on the very array."""
    nodes = [Node([i + 2.0, i + 3.0]) for i in range(links.max() + 1)]
    for (user, used), slope in zip(links, slopes, strict=True):
        rule = (lambda delta: delta) if all(slope == 1) else slope.__mul__
        nodes[user].inputs = [*nodes[user].inputs, (nodes[used], rule)]
    nodes[-1].delta = np.ones(2)
    answer(list(nodes))
    return np.array([node.delta + np.zeros(2) for node in nodes])


def as_reached(backwards: list[Node], depth_first: bool) -> list[Node]:
    """The order of following the links, which does not wait for a node's other shares."""
    order, waiting, seen = [], backwards[:1], set()
    while waiting:
        order.append(waiting.pop(-1 if depth_first else 0))
        for source, _ in order[-1].inputs:
            if source not in seen:
                waiting.append(source)
                seen.add(source)
    return order


def by_recursion(nodes: list[Node]) -> None:
    for source, rule in nodes[-1].inputs:
        source.delta = source.delta + rule(nodes[-1].delta)
        by_recursion([source])


TOO_EARLY = (
    "A node sends its δ on before all of its shares have come in, so some are lost or counted "
    "twice. Do not follow the links from the cost. The list already holds a safe order."
)


@exercise(
    cases={
        "where each node is used once": lambda rng: graph(chain(3), rng),
        "where nodes are used twice": lambda rng: graph(FORKS, rng),
    },
    edges=[
        lambda rng: (np.array(FORKS), np.ones((len(FORKS), 2))),
        lambda rng: (np.array(chain(1500)), np.ones((1500, 2))),
    ],
    through=swept,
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
            order=lambda order: order[::-1],
        ),
        Mistake("wrong-order", TOO_EARLY, by_recursion),
        Mistake("wrong-order", TOO_EARLY, order=partial(as_reached, depth_first=True)),
        Mistake("wrong-order", TOO_EARLY, order=partial(as_reached, depth_first=False)),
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
        "recursion": "A graph can be thousands of nodes deep, so loop over the list.",
        "tuple": "Each entry of `node.inputs` is a pair: a source node, and its rule.",
    },
    shortcuts=[autodiff.sweep, autodiff.gradients],
)
def sweep(nodes: list[Node]) -> None:
    """Fill in node.delta for every node, and return nothing.

    nodes is in the order of their making. The last is the cost, whose delta is 1 already.
    The others start at 0. node.inputs is a list of pairs (source, rule).
    """
    order = nodes[::-1]  # a node's users were all made after it
    for node in order:
        for source, rule in node.inputs:
            share = rule(node.delta)
            source.delta = source.delta + share


def copies(*pairs: tuple[tuple[int, ...], tuple[int, ...]]) -> Draw:
    return lambda rng: [(rng.normal(size=large), small) for large, small in pairs]


@exercise(
    cases={
        "where axes were added in front": copies(((5, 3), (3,)), ((4, 2, 3), (3,)), ((2, 5), ())),
        "where an axis of length 1 was stretched": copies(
            ((5, 3), (5, 1)), ((5, 3), (1, 3)), ((4, 2, 3), (2, 1))
        ),
    },
    edges=[copies(((4, 3), (4, 3)), ((4, 4), (4,)), ((1, 3), (3,)), ((), ()), ((3, 3), (1, 1)))],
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
            result=lambda total, delta: delta[
                (0,) * (delta.ndim - total.ndim) + tuple(map(slice, total.shape))
            ],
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
            stretched=lambda stretched: (),
        ),
    ],
    shortcuts=[autodiff.unbroadcast],
)
def unbroadcast(delta: Array, shape: tuple[int, ...]) -> Array:
    """An array of this shape was broadcast to delta.shape. Return its own delta, of this shape."""
    total = delta
    while total.ndim > len(shape):  # the axes that were added in front
        total = total.sum(axis=0)
    stretched = tuple(axis for axis in range(len(shape)) if shape[axis] == 1)
    return total.sum(axis=stretched, keepdims=True)


def for_a_product(own: str, other: str, shape: str, turned: Callable[..., Array]) -> dict[str, Any]:
    """What the exercises on the two factors share."""
    sizes = [(3, 3, 3), (1, 4, 1), (2000, 400, 25)]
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
        lambda rng: (np.zeros((1, 5)),),
        lambda rng: (np.array([[900.0, 900.0, -900.0], [-900.0, 1.0, 0.0]]),),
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
            "not-normalized",
            "Those are the exponentials. Each still has to be divided by the total of its row.",
            totals=lambda totals: 1,
            top=SHIFTS,
        ),
    ],
    advice={"broadcast": "A sum or maximum over `axis=1` is `(m,)`, unless `keepdims=True`."},
    shortcuts=[autodiff.softmax],
)
def softmax(Z: Array) -> Array:
    """The probabilities (m, K) for a plain array Z (m, K), whose entries may be huge."""
    top = Z.max(axis=1, keepdims=True)
    E = np.exp(Z - top)  # at most 1
    totals = E.sum(axis=1, keepdims=True)
    return E / totals
