import contextlib
import json
import shutil
import signal
import subprocess
import sys
import time
from urllib.request import urlopen

import psutil
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell
from tagged_cells import tagged

from nncourse.course import cli
from nncourse.exercises import EXERCISES, my_answers

NAME, EXERCISE = "sigmoid", EXERCISES["sigmoid"]
OWN = """
import numpy as np
from nncourse.exercises import check, exercise, my_answers
from nncourse.exercises import solution as reveal

@exercise(cases=lambda rng: (rng.normal(size=(7, 4)),), hints=["Mind the <axis>."])
def row_means(A):
    "(m, n) -> (m,)"
    return A.mean(axis=1) + 0 * 4711
"""


def handouts(*arguments):
    cli.main(["handouts", *map(str, arguments)])


def read(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def built(tmp_path_factory, write_notebook, small_widget):
    """A teacher's folder, with two notebooks and their handouts in `out`."""
    folder = tmp_path_factory.mktemp("teacher")
    (folder / "marks.txt").write_text("<b>12</b>")
    first = write_notebook(
        folder / "1 Q&A #1.ipynb",
        new_markdown_cell('# 1. `</title>` & "more"\n\n*Why?*\n\n## Same\n\n## Same'),
        new_markdown_cell(
            "[On](2.ipynb#A-part) [Later](3.ipynb#End) [Web](https://example.org/a.ipynb) "
            "[Marks](marks.txt)"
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
        OWN,
        new_markdown_cell("## A part\n\n### Exercise: do it\n\nThe task."),
        tagged("exercise", f'def {NAME}(z):\n    """Doc."""\n    return 4711\n\ncheck({NAME})'),
        new_markdown_cell("Afterwards."),
        tagged("exercise", "row_means = lambda A: A.sum(1) / 4711\ncheck(row_means, 'row_means')"),
        f"print({NAME}(0), row_means(np.eye(2)))",
        f"reveal('row_means'); reveal('{NAME}')",
        f"mine = my_answers()\nprint(mine.owns('{NAME}'), mine.use('{NAME}').__doc__ == 'Mine.')",
        tagged("worked", "print('Worked:', 4711)"),
    )
    answer = f'import numpy as np\ndef {NAME}(z):\n    "Mine."\n    return 1 / (1 + np.exp(-z))'
    answer += f"\ncheck({NAME})"
    write_notebook(folder / "saved.ipynb", tagged("exercise", answer))
    assert my_answers(folder).owns(NAME)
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
    links = [link["href"] for link in page.select(":is(article, nav) a[href]:not([download])")]
    assert links == ["#Same", "#Same-", "2.html#A-part", "https://example.org/a.ipynb", "2.html"]
    assert read(built / "out/2.html").find(id="A-part").name == "h2"
    assert "Later" in page.article.text


def test_a_widget_has_every_frame_and_starts_on_its_defaults(page):
    widget = page.select_one(".widget")
    captions = [frame["caption"] for frame in json.loads(widget.script.string)["frames"]]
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
    assert [pre.text for pre in box.select("pre")] == [EXERCISE.stub.partition("\n\n\n")[0] + "\n"]
    hints = [hint.text for hint in box.select("details:not([open]) p")]
    assert hints == [hint.replace("`", "") for hint in EXERCISE.hints]


def test_a_linked_file_travels_inside_the_page(page):
    with urlopen(page.select_one("[download='marks.txt']")["href"]) as file:
        assert file.read() == b"<b>12</b>"


def test_a_link_wakes_when_its_page_is_built(out, write_notebook, capsys):
    links = "[a](4.ipynb) [b](lost.csv) [c](../outside.txt) [d](#Nowhere)"
    handouts(write_notebook(out.parent / "3.ipynb", new_markdown_cell(links)), "--out", out)
    assert read(out / "1 Q&A #1.html").find("a", string="Later")["href"] == "3.html#End"
    said = capsys.readouterr().out
    for part in ("4.ipynb will work once", "no such file", "leads out of", "link to #Nowhere"):
        assert part in said


def test_no_answer_reaches_a_students_page(built):
    page = read(built / "out/2.html")
    assert "4711" not in page.text
    assert "np.exp(-z)" not in page.text
    stub = page.select(".stub")[1]
    assert stub.pre.text == 'def row_means(A):\n    """(m, n) -> (m,)"""\n    ...  # your turn\n'
    assert stub.details.p.text == "Mind the <axis>."
    assert [printed.text for printed in page.select(".printed")] == [
        "None None",
        "False False",
    ]
    assert "Answer key" not in page.text


def test_a_teachers_own_exercise_is_kept_secret_under_any_name(tmp_path, write_notebook):
    path = write_notebook(tmp_path / "a.ipynb", OWN, "def f(A):\n    return A.sum(1) / A.shape[1]")
    with pytest.raises(SystemExit, match="cell 2 .* passes row_means"):
        handouts(path, "--out", tmp_path / "out")
    assert list((tmp_path / "out").iterdir()) == []


def test_one_page_can_be_rebuilt_and_the_rest_stay(out, write_notebook):
    (out / "notes.html").write_text("<title>Mine</title>")
    before = contents(out)
    handouts(write_notebook(out.parent / "2.ipynb", new_markdown_cell("Anew.")), "--out", out)
    page = read(out / "2.html")
    assert page.article.text.strip() == "Anew."
    assert page.select_one("[rel=prev]")["href"] == "1%20Q%26A%20%231.html"
    assert contents(out) | {"2.html": before["2.html"]} == before


@pytest.fixture(scope="module")
def key(built):
    with contextlib.chdir(built):
        handouts("2.ipynb", "--solutions")
    return built / "handouts-key"


def test_a_key_has_the_answers_folded_and_says_what_it_is(key):
    page = read(key / "2.html")
    stock, own = (pre.text.strip() for pre in page.select(".solution:not([open]) pre"))
    assert stock == EXERCISE.solution.strip()
    assert own.endswith("return A.mean(axis=1) + 0 * 4711")
    assert page.select_one("details:not([open]) .printed").text == "Worked: 4711"
    for each in map(read, key.iterdir()):
        assert each.title.text.startswith("Answer key: ")
        assert each.body.find().text.startswith("Answer key.")


def test_keys_and_students_pages_never_share_a_folder(built, out, key, tmp_path):
    shutil.copytree(key, tmp_path / "site/key")
    (tmp_path / "homework").mkdir()
    (tmp_path / "homework/assignment.npz").touch()
    old = shutil.copytree(key, tmp_path / "old")  # as 0.1.0 wrote a key
    for path in old.iterdir():
        path.write_bytes(path.read_bytes().replace(b'<meta name="edition" content="key">', b""))
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    for folder in ("out", "out/key", "homework"):
        with pytest.raises(SystemExit, match="is for students"):
            handouts(built / "2.ipynb", "--solutions", "--out", tmp_path / folder)
    for folder in ("site/key", "site", "old"):
        with pytest.raises(SystemExit, match="holds an answer key"):
            handouts(built / "2.ipynb", "--out", tmp_path / folder)
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_homework_is_refused_a_folder_that_holds_a_key(out, key, tmp_path, write_notebook):
    quiz = str(write_notebook(tmp_path / "quiz.ipynb", tagged("exercise", f"check({NAME})")))
    shutil.copytree(key, tmp_path / "week5/key")
    for folder in ("week5", "week5/key"):
        with pytest.raises(SystemExit, match="holds an answer key"):
            cli.main(["assign", quiz, "--out", str(tmp_path / folder)])
    assert not list(tmp_path.rglob("assignment.npz"))
    cli.main(["assign", quiz, "--out", str(out)])  # students' own pages may go with it


def test_every_bad_formula_is_reported_before_anything_runs(tmp_path, write_notebook):
    first = write_notebook(tmp_path / "a.ipynb", "open('ran', 'w')", new_markdown_cell(r"$\bad$"))
    second = write_notebook(tmp_path / "b.ipynb", new_markdown_cell(r"$\worse$"))
    with pytest.raises(SystemExit, match=r"a\.ipynb, cell 2 .*\nb\.ipynb, cell 1 .*worse"):
        handouts(first, second, "--out", tmp_path / "out")
    assert sorted(tmp_path.iterdir()) == [first, second]


@pytest.mark.slow
def test_ctrl_c_stops_the_kernel_and_prints_one_line(tmp_path, write_notebook):
    cell = "import os, time\nopen('draft', 'w').write(str(os.getpid()))\nos.rename('draft', 'pid')"
    write_notebook(tmp_path / "a.ipynb", f"{cell}\ntime.sleep(600)")
    start = (  # a background job would ignore the signal
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from nncourse.course.cli import main; main(['handouts', 'a.ipynb'])"
    )
    with subprocess.Popen(
        [sys.executable, "-c", start], cwd=tmp_path, stderr=subprocess.PIPE
    ) as build:
        while not (tmp_path / "pid").exists() and build.poll() is None:
            time.sleep(0.05)
        build.send_signal(signal.SIGINT)
        assert build.stderr.read() == b"nncourse: interrupted.\n"
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
    assert list((tmp_path / "handouts").iterdir()) == []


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
