"""The mechanism that all the widgets share."""

import gc
import queue
import threading
import weakref
from types import SimpleNamespace

import pytest
from ipywidgets.widgets.widget import _instances

from nncourse import widgets
from nncourse.plots.picture import Picture
from nncourse.widgets.controls import Control
from nncourse.widgets.live import Live


def widget(update):
    controls = {"n": Control("Number", range(50), 0, "steps")}
    return Live(Picture("Blank.", 1, 1), update, controls, trains=True)


@pytest.fixture
def endless():
    """A widget whose runs never end by themselves, except at n = 49."""
    started, finished = threading.Event(), []

    def update(run, n):
        while n != 49:
            run.progress(lambda: f"working on {n}")
            started.set()
        finished.append(n)
        return f"done with {n}"

    live = widget(update)
    assert started.wait(30)
    yield live, finished
    live.close()


def test_the_last_setting_wins_and_no_thread_is_left(endless):
    live, finished = endless
    assert not any(t.daemon for t in threading.enumerate() if t.name == "nncourse widget")
    for n in [*range(49), *range(48, 0, -1), 49]:
        live.selectors["n"].value = n
    live.wait()
    assert finished == [49] and "done with 49" in live.caption.value
    workers = [thread for thread in threading.enumerate() if thread.name == "nncourse widget"]
    for worker in workers:
        worker.join(30)
    assert not any(worker.is_alive() for worker in workers)


def test_stop_ends_the_run_and_keeps_its_last_frame(endless):
    live, finished = endless
    live.button.click()
    live.wait()
    assert "working on 0" in live.caption.value and "Stopped" in live.caption.value
    assert not finished and live.button.description == "Train again"


def test_a_failure_shows_as_text_and_the_widget_recovers():
    def update(run, n):
        if n == 1:
            raise ZeroDivisionError("<b>oops</b>")
        return "fine"

    live = widget(update)
    live.selectors["n"].value = 1
    with pytest.raises(ZeroDivisionError):
        live.wait()
    assert "ZeroDivisionError: &lt;b&gt;oops" in live.caption.value
    live.selectors["n"].value = 2
    live.wait()
    assert "fine" in live.caption.value


def test_back_and_next_stop_at_the_ends():
    slider, _, back, forward, _ = Control("Step", [1, 2], 1, "steps").build()
    seen = []
    for button in (back, forward, forward, back):
        button.click()
        seen.append(slider.value)
    assert seen == [1, 2, 2, 1]


def test_running_a_cell_again_frees_its_earlier_widget(monkeypatch):
    shell = SimpleNamespace(parent_header={"metadata": {"cellId": "a"}}, execution_count=0)
    monkeypatch.setattr("nncourse.widgets.live.get_ipython", lambda: shell)
    pictures, open_widgets = [], []
    for shell.execution_count in range(4):
        live = widgets.features()
        live._repr_mimebundle_()
        pictures.append(weakref.ref(live.picture))
        open_widgets.append(len(_instances))
    gc.collect()
    assert [picture() is not None for picture in pictures] == [False, False, False, True]
    assert len(set(open_widgets)) == 1


def test_a_redrawn_frame_carries_no_trace_of_earlier_ones():
    live = widgets.neuron()
    live.wait()
    first = live.image.value
    for bias in (3, -3):
        live.selectors["bias"].value = bias
        live.wait()
    assert live.image.value == first


@pytest.mark.parametrize(
    ("typed", "value", "shown", "reason"),
    [
        ("100", 100, "100", ""),
        (" 0.1 ", 0.1, "0.1", ""),
        ("0,1", 0.1, "0.1", ""),
        ("1e-6", 1e-6, "10⁻⁶", ""),
        ("10⁻⁶", 1e-6, "10⁻⁶", ""),
        ("−3", -2, "−2", "runs from −2 to 100"),
        ("70", 100, "100", "no stop at 70, so it is at the nearest, 100."),
        ("1.2", 1, "1", "no stop at 1.2"),
        ("1e999", 100, "100", "runs from"),
        ("nan", 1, "1", "is not a number. λ stays at 1."),
        ("<lots>", 1, "1", "“&lt;lots&gt;” is not a number"),
        ("", 1, "1", "empty"),
    ],
)
def test_a_typed_number_moves_the_slider_or_a_note_says_why_not(typed, value, shown, reason):
    slider, box, note = Control("λ", [-2, 1e-6, 0.1, 1, 100], 1).build()
    box.value = typed
    assert (slider.value, box.value) == (value, shown)
    assert reason in note.value and bool(reason) == bool(note.value)
    slider.index -= 1 if slider.index else -1
    assert (box.value, note.value) == (Control.text(slider.value), "")


def test_the_box_starts_at_the_default():
    assert [Control("n", [1, 2], default).build()[1].value for default in (1, 2)] == ["1", "2"]


def test_a_comma_marks_thousands_only_before_three_digits():
    examples = Control("Examples", [2, 19, 1000, 4000], 2)
    assert examples.choose("4,000.0", 2) == (4000, "")
    assert examples.choose("1,9", 19)[0] == 2


def test_a_slow_widget_saves_its_finished_picture(endless, monkeypatch):
    live, _ = endless
    outputs = queue.Queue()

    def display(bundle, **_):
        outputs.put(bundle["text/html"])
        return SimpleNamespace(update=display)

    monkeypatch.setattr("nncourse.widgets.live.display", display)
    monkeypatch.setattr("nncourse.widgets.live.PATIENCE", 0)
    live._repr_mimebundle_()
    first = outputs.get_nowait()
    live.picture.panels()[0].set_title("Done")
    live.selectors["n"].value = 49
    last = outputs.get(timeout=30)
    assert last != first and live.still()[0]["image/png"] in last and "Run All Cells" in last
