"""`train_digit_reader`: the lessons' backprop, with mini-batches, momentum and distortions.

While one epoch trains, the next one's digits are distorted on another core.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nncourse.datasets.digits import SIDE, load_digits
from nncourse.model.lbfgs import Callback
from nncourse.model.parallel import parallel_map
from nncourse.model.trained import Network
from nncourse.network import one_hot
from nncourse.neurons import Neuron, neuron_named
from nncourse.optimizers import momentum_step
from nncourse.progress import progress_bar
from nncourse.propagation import cost_and_gradients, with_bias
from nncourse.reader.distortions import as_digits, as_strength, distorted
from nncourse.support import inputs
from nncourse.support.inputs import Array, Seed
from nncourse.support.marked import marked
from nncourse.weights import random_weights

BATCH = 200  # examples
ALIKE = 25  # digits that share one distortion, which halves its cost
DIRECTIONS = 80  # these hold nearly all that varies among digits, in a fifth of the numbers
MOMENTUM = 0.9
DECAY = 2e-4  # λ / m
SMOOTHING = 0.05  # the share of each target that is spread over all classes: label smoothing
PATCH = 1.5  # pixels; how far a unit of the first hidden layer looks, before it learns
PATCH_LENGTH = 2.5  # of such a unit's weights, as a vector
WARM_UP = 0.05  # the share of the run in which the learning rate rises
SAMPLE = 2000  # distorted digits, from which the directions are found
LEARNING_RATES = {"relu": 0.25, "tanh": 0.25, "sigmoid": 0.5, "linear": 0.01}


def run_epoch(
    thetas: list[Array], velocities: list[Array], A1: Array, Y: Array, rates: Array, neuron: Neuron
) -> float:
    """Take a step on each batch, at its own rate, and return the average cost.

    The lists `thetas` and `velocities` get the new arrays.
    """
    costs = []
    for step, rate in enumerate(rates):
        batch = slice(step * BATCH, (step + 1) * BATCH)
        J, gradients = cost_and_gradients(thetas, A1[batch], Y[batch], DECAY * BATCH, neuron)
        for l, D in enumerate(gradients):
            thetas[l], velocities[l] = momentum_step(thetas[l], velocities[l], D, rate, MOMENTUM)
        costs.append(J)
    return float(np.mean(costs))


def schedule(epochs: int, steps: int) -> Array:
    """Return (epochs, steps) shares of the learning rate: a quick rise, then a long fall to 0."""
    done = (np.arange(epochs * steps, dtype=np.float32) + 0.5) / (epochs * steps)
    return np.minimum(done / WARM_UP, (1 - done) / (1 - WARM_UP)).reshape(epochs, steps)


class Squeeze(NamedTuple):
    """Train on fewer numbers than pixels: how far a digit lies along each of a few directions."""

    mean: Array  # (400,)
    directions: Array  # (400, DIRECTIONS), at right angles, so the penalty stays the same

    def inputs(self, X: Array) -> Array:
        """Return the squeezed digits, with their bias column."""
        return with_bias((X - self.mean) @ self.directions)

    def fold(self, thetas: list[Array]) -> list[Array]:
        """Return the same network, for all 400 pixels."""
        first, *rest = (theta.astype(np.float64) for theta in thetas)
        W = first[:, 1:] @ self.directions.T
        return [np.column_stack([first[:, 0] - W @ self.mean, W]), *rest]


def principal_components(X: Array) -> Squeeze:
    """Return the directions in which the digits X vary most."""
    _, directions = np.linalg.eigh(np.cov(X.T))
    return Squeeze(X.mean(axis=0), directions[:, -DIRECTIONS:].astype(np.float32))


def starting_weights(sizes: list[int], squeeze: Squeeze, rng: np.random.Generator) -> list[Array]:
    """Draw random weights, with each unit of the first hidden layer looking at a small patch."""
    thetas = random_weights(sizes, init_epsilon=None, seed=rng)
    if len(thetas) > 1:
        pixels = np.indices((SIDE, SIDE)).reshape(2, 1, -1)
        centres = rng.uniform(3, SIDE - 4, (2, sizes[1], 1))
        squared_distances = np.sum((pixels - centres) ** 2, axis=0)
        W = thetas[0][:, 1:] * np.exp(-0.5 * squared_distances / PATCH**2)
        thetas[0][:, 1:] = PATCH_LENGTH * W / np.linalg.norm(W, axis=1, keepdims=True)
    thetas[0] = np.column_stack([thetas[0][:, 0], thetas[0][:, 1:] @ squeeze.directions])
    thetas[-1][:, 0] = -np.log(sizes[-1] - 1)  # each output starts at 1 / K
    return [theta.astype(np.float32) for theta in thetas]


def train_digit_reader(
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    hidden: int | Sequence[int] = (400, 200, 200),
    activation: str = "relu",
    epochs: int = 150,
    distortion: float = 1.0,
    seed: Seed = 0,
    callback: Callback | None = None,
) -> Network:
    """Train on digits X (m, 400) with labels y (m,): by default, the 5,000 of `load_digits`.

    Every epoch sees each digit once, newly distorted with strength `distortion` (0 for none).
    `callback(epoch, cost, thetas)` runs after each epoch and may raise StopIteration to end the
    run. The costs are averages over an epoch's distorted digits.

    It is lesson 9's loop, with these refinements:

    - It trains on the 80 directions in which digits vary most, and not on the 400 pixels.
    - Each unit of the first hidden layer starts by looking at one small patch.
    - The learning rate rises over the first twentieth of the run, before it falls.
    - The targets are a little above 0 and a little below 1, which is called label smoothing.
    """
    if X is None and y is None:
        X, y = load_digits()
    if X is None or y is None:
        raise ValueError("Pass both X and y, or neither to train on the course's 5,000 digits.")
    inputs.check_paired(X, y)
    digits = as_digits(X).astype(np.float32)
    classes, labels = inputs.as_classes(y, len(digits))
    if abs(digits).max() > 2:
        raise ValueError(
            f"Pixels should run from about 0 to 1, but X holds {abs(digits).max():g}. "
            "If they run to 255, pass X / 255."
        )
    widths = inputs.as_hidden(hidden)
    neuron, epochs = neuron_named(activation), inputs.as_count(epochs, "epochs")
    distortion = as_strength(distortion, "distortion")

    rng = np.random.default_rng(seed)
    Y = one_hot(labels, len(classes)).astype(np.float32)
    Y = (1 - SMOOTHING) * Y + SMOOTHING / len(classes)
    steps = math.ceil(len(digits) / BATCH)

    def examples(rng: np.random.Generator) -> tuple[Array, Array]:
        """Return one epoch's inputs and targets."""
        order = np.resize(rng.permutation(len(digits)), steps * BATCH)  # repeat to fill a batch
        copies = distorted(digits[order], distortion, rng, ALIKE)
        mixed = rng.permutation(len(order))  # so that a batch holds many distortions
        return squeeze.inputs(copies)[mixed], Y[order[mixed]]

    with parallel_map(2) as each, progress_bar("Training", epochs) as bar:
        some = digits[rng.integers(len(digits), size=SAMPLE)]
        squeeze = principal_components(distorted(some, distortion, rng))
        thetas = starting_weights([SIDE * SIDE, *widths, len(classes)], squeeze, rng)
        velocities, costs = [np.zeros_like(theta) for theta in thetas], []
        upcoming = each(examples, [rng])
        for epoch, rates in enumerate(LEARNING_RATES[activation] * schedule(epochs, steps), 1):
            A1, targets = next(upcoming)
            if epoch < epochs:
                upcoming = each(examples, [rng])  # on another core, meanwhile
            costs.append(run_epoch(thetas, velocities, A1, targets, rates, neuron))
            bar.update()
            try:
                if callback:
                    so_far = [marked(theta, activation) for theta in squeeze.fold(thetas)]
                    callback(epoch, costs[-1], so_far)
            except StopIteration:
                break
    return Network(squeeze.fold(thetas), classes, costs, activation, DECAY * len(digits))
