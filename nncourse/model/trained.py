"""`Network`, which `train` returns: it labels new examples, scores itself, and can be saved."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from nncourse import network
from nncourse.datasets.columns import Columns, arranged
from nncourse.datasets.misreading import Ranges
from nncourse.datasets.words import listed, places
from nncourse.model import storage
from nncourse.model.report import Report
from nncourse.support import inputs
from nncourse.support.inputs import Array
from nncourse.support.marked import marked
from nncourse.weights import sizes_of


@dataclass(frozen=True, eq=False)
class Network:
    """Weights that apply to X as it was given, and the labels that their outputs stand for.

    One that was trained on a table takes new rows as a DataFrame, or one row as a dict. It finds
    its columns by name, and ignores any others. Plain arrays are taken by position.
    """

    thetas: list[Array]
    classes: Array  # output k stands for classes[k]
    costs: list[float]  # after each iteration
    activation: str = ""  # by default, the neuron that the thetas were trained for
    lam: float = 0.0
    rescaled: bool = False  # whether lam and costs refer to the weights of rescaled features
    columns: Columns = ()  # of the table that it was trained on
    label: str = ""  # the name of the column that it predicts
    ranges: Ranges = ()  # each feature's least and greatest value in that table

    def __post_init__(self) -> None:
        activation = inputs.as_activation(self.thetas, self.activation or None)
        object.__setattr__(self, "activation", activation)
        object.__setattr__(self, "thetas", [marked(theta, activation) for theta in self.thetas])

    @property
    def layer_sizes(self) -> list[int]:
        """Return the units in each layer, from the inputs to the outputs."""
        return sizes_of(self.thetas)

    def outputs(self, X: ArrayLike) -> Array:
        """Return h(x): (m, K) for examples (m, n), or (K,) for one example (n,)."""
        X = arranged(X, self.columns, self.label, self.classes, self.ranges)
        if np.ndim(X) == 1:
            return self.outputs(np.asarray(X)[None])[0]
        return network.feedforward(self.thetas, X, self.activation)

    def predict(self, X: ArrayLike) -> Array:
        """Return labels (m,) for examples (m, n), or one label for one example (n,)."""
        X = arranged(X, self.columns, self.label, self.classes, self.ranges)
        if np.ndim(X) == 1:
            return self.predict(np.asarray(X)[None])[0]
        return self.classes[network.predict(self.thetas, X, self.activation)]

    def accuracy(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the share of the examples that it labels correctly, from 0 to 1."""
        return self.report(X, y).accuracy

    def report(self, X: ArrayLike, y: ArrayLike) -> Report:
        """Return the accuracy for each class, beside that of always guessing the commonest."""
        inputs.check_paired(X, y)
        predicted = np.atleast_1d(self.predict(X))
        y = inputs.as_any_labels(y, len(predicted))
        distinct, codes = np.unique(y, return_inverse=True)
        found = np.array(places(distinct, self.classes))[codes]  # each label's output, or -1
        if (found < 0).all():
            raise ValueError(
                f"This network answers in {self.classes[:12].tolist()}, but y holds none of those. "
                f"It starts with {y[:3].tolist()}."
            )
        # Labels are counted under the network's spelling of them, if it has one.
        spelt = np.where(found < 0, y.astype(object), self.classes.astype(object)[found])
        return Report.of(spelt, right=(found >= 0) & (predicted == self.classes[found]))

    def save(self, path: str | PathLike[str]) -> None:
        """Write one .npz file that `load_network` reads."""
        storage.write(path, vars(self))

    def __repr__(self) -> str:
        # No Greek here: a pipe on Windows cannot print it.
        layers = "-".join(map(str, self.layer_sizes))
        summary = f"A {layers} {self.activation} network, trained with lam = {self.lam:g}"
        if self.costs:
            summary += f" for {len(self.costs)} iterations, to a cost of {self.costs[-1]:.3f}"
        if self.columns:
            summary += f".\nIt reads the columns {listed(column.name for column in self.columns)}"
        if self.rescaled:
            summary += (
                ".\nThe features were rescaled for training, and lam acted on the rescaled "
                "weights. The thetas apply to X as you gave it"
            )
        return summary + "."


def load_network(path: str | PathLike[str]) -> Network:
    """Load the network that `Network.save` wrote."""
    return Network(**storage.read(path))
