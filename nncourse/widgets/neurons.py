"""Lesson 01: one neuron with two inputs."""

from __future__ import annotations

import numpy as np
from matplotlib.ticker import FuncFormatter

from nncourse import neurons
from nncourse.plots.charts import Lines
from nncourse.plots.maps import CORNERS, Plane
from nncourse.plots.notation import number
from nncourse.plots.picture import Picture, label, plain_number
from nncourse.support.inputs import Array
from nncourse.widgets.captions import paragraphs, sum_of_products, table
from nncourse.widgets.controls import Control
from nncourse.widgets.job import Job
from nncourse.widgets.live import Experiment, Live

KINDS = {
    "linear": neurons.linear,
    "binary threshold": neurons.binary_threshold,
    "rectified linear": neurons.rectified_linear,
    "sigmoid": neurons.sigmoid,
    "stochastic binary": neurons.sigmoid,  # its chance of a 1
}
GATES = {"0001": "AND", "0111": "OR", "1000": "NOR", "1110": "NAND", "0011": "x₁", "0101": "x₂"}
GATES |= {"1100": "NOT x₁", "1010": "NOT x₂", "0000": "always 0", "1111": "always 1"}
REACH = 12.5  # a little more than any z that the sliders can make
# The output axis of the neurons whose outputs do not stay between 0 and 1.
LIMITS = {"linear": (-13.5, 13.5), "rectified linear": (-1, 13.5)}


def truth_table(bias: float, weights: Array, z: Array, a: Array, random: bool) -> str:
    """Tabulate the total input z and the output a at the four corners, and name their gate."""
    shown = [f"{chance:.1%}" for chance in a] if random else [number(output) for output in a]
    rows = [
        (*x, f"{number(bias)} + {sum_of_products(weights, x)} = {number(z[i])}", shown[i])
        for i, x in enumerate(CORNERS)
    ]
    pattern = "".join(str(int(output >= 0.5)) for output in a)
    outputs = ", ".join(pattern)
    if random:
        gate = f" ({GATES[pattern]})" if pattern in GATES else ""
        together = np.maximum(a, 1 - a).prod()
        verdict = (
            f"This neuron answers <b>by chance</b>. No outputs are likelier than {outputs}{gate}, "
            f"but it gives all four of them <b>{together:.0%}</b> of the time."
        )
    else:
        gate = f": <b>{GATES[pattern]}</b>" if pattern in GATES else ""
        verdict = f"Counting 0.5 or more as 1, the outputs are {outputs}{gate}."
    header = ["x₁", "x₂", "z = b + w₁x₁ + w₂x₂", "chance of 1" if random else "output"]
    return table(header, rows) + paragraphs(verdict)


def neuron() -> Live:
    """Choose a neuron's type, weights and bias, and see its truth table."""
    picture = Picture("A neuron's output against its total input, and over its two inputs.", 2.7)
    left, right = picture.panels("ab", width_ratios=[6, 5])
    label(left, x="total input z")
    label(right, "Orange: 0.5 or more. Blue: less", "x₁", "x₂")
    left.set_xlim(-REACH, REACH)
    left.yaxis.set_major_formatter(FuncFormatter(plain_number))
    right.set(xticks=[0, 1], yticks=[0, 1])
    curve, plane = Lines(left, ["output"]), Plane(right, -0.3, 1.3, size=11)
    zs = np.linspace(-REACH, REACH, 501)

    def update(job: Job, kind: str, bias: float, w1: float, w2: float) -> str:
        g, weights, random = KINDS[kind], np.array([w1, w2]), kind == "stochastic binary"
        left.set_ylim(LIMITS.get(kind, (-0.1, 1.1)))
        left.title.set_text(f"{'Chance of a 1' if random else 'Output'}, with a dot for each case")
        z = bias + CORNERS @ weights
        curve.show(zs, g(zs))
        curve.mark(z, g(z))
        # The output that is furthest from 0.5 gets the full colour, so that none is cut off.
        excess = g(bias + plane.grid @ weights) - 0.5
        plane.show(0.5 + excess / max(1, 2 * abs(excess).max()))
        plane.scatter(CORNERS, g(z) >= 0.5)
        return truth_table(bias, weights, z, g(z), random)

    steps = [half / 2 for half in range(-8, 9)]
    controls = {
        "kind": Control("Neuron type", list(KINDS), "binary threshold", "menu"),
        "bias": Control("Bias b", steps, -3),
        "w1": Control("Weight w₁", steps, 2),
        "w2": Control("Weight w₂", steps, 2),
    }
    biases, signs = [-3, -1, 1, 3], [-2, 0, 2]
    experiments: list[Experiment] = [
        {"kind": ["sigmoid"], "bias": biases, "w1": signs, "w2": signs},
        {"kind": list(KINDS), "bias": biases},
    ]
    return Live(picture, update, controls, experiments=experiments)
