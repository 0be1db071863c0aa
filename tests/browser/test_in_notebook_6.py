"""The lessons beside Colab's libraries, in Notebook 6. `.ci/run colab` builds that environment."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from browser import chromium
from browser.jupyterlab import wait_until
from playwright.sync_api import expect

from nncourse.course.notebooks import lessons
from nncourse.exercises import EXERCISES

PROGRAMS = Path(os.environ.get("NNCOURSE_COLAB_ENVIRONMENT", ""), "bin")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        "NNCOURSE_COLAB_ENVIRONMENT" not in os.environ, reason="`.ci/run colab` runs this"
    ),
]
TOKEN = "for-this-test"
IDLE = "Jupyter.notebook.get_cells().every(cell => cell.input_prompt_number !== '*')"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("colab")
    environment = os.environ | {"HOME": str(home), "PATH": f"{PROGRAMS}:{os.defpath}"}
    subprocess.run([PROGRAMS / "nncourse", "copy", home / "course"], check=True, env=environment)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [f"--port={port}", f"--NotebookApp.token={TOKEN}", "--no-browser", "--allow-root"]
    log = home / "notebook.log"
    with log.open("w") as file:
        command = [PROGRAMS / "jupyter-notebook", *options]
        process = subprocess.Popen(command, cwd=home / "course", env=environment, stderr=file)
    try:
        wait_until(lambda: "is running at" in log.read_text(), "Notebook 6 started")
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


@contextmanager
def opened(browser, server, name):
    with chromium.new_page(browser) as page:
        page.goto(f"{server}/notebooks/{name}?token={TOKEN}")
        page.wait_for_function("window.Jupyter?.notebook?.kernel?.info_reply?.status === 'ok'")
        page.wait_for_function("Jupyter.notebook.kernel.widget_manager")
        try:
            yield page
        finally:
            page.evaluate("new Promise(done => Jupyter.notebook.session.delete(done, done))")


def run_all(page):
    page.evaluate("Jupyter.notebook.execute_all_cells()")
    page.wait_for_function(IDLE, timeout=5 * chromium.PATIENCE)
    assert page.locator(".output_error, .output_stderr").all_inner_texts() == []


def run_cell(page, source):
    """Add a cell at the end, run it, and return its output."""
    script = """source => {
        const cell = Jupyter.notebook.insert_cell_at_bottom("code");
        cell.set_text(source);
        cell.execute();
    }"""
    page.evaluate(script, source)
    page.wait_for_function(IDLE)
    return page.locator(".code_cell").last.locator(".output")


def assert_responds(widget):
    """Move the first slider, or else press the last of a menu's buttons."""
    image = widget.locator("img.widget-image")
    expect(widget.locator(".nn-caption")).to_be_attached()
    expect(widget.get_by_role("button", name="Stop")).to_have_count(0)
    assert image.evaluate("async image => (await image.decode(), image.naturalWidth)") > 100
    before = image.get_attribute("src")
    handles, buttons = widget.locator(".ui-slider-handle"), widget.locator(".widget-toggle-button")
    if handles.count():
        at_start = "left: 0%" in handles.first.get_attribute("style")
        handles.first.press("ArrowRight" if at_start else "ArrowLeft")
    elif buttons.count():
        buttons.and_(widget.locator(":not(.mod-active)")).last.click()
    else:
        pad = widget.locator("canvas")
        pad.drag_to(pad, source_position={"x": 80, "y": 30}, target_position={"x": 70, "y": 140})
    expect(image).not_to_have_attribute("src", before)
    expect(widget.get_by_role("button", name="Stop")).to_have_count(0)
    expect(widget.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("name", [lesson.name for lesson in lessons()])
def test_a_lesson_runs_and_its_widgets_respond(browser, server, name):
    with opened(browser, server, name) as page:
        run_all(page)
        outputs = json.dumps(page.evaluate("Jupyter.notebook.toJSON().cells"))
        widgets = page.locator(".nn-live")
        views = outputs.count("application/vnd.jupyter.widget-view+json")
        expect(page.locator(".nn-live, .nn-practice")).to_have_count(views)
        assert widgets.count() or "widgets." not in outputs
        expect(page.locator(".nn-asleep:visible")).to_have_count(0)
        for widget in widgets.all():
            assert_responds(widget)


def test_the_checker_finds_a_line_and_a_saved_answer_reaches_the_next_lesson(browser, server):
    right = EXERCISES["sigmoid"].solution
    with opened(browser, server, "01_neuron_models.ipynb") as page:
        run_cell(page, "import numpy as np\nfrom nncourse.exercises import check")
        wrong = run_cell(page, right.replace("1 +", "2 +") + "check(sigmoid)")
        expect(wrong.locator("mark")).to_be_visible()
        expect(run_cell(page, right + "check(sigmoid)")).to_contain_text("Passed.")
        page.evaluate("Jupyter.notebook.save_notebook()")
    with opened(browser, server, "04_forward_propagation.ipynb") as page:
        asking = "from nncourse.exercises import my_answers\nmy_answers().owns('sigmoid')"
        expect(run_cell(page, asking)).to_contain_text("True")
