"""Hold BLAS to one thread.

NumPy and SciPy each bring a pool of threads that spin while they wait, and so slow down each other
and every other kernel on the machine. PyPI's OpenBLAS has one limit for the whole process. MKL and
OpenMP builds, which conda can bring, have one for each thread. We set both kinds.
"""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_runs: set[object] = set()
_process_limit = ExitStack()


@cache  # finding the libraries takes milliseconds
def _controller() -> ThreadpoolController:
    import_module("scipy.linalg")  # its pool can be found only once it is loaded
    return ThreadpoolController()


def limit_this_thread() -> Any:
    """Hold BLAS to one thread, for a thread that starts and ends inside `one_blas_thread`."""
    return _controller().limit(limits=1, user_api="blas")


def _limit_the_process() -> None:
    """Set the limit from a thread that waits to lift it, until `_process_limit` is closed."""
    # Only the thread that set this limit may lift it, and the last run out is often another one.
    keeper, held = _process_limit.enter_context(ThreadPoolExecutor(1)), ExitStack()
    _process_limit.callback(keeper.submit, held.close)
    keeper.submit(lambda: held.enter_context(limit_this_thread())).result()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread for now.

    Runs may overlap: the first one in sets the process's limit, and the last out lifts it.
    """
    run = object()
    try:
        with _lock:
            if not _runs:
                _limit_the_process()
            _runs.add(run)
        with limit_this_thread():
            yield
    finally:
        with _lock:
            _runs.discard(run)
            if not _runs:
                _process_limit.close()
