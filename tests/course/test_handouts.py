import json
import shutil

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell

from nncourse.course import cli
from nncourse.exercises import EXERCISES

NAME, EXERCISE = next(iter(EXERCISES.items()))


def handouts(*arguments):
    cli.main(["handouts", *map(str, arguments)])


def read(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def tagged(tag, source):
    return new_code_cell(source, metadata={"tags": [tag]})


@pytest.fixture(scope="module")
def built(tmp_path_factory, write_notebook, small_widget):
    """A teacher's folder, with two notebooks and their handouts in `out`."""
    folder = tmp_path_factory.mktemp("teacher")
    (folder / "marks.txt").write_text("<b>12</b>")
    first = write_notebook(
        folder / "1 Q&A #1.ipynb",
        new_markdown_cell('# 1. `</title>` & "more"\n\n*Why?*\n\n## Same\n\n## Same'),
        new_markdown_cell(
            "[On](2.ipynb#A-part) [Gone](3.ipynb) [Web](https://example.org/a.ipynb)"
        ),
        small_widget,
        "widget()",
        tagged("notebook-only", "marks = open('marks.txt').read()\nprint('for the notebook')"),
        "print(marks)",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
        "import ipywidgets\nipywidgets.VBox([ipywidgets.IntSlider()])",
        tagged("raises-exception", "1 / 0"),
    )
    second = write_notebook(
        folder / "2.ipynb",
        "from nncourse.exercises import check",
        new_markdown_cell("## A part\n\n### Exercise: do it\n\nThe task."),
        tagged("exercise", f'def {NAME}(z):\n    """Doc."""\n    return 4711\n\ncheck({NAME})'),
        new_markdown_cell("Afterwards."),
    )
    handouts(first, second, "--out", folder / "out")
    return folder


@pytest.fixture
def page(built):
    return read(built / "out/1 Q&A #1.html")


@pytest.fixture
def out(built, tmp_path):
    return shutil.copytree(built / "out", tmp_path / "out")


def test_titles_and_printed_text_stay_text(built, page):
    assert page.title.text == page.h1.text == '1. </title> & "more"'
    assert page.select_one(".printed").text == "<b>12</b>"
    entries = read(built / "out/index.html").select(".lessons li")
    assert [entry.text.strip() for entry in entries] == ['1. </title> & "more" Why?', "2"]
    assert entries[0].a["href"] == "1%20Q%26A%20%231.html"


def test_links_lead_to_pages_that_exist(built, page):
    links = [link["href"] for link in page.select("article a, .contents a, .turn a")]
    assert links == ["#Same", "#Same-", "2.html#A-part", "https://example.org/a.ipynb", "2.html"]
    assert read(built / "out/2.html").find(id="A-part").name == "h2"
    assert "Gone" in page.article.text


def test_a_widget_has_every_frame_and_starts_on_its_defaults(page):
    widget = page.select_one(".widget")
    captions = [caption for _, caption in json.loads(widget.script.string)]
    assert captions == [f"<p>{a} {b} 8</p>" for a in (1, 2, 4) for b in "xy"]
    assert widget.select_one(".nn-caption").text == "2 y 8"
    assert [tag["aria-label"] for tag in widget.select("input, select")] == ["First", "<Second>"]
    assert "Third = 8." in widget.select_one(".note").text


def test_a_teachers_own_outputs(page):
    assert [image["alt"] for image in page.select("img")] == [
        "A blank.",
        "The figure that the code above draws.",
    ]
    assert "needs Python" in page.select_one("article > .note").text
    assert "children=" not in page.text
    assert "ZeroDivisionError: division by zero" in page.text
    assert "for the notebook" not in page.text


def test_an_exercise_has_hints_but_no_answer_or_verdict(built):
    box = read(built / "out/2.html").select_one(".exercise")
    assert "The task." in box.text
    assert "Afterwards" not in box.text
    assert [pre.text for pre in box.select("pre")] == [
        f'def {NAME}(z):\n    """Doc."""\n    ...  # your turn\n'
    ]
    hints = [hint.text for hint in box.select("details:not([open]) p")]
    assert hints == [hint.replace("`", "") for hint in EXERCISE.hints]


def test_one_page_can_be_rebuilt_with_solutions_and_the_rest_stay(built, out):
    (out / "notes.html").write_text("<title>Mine</title>")
    before = contents(out)
    handouts(built / "2.ipynb", "--solutions", "--out", out)
    page = read(out / "2.html")
    assert page.select_one(".solution pre").text.strip() == EXERCISE.solution.strip()
    assert page.select_one("[rel=prev]")["href"] == "1%20Q%26A%20%231.html"
    assert contents(out) | {"2.html": before["2.html"]} == before


@pytest.mark.parametrize(
    ("cell", "problem"),
    [("widget(fails_at=4)", "no such a"), (new_markdown_cell(r"$\thetta$"), "Cannot typeset")],
)
def test_an_error_leaves_earlier_handouts_whole(out, write_notebook, small_widget, cell, problem):
    before = contents(out)
    good = write_notebook(out.parent / "2.ipynb", "1")
    bad = write_notebook(out.parent / "3.ipynb", small_widget, cell)
    with pytest.raises(SystemExit, match=rf"3\.ipynb, cell 2 .*{problem}"):
        handouts(good, bad, "--out", out)
    assert contents(out) == before


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("lost.ipynb", "lost.ipynb"),
        ("site", "is a folder"),
        ("a.ipynb site/a.ipynb", "both become a.html"),
        ("index.ipynb", "both become index.html"),
        ("a.ipynb --out a.ipynb", "is a file"),
        ("a.ipynb --out site", "index.html is not a handout"),
    ],
)
def test_bad_arguments_lose_nothing(tmp_path, monkeypatch, write_notebook, typed, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("My home page")
    for name in ("a", "site/a", "index"):
        write_notebook(tmp_path / f"{name}.ipynb", "1")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(SystemExit, match=message):
        handouts(*typed.split())
    assert sorted(tmp_path.rglob("*")) == before
    assert (tmp_path / "site/index.html").read_text() == "My home page"
