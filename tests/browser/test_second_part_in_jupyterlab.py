"""Lessons 11 to 13 in real JupyterLab, as a learner who answers every exercise."""

import pytest
import second_part
from browser import jupyterlab
from browser.test_lessons_in_jupyterlab import SEVEN, printed, use_the_pad, work_through
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
# A bar on top of a 1 makes several of the first maps darker by half or more.
WATCH = """globals().update(
    drawn=[], convolutional=lambda w, X, f=convolutional: drawn.append(f(w, X)) or drawn[-1])"""
WOKEN = "np.sum(drawn[-1][0].max(axis=(0, 1, 2)) > 1.5 * drawn[0][0].max(axis=(0, 1, 2))) >= 3"


def the_learners(notebook, *functions):
    homes = [notebook.evaluate(f"{function}.__code__.co_filename") for function in functions]
    return not any(home.endswith(("autodiff.py'", "lesson_11.py'", "_12.py'")) for home in homes)


def test_a_learner_builds_the_engine_and_the_network_that_reads_their_drawing(browser, tmp_path):
    with second_part.among_the_lessons(), jupyterlab.serve(tmp_path) as lab:
        with lab.open(browser, second_part.LESSONS["11"].name) as notebook:
            work_through(notebook, "11")
            parts = ["sweep", "unbroadcast", "left_delta", "right_delta", "softmax"]
            assert the_learners(notebook, *(f"ad.{name}" for name in parts))

        with lab.open(browser, second_part.LESSONS["12"].name) as notebook:
            work_through(notebook, "12")
            assert the_learners(notebook, "ad.sweep", "ad.softmax", "convolve", "max_pool")
            assert "your own sweep trained it" in "".join(map(printed, notebook.cells()))
            editor, pad = notebook.widgets()
            centre = editor.root.get_by_role("textbox", name="Row 1, column 1")
            with editor.changing("typing a weight"):
                centre.fill("-7")
                centre.press("Enter")
            with editor.changing("choosing a filter"):
                editor.button("blur").click()
            expect(centre).to_have_value("1")

            use_the_pad(pad, tmp_path)
            with pad.changing("Clear"):
                pad.button("Clear").click()
            notebook.evaluate(WATCH)
            for digit, stroke in {1: SEVEN[1:], 7: SEVEN[:2]}.items():
                with pad.changing("drawing"):
                    pad.draw(stroke)
                expect(pad.caption).to_have_text(f"The network reads {digit}.")
            assert notebook.evaluate(f"bool({WOKEN})") == "True"
            assert notebook.errors() == []


def test_a_learner_who_skipped_the_optional_lessons_trains_on_a_raw_table(browser, tmp_path):
    with (
        second_part.among_the_lessons(),
        jupyterlab.serve(tmp_path) as lab,
        lab.open(browser, second_part.LESSONS["13"].name) as notebook,
    ):
        work_through(notebook, "13")
        cells = notebook.cells()
        assert "Your own code prepared this table" in "".join(map(printed, cells))
        (own,) = (str(c["outputs"]) for c in cells if "check_backprop(" in str(c["source"]))
        assert "Passed" in own
