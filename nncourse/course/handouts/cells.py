"""One cell of an edition that has run, as HTML."""

import base64
import math
import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markupsafe import Markup
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from nncourse.course import FIGURE, WIDGET_VIEW, CourseError, editions, notebooks
from nncourse.course.handouts import wide_tables
from nncourse.course.handouts.layout import parts
from nncourse.course.handouts.prose import Typesetter
from nncourse.course.roles import is_question, notes

IMAGES = ["image/png", "image/jpeg", "image/gif", "image/svg+xml"]
COLOUR = re.compile(r"(?<![\w-])(?:color|background(?:-color)?)\s*:", re.IGNORECASE)  # in CSS


def render(cell: NotebookNode, typesetter: Typesetter) -> BeautifulSoup:
    """Return a cell's part of the page. It is empty if the page leaves the cell out."""
    tags = notebooks.tags(cell)
    if not (source := editions.on_a_page(cell)).strip():
        html = ""
    elif cell.cell_type == "markdown":
        html = typesetter.html(source, cell.get("attachments"))
        if is_question(cell) and "notebook-only" not in tags:
            html = parts.question(Markup(html))
    elif cell.cell_type == "raw":
        html = parts.printed(cell.source)
    elif "exercise" in tags:
        about = notes(cell)
        html = parts.exercise(cell.source, about["hints"], about.get("solution"))
    else:
        html = "".join([parts.code(cell.source), *(_output(o, typesetter) for o in cell.outputs)])
    if html and "worked" in tags and "<details" not in html:
        html = parts.worked(Markup(html))
    return _self_contained(BeautifulSoup(html, "html.parser"))


def _output(output: NotebookNode, typesetter: Typesetter) -> str:
    """Return an output as HTML, in the richest of its forms that a page can show."""
    if output.output_type == "stream":
        return parts.printed(strip_ansi(output.text))
    if output.output_type == "error":
        return parts.printed(f"{output.ename}: {output.evalue}")
    data = output.data
    if FIGURE in data:
        return _figure(data[FIGURE])
    if WIDGET_VIEW in data:
        return parts.needs_python()
    if kind := next((kind for kind in IMAGES if kind in data), None):
        content = base64.b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind]
        return parts.figure(f"data:{kind};base64,{content.strip()}", output.metadata.get(kind, {}))
    if "text/html" in data:
        return parts.result(Markup(data["text/html"]))
    if text := data.get("text/markdown") or data.get("text/latex"):
        return parts.result(Markup(typesetter.html(text)))
    return parts.printed(strip_ansi(data.get("text/plain", "")))


def _figure(figure: dict[str, Any]) -> str:
    """Return one of the course's figures or widgets, as `frames.py` has recorded it."""
    if not figure["widget"]:
        return parts.still(figure)
    kinds = [control["kind"] for control in figure["controls"]]
    start, steps = figure["frames"][figure["start"]], []
    if "steps" in kinds:  # paper shows them all, with the other controls as they start
        others = [k for k, kind in enumerate(kinds) if kind != "steps"]
        steps = [f for f in figure["frames"] if all(f["at"][k] == start["at"][k] for k in others)]
    whole = len(figure["frames"]) == math.prod(len(c["texts"]) for c in figure["controls"])
    return parts.widget(figure, start, sorted(steps, key=lambda frame: frame["at"]), whole)


def _self_contained(html: BeautifulSoup) -> BeautifulSoup:
    """Take out what would run or be fetched, and fit the rest for paper and for dark mode."""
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
    for table in html.select("table:not(.nn-caption *)"):  # a caption scrolls, and gets replaced
        wide_tables.fit(table, html)
    _keep_light_ground(html)
    return html


def _keep_light_ground(html: BeautifulSoup) -> None:
    """Give a light background to blocks that have their own colours.

    An author's own colours were chosen for a white page, so in dark mode they keep one.
    """
    styled = any(COLOUR.search(sheet.get_text()) for sheet in html.select("style"))
    for block in html.find_all(recursive=False):
        if block.css.match("style, .widget, .highlight"):
            continue
        if styled or any(map(_has_colour, [block, *block.find_all()])):
            block["class"] = " ".join([*block.get_attribute_list("class"), "light"])
            if _has_colour(block):  # which may let the page show through
                block.wrap(html.new_tag("div", attrs={"class": "light"}))


def _has_colour(tag: Tag) -> bool:
    style = str(tag.get("style", ""))
    own = COLOUR.search(style) and "color: inherit" not in style  # as in a verdict
    return bool(own) or tag.has_attr("bgcolor") or tag.has_attr("color")
