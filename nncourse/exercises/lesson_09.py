"""Lesson 09: rectified units, momentum and mini-batches."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

import nncourse as nc
from nncourse.checker import Mistake, exercise
from nncourse.checker.definition import Args
from nncourse.checker.mistakes import keep, negate
from nncourse.exercises import cases, cost_mistakes, mistakes
from nncourse.exercises.lesson_06 import GRADIENTS, ONE_HIDDEN_LAYER, WHOLE_JOB
from nncourse.neurons import SIGMOID
from nncourse.propagation import forward
from nncourse.support.inputs import Array

STILL_SIGMOIDS = "The hidden units are still sigmoids. They should be rectified."
ONLY_HIDDEN = "Only the hidden units change: an output is a probability, and stays a sigmoid."
OUTPUTS = [
    Mistake(
        "rectified-outputs",
        f"The outputs are rectified too. {ONLY_HIDDEN}",
        H=[lambda H, Z: np.maximum(Z, 0), lambda H, Z: SIGMOID.g(np.maximum(Z, 0))],
    ),
    Mistake("missing-sigmoid", f"The outputs are left as z. {ONLY_HIDDEN}", H=lambda H, Z: Z),
]


@exercise(
    **cases.forward(),
    hints=[
        "It is `feedforward`, except that the last layer now differs from those before it.",
        "`thetas[:-1]` are the matrices that feed hidden layers, and `thetas[-1]` feeds the "
        "outputs.",
    ],
    mistakes=[
        Mistake("hidden-sigmoids", STILL_SIGMOIDS, hidden=lambda hidden, Z: SIGMOID.g(Z)),
        Mistake(
            "hidden-linear",
            "The hidden totals go on as they are, negative ones too. Without the bend, the layers "
            "collapse into one.",
            hidden=lambda hidden, Z: Z,
        ),
        *OUTPUTS,
    ],
    steps={"hidden": "np.maximum(Z, 0)", "H": "nc.sigmoid(Z)"},
    shortcuts=[nc.feedforward, nc.activations, forward],
)
def relu_feedforward(thetas: list[Array], X: Array) -> Array:
    """The outputs H (m, K), from rectified hidden units and sigmoid outputs. X is (m, n)."""
    A = nc.with_bias(X)
    for theta in thetas[:-1]:
        Z = A @ theta.T
        A = nc.with_bias(np.maximum(Z, 0))  # the hidden units are rectified
    Z = A @ thetas[-1].T
    return nc.sigmoid(Z)


@exercise(
    **ONE_HIDDEN_LAYER,
    hints=[
        "Two things change: the hidden layer's g on the way forward, and its g' on the way back.",
        "The slope is 1 where z is positive, and 0 elsewhere. `Z > 0` is such an array.",
    ],
    mistakes=[
        *cost_mistakes.IN_A_NETWORK,
        *cost_mistakes.EITHER,
        *OUTPUTS,
        Mistake(
            "hidden-sigmoids",
            f"{STILL_SIGMOIDS} Look at the forward pass.",
            hidden=lambda hidden, Z2: SIGMOID.g(Z2),
            slope=[lambda slope, Z2: SIGMOID.slope(SIGMOID.g(Z2)), keep],
        ),
        Mistake(
            "sigmoid-slope",
            "The forward pass is rectified, but the backward pass still uses the sigmoid's slope. "
            "Rule 2 needs the slope of the neuron that you have.",
            slope=[
                lambda slope, Z2: SIGMOID.slope(SIGMOID.g(Z2)),
                lambda slope, hidden: hidden * (1 - hidden),
            ],
        ),
        Mistake(
            "hidden-delta-no-slope",
            "Silent units pass their delta back too, though a small change to their z does "
            "nothing. If you test the activation, remember that it is never below 0.",
            slope=lambda slope: np.ones_like(slope),
        ),
        Mistake(
            "slope-is-output",
            "You multiply by the hidden unit's output, and rule 2 asks for its slope. How steep is "
            "the hinge at z = 5?",
            slope=lambda slope, hidden: hidden,
        ),
        Mistake(
            "delta-rectified",
            "You look at the sign of the delta. Whether a unit passes its delta back depends on "
            "its z in the forward pass, and a delta may well be negative.",
            slope=lambda slope, blame: blame > 0,
        ),
        mistakes.LAYERS_REVERSED,
    ],
    steps={
        **cost_mistakes.GRADIENT_STEPS,
        "average": "Deltas[l] / m",
        "hidden": "np.maximum(Z2, 0)",
        "Z": "Z3",
        "blame": "D3 @ ...",
        "slope": "Z2 > 0",
    },
    **GRADIENTS,
    shortcuts=WHOLE_JOB,
)
def relu_backprop(thetas: list[Array], X: Array, Y: Array, lam: float) -> list[Array]:
    """The gradients of J with rectified hidden units: a list of matrices shaped like thetas."""
    m = len(X)
    Theta1, Theta2 = thetas
    A1 = nc.with_bias(X)
    Z2 = A1 @ Theta1.T
    A2 = nc.with_bias(np.maximum(Z2, 0))  # the first change
    Z3 = A2 @ Theta2.T
    H = nc.sigmoid(Z3)

    D3 = H - Y
    D2 = (D3 @ Theta2[:, 1:]) * (Z2 > 0)  # the second change
    Deltas = [D2.T @ A1, D3.T @ A2]

    gradients = []
    for l, theta in enumerate(thetas):
        W = theta.copy()
        W[:, 0] = 0  # the biases are not penalized
        gradients.append(Deltas[l] / m + lam / m * W)
    return gradients


def moving(rng: Generator, n: int, learning_rate: float, momentum: float) -> Args:
    """Draw the arguments of `momentum_step`."""
    return *rng.uniform(-2, 2, (3, n)), learning_rate, momentum


SWAPPED = Mistake(
    "results-swapped",
    "The two vectors have changed places. `theta` comes first, and then the velocity.",
    result=lambda pair: pair[::-1],
)


@exercise(
    cases=lambda rng: [moving(rng, 5, 0.3, 0.8), moving(rng, 3, 0.07, 0.6)],
    edges=[
        lambda rng: moving(rng, 4, 0.2, 0),
        lambda rng: (rng.normal(size=4), np.zeros(4), rng.normal(size=4), 0.15, 0.9),
        lambda rng: (*rng.normal(0, 100, (3, 2)), 0.01, 0.9),  # the lesson's steep valley
    ],
    hints=[
        "Find the new velocity first. It is the new one that moves theta.",
        "`return a, b` returns two things. `+=` and `*=` would change the caller's arrays.",
    ],
    mistakes=[
        Mistake(
            "old-velocity",
            "The velocity is right, but theta moves by the old one, so it is always a step behind. "
            "Look at the order of your two updates.",
            moved=lambda moved, new_velocity, velocity: moved - new_velocity + velocity,
        ),
        Mistake(
            "sign-flipped",
            "The gradient is added to the velocity, which then points uphill. In the lesson's "
            "formula, the minus sign is inside the velocity.",
            push=negate,
            moved=[keep, lambda moved, theta: 2 * theta - moved],
        ),
        Mistake(
            "sign-flipped",
            "The velocity is right, and already points downhill. Subtracting it climbs.",
            moved=lambda moved, theta: 2 * theta - moved,
        ),
        Mistake(
            "rate-twice",
            "The learning rate is applied twice. It is in the velocity already.",
            moved=lambda moved, theta, learning_rate: theta + learning_rate * (moved - theta),
        ),
        Mistake(
            "fixed-momentum",
            "The result does not depend on `momentum`. The caller chooses it, so use the one that "
            "you are given.",
            momentum=[lambda momentum: 0.9, lambda momentum: 1, lambda momentum: 0],
        ),
        Mistake(
            "averaged-velocity",
            "The gradient is weighted by 1 - momentum, as in a running average. Some books do "
            "that, but the lesson's formula does not.",
            push=lambda push, momentum: (1 - momentum) * push,
        ),
        Mistake(
            "rate-outside-velocity",
            "Your velocity collects the bare gradients, and the learning rate comes in afterwards. "
            "Some libraries do that. In the lesson's formula, the rate and the minus sign are "
            "inside the velocity.",
            new_velocity=lambda new, velocity, gradient, momentum: momentum * velocity + gradient,
            moved=lambda moved, theta, learning_rate: theta - learning_rate * (moved - theta),
        ),
        SWAPPED,
    ],
    steps={"push": "learning_rate * gradient", "moved": "theta + new_velocity"},
    last_part="The velocity",
    shortcuts=[nc.momentum_step],
)
def momentum_step(
    theta: Array, velocity: Array, gradient: Array, learning_rate: float, momentum: float
) -> tuple[Array, Array]:
    """The new theta and the new velocity. theta, velocity and gradient are all (n,)."""
    new_velocity = momentum * velocity - learning_rate * gradient
    return theta + new_velocity, new_velocity


def misfit(theta: Array, X: Array, Y: Array) -> Array:
    """Return a gradient that depends on theta, on every row, and on which rows belong together."""
    return X.T @ (np.tanh(X @ theta) - Y[:, 0] + Y[:, 1]) / len(X)


def evened(rows: Array, size: int) -> list[Array]:
    """Split the rows into as many batches as `size` would, but of nearly equal lengths."""
    return np.array_split(rows, math.ceil(len(rows) / size))


def epoch(rng: Generator, m: int, size: int) -> Args:
    """Draw the arguments of `minibatch_epoch`."""
    theta, velocity, _, *settings = moving(rng, 3, 0.3, 0.8)
    return misfit, theta, velocity, rng.normal(size=(m, 3)), rng.random((m, 2)), size, *settings


@exercise(
    cases={
        "when the batches come out even": lambda rng: [epoch(rng, 12, 4), epoch(rng, 10, 2)],
        "with a smaller last batch": lambda rng: [epoch(rng, 14, 4), epoch(rng, 8, 5)],
    },
    edges=[lambda rng: [epoch(rng, 5, 1), epoch(rng, 6, 6), epoch(rng, 4, 9), epoch(rng, 9, 4)]],
    hints=[
        "`range(0, len(X), size)` gives the first row of each batch. Take the same rows of X and "
        "Y, and do not shuffle them.",
        "A slice that runs past the end just stops there. Each step starts from the theta and the "
        "velocity that the one before it returned.",
    ],
    mistakes=[
        Mistake(
            "last-batch-dropped",
            "The last rows, too few for a whole batch, are left out. They make a smaller one.",
            starts=lambda starts, X, size: range(0, len(X) - size + 1, size),
        ),
        Mistake(
            "last-batch-dropped",
            "The last batch is left out. Look at where your loop stops.",
            starts=lambda starts: starts[:-1],
        ),
        Mistake(
            "returns-in-loop",
            "Only the first batch is used, as when `return` is inside the loop.",
            starts=lambda starts: starts[:1],
        ),
        Mistake(
            "batches-overlap",
            "Each batch starts one row after the one before it, so they overlap. It should start "
            "where that one ended.",
            starts=lambda starts: range(len(starts)),
        ),
        Mistake(
            "whole-set",
            "Every step looks at all the examples. Give `gradient` only the rows of the batch.",
            X_batch=lambda X_batch, X: X,
            Y_batch=lambda Y_batch, Y: Y,
        ),
        Mistake(
            "velocity-reset",
            "Every step starts from a velocity of zero, so there is no momentum. The velocity "
            "carries on from batch to batch, and from epoch to epoch.",
            new_velocity=lambda new_velocity, push: -push,
        ),
        Mistake(
            "velocity-reset",
            "The epoch starts from a velocity of zero. Start from the one that you are given, "
            "which the epoch before it returned.",
            carried=lambda carried, start: carried * (start > 0),
        ),
        Mistake(
            "batches-evened",
            "Your batches are evened out, as by `np.array_split`. Each should have `size` rows, "
            "and only the last may have fewer.",
            X_batch=lambda X_batch, X, start, size: evened(X, size)[start // size],
            Y_batch=lambda Y_batch, Y, start, size: evened(Y, size)[start // size],
        ),
        SWAPPED,
    ],
    steps={"starts": "range(0, len(X), size)", "carried": "velocity"},
    last_part="The velocity",
)
def minibatch_epoch(
    gradient: Callable[[Array, Array, Array], Array],
    theta: Array,
    velocity: Array,
    X: Array,
    Y: Array,
    size: int,
    learning_rate: float,
    momentum: float,
) -> tuple[Array, Array]:
    """theta and velocity after a step for each batch. Call gradient(theta, X_batch, Y_batch)."""
    for start in range(0, len(X), size):
        X_batch = X[start : start + size]  # a slice stops at the end, if that comes sooner
        Y_batch = Y[start : start + size]
        slopes = gradient(theta, X_batch, Y_batch)
        theta, velocity = momentum_step(theta, velocity, slopes, learning_rate, momentum)
    return theta, velocity
