"""`check_gradients`: the gradient check made quick, by probing a few directions of a network.

`numerical_gradient` needs two costs for every weight. Here the cost's slope is measured along a few
random steps instead. If the gradient is right, its dot product with each step is that slope.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike

from nncourse import network
from nncourse.gradient_check import relative_difference
from nncourse.neurons import neuron_named
from nncourse.progress import progress_bar
from nncourse.propagation import cross_entropy, forward, penalty
from nncourse.support import inputs
from nncourse.support.inputs import Array, Seed, Thetas
from nncourse.support.marked import marked

THRESHOLD = 1e-6
ENTRIES, DIRECTIONS = 16, 4  # probes in each bias column, and in the rest of each matrix
PARTS = {"bias column": np.s_[:, :1], "weights": np.s_[:, 1:]}


@dataclass(frozen=True)
class GradientCheck:
    """The relative difference in each place, such as "thetas[0], bias column, penalty"."""

    differences: dict[str, float]

    @property
    def relative_difference(self) -> float:
        return max(self.differences.values())

    @property
    def passed(self) -> bool:
        return self.relative_difference < THRESHOLD

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        worst = f"relative difference is {self.relative_difference:.0e} (limit {THRESHOLD:.0e})."
        places = [f"\n  {place}" for place, d in self.differences.items() if d >= THRESHOLD]
        if self.passed:
            return f"Passed: the largest {worst}"
        return f"Failed: the largest {worst} The gradient is off in" + "".join(places)


def probes(shape: tuple[int, ...], part: str, rng: np.random.Generator) -> Iterator[Array]:
    """Yield steps of length 1 in one part of a matrix: some move one entry, and some move all."""
    entries = np.arange(np.prod(shape)).reshape(shape)[PARTS[part]].ravel()
    singles = [[entry] for entry in rng.choice(entries, min(ENTRIES, len(entries)), replace=False)]
    for moved in singles + [entries] * DIRECTIONS:
        probe = np.zeros(shape)
        probe.ravel()[moved] = rng.choice([-1, 1], len(moved)) / np.sqrt(len(moved))
        yield probe


def slopes(
    J: Callable[[Array], float], theta: Array, steps: list[Array], epsilon: float
) -> tuple[Array, float]:
    """Measure the slope of J along each step. Return too the size below which they count as 0."""
    here = J(theta)
    up = np.array([J(theta + epsilon * step) for step in steps])
    down = np.array([J(theta - epsilon * step) for step in steps])
    # At a minimum the slopes vanish, and what is measured is only truncation and rounding.
    curvature = norm(up + down - 2 * here) / max(epsilon, 1e-4) ** 2
    truncation, rounding = 0.1 * float(curvature), 1e-4 * here
    return (up - down) / (2 * epsilon), max(truncation, rounding)


def check_gradients(
    thetas: Thetas,
    X: ArrayLike,
    Y: ArrayLike,
    lam: float,
    epsilon: float = 1e-4,
    backprop: Callable[..., Thetas] | None = None,
    activation: str | None = None,
    seed: Seed = 0,
) -> GradientCheck:
    """Compare `backprop(thetas, X, Y, lam)` with the slopes of the cost, in float64.

    `backprop` is `nc.backprop` unless you pass your own. Each matrix, its bias column, the data
    term and the penalty are compared on their own, so that a large one cannot hide an error in a
    small one.
    """
    checked = inputs.as_thetas(thetas)
    activation = inputs.as_activation(checked, activation)
    doubles = [marked(theta.astype(np.float64), activation) for theta in checked]
    matrices, A1, targets, lam = network.prepare_problem(doubles, X, Y, lam)
    epsilon, neuron = inputs.as_number(epsilon, "epsilon"), neuron_named(activation)
    layers, _ = forward(matrices, A1, neuron)
    backprop = backprop or network.backprop
    if activation != "sigmoid" and "activation" in inspect.signature(backprop).parameters:
        backprop = partial(backprop, activation=activation)

    def gradients(lam: float) -> list[Array]:
        # It gets copies, since a learner's function may change its arguments.
        given = backprop([t.copy() for t in matrices], A1[:, 1:].copy(), targets.copy(), lam)
        return inputs.as_gradients(given, matrices)

    def data_term(l: int, theta: Array) -> float:
        """Return the cost without its penalty, with `theta` in the place of matrix l."""
        # Hold each ReLU on its present side of the kink, where the cost has no slope to measure.
        gates = (A[:, 1:] > 0 for A in layers[l + 1 :])
        held = neuron._replace(g=lambda z: z * next(gates)) if activation == "relu" else neuron
        return cross_entropy(forward([theta, *matrices[l + 1 :]], layers[l], held)[1], targets)

    def penalty_term(theta: Array) -> float:
        return penalty([theta], lam, len(A1))

    unpenalized, penalized = gradients(0.0), gradients(lam)
    rng, differences = np.random.default_rng(seed), {}
    with progress_bar("Gradient check", len(PARTS) * len(matrices)) as bar:
        for l, theta in enumerate(matrices):
            terms: dict[str, tuple[Callable[[Array], float], Array]] = {
                "data term": (partial(data_term, l), unpenalized[l]),
                "penalty": (penalty_term, penalized[l] - unpenalized[l]),
            }
            largest_input = abs(layers[l]).max(axis=0).clip(1)  # a large input needs a small step
            noise = 1e-8 * float(norm(unpenalized[l])) + 1e-300  # left by that subtraction
            for part in PARTS:
                steps = [probe / largest_input for probe in probes(theta.shape, part, rng)]
                for term, (J, gradient) in terms.items():
                    claimed = [np.vdot(gradient, step) for step in steps]
                    measured, floor = slopes(J, theta, steps, epsilon)
                    difference = relative_difference(claimed, measured, max(floor, noise))
                    place = f"thetas[{l}], {part}, {term}"
                    differences[place] = np.fmin(difference, 1).item()  # NaN counts as 1
                bar.update()
    return GradientCheck(differences)
