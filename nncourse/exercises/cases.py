"""Test inputs on which different mistakes give different results.

In the ordinary cases, weights are of order 1, and no two dimensions are equal, with or without the
bias. The edge cases hold what the lessons' own cells will pass: one example, one output, weights of
zero, and confident errors.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import nncourse as nc
from nncourse.checker.definition import Args, Draw
from nncourse.support.inputs import Array
from nncourse.weights import shapes

# Layer sizes.
SMALL, OTHER, DIGITS = [5, 8, 3], [2, 6, 4], [400, 25, 10]
WIDE = [[403, 2, 5], [3, 27, 12]]  # beyond the reach of a slice such as [1:401] or [:10]
REPEATED = [6, 6, 2]
ALIKE = [4, 4, 4]  # two matrices of one shape
ONE_OUTPUT, ONE_UNIT = [2, 4, 1], [1, 1, 3]
# An output of 3e-5 for a target of 1. Clipping at 1e-4 shows there, and adding 1e-7 hardly does.
CONFIDENT_Z = 10.4
DEEP = [[4, 7, 2, 9, 6], [5, 3, 7, 2], [6, 3], [10, 10, 10, 1]]
OVERFLOW = (
    "Good to know: at extreme z, such as -1000, yours overflows. That is usual, and fine for the "
    "exercise."
)
TARGETS = (
    "Good to know: it breaks if the targets are booleans or `uint8`, which cannot be negated. "
    "Converting them to floats first would make it safe."
)


def normal(*shapes: tuple[int, ...]) -> Callable[[Generator], Args]:
    """Return a case whose arguments are random arrays of these shapes."""
    return lambda rng: tuple(rng.normal(size=shape) for shape in shapes)


def whole(*shapes: tuple[int, ...]) -> Callable[[Generator], Args]:
    """Return a case whose arguments are arrays of integers, as in `np.array([1, 2, 3])`."""
    return lambda rng: tuple(rng.integers(-3, 4, shape) for shape in shapes)


def weights(rng: Generator, sizes: Sequence[int]) -> list[Array]:
    """Draw a network's matrices. No weight is so near 0 that a slip in it could hide."""
    return [rng.uniform(0.2, 1.2, s) * rng.choice([-1, 1], s) for s in shapes(sizes)]


def examples(rng: Generator, m: int, n: int) -> Array:
    """Draw X, (m, n), on a scale at which a sigmoid is neither linear nor saturated."""
    return rng.normal(0, 2 / np.sqrt(n), (m, n))


def labels(rng: Generator, m: int, K: int) -> Array:
    """Draw y, (m,), in which every class occurs if there is room."""
    return rng.permutation(m) % K


def totals(rng: Generator) -> Array:
    """Draw values of z, (12,), on both sides of 0 and at it."""
    z = np.array([-2.5, -1, -0.3, 0, 0.2, 0.7, 1, 3, -1e-3, 1e-3, -9, 12])
    return z * rng.uniform(0.9, 1.1, z.shape).round(1)


def network(rng: Generator, sizes: Sequence[int], m: int, lam: float) -> Args:
    """Draw the arguments `thetas, X, Y, lam`."""
    Y = np.eye(sizes[-1])[labels(rng, m, sizes[-1])]
    return weights(rng, sizes), examples(rng, m, sizes[0]), Y, lam


def networks(rng: Generator, sizes: Sequence[int], m: int, lam: float) -> list[Args]:
    """Draw a stage. In its last case every z is in (0, 1), so a missing sigmoid gives no NaN."""
    *plain, (thetas, X, Y, _) = (network(rng, sizes, m, lam) for _ in range(3))
    small = [abs(theta) / theta.shape[1] / 1.3 for theta in thetas]  # as no weight is above 1.2
    return [*plain, (small, abs(X) / abs(X).max(), Y, lam)]


def large_totals(rng: Generator) -> Args:
    """Draw `thetas, X, Y, lam` whose hidden totals reach about 40, and whose outputs are mild."""
    (first, second), X, Y, lam = network(rng, SMALL, 13, 1)
    return [first, second / 40], 10 * X, Y, lam


def confidently_wrong(theta: Any, X: Array, Y: Array, lam: float) -> Args:
    """Scale the output weights of a network, or of one neuron, up to a very wrong answer."""
    layers = theta if isinstance(theta, list) else [theta[None]]
    H = nc.feedforward(layers, X)
    Z = np.log(H / (1 - H))
    worst = np.unravel_index(np.argmax(abs(Z)), Z.shape)
    # The largest total gets the sign that its target does not want.
    wrong_sign = -1 if Y.reshape(Z.shape)[worst] else 1
    last = layers[-1] * wrong_sign * CONFIDENT_Z / Z[worst]
    return ([*layers[:-1], last] if isinstance(theta, list) else last[0]), X, Y, lam


