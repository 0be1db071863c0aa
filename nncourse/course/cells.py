"""One cell of a notebook that has run, as HTML."""

import ast
import base64
from typing import Any

from bs4 import BeautifulSoup
from IPython.core.inputtransformer2 import TransformerManager
from markupsafe import Markup
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from nncourse.course import FRAMES, WIDGET_VIEW, CourseError, notebooks
from nncourse.course.layout import parts
from nncourse.course.prose import Prose
from nncourse.exercises import EXERCISES

IMAGES = ["image/png", "image/jpeg", "image/gif", "image/svg+xml"]


def render(cell: NotebookNode, prose: Prose, solutions: bool) -> BeautifulSoup:
    if "notebook-only" in notebooks.tags(cell) or not cell.source.strip():
        html = ""
    elif cell.cell_type == "markdown":
        html = prose.html(cell.source, cell.get("attachments"))
    elif cell.cell_type == "raw":
        html = parts.printed(cell.source)
    elif "exercise" in notebooks.tags(cell):
        html = _exercise(cell.source, solutions)
    else:
        html = "".join([parts.code(cell.source), *(_output(o, prose) for o in cell.outputs)])
    return _self_contained(BeautifulSoup(html, "html.parser"))


def _exercise(source: str, solutions: bool) -> str:
    """The stub, even where the notebook's owner has filled it in, and never the verdict."""
    python = TransformerManager().transform_cell(source)
    for node in ast.parse(python).body:
        if isinstance(node, ast.FunctionDef) and node.name in EXERCISES:
            first, exercise = node.body[0], EXERCISES[node.name]
            end = first.end_lineno if ast.get_docstring(node) else max(first.lineno - 1, 1)
            stub = "\n".join([*python.splitlines()[:end], "    ...  # your turn"])
            return parts.exercise(stub, exercise.hints, exercise.solution if solutions else "")
    return parts.exercise(source, [], "")


def _output(output: NotebookNode, prose: Prose) -> str:
    if output.output_type == "stream":
        return parts.printed(strip_ansi(output.text))
    if output.output_type == "error":
        return parts.printed(f"{output.ename}: {output.evalue}")
    data = output.data
    if FRAMES in data:
        return _widget(data[FRAMES], output.metadata["image/png"])
    if WIDGET_VIEW in data:
        return parts.needs_python()
    if kind := next((kind for kind in IMAGES if kind in data), None):
        content = base64.b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind]
        return parts.figure(f"data:{kind};base64,{content.strip()}", output.metadata.get(kind, {}))
    if "text/html" in data:
        return parts.result(Markup(data["text/html"]))
    if text := data.get("text/markdown") or data.get("text/latex"):
        return parts.result(Markup(prose.html(text)))
    return parts.printed(strip_ansi(data.get("text/plain", "")))


def _widget(widget: dict[str, Any], picture: dict[str, Any]) -> str:
    start = 0
    for control in widget["controls"]:
        start = start * len(control["texts"]) + control["start"]
    return parts.widget(widget["controls"], widget["frames"], start, picture)


def _self_contained(html: BeautifulSoup) -> BeautifulSoup:
    for tag in html.select("script:not([type='application/json']), link, meta, base"):
        tag.decompose()
    for tag in html.select("[src], object"):
        if not (source := str(tag.get("src", ""))).startswith("data:"):
            raise CourseError(
                f'A handout cannot hold <{tag.name} src="{source}">. It can hold a picture that '
                "is pasted into the cell, or saved in the notebook's folder."
            )
    for tag in html.find_all():
        tag.attrs = {name: value for name, value in tag.attrs.items() if not name.startswith("on")}
    for image in html.select("img"):
        image["alt"] = image.get("alt") or "An illustration to the text."
    for table in html.select("table"):
        table.wrap(html.new_tag("div", attrs={"class": "table"}))
    return html
