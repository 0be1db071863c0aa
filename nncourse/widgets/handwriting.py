"""Lessons 09 and 10: distorted digits, and the learner's own."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

import nncourse as nc
from nncourse.plots.charts import Outputs
from nncourse.plots.images import Gallery
from nncourse.plots.picture import Picture, label
from nncourse.reader.reading import read_drawing
from nncourse.support.inputs import Array
from nncourse.support.threads import one_blas_thread
from nncourse.widgets.captions import paragraphs
from nncourse.widgets.controls import Control
from nncourse.widgets.examples import course_digits
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live

MOST_BYTES = 500 * 10**6  # room for 120 megapixels without compression
INVITATION = "Draw a digit or a whole number, or upload a picture of one."


def distortions() -> Live:
    """Show ten digits, above three random distortions of each."""
    data = course_digits()
    originals = data.X[np.argsort(data.y[:10])]
    picture = Picture("Ten digits in the top row, and three distorted copies below each.", 3.1)
    gallery = Gallery(picture.panels()[0], 400, columns=10, rows=4)

    def update(job: Job, strength: float) -> str:
        with one_blas_thread():  # or its threads spin on, while the browser needs the core
            copies = nc.distort(np.tile(originals, (3, 1)), strength, seed=0)
        gallery.show(np.vstack([originals, copies]))
        below = f"copies distorted with strength {strength:g}" if strength else "exact copies"
        return paragraphs(f"Top row: the originals. Below: {below}.")

    return Live(picture, update, {"strength": Control("Strength", [q / 4 for q in range(13)], 1)})


class Pad(anywidget.AnyWidget):
    """A canvas for mouse, pen or finger, and its buttons. It hands each new picture to `read`.

    A Jupyter server drops any message over 10 MiB, so pictures arrive in parts.
    """

    _esm = Path(__file__).with_name("pad.js").read_text(encoding="utf-8")
    most_bytes = traitlets.Int(MOST_BYTES).tag(sync=True)

    def __init__(self, read: Callable[..., None]) -> None:
        super().__init__(layout={"max_width": "100%"})
        self.read, self.parts = read, list[bytes]()
        self.on_msg(self.receive)

    def receive(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        """Hand `read` the picture's bytes and whether it was drawn, or why there is no picture."""
        if message["kind"] == "clear":
            self.read(INVITATION)
        elif message["kind"] == "unreadable":
            self.read("The browser could not open that file. Choose it again.")
        elif message["size"] > MOST_BYTES:
            self.read(f"The file is over the limit of {MOST_BYTES // 10**6} MB. Crop or shrink it.")
        else:
            if message["start"] == 0:
                self.parts = []
            self.parts += map(bytes, buffers)
            if sum(map(len, self.parts)) == message["size"]:
                self.read(b"".join(self.parts), message["drawn"])
                self.parts = []


def with_pad(picture: Picture, show: Callable[[Array], str]) -> Live:
    """Put the pad above any picture. `show(X)` draws the digits X (k, 400) and returns a caption.

    With nothing to read, k is 0: `show` then only wipes the picture, and the pad gives the reason.
    """
    content: tuple[bytes | str | None, bool] = None, False  # a sample stands in for None

    def update(job: Job) -> str:
        latest, drawn = content
        if latest is None:
            return show(course_digits().X_val[:1]) + paragraphs("This is a sample: draw your own.")
        if isinstance(latest, bytes):
            try:
                X = read_drawing(latest) if drawn else nc.read_digits(latest)
            except ValueError as problem:
                latest = str(problem)
            else:
                return show(X)
        show(np.zeros((0, 400)))
        return paragraphs(escape(latest))

    def read(new: bytes | str, drawn: bool = False) -> None:
        nonlocal content
        content = new, drawn
        live.refresh()

    live = Live(picture, update, {}, extras=[Pad(read)])
    return live


def drawing_pad(net: Any) -> Live:
    """Draw or upload digits, and see what a network trained on the 400 pixels makes of them.

    `net` is a `Network`, or anything else with `classes` (K,) and `outputs(X)`, which gives (m, K).
    """
    if not hasattr(net, "outputs") or not hasattr(net, "classes"):
        raise ValueError(f"The pad needs a network, with `outputs` and `classes`, not {net!r:.60}")
    classes = np.asarray(net.classes)
    try:
        shape = np.shape(net.outputs(course_digits().X_val[:2]))
    except ValueError as problem:
        raise ValueError(f"The pad needs a network for the digits' 400 pixels. {problem}") from None
    if shape != (2, len(classes)):
        raise ValueError(f"For 2 digits, `outputs` should give (2, {len(classes)}), not {shape}.")
    picture = Picture("The pixels that the network sees, and its outputs for the last digit.", 2.3)
    left, right = picture.panels("ab")
    label(left, "What the network sees")
    label(right, "Its outputs for the last digit", "digit", "activation")
    seen, bars = Gallery(left, 400, columns=2), Outputs(right, classes.tolist())

    def show(X: Array) -> str:
        seen.show(X)
        if len(X) == 0:
            bars.show(np.zeros(len(classes)))
            return ""
        H = np.asarray(net.outputs(X))
        bars.show(H[-1])
        answers = " ".join(map(str, classes[H.argmax(axis=1)]))
        return paragraphs(f"The network reads <b>{escape(answers)}</b>.")

    return with_pad(picture, show)
