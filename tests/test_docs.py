"""The manual agrees with the package and the lessons."""

import doctest
import re

import nbformat
import pytest

import nncourse as nc
from nncourse import plots, widgets
from nncourse.support.paths import NOTEBOOKS, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def headings(markdown):
    return re.findall(r"^#+ (.*)", markdown, re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```pycon" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_the_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried and not failed


def test_the_manual_has_every_public_name():
    named = set(re.findall(r"`(?:\w+\.)?(\w+)[(`]", "".join(p.read_text("utf-8") for p in PAGES)))
    assert {*nc.__all__, *plots.__all__, *widgets.__all__} - named == set()


def test_the_syllabus_names_real_sections():
    syllabus = (ROOT / "docs/syllabus.md").read_text("utf-8")
    rows = re.findall(r"\| (\d\d) \| (.*) \|$", syllabus, re.MULTILINE)
    assert rows
    for number, section in rows:
        cells = nbformat.read(next(NOTEBOOKS.glob(f"{number}_*.ipynb")), 4).cells
        assert section in headings("\n".join(cell.source for cell in cells))


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_no_link_is_broken(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path
        assert target.exists()
        if anchor:
            titles = headings(target.read_text("utf-8"))
            assert anchor in [title.lower().replace(" ", "-") for title in titles]
