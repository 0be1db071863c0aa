"""Train K logistic classifiers at once, one for each class.

The first round shares one guess at the curvature. Each later round gives each classifier its own.
"""

from __future__ import annotations

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from nncourse import network
from nncourse.model.curvature import WIDEST, Curvature, inverse, moments
from nncourse.model.lbfgs import Newton, lbfgs
from nncourse.model.objective import Objective
from nncourse.model.parallel import blocks_of, parallel_map
from nncourse.model.scaling import Scaling, centring
from nncourse.neurons import SIGMOID, sigmoid_gradient
from nncourse.progress import progress_bar
from nncourse.support import inputs
from nncourse.support.inputs import Array

ROUNDS = (16, 25, 50, 100, 800)  # iterations between fresh looks at the curvature
TOLERANCE = 4e-5
DRAWS = 2000  # examples that estimate a classifier's curvature
MOST_ENTRIES = 30_000_000  # in all the classifiers' own matrices


def own_inverse(X: Array, scaling: Scaling, decay: float, z: Array) -> Array:
    """Return the inverse of one classifier's curvature, from the examples it is unsure of."""
    # An example curves the cost in proportion to the sigmoid's slope, so it is drawn that often.
    doubt = sigmoid_gradient(z).astype(np.float64) + 1e-9
    draws = np.random.default_rng(0).multinomial(DRAWS, doubt / doubt.sum())
    rows = np.flatnonzero(draws)
    A = scaling.inputs(X[rows])
    A *= np.sqrt(draws[rows, None] / DRAWS * len(rows) * doubt.mean(), dtype=np.float32)
    return inverse(moments(A), damping=decay + 1e-6)


def row_by_row(inverses: Array, gradients: list[Array]) -> list[Array]:
    """Divide each classifier's gradient by its own curvature."""
    return [(gradients[0][:, None] @ inverses)[:, 0]]


def one_vs_all(X: ArrayLike, y: ArrayLike, num_classes: int, lam: float) -> Array:
    """Return all_theta (K, n + 1), where row k is trained to tell class k from all the others."""
    inputs.check_paired(X, y)
    X, K = inputs.as_examples(X), inputs.as_count(num_classes, "num_classes")
    Y, lam = network.one_hot(inputs.as_labels(y, K, len(X)), K), inputs.as_lam(lam)
    inputs.as_layer_sizes([X.shape[1], K])
    thetas, scaling = [np.zeros((K, X.shape[1] + 1))], centring(X)
    blocks = blocks_of(len(X), thetas[0].size)
    with parallel_map(len(blocks)) as each, progress_bar("Training", None) as bar:
        # The K costs share no weights, so minimising their sum minimises each of them.
        objective = Objective(X, Y, lam, SIGMOID, scaling, blocks, each)
        newton: Newton = Curvature(thetas, objective.sample, SIGMOID, lam / len(X))
        for iterations in ROUNDS:
            thetas, costs = lbfgs(
                objective, thetas, newton, iterations, TOLERANCE, lambda *_: bar.update()
            )
            if len(costs) < iterations:
                break
            if X.shape[1] < WIDEST and K * X.shape[1] ** 2 < MOST_ENTRIES:
                Z = np.hstack([thetas[0] @ A1.T for A1, _ in objective.blocks])
                own = each(partial(own_inverse, X, scaling, lam / len(X)), Z)
                newton = partial(row_by_row, np.array(list(own)))
    return scaling.fold(thetas)[0]
