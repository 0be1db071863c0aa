import io
import re

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import signal
from widgets.sweeps import assert_fits_a_phone, caption, plain, sweep

import nncourse as nc
from nncourse import widgets
from nncourse.plots.picture import INKED
from nncourse.widgets.boxes import typed_number
from nncourse.widgets.examples import course_digits
from nncourse.widgets.filters import FILTERS


def sample(digit):
    data = course_digits()
    return data.X_val[data.y_val == digit][1].reshape(20, 20)


def assert_describes(text, digit, weights):
    M = signal.correlate2d(sample(digit), weights, "valid")
    low, high, i, j, _ = map(float, re.findall(r"-?\d+(?:\.\d+)?", text.replace("−", "-")))
    assert [low, high, M[int(i), int(j)]] == pytest.approx([M.min(), M.max(), M.max()], abs=0.051)


@pytest.fixture
def editor():
    live = widgets.filter_editor()
    yield live, list(live.children[0].children[0].boxes.values())
    live.close()


def test_the_caption_and_the_boxes_follow_the_controls(editor):
    live, boxes = editor
    for settings in sweep(live, extra=3):
        weights = FILTERS[settings["start"]]
        assert_describes(caption(live, **settings), settings["digit"], weights)
        assert [typed_number(box.value) for box in boxes] == np.ravel(weights).tolist()
    assert_fits_a_phone(live.picture)


def test_typed_weights_last_until_another_filter_is_chosen(editor):
    live, boxes = editor
    boxes[1].value, boxes[6].value = "-9", "5"
    assert_describes(caption(live, digit=7), 7, [[-1, -9, -1], [-1, 2, -1], [5, 2, -1]])
    for box in boxes:
        box.value = "0"
    assert "Every weight is 0" in caption(live)
    assert_describes(caption(live, start="edge"), 7, FILTERS["edge"])


@pytest.mark.parametrize(
    ("typed", "weight", "reason"),
    [
        ("0.5", 0.5, ""),
        ("1,5", 1.5, ""),
        ("−.25", -0.25, ""),
        ("15", 2, "from −9 to 9 here. This one stays at 2."),
        ("0.111", 2, "2 decimals"),
        ("1/9", 2, "not a number"),
    ],
)
def test_a_weight_is_taken_as_typed_or_a_note_says_why_not(editor, typed, weight, reason):
    live, boxes = editor
    boxes[4].value = typed
    assert_describes(caption(live), 4, [[-1, 2, -1], [-1, weight, -1], [-1, 2, -1]])
    assert typed_number(boxes[4].value) == weight
    note = live.children[0].children[0].note.value
    assert reason in note and bool(reason) == bool(note)


def test_each_frame_of_the_handout_shows_its_own_filter(editor):
    live, _ = editor
    for settings, (_, text) in zip(live.handout_settings(), live.frames(), strict=True):
        assert_describes(plain(text), settings["digit"], FILTERS[settings["start"]])


def test_the_filters_find_the_strokes_that_the_lesson_says():
    four = sample(4)
    upright, level, edge = (
        signal.correlate2d(four, FILTERS[name], "same") for name in ("upright", "level", "edge")
    )
    crossbar, above = four.sum(axis=1).argmax(), slice(6, 9)
    assert level[crossbar].max() == level.max() > 3 * level[above].max()
    assert upright[above].max() > 1.5
    rising = np.gradient(four, axis=1)
    assert np.all(edge[above][rising[above] > 0.3] > 0)
    assert np.all(edge[above][rising[above] < -0.3] < 0)


def test_the_pad_shows_the_last_digits_maps_and_reads_them_all():
    seen = []

    def layers(X):
        """The first maps are the digit, at two strengths. The answers are 3, 4 and so on."""
        seen.append(X)
        maps = X.clip(0).reshape(-1, 20, 20, 1) * [1, 0.5]
        return maps, np.zeros((len(X), 3, 3, 64)), np.eye(10)[3 : 3 + len(X)]

    live = widgets.pad_with_maps(layers)
    assert "The network reads 3." in caption(live)
    assert_fits_a_phone(live.picture)
    drawing, file = Image.new("L", (480, 240), 255), io.BytesIO()
    ImageDraw.Draw(drawing).line([(100, 40), (100, 200)], 0, 14)
    ImageDraw.Draw(drawing).ellipse((260, 40, 360, 200), outline=0, width=14)
    drawing.save(file, "png")
    pad = live.children[0].children[0]
    pad.read(file.getvalue())
    assert caption(live).startswith("The network reads 3 4.")
    np.testing.assert_array_equal(seen[-1], nc.read_digits(file.getvalue()))

    panels = {axes.get_title(): axes for axes in live.picture.axes}
    last = seen[-1][-1].clip(0).reshape(20, 20)
    drawn = panels["First layer: its 2 maps"].images[0].get_array()
    np.testing.assert_array_equal(drawn[:20, :20], INKED(last / last.max(), bytes=True))
    assert "Second layer: 24 of its 64 maps" in panels
    assert [bar.get_height() for bar in panels[""].patches] == np.eye(10)[4].tolist()

    pad.read(b"")
    assert "The file is empty" in caption(live)
    assert not any(image.get_visible() for axes in panels.values() for image in axes.images)
    live.close()


def test_the_pad_refuses_a_network_without_maps():
    with pytest.raises(ValueError, match="two sets of maps"):
        widgets.pad_with_maps(lambda X: [X, X[:, :10]])
