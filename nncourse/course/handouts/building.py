"""`nncourse handouts`: a folder of pages that need neither Python nor a network."""

import asyncio
import os
import time
from pathlib import Path

import psutil
from nbformat import NotebookNode

from nncourse.checker import EXERCISES, Exercise
from nncourse.course import CourseError, notebooks
from nncourse.course.editions import Edition, Editor
from nncourse.course.execution import complete
from nncourse.course.giveaways import refuse_giveaways
from nncourse.course.handouts import links
from nncourse.course.handouts.folders import (
    INDEX,
    Listed,
    pages_in,
    refuse_keys,
    refuse_students_folders,
)
from nncourse.course.handouts.layout import templates
from nncourse.course.handouts.live import runtime
from nncourse.course.handouts.live.tasks import page_data
from nncourse.course.handouts.pages import Page, bad_formulas, convert
from nncourse.course.handouts.printed import refuse_printed_answers
from nncourse.support.files import write_atomically

MEMORY_EACH = 10**9  # bytes to allow for each notebook that runs
MOST_AT_ONCE = 4  # a container may have far less than the machine reports


def build(
    paths: list[Path], folder: Path | None = None, solutions: bool = False, live: bool = False
) -> None:
    """Run the notebooks, and write their pages into `folder`, with an index of all that it holds.

    Nothing is written until every notebook has run. With `solutions` the pages are a key. With
    `live` they check their exercises, and share a copy of Python for that.
    """
    paths = paths or notebooks.lessons()
    folder = folder or Path("handouts-key" if solutions else "handouts")
    kind: Edition = "key" if solutions else "handout"
    earlier = pages_in(folder)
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
    pages = complete(_convert_all(originals, kind, exercises))
    if not solutions:
        if exercises != EXERCISES:  # a teacher's own are known only now
            refuse_giveaways(originals, exercises)
        printed = {path: page.printed for path, page in pages.items()}
        refuse_printed_answers(originals, printed, exercises)

    known = earlier | {page.name: page for page in pages.values()}
    listed = [known[name] for name in sorted(known, key=notebooks.course_order) if name != INDEX]
    files = {}
    for path in paths:
        page = pages[path]
        page.remarks += links.redirect(page.body, path.parent, known)
        data = page_data(page, path.parent, exercises, python[runtime.SCRIPT]) if live else None
        files[page.name] = page.html(listed, data)
        for line in Editor(kind, exercises).report(originals[path]):
            print(f"{path.name}, {line}.")
        for remark in dict.fromkeys(page.remarks):
            print(f"{path.name}: {remark}")
    for name in earlier.keys() - files.keys():
        html = (folder / name).read_text("utf-8", "replace")
        if (connected := links.connect(html, known)) != html:
            files[name] = connected
    # The index is written last, so that it never lists a page that is not there.
    files[INDEX] = templates.get_template(INDEX).render(pages=listed, key=solutions, checks=live)
    for name, content in python.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)
    for name, html in files.items():
        write_atomically(folder / name, html.encode())
    print(f"Done. Open {(folder / INDEX).resolve()}")


async def _convert_all(
    originals: dict[Path, NotebookNode], kind: Edition, exercises: dict[str, Exercise]
) -> dict[Path, Page]:
    """Run the notebooks, and return their pages. Their own exercises are added to `exercises`.

    The lessons run side by side. Other notebooks run in order, since one may read another's files.
    """
    fit_in_memory = psutil.virtual_memory().available // MEMORY_EACH
    at_once = min(os.cpu_count() or 1, fit_in_memory, MOST_AT_ONCE)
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


def _check_names(paths: list[Path], folder: Path, earlier: dict[str, Listed]) -> None:
    """Stop if two pages would have one name, or a page would replace a file that is not ours."""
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
