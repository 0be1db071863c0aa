"""The exercises, in the order of the lessons, each with the cases that it is tried on."""

from collections.abc import Callable, Sequence

import numpy as np

from nncourse.exercises import cases, judges
from nncourse.exercises.cases import DEEP, DIGITS, OTHER, SMALL, WIDE, Z
from nncourse.exercises.exercise import Exercise
from nncourse.exercises.running import Args
from nncourse.weights import unroll

OVERFLOW = (
    "Good to know: at extreme z, such as -1000, yours overflows or is cut off. That is usual, "
    "and fine for the exercise."
)
TARGETS = (
    "Good to know: it breaks if the targets are booleans or `uint8`, which cannot be negated. "
    "Converting them to floats first would make it safe."
)
SCALARS = "Good to know: it needs an array of floats, and trips on a plain number or on integers."


def neuron(name: str, bounded: bool = False) -> Exercise:
    stage, extreme = [(Z,), (Z[::-1].reshape(3, 4) * 1.5,)], [(np.array([-1000.0, 40, 1000]),)]
    remarks: dict[str, list[Args]] = {SCALARS: [(0.5,), (-2.0,), (np.arange(-2, 3),)]}
    if bounded:
        return Exercise(name, 1, [stage], remarks={OVERFLOW: extreme, **remarks})
    return Exercise(name, 1, [stage], wide=[*extreme, (Z * 1e-5,)], remarks=remarks)


def sized(name: str, lesson: int, make: Callable[[list[int]], Args], deep: bool = True) -> Exercise:
    """An exercise with one case for each list of layer sizes."""
    return Exercise(
        name,
        lesson,
        [[make(SMALL), make(OTHER)]],
        wide=[make(sizes) for sizes in WIDE],
        digits=[[make(DIGITS)]],
        deep=[make(sizes) for sizes in DEEP if deep],
    )


def penalized(name: str, lesson: int) -> Exercise:
    """A cost or a gradient: first at lam = 0, and then with the penalty."""
    is_logistic, is_cost = name.startswith("logistic"), name.endswith("cost")

    def fitted(stage: Sequence[Args]) -> list[Args]:
        return [cases.logistic(case) if is_logistic else case for case in stage]

    thetas, X, Y, lam = cases.network(SMALL, 13, 1)
    weights, X, targets, lam = fitted([(thetas, X, Y, lam)])[0]
    remarks = {TARGETS: [(weights, X, targets.astype(kind), lam) for kind in (np.uint8, bool)]}
    if is_cost:
        remarks[OVERFLOW] = fitted([([1000 * theta for theta in thetas], X, Y, lam)])
    return Exercise(
        name,
        lesson,
        [fitted(cases.networks(SMALL, 13, 0)), fitted(cases.networks([4, 7, 6], 11, 2.5))],
        wide=fitted([cases.network(WIDE[0], 7, 0.3), cases.network(WIDE[1], 17, 30)]),
        digits=[fitted(cases.networks(DIGITS, 13, lam)) for lam in (0, 2.5)],
        deep=[cases.network(sizes, 11, 1.7) for sizes in DEEP if not is_logistic],
        remarks=remarks,
        tolerance=1e-4 if is_cost else 1e-5,  # room for a small constant inside the logarithm
    )


def one_layer(sizes: list[int]) -> Args:
    (all_theta,), X = cases.classifier([sizes[0], sizes[-1]])
    return all_theta, X


THETA = np.array([0.8, -1.3, 0, 2.1, -0.4])
ALL = [
    neuron("binary_threshold"),
    neuron("rectified_linear"),
    neuron("sigmoid", bounded=True),
    neuron("sigmoid_gradient", bounded=True),
    Exercise(
        "template_update",
        2,
        [cases.template(3, 5, seed=0) + cases.template(4, 7, seed=1)],
        wide=cases.template(12, 403, seed=0)[-2:],
        digits=[cases.template(10, 400, seed=0)],
    ),
    Exercise("count_features", 2, [[(3, 2), (2, 5), (5, 3), (1, 4), (7, 1), (100, 2)]], [(4, 0)]),
    penalized("logistic_cost", 3),
    penalized("logistic_gradient", 3),
    Exercise(
        "one_vs_all",
        3,
        [[cases.clusters(4, 3)]],
        digits=[[cases.clusters(400, 10)]],
        judge=judges.one_vs_all,
    ),
    sized("predict_one_vs_all", 3, one_layer, deep=False),
    Exercise("xnor_weights", 4, [[()]], judge=judges.xnor_weights),
    sized("feedforward", 4, lambda sizes: cases.network(sizes, 13, 0)[:2]),
    sized("predict", 4, cases.classifier),
    Exercise(
        "one_hot",
        5,
        [[(cases.labels(7, 4), 4), (cases.labels(9, 3), 6), (np.array([3, 1, 3]), 5)]],
        wide=[(cases.labels(15, 12), 12)],
        digits=[[(cases.labels(13, 10), 10), (cases.labels(13, 7), 10)]],
    ),
    penalized("cost", 5),
    penalized("backprop", 6),
    sized("unroll", 7, lambda sizes: (cases.weights(sizes),)),
    sized("reshape", 7, lambda sizes: (unroll(cases.weights(sizes)), sizes)),
    Exercise(
        "numerical_gradient",
        7,
        [[(cases.bumpy, THETA, 0.3), (cases.bumpy, THETA[1:4] + 0.5, 0.07)]],
        wide=[(cases.bumpy, Z / 4, 1e-4)],
    ),
    Exercise(
        "random_weights",
        8,
        [[([60, 50, 40], 0.37), ([45, 70, 33], 2.5)]],
        digits=[[(DIGITS, 0.37)]],
        deep=[([30, 22, 35, 27], 0.2), ([40, 30], 0.2)],
        judge=judges.random_weights,
    ),
    Exercise(
        "gradient_descent",
        8,
        [[(cases.bowl_gradient, THETA, 0.3, 1), (cases.bowl_gradient, THETA[:3], 0.2, 7)]],
        wide=[(cases.bowl_gradient, Z, 0.01, 150)],
    ),
]
EXERCISES = {exercise.name: exercise for exercise in ALL}
