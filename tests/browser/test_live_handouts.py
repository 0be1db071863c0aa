"""`nncourse handouts --live`. The first run fetches the runtime, and all the rest is offline."""

import csv
import json
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import chromium, engines
from browser.live_pages import FAULT, RIGHT, WRONG, check, downloaded, typed
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from nncourse import exercises
from nncourse.checker.commands import CHECKED
from nncourse.course import cli, notebooks
from nncourse.course.editions import Editor
from nncourse.course.handouts import pages
from nncourse.course.handouts.building import build
from nncourse.course.marking.mark import mark
from nncourse.exercises import EXERCISES, my_answers

pytestmark = pytest.mark.slow
LESSON = next(path for path in notebooks.lessons() if path.name.startswith("06"))
SIGMOID = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"
OWN = """
from nncourse.exercises import exercise

@exercise(
    cases=lambda rng: (rng.normal(size=(7, 4)),),
    mistakes={"You average down the columns.": lambda A: A.mean(axis=0)},
)
def row_means(A):
    return A.mean(axis=1) + 0 * 47114711

@exercise(cases=lambda rng: (1.0,), judge=lambda arrays, x: [])
def anything(x):
    return x
"""


def task(name):
    return new_code_cell(f"check({name})", metadata={"tags": ["exercise"]})


async def without_running(path, notebook, kind, exercises):
    editor = Editor(kind, exercises)
    return [(i, new) for i, cell in enumerate(notebook.cells) for new in editor.edit(cell)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, write_notebook):
    """Lesson 06, a quiz, two written questions, and the code of all the lessons as one page."""
    folder = tmp_path_factory.mktemp("live") / "mon café"
    names = ["sigmoid", "sigmoid_gradient", "one_vs_all", "row_means", "anything"]
    quiz = write_notebook(
        folder.parent / "quiz.ipynb", "import numpy as np", OWN, *map(task, names)
    )
    cli.main(["handouts", "--live", str(quiz), "--out", str(folder)])
    cells = [cell for path in notebooks.lessons() for cell in notebooks.read(path).cells]
    code = [new_code_cell(c.source, metadata=c.metadata) for c in cells if c.cell_type == "code"]
    asked = [new_markdown_cell(text, metadata={"tags": ["written"]}) for text in ("Why?", "How?")]
    words = write_notebook(folder.parent / "words.ipynb", *asked, "import numpy as np")
    everything = write_notebook(folder.parent / "all.ipynb", *code)
    with pytest.MonkeyPatch.context() as patch:  # the lessons' outputs are tested elsewhere
        patch.setattr(pages, "run_cells", without_running)
        build([LESSON, everything, words], folder, live=True)
    return folder


@pytest.fixture
def tab(folder, browser):
    with chromium.new_page(browser, offline=True) as page:
        yield engines.Tab(page)


@pytest.fixture(params=["tab", "firefox", "webkit"])
def window(folder, request):
    driver = request.getfixturevalue(request.param)
    return driver if request.param == "tab" else engines.Window(driver)


def words(html):
    return BeautifulSoup(html, "html.parser").text


def test_a_wrong_backprop_is_mended_kept_and_marked(window, folder, tmp_path):
    window.open(page := folder / f"{LESSON.stem}.html")
    (module := tmp_path / "answer.py").write_text(
        f"{WRONG}import numpy as np\nfrom nncourse import sigmoid"
    )
    exec(compile(module.read_text(), module, "exec"), namespace := {})
    in_a_notebook = exercises.check(namespace["backprop"])
    assert FAULT in in_a_notebook.message
    assert check(window, "backprop", WRONG) == words(in_a_notebook._repr_html_())
    last_hint = window.evaluate("document.querySelector('.repair p').textContent")
    assert last_hint == in_a_notebook.repair.replace("`", "")
    assert check(window, "backprop", RIGHT).startswith("Passed.")
    window.open(page)
    assert typed(window, "backprop") == RIGHT

    (work := tmp_path / "in/ada").mkdir(parents=True)
    (work / LESSON.name).write_text(downloaded(window), "utf-8")
    CHECKED.clear()
    assert my_answers(work).owns("backprop")
    homework, marks = str(tmp_path / "homework"), tmp_path / "marks"
    cli.main(["assign", str(LESSON), "--out", homework])
    cli.main(["mark", str(work.parent), "--assignment", homework, "--out", str(marks)])
    with open(marks / "marks.csv", encoding="utf-8-sig") as sheet:
        (row,) = csv.DictReader(sheet)
    assert (float(row["backprop"]), float(row["total"])) == (1, 1)


def test_every_worked_answer_that_needs_only_numpy_passes(window, folder):
    window.open(folder / "all.html")
    cells = json.loads(window.evaluate("document.getElementById('live-lesson').textContent"))[
        "cells"
    ]
    tasks = {cell["names"][0]: cell["obstacle"] for cell in cells if "names" in cell}
    assert [name for name in tasks if tasks[name]] == ["one_vs_all"] and len(tasks) > 45
    verdicts = {n: check(window, n, EXERCISES[n].solution) for n in tasks if not tasks[n]}
    assert {name: text for name, text in verdicts.items() if "Passed." not in text} == {}


