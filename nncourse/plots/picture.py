"""The one kind of figure: it has alt text, needs no pyplot, and redraws only what moves."""

from __future__ import annotations

import base64
import io
import threading
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator
from PIL import Image

# Okabe and Ito's colours, which stay apart under every common colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9"
INK, FAINT, GREY, PAPER = "#222222", "#555555", "#8A8A8A", "#F3F3F3"
COLOURS = [BLUE, ORANGE, GREEN, PINK, SKY]
SIGNED = LinearSegmentedColormap.from_list("signed", ["#003F66", BLUE, PAPER, ORANGE, "#702F00"])
SOFT = LinearSegmentedColormap.from_list("soft", ["#7DB8DE", "white", "#F2AA72"])
INKED = LinearSegmentedColormap.from_list("inked", [PAPER, "black"])

WIDTH = 7.5  # inches
PANEL = 4.4  # inches: in a panel any wider, 10 pt text would be under 11 px on a phone
ZOOM = 1.15  # for a picture no wider than that, which would look lost on a desktop
DPI, SCREEN_DPI = 120, 96  # drawn a little larger than shown, to stay sharp
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def plain_number(value: float, _position: Any = None) -> str:
    """Write a tick as 0.01, 1000 or 10⁻⁶, without mathtext, which is slow and unsafe in threads."""
    power = round(np.log10(value)) if value > 0 else 0
    if abs(power) > 3 and np.isclose(value / 10.0**power, 1):
        return "10" + str(power).translate(SUPERSCRIPTS)
    return f"{value:g}".replace("-", "−")


class Picture(Figure):
    """A figure with alt text, which a notebook shows and a widget can redraw quickly.

    `image` keeps the background, and redraws only the artists made with `animated=True`. So only
    those may change between calls, and a panel's limits and title, if they take just a few values.
    """

    def __init__(self, alt: str, height: float = 3.0, width: float = WIDTH) -> None:
        zoom = ZOOM if width <= PANEL else 1
        super().__init__((width, height), DPI * zoom, facecolor="white")
        self.set_layout_engine("constrained", h_pad=0.07)
        self.alt = alt
        self.screen_width = round(width * SCREEN_DPI * zoom)
        self.seams: list[tuple[Axes, float]] = []  # each x at which a wide panel may be cut
        self._agg = FigureCanvasAgg(self)
        self._backgrounds: dict[object, Any] = {}
        self._lock = threading.Lock()

    def panels(self, layout: str = "a", **grid: Any) -> list[Axes]:
        """Make a panel for each letter, from a on: "ab;cb" puts a above c, beside a tall b."""
        panels = self.subplot_mosaic(layout, **grid)
        for axes in panels.values():
            axes.spines[["top", "right"]].set_visible(False)
            axes.set_title("", fontsize=10.5)
        return [panels[name] for name in sorted(panels)]

    def image(self, *, afresh: bool = False) -> Image.Image:
        """Draw the figure. With `afresh`, also lay it out again, and keep no old background."""
        with self._lock:
            if afresh:
                self._backgrounds.clear()
                self.set_layout_engine("constrained", h_pad=0.07)
            view = tuple((a.get_xlim(), a.get_ylim(), a.get_title()) for a in self.axes)
            if view not in self._backgrounds:
                self._agg.draw()
                self.set_layout_engine("none")  # the panels stay put when their limits change
                self._backgrounds[view] = self._agg.copy_from_bbox(self.bbox)
            self._agg.restore_region(self._backgrounds[view])
            moving = [a for axes in self.axes for a in axes.get_children() if a.get_animated()]
            for artist in sorted(moving, key=lambda artist: artist.zorder):
                self.draw_artist(artist)
            return Image.fromarray(np.asarray(self._agg.buffer_rgba())).convert("RGB")

    def still(self, image: Image.Image) -> tuple[dict[str, Any], dict[str, Any]]:
        """Give `image` as a notebook stores it: a small PNG, and metadata with the alt text."""
        png = encode(image.quantize(255, Image.Quantize.MAXCOVERAGE), "png")
        data = {"image/png": base64.b64encode(png).decode(), "text/plain": self.alt}
        return data, {"image/png": {"alt": self.alt, "width": self.screen_width}}

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return self.still(self.image(afresh=True))


def encode(image: Image.Image, kind: str, **options: Any) -> bytes:
    """Return the bytes of an image file of that `kind`, such as "png"."""
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def label(axes: Axes, title: str = "", x: str = "", y: str = "", log: str = "") -> None:
    """Name a panel and its axes. `log` lists the logarithmic ones: "x", "y" or "xy"."""
    axes.set_title(title, fontsize=10.5)
    axes.set(xlabel=x, ylabel=y, **{f"{name}scale": "log" for name in log})
    for name in log:
        axis = getattr(axes, f"{name}axis")
        axis.set_major_formatter(FuncFormatter(plain_number))
        axis.set_minor_locator(NullLocator())
