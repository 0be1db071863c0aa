"""The one mechanism behind every widget: controls, a picture and a caption, kept in step.

A widget is a function `update(job, **settings)` that changes the picture's artists and returns a
caption. It runs on a worker thread, which exists only while there is work, so the page never waits.
"""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import Any

import ipywidgets
import traitlets
from IPython import get_ipython
from PIL import Image

from nncourse.plots.picture import Picture, encode
from nncourse.widgets import captions
from nncourse.widgets.controls import Control
from nncourse.widgets.job import Cancelled, Job

PATIENCE = 2.0  # seconds that a cell waits for its widget's first result
# In the dark theme, a menu's chosen button would hardly differ from the others.
STYLE = captions.STYLE + ".nn-live .widget-toggle-button.mod-active { outline: 2px solid #2196F3 }"
_shown: dict[str, tuple[int, list["Live"]]] = {}  # cell id -> execution count, and its widgets


class DescribedImage(ipywidgets.Image):
    # The tooltip is the picture's only accessible name, and the browser needs this to show one.
    description = traitlets.Unicode().tag(sync=True)


class Live(ipywidgets.VBox):
    def __init__(
        self,
        picture: Picture,
        update: Callable[..., str],
        controls: dict[str, Control],
        trains: bool = False,
        extras: Sequence[ipywidgets.Widget] = (),
    ) -> None:
        self.picture, self.controls, self._update = picture, controls, update
        self._lock, self._idle = threading.Lock(), threading.Event()
        self._idle.set()
        self._job = Job({})
        self._frame: Image.Image | None = None
        self._error: Exception | None = None

        built = {name: control.build() for name, control in controls.items()}
        self.selectors = {name: parts[0] for name, parts in built.items()}
        for selector in self.selectors.values():
            selector.observe(self.refresh, "value")
        self.button = ipywidgets.Button(description="Stop", layout={"width": "9em"})
        self.button.on_click(lambda _: self.refresh() if self._idle.is_set() else self.stop())
        size = {"width": f"{picture.screen_width}px", "max_width": "100%"}
        self.image = DescribedImage(tooltip=picture.alt, layout=size | {"margin": "6px 0 0"})
        self.caption = ipywidgets.HTML(layout=size | {"margin": "0"})
        panel = [*extras, *itertools.chain(*built.values()), *[self.button] * trains]
        self._controls = ipywidgets.Box(panel, layout=size | {"flex_flow": "row wrap"})
        super().__init__([self._controls, self.image, self.caption])
        self.add_class("nn-live")
        self.refresh()

    def refresh(self, _: object = None) -> None:
        """Start again from the controls' present values. The last call wins."""
        with self._lock:
            self._job.cancelled = True
            settings = {name: selector.value for name, selector in self.selectors.items()}
            self._job = Job(settings, self._publish)
            if self._idle.is_set():
                threading.Thread(target=self._work, name="nncourse widget", daemon=True).start()
                self._idle.clear()

    def stop(self) -> None:
        self._job.cancelled = True

    def wait(self, timeout: float | None = 120) -> None:
        """Return once the picture is up to date, or raise what went wrong in the worker."""
        if not self._idle.wait(timeout):
            raise TimeoutError(f"The widget is still at work after {timeout} seconds.")
        if self._error:
            raise self._error

    def frames(self) -> Iterator[tuple[Image.Image, str]]:
        """A picture and a caption for each combination of the controls' handout values."""
        self.wait()
        for values in itertools.product(*(c.handout_values for c in self.controls.values())):
            settings = dict(zip(self.controls, values, strict=True))
            caption = self._update(Job(settings), **settings)
            yield self.picture.image(), caption

    def still(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The latest frame, as a notebook stores a picture."""
        return self.picture.still(self._frame) if self._frame else ({}, {})

    def _work(self) -> None:
        job = None
        while True:
            with self._lock:
                if job is self._job:
                    self.button.description = "Train again"
                    self._idle.set()
                    return
                job, self._error = self._job, None
            self.button.description = "Stop"
            try:
                self._publish(self._update(job, **job.settings))
            except Cancelled:
                if job is self._job:
                    self.caption.value += "<b>Stopped.</b>"
            except Exception as error:
                self._error = error
                problem = escape(f"{type(error).__name__}: {error}")
                self._say(f'<p role="alert"><b>Something went wrong.</b> {problem}</p>')

    def _publish(self, caption: str) -> None:
        self._frame = self.picture.image()
        self.image.value = encode(self._frame, "png", compress_level=1)
        self._say(caption)

    def _say(self, html: str) -> None:
        self.caption.value = f'<style>{STYLE}</style><div class="nn-caption">{html}</div>'

    def close(self) -> None:
        if getattr(self, "comm", None):
            self.stop()
            for part in {self.button, *self._controls.children, *self.children, self}:
                for name in ("layout", "style"):  # widgets too, which ipywidgets would keep
                    if hasattr(part, name):
                        getattr(part, name).close()
                ipywidgets.Widget.close(part)

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        self._replace_earlier_output()
        if self._idle.wait(PATIENCE):
            self.wait()
        data, metadata = self.still()
        return super()._repr_mimebundle_(**options) | {
            "text/plain": self.picture.alt
        } | data, metadata

    def _replace_earlier_output(self) -> None:
        """Close the widgets that this cell made when it last ran: nothing else would free them."""
        shell: Any = get_ipython()
        request = getattr(shell, "parent_header", None) or {}
        if cell := request.get("metadata", {}).get("cellId"):
            count, earlier = _shown.pop(cell, (0, []))
            same_run = count == shell.execution_count
            _shown[cell] = (shell.execution_count, [*earlier, self] if same_run else [self])
            in_use = [widget for _, widgets in _shown.values() for widget in widgets]
            for widget in earlier:
                if widget not in in_use:
                    widget.close()
