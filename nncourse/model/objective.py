"""The cost of a whole training set, prepared once and then computed block by block."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from nncourse.model.scaling import Scaling, sample_of
from nncourse.neurons import Neuron
from nncourse.propagation import cost_and_gradients
from nncourse.support.inputs import Array


class Objective:
    """Call it with float32 weights for the scaled features, to get J and its gradients."""

    def __init__(
        self,
        X: Array,
        Y: Array,
        lam: float,
        neuron: Neuron,
        scaling: Scaling,
        blocks: list[slice],
        each: Callable[..., Iterator[Any]],  # `map`, or a parallel one
    ) -> None:
        self.m, self.lam, self.neuron, self.each = len(X), lam, neuron, each

        def block(rows: slice) -> tuple[Array, Array]:
            return scaling.inputs(X[rows]), Y[rows].astype(np.float32, order="F")

        preparing = each(block, blocks)
        self.sample = scaling.inputs(sample_of(X))
        self.blocks = list(preparing)

    def __call__(self, thetas: list[Array]) -> tuple[float, list[Array]]:
        if len(self.blocks) == 1:
            A1, Y = self.blocks[0]
            return cost_and_gradients(thetas, A1, Y, self.lam, self.neuron)

        def share(block: tuple[Array, Array]) -> tuple[float, list[Array]]:
            part = len(block[0]) / self.m
            J, gradients = cost_and_gradients(thetas, *block, part * self.lam, self.neuron)
            return part * J, [part * gradient for gradient in gradients]

        Js, shares = zip(*self.each(share, self.blocks), strict=True)
        return sum(Js), [sum(parts[1:], parts[0]) for parts in zip(*shares, strict=True)]
