"""The bugs that lesson 07 plants in backprop: the checker's own mistakes, run forwards."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from nncourse.exercises import computations
from nncourse.exercises.mistakes import MISTAKES
from nncourse.exercises.variation import Slip, Variation
from nncourse.network import prepare_problem
from nncourse.support.inputs import Array, Thetas


@dataclass(frozen=True)
class Bug:
    title: str
    explanation: str
    slip: Slip

    def backprop(self, thetas: Thetas, X: ArrayLike, Y: ArrayLike, lam: float) -> list[Array]:
        """Like `nc.backprop`, with the bug in every layer."""
        matrices, A1, targets, lam = prepare_problem(thetas, X, Y, lam)
        return computations.backprop(Variation((self.slip,)), matrices, A1[:, 1:], targets, lam)


BACKPROP_BUGS = {
    m.name: Bug(m.title, m.explanation, Slip(m, {m.step: m.changes[m.step][0]}, layer=None))
    for m in MISTAKES
    if m.name and m.title
}
