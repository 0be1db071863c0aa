"""Runs inside a notebook's kernel, where it turns each widget into what a file can hold."""

import base64
import math
from typing import Any

from IPython import get_ipython

from nncourse import progress
from nncourse.course import FRAMES
from nncourse.plots.picture import encode
from nncourse.widgets.live import Live


def prepare(frames: bool) -> None:
    def export(live: Live) -> tuple[dict[str, Any], dict[str, Any]]:
        live.wait(None)
        data, metadata = live.still()
        return data | ({FRAMES: record(live)} if frames else {}), metadata

    progress.PATIENCE = math.inf
    shell: Any = get_ipython()
    shell.display_formatter.mimebundle_formatter.for_type(Live, export)


def record(live: Live) -> dict[str, Any]:
    """A widget's controls, and a picture and a caption for each combination of their values."""
    controls = []
    for control in live.controls.values():
        values = list(control.handout_values)
        start = values.index(control.default) if control.default in values else 0
        texts = [control.text(value) for value in values]
        controls.append(
            {"label": control.label, "kind": control.kind, "texts": texts, "start": start}
        )
    frames = [
        (base64.b64encode(encode(image, "webp", quality=75)).decode(), caption)
        for image, caption in live.frames()
    ]
    return {"controls": controls, "frames": frames}
