"""Lessons 04 and 05: what a trained network computes, and what it costs."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

import nncourse as nc
from nncourse.plots.charts import Lines, Outputs
from nncourse.plots.images import Gallery, Heatmap
from nncourse.plots.picture import PANEL, Picture, label
from nncourse.propagation import penalty
from nncourse.support import inputs
from nncourse.support.inputs import Array, Thetas
from nncourse.widgets.captions import paragraphs
from nncourse.widgets.controls import Control, lam_control
from nncourse.widgets.examples import course_digits
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live

BOLDEST = 2.5  # the largest factor on the chart of the cost


def as_square(values: Array, blank: float) -> Array:
    """Lay a vector out as the smallest square that holds it, and fill the rest with `blank`."""
    side = int(np.ceil(np.sqrt(len(values))))
    return np.pad(values, (0, side**2 - len(values)), constant_values=blank).reshape(side, side)


def forward_pass(thetas: Thetas) -> Live:
    """Follow a validation digit through a network with 400 inputs and 10 outputs."""
    matrices, data = [theta.copy() for theta in inputs.as_thetas(thetas)], course_digits()
    H, depth = nc.feedforward(matrices, data.X_val), len(matrices)
    if H.shape[1] != 10:
        raise ValueError(f"This widget needs a network with 10 outputs, not {H.shape[1]}.")
    # Each digit's examples, from the one that the network knows best to the one it knows worst.
    order = np.argsort(-H[np.arange(len(H)), data.y_val])
    ranked = [order[data.y_val[order] == digit] for digit in range(10)]

    picture = Picture("A digit, the activations of the hidden units, and the ten outputs.", 2.5)
    first, *middle, last = picture.panels("abcdefgh"[: depth + 1], width_ratios=[2] * depth + [3])
    label(first, "Layer 1: 400 pixels")
    label(last, f"Layer {depth + 1}: the outputs", "digit", "activation")
    # A sigmoid's activations lie between 0 and 1. The others' are drawn against their largest.
    signed = inputs.as_activation(matrices) != "sigmoid"
    key = "orange is above 0" if signed else "white is 0, black is 1"
    for l, axes in enumerate(middle):
        label(axes, f"Layer {l + 2}: {len(matrices[l])} units", key)
        axes.set_box_aspect(1)
    pixels, outputs = Gallery(first, 400, columns=1), Outputs(last, range(10))
    hidden = [Heatmap(axes) for axes in middle]

    def update(job: Job, digit: int, rank: int) -> str:
        x, *layers, h = nc.activations(matrices, data.X_val[ranked[digit][[rank - 1]]])
        pixels.show(x)
        for panel, (a,) in zip(hidden, layers, strict=True):
            panel.show(as_square(a, blank=0 if signed else np.nan), signed=signed)
        outputs.show(h)
        verdict = "right" if h.argmax() == digit else f"<b>wrong</b>: the label is {digit}"
        second = np.argsort(-h[0])[1]
        return paragraphs(
            f"The largest output, {h.max():.2f}, says <b>{h.argmax()}</b>. That is {verdict}. "
            f"Next comes {second}, with {h[0, second]:.2f}."
        )

    controls = {
        "digit": Control("Digit", range(10), 3),
        "rank": Control("Easiest to hardest", range(1, 101), 1, handout=[1, 80, 95, 100]),
    }
    return Live(picture, update, controls)


def cost_slice(thetas: Thetas) -> Live:
    """Show the data term and the penalty, as a digit network's weights are all scaled together."""
    from scipy.interpolate import CubicSpline  # slow to load, and only this widget needs it

    matrices, data = inputs.as_thetas(thetas), course_digits()
    # The data term is smooth, so a spline through a few of its values gives all the others.
    # They crowd near 0, where it bends most, and go past the chart, to see if J falls on.
    knots, Y = 1.04 * BOLDEST * np.linspace(0, 1, 30) ** 1.5, nc.one_hot(data.y, 10)
    scaled = ([np.float32(knot) * t.astype(np.float32) for t in matrices] for knot in knots)
    data_term = CubicSpline(knots, [nc.cost(network, data.X, Y, 0) for network in scaled])
    unit_penalty = penalty(matrices, 1, len(Y))
    scales, fine = np.linspace(0, BOLDEST, 401), np.arange(0, knots[-1], 0.0005)

    picture = Picture("The data term falls and the penalty rises as the weights grow.", 3, PANEL)
    (axes,) = picture.panels()
    label(axes, x="factor that multiplies all the weights", y="cost")
    axes.set(xlim=(0, BOLDEST), ylim=(-0.1, 1.04 * data_term(scales).max()))
    lines = Lines(axes, ["cost J", "data term", "penalty"])
    axes.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, columnspacing=1
    )

    def update(job: Job, lam: float) -> str:
        def terms(scale: ArrayLike) -> Array:
            return np.array([data_term(scale), lam * unit_penalty * np.square(scale)])

        lines.show(scales, terms(scales).sum(axis=0), *terms(scales))
        lines.trim()
        best = fine[terms(fine).sum(axis=0).argmin()]
        if best > BOLDEST:
            lines.mark([], [])
            return paragraphs(f"J is <b>still falling</b> at {BOLDEST}, where the chart ends.")
        lines.mark(best, terms(best).sum())
        fit, price = terms(best).round(3)
        return paragraphs(
            f"J is lowest at a factor of <b>{best:.2f}</b>: "
            f"data term {fit:.3f} + penalty {price:.3f} = {fit + price:.3f}."
        )

    control = lam_control([0, 0.1, 0.3, 1, 2, 3, 5, 10, 20, 30, 50, 100])
    return Live(picture, update, {"lam": control})
