"""Weight matrices that remember which hidden neuron they were trained for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Theta(np.ndarray):
    """A matrix of a network that is not a sigmoid network.

    Its copies and slices keep the neuron, and so does arithmetic on it, such as `theta - step`.
    """

    activation: str

    def __array_finalize__(self, parent: Any) -> None:
        self.activation = getattr(parent, "activation", "sigmoid")

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if context and context[0] is not np.matmul and array.shape == self.shape:
            return marked(array, self.activation)
        return array[()] if return_scalar else np.asarray(array)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return marked, (np.asarray(self), self.activation)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def marked(matrix: NDArray[Any], activation: str) -> NDArray[Any]:
    """Return the same numbers, marked with that neuron. A plain array stands for the sigmoid."""
    if activation == "sigmoid":
        return np.asarray(matrix)
    theta = np.asarray(matrix).view(Theta)
    theta.activation = activation
    return theta
