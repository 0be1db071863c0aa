"""Lesson 08: the training lab, on the digits or on any other examples."""

from __future__ import annotations

import math
from collections.abc import Callable
from html import escape

import numpy as np
from numpy.typing import ArrayLike

import nncourse as nc
from nncourse.plots.charts import Lines
from nncourse.plots.images import Gallery, Heatmap, as_ink, number_cells
from nncourse.plots.picture import Picture, label
from nncourse.support.inputs import Array
from nncourse.widgets.captions import accuracies, paragraphs, table
from nncourse.widgets.controls import Control, lam_control
from nncourse.widgets.examples import Examples, course_digits
from nncourse.widgets.job import Job
from nncourse.widgets.live import Experiment, Live

ITERATIONS = 40
SCORED = {1, 3, 5, 7, 10, 14, 19, 25, 32}  # scoring every iteration would double the wait
MISTAKES_SHOWN, RUNS_KEPT = 7, 8
COLUMNS = ["", "λ", "units", "layers", "examples", "training", "validation"]
Settings = tuple[float, int, int, int]  # λ, units, layers and examples


class LabView:
    """Learning curves, the first hidden layer's weights, and some of the mistakes."""

    units: Gallery | Heatmap

    def __init__(self, data: Examples, classes: Array, images: bool) -> None:
        self.data, self.classes, n = data, classes, data.X.shape[1]
        if images and math.isqrt(n) ** 2 != n:
            raise ValueError(f"Rows of {n} numbers are not square pictures. Leave out `pictures`.")
        self.images = images
        alt = (
            "Training and validation accuracy as the network learns, and its hidden units' weights."
        )
        self.picture = Picture(alt, height=3.7 if self.images else 3)
        # Under a small image, there is room for two characters and an arrow.
        self.labelled = self.images and all(len(str(name)) == 1 for name in classes)
        if self.images:
            curves, units, mistakes = self.picture.panels(
                "ab;cb", height_ratios=[3, 1], width_ratios=[10, 9]
            )
            label(mistakes, f"Validation mistakes{': label → answer' if self.labelled else ''}")
            self.mistakes = Gallery(mistakes, n, MISTAKES_SHOWN, labelled=self.labelled)
            self.units = Gallery(units, n, columns=5, rows=5)
            title, self.spread = "Weights of the first hidden layer", 1
        else:
            curves, units = self.picture.panels("ab")
            self.units = Heatmap(units)
            # In a table, a weight's size says little until it is put in its feature's own units.
            title, self.spread = "First weights × feature's spread", data.X.std(axis=0)
        label(curves, "Accuracy (stretched near 100%)", "iteration", "% right")
        # A square-root scale, which leaves room for the differences near 100%.
        curves.set_yscale(
            "function", functions=(lambda a: -(abs(101 - a) ** 0.5), lambda s: 101 - s**2)
        )
        curves.set(xlim=(0, ITERATIONS), ylim=(0, 100.5), yticks=[0, 50, 70, 80, 90, 95, 100])
        self.curves = Lines(curves, ["training", "validation"], legend="lower right")
        label(units, title, "feature", "hidden unit")
        if n <= 16:
            number_cells(units.xaxis, n)

    def begin(self, units: int) -> str:
        """Draw the starting weights alone, which is quick."""
        (theta,) = nc.random_weights([self.data.X.shape[1], units])
        self.curves.show([], [], [])
        self.units.show(theta[:, 1:], signed=True)
        if self.images:
            self.mistakes.show(self.data.X[:0])
        return paragraphs("These are the starting weights.")

    def show(self, thetas: list[Array], scores: dict[int, tuple[float, float]]) -> str:
        """Draw the run so far, and return its caption.

        The last of the `scores` must be those of `thetas`.
        """
        X, y = self.data.X_val, self.data.y_val
        self.curves.show(list(scores), *100 * np.transpose(list(scores.values())))
        self.units.show(thetas[0][:, 1:] * self.spread, signed=True)
        answers = nc.predict([theta.astype(X.dtype) for theta in thetas], X)
        wrong = np.flatnonzero(answers != y)
        shown = wrong[:MISTAKES_SHOWN]
        pairs = [f"{self.classes[y[i]]}→{self.classes[answers[i]]}" for i in shown]
        count = f"It gets {len(wrong):,} of {len(y):,} validation examples wrong"
        if self.images:
            self.mistakes.show(as_ink(X[shown], X.max()), pairs)
        if pairs and not self.labelled:
            listed = [*pairs[:5], "…"] if len(wrong) > 5 else pairs
            count += f" (label→answer: {escape(', '.join(listed))})"
        return paragraphs(f"{accuracies(*scores[max(scores)])} {count}.")


