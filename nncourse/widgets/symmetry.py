"""Lesson 08: how the starting weights decide what gradient descent can reach."""

from __future__ import annotations

import numpy as np

import nncourse as nc
from nncourse.plots.charts import Lines
from nncourse.plots.images import Gallery
from nncourse.plots.picture import Picture, label
from nncourse.propagation import cost_and_gradients
from nncourse.support.inputs import Array
from nncourse.support.threads import one_blas_thread
from nncourse.widgets.captions import accuracies, paragraphs
from nncourse.widgets.controls import Control
from nncourse.widgets.examples import course_digits
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live

SIZES, STEPS, LEARNING_RATE = [400, 25, 10], 200, 1.5


def init_epsilon() -> Live:
    """Show a short run of gradient descent on 500 digits, from weights within ±init_epsilon."""
    data = course_digits().first(500)
    # In float32, rounding alone would soon break the symmetry that this widget is here to show.
    A1, Y = nc.with_bias(data.X.astype(np.float64)), nc.one_hot(data.y, 10)

    picture = Picture("The cost during gradient descent, and the 25 hidden units' weights.", 3.1)
    left, right = picture.panels("ab")
    label(left, "Gradient descent on 500 digits", "step", "cost J", log="y")
    label(right, "The 25 hidden units")
    left.set(xlim=(0, STEPS), ylim=(0.1, 200), yticks=[0.1, 0.3, 1, 3, 10, 30, 100])
    curve, gallery = Lines(left, ["cost"]), Gallery(right, 400, columns=5, rows=5)

    def draw(vector: Array, costs: list[float], step: int) -> str:
        thetas = nc.reshape(vector, SIZES)
        curve.show(range(len(costs)), costs)
        gallery.show(thetas[0][:, 1:], signed=True)
        spread = (
            f"Hidden units differ by at most {np.ptp(thetas[0], axis=0).max():.2g} in any weight."
        )
        return paragraphs(f"Step {step}. {accuracies(*data.accuracies(thetas))} {spread}")

    def update(job: Job, init_epsilon: float) -> str:
        costs: list[float] = []

        def gradient(vector: Array) -> Array:
            J, gradients = cost_and_gradients(nc.reshape(vector, SIZES), A1, Y, 0)
            costs.append(J)
            job.progress(lambda: draw(vector, costs, len(costs) - 1))
            return nc.unroll(gradients)

        start = nc.unroll(nc.random_weights(SIZES, init_epsilon))
        with one_blas_thread():
            return draw(nc.gradient_descent(gradient, start, LEARNING_RATE, STEPS), costs, STEPS)

    ranges = [0, 1e-6, 1e-4, 0.001, 0.01, 0.12, 0.3, 1, 3, 10]
    control = Control("Starting range ε", ranges, 0, handout=[0, 1e-6, 0.001, 0.12, 1, 3, 10])
    return Live(picture, update, {"init_epsilon": control}, trains=True)
