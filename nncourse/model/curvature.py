"""A cheap guess at how the cost curves, which saves L-BFGS three quarters of its steps.

Newton's method divides the gradient by the cost's curvature. That is a huge matrix, but for one
layer it is close to a product of two small ones: one from the activations that the layer reads,
and one from the curvature at its own units. So the layer's step is about

    inverse(curvature at the units) @ gradient @ inverse(moments of the activations).

This is Martens and Grosse's K-FAC (2015), with the units' curvature passed back from layer to layer
as by Botev, Ritter and Barber (2017). A poor guess costs steps, and never changes the cost itself.
The amounts of damping were chosen by counting steps on the course's digits and on small tables.
"""

from typing import Any

import numpy as np

from nncourse.neurons import SIGMOID, Neuron, squash
from nncourse.propagation import forward
from nncourse.support.inputs import Array

WIDEST = (
    1100  # columns. Beyond this a full matrix costs more than it saves, so we keep its diagonal
)
LOOKED_AT = 400  # examples, in each look at the hidden layers

# Damping is added to a matrix's diagonal, so that its inverse magnifies no direction without limit.
DAMPING = 0.03
INPUT_BIAS_DAMPING = 2
# The penalty curves the cost by lam / m. Each of the two factors gets this multiple of that.
PENALTY_ON_ACTIVATIONS, PENALTY_ON_UNITS = 70, 10


def moments(A: Array) -> Array:
    """Return the mean product of each two columns, or if they are many, of each with itself."""
    return A.T @ A / len(A) if A.shape[1] <= WIDEST else np.mean(A**2, axis=0)


def inverse(matrix: Array, damping: Array | float) -> Any:
    """Return the inverse of a symmetric matrix, after adding `damping` to its diagonal.

    A vector stands for a diagonal matrix, as `moments` gives it.
    """
    from scipy import linalg, sparse  # SciPy takes longer to import than all the rest

    if matrix.ndim == 1:
        return sparse.diags_array(1 / (matrix + damping), dtype=matrix.dtype)
    damped = matrix.copy()
    # The factor outweighs float32's rounding, which could make the matrix indefinite.
    np.fill_diagonal(damped, 1.001 * matrix.diagonal() + damping)
    factor = linalg.cholesky(damped.T, lower=True, overwrite_a=True, check_finite=False)
    root = linalg.lapack.strtri(factor, lower=True, overwrite_c=True)[0]
    return root.T @ root


def passed_back(at_units: Array, weights: Array, slopes: Array) -> Array:
    """Return the curvature at a layer's units, from that at the next layer's.

    It is backprop's rule for delta, applied to both sides of a matrix.
    """
    weighted = at_units @ weights if at_units.ndim == 2 else at_units[:, None] * weights
    if weights.shape[1] > WIDEST:
        return np.sum(weights * weighted, axis=0) * moments(slopes)
    return (weights.T @ weighted) * moments(slopes)


class Curvature:
    """Call it with a network's gradients, to divide them by the guess.

    `sample` is some of the examples, with their bias column, and `decay` is lam / m.
    """

    def __init__(self, thetas: list[Array], sample: Array, neuron: Neuron, decay: float) -> None:
        self.sample, self.neuron, self.decay = sample[:LOOKED_AT], neuron, decay
        self.of_inputs = self.for_activations(sample, INPUT_BIAS_DAMPING)  # they never change
        self.look_at(thetas)

    def __call__(self, gradients: list[Array]) -> list[Array]:
        layers = zip(self.of_units, gradients, self.of_activations, strict=True)
        return [left @ gradient @ right for left, gradient, right in layers]

    def look_at(self, thetas: list[Array]) -> None:
        """Guess afresh, for these weights."""
        thetas = [theta.astype(np.float32, copy=False) for theta in thetas]
        (_, *hidden), Z = forward(thetas, self.sample, self.neuron)
        at_units = [np.diag(SIGMOID.slope(squash(Z)).mean(axis=0))]
        for theta, A in zip(reversed(thetas[1:]), reversed(hidden), strict=True):
            slopes = self.neuron.slope(A[:, 1:]).astype(np.float32)
            at_units.insert(0, passed_back(at_units[0], theta[:, 1:], slopes))
        self.of_units = [self.for_units(curvature) for curvature in at_units]
        self.of_activations = [self.of_inputs] + [self.for_activations(A) for A in hidden]

    def for_activations(self, A: Array, bias_damping: float = DAMPING) -> Any:
        """Return the factor on a gradient's right, from the activations that its layer reads."""
        damping = np.full(A.shape[1], DAMPING + PENALTY_ON_ACTIVATIONS * self.decay)
        damping[0] = bias_damping  # the bias is not penalized
        return inverse(moments(A), damping)

    def for_units(self, curvature: Array) -> Any:
        """Return the factor on a gradient's left, from the curvature at its layer's units.

        This guess is the rougher one. So it is damped by its own typical size, and only the square
        root of that size decides how far one layer moves against another.
        """
        diagonal = curvature.diagonal() if curvature.ndim == 2 else curvature
        size = float(diagonal.mean()) + PENALTY_ON_UNITS * self.decay + 1e-6
        return inverse(curvature / size, damping=1) * size**-0.5
