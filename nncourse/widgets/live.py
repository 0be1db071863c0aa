"""The one mechanism behind every widget: controls, a picture and a caption, kept in step.

A widget is a function `update(job, **settings)` that changes the picture's artists and returns a
caption. It runs on a worker thread, which exists only while there is work, so the page never waits.
"""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython import get_ipython
from IPython.display import display
from PIL import Image

from nncourse.plots.asleep import saved_picture
from nncourse.plots.picture import SCREEN_DPI, WIDTH, Picture, encode
from nncourse.widgets import boxes, captions
from nncourse.widgets.controls import STYLE, Control
from nncourse.widgets.job import Cancelled, Job

Experiment = Mapping[str, Sequence[Any]]
PATIENCE = 2.0  # seconds that a cell waits for its widget's first result
_shown: dict[str, tuple[int, list[Live]]] = {}  # cell id -> execution count, and its widgets


class Access(anywidget.AnyWidget):
    """An unseen script that names a widget's parts for a screen reader, and lets Ctrl+S save."""

    _esm = Path(__file__).with_name("access.js").read_text(encoding="utf-8")
    alt = traitlets.Unicode().tag(sync=True)


class Live(ipywidgets.VBox):
    """A picture and its caption, which `update` redraws whenever one of the `controls` moves.

    If it `trains`, it gets a Stop button. `extras` are other widgets, to put before the controls.
    A handout holds a frame for every combination of the controls' `handout` values. Where those
    are too many, each of the `experiments` gives values for a few, to try beside their defaults.
    """

    def __init__(
        self,
        picture: Picture,
        update: Callable[..., str],
        controls: dict[str, Control],
        trains: bool = False,
        extras: Sequence[ipywidgets.Widget] = (),
        experiments: Sequence[Experiment] = (),
    ) -> None:
        self._experiments = experiments or [{n: c.handout_values for n, c in controls.items()}]
        self.picture, self.controls, self._update = picture, controls, update
        self._lock, self._idle = threading.Lock(), threading.Event()
        self._idle.set()
        self._job = Job({})
        self._frame: Image.Image | None = None
        self._error: Exception | None = None
        self._caption = ""

        # Training starts when a slider is let go, so what a drag passes through is never a run.
        built = {
            name: control.build(while_dragging=not trains) for name, control in controls.items()
        }
        self.selectors = {name: parts[0] for name, parts in built.items()}
        for selector in self.selectors.values():
            selector.observe(self.refresh, "value")
        self.button = ipywidgets.Button(description="Stop", layout={"width": "9em"})
        self.button.on_click(lambda _: self.refresh() if self._idle.is_set() else self.stop())
        self.status = ipywidgets.Label(layout={"width": "6em"})
        size = {"width": f"{WIDTH * SCREEN_DPI:.0f}px", "max_width": "100%"}
        own_size = size | {"width": f"{picture.screen_width}px", "margin": "6px 0 0"}
        self.image = ipywidgets.Image(layout=own_size)
        self.caption = ipywidgets.HTML(layout=size | {"margin": "0"})
        groups = [*built.values(), [self.button, self.status]] if trains else built.values()
        rows = [ipywidgets.Box(parts).add_class("nn-control") for parts in groups]
        panel = ipywidgets.Box([*extras, *rows], layout=size | {"flex_flow": "row wrap"})
        style = ipywidgets.HTML(
            f"<style>{captions.STYLE}{boxes.STYLE}{STYLE}</style>", layout={"display": "none"}
        )
        super().__init__([panel, self.image, self.caption, style, Access(alt=picture.alt)])
        self.add_class("nn-live")
        self.refresh()

    def refresh(self, _: object = None) -> None:
        """Start again from the controls' present values. The last call wins."""
        with self._lock:
            self._job.cancelled = True
            settings = {name: selector.value for name, selector in self.selectors.items()}
            self._job = Job(settings, self._publish)
            if self._idle.is_set():
                # Not a daemon: Python aborts if it exits while one is inside matplotlib's C++.
                threading.Thread(target=self._work, name="nncourse widget").start()
                self._idle.clear()

    def stop(self) -> None:
        self._job.cancelled = True

    def wait(self, timeout: float | None = 120) -> None:
        """Return once the picture is up to date, or raise what went wrong in the worker."""
        if not self._idle.wait(timeout):
            raise TimeoutError(f"The widget is still at work after {timeout} seconds.")
        if self._error:
            raise self._error

    def handout_settings(self) -> list[dict[str, Any]]:
        """List the settings for which a handout holds a frame, each once."""
        found: dict[tuple[Any, ...], None] = {}
        for experiment in self._experiments:
            choices = [
                [v for v in control.values if v == control.default or v in experiment.get(name, ())]
                for name, control in self.controls.items()
            ]
            found |= dict.fromkeys(itertools.product(*choices))
        return [dict(zip(self.controls, values, strict=True)) for values in found]

    def frames(self) -> Iterator[tuple[Image.Image, str]]:
        """Yield a picture and a caption for each of the handout's settings."""
        self.wait()
        for settings in self.handout_settings():
            caption = self._update(Job(settings), **settings)
            yield self.picture.image(), caption

    def still(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the latest frame, as a notebook stores a picture."""
        return self.picture.still(self._frame) if self._frame else ({}, {})

    def _work(self) -> None:
        """Run the newest job, again and again, until none has arrived meanwhile."""
        job = None
        while True:
            with self._lock:
                if job is self._job:
                    self.button.description = "Train again"
                    self._idle.set()
                    return
                job, self._error = self._job, None
            self.button.description, self.status.value = "Stop", "Training…"
            try:
                self._publish(self._update(job, **job.settings))
                self.status.value = ""
            except Cancelled:
                if job is self._job:
                    self.status.value = "Stopped."
                    self._say(captions.paragraphs("<b>Stopped</b> before the end.") + self._caption)
            except Exception as error:
                self._error, self.status.value = error, ""
                problem = escape(f"{type(error).__name__}: {error}")
                self._say(f'<p role="alert"><b>Something went wrong.</b> {problem}</p>')

    def _publish(self, caption: str) -> None:
        self._frame = self.picture.image()
        self.image.value = encode(self._frame, "png", compress_level=1)
        self._caption = caption
        self._say(caption)

    def _say(self, html: str) -> None:
        self.caption.value = f'<div class="nn-caption">{html}</div>'

    def close(self) -> None:
        """Stop the work, and free this widget with all its parts."""
        if getattr(self, "comm", None):
            self.stop()
            parts = [self, self.button, self.status]
            for part in parts:
                parts += getattr(part, "children", ())
            for part in set(parts):
                for name in ("layout", "style"):  # widgets too, which ipywidgets would keep
                    if hasattr(part, name):
                        getattr(part, name).close()
                ipywidgets.Widget.close(part)

    # Colab has ipywidgets 7, which would show the widget by this method and not by the next one.
    _ipython_display_ = None

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """Show the widget, after a still picture that stands in for it in a saved notebook."""
        self._replace_earlier_output()
        if finished := self._idle.wait(PATIENCE):
            self.wait()
        saved = display(saved_picture(*self.still()), raw=True, display_id=True)

        def save_when_finished() -> None:
            self._idle.wait()
            saved.update(saved_picture(*self.still()), raw=True)

        if saved and not finished:
            threading.Thread(target=save_when_finished, daemon=True).start()
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        return {"application/vnd.jupyter.widget-view+json": view, "text/plain": self.picture.alt}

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
