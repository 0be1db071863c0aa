"""A notebook's links, as they must be in a page that stands alone."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from bs4 import BeautifulSoup

from nncourse.course.handouts.prose import data_address

LARGEST_FILE = 20_000_000  # bytes
WAITING = re.compile(r'<a data-later="(([^"#]*)[^"]*)"')  # a link to a page that is yet to come


def redirect(body: BeautifulSoup, folder: Path, pages: Collection[str]) -> Iterator[str]:
    """Point each link to a notebook at its page, and carry any other file along.

    Yield the links that lead nowhere.
    """
    anchors = {"", *(tag["id"] for tag in body.select("[id]"))}
    for link in body.select("a[href]"):
        if re.match("(?i)https?:|mailto:", address := str(link["href"])):
            continue
        name, mark, section = address.partition("#")
        path = folder / unquote(name)
        page = PurePosixPath(unquote(name)).name.removesuffix(".ipynb") + ".html"
        target = quote(page) + mark + section
        if not name:
            if unquote(section) not in anchors:
                yield f"No heading matches the link to {unquote(address)}."
        elif name.endswith(".ipynb") and page in pages:
            link["href"] = target
        elif name.endswith(".ipynb"):
            link.attrs = {"data-later": target}
            yield f"The link to {path.name} will work once that is built into the same folder."
        elif problem := why_not_carried(path, folder):
            link.unwrap()
            yield f"The link to {unquote(name)} is plain text, as {problem}."
        else:
            link.attrs = {"href": data_address(path), "download": path.name}


def why_not_carried(path: Path, folder: Path) -> str:
    """Say why a page cannot carry a file inside it, or return "" if it can."""
    if not path.resolve().is_relative_to(folder.resolve()):
        return "it leads out of the notebook's folder"
    if not path.is_file():
        return "there is no such file"
    if path.stat().st_size > LARGEST_FILE:
        return f"a page carries no file over {LARGEST_FILE // 10**6} MB"
    return ""


def connect(html: str, pages: Collection[str]) -> str:
    """Return an earlier page, with its links to those pages that now exist."""
    return WAITING.sub(lambda m: f'<a href="{m[1]}"' if unquote(m[2]) in pages else m[0], html)