def table_of_runs(runs: dict[Settings, tuple[float, float]], baseline: Settings) -> str:
    """Return the baseline, and under it the latest of the others, newest first."""
    latest = [settings for settings in reversed(runs) if settings != baseline][: RUNS_KEPT - 1]
    rows = [
        ("start" if s == baseline else "", *map(Control.text, s), *map("{:.1%}".format, runs[s]))
        for s in [baseline, *latest]
        if s in runs
    ]
    return table(COLUMNS, rows) if rows else ""


def training_lab(
    X: ArrayLike | None = None, y: ArrayLike | None = None, *, pictures: bool = False
) -> Live:
    """Train a network live, on the digits unless X and y are given. A fifth is held out.

    If each row of your X is a square picture, pass `pictures=True` to see it drawn as one.
    """
    if X is None and y is None:
        data, pictures = course_digits(), True
    elif X is None or y is None:
        raise ValueError("Pass both X and y, or neither to train on the digits.")
    else:
        data = Examples(*nc.split(X, y))
    classes = np.unique(data.y)
    data = data._replace(y=classes.searchsorted(data.y), y_val=classes.searchsorted(data.y_val))
    view, m = LabView(data, classes, pictures), len(data.X)
    baseline: Settings = (1, 25, 1, m)
    runs: dict[Settings, tuple[float, float]] = {}

    def train(settings: Settings, watch: Callable[[int, float, list[Array]], None]) -> nc.Network:
        lam, units, layers, examples = settings
        subset = data.first(examples)
        return nc.train(subset.X, subset.y, [units] * layers, lam, ITERATIONS, callback=watch)

    def update(job: Job, lam: float, units: int, layers: int, examples: int) -> str:
        settings, subset, scores = (lam, units, layers, examples), data.first(examples), {}

        def history() -> str:
            return table_of_runs(runs, baseline) if job.publish else ""

        def draw(iteration: int, thetas: list[Array]) -> str:
            if iteration not in scores:
                scores[iteration] = subset.accuracies(thetas)
            return view.show(thetas, scores)

        def watch(iteration: int, cost: float, thetas: list[Array]) -> None:
            if iteration in SCORED:
                scores[iteration] = subset.accuracies(thetas)
            job.progress(lambda: draw(iteration, thetas) + history())

        job.progress(lambda: view.begin(units) + history())
        if baseline not in runs and settings != baseline:  # a slider moved before it had finished
            runs[baseline] = data.accuracies(train(baseline, lambda *_: job.progress(None)).thetas)
        net = train(settings, watch)
        caption = draw(len(net.costs), net.thetas)
        runs.pop(settings, None)
        runs[settings] = scores[len(net.costs)]
        return caption + history()

    # `split` puts one example of every class first, so each of these amounts holds them all.
    amounts = sorted({max(m // part, len(classes)) for part in (40, 16, 8, 4, 2, 1)})
    controls = {
        "lam": lam_control(),
        "units": Control("Hidden units", [1, 2, 3, 5, 10, 15, 25, 50, 100, 200], 25),
        "layers": Control("Hidden layers", [1, 2, 3], 1),
        "examples": Control("Training examples", amounts, m),
    }
    experiments: list[Experiment] = [
        {"lam": [0, 0.1, 10, 100]},
        {"units": [1, 2, 3, 100]},
        {"lam": [0, 100], "units": [1, 100]},
        {"layers": [2, 3]},
        {"examples": amounts[::2]},
    ]
    return Live(view.picture, update, controls, trains=True, experiments=experiments)
