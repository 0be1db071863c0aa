"""Graphs on which to test a `sweep`, and the wrong orders in which learners go through them.

A case is plain arrays: the links, and a matrix for the rule of each. `swept` builds the nodes.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from nncourse.autodiff import Node
from nncourse.checker.definition import Draw
from nncourse.checker.mistakes import Change
from nncourse.support.inputs import Array

Links = list[tuple[int, int]]  # the number of a node, and of one of its inputs
SIZE = 2  # the entries in every node

TREE = [(2, 0), (2, 1), (4, 3), (5, 2), (5, 4)]  # node 3 is a weight that is made late
# Every way of following the links reaches some node here before all of its users.
FORKS = [(1, 0), (2, 1), (4, 2), (4, 0), (4, 3), (5, 1), (5, 4), (6, 2), (6, 5), (6, 5), (6, 4)]


def chain(length: int) -> Links:
    """Return the links of a graph in which each node is made from the one before."""
    return [(i + 1, i) for i in range(length)]


def with_rules(*graphs: Links) -> Draw:
    """Return cases in which each rule mixes the entries of its δ, as a matrix product's does."""
    return lambda rng: [(np.array(g), rng.normal(size=(len(g), SIZE, SIZE))) for g in graphs]


def of_sums(links: Links) -> Draw:
    """Return a case in which each rule hands its δ on unchanged, as a sum's does."""
    return lambda rng: (np.array(links), np.array([np.eye(SIZE)] * len(links)))


def rule_of(matrix: Array) -> Callable[[Any], Any]:
    """Return the rule that multiplies a δ by this matrix. A plain 1 counts as all ones."""
    if np.array_equal(matrix, np.eye(SIZE)):
        # It hands on the very array, so two nodes may come to share one, as in the engine.
        return lambda delta: delta if np.ndim(delta) else delta * np.ones(SIZE)
    return lambda delta: (matrix * delta).sum(axis=1)


def swept(answer: Callable[[list[Node]], Any], links: Array, matrices: Array) -> Array:
    """Build the graph, let the answer sweep it, and return a row for the δ of each node."""
    nodes: list[Node] = []
    for i in range(links.max() + 1):
        own = links[:, 0] == i
        rules = map(rule_of, matrices[own])
        inputs = [(nodes[used], rule) for used, rule in zip(links[own, 1], rules, strict=True)]
        nodes.append(Node(i % 4 + np.arange(SIZE) / 2, inputs))  # some values are equal, or 0
    nodes[-1].delta = np.ones(SIZE)
    answer(list(nodes))
    return np.array([node.delta + np.zeros(SIZE) for node in nodes])


def in_words(links: Array, matrices: Array) -> str:
    """Describe a case, and say what the rows of its result are."""
    count = links.max() + 1
    if np.array_equal(links, chain(count - 1)):
        how = "each made from the one before"
    else:
        users = np.unique(links[:, 0])
        how = ", ".join(f"node {n} from {links[links[:, 0] == n, 1].tolist()}" for n in users)
    return f"{count} nodes of shape ({SIZE},), {how} (row i of the result is `nodes[i].delta`)"


def walk(order: Any, nodes: list[Node], stack: bool, once: str, turned: bool) -> list[Node]:
    """Return the nodes as a walk from the cost reaches them, with a stack or else a queue.

    `once` says how it avoids repeats: a node is "queued" once, or "taken" once, or neither.
    A `turned` walk goes through each node's inputs from last to first. As a change to a step, this
    is first given the right `order`, which it replaces.
    """
    taken, waiting, queued = list[Node](), [nodes[-1]], set[Node]()
    while waiting:
        node = waiting.pop(-1 if stack else 0)
        if once == "taken" and node in set(taken):
            continue
        taken.append(node)
        for source, _ in reversed(node.inputs) if turned else node.inputs:
            if once != "queued" or source not in queued:
                waiting.append(source)
                queued.add(source)
    return taken


def by_recursion(nodes: list[Node], once: bool) -> None:
    """Sweep by sending each share, and at once going on from the node that got it."""
    seen = set()

    def send(node: Node) -> None:
        seen.add(node)
        for source, rule in node.inputs:
            source.delta = source.delta + rule(node.delta)
            if not (once and source in seen):
                send(source)

    send(nodes[-1])


WALKS: list[Change] = [
    partial(walk, stack=stack, once=once, turned=turned)
    for stack, once, turned in product([True, False], ["queued", "taken", ""], [False, True])
]
RECURSIONS = [partial(by_recursion, once=once) for once in (False, True)]
