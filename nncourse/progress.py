"""A progress bar that appears only once a run has lasted a second."""

import sys
import threading
from typing import Any

from tqdm import tqdm

PATIENCE = 1.0  # seconds


def progress_bar(description: str, total: int | None) -> Any:
    """A context manager; call its `update()` after each step."""
    # A worker thread has no cell of its own to write in, and its widget shows the progress.
    in_worker = threading.current_thread() is not threading.main_thread()
    # Jupyter paints stderr red, even once the bar is wiped.
    in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
    stream = sys.stdout if in_notebook else sys.stderr
    return tqdm(
        desc=description, total=total, file=stream, delay=PATIENCE, leave=False, disable=in_worker
    )
