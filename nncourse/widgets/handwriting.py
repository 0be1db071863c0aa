"""Lessons 09 and 10: distorted digits, and the learner's own."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import numpy as np
import traitlets

import nncourse as nc
from nncourse.plots.charts import Outputs
from nncourse.plots.images import Gallery
from nncourse.plots.picture import Picture, label
from nncourse.support.inputs import Array
from nncourse.widgets.captions import paragraphs
from nncourse.widgets.controls import Control
from nncourse.widgets.examples import course_digits
from nncourse.widgets.job import Job
from nncourse.widgets.live import Live


def distortions() -> Live:
    """Ten digits, above three random distortions of each."""
    data = course_digits()
    originals = data.X[np.argsort(data.y[:10])]
    picture = Picture("Ten digits in the top row, and three distorted copies below each.", 3.1)
    gallery = Gallery(picture.panels()[0], 400, columns=10, rows=4)

    def update(job: Job, strength: float) -> str:
        copies = nc.distort(np.tile(originals, (3, 1)), strength, seed=0)
        gallery.show(np.vstack([originals, copies]))
        return paragraphs(
            f"Top row: the originals. Below: copies distorted with strength {strength:g}."
        )

    return Live(picture, update, {"strength": Control("Strength", [q / 4 for q in range(13)], 1)})


class Pad(anywidget.AnyWidget):
    """A canvas for mouse, pen or finger. `png` is the drawing, or empty while it is blank."""

    _esm = Path(__file__).with_name("pad.js").read_text(encoding="utf-8")
    png = traitlets.CBytes().tag(sync=True)  # with Bytes, the pixels silently never arrive
    clearings = traitlets.Int().tag(sync=True)


def with_pad(picture: Picture, show: Callable[[Array], str]) -> Live:
    """The pad above any picture. `show(X)` draws the digits X (k, 400) and returns a caption.

    With nothing to read, k is 0: `show` then only wipes the picture, and the pad gives the reason.
    """
    pad, clear = Pad(), ipywidgets.Button(description="Clear", layout={"width": "6em"})
    upload = ipywidgets.FileUpload(
        accept="image/*", description="Upload a picture", layout={"width": "13em"}
    )
    content: bytes | None = None  # until the first stroke, a sample stands in

    def update(job: Job) -> str:
        if content is None:
            return show(course_digits().X_val[:1]) + paragraphs("This is a sample: draw your own.")
        show(np.zeros((0, 400)))
        if content == b"":
            return paragraphs("Draw a digit, or upload a picture of one.")
        try:
            X = nc.read_digit(content)[None]
        except ValueError as problem:
            return paragraphs(escape(str(problem)))
        return show(X)

    def read(new: bytes, wipe: bool) -> None:
        nonlocal content
        content = new
        pad.clearings += wipe
        live.refresh()

    def read_upload(_: object) -> None:
        if upload.value:
            read(bytes(upload.value[0].content), wipe=True)
            upload.value = ()  # so that the same file can be sent again

    live = Live(picture, update, {}, extras=[pad, clear, upload])
    pad.observe(lambda change: read(change.new, wipe=False) if change.new else None, "png")
    clear.on_click(lambda _: read(b"", wipe=True))
    upload.observe(read_upload, "value")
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
    picture = Picture("The 20 by 20 pixels that the network sees, and its ten outputs.", 2.3, 6)
    left, right = picture.panels("ab", width_ratios=[2, 3])
    label(left, "What the network sees")
    label(right, "Its outputs", "digit", "activation")
    seen, bars = Gallery(left, 400, columns=1), Outputs(right, classes.tolist())

    def show(X: Array) -> str:
        seen.show(X)
        if len(X) == 0:
            bars.show(np.zeros(len(classes)))
            return ""
        H = np.asarray(net.outputs(X))
        bars.show(H[-1])
        return paragraphs(f"The network reads <b>{escape(str(classes[H[-1].argmax()]))}</b>.")

    return with_pad(picture, show)
