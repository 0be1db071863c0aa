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
TABLE = "border-collapse: separate; border-spacing: 0; border: 0; margin: 0; font-size: inherit"
ROW = "border: 0; background: none; color: inherit"
CELL = "border: 0; padding: 0.1em 0.4em; text-align: right; vertical-align: middle"
BRACKET = "border: 1px solid; padding: 0 0.15em"
SIDE_BY_SIDE = "display: flex; flex-wrap: wrap; align-items: center"
APART = "margin: 0 1.3em 0.6em 0; white-space: nowrap"


def picture(problem: Problem, numbered: bool) -> Picture:
    """Draw the network. Without its numbers, the drawing depends only on the layers' sizes."""
    sizes = problem.sizes
    blank = [np.zeros((sizes[l + 1], sizes[l] + 1)) for l in range(len(sizes) - 1)]
    alt = f"A network with layers of {', '.join(map(str, sizes))} units, and its bias units."
    return network(problem.thetas or blank, alt, numbered=numbered and bool(problem.thetas))


def matrix(name: str, array: Array) -> str:
    """Return a matrix in square brackets, a vector in round ones, or a single number."""
    if array.ndim == 1:
        entries = ", ".join(map(number, array))
        shown = f"({entries})" if len(array) > 1 else entries
        return f'<div style="{APART}">{name} = {shown}</div>'
    rows = ["".join(f'<td style="{CELL}">{number(v)}</td>' for v in row) for row in array]
    tall = f'<td rowspan="{len(rows)}" style='
    label = f'{tall}"{CELL}; padding-left: 0">{name} =</td>'
    left, right = (f'{tall}"{BRACKET}; border-{side}: 0"></td>' for side in ("right", "left"))
    rows[0] = label + left + rows[0] + right
    body = "".join(f'<tr style="{ROW}">{row}</tr>' for row in rows)
    return f'<div style="{APART}"><table style="{TABLE}">{body}</table></div>'


def numbers(problem: Problem) -> str:
    """Return the weights and the data, side by side."""
    weights = {symbol("Θ", l): theta for l, theta in enumerate(problem.thetas, start=1)}
    groups = ["".join(matrix(*named) for named in part.items()) for part in (weights, problem.data)]
    both = "".join(f'<div style="{SIDE_BY_SIDE}">{group}</div>' for group in groups)
    return f'<div class="nn-caption" style="{SIDE_BY_SIDE}">{both}</div>'


def task(problem: Problem) -> str:
    """Return what the problem asks, and to how many decimals."""
    if not problem.thetas:
        return problem.text
    return f"{problem.text} The biases are in column 0. Work to {problem.places} decimals."


def worked(problem: Problem) -> str:
    """Return every step of a problem, worked out."""
    lines = [step.worked(problem.places) for step in problem.steps]
    if problem.places:
        lines.append(
            f"{problem.remark} Each result here is rounded from its exact value, so your last "
            "digits may differ."
        )
    return "".join(f'<p style="margin: 0.5em 0">{line}</p>' for line in lines)
