"""Lessons 09 and 10: distorted digits, and the learner's own."""

from html import escape
from pathlib import Path

import anywidget
import ipywidgets
import numpy as np
import traitlets

import nncourse as nc
from nncourse.plots.charts import Outputs
from nncourse.plots.images import Gallery
from nncourse.plots.picture import Picture, label
from nncourse.widgets.captions import paragraphs
from nncourse.widgets.controls import Control
from nncourse.widgets.examples import course_digits
from nncourse.widgets.live import Live
from nncourse.widgets.run import Run


def distortions() -> Live:
    """Ten digits, above three random distortions of each."""
    data = course_digits()
    originals = data.X[np.argsort(data.y[:10])]
    picture = Picture("Ten digits in the top row, and three distorted copies below each.", 3.1)
    gallery = Gallery(picture.panels()[0], 400, columns=10, rows=4)

    def update(run: Run, strength: float) -> str:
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


def drawing_pad(net: nc.Network) -> Live:
    """Draw or upload a digit, and see what a network trained on the 400 pixels makes of it."""
    if not isinstance(net, nc.Network) or net.layer_sizes[0] != 400:
        raise ValueError(
            f"The pad needs a network trained on the digits' 400 pixels, not {net!r:.60}"
        )
    picture = Picture("The 20 by 20 pixels that the network sees, and its ten outputs.", 2.3, 6)
    left, right = picture.panels("ab", width_ratios=[2, 3])
    label(left, "What the network sees")
    label(right, "Its outputs", "digit", "activation")
    seen, outputs = Gallery(left, 400, columns=1), Outputs(right, net.classes.tolist())
    pad, clear = Pad(), ipywidgets.Button(description="Clear", layout={"width": "6em"})
    upload = ipywidgets.FileUpload(
        accept="image/*", description="Upload a picture", layout={"width": "13em"}
    )
    content: bytes | None = None  # until the first stroke, a sample stands in

    def update(run: Run) -> str:
        seen.show(np.zeros((1, 400)))
        outputs.show(np.zeros(len(net.classes)))
        if content == b"":
            return paragraphs("Draw a digit, or upload a picture of one.")
        try:
            x = course_digits().X_val[0] if content is None else nc.read_digit(content)
        except ValueError as problem:
            return paragraphs(escape(str(problem)))
        seen.show(x[None])
        outputs.show(net.outputs(x))
        invitation = " This is a sample: draw your own." * (content is None)
        return paragraphs(f"The network reads <b>{escape(str(net.predict(x)))}</b>.{invitation}")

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
