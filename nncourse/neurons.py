"""What a neuron makes of its total input z. Each function works on every entry of an array."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nncourse.support.inputs import Array, Seed, as_activation, as_finite


def squash(z: Array) -> Array:
    """The sigmoid, of an array that is known to be clean."""
    with np.errstate(over="ignore"):  # exp(1000) is inf, and 1 / inf is the right answer: 0
        return 1 / (1 + np.exp(-z))


class Neuron(NamedTuple):
    """A hidden neuron: its output a = g(z), and its slope g'(z) written in terms of a."""

    g: Callable[[Array], Array]
    slope: Callable[[Array], Array]


NEURONS = {
    "sigmoid": Neuron(squash, slope=lambda a: a * (1 - a)),
    "tanh": Neuron(np.tanh, slope=lambda a: 1 - a**2),
    "relu": Neuron(lambda z: np.maximum(z, 0), slope=lambda a: a > 0),
    "linear": Neuron(lambda z: z, slope=np.ones_like),
}
SIGMOID = NEURONS["sigmoid"]


def neuron_named(activation: str) -> Neuron:
    if not isinstance(activation, str) or activation not in NEURONS:
        raise ValueError(f"activation should be one of {list(NEURONS)}, but it is {activation!r}.")
    return NEURONS[activation]


def neuron_for(thetas: list[Array], activation: str | None) -> Neuron:
    """The neuron of that name, or by default the one that the thetas were trained for."""
    return neuron_named(as_activation(thetas, activation))


def linear(z: ArrayLike) -> Array:
    """z itself."""
    return 1.0 * as_finite(z, "z")


def binary_threshold(z: ArrayLike) -> Array:
    """1 where z >= 0, and 0 elsewhere."""
    z = as_finite(z, "z")
    return (z >= 0).astype(z.dtype)


def rectified_linear(z: ArrayLike) -> Array:
    """z where it is positive, and 0 elsewhere."""
    return NEURONS["relu"].g(as_finite(z, "z"))


def sigmoid(z: ArrayLike) -> Array:
    """1 / (1 + exp(-z)), between 0 and 1."""
    return squash(as_finite(z, "z"))


def sigmoid_gradient(z: ArrayLike) -> Array:
    """The slope of the sigmoid at z: g(z) (1 - g(z))."""
    # The slope is even, and on the negative side 1 - g(z) loses no digits.
    return SIGMOID.slope(squash(-abs(as_finite(z, "z"))))


def stochastic_binary(z: ArrayLike, seed: Seed = None) -> Array:
    """1 with probability sigmoid(z), and 0 otherwise."""
    p = sigmoid(z)
    return np.less(np.random.default_rng(seed).random(p.shape), p).astype(p.dtype)