def classifier(rng: Generator, sizes: Sequence[int]) -> Args:
    """Draw `thetas, X`, with the outputs levelled, so that a small error changes some label."""
    thetas, X = weights(rng, sizes), 2 * examples(rng, 53, sizes[0])
    for theta in thetas[1:]:
        theta[:, 1:] -= theta[:, 1:].mean(axis=1, keepdims=True)
        theta[:, 1:] *= 2
        theta[:, 0] /= 2
    return thetas, X


def sized(
    make: Callable[[Generator, list[int]], Args], deep: bool = True, edges: Sequence[Draw] = ()
) -> dict[str, Any]:
    """Return the options of an exercise whose cases differ only in their layer sizes.

    `make(rng, sizes)` draws one call's arguments.
    """

    def each(*layer_sizes: list[int]) -> Draw:
        return lambda rng: [make(rng, sizes) for sizes in layer_sizes]

    return {
        "cases": each(SMALL, OTHER),
        "edges": [each(*WIDE, REPEATED, ALIKE, ONE_UNIT), *edges],
        "digits": [each(DIGITS)],
        "deep": [each(*DEEP)] if deep else [],
    }


def forward() -> dict[str, Any]:
    """Return the options of an exercise that runs a network forward, from `thetas, X`."""

    def make(rng: Generator, sizes: list[int]) -> Args:
        return network(rng, sizes, 13, 0)[:2]

    def unusual(rng: Generator) -> list[Args]:
        thetas, X = make(rng, SMALL)
        corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])  # integers, as for the gates
        return [
            (thetas, X[:1]),
            make(rng, ONE_OUTPUT),
            (thetas, X[: SMALL[0]]),  # a square X
            large_totals(rng)[:2],
            (weights(rng, OTHER), corners),
        ]

    return sized(make, edges=[unusual])


def penalized(adapt: Callable[..., Args] | None = None, overflows: bool = False) -> dict[str, Any]:
    """Return the options of a cost or a gradient, in two stages: without and with the penalty.

    `adapt` turns a network's arguments into the exercise's own. `overflows` is for a cost, whose
    logarithms can go wrong at extreme values.
    """

    def adapted(draw: Callable[[Generator], list[Args]]) -> Draw:
        return lambda rng: [adapt(*args) if adapt else args for args in draw(rng)]

    def stage(sizes: list[int], m: int, lam: float) -> Draw:
        return adapted(partial(networks, sizes=sizes, m=m, lam=lam))

    def each(*settings: tuple[list[int], int, float]) -> Draw:
        """Return a case for each setting of the layer sizes, m and lam."""
        return adapted(lambda rng: [network(rng, *setting) for setting in settings])

    def as_in_the_lessons(rng: Generator) -> list[Args]:
        theta, X, Y, lam = each((SMALL, 13, 0.025))(rng)[0]
        zeros = 0 * theta if adapt else [0 * matrix for matrix in theta]
        return [
            (theta, X, Y.astype(float), lam),
            (zeros, X, Y, 1),
            (theta, X.round().astype(int), Y, 1),
            (theta, X[:1], Y[:1], 1),
            (theta, X[:2], Y[:2], 1),  # some class has no example
            confidently_wrong(theta, X, Y, 0),
        ]

    def odd_targets(rng: Generator) -> list[Args]:
        thetas, X, Y, lam = each((SMALL, 13, 1))(rng)[0]
        return [(thetas, X, Y.astype(kind), lam) for kind in (np.uint8, bool)]

    def huge_weights(rng: Generator) -> list[Args]:
        thetas, *rest = network(rng, SMALL, 13, 1)
        return [([1000 * theta for theta in thetas], *rest)]

    edges = [
        each((WIDE[0], 7, 0.3), (WIDE[1], 17, 30), (REPEATED, 6, 1), (ALIKE, 5, 1)),
        as_in_the_lessons,
        each((ONE_OUTPUT, 5, 1), (ONE_UNIT, 5, 1)),
    ]
    remarks: dict[str, Draw] = {TARGETS: odd_targets}
    if not adapt:
        edges.append(large_totals)
    if overflows:
        # With as many examples as the lessons have, a product of probabilities rounds to 0.
        edges.append(each(([2, 3, 2], 1300, 1)))
        remarks[OVERFLOW] = adapted(huge_weights)
    return {
        "cases": {
            "at `lam = 0`": stage(SMALL, 13, 0),
            "with the penalty": stage([4, 7, 6], 11, 2.5),
        },
        "edges": edges,
        "digits": [stage(DIGITS, 13, 0), stage(DIGITS, 13, 2.5)],
        "deep": [] if adapt else [each(*((sizes, 11, 1.7) for sizes in DEEP))],
        "remarks": remarks,
    }
