"""Share the examples out among the cores.

NumPy and SciPy each bring a pool of threads that spin while they wait, and so slow down each other
and every other kernel on the machine. We hold both to one thread and use threads that sleep.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from threadpoolctl import ThreadpoolController

BLOCK = 2500  # examples; fixed, so that results do not depend on the number of cores
MOST_THREADS = 8

_lock = threading.Lock()
_runs: set[object] = set()
_limit = ExitStack()


@cache  # finding the libraries takes milliseconds
def _controller() -> ThreadpoolController:
    import_module("scipy.linalg")  # its pool can be found only once it is loaded
    return ThreadpoolController()


def _set_limit() -> None:
    # Only the thread that set a limit may lift it, and the last run out is often another one.
    keeper, held = _limit.enter_context(ThreadPoolExecutor(1)), ExitStack()
    _limit.callback(keeper.submit, held.close)
    controller = _controller()
    keeper.submit(lambda: held.enter_context(controller.limit(limits=1, user_api="blas"))).result()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is process-wide, so the first run in sets it and the last one out restores it."""
    run = object()
    try:
        with _lock:
            if not _runs:
                _set_limit()
            _runs.add(run)
        yield
    finally:
        with _lock:
            _runs.discard(run)
            if not _runs:
                _limit.close()


def blocks_of(m: int) -> list[slice]:
    """Rows 0 to m, in equal blocks of at most BLOCK."""
    count = -(-m // BLOCK)
    return [slice(m * i // count, m * (i + 1) // count) for i in range(count)]


@contextmanager
def parallel_map(tasks: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A function like `map`, for `tasks` pieces of work at a time."""
    threads = min(tasks, os.cpu_count() or 1, MOST_THREADS)
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        yield pool.map if threads > 1 else map
