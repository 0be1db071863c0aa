import re

import pytest
from browser import chromium, jupyterlab
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from nncourse.course import notebooks

pytestmark = pytest.mark.slow
LESSONS = [path.name for path in notebooks.lessons()]
SEVEN = [(0.28, 0.22), (0.72, 0.22), (0.45, 0.82)]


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


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_runs_and_every_control_changes_its_picture(browser, lab, name, tmp_path):
    with lab.open(browser, name) as notebook:
        notebook.run_all()
        code = [cell for cell in notebook.cells() if cell["cell_type"] == "code" and cell["source"]]
        assert all(cell["execution_count"] for cell in code)
        widgets = notebook.widgets()
        assert len(widgets) == sum("widgets." in cell["source"] for cell in code)
        for widget in widgets:
            for slider in widget.sliders.all():
                move_and_move_back(widget, slider)
            for menu in widget.menus.all():
                choose_and_choose_back(widget, menu)
            if widget.button("Next").count():
                with widget.changing("Next"):
                    widget.button("Next").click()
                with widget.changing("Back"):
                    widget.button("Back").press("Enter")
        if name.startswith("10"):
            (pad,) = (widget for widget in widgets if widget.root.locator("canvas").count())
            use_the_pad(pad, tmp_path)
        assert notebook.errors() == []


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
    expect(widget.caption.locator("..")).to_contain_text("Stopped.")
    training.evaluate("hold.clear()")
    with widget.changing("training again"):
        widget.button("Train again").click()
    expect(widget.root).not_to_contain_text("Stopped.")


def test_running_a_cell_again_closes_its_old_widget(training):
    training.run_cell(1)
    assert training.evaluate("[widget.comm is None for widget in made]") == "[True, False]"
    (widget,) = training.widgets()
    widget.wait()
    move_and_move_back(widget, widget.slider("Penalty"))
    assert training.errors() == []
