"""A whole lesson as one page: its cells, and its table of contents."""

from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from markupsafe import Markup
from nbformat import NotebookNode

from nncourse.checker import Exercise
from nncourse.course import CourseError, notebooks
from nncourse.course.editions import Edition, Editor, on_a_page
from nncourse.course.execution import run_cells
from nncourse.course.handouts import cells
from nncourse.course.handouts.folders import Listed
from nncourse.course.handouts.layout import parts, templates
from nncourse.course.handouts.prose import HEADING_TAGS, Typesetter
from nncourse.course.roles import notes


@dataclass
class Page(Listed):
    """A notebook that has been run and typeset."""

    body: BeautifulSoup
    cells: list[NotebookNode]  # of the edition that it shows
    printed: dict[int, str]  # the text of the outputs that it shows, by the original cell's index
    remarks: list[str]  # what its author should know about it

    def html(self, pages: list[Listed], live: dict[str, Any] | None = None) -> str:
        """Return the whole file, with links to its neighbours among `pages`.

        `live` is what its script needs in order to check the exercises.
        """
        place = pages.index(self)
        heading, question = (self.body.select_one(part) for part in ("h1", ".question"))
        return templates.get_template("lesson.html").render(
            page=self,
            key=self.key,
            live=live,
            opening=[tag.extract() for tag in (heading, question) if tag],
            sections=[(tag["id"], _without_links(tag)) for tag in self.body.select("h2")],
            previous=pages[place - 1] if place else None,
            next=pages[place + 1] if place + 1 < len(pages) else None,
        )


def bad_formulas(path: Path, notebook: NotebookNode, kind: Edition) -> list[str]:
    """List the formulas that cannot be typeset, without running anything."""
    typesetter, editor = Typesetter(path.parent), Editor(kind, {})
    problems = []
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown" and editor.edit(cell):
            try:
                typesetter.html(on_a_page(cell))
            except CourseError as problem:
                problems.append(str(notebooks.cell_error(path, notebook, index, problem)))
    return problems


async def convert(
    path: Path, notebook: NotebookNode, kind: Edition, exercises: dict[str, Exercise]
) -> Page:
    """Run a notebook, and return its page. The exercises that it defines join `exercises`."""
    typesetter = Typesetter(path.parent)
    body, printed, remarks = BeautifulSoup("", "html.parser"), {}, []
    done = await run_cells(path, notebook, kind, exercises)
    for index, cell in done:
        try:
            html = cells.render(cell, typesetter)
        except CourseError as problem:
            raise notebooks.cell_error(path, notebook, index, problem) from problem
        if cell.get("outputs") and (outputs := html.select(".printed, .result")):
            printed[index] = "\n".join(map(_text_of, outputs))
        body.append(html)
        if notes(cell).get("exercises") == []:
            remarks.append(
                f"Cell {index + 1} checks no known exercise, so it shows only a function's "
                "heading, if it has one. To give it a stub and hints, define it with @exercise."
            )
    if not (heading := body.h1):
        body.insert(0, heading := body.new_tag("h1", string=path.stem))
    question = body.select_one("h1:first-of-type + p:has(> em:only-child)")
    if question and question.em and question.text.strip() == question.em.text:
        question["class"] = "question"
    _name_headings(body)
    _box_exercises(body)
    if kind == "handout":
        _print_answers_last(body)
    asked = "".join(tag.text for tag in body.select(".question", limit=1))
    shown = [cell for _, cell in done]
    name = f"{path.stem}.html"
    return Page(name, heading.text, asked, kind == "key", body, shown, printed, remarks)


def _text_of(output: Tag) -> str:
    """Return the text of an output, with a line for each cell of a table and each block of code."""
    output = copy(output)
    for block in output.select("td, th, pre, p, summary"):
        block.insert_before("\n")
        block.insert_after("\n")
    return output.text


def _without_links(heading: Tag) -> str:
    """Return a heading's HTML for the table of contents, where it is itself a link."""
    heading = copy(heading)
    for link in heading.select("a"):
        link.unwrap()
    return heading.decode_contents()


def _name_headings(body: BeautifulSoup) -> None:
    """Give each heading an id of its own, for links and the table of contents."""
    taken = set()
    for heading in body.select(HEADING_TAGS):
        name = str(heading.get("id") or "-".join(heading.text.split()))
        while name in taken:
            name += "-"
        heading["id"] = name
        taken.add(name)


def _box_exercises(body: BeautifulSoup) -> None:
    """Put a box around each stub, together with the heading and the words that set it."""
    for stub in body.select(".stub"):
        heading = stub.find_previous_sibling(["h1", "h2", "h3", "h4"])
        if heading and heading.text.startswith(("Exercise", "By hand")):
            box = heading.wrap(body.new_tag("section", attrs={"class": "exercise"}))
            while stub.parent is not box and box.next_sibling is not None:
                box.append(box.next_sibling)


def _print_answers_last(body: BeautifulSoup) -> None:
    """Put the answers to questions on a printed sheet of their own, since paper cannot fold."""
    answers = []
    for summary in body.select("details > summary"):
        if summary.text != "Answer" or (fold := summary.parent) is None:
            continue
        fold["class"] = "on-screen"
        question = _question_before(fold)
        answer = "".join(str(part) for part in summary.next_siblings)
        answers.append((Markup(question), Markup(answer)))
    if answers:
        body.append(BeautifulSoup(parts.answers_sheet(answers), "html.parser"))


def _question_before(fold: Tag) -> str:
    """Return all that stands between an answer and the heading or the answer before it."""
    question = ""
    for part in fold.find_previous_siblings():
        if part.name == "details" or part.name in HEADING_TAGS.split(", "):
            break
        question = str(part) + question
    return question
