"""The words under a widget's picture, as HTML. Colours are inherited, so they suit any theme."""

from collections.abc import Iterable, Sequence

from nncourse.plots.notation import factor
from nncourse.plots.table import Table

STYLE = """
.nn-caption { line-height: 1.5; overflow-x: auto; }
.nn-caption p { margin: 0.3em 0; }
.nn-caption table { border-collapse: collapse; margin: 0.4em 0; }
.nn-caption th, .nn-caption td {
  padding: 0.1em 0.5em; white-space: nowrap; border-bottom: 1px solid rgb(128 128 128 / 35%);
}
"""


def sum_of_products(left: Iterable[float], right: Iterable[float]) -> str:
    """Write a dot product out, term by term."""
    return " + ".join(f"{factor(a)} × {factor(b)}" for a, b in zip(left, right, strict=True))


def paragraphs(*lines: str) -> str:
    """Make a paragraph of each of the `lines`, which are HTML already."""
    return "".join(f"<p>{line}</p>" for line in lines if line)


def accuracies(training: float, validation: float) -> str:
    return f"Training accuracy <b>{training:.1%}</b>, validation accuracy <b>{validation:.1%}</b>."


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return Table(header, rows, align="right")._repr_html_()
