"""The parts of a problem as HTML. Their styles are inline, so they look alike wherever they go."""

from __future__ import annotations

import numpy as np

from nncourse.plots.diagrams import network
from nncourse.plots.notation import number
from nncourse.plots.picture import Picture
from nncourse.problems.rules import symbol
from nncourse.problems.topics import Problem
from nncourse.support.inputs import Array

# Each of these undoes what Jupyter or a handout would otherwise do to a table.
TABLE = "border-collapse: collapse; border: 0; margin: 0 1.3em 0.6em 0; font-size: inherit"
ROW = "border: 0; background: none"
CELL = "border: 0; padding: 0.1em 0.4em; text-align: right; vertical-align: middle"
BRACKET = "1.5px solid currentColor"


def picture(problem: Problem, numbered: bool) -> Picture:
    """Draw the network. Without its numbers, the drawing depends only on the layers' sizes."""
    sizes = problem.sizes
    blank = [np.zeros((sizes[l + 1], sizes[l] + 1)) for l in range(len(sizes) - 1)]
    alt = f"A network with layers of {', '.join(map(str, sizes))} units, and its bias units."
    return network(problem.thetas or blank, alt, numbered=numbered and bool(problem.thetas))


def matrix(name: str, array: Array) -> str:
    rows, html = np.atleast_2d(array), ""
    label = f'<td rowspan="{len(rows)}" style="{CELL}; white-space: nowrap">{name} =</td>'
    for i, row in enumerate(rows):
        styles = [CELL] * len(row)
        if array.size > 1:
            styles[0] += f"; border-left: {BRACKET}"
            styles[-1] += f"; border-right: {BRACKET}"
        cells = (f'<td style="{s}">{number(v)}</td>' for s, v in zip(styles, row, strict=True))
        html += f'<tr style="{ROW}">{"" if i else label}{"".join(cells)}</tr>'
    return f'<div><table style="{TABLE}">{html}</table></div>'


def numbers(problem: Problem) -> str:
    """Return the weights and the data, side by side."""
    arrays = {symbol("Θ", l): theta for l, theta in enumerate(problem.thetas, start=1)}
    matrices = "".join(matrix(name, array) for name, array in (arrays | problem.data).items())
    style = "display: flex; flex-wrap: wrap; align-items: center"
    return f'<div class="nn-caption" style="{style}">{matrices}</div>'


def task(problem: Problem) -> str:
    """Return what to do, and how exactly."""
    if not problem.thetas:
        return problem.text
    return f"{problem.text} The biases are in column 0. Work to {problem.places} decimals."


def worked(problem: Problem) -> str:
    lines = [step.worked(problem.places) for step in problem.steps]
    if problem.places:
        lines.append(
            f"{problem.remark} Each result here is rounded from its exact value, so your last "
            "digits may differ."
        )
    return "".join(f'<p style="margin: 0.5em 0">{line}</p>' for line in lines)
