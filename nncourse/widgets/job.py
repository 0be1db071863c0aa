"""One attempt to bring a widget's picture up to date, which a newer setting may cancel."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

FRAME_INTERVAL = 0.15  # seconds; more frames than this would slow the training that they show


class Cancelled(Exception):
    """Raised inside a job that was stopped, or that a newer setting has replaced."""


@dataclass
class Job:
    """The controls' values, and the way to show frames while the work on them goes on."""

    settings: dict[str, Any]
    publish: Callable[[str], None] | None = None  # None when only the last frame is wanted
    cancelled: bool = False
    last_frame: float = field(default=-float("inf"), init=False)

    def progress(self, draw: Callable[[], str] | None, interval: float = FRAME_INTERVAL) -> None:
        """Call at each step of a long run. `draw` updates the picture and returns its caption."""
        if draw and self.publish and time.monotonic() - self.last_frame >= interval:
            self.publish(draw())
            self.last_frame = time.monotonic()
        if self.cancelled:
            raise Cancelled
