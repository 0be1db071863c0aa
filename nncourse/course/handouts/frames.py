"""A figure or a widget as a handout holds it: frames, cut into strips."""

import base64
import math
from collections.abc import Iterable
from hashlib import sha1
from typing import Any

from PIL.Image import Image

from nncourse.plots.picture import Picture, encode
from nncourse.plots.strips import smallest_text, strips
from nncourse.widgets.live import Live

POINTS_PER_INCH = 72


def record_figure(figure: Picture | Live) -> dict[str, Any]:
    """Return all that a handout needs in order to show a figure or a widget, as plain data."""
    if isinstance(figure, Live):
        figure.wait(None)
        return record_widget(figure)
    frames = record_frames(figure, [([], (figure.image(afresh=True), ""))])
    return frames | {"controls": [], "start": 0, "widget": False}


def record_widget(live: Live) -> dict[str, Any]:
    """Record a widget's controls, and a frame for each of the settings that a handout holds."""
    settings, controls, offered = live.handout_settings(), [], {}
    for name, control in live.controls.items():
        offered[name] = [v for v in control.values if any(s[name] == v for s in settings)]
        texts = [control.text(value) for value in offered[name]]
        controls.append({"label": control.label, "kind": control.kind, "texts": texts})
    places = [[offered[name].index(value) for name, value in s.items()] for s in settings]
    start = settings.index({name: control.default for name, control in live.controls.items()})
    frames = record_frames(live.picture, zip(places, live.frames(), strict=True))
    return frames | {"controls": controls, "start": start, "widget": True}


def record_frames(
    picture: Picture, frames: Iterable[tuple[list[int], tuple[Image, str]]]
) -> dict[str, Any]:
    """Record each frame as strips. A strip that several frames share is stored once."""
    edges, height = strips(picture), int(picture.bbox.height)
    images: list[str] = []
    known: dict[bytes, int] = {}

    def store(strip: Image) -> int:
        digest = sha1(strip.tobytes()).digest()
        if digest not in known:
            known[digest] = len(images)
            webp = encode(strip, "webp", quality=78, method=2)  # twice as quick as the default
            images.append(f"data:image/webp;base64,{base64.b64encode(webp).decode()}")
        return known[digest]

    recorded = []
    for at, (image, caption) in frames:
        parts = [store(image.crop((left, 0, right, height))) for left, right in edges]
        recorded.append({"at": at, "images": parts, "caption": caption})
    scale = picture.screen_width / picture.bbox.width
    text = smallest_text(picture) / POINTS_PER_INCH * picture.dpi * scale
    alike = {"height": height * scale, "text": text if math.isfinite(text) else None}
    sizes = [{"width": (right - left) * scale} | alike for left, right in edges]
    return {"alt": picture.alt, "strips": sizes, "images": images, "frames": recorded}
