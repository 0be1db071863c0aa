"""Lesson 01: one neuron with two inputs."""

import numpy as np

from nncourse import neurons
from nncourse.plots.charts import Lines
from nncourse.plots.maps import CORNERS, Plane
from nncourse.plots.picture import Picture, label
from nncourse.support.inputs import Array
from nncourse.widgets.captions import number, paragraphs, sum_of_products, table
from nncourse.widgets.controls import Control
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live

KINDS = {
    "linear": neurons.linear,
    "binary threshold": neurons.binary_threshold,
    "rectified linear": neurons.rectified_linear,
    "sigmoid": neurons.sigmoid,
    "stochastic binary": lambda z: neurons.stochastic_binary(z, seed=0),
}
GATES = {"0001": "AND", "0111": "OR", "1000": "NOR", "1110": "NAND", "0011": "x₁", "0101": "x₂"}
GATES |= {"1100": "NOT x₁", "1010": "NOT x₂", "0000": "always 0", "1111": "always 1"}


def truth_table(bias: float, weights: Array, z: Array, a: Array) -> str:
    rows = [
        (*x, f"{number(bias)} + {sum_of_products(weights, x)} = {number(z[i])}", number(a[i]))
        for i, x in enumerate(CORNERS)
    ]
    pattern = "".join(str(int(output >= 0.5)) for output in a)
    gate = f": <b>{GATES[pattern]}</b>" if pattern in GATES else ""
    verdict = f"Counting 0.5 or more as 1, the outputs are {', '.join(pattern)}{gate}."
    return table(["x₁", "x₂", "z = b + w₁x₁ + w₂x₂", "output"], rows) + paragraphs(verdict)


def neuron() -> Live:
    """Choose a neuron's type, weights and bias, and see its truth table."""
    picture = Picture("A neuron's output against its total input, and over its two inputs.", 2.7)
    left, right = picture.panels("ab", width_ratios=[3, 2])
    label(left, "The four cases on the curve (some may coincide)", "total input z", "output")
    label(right, "Output: blue is 0, orange is 1")
    left.set(xlim=(-12.5, 12.5), ylim=(-1.2, 3.2))
    right.set(xticks=[0, 1], yticks=[0, 1])
    curve, plane = Lines(left, ["output"]), Plane(right, -0.3, 1.3, size=11)
    zs = np.linspace(-12.5, 12.5, 501)

    def update(job: Job, kind: str, bias: float, w1: float, w2: float) -> str:
        # A random neuron is drawn by its chance of a spike; the table shows one draw.
        g, weights = KINDS[kind.replace("stochastic binary", "sigmoid")], np.array([w1, w2])
        z = bias + CORNERS @ weights
        a = KINDS[kind](z)
        curve.show(zs, g(zs))
        curve.mark(z, a)
        plane.show(g(bias + plane.grid @ weights))
        plane.scatter(CORNERS, a >= 0.5)
        return truth_table(bias, weights, z, a)

    steps = [half / 2 for half in range(-8, 9)]
    controls = {
        "kind": Control("Neuron type", list(KINDS), "binary threshold", "menu"),
        "bias": Control("Bias b", steps, -3, handout=[-3, -1, 1, 3]),
        "w1": Control("Weight w₁", steps, 2, handout=[-2, 0, 2]),
        "w2": Control("Weight w₂", steps, 2, handout=[-2, 0, 2]),
    }
    return Live(picture, update, controls)
