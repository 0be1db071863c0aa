"""`train` against the frameworks: the same data, cost and start, timed to the same cost."""

import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import nncourse as nc
from benchmarks import frameworks, ports
from benchmarks.ports import Problem, Thetas
from benchmarks.timing import Work, race, read_idx, report, seconds

POOL_SIZES = [(2, 1), (1, 1)]  # NumPy's and SciPy's; (2, 2) is always slower
SMALL = 1_000_000  # entries of X; above this, the peers get float32 and two threads


def ours(problem: Problem) -> Thetas:
    def stop(iteration: int, cost: float, thetas: Thetas) -> None:
        if cost <= problem.target:
            raise StopIteration

    X, y, start, lam, _ = problem
    rescale = X.shape[1] >= 100  # the default leaves pixels alone, but would change a table's cost
    return nc.train(X, y, None, lam, 3000, start=start, callback=stop, rescale=rescale).thetas


def limited(pools: tuple[int, int], train: Callable[..., Any], *arguments: Any) -> Any:
    with ports.threads(*pools):
        return train(*arguments)


def quickest(variants: list[Work], problem: Problem) -> Work | None:
    """The quickest of a contender's settings that really reaches the target, judged in float64."""
    times, results = {}, list[Thetas]()
    for work in variants:
        time = seconds(lambda work=work: results.append(work()))
        if ports.cost(results.pop(), problem) <= problem.target * 1.00001:
            times[work] = time
    return min(times, key=times.__getitem__, default=None)


def compare(name: str, problem: Problem, rounds: int, first: bool = False) -> None:
    """The first row also has the port, and tries all of the peers' settings."""
    torch, on_scipy = [(np.float32, 2, 10), (np.float32, 2, 30)], [((2, 1), np.float32)]
    if first or problem.X.size < SMALL:
        torch += [(np.float32, 1, 10), (np.float64, 2, 10)]
        on_scipy = [(pools, dtype) for pools in POOL_SIZES for dtype in (np.float32, np.float64)]
    variants: dict[str, list[Work]] = {
        "nncourse": [partial(ours, problem)],
        "PyTorch": [partial(frameworks.with_torch, problem, *setting) for setting in torch],
        "JAX": [partial(frameworks.with_jax, problem)],
        "scikit-learn": [
            partial(limited, p, frameworks.with_sklearn, problem, d) for p, d in on_scipy
        ],
    }
    if first:
        variants["PyTorch"][0]()  # its first call loads half of it
        variants["port as written"] = [partial(ports.train, problem)]
        variants["port, tuned"] = [partial(limited, (2, 1), ports.train, problem, np.float32)]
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
    yield "seed 11", problem(*digits, [25], seed=11)
    yield from ((f"lambda {lam}", problem(*digits, [25], lam)) for lam in (0.1, 10))
    yield from (
        (f"hidden {hidden}", problem(*digits, hidden))
        for hidden in ([10], [200], [25, 25], [50] * 3)
    )
    more = [np.concatenate(pair) for pair in zip(digits, nc.load_digits("test"), strict=True)]
    for step in (30, 6, 1):
        X, y = (array[::step].copy() for array in more)
        yield f"{len(X):,} digits", problem(X, y, [25])
    yield "Fashion-MNIST, 5,000", problem(*(a[:5000] for a in read_idx(fashion, "train")), [25])
    table = nc.load_penguins().dropna()
    X = table.select_dtypes("number").to_numpy(float)
    y = np.unique(table["species"], return_inverse=True)[1]
    yield f"penguins, {len(X)} rows", problem(4 * (X - X.min(0)) / np.ptp(X, axis=0) - 2, y, [25])


def tables() -> None:
    """Each side's defaults, on tables in their own units: the time, and the held-out accuracy."""

    def with_sklearn(X: np.ndarray, y: np.ndarray) -> Any:
        return make_pipeline(StandardScaler(), MLPClassifier(random_state=0)).fit(X, y)

    warnings.simplefilter("ignore", ConvergenceWarning)
    penguins = nc.load_penguins().dropna()
    for name, (X, y) in {
        "penguins' lengths in metres": (penguins.iloc[:, 2:5].to_numpy() / 1000, penguins.species),
        "iris": datasets.load_iris(return_X_y=True),
        "wine": datasets.load_wine(return_X_y=True),
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
    }.items():
        scores = []
        for seed in range(5):
            X_train, y_train, *held_out = nc.split(X, y, held_out=0.3, seed=seed)
            wild = np.vstack([X_train, np.full(X.shape[1], 9999)]), np.append(y_train, y_train[0])
            models = nc.train(X_train, y_train), nc.train(*wild), with_sklearn(X_train, y_train)
            scores.append([np.mean(model.predict(held_out[0]) == held_out[1]) for model in models])
        clean, with_wild, peer = np.mean(scores, axis=0)
        print(f"{name}: {clean:.1%}, {with_wild:.1%} with a row of 9999s | scikit-learn {peer:.1%}")
        contenders = {"ours": partial(nc.train, X, y), "scikit-learn": partial(with_sklearn, X, y)}
        report(f"{name}, defaults", race(contenders, 3))


def run(arguments: Namespace) -> None:
    start = nc.random_weights([400, 25, 10])
    course = Problem(*nc.load_digits(), start, 1.0, 0.36)
    compare("400-25-10, lambda 1", course, rounds=5, first=True)
    for name, problem in other_problems(arguments.fashion):
        compare(name, problem, rounds=3)
    tables()
