"""Lesson 07: the step of the gradient check, and the bugs that it finds."""

from __future__ import annotations

from functools import cache
from html import escape

import numpy as np

import nncourse as nc
from nncourse import exercises
from nncourse.plots.charts import Lines
from nncourse.plots.images import Heatmap
from nncourse.plots.picture import Picture, label
from nncourse.support.inputs import Array
from nncourse.widgets.captions import paragraphs, table
from nncourse.widgets.controls import Control, lam_control
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live

SIZES = [4, 5, 3]


def small_problem() -> tuple[list[Array], Array, Array]:
    """Return a small network and its data.

    The weights are of order 1, so that no mistake is too small to see.
    """
    X = np.random.default_rng(0).normal(size=(7, SIZES[0]))
    return nc.random_weights(SIZES, 1.0, seed=1), X, nc.one_hot(np.arange(7) % 3, 3)


def epsilon() -> Live:
    """Show the secant through one weight's cost, and its error as ε shrinks."""
    thetas, X, Y = small_problem()
    slope = nc.backprop(thetas, X, Y, 0)[1][0, 0]

    def J(change: float | Array) -> float:
        moved = thetas[1].copy()
        moved[0, 0] += change
        return nc.cost([thetas[0], moved], X, Y, 0)

    steps = [float(f"1e{power}") for power in range(-14, 0)] + [0.3, 1, 2, 3]
    central = np.array([nc.numerical_gradient(J, 0, step) for step in steps])
    one_sided = np.array([(J(step) - J(0)) / step for step in steps])
    errors = abs(np.array([central, one_sided]) - slope).clip(1e-13)
    changes = np.linspace(-3.4, 3.4, 60)
    costs = [J(change) for change in changes]

    picture = Picture("A secant on the cost curve, and its error against ε: a V shape.", 3.1)
    left, right = picture.panels("ab")
    label(left, "The cost along one weight", "change in the weight", "cost J")
    label(right, "Error in the slope", "ε", log="xy")
    left.set(xlim=(-3.4, 3.4), ylim=(min(costs) - 0.5, max(costs) + 0.3))
    right.set(xlim=(3e-15, 10), ylim=(1e-13, 1), xticks=[1e-12, 1e-8, 1e-4, 1])
    secant = Lines(left, ["cost", "secant", "true slope"], legend="upper left")
    error = Lines(right, ["central", "one-sided"], legend="lower left")
    error.show(steps, *errors)

    def update(job: Job, epsilon: float) -> str:
        i, ends = steps.index(epsilon), [J(-epsilon), J(epsilon)]
        secant.show(changes, costs, np.mean(ends) + central[i] * changes, J(0) + slope * changes)
        secant.trim()
        secant.mark([-epsilon, epsilon], ends)
        error.mark(epsilon, errors[0, i])
        rows = [("central", central[i]), ("one-sided", one_sided[i])]
        cells = [(name, f"{value:.12f}", f"{abs(value - slope):.0e}") for name, value in rows]
        return table(["method", "slope", "error"], [("backprop", f"{slope:.12f}", ""), *cells])

    return Live(picture, update, {"epsilon": Control("Step ε", steps, 2)})


def bug_hunt() -> Live:
    """Plant one of the checker's mistakes in backprop, and see which gradients it spoils."""
    thetas, X, Y = small_problem()
    bugs = {bug.title: bug for bug in exercises.BACKPROP_BUGS.values()}

    @cache
    def measured(lam: float) -> Array:
        return nc.numerical_gradient(
            lambda v: nc.cost(nc.reshape(v, SIZES), X, Y, lam), nc.unroll(thetas)
        )

    picture = Picture("Two gradient matrices, coloured where backprop is wrong.", 2.7)
    panels = picture.panels("ab")
    for l, axes in enumerate(panels):
        label(axes, f"Error in the gradient of thetas[{l}]", "column", "row")
    maps = [Heatmap(axes, theta.shape) for axes, theta in zip(panels, thetas, strict=True)]

    def update(job: Job, bug: str, lam: float) -> str:
        claimed = nc.unroll((bugs[bug].backprop if bug in bugs else nc.backprop)(thetas, X, Y, lam))
        errors = claimed - measured(lam)
        errors[abs(errors) < 1e-7] = 0
        # The cube root keeps small errors visible beside large ones.
        for panel, matrix in zip(maps, nc.reshape(np.cbrt(errors), SIZES), strict=True):
            panel.show(matrix, darkest=0.8)
        difference = nc.relative_difference(claimed, measured(lam))
        found = f"<b>{np.count_nonzero(errors)}</b> of {len(errors)} entries are wrong."
        explanation = escape(bugs[bug].explanation).replace("`", "") if bug in bugs else ""
        if explanation and not errors.any():
            explanation = f"At λ = {lam} this bug hides: the check cannot see it."
        return paragraphs(
            f"{found} The relative difference is <b>{difference:.0e}</b>.",
            "Orange: backprop is too high. Blue: too low. Grey: right. Column 0 holds the biases.",
            explanation,
        )

    controls = {
        "bug": Control("Planted bug", ["none", *bugs], next(iter(bugs)), "menu"),
        "lam": lam_control([0, 1, 3]),
    }
    return Live(picture, update, controls)
