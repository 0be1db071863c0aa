"""A trained network."""

from dataclasses import dataclass
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from nncourse import network
from nncourse.model import storage
from nncourse.support import inputs
from nncourse.support.inputs import Array
from nncourse.weights import sizes_of


@dataclass(frozen=True, eq=False)
class Network:
    """Weights that apply to X as it was given, and the labels that their outputs stand for."""

    thetas: list[Array]
    classes: Array  # output k stands for classes[k]
    costs: list[float]  # after each iteration
    activation: str = "sigmoid"
    lam: float = 0.0
    rescaled: bool = False  # whether lam and costs refer to the weights of rescaled features

    @property
    def layer_sizes(self) -> list[int]:
        return sizes_of(self.thetas)

    def outputs(self, X: ArrayLike) -> Array:
        """h(x): (m, K) for examples (m, n), or (K,) for one example (n,)."""
        if np.ndim(X) == 1:
            return self.outputs(np.asarray(X)[None])[0]
        return network.feedforward(self.thetas, X, self.activation)

    def predict(self, X: ArrayLike) -> Array:
        """Labels (m,) for examples (m, n), or one label for one example (n,)."""
        if np.ndim(X) == 1:
            return self.predict(np.asarray(X)[None])[0]
        return self.classes[network.predict(self.thetas, X, self.activation)]

    def accuracy(self, X: ArrayLike, y: ArrayLike) -> float:
        """The share of the examples that it labels correctly, from 0 to 1."""
        predicted = self.predict(X)
        y = inputs.as_any_labels(y, np.size(predicted))
        if not set(y.tolist()) & set(self.classes.tolist()):
            raise ValueError(
                f"This network answers in {self.classes[:12].tolist()}, but y holds none of those. "
                f"It starts with {y[:3].tolist()}."
            )
        return float(np.mean(predicted == y))

    def save(self, path: str | PathLike[str]) -> None:
        """Write one .npz file that `load_network` reads."""
        storage.write(path, vars(self))

    def __repr__(self) -> str:
        layers = "-".join(map(str, self.layer_sizes))
        summary = f"A {layers} {self.activation} network, trained with λ = {self.lam:g}"
        if self.costs:
            summary += f" for {len(self.costs)} iterations, to a cost of {self.costs[-1]:.3f}"
        if self.rescaled:
            summary += (
                ".\nThe features were rescaled for training, and λ acted on the rescaled weights. "
                "The thetas apply to X as you gave it"
            )
        return summary + "."


def load_network(path: str | PathLike[str]) -> Network:
    """The network that `Network.save` wrote."""
    return Network(**storage.read(path))
