"""How long `check_backprop` takes, on a small network and on a large one."""

import time
from argparse import Namespace
from functools import partial

import numpy as np

from benchmarks.timing import duration, race
from nncourse.checker.backprop.command import verdict_on
from nncourse.exercises import check_backprop


def forward(weights, X):
    W1, b1, W2, b2 = weights
    A = np.tanh(X @ W1 + b1)
    E = np.exp(A @ W2 + b2)
    return A, E / E.sum(axis=1, keepdims=True)


def loss(weights, X, Y):
    return -np.sum(Y * np.log(forward(weights, X)[1])) / len(X)


def right(weights, X, Y):
    A, P = forward(weights, X)
    dZ2 = (P - Y) / len(X)
    dZ1 = dZ2 @ weights[2].T * (1 - A**2)
    return [X.T @ dZ1, dZ1.sum(axis=0), A.T @ dZ2, dZ2.sum(axis=0)]


def wrong_slope(weights, X, Y):
    A, P = forward(weights, X)
    dZ2 = (P - Y) / len(X)
    dZ1 = dZ2 @ weights[2].T * (1 - A)
    return [X.T @ dZ1, dZ1.sum(axis=0), A.T @ dZ2, dZ2.sum(axis=0)]


def beyond_repair(weights, X, Y):
    """No small change mends it, so the search spends all that it may."""
    A, P = forward(weights, X)
    dZ2 = np.sin(P - Y) / len(X)
    dZ1 = np.cos(dZ2 @ weights[2].T) * np.sqrt(2 - A)
    return [X.T @ dZ1, dZ1.sum(axis=0), A.T @ dZ2, dZ2.sum(axis=0)]


def to_first_words(gradients, weights, data) -> str:
    """How long a notebook waits before it shows the first words, if there are any."""
    start, waits = time.perf_counter(), []
    verdict_on(gradients, loss, weights, data, lambda _: waits.append(time.perf_counter() - start))
    return f" (first words {duration(waits[0])})" if waits else ""


def run(arguments: Namespace) -> None:
    rng = np.random.default_rng(0)
    for n, hidden, K, m in [(4, 6, 3, 10), (784, 100, 10, 64)]:
        W1, W2 = rng.normal(0, n**-0.5, (n, hidden)), rng.normal(0, hidden**-0.5, (hidden, K))
        weights = [W1, np.zeros(hidden), W2, np.zeros(K)]
        X, Y = rng.random((m, n)), np.eye(K)[rng.integers(K, size=m)]
        for gradients in (right, wrong_slope, beyond_repair):
            check = partial(check_backprop, gradients, loss, weights, X, Y)
            verdict, whole = check(), race({"": check}, rounds=3)[""]
            outcome = f"{verdict.status}, {len(verdict.lines)} lines blamed"
            waits = duration(whole) + to_first_words(gradients, weights, (X, Y))
            print(f"{n}-{hidden}-{K}, {m} examples, {gradients.__name__}: {waits}; {outcome}")
