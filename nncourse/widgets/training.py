"""Lesson 08: the training lab, on the digits or on any other examples."""

import math
from collections import deque
from html import escape

import numpy as np
from numpy.typing import ArrayLike

import nncourse as nc
from nncourse.plots.charts import Lines
from nncourse.plots.images import Gallery, Heatmap, number_cells
from nncourse.plots.picture import Picture, label
from nncourse.support.inputs import Array
from nncourse.widgets.captions import accuracies, paragraphs, table
from nncourse.widgets.controls import Control, lam_control
from nncourse.widgets.examples import Examples, course_digits
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live

ITERATIONS = 60
SCORED = {1, 4, 7, 10, 14, 19, 25, 32, 40, 50}  # scoring every iteration would double the wait
MISTAKES_SHOWN, RUNS_KEPT = 12, 8
COLUMNS = ["λ", "units", "layers", "examples", "training", "validation"]


class LabView:
    """Learning curves, the first hidden layer's weights, and some of the mistakes."""

    def __init__(self, data: Examples, classes: Array) -> None:
        self.data, self.classes, n = data, classes, data.X.shape[1]
        self.images = n >= 64 and math.isqrt(n) ** 2 == n
        alt = (
            "Training and validation accuracy as the network learns, and its hidden units' weights."
        )
        self.picture = Picture(alt, height=4.5 if self.images else 3)
        heights = [4, 1][: 1 + self.images]
        curves, units, *rest = self.picture.panels(
            "ab;cc" if self.images else "ab", height_ratios=heights
        )
        label(curves, "Accuracy", "iteration", "% right (stretched near 100)")
        # A square-root scale, which leaves room for the differences near 100%.
        curves.set_yscale(
            "function", functions=(lambda a: -(abs(101 - a) ** 0.5), lambda s: 101 - s**2)
        )
        curves.set(xlim=(0, ITERATIONS), ylim=(0, 100.5), yticks=[0, 25, 50, 70, 80, 90, 95, 100])
        self.curves = Lines(curves, ["training", "validation"], legend="lower right")
        # In a table, a weight's size says little until it is put in its feature's own units.
        self.spread = 1 if self.images else data.X.std(axis=0)
        title = (
            "Weights of the first hidden layer"
            if self.images
            else "First weights × feature's spread"
        )
        label(units, title, "feature", "hidden unit")
        self.units = Gallery(units, n, columns=5, rows=5) if self.images else Heatmap(units)
        if n <= 16:
            number_cells(units.xaxis, n)
        if self.images:
            label(rest[0], "Validation mistakes: label → answer")
            self.mistakes = Gallery(rest[0], n, MISTAKES_SHOWN, labelled=True)

    def begin(self, units: int) -> str:
        """The starting weights alone, which are quick to draw."""
        (theta,) = nc.random_weights([self.data.X.shape[1], units])
        self.curves.show([], [], [])
        self.units.show(theta[:, 1:], signed=True)
        if self.images:
            self.mistakes.show(self.data.X[:0])
        return paragraphs("Training…")

    def show(self, thetas: list[Array], scores: dict[int, tuple[float, float]]) -> str:
        X, y = self.data.X_val, self.data.y_val
        self.curves.show(list(scores), *100 * np.transpose(list(scores.values())))
        self.units.show(thetas[0][:, 1:] * self.spread, signed=True)
        answers = nc.predict(thetas, X)
        wrong = np.flatnonzero(answers != y)
        shown = wrong[:MISTAKES_SHOWN]
        pairs = [f"{self.classes[y[i]]}→{self.classes[answers[i]]}" for i in shown]
        count = f"It gets {len(wrong):,} of {len(y):,} validation examples wrong"
        if self.images:
            self.mistakes.show(X[shown] / max(1, X.max() / 1.15), [pair[:7] for pair in pairs])
        elif pairs:
            count += f" (label→answer: {escape(', '.join(pairs[:5]))}{', …' * (len(wrong) > 5)})"
        return paragraphs(f"{accuracies(*scores[max(scores)])} {count}.")


def training_lab(X: ArrayLike | None = None, y: ArrayLike | None = None) -> Live:
    """Train a network live, on the digits unless X and y are given. A fifth is held out."""
    if X is None and y is None:
        data = course_digits()
    elif X is None or y is None:
        raise ValueError("Pass both X and y, or neither to train on the digits.")
    else:
        data = Examples(*nc.split(X, y))
    classes = np.unique(data.y)
    data = data._replace(y=classes.searchsorted(data.y), y_val=classes.searchsorted(data.y_val))
    view, m = LabView(data, classes), len(data.X)
    earlier: deque[tuple[object, ...]] = deque(maxlen=RUNS_KEPT)

    def update(job: Job, lam: float, units: int, layers: int, examples: int) -> str:
        subset, scores = data.first(examples), {}

        def history() -> str:
            return table(COLUMNS, earlier) if job.publish and earlier else ""

        def watch(iteration: int, cost: float, thetas: list[Array]) -> None:
            if iteration in SCORED:
                scores[iteration] = subset.accuracies(thetas)
            job.progress(lambda: view.show(thetas, scores) + history())

        job.progress(lambda: view.begin(units) + history())
        net = nc.train(subset.X, subset.y, [units] * layers, lam, ITERATIONS, callback=watch)
        scores[len(net.costs)] = final = subset.accuracies(net.thetas)
        row = (f"{lam:g}", units, layers, f"{examples:,}", *(f"{share:.1%}" for share in final))
        if job.publish and row not in earlier:
            earlier.appendleft(row)
        return view.show(net.thetas, scores) + history()

    # `split` puts one example of every class first, so each of these amounts holds them all.
    amounts = sorted({max(m // part, len(classes)) for part in (40, 16, 8, 4, 2, 1)})
    controls = {
        "lam": lam_control(handout=[0, 0.1, 1, 10, 100]),
        "units": Control(
            "Hidden units", [1, 2, 3, 5, 10, 15, 25, 50, 100, 200], 25, handout=[2, 5, 10, 25, 50]
        ),
        "layers": Control("Hidden layers", [1, 2, 3], 1, handout=[1]),
        "examples": Control("Training examples", amounts, m, handout=[m]),
    }
    return Live(view.picture, update, controls, trains=True)
