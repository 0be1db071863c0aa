"""`train`: from examples and any labels to a network, in one call."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from nncourse.datasets.columns import arranged, columns_of, label_of
from nncourse.datasets.tables import examples_of
from nncourse.datasets.words import listed, places
from nncourse.model.curvature import Curvature
from nncourse.model.lbfgs import Callback, lbfgs
from nncourse.model.objective import Objective
from nncourse.model.parallel import blocks_of, parallel_map
from nncourse.model.scaling import FEWEST_PIXELS, centring, scaling_for
from nncourse.model.trained import Network
from nncourse.network import one_hot
from nncourse.neurons import neuron_named
from nncourse.progress import progress_bar
from nncourse.support import inputs
from nncourse.support.inputs import Array, Seed, Thetas
from nncourse.support.marked import marked
from nncourse.weights import random_weights, sizes_of

TOLERANCE = 2e-7  # about the precision of float32
FRESH_LOOKS = {2**k for k in range(1, 20)}  # at the curvature, which changes most early on
FEW_ROWS = 100  # below this, lam = 1 would outweigh a table's examples


def outputs_for(y: Array, classes: Array) -> Array:
    """Return each label's place among the classes of a network that exists already."""
    distinct, codes = np.unique(y, return_inverse=True)
    found = np.array(places(distinct, classes))
    if (found < 0).any():
        raise ValueError(
            f"start answers in {listed(classes)}, and has no output for "
            f"{listed(distinct[found < 0])}."
        )
    return found[codes]


def train(
    X: ArrayLike,
    y: ArrayLike,
    hidden: int | Sequence[int] | None = None,
    lam: float | None = None,
    iterations: int = 100,
    activation: str | None = None,
    start: Network | Thetas | None = None,
    seed: Seed = 0,
    callback: Callback | None = None,
    rescale: bool | None = None,
) -> Network:
    """Train a network on X (m, n) and labels y (m,), numbers or words, with L-BFGS.

    X           An array, or a DataFrame, which may hold text. The network remembers its columns.
    hidden      The units in each hidden layer: [25] by default.
    lam         The penalty's strength: 1, or (m / 100)^2 for a rescaled table of under 100 rows.
    iterations  The most to run. The run also ends when the cost stops falling.
    activation  "sigmoid" by default, or "relu", "tanh" or "linear".
    start       A network to go on training, whose settings become the defaults. Or a list of
                thetas, which gives the layers and the weights. `net.thetas` gives the neuron too.
    callback    `callback(iteration, cost, thetas)` runs after each iteration, and may raise
                StopIteration to end the run.
    rescale     By default each column is rescaled for training, so that its unit does not matter,
                and lam acts on the rescaled weights. Pixels from 0 to 1 are left as they are.
                With False, it minimises exactly `nc.cost` on any data.
    """
    X, y = examples_of(X, y)
    columns, label = columns_of(X), label_of(X)
    if isinstance(start, Network):
        X, columns = arranged(X, start.columns), start.columns or columns
        label = start.label or label
        classes, labels = start.classes, outputs_for(y, start.classes)
        lam = start.lam if lam is None else lam
        rescale = start.rescaled if rescale is None else rescale
        start = start.thetas
    else:
        classes, labels = inputs.as_classes(y, len(X))
    given = None if start is None else inputs.as_thetas(start, "start")
    activation = inputs.as_activation(given or [], activation)
    X = np.asarray(X)
    neuron, iterations = neuron_named(activation), inputs.as_count(iterations, "iterations")

    if hidden is None:
        hidden = sizes_of(given)[1:-1] if given else 25
    sizes = inputs.as_layer_sizes([X.shape[1], *inputs.as_hidden(hidden), len(classes)])
    if given and sizes_of(given) != sizes:
        raise ValueError(
            f"start has layers of {sizes_of(given)} units, but X, hidden and y call for {sizes}. "
            "X should not hold a bias column."
        )

    scaling = scaling_for(X) if rescale or rescale is None else centring(X)
    rescaled = scaling.gain is not None
    if lam is None:
        lam = min(1, len(X) / FEW_ROWS) ** 2 if rescaled and X.shape[1] < FEWEST_PIXELS else 1
    lam = inputs.as_lam(lam)
    first = scaling.unfold(given) if given else random_weights(sizes, init_epsilon=None, seed=seed)

    def report(iteration: int, cost: float, thetas: list[Array]) -> None:
        bar.update()
        if iteration in FRESH_LOOKS:
            curvature.look_at(thetas)
        if callback:
            callback(iteration, cost, [marked(theta, activation) for theta in scaling.fold(thetas)])

    Y, blocks = one_hot(labels, len(classes)), blocks_of(len(X), sum(map(np.size, first)))
    with parallel_map(len(blocks)) as each, progress_bar("Training", iterations) as bar:
        objective = Objective(X, Y, lam, neuron, scaling, blocks, each)
        curvature = Curvature(first, objective.sample, neuron, decay=lam / len(X))
        thetas, costs = lbfgs(objective, first, curvature, iterations, TOLERANCE, report)
    ranges = tuple(zip(X.min(0).tolist(), X.max(0).tolist(), strict=True)) if columns else ()
    thetas = scaling.fold(thetas)
    return Network(thetas, classes, costs, activation, lam, rescaled, columns, label, ranges)
