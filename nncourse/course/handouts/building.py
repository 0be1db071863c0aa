"""`nncourse handouts`: a folder of pages that need neither Python nor a network."""

import asyncio
import os
import re
import time
from html import unescape
from pathlib import Path

import psutil
from nbformat import NotebookNode

from nncourse.checker import EXERCISES, Exercise
from nncourse.checker.commands import is_homework
from nncourse.course import CourseError, notebooks
from nncourse.course.editions import Edition, Editor
from nncourse.course.execution import complete
from nncourse.course.giveaways import refuse_giveaways
from nncourse.course.handouts import links
from nncourse.course.handouts.layout import templates
from nncourse.course.handouts.live import runtime
from nncourse.course.handouts.live.tasks import page_data
from nncourse.course.handouts.pages import Page, bad_formulas, convert
from nncourse.support.files import write_atomically

INDEX, PAPERS, KEY = "index.html", "papers.html", "key.html"
FRONT_PAGES = [INDEX, PAPERS, KEY]  # a folder of handouts or of worksheets has one of these
MEMORY_EACH = 10**9  # bytes to allow for each notebook that runs
MOST_AT_ONCE = 4  # a container may have far less than the machine reports
# How every page of ours begins, and no page of anyone else's. Those of 0.1.0 name no edition.
HEAD = re.compile(
    r'<meta name="generator" content="nncourse">\s*<title>(?:Answer key: )?(.*?)</title>\s*'
    r'<meta name="description" content="(.*?)">\s*(?:<meta name="edition" content="(\w+)">)?',
    re.DOTALL,
)


def build(
    paths: list[Path], folder: Path | None = None, solutions: bool = False, live: bool = False
) -> None:
    """Write the notebooks' pages into `folder`.

    Nothing is written until every notebook has run. The index keeps earlier pages too.

    With `live`, the pages check their exercises, and share a copy of Python for that.
    """
    paths = paths or notebooks.lessons()
    folder = folder or Path("handouts-key" if solutions else "handouts")
    kind: Edition = "key" if solutions else "handout"
    earlier = _pages_in(folder)
    _check_names(paths, folder, earlier)
    originals = {path: notebooks.read(path) for path in paths}
    if solutions:
        refuse_students_folders(folder)
    else:
        refuse_keys(folder)
        refuse_giveaways(originals, EXERCISES)
    if problems := [p for path in paths for p in bad_formulas(path, originals[path], kind)]:
        raise CourseError("\n".join(problems))
    python = runtime.runtime_files() if live else {}
    notebooks.make_folder(folder)
    exercises = dict(EXERCISES)
    converted = complete(_convert_all(originals, kind, exercises))
    if exercises != EXERCISES and not solutions:  # a teacher's own are known only now
        refuse_giveaways(originals, exercises)
    known = earlier | {page.name: page for page, _ in converted.values()}
    pages = [known[name] for name in sorted(known, key=notebooks.course_order) if name != INDEX]
    files = {INDEX: templates.get_template(INDEX).render(pages=pages, key=solutions, checks=live)}
    for path in paths:
        page, remarks = converted[path]
        assert page.body is not None
        for line in Editor(kind, exercises).report(originals[path]):
            print(f"{path.name}, {line}.")
        for remark in dict.fromkeys([*remarks, *links.redirect(page.body, path.parent, known)]):
            print(f"{path.name}: {remark}")
        data = page_data(page, exercises, python[runtime.SCRIPT]) if live else None
        for cell in data["cells"] if data else []:
            if cell.get("obstacle") and cell["names"]:
                print(f"{path.name}, {', '.join(cell['names'])}: {cell['obstacle']}")
        files[page.name] = page.html(pages, data)
    for name in earlier.keys() - files.keys():
        html = (folder / name).read_text("utf-8", "replace")
        if (connected := links.connect(html, known)) != html:
            files[name] = connected
    for name, content in python.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)
    for name, html in reversed(files.items()):
        write_atomically(folder / name, html.encode())
    print(f"Done. Open {(folder / INDEX).resolve()}")


async def _convert_all(
    originals: dict[Path, NotebookNode], kind: Edition, exercises: dict[str, Exercise]
) -> dict[Path, tuple[Page, list[str]]]:
    """The lessons run side by side. Other notebooks run in order: one may read another's files."""
    at_once = min(
        os.cpu_count() or 1, psutil.virtual_memory().available // MEMORY_EACH, MOST_AT_ONCE
    )
    room = asyncio.Semaphore(max(at_once, 1))
    paths, converted = list(originals), {}

    async def in_order(series: list[Path]) -> None:
        async with room:
            for path in series:
                started = time.monotonic()
                converted[path] = await convert(path, originals[path], kind, exercises)
                seconds = time.monotonic() - started
                print(f"[{len(converted)}/{len(paths)}] {path.name} ({seconds:.0f} s)", flush=True)

    print(f"Running {paths[0].name if len(paths) == 1 else f'{len(paths)} notebooks'}.", flush=True)
    lessons = {path.name for path in notebooks.lessons()}
    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(in_order([path for path in paths if path.name not in lessons]))
            for path in reversed(paths):  # the long ones come late, and should start early
                if path.name in lessons:
                    group.create_task(in_order([path]))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return converted


def _pages_in(folder: Path) -> dict[str, Page]:
    heads, solved = {}, False
    for path in filter(Path.is_file, folder.glob("*.html")):
        html = path.read_text("utf-8", "replace")
        if head := HEAD.search(html):
            heads[path.name] = head
            solved |= '<details class="solution">' in html
    pages = {}
    for name, head in heads.items():
        key = head[3] == "key" if head[3] else solved
        pages[name] = Page(name, unescape(head[1]), unescape(head[2]), key)
    return pages


def _check_names(paths: list[Path], folder: Path, earlier: dict[str, Page]) -> None:
    sources = {INDEX: "the list of lessons"}
    for path in paths:
        name = f"{path.stem}.html"
        if (other := sources.get(name.casefold())) is not None:
            raise CourseError(f"{path} and {other} would both become {name}. Rename one.")
        sources[name.casefold()] = str(path)
    for name in [INDEX, *(f"{path.stem}.html" for path in paths)]:
        if (folder / name).exists() and name not in earlier:
            raise CourseError(
                f"{folder / name} is not a handout, and would be overwritten. "
                "Move it, or choose another folder with --out."
            )


def refuse_students_folders(folder: Path) -> None:
    """Refuse to put a key in a folder for students.

    Students are given a whole folder, so no key may be anywhere inside theirs.
    """
    for place in [folder, *folder.resolve().parents]:
        ours = place is folder or any((place / name).exists() for name in FRONT_PAGES)
        pages = _pages_in(place) if ours else {}
        if is_homework(place) or not all(page.key for page in pages.values()):
            raise CourseError(
                f"{place} is for students, and a key must stay out of it. "
                "Choose another folder with --out."
            )


def refuse_keys(folder: Path) -> None:
    """Refuse to put students' pages in a folder that already holds a key."""
    inside = [page.parent for name in FRONT_PAGES for page in folder.rglob(name)]
    for place in [folder, *inside]:
        if any(page.key for page in _pages_in(place).values()):
            raise CourseError(
                f"{place} holds an answer key, which students would get with these pages. "
                "Move it, or choose another folder with --out."
            )
