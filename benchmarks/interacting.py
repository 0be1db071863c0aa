"""The sliders' peers, which run inside the notebook: `interact` with an inline figure."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
from IPython.core.pylabtools import print_figure
from IPython.display import Image, display
from ipywidgets import interact

import nncourse as nc
from benchmarks import ports
from nncourse.widgets.controls import Control, lam_control
from nncourse.widgets.examples import course_digits
from nncourse.widgets.job import Job
from nncourse.widgets.training import ITERATIONS, LabView


def inline(control: Control, draw: Callable[[Any], Any]) -> None:
    # `print_figure` is what the inline backend calls.
    interact(lambda value: display(Image(print_figure(draw(value)))), value=control.build()[0])


def ignore(*_: Any) -> None:
    pass


def remembered(function: Callable[..., Any], answers: dict[int, Any]) -> Callable[..., Any]:
    """Gives the nth call the answer that the nth call got before."""
    calls = iter(range(10**6))

    def answer(*arguments: Any) -> Any:
        if (n := next(calls)) not in answers:
            answers[n] = function(*arguments)
        return answers[n]

    return answer


def same_figure(widget: Callable[..., Any], *arguments: Any, keep: bool) -> None:
    """`interact` on a widget's first slider, or else its first menu. It builds the figure at every
    move, as inline figures are built, unless told to `keep` it. It is not charged for what the
    widget computes up front."""
    answers: dict[str, dict[int, Any]] = {"cost": {}, "train_templates": {}}

    def parts(picture: Any, update: Any, controls: Any, **_: Any) -> Any:
        chosen = {  # stand-ins, so that the peer does not pay for building controls
            name: SimpleNamespace(value=control.default, observe=ignore)
            for name, control in controls.items()
        }
        return SimpleNamespace(
            picture=picture, update=update, controls=controls, selectors=chosen, refresh=ignore
        )

    def build() -> Any:
        replayed: Any = {name: remembered(getattr(nc, name), answers[name]) for name in answers}
        with patch(f"{widget.__module__}.Live", parts), patch.multiple(nc, **replayed):
            return widget(*arguments)

    kept = build()
    settings = {name: control.default for name, control in kept.controls.items()}
    name = min(kept.controls, key=lambda name: kept.controls[name].kind == "menu")

    def draw(value: Any) -> Any:
        scene = kept if keep else build()
        scene.update(Job({}), **settings | {name: value})
        return scene.picture

    inline(kept.controls[name], draw)


def around_the_port() -> None:
    """The training lab's figure, once the NumPy port is within 1% of the lab's cost."""
    data, start = course_digits(), nc.random_weights([400, 25, 10], init_epsilon=None)
    targets = {lam: nc.train(data.X, data.y, 25, lam, ITERATIONS).costs[-1] for lam in (1, 3)}

    def draw(lam: float) -> Any:
        thetas = ports.train(ports.Problem(data.X, data.y, start, lam, 1.01 * targets[lam]))
        view = LabView(data, np.arange(10), images=True)
        view.show(thetas, {ITERATIONS: data.accuracies(thetas)})
        return view.picture

    inline(lam_control(), draw)
