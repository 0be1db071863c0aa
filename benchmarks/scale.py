"""Large data, wide data, and a classroom of kernels on one machine."""

import resource
import time
import tracemalloc
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np

import nncourse as nc
from benchmarks.timing import duration, race, read_idx, report, seconds


def measure(name: str, X: np.ndarray, y: np.ndarray) -> None:
    tracemalloc.start()
    iterations = len(nc.train(X, y, iterations=30).costs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    each = race({name: partial(nc.train, X, y, iterations=30)}, 3)[name] / iterations
    print(f"{name}: {duration(each)} an iteration, {peak / 1e6:.0f} MB beyond the data")


def full_mnist(folder: str) -> str:
    X, y = read_idx(folder, "train")
    start = time.perf_counter()
    net = nc.train(X, y, hidden=300, iterations=200)
    elapsed, accuracy = time.perf_counter() - start, net.accuracy(*read_idx(folder, "t10k"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return (
        f"full MNIST, 300 units: {duration(elapsed)}, {peak:.2f} GB, test accuracy {accuracy:.2%}"
    )


def student(_: int) -> None:
    X, y = nc.load_digits()
    for seed in range(4):
        nc.train(X, y, seed=seed)


def run(arguments: Namespace) -> None:
    fresh = get_context("forkserver")
    with ProcessPoolExecutor(4, fresh) as kernels:
        seconds(lambda: list(kernels.map(student, range(8))))  # start them all
        contenders = {
            "at once": lambda: list(kernels.map(student, range(4))),
            "in turn": lambda: [kernels.submit(student, i).result() for i in range(4)],
        }
        report("four kernels training at once", race(contenders, 3))
    if arguments.mnist:
        with ProcessPoolExecutor(1, fresh) as alone:
            print(alone.submit(full_mnist, arguments.mnist).result())
    X, y = read_idx(arguments.fashion, "train")
    for m in (5000, 50_000):
        measure(f"{m:,} x 784", X[:m], y[:m])
    measure("200 x 20,000", np.random.default_rng(0).random((200, 20_000)), np.arange(200) % 2)
