"""The three rules of backpropagation, each as the paths from one place to the cost.

Every unit is opened up into its total input z and its activation a, because the step from one
to the other has a rate of its own. Positions are in inches.
"""

from __future__ import annotations

from itertools import product
from typing import Any

from numpy.typing import ArrayLike

from nncourse.network import activations
from nncourse.plots.diagrams import CENTRED, HIGHLIGHT
from nncourse.plots.notation import factor, number
from nncourse.plots.picture import BLUE, FAINT, INK, ORANGE, PANEL, PAPER, Picture
from nncourse.support import inputs
from nncourse.support.inputs import Thetas
from nncourse.weights import sizes_of

Link = tuple[str, str]
BIAS_ROW, UPPER, LOWER = 2.55, 1.85, 0.85
NODES = {  # each has its place and its text. The digits in a name are the layer, and the unit.
    "a10": (0.25, BIAS_ROW, "+1"),
    "a11": (0.25, UPPER, "x₁"),
    "a12": (0.25, LOWER, "x₂"),
    "a20": (1.85, BIAS_ROW, "+1"),
    "z21": (1.25, UPPER, "z₁"),
    "a21": (1.85, UPPER, "a₁"),
    "z22": (1.25, LOWER, "z₂"),
    "a22": (1.85, LOWER, "a₂"),
    "z31": (2.9, UPPER, "z₁"),
    "a31": (3.5, UPPER, "a₁"),
    "z32": (2.9, LOWER, "z₂"),
    "a32": (3.5, LOWER, "a₂"),
    "J": (4.15, (UPPER + LOWER) / 2, "J"),
}
WIRES = [(f"a{l}{j}", f"z{l + 1}{i}") for l, j, i in product((1, 2), (0, 1, 2), (1, 2))]
SIGMOIDS = [(f"z{l}{i}", f"a{l}{i}") for l, i in product((2, 3), (1, 2))]
LOSSES = [("a31", "J"), ("a32", "J")]
FROM_THE_OUTPUTS = [("z31", "a31"), ("z32", "a32"), *LOSSES]
TO_THE_OUTPUTS = [("z21", "a21"), ("a21", "z31"), ("a21", "z32")]
HEADINGS = {0.25: "input", 1.55: "hidden", 3.2: "output", 4.15: "cost"}


def backprop_rule(rule: int, thetas: Thetas, x: ArrayLike, y: ArrayLike) -> Picture:
    """Draw rule 1, 2 or 3, worked out on a 2-2-2 sigmoid network for the example x with targets y.

    The steps that the rule multiplies are orange. Those that a known delta stands for are blue.
    """
    matrices = inputs.as_thetas(thetas)
    x, y = inputs.as_vector(x, "x"), inputs.as_vector(y, "y")
    if rule not in (1, 2, 3):
        raise ValueError(f"The rules are 1, 2 and 3, but rule is {rule!r}.")
    if sizes_of(matrices) != [2, 2, 2] or len(y) != 2:
        raise ValueError("The picture needs two inputs, two hidden units, and two targets.")

    _, (hidden,), (h,) = activations(matrices, [x])
    output_deltas, leaving = h - y, matrices[1][:, 1]
    hidden_slope = hidden[0] * (1 - hidden[0])
    hidden_delta = leaving @ output_deltas * hidden_slope

    if rule == 1:
        slope = h[0] * (1 - h[0])
        rate = output_deltas[0] / slope
        drawing = Drawing("One path leads from the first output's z, through its a, to the cost.")
        drawing.light("z31", new=[("z31", "a31"), ("a31", "J")], known=[])
        drawing.note(3.2, 2.2, f"g′ = {number(slope)}", ORANGE)
        drawing.note(3.3, 1.35, f"∂J/∂a = {number(rate)}", ORANGE)
        drawing.sum_up("δ", f"{number(rate)} × {number(slope)}", output_deltas[0])
    elif rule == 2:
        drawing = Drawing("Two paths lead from a hidden z to the cost, one through each output.")
        drawing.light("z21", new=TO_THE_OUTPUTS, known=FROM_THE_OUTPUTS)
        drawing.note(1.4, 2.2, f"g′ = {number(hidden_slope)}", ORANGE)
        drawing.note(2.36, 1.98, number(leaving[0]), ORANGE)
        drawing.note(2.0, 1.4, number(leaving[1]), ORANGE)
        drawing.note(3.3, 2.2, f"δ = {number(output_deltas[0])}", BLUE)
        drawing.note(3.3, 0.5, f"δ = {number(output_deltas[1])}", BLUE)
        paths = " + ".join(map(times, leaving, output_deltas)).replace("+ −", "− ")
        drawing.sum_up("δ", f"({paths}) × {number(hidden_slope)}", hidden_delta)
    else:
        drawing = Drawing("A weight reaches the cost only through the z of the unit that it feeds.")
        drawing.light("", new=[("a12", "z21")], known=TO_THE_OUTPUTS + FROM_THE_OUTPUTS)
        drawing.note(0.5, 0.5, f"x₂ = {number(x[1])}", ORANGE)
        drawing.note(1.4, 2.2, f"δ = {number(hidden_delta)}", BLUE)
        drawing.sum_up("this weight's slope", times(hidden_delta, x[1]), hidden_delta * x[1])
    return drawing.picture


def times(first: float, second: float) -> str:
    return f"{number(first)} × {factor(second)}"


class Drawing:
    """The network, with the cost at its right and room for one line of arithmetic beneath."""

    def __init__(self, alt: str) -> None:
        self.picture = Picture(alt, height=3.1, width=PANEL)
        (self.axes,) = self.picture.panels()
        self.axes.set(xlim=(0, PANEL), ylim=(0, 3.1))
        self.axes.set_axis_off()
        for x, heading in HEADINGS.items():
            self.axes.text(x, 2.95, heading, color=FAINT, **CENTRED)

    def light(self, start: str, new: list[Link], known: list[Link]) -> None:
        """Draw every link and node, and pick out these links and the node named `start`."""
        for link in [*WIRES, *SIGMOIDS, *LOSSES]:
            style: dict[str, Any] = {"color": "#D0D0D0", "lw": 1.2, "zorder": 1}
            if link in new:
                style = {"color": ORANGE, "lw": 3.5}
            elif link in known:
                style = {"color": BLUE, "lw": 2.5, "ls": (0, (1.2, 0.8))}  # to differ in print too
            xs, ys, _ = zip(*(NODES[name] for name in link), strict=True)
            self.axes.plot(xs, ys, **style)
        for name, (x, y, text) in NODES.items():
            marker, size = ("s", 19) if text == "+1" else ("o", 24)
            face = HIGHLIGHT if name == start else PAPER
            self.axes.plot(x, y, marker, ms=size, mfc=face, mec=INK, zorder=3)
            self.axes.text(x, y, text, zorder=4, **CENTRED)

    def note(self, x: float, y: float, text: str, colour: str) -> None:
        """Write a rate or a δ beside its link."""
        box = {"boxstyle": "square,pad=0.1", "fc": "white", "ec": "none"}
        self.axes.text(x, y, text, color=colour, weight="bold", bbox=box, zorder=1.5, **CENTRED)

    def sum_up(self, name: str, working: str, result: float) -> None:
        """Write the line of arithmetic under the network, and add it to the alt text."""
        line = f"{name} = {working} = {number(result)}"
        self.axes.text(PANEL / 2, 0.12, line, **CENTRED)
        self.picture.alt += f" {line}."
