"""`nncourse handouts`: a folder of pages that need neither Python nor a network."""

import re
import time
from html import unescape
from pathlib import Path

from nncourse.course import CourseError, notebooks
from nncourse.course.layout import templates
from nncourse.course.pages import Page, convert
from nncourse.support.files import write_atomically

INDEX = "index.html"
# How every page of ours begins, and no page of anyone else's.
HEAD = re.compile(
    r'<meta name="generator" content="nncourse">\s*<title>(.*?)</title>\s*'
    r'<meta name="description" content="(.*?)">',
    re.DOTALL,
)


def build(paths: list[Path], folder: Path, solutions: bool = False) -> None:
    """Nothing is written until every notebook has run. The index keeps earlier pages too."""
    paths = paths or notebooks.lessons()
    earlier = _earlier_pages(folder)
    _check(paths, folder, earlier)
    notebooks.make_folder(folder)
    new = {}
    for number, path in enumerate(paths, 1):
        print(f"[{number}/{len(paths)}] {path.name}", end=" ", flush=True)
        started = time.monotonic()
        try:
            page = convert(path, solutions)
        finally:
            print(f"({time.monotonic() - started:.0f} s)", flush=True)
        new[page.name] = page
    pages = [page for name, page in sorted((earlier | new).items()) if name != INDEX]
    files = {name: page.html(pages) for name, page in new.items()}
    files[INDEX] = templates.get_template(INDEX).render(pages=pages)
    for name, html in files.items():
        write_atomically(folder / name, html.encode())
    print(f"Done. Open {(folder / INDEX).resolve()}")


def _earlier_pages(folder: Path) -> dict[str, Page]:
    return {
        path.name: Page(path.name, unescape(head[1]), unescape(head[2]))
        for path in folder.glob("*.html")
        if path.is_file() and (head := HEAD.search(path.read_text("utf-8", "replace")))
    }


def _check(paths: list[Path], folder: Path, earlier: dict[str, Page]) -> None:
    """What can be known before the minutes that the notebooks take to run."""
    sources = {INDEX: "the list of lessons"}
    for path in paths:
        notebooks.read(path)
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
