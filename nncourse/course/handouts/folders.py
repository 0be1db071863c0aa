"""The pages that a folder holds already, and the rule that keeps keys away from students."""

import re
from dataclasses import dataclass
from html import unescape
from pathlib import Path

from nncourse.checker.commands import is_homework
from nncourse.course import CourseError

INDEX, PAPERS, KEY = "index.html", "papers.html", "key.html"
FRONT_PAGES = [INDEX, PAPERS, KEY]  # a folder of handouts or of worksheets has one of these
# How every page of ours begins, and no page of anyone else's. Those of 0.1.0 name no edition.
HEAD = re.compile(
    r'<meta name="generator" content="nncourse">\s*'
    r"<title>(?:Answer key: )?(?P<title>.*?)</title>\s*"
    r'<meta name="description" content="(?P<question>.*?)">\s*'
    r'(?:<meta name="edition" content="(?P<edition>\w+)">)?',
    re.DOTALL,
)


@dataclass
class Listed:
    """A page, as the index and its neighbours speak of it."""

    name: str  # of its file
    title: str
    question: str
    key: bool


def pages_in(folder: Path) -> dict[str, Listed]:
    """Return the pages that earlier builds have left in a folder, by their files' names."""
    heads, any_solution = {}, False
    for path in filter(Path.is_file, folder.glob("*.html")):
        html = path.read_text("utf-8", "replace")
        if head := HEAD.search(html):
            heads[path.name] = head
            any_solution |= '<details class="solution">' in html
    pages = {}
    for name, head in heads.items():
        key = head["edition"] == "key" if head["edition"] else any_solution
        pages[name] = Listed(name, unescape(head["title"]), unescape(head["question"]), key)
    return pages


def refuse_students_folders(folder: Path) -> None:
    """Refuse to put a key in a folder for students.

    Students are given a whole folder, so no key may be anywhere inside theirs.
    """
    for place in [folder, *folder.resolve().parents]:
        ours = place is folder or any((place / name).exists() for name in FRONT_PAGES)
        pages = pages_in(place) if ours else {}
        if is_homework(place) or not all(page.key for page in pages.values()):
            raise CourseError(
                f"{place} is for students, and a key must stay out of it. "
                "Choose another folder with --out."
            )


def refuse_keys(folder: Path) -> None:
    """Refuse to put students' pages in a folder that already holds a key."""
    inside = [page.parent for name in FRONT_PAGES for page in folder.rglob(name)]
    for place in [folder, *inside]:
        if any(page.key for page in pages_in(place).values()):
            raise CourseError(
                f"{place} holds an answer key, which students would get with these pages. "
                "Move it, or choose another folder with --out."
            )
