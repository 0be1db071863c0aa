"""Lesson 12: a filter to edit, and what a trained network's filters make of a drawing."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets
import numpy as np
import traitlets
from numpy.typing import ArrayLike

from nncourse.convolution import convolve
from nncourse.plots.charts import Outputs
from nncourse.plots.images import Gallery, Heatmap, NumberGrid
from nncourse.plots.notation import number
from nncourse.plots.picture import GREY, Picture, label
from nncourse.support.inputs import Array
from nncourse.widgets.boxes import Note, number_box, typed_number
from nncourse.widgets.captions import paragraphs
from nncourse.widgets.controls import Control
from nncourse.widgets.examples import course_digits
from nncourse.widgets.handwriting import with_pad
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live

FILTERS = {
    "upright": [[-1, 2, -1], [-1, 2, -1], [-1, 2, -1]],
    "level": [[-1, -1, -1], [2, 2, 2], [-1, -1, -1]],
    "slanting": [[-1, -1, 2], [-1, 2, -1], [2, -1, -1]],
    "edge": [[-1, 0, 1], [-1, 0, 1], [-1, 0, 1]],
    "blur": [[1, 1, 1], [1, 1, 1], [1, 1, 1]],
}
MOST_MAPS = 24  # the pad shows no more of one layer than this
LARGEST, DECIMALS = 9, 2  # of a weight, which must fit its cell in the picture


def typed_weight(typed: str) -> float:
    """Read a filter's weight, or raise a ValueError that says why it cannot be one."""
    weight = typed_number(typed)
    if abs(weight) > LARGEST:
        raise ValueError(f"A weight runs from −{LARGEST} to {LARGEST} here.")
    if weight != round(weight, DECIMALS):
        raise ValueError(f"A weight has room for {DECIMALS} decimals here.")
    return weight


class WeightBoxes(ipywidgets.VBox):
    """Nine boxes, and the `weights` (3, 3) that they hold, as a tuple of rows."""

    weights = traitlets.Tuple()

    def __init__(self, weights: ArrayLike) -> None:
        self.note, self.boxes = Note(), {}
        for i, j in np.ndindex(3, 3):
            self.boxes[i, j] = number_box(f"Row {i}, column {j} of the filter", "")
        layout = {"grid_template_columns": "repeat(3, auto)", "margin": "0 12px 0 0"}
        super().__init__([ipywidgets.GridBox([*self.boxes.values()], layout=layout), self.note])
        self.fill(weights)
        for place, box in self.boxes.items():
            box.observe(partial(self.follow_typing, place), "value")

    def fill(self, weights: ArrayLike) -> None:
        self.weights = tuple(map(tuple, np.array(weights, float)))
        for (i, j), box in self.boxes.items():
            box.value = Control.text(self.weights[i][j])

    def follow_typing(self, place: tuple[int, int], change: Any) -> None:
        weights, reason = np.array(self.weights), ""
        try:
            weights[place] = typed_weight(change.new)
        except ValueError as problem:
            reason = f"{problem} This one stays at {Control.text(weights[place])}."
        self.fill(weights)
        self.note.say(reason)


def filter_editor() -> Live:
    """Show a 3 by 3 filter whose weights can be typed over, and its map of a digit."""
    data = course_digits()
    picture = Picture("A digit, a 3 by 3 filter, and the filter's map of the digit.", 2.6)
    left, middle, right = picture.panels("abc")
    label(left, "The digit")
    label(right, "The map")
    right.set_box_aspect(1)
    seen, grid, heatmap = Gallery(left, 400, columns=1), NumberGrid(middle, GREY), Heatmap(right)
    editor = WeightBoxes(FILTERS["upright"])

    def update(job: Job, start: str, digit: int) -> str:
        # A handout has no boxes to type in, so its frames show the chosen filter as it is.
        entries = editor.weights if job.publish else FILTERS[start]
        weights, x = np.array(entries, float), data.X_val[data.y_val == digit][1]
        M = convolve(x.reshape(1, 20, 20, 1), weights.reshape(1, 3, 3, 1))[0, :, :, 0]
        seen.show(x[None])
        grid.show("The filter", np.vectorize(Control.text)(weights))
        heatmap.show(M)
        if not weights.any():
            return paragraphs("Every weight is 0, and so is the whole map.")
        i, j = np.unravel_index(M.argmax(), M.shape)
        return paragraphs(
            f"The map runs from {number(M.min(), 1)} to <b>{number(M.max(), 1)}</b>, which it "
            f"reaches at row {i}, column {j}. Orange is above 0, and blue is below."
        )

    controls = {
        "start": Control("Start from", list(FILTERS), "upright", "menu"),
        "digit": Control("Digit", range(10), 4, handout=[0, 2, 4, 7]),
    }
    live = Live(picture, update, controls, extras=[editor])
    live.selectors["start"].observe(lambda change: editor.fill(FILTERS[change.new]), "value")
    editor.observe(live.refresh, "weights")
    return live


def pad_with_maps(layers: Callable[[Array], list[Array]]) -> Live:
    """Draw digits, and see a convolutional network's maps of the last one.

    `layers(X)` takes digits (m, 400). It returns two layers' maps, each (m, side, side, count),
    and then the ten probabilities (m, 10).
    """
    shapes = [np.shape(A) for A in layers(course_digits().X_val[:2])]
    if [len(shape) for shape in shapes] != [4, 4, 2] or shapes[-1] != (2, 10):
        raise ValueError(f"`layers` should give two sets of maps and ten outputs, not {shapes}.")
    picture = Picture("A digit, two layers' maps of it, and the ten probabilities.", 3.7)
    digit, chart, *panels = picture.panels("ac;bd", width_ratios=[3, 4])
    label(digit, "What the network sees")
    label(chart, "", "digit", "probability")
    seen, bars, galleries = Gallery(digit, 400, columns=1), Outputs(chart, range(10)), []
    for axes, name, (_, side, _, count) in zip(panels, ["First", "Second"], shapes, strict=False):
        some = f"{MOST_MAPS} of " if count > MOST_MAPS else ""
        label(axes, f"{name} layer: {some}its {count} maps")
        galleries.append(Gallery(axes, side * side, columns=8, rows=MOST_MAPS // 8))

    def show(X: Array) -> str:
        seen.show(X[-1:])
        if len(X) == 0:
            bars.show(np.zeros(10))
            for gallery in galleries:
                gallery.show(X)
            return ""
        *hidden, P = layers(X)
        bars.show(P[-1])
        for gallery, A in zip(galleries, hidden, strict=True):
            maps = np.moveaxis(A[-1], -1, 0)[:MOST_MAPS]
            gallery.show(maps.reshape(len(maps), -1) / (maps.max() or 1))
        reading = " ".join(map(str, P.argmax(axis=1)))
        which = "The picture shows the last digit." if len(X) > 1 else ""
        return paragraphs(f"The network reads <b>{reading}</b>.", which)

    return with_pad(picture, show)
