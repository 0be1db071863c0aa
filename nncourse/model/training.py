"""`train`: from examples and any labels to a network, in one call."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from nncourse.model.lbfgs import Callback, lbfgs
from nncourse.model.objective import Objective
from nncourse.model.parallel import blocks_of, parallel_map
from nncourse.model.scaling import centring, scaling_for
from nncourse.model.trained import Network
from nncourse.network import one_hot
from nncourse.neurons import neuron_named
from nncourse.progress import progress_bar
from nncourse.support import inputs
from nncourse.support.inputs import Seed, Thetas
from nncourse.weights import random_weights, sizes_of

TOLERANCE = 2e-7  # about the precision of float32


def train(
    X: ArrayLike,
    y: ArrayLike,
    hidden: int | Sequence[int] | None = None,
    lam: float = 1.0,
    iterations: int = 100,
    activation: str = "sigmoid",
    start: Thetas | None = None,
    seed: Seed = 0,
    callback: Callback | None = None,
    rescale: bool = True,
) -> Network:
    """Train a network on X (m, n) and labels y (m,), numbers or words, with L-BFGS.

    `hidden` lists the units in each hidden layer: by default (25,), or the layers of `start`, a
    list of thetas to begin from. Features beyond about ±2 are rescaled for training, and λ then
    acts on the rescaled weights. `callback(iteration, cost, thetas)` runs after each iteration and
    may raise StopIteration to end the run. The run also ends when the cost stops falling.
    """
    X = inputs.as_examples(X)
    classes, labels = inputs.as_classes(y, len(X))
    lam, iterations = inputs.as_lam(lam), inputs.as_count(iterations, "iterations")
    neuron, scaling = neuron_named(activation), scaling_for(X) if rescale else centring(X)

    given = None if start is None else inputs.as_thetas(start, "start")
    if hidden is None:
        hidden = sizes_of(given)[1:-1] if given else 25
    sizes = [X.shape[1], *inputs.as_hidden(hidden), len(classes)]
    if given and sizes_of(given) != sizes:
        raise ValueError(
            f"start has layers of {sizes_of(given)} units, but X, hidden and y call for {sizes}. "
            "X should not hold a bias column."
        )
    first = scaling.unfold(given) if given else random_weights(sizes, init_epsilon=None, seed=seed)

    def report(iteration: int, cost: float, thetas: list[inputs.Array]) -> None:
        bar.update()
        if callback:
            callback(iteration, cost, scaling.fold(thetas))

    with parallel_map(len(blocks_of(len(X)))) as each, progress_bar("Training", iterations) as bar:
        objective = Objective(X, one_hot(labels, len(classes)), lam, neuron, scaling, each)
        Ps = objective.whitenings(first)
        thetas, costs = lbfgs(objective, first, Ps, iterations, TOLERANCE, report)
    rescaled = scaling.scale is not None
    return Network(scaling.fold(thetas), classes, costs, activation, lam, rescaled)
