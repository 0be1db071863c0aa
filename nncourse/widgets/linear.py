"""Lessons 02 and 03: classifiers with no hidden layer."""

from __future__ import annotations

from functools import cache
from itertools import pairwise

import numpy as np

import nncourse as nc
from nncourse.plots.charts import Lines
from nncourse.plots.images import Gallery
from nncourse.plots.picture import PANEL, Picture, label
from nncourse.support.inputs import Array
from nncourse.widgets.captions import accuracies, paragraphs
from nncourse.widgets.controls import Control, lam_control
from nncourse.widgets.examples import course_digits
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live


def ten_templates(alt: str) -> tuple[Picture, Gallery]:
    """Return a picture with room for each digit's weights, and the gallery that draws them."""
    picture = Picture(alt, height=3.2, width=6.5)
    gallery = Gallery(picture.panels()[0], 400, columns=5, rows=2, labelled=True, size=15)
    for text in gallery.labels:
        text.set_animated(False)  # always 0 to 9, and text is slow to draw
    return picture, gallery


def templates() -> Live:
    """Show Hinton's voting learner, after more and more examples."""
    picture, gallery = ten_templates("Ten weight images, one per digit, as the learner trains.")
    data, counts = course_digits(), [0, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 4000]
    history = {0: np.zeros((10, 400))}
    for seen, upto in pairwise(counts):
        history[upto] = nc.train_templates(data.X[seen:upto], data.y[seen:upto], 10, history[seen])
    scores = {n: np.mean((data.X_val @ W.T).argmax(1) == data.y_val) for n, W in history.items()}

    def update(job: Job, seen: int) -> str:
        gallery.show(history[seen], range(10), signed=True)
        latest = f" The last one was a {data.y[seen - 1]}." if 0 < seen < 10 else ""
        return paragraphs(
            f"Examples seen: {seen:,}.{latest} Validation accuracy <b>{scores[seen]:.1%}</b>."
        )

    return Live(picture, update, {"seen": Control("Examples seen", counts, 100)})


def memory(size: float) -> str:
    """Return a number of bytes, to three digits, in the unit that suits it."""
    units = ["bytes", "kB", "MB", "GB", "TB", "thousand TB", "million TB"]
    rounded = float(f"{size:.3g}")
    power = min(int(np.log10(rounded) // 3), len(units) - 1)
    return f"{rounded / 1000**power:g} {units[power]}"


def features() -> Live:
    """Show how the number of polynomial features grows."""
    picture = Picture("The number of polynomial features against the number of inputs.", 2.7, PANEL)
    (axes,) = picture.panels()
    label(axes, x="inputs n", y="features", log="xy")
    axes.set(xlim=(1, 3500), ylim=(1, 1e16), yticks=[1, 1e3, 1e6, 1e9, 1e12, 1e15])
    lines = Lines(axes, ["the chosen degree", "degree 1"], legend="upper left")
    ns = np.unique(np.geomspace(1, 2500, 40).round()).tolist()

    @cache
    def counts(degree: int) -> list[int]:
        return [nc.count_features(n, degree) for n in ns]

    def update(job: Job, n: int, degree: int) -> str:
        count = nc.count_features(n, degree)
        lines.show(ns, counts(degree), counts(1))
        lines.mark(n, count)
        return paragraphs(
            f"{n:,} inputs up to degree {degree}: <b>{count:,}</b> features. For 5,000 examples, "
            f"at 8 bytes a number, they would fill {memory(count * 5000 * 8)}."
        )

    controls = {
        "n": Control("Inputs n", [2, 5, 10, 25, 100, 400, 1000, 2500], 100),
        "degree": Control("Degree r", range(1, 6), 2),
    }
    return Live(picture, update, controls)


def one_vs_all() -> Live:
    """Show ten logistic classifiers, retrained for each λ."""
    picture, gallery = ten_templates("The weights of ten one-vs-all classifiers, as images.")
    data = course_digits()

    def draw(thetas: list[Array]) -> str:
        W = thetas[0][:, 1:]
        gallery.show(W, range(10), signed=True)
        size = f"The darkest colour is a weight of ±{abs(W).max():.2g}."
        return paragraphs(f"{accuracies(*data.accuracies(thetas))} {size}")

    def update(job: Job, lam: float) -> str:
        def watch(iteration: int, cost: float, thetas: list[Array]) -> None:
            job.progress(lambda: draw(thetas))

        start = [np.zeros((10, 401))]
        net = nc.train(data.X, data.y, lam=lam, iterations=150, start=start, callback=watch)
        return draw(net.thetas)

    lambdas = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000]
    control = lam_control(lambdas, handout=[0.01, 0.1, 1, 3, 10, 100, 1000])
    return Live(picture, update, {"lam": control}, trains=True)
