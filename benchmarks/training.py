"""`train` against the frameworks: the same data, cost and start, timed to the same cost."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import nncourse as nc
from benchmarks import frameworks, ports
from benchmarks.ports import Problem, Thetas
from benchmarks.timing import Work, race, read_idx, report, seconds

DTYPES = (np.float32, np.float64)
POOL_SIZES = [(2, 1), (1, 1)]  # NumPy's and SciPy's; (2, 2) is always slower


def ours(problem: Problem) -> Thetas:
    def stop(iteration: int, cost: float, thetas: Thetas) -> None:
        if cost <= problem.target:
            raise StopIteration

    X, y, start, lam, _ = problem
    return nc.train(X, y, lam=lam, iterations=3000, start=start, callback=stop).thetas


def limited(pools: tuple[int, int], train: Callable[..., Any], *arguments: Any) -> Any:
    with ports.threads(*pools):
        return train(*arguments)


def quickest(variants: list[Work], problem: Problem) -> Work | None:
    """The quickest of a contender's settings that really reaches the target, judged in float64."""
    sound = [work for work in variants if ports.cost(work(), problem) <= problem.target * 1.00001]
    return min(sound, key=seconds, default=None)


def compare(name: str, problem: Problem, rounds: int) -> None:
    on_scipy = list(product(POOL_SIZES, DTYPES))
    torch = [(np.float32, 2, 10), (np.float32, 1, 10), (np.float32, 2, 30), (np.float64, 2, 10)]
    variants: dict[str, list[Work]] = {
        "nncourse": [partial(ours, problem)],
        "PyTorch": [partial(frameworks.with_torch, problem, *setting) for setting in torch],
        "JAX": [partial(frameworks.with_jax, problem)],
        "scikit-learn": [
            partial(limited, p, frameworks.with_sklearn, problem, d) for p, d in on_scipy
        ],
        "port as written": [partial(ports.train, problem)],
        "port, tuned": [partial(limited, (2, 1), ports.train, problem, dtype) for dtype in DTYPES],
    }
    best = {peer: quickest(works, problem) for peer, works in variants.items()}
    if missed := [peer for peer, work in best.items() if work is None]:
        print(f"{name}: the target was not reached by {missed}")
    if best["nncourse"]:
        times = race({peer: work for peer, work in best.items() if work}, rounds)
        report(f"{name}, to J <= {problem.target:.3f}", times)


def other_problems(fashion: str) -> Iterator[tuple[str, Problem]]:
    def problem(X: Any, y: Any, hidden: list[int], lam: float = 1, seed: int = 0) -> Problem:
        start = nc.random_weights([X.shape[1], *hidden, y.max() + 1], seed=seed)
        untargeted = Problem(X, y, start, lam)
        # A target that favours nobody: within 1% of where plain L-BFGS gets in 80 iterations.
        plain = limited((2, 1), ports.train, untargeted, float, "L-BFGS-B", 80)
        return untargeted._replace(target=1.01 * ports.cost(plain, untargeted))

    digits = nc.load_digits()
    yield from ((f"seed {seed}", problem(*digits, [25], seed=seed)) for seed in (11, 12))
    yield from ((f"lambda {lam}", problem(*digits, [25], lam)) for lam in (0.1, 10))
    yield from (
        (f"hidden {hidden}", problem(*digits, hidden)) for hidden in ([10], [200], [25, 25])
    )
    yield "Fashion-MNIST, 5,000", problem(*(a[:5000] for a in read_idx(fashion, "train")), [25])
    table = nc.load_penguins().dropna()
    X = table.select_dtypes("number").to_numpy(float)
    y = np.unique(table["species"], return_inverse=True)[1]
    yield f"penguins, {len(X)} rows", problem(4 * (X - X.min(0)) / np.ptp(X, axis=0) - 2, y, [25])


def run(arguments: Namespace) -> None:
    start = nc.random_weights([400, 25, 10])
    compare("400-25-10, lambda 1", Problem(*nc.load_digits(), start, 1.0, 0.36), rounds=9)
    for name, problem in other_problems(arguments.fashion):
        compare(name, problem, rounds=3)
