"""What all the widgets share, in real JupyterLab."""

import nbformat
import pytest
from browser.jupyterlab import serve, wait_until
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
KERNEL = {"name": "python3", "display_name": "Python 3"}
CELLS = [
    "import nncourse as nc\nfrom nncourse import widgets",
    "widgets.features()",
    "widgets.training_lab(*nc.toy_data('circles', 60))",
]


def assert_asleep(page):
    outputs = page.locator(".jp-OutputArea")
    expect(outputs.locator("img:visible")).to_have_count(2)
    expect(outputs.get_by_text("Run All Cells").locator("visible=true")).to_have_count(2)
    for image in outputs.locator("img:visible").all():
        assert image.evaluate("image => image.naturalWidth") > 500 and image.get_attribute("alt")
    assert "Error" not in "".join(outputs.all_inner_texts())


def assert_awake(notebook):
    notebook.run_all()
    expect(notebook.page.locator(".nn-asleep:visible")).to_have_count(0)
    expect(notebook.page.locator(".jp-OutputArea img:visible")).to_have_count(2)
    features, _ = notebook.widgets()
    box = features.root.get_by_role("textbox").first
    with features.changing("typing a number"):
        box.fill("390")
        box.press("Enter")
    expect(box).to_have_value("400")
    expect(features.caption).to_contain_text("400 inputs up to degree 2: 80,601")


def assert_a_drag_is_one_run(lab):
    slider = lab.slider("Penalty")
    handle, track = slider.locator(".noUi-handle"), slider.locator(".noUi-base")
    expect(slider.locator(".widget-readout")).to_be_hidden()
    handle.hover()
    box = track.bounding_box()
    with lab.changing("a drag"):
        lab.page.mouse.down()
        for step, shown in enumerate(["3", "10", "30", "100"], start=6):
            lab.page.mouse.move(box["x"] + box["width"] * step / 9, box["y"])
            expect(slider.locator(".widget-readout:visible")).to_have_text(shown)
            lab.page.wait_for_timeout(300)  # time enough to train, if it were to
        lab.page.mouse.up()
    expect(lab.caption.locator("td:nth-child(2)")).to_have_text(["1", "100"])
    handle.press("ArrowLeft")
    expect(lab.caption.locator("td:nth-child(2)")).to_have_text(["1", "30", "100"])


def test_controls_are_named_and_take_what_is_typed(browser, tmp_path, write_notebook):
    cells = [*CELLS[:2], "widgets.filter_editor()"]
    with serve(tmp_path) as lab:
        path = write_notebook(lab.folder / "named.ipynb", *cells, kernelspec=KERNEL)
        with lab.open(browser, path.name) as notebook:
            notebook.run_all()
            features, editor = notebook.widgets()
            name = features.sliders.first.locator("label").inner_text()
            slider = features.root.get_by_role("slider", name=name, exact=True)
            box = features.root.get_by_role("textbox", name=name, exact=True)
            box.fill("390")
            box.press("Enter")
            expect(features.root.get_by_role("status").first).to_contain_text("no stop at 390")
            expect(slider).to_have_attribute("aria-valuetext", "400")
            slider.press("ArrowLeft")
            expect(box).not_to_have_value("400")
            expect(slider).to_have_attribute("aria-valuetext", box.input_value())

            menu = editor.root.get_by_role("group", name="Start from")
            editor.button("blur").click()
            expect(menu.get_by_role("button", pressed=True)).to_have_text("blur")
            expect(editor.root.get_by_role("img", name="a 3 by 3 filter")).to_be_visible()
            weight = editor.root.get_by_role("textbox", name="Row 1, column 1 of the filter")
            expect(weight).to_have_value("1")
            weight.clear()
            weight.press_sequentially("0,5\n")
            expect(weight).to_have_value("0.5")

            assert "widget-view" not in path.read_text(encoding="utf-8")
            box.press("ControlOrMeta+s")
            wait_until(lambda: "widget-view" in path.read_text(encoding="utf-8"), "it was saved")


def test_widgets_work_then_reopen_as_pictures_and_wake_again(browser, tmp_path, write_notebook):
    with serve(tmp_path) as lab:
        path = write_notebook(lab.folder / "saved.ipynb", *CELLS, kernelspec=KERNEL)
        with lab.open(browser, path.name) as notebook:
            assert_awake(notebook)
            assert_a_drag_is_one_run(notebook.widgets()[1])
            notebook.command("docmanager:save")
    # A notebook that came from another machine is not trusted, and shows no widget or style.
    stranger = nbformat.read(path, 4)
    stranger.cells[0].source += "  # which changes its signature"
    nbformat.write(stranger, path.with_name("untrusted.ipynb"))
    with serve(tmp_path) as lab:
        with lab.open(browser, path.name) as notebook:
            expect(notebook.page.get_by_text("model not found")).to_have_count(2)
            assert_asleep(notebook.page)
            assert_awake(notebook)
        with lab.open(browser, "untrusted.ipynb") as notebook:
            assert_asleep(notebook.page)
