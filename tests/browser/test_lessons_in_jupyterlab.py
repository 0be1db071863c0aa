"""The whole course in real JupyterLab, as a learner who answers every exercise."""

import re

import nbformat
import pytest
from browser import chromium, jupyterlab
from lesson_claims import CLAIMS, LESSONS, printed
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from nncourse.course.editions import exercises_in
from nncourse.course.notebooks import tags
from nncourse.exercises import EXERCISES

pytestmark = pytest.mark.slow
WHOSE = re.compile("Running your own|Standing in for yours|not written yet")
SEVEN = [(0.39, 0.22), (0.61, 0.22), (0.48, 0.82)]


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with jupyterlab.serve(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


def test_the_server_is_private_and_opens_on_the_first_lesson(browser, lab):
    assert re.match(r"http://(localhost|127\.0\.0\.1):", lab.url)
    with chromium.new_page(browser) as page:
        assert page.request.get(f"{lab.url}api/contents").status == 403
        page.goto(f"{lab.url}?token={lab.token}")
        expect(page.locator(".jp-Notebook h1")).to_contain_text("0.")
        jupyterlab.Notebook(page).wait_for_kernel()
        page.evaluate(f"{jupyterlab.PANEL}.sessionContext.shutdown()")


def move_and_move_back(widget, slider):
    """One step by keyboard, and back with the mouse."""
    name, handle = slider.locator("label").inner_text(), slider.locator(".noUi-handle")
    place, last = (float(handle.get_attribute(f"aria-value{end}")) for end in ("now", "max"))
    step = -1 if place == last else 1
    with widget.changing(f"an arrow key on {name}"):
        handle.press("ArrowRight" if step > 0 else "ArrowLeft")
    with widget.changing(f"dragging {name}"):
        widget.drag(slider, -step * slider.locator(".noUi-base").bounding_box()["width"] / last)


def choose_and_choose_back(widget, menu):
    chosen = menu.locator("button.mod-active").element_handle()
    with widget.changing("a key on a menu"):
        menu.locator("button:not(.mod-active)").first.press("Space")
    with widget.changing("a click on a menu"):
        chosen.click()


def use_the_pad(widget, folder):
    with widget.changing("drawing"):
        widget.draw(SEVEN)
    expect(widget.caption).to_have_text("The network reads 7.")

    with widget.changing("Clear"):
        widget.button("Clear").click()
    expect(widget.caption).to_contain_text("Draw a digit")
    blank = "pad => pad.getContext('2d').getImageData(0, 0, pad.width, pad.height).data"
    assert widget.root.locator("canvas").evaluate(f"{blank}.every(value => value === 255)")

    photo = Image.new("RGB", (400, 300), "ivory")
    ImageDraw.Draw(photo).ellipse((150, 60, 260, 230), outline="navy", width=12)
    photo.save(folder / "zero.jpg")
    with widget.page.expect_file_chooser() as chooser:
        widget.button("Upload").click()
    with widget.changing("an upload"):
        chooser.value.set_files(folder / "zero.jpg")
    expect(widget.caption).to_have_text("The network reads 0.")


def use_every_control(widget):
    for slider in widget.sliders.all():
        move_and_move_back(widget, slider)
    for menu in widget.menus.all():
        choose_and_choose_back(widget, menu)
    if widget.button("Next").count():
        with widget.changing("Next"):
            widget.button("Next").click()
        with widget.changing("Back"):
            widget.button("Back").press("Enter")


def answer(name):
    """The worked answer, as the learner's own. The ones that train keep count of their digits."""
    exercise = EXERCISES[name]
    source = exercise.solution.replace("default_rng()", "default_rng(0)")  # as the stand-in draws
    if exercise.by_hand:
        source = f"{name} = {round(exercise.worked(), 3)}"
    elif name in ("logistic_gradient", "backprop", "relu_feedforward", "relu_backprop"):
        head, docstring, body = source.split("\n", 2)
        source = f"SEEN_{name} = []\n{head}\n{docstring}\n    SEEN_{name}.append(len(X))\n{body}"
    return f"{source}\n{exercise.stub.splitlines()[-1]}"


def digits_seen(notebook, name):
    return int(notebook.evaluate(f"sum({name}.__globals__['SEEN_{name}'])"))


def results(cell):
    """What it printed, apart from whose code ran."""
    return [line for line in printed(cell).splitlines() if not WHOSE.search(line)]


def work_through(notebook, lesson):
    """Answer every exercise, run every cell, move every control, and save."""
    fresh = nbformat.read(LESSONS[lesson], 4).cells
    names = {i: exercises_in(c)[0] for i, c in enumerate(fresh) if "exercise" in tags(c)}
    expect(notebook.page.locator(".jp-Notebook details[open]")).to_have_count(0)
    expect(notebook.page.locator(".jp-Notebook details pre:visible")).to_have_count(0)
    for index, name in names.items():
        notebook.write(index, answer(name))
    notebook.run_all()

    cells = notebook.cells()
    for index, name in names.items():
        assert f"`{name}` is right." in str(cells[index]["outputs"]), cells[index]["outputs"]
    for before, cell in zip(fresh, cells, strict=False):
        assert before.cell_type != "code" or cell["execution_count"]
        if "mine.use(" in before.source and before.cell_type == "code":
            assert "Running your own" in printed(cell) and "course's" not in printed(cell)
        if "nbval-check-output" in tags(before):
            assert results(cell) == results(before)
    assert [c for c in CLAIMS[lesson] if notebook.evaluate(f"bool({c})") != "True"] == []

    widgets = notebook.widgets()
    assert len(widgets) == sum("widgets." in c.source for c in fresh if c.cell_type == "code")
    for widget in widgets:
        use_every_control(widget)
    assert notebook.errors() == []
    notebook.command("docmanager:save")


def reach_the_finale(notebook, folder):
    assert "Your own code trained this network" in "".join(map(printed, notebook.cells()))
    assert digits_seen(notebook, "relu_backprop") >= 32 * 5000
    before = digits_seen(notebook, "relu_feedforward")
    use_the_pad(notebook.widgets()[0], folder)
    assert digits_seen(notebook, "relu_feedforward") > before

    passed = sum(exercise.lesson in CLAIMS for exercise in EXERCISES.values())
    assert f"{passed} of {len(EXERCISES)} passed" in str(notebook.cells()[-2:])
    # What they keep must read the digits with no notebook behind it.
    kept = "__import__('my_network').relu_feedforward(thetas, found).argmax(axis=1).tolist()"
    assert notebook.evaluate(kept) == "[4, 7, 2]"
    assert "def backprop(" in (folder / "my-course/my_network.py").read_text("utf-8")


def test_a_learner_builds_the_network_that_reads_their_drawing(browser, tmp_path):
    lessons = list(LESSONS)
    for sitting in (lessons[: lessons.index("07")], lessons[lessons.index("07") :]):
        with jupyterlab.serve(tmp_path) as lab:
            for lesson in sitting:
                with lab.open(browser, LESSONS[lesson].name) as notebook:
                    work_through(notebook, lesson)
                    if lesson == "03":  # 400 steps for the 3s at most, and then all ten classifiers
                        assert digits_seen(notebook, "logistic_gradient") > 600 * 4000
                    elif lesson == "08":  # 70 steps for each side of the race
                        assert digits_seen(notebook, "backprop") > 140 * 4000
                    elif lesson == "10":
                        reach_the_finale(notebook, tmp_path)


@pytest.fixture(scope="module")
def training(browser, lab, write_notebook):
    """A notebook whose second cell is the training lab. Training goes on while `hold` is set."""
    cells = [
        """import threading, time
import nncourse as nc
from nncourse import widgets

train, hold = nc.train, threading.Event()

def held(*arguments, callback):
    def watch(*state):
        callback(*state)
        while hold.is_set():
            time.sleep(0.01)
            callback(*state)
    return train(*arguments, callback=watch)

nc.train, made = held, []""",
        "made.append(widgets.training_lab())\nmade[-1]",
    ]
    kernel = {"name": "python3", "display_name": "Python 3"}
    write_notebook(lab.folder / "training.ipynb", *cells, kernelspec=kernel)
    with lab.open(browser, "training.ipynb") as notebook:
        notebook.run_all()
        yield notebook


def test_stop_ends_a_run_that_would_never_end(training):
    (widget,) = training.widgets()
    training.evaluate("hold.set()")
    widget.button("Train again").click()
    widget.button("Stop").click()
    expect(widget.caption.locator("..")).to_contain_text("Stopped before the end.")
    training.evaluate("hold.clear()")
    with widget.changing("training again"):
        widget.button("Train again").click()
    expect(widget.root).not_to_contain_text("Stopped")


def test_running_a_cell_again_closes_its_old_widget(training):
    training.run_cell(1)
    assert training.evaluate("[widget.comm is None for widget in made]") == "[True, False]"
    (widget,) = training.widgets()
    widget.wait()
    move_and_move_back(widget, widget.slider("Penalty"))
    assert training.errors() == []
