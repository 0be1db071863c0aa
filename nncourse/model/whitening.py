"""Changes of variables that leave the cost as it is, and make its valley round.

L-BFGS searches over U, where Theta = Theta_start + U @ P. A good P saves most of its steps.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nncourse.neurons import Neuron
from nncourse.propagation import forward
from nncourse.support.inputs import Array

WIDEST = 1100  # beyond this, a features-by-features matrix costs more than it saves


def whitening(A: Array, damping: Array | float) -> Any:
    """Return P such that A @ P.T has uncorrelated columns of equal size, where they exceed
    `damping`.
    """
    from scipy import linalg, sparse  # SciPy takes longer to import than all the rest

    if A.shape[1] > WIDEST:
        return sparse.diags_array((np.mean(A**2, axis=0) + damping) ** -0.5, dtype=A.dtype)
    moments = A.T @ A / len(A)
    # The factor outweighs float32's rounding, which could make the moments indefinite.
    np.fill_diagonal(moments, 1.001 * moments.diagonal() + damping)
    factor = linalg.cholesky(moments.T, lower=True, overwrite_a=True, check_finite=False)
    return linalg.lapack.strtri(factor, lower=True, overwrite_c=True)[0]


def whitenings(thetas: list[Array], A1: Array, neuron: Neuron, decay: float) -> list[Any]:
    """Return one P for each matrix, from the activations that it reads. `decay` is lam / m."""
    Ps = []
    for l, A in enumerate(forward(thetas, A1, neuron)[0]):
        # Hidden activations will change as the network learns, so trust their moments less.
        distrust = max(0.3, A.shape[1] / 85) if l else 0.03
        # The second term is the penalty's curvature, relative to that of a typical unit.
        damping = np.full(A.shape[1], distrust + 150 * decay)
        damping[0] = 0.03 if l else 0.5  # the bias is not penalized
        Ps.append(whitening(A, damping))
    return Ps


@dataclass
class RowByRow:
    """Stands in for P, with a different matrix for each row of U."""

    Ps: Array  # (rows, n, n)
    __array_ufunc__ = None  # so that NumPy leaves `U @ self` to us

    def __rmatmul__(self, U: Array) -> Array:
        return (U[:, None] @ self.Ps)[:, 0]

    @property
    def T(self) -> "RowByRow":
        return RowByRow(self.Ps.swapaxes(1, 2))
