"""Long runs, with a progress bar that appears only once they have lasted a second."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from operator import length_hint
from typing import Any, TypeVar

from nncourse.support.threads import one_blas_thread

PATIENCE = 1.0  # seconds
T = TypeVar("T")


def progress_bar(description: str, total: int | None) -> Any:
    """Return a bar to use in a `with` statement. Call its `update()` after each step."""
    from tqdm import tqdm  # most of the checker's children never need it

    # A worker thread has no cell of its own to write in, and its widget shows the progress.
    in_worker = threading.current_thread() is not threading.main_thread()
    # Jupyter paints stderr red, even once the bar is wiped.
    in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
    stream = sys.stdout if in_notebook else sys.stderr
    return tqdm(
        desc=description, total=total, file=stream, delay=PATIENCE, leave=False, disable=in_worker
    )


def steps(iterable: Iterable[T], description: str = "Training") -> Iterator[T]:
    """`for epoch in steps(range(30)):` is the same loop, with a progress bar and on one core."""
    with one_blas_thread(), progress_bar(description, length_hint(iterable) or None) as bar:
        for item in iterable:
            yield item
            bar.update()


def minimize(fun: Callable[..., Any], *arguments: Any, **settings: Any) -> Any:
    """Run `scipy.optimize.minimize` with a progress bar, and on one core, where it is quicker."""
    from scipy import optimize  # SciPy takes longer to import than all the rest

    def counted(*values: Any) -> Any:
        bar.update()
        return fun(*values)

    with one_blas_thread(), progress_bar("Minimizing", None) as bar:
        return optimize.minimize(counted, *arguments, **settings)
