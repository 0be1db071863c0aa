"""What must hold of every picture and caption, at every setting."""

import html
import random
import re

import numpy as np

from nncourse.plots.strips import smallest_text, strips

PHONE = 350  # pixels that a handout leaves for a figure, on a screen 390 wide


def drawn_points(axes):
    """Each visible artist, with its points in pixels."""
    for line in axes.lines:
        points = line.get_xydata()
        if line.get_linestyle() != "None":  # a curve may end at the edge, but no dot may vanish
            points = points[~np.isnan(points).any(axis=1)]
        yield line, line.get_transform().transform(points)
    for collection in axes.collections:
        if collection.get_offset_transform() == axes.transData:  # a scatter
            yield collection, axes.transData.transform(collection.get_offsets())
        else:
            for path in collection.get_paths():
                yield collection, collection.get_transform().transform(path.vertices)
    for artist in [*axes.images, *axes.patches]:
        yield artist, artist.get_window_extent().get_points()


def assert_inside_the_axes(picture):
    for axes in picture.axes:
        low, high = axes.bbox.padded(1).get_points()
        for artist, points in drawn_points(axes):
            if artist.get_visible():
                assert np.all((low <= points) & (points <= high)), f"{artist} leaves its axes"
        for text in [axes.title, *axes.texts]:
            if text.get_visible() and text.get_text():
                corners = text.get_window_extent().get_points()
                assert picture.bbox.padded(1).count_contains(corners) == 2, f"{text} is cut off"


def assert_fits_a_phone(picture):
    picture.image()
    for left, right in strips(picture):
        scale = min(picture.screen_width / picture.bbox.width, PHONE / (right - left))
        assert smallest_text(picture) / 72 * picture.dpi * scale >= 11, (left, right)


def plain(markup):
    spaced = re.sub("</(td|th|p)>", " ", markup)
    return html.unescape(re.sub("<.*?>", "", spaced)).strip()


def caption(live, **settings):
    """The caption's text at these settings. Raises whatever the worker raised."""
    for name, value in settings.items():
        live.selectors[name].value = value
    live.wait()
    assert_inside_the_axes(live.picture)
    text = plain(live.caption.value)
    assert not re.search(r"\b(nan|inf)\b", text)
    return text


def sweep(live, extra=0):
    """Settings: each control's ends, or whole menu, with the rest at their defaults; all at one end
    and at the other; and `extra` that are drawn at random."""
    controls, rng = live.controls, random.Random(0)
    defaults = {name: control.default for name, control in controls.items()}
    found = [defaults]
    for name, control in controls.items():
        ends = [control.values[0], control.values[-1]]
        found += [
            defaults | {name: v} for v in (ends if control.kind == "slider" else control.values)
        ]
    found += [{name: c.values[end] for name, c in controls.items()} for end in (0, -1)]
    found += [{name: rng.choice(c.values) for name, c in controls.items()} for _ in range(extra)]
    return [settings for i, settings in enumerate(found) if settings not in found[:i]]
