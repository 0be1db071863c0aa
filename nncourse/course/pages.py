"""A whole lesson as one page: its cells, its table of contents and its links."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup

from nncourse.course import CourseError, cells, notebooks
from nncourse.course.execution import run
from nncourse.course.layout import templates
from nncourse.course.prose import Prose


@dataclass
class Page:
    name: str  # of its file
    title: str
    question: str
    body: BeautifulSoup | None = None  # None for a page from an earlier build

    def html(self, pages: list["Page"]) -> str:
        assert self.body is not None
        _redirect_links(self.body, {page.name for page in pages})
        place = pages.index(self)
        heading, question = (self.body.select_one(part) for part in ("h1", ".question"))
        return templates.get_template("lesson.html").render(
            page=self,
            opening=[tag.extract() for tag in (heading, question) if tag],
            sections=[(tag["id"], tag.text) for tag in self.body.select("h2")],
            previous=pages[place - 1] if place else None,
            next=pages[place + 1] if place + 1 < len(pages) else None,
        )


def convert(path: Path, solutions: bool) -> Page:
    notebook, prose = run(path, "key" if solutions else "handout"), Prose(path.parent)
    body = BeautifulSoup("", "html.parser")
    for index, cell in enumerate(notebook.cells):
        try:
            body.append(cells.render(cell, prose, solutions))
        except CourseError as problem:
            raise notebooks.cell_error(path, notebook, index, problem) from problem
    if not (heading := body.h1):
        body.insert(0, heading := body.new_tag("h1", string=path.stem))
    question = body.select_one("h1:first-of-type + p:has(> em:only-child)")
    if question and question.em and question.text.strip() == question.em.text:
        question["class"] = "question"
    _name_headings(body)
    _box_exercises(body)
    asked = "".join(tag.text for tag in body.select(".question", limit=1))
    return Page(f"{path.stem}.html", heading.text, asked, body)


def _name_headings(body: BeautifulSoup) -> None:
    """As Jupyter does, so that a link to a section works in both."""
    taken = set()
    for heading in body.select("h1, h2, h3, h4, h5, h6"):
        name = re.sub(r"\s", "-", heading.text)
        while name in taken:
            name += "-"
        heading["id"] = name
        taken.add(name)


def _box_exercises(body: BeautifulSoup) -> None:
    for stub in body.select(".stub"):
        heading = stub.find_previous_sibling(["h1", "h2", "h3", "h4"])
        if heading and heading.text.startswith("Exercise"):
            box = heading.wrap(body.new_tag("section", attrs={"class": "exercise"}))
            while stub.parent is not box and box.next_sibling is not None:
                box.append(box.next_sibling)


def _redirect_links(body: BeautifulSoup, names: Collection[str]) -> None:
    """A link to a notebook leads to its page. One to any other local file becomes plain text."""
    for link in body.select("a[href]:not([href^='#'])"):
        if re.match("https?:|mailto:", address := str(link["href"])):
            continue
        target = urlsplit(address)
        name = PurePosixPath(unquote(target.path)).name.removesuffix(".ipynb") + ".html"
        if name in names:
            link["href"] = quote(name) + (f"#{target.fragment}" if target.fragment else "")
        else:
            link.unwrap()
