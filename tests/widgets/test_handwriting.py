from types import SimpleNamespace

import numpy as np
import pytest
from reader.handwritten import lines, photo, picture_of, saved, written
from widgets.sweeps import assert_fits_a_phone, caption

import nncourse as nc
from nncourse import widgets
from nncourse.plots.picture import INKED
from nncourse.widgets.examples import course_digits
from nncourse.widgets.handwriting import MOST_BYTES


def tell(live, buffers=(), **message):
    live.children[0].children[0].receive(None, message, buffers)


def send(live, file, part=3000, drawn=False):
    """As pad.js does. Returns the caption."""
    for start in range(0, len(file) or 1, part):
        buffers = [memoryview(file[start : start + part])]
        tell(live, buffers, kind="part", start=start, size=len(file), drawn=drawn)
    return caption(live)


def bars(live):
    return [bar.get_height() for bar in live.picture.axes[1].patches]


def test_the_pad_reads_a_number_and_explains_a_bad_picture(net):
    live, file = widgets.drawing_pad(net), photo(lines("102"))
    sample = net.predict(course_digits().X_val[0])
    assert caption(live) == f"The network reads {sample}. This is a sample: draw your own."
    assert send(live, photo(lines("0"))) == "The network reads 0."
    assert send(live, file) == "The network reads 1 0 2."
    assert bars(live) == pytest.approx(net.outputs(nc.read_digits(file)[-1]))
    assert_fits_a_phone(live.picture)
    for bad, words in [
        (b"not a picture", "not a picture"),
        (b"", "empty"),
        (file[:999], "cut off"),
    ]:
        assert words in send(live, bad) and "reads" not in caption(live)
        assert not any(bars(live))
    tell(live, kind="part", size=MOST_BYTES + 1)
    assert "limit of 500 MB" in caption(live)
    tell(live, kind="unreadable")
    assert "could not open" in caption(live)
    tell(live, [b"an upload that broke off"], kind="part", start=0, size=10**6)
    assert send(live, file) == "The network reads 1 0 2."
    tell(live, kind="clear")
    assert caption(live).startswith("Draw a digit")


def test_the_pad_reads_all_that_is_drawn_or_says_why_not(net):
    live = widgets.drawing_pad(net)

    def draw(*strokes):
        ink = written(strokes, 10, 12, (480, 240), (0, 0))
        return send(live, saved(picture_of(1 - ink)), drawn=True)

    assert draw([150, 2, 300, 2], [300, 2, 210, 220]) == "The network reads 7."
    small_zero = [330, 150, 305, 180, 330, 215, 355, 180, 330, 150]
    assert draw([200, 20, 190, 220], small_zero) == "The network reads 1 0."
    assert "a dot, a dash" in draw([200, 20, 190, 220], [400, 200, 402, 206])
    assert "a dot, a dash" in draw([100, 100, 300, 104])
    assert "blank" in draw()


def test_the_pad_takes_anything_with_outputs_and_classes():
    mine = SimpleNamespace(classes=["a", "<b>"], outputs=lambda X: np.tile([0.2, 0.7], (len(X), 1)))
    live = widgets.drawing_pad(mine)
    assert caption(live).startswith("The network reads <b>.")
    assert bars(live) == [0.2, 0.7]


def test_the_pad_refuses_what_cannot_read_digits(net):
    for wrong, message in [
        (net.thetas, "`outputs` and `classes`"),
        (nc.Network(nc.random_weights([2, 2]), np.arange(2), []), "400 pixels"),
        (SimpleNamespace(classes=range(10), outputs=net.predict), r"\(2, 10\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            widgets.drawing_pad(wrong)


@pytest.mark.parametrize("strength", [0, 1.5])
def test_distortions_shows_what_its_caption_says(strength):
    live, data = widgets.distortions(), course_digits()
    words = "copies distorted with strength 1.5" if strength else "exact copies"
    assert caption(live, strength=strength) == f"Top row: the originals. Below: {words}."
    assert_fits_a_phone(live.picture)
    drawn = live.picture.axes[0].images[0].get_array().reshape(4, 22, 10, 22, 4)[:, :20, :, :20]
    originals = data.X[np.argsort(data.y[:10])]
    expected = np.vstack([originals, nc.distort(np.tile(originals, (3, 1)), strength)])
    colours = INKED(expected.clip(0, 1.0), bytes=True)
    np.testing.assert_array_equal(drawn.swapaxes(1, 2).reshape(40, 400, 4), colours)
