"""The bugs that lesson 07 plants in backprop: the checker's own mistakes, run forwards."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from nncourse.checker import EXERCISES
from nncourse.checker.mistakes import Variation
from nncourse.exercises.cost_mistakes import BACKPROP
from nncourse.network import prepare_problem
from nncourse.support.inputs import Array, Thetas


@dataclass(frozen=True)
class Bug:
    """A mistake for the learner to hunt, with a version of backprop that makes it."""

    title: str
    explanation: str

    def backprop(self, thetas: Thetas, X: ArrayLike, Y: ArrayLike, lam: float) -> list[Array]:
        """Return the gradients as `nc.backprop` does, but with the bug in every layer."""
        matrices, A1, targets, lam = prepare_problem(thetas, X, Y, lam)
        exercise = EXERCISES["backprop"]
        form = next(form for form in exercise.forms if form.mistake.title == self.title)
        return exercise.fallible.varied(Variation((form,)))(matrices, A1[:, 1:], targets, lam)


BACKPROP_BUGS = {m.name: Bug(m.title, m.explanation) for m in BACKPROP if m.name and m.title}
