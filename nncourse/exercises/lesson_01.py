"""Lesson 01: the neurons."""

from typing import Any

import numpy as np

import nncourse as nc
from nncourse.checker import Mistake, exercise
from nncourse.checker.definition import Draw
from nncourse.exercises import cases, mistakes
from nncourse.neurons import SIGMOID
from nncourse.support.inputs import Array

EXTREME = np.array([-1000.0, 40, 1000])
SCALARS = "Good to know: it needs an array, and trips on a plain number."


def neuron(bounded: bool) -> dict[str, Any]:
    """Return a neuron's cases. One that is `bounded` uses `exp`, and may overflow at extreme z."""
    edges: list[Draw] = [
        lambda rng: (np.arange(-2, 4),),
        lambda rng: [(cases.totals(rng)[:, None],), (cases.totals(rng)[None, :],)],
        lambda rng: [(1e-5 * cases.totals(rng),), (4 * cases.totals(rng),)],
    ]
    remarks: dict[str, Draw] = {SCALARS: lambda rng: [(0.5,), (-2.0,)]}
    if bounded:
        remarks[cases.OVERFLOW] = lambda rng: [(EXTREME,)]
    else:
        edges.append(lambda rng: (EXTREME,))
    return {
        "cases": lambda rng: [(cases.totals(rng),), (1.5 * cases.totals(rng)[::-1].reshape(3, 4),)],
        "edges": edges,
        "remarks": remarks,
        "advice": mistakes.INTEGERS,
    }


@exercise(
    **neuron(bounded=False),
    hints=[
        "Comparing an array with a number compares every entry, so you need no `if` and no loop.",
        "`np.where` picks between two values, entry by entry. Mind what happens at exactly 0.",
    ],
    mistakes=[
        Mistake(
            "strict-threshold",
            "Only z = 0 is wrong. This neuron fires when its input reaches the threshold, not only "
            "beyond it. Look at your comparison.",
            result=lambda fires, z: z > 0,
        ),
        Mistake(
            "half-at-zero",
            "At z = 0 you give 0.5, as a formula with `np.sign` does. This neuron fires there.",
            result=lambda fires, z: np.heaviside(z, 0.5),
        ),
    ],
    shortcuts=[nc.binary_threshold],
)
def binary_threshold(z: Array) -> Array:
    """1 where z >= 0 and 0 elsewhere. z is an array of any shape, and so is the result."""
    return np.where(z >= 0, 1, 0)


@exercise(
    **neuron(bounded=False),
    hints=[
        "Each output is the larger of two numbers. Which two?",
        "`np.maximum` compares entry by entry, while `np.max` finds one number for a whole array.",
    ],
    mistakes=[
        mistakes.NEGATED,
        Mistake(
            "step-for-hinge",
            "Positive inputs give 1, as in a threshold neuron. This one hands z itself on.",
            result=[lambda a, z: z > 0, lambda a, z: z >= 0],
        ),
    ],
    shortcuts=[nc.rectified_linear, nc.neurons.NEURONS["relu"].g],
)
def rectified_linear(z: Array) -> Array:
    """z where it is positive and 0 elsewhere, in the same shape as z."""
    return np.maximum(z, 0)


@exercise(
    **neuron(bounded=True),
    hints=[
        "It should give 0.5 at z = 0, nearly 1 for a large z, and nearly 0 for a very negative z.",
        "`np.exp` works on a whole array. The denominator has two terms, so it needs brackets.",
    ],
    mistakes=[mistakes.MIRRORED, mistakes.ABOVE_ONE, mistakes.NEGATED, mistakes.WHOLE_NUMBERS],
    shortcuts=[nc.sigmoid, SIGMOID.g],
)
def sigmoid(z: Array) -> Array:
    """The sigmoid of every entry, in the same shape as z."""
    return 1 / (1 + np.exp(-z))


@exercise(
    **neuron(bounded=True),
    hints=[
        "The slope can be written with the sigmoid's output alone. It peaks at 0.25, at z = 0.",
        "Compute the output a first. The slope is a product that vanishes at a = 0 and at a = 1.",
    ],
    mistakes=[
        mistakes.NEGATED,
        mistakes.ABOVE_ONE,
        mistakes.SLOPE_AT_A,
        mistakes.SLOPE_FROM_Z,
        mistakes.WHOLE_NUMBERS,
    ],
    steps={"slope": "a * (1 - a)"},
    shortcuts=[nc.sigmoid_gradient],
)
def sigmoid_gradient(z: Array) -> Array:
    """The slope of the sigmoid at every entry, in the same shape as z."""
    a = nc.sigmoid(z)
    return a * (1 - a)