def test_a_teachers_page_survives_whatever_is_typed(tab, folder):
    tab.open(folder / "quiz.html")
    stubs = tab.page.locator(".stub")
    assert "needs SciPy" in stubs.nth(2).inner_text()
    assert "needs the notebook" in stubs.nth(4).inner_text()
    assert tab.page.locator("textarea").count() == 3
    assert "47114711" not in (folder / "quiz.html").read_text("utf-8")

    means = "def row_means(A):\n    return A.mean(axis={})"
    assert "You average down the columns." in check(tab, "row_means", means.format(0))
    assert tab.page.locator(".repair").count() == 0
    assert check(tab, "row_means", means.format(1)).startswith("Passed.")
    for answer, said in [
        ("def sigmoid(z)\n    return z", "line 1: def sigmoid(z)"),
        ("def squash(z):\n    return z", "Begin with def sigmoid(z):"),
        ("import scipy", "Any other needs the notebook"),
        ("print('<img src=x>')\n1 / 0", "<img src=x>"),
        ("def sigmoid(z):\n    return sigmoid(z)", "calls itself without end"),
        ("def sigmoid(z):\n    while True:\n        z = -z", "line 2: while True:"),
    ]:
        assert said in check(tab, "sigmoid", answer)

    # The course's sigmoid stands in until theirs passes, and only theirs takes a second argument.
    slope = "def sigmoid_gradient(z):\n    return sigmoid(z) * sigmoid({})"
    assert check(tab, "sigmoid_gradient", slope.format("-z")).startswith("Passed.")
    assert check(tab, "sigmoid_gradient", slope.format("z, -1")).startswith("Not yet.")
    own = "def sigmoid(z, k=1):\n    return 1 / (1 + np.exp(-k * z))"
    assert check(tab, "sigmoid", own).startswith("Passed.")
    assert check(tab, "sigmoid_gradient", slope.format("z, -1")).startswith("Passed.")

    deaf = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass"
    assert check(tab, "sigmoid", deaf).startswith("Stopped.")
    assert check(tab, "sigmoid", SIGMOID).startswith("Passed.")


def test_the_editor_and_the_buttons_on_a_static_host(folder, browser):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), handler) as host,
        chromium.new_page(browser, 390, 844) as page,
    ):
        Thread(target=host.serve_forever, daemon=True).start()
        try:
            address, requests = f"http://127.0.0.1:{host.server_port}/", []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(f"{address}quiz.html")
            (editor := page.locator("textarea").first).fill("")
            editor.press_sequentially("def sigmoid(z):\nreturn 1 / (1 + np.exp(-z))")
            assert editor.input_value() == SIGMOID
            editor.press("Shift+Enter")
            expect(page.locator(".verdict").first).to_contain_text("Passed.")
            assert all(url.startswith((address, "data:")) for url in requests)
        finally:
            host.shutdown()
        page.keyboard.press("Tab")
        assert editor.input_value() == f"{SIGMOID}    "
        page.keyboard.press("Escape")
        page.keyboard.press("Tab")
        expect(page.get_by_role("button", name="Check").first).to_be_focused()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        found = Axe().run(page).response["violations"]
        assert [each for each in found if each["impact"] in ("serious", "critical")] == []

        with page.expect_download() as download:
            page.get_by_text("Download my answers").first.click()
        assert download.value.suggested_filename == "quiz.ipynb"
        assert SIGMOID in "".join(c.source for c in notebooks.read(download.value.path()).cells)
        page.once("dialog", lambda question: question.accept())
        page.get_by_text("Clear this page's answers").first.click()
        assert "your turn" in editor.input_value()
        assert page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize(
    ("lack", "said", "editors"),
    [
        ("delete window.WebAssembly", "This browser cannot run Python", 0),
        ("", "python.js must be beside this page", 0),
        ("Storage.prototype.setItem = () => { throw Error() }", "will not keep your answers", None),
    ],
)
def test_a_page_says_what_the_browser_cannot_do(tab, folder, tmp_path, lack, said, editors):
    tab.page.add_init_script(lack)
    tab.open(shutil.copy(folder / "quiz.html", tmp_path / "quiz.html"))
    expect(tab.page.get_by_role("alert")).to_contain_text(said)
    if editors is not None:
        assert tab.page.locator("textarea:visible").count() == editors
        assert tab.page.locator(".stub > .highlight:visible").count() == 5


def test_written_answers_are_kept_and_handed_in(folder, browser, tmp_path):
    cli.main(["assign", str(folder.parent / "words.ipynb"), "--out", str(tmp_path / "homework")])
    with chromium.new_page(browser, offline=True) as page:
        page.goto((folder / "words.html").as_uri())
        for box, answer in zip(page.get_by_label("in words").all(), "AB", strict=True):
            box.fill(answer)
        page.reload()
        (tmp_path / "ada.ipynb").write_text(downloaded(engines.Tab(page)), "utf-8")
        page.once("dialog", lambda question: question.accept())
        page.get_by_text("Clear this page's answers").first.click()
        assert page.evaluate("localStorage.length") == 0
    mark(tmp_path / "ada.ipynb", tmp_path / "homework", tmp_path / "marks")
    page = BeautifulSoup((tmp_path / "marks/written.html").read_bytes(), "html.parser")
    assert [answer.text for answer in page.select(".words")] == ["A", "B"]


def test_the_pages_share_one_runtime_with_its_licences(folder):
    assert [path.name for path in folder.rglob("*.js")] == ["python.js"]
    licences = folder / "nncourse-python/licences"
    named = set(re.findall(r"\w+\.txt", (licences / "README.txt").read_text()))
    assert {path.name for path in licences.iterdir()} == {*named, "README.txt"}
    assert all((licences / name).stat().st_size > 1000 for name in named)
