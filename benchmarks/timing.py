"""Stopwatches and tables."""

import gzip
import math
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from nncourse import progress

progress.PATIENCE = math.inf  # no bars among the figures
Work = Callable[[], Any]


def seconds(work: Work) -> float:
    time.sleep(0.15)  # let the last contender's threads stop spinning
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(contenders: Mapping[str, Work], rounds: int = 7) -> dict[str, float]:
    """Median seconds. The contenders take turns, so that a slow moment falls on all of them."""
    times = [[seconds(work) for work in contenders.values()] for _ in range(rounds)]
    return {name: median(row[i] for row in times) for i, name in enumerate(contenders)}


def duration(time: float) -> str:
    return f"{time:.2f} s" if time >= 1 else f"{1000 * time:.{int(time < 0.01)}f} ms"


def report(work: str, times: Mapping[str, float]) -> None:
    """One line: our time, which comes first, then each peer's and its ratio to ours."""
    (_, ours), *peers = times.items()
    others = "".join(f" | {name} {duration(time)} ({time / ours:.1f}x)" for name, time in peers)
    print(f"{work}: {duration(ours)}{others}", flush=True)


def read_idx(folder: str, prefix: str) -> tuple[np.ndarray, np.ndarray]:
    """Pixels (m, 784) from 0 to 1, and labels, from MNIST-format files, packed or not."""

    def read(name: str, header: int) -> np.ndarray:
        path = min(Path(folder).glob(f"{prefix}-{name}-ubyte*"))
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return np.frombuffer(content, np.uint8, offset=header)

    return read("images-idx3", 16).reshape(-1, 784) / 255, read("labels-idx1", 8)
