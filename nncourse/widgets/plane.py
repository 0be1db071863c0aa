"""Lesson 08: the playground, where a network learns to split the plane."""

from __future__ import annotations

import numpy as np

import nncourse as nc
from nncourse.datasets.toys import SHAPES
from nncourse.neurons import NEURONS
from nncourse.plots.maps import Plane, UnitMaps
from nncourse.plots.picture import Picture, label
from nncourse.support.inputs import Array
from nncourse.widgets.captions import accuracies, paragraphs
from nncourse.widgets.controls import Control, lam_control
from nncourse.widgets.examples import Examples
from nncourse.widgets.job import Job
from nncourse.widgets.live import Experiment, Live

REACH, MOST_UNITS, MOST_LAYERS, ITERATIONS = 2.5, 8, 3, 500
# Few enough points that a network can memorise their noise, which gives λ something to do.
POINTS = {"xor": 80, "circles": 80, "spirals": 160}
# Training takes a blink, so these iterations are always drawn: the boundary is seen to form.
DRAWN = {1, 3, 5, 8, 12, 17, 24, 33, 45, 60, 80, 110, 150, 200, 270, 360}


def playground() -> Live:
    """Train on 2-D points, and watch the decision boundary and every hidden unit."""
    picture = Picture(
        "A decision boundary among two classes of points, and each hidden unit's map.", 3.9
    )
    left, right = picture.panels("ab", width_ratios=[5, 6.2])
    label(left, "Training points and the boundary")
    label(right, "Each hidden unit's output, and its bias")
    left.set(xticks=[-2, 0, 2], yticks=[-2, 0, 2])
    plane = Plane(left, -REACH, REACH, side=90)
    maps = UnitMaps(right, -REACH, REACH, MOST_UNITS, MOST_LAYERS)

    def update(
        job: Job, shape: str, noise: float, activation: str, lam: float, units: int, layers: int
    ) -> str:
        data = Examples(
            *nc.toy_data(shape, POINTS[shape], noise), *nc.toy_data(shape, 1000, noise, seed=1)
        )
        plane.scatter(data.X, data.y)

        def draw(iteration: int, cost: float, thetas: list[Array]) -> str:
            # Of two outputs the larger wins, so their difference decides as one output would.
            single = [*thetas[:-1], np.diff(thetas[-1], axis=0) / 2]
            plane.show(nc.feedforward(single, plane.grid, activation))
            maps.show(single, nc.activations(single, maps.grid, activation)[1:-1])
            scores = accuracies(*data.accuracies(single, activation))
            key = "Lines are weights. There and in the maps, orange is positive and blue negative."
            return paragraphs(f"Iteration {iteration}, cost {cost:.3f}. {scores}", key)

        def watch(iteration: int, cost: float, thetas: list[Array]) -> None:
            frame = (lambda: draw(iteration, cost, thetas)) if iteration in DRAWN else None
            job.progress(frame, interval=0)

        net = nc.train(
            data.X,
            data.y,
            [units] * layers,
            lam,
            ITERATIONS,
            activation,
            callback=watch,
            rescale=False,
        )
        return draw(len(net.costs), net.costs[-1], net.thetas)

    controls = {
        "shape": Control("Data", SHAPES, "circles", "menu"),
        "activation": Control("Hidden neuron", list(NEURONS), "tanh", "menu"),
        "noise": Control("Noise", [0, 0.1, 0.2, 0.3, 0.4, 0.5], 0.3),
        "lam": lam_control([0, 0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10], 0),
        "units": Control("Hidden units", range(1, MOST_UNITS + 1), 8),
        "layers": Control("Hidden layers", range(1, MOST_LAYERS + 1), 2),
    }
    experiments: list[Experiment] = [
        {"lam": [0.1, 1, 10]},
        {"lam": [0.1], "layers": [1], "units": [2, 3]},
        {"shape": SHAPES, "noise": [0.1], "lam": [0.1]},
        {"activation": list(NEURONS)},
        {"activation": ["linear"], "layers": [1, 3]},
    ]
    return Live(picture, update, controls, trains=True, experiments=experiments)
