"""Share the examples out among the cores, on threads that sleep while they wait."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from nncourse.support.threads import limit_this_thread, one_blas_thread

BLOCK = 2500  # examples; fixed, so that results do not depend on the number of cores
MOST_THREADS = 8
WORTH_SHARING = 12_000_000  # examples times weights: about a millisecond


def blocks_of(m: int, weights: int) -> list[slice]:
    """Split rows 0 to m into equal blocks of at most BLOCK rows.

    If the work is worth sharing, their number is even, so that two cores get the same amount.
    """
    count = -(-m // BLOCK)
    if m * weights > WORTH_SHARING:
        count = min(m, count + count % 2)
    return [slice(m * i // count, m * (i + 1) // count) for i in range(count)]


@contextmanager
def parallel_map(tasks: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """Yield a function like `map`, for `tasks` pieces of work at a time."""
    threads = min(tasks, os.cpu_count() or 1, MOST_THREADS)
    with one_blas_thread(), ThreadPoolExecutor(threads, initializer=limit_this_thread) as pool:
        yield pool.map if threads > 1 else map
