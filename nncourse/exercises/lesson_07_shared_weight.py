"""The end of lesson 07: find the bug in the gradient of a network that uses one weight twice."""

import numpy as np
from numpy.random import Generator

import nncourse as nc
from nncourse.checker import Mistake, exercise
from nncourse.checker.definition import Args
from nncourse.exercises import mistakes
from nncourse.support.inputs import Array


def one_example(rng: Generator) -> Args:
    """Draw `theta, x, y`, with none near 0, so that no term of the gradient vanishes."""
    w, b, c, x = rng.uniform(0.4, 1.4, 4) * rng.choice([-1, 1], 4)
    return np.array([w, b, c]), float(x), float(rng.uniform(3, 4))


@exercise(
    lesson="07",
    cases=one_example,
    edges=[
        lambda rng: (np.array([0.8, -0.5, 0.3]), 0.0, 2.0),
        lambda rng: (np.array([-1.5, 0.5, -0.3]), 2.0, -3.0),
    ],
    hints=[
        "The slopes along b and c are right, and those are the two deltas. So rules 1 and 2 are "
        "not at fault.",
        "Draw the network, and mark every place where w is used. What does the chain rule say of "
        "a number that reaches the cost by more than one path?",
    ],
    mistakes=[
        Mistake(
            "path-forgotten",
            "The slope along w counts only one of the ways in which w moves the loss. Look at "
            "every place where the forward pass uses it.",
            along_w=[lambda along_w, first: first, lambda along_w, second: second],
        ),
        Mistake(
            "paths-not-added",
            "You have found both paths from w to the loss, but look at how you combine them. Rates "
            "multiply along a path, and separate paths add.",
            along_w=[
                lambda along_w, first, second: first * second,
                lambda along_w, first, second: first - second,
                lambda along_w: along_w / 2,
            ],
        ),
        Mistake(
            "wrong-activation",
            "The second use of w is paired with the wrong value. By rule 3, its delta is "
            "multiplied by whatever the weight multiplies there on the way forward.",
            second=[
                lambda second, delta3, x: delta3 * x,
                lambda second, delta3, w: delta3 * w,
                lambda second, delta3: delta3,
            ],
        ),
        mistakes.NEGATED,
    ],
)
def shared_gradient(theta: Array, x: float, y: float) -> Array:
    """The slopes of `shared_loss` along w, b and c, (3,). theta is (3,), x and y are numbers."""
    w, b, c = theta
    a = nc.sigmoid(w * x + b)
    delta3 = w * a + c - y
    delta2 = delta3 * w * a * (1 - a)

    # w is on two wires. Rule 3 gives a slope for each, and the paths add.
    first = delta2 * x
    second = delta3 * a
    along_w = first + second
    return np.array([along_w, delta2, delta3])
