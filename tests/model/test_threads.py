import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import optimize
from threadpoolctl import threadpool_info, threadpool_limits

import nncourse as nc
from nncourse.model.parallel import parallel_map
from nncourse.progress import minimize, steps


def blas_threads(_=None):
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def set_blas_threads(count):
    threadpool_limits(count, user_api="blas")
    with threadpool_limits():  # until such a block ends, no other thread may set a limit
        assert set(blas_threads()) == {count}


@pytest.fixture(autouse=True)
def two_blas_threads():
    """The tests run on one, which would hide a limit that is never set or never lifted."""
    before = max(blas_threads())
    set_blas_threads(2)
    yield
    set_blas_threads(before)


def test_steps_is_the_same_loop_on_one_thread(capsys, monkeypatch):
    monkeypatch.setattr("nncourse.progress.PATIENCE", 0)
    before = blas_threads()
    seen = [(letter, max(blas_threads())) for letter in steps("abc", "Spelling")]
    assert seen == [("a", 1), ("b", 1), ("c", 1)] and blas_threads() == before
    assert "Spelling:   0%" in capsys.readouterr().err
    assert list(steps(n for n in range(3))) == [0, 1, 2]


def test_leaving_steps_early_lifts_the_limit():
    before = blas_threads()
    for _ in steps(range(5)):
        break
    assert blas_threads() == before
    with pytest.raises(KeyboardInterrupt):
        for _ in steps(range(5)):
            raise KeyboardInterrupt
    assert blas_threads() == before


def test_minimize_is_scipys_on_one_thread():
    seen = set()

    def f(x, centre):
        seen.update(blas_threads())
        return np.sum((x - centre) ** 2), 2 * (x - centre)

    settings = {"args": (3,), "jac": True, "method": "L-BFGS-B"}
    ours = minimize(f, np.zeros(2), **settings)
    assert seen == {1}
    assert ours.x.tolist() == optimize.minimize(f, np.zeros(2), **settings).x.tolist()


class LimitForEachThread(threading.local):
    """As MKL and OpenMP builds of OpenBLAS behave."""

    threads = 4

    def limit(self, limits, user_api):
        before, self.threads = self.threads, limits

        @contextmanager
        def restoring():
            try:
                yield
            finally:
                self.threads = before

        return restoring()


def test_a_limit_for_each_thread_reaches_the_threads_that_work(monkeypatch):
    blas = LimitForEachThread()
    monkeypatch.setattr("nncourse.support.threads._controller", lambda: blas)
    with parallel_map(2) as each:
        assert blas.threads == 1 and set(each(lambda _: blas.threads, range(6))) == {1}
    assert blas.threads == 4


def test_interrupted_and_overlapping_runs_leave_the_threads_as_they_were(digits):
    def interrupt(*_):
        raise KeyboardInterrupt

    expected = nc.train(*digits, iterations=5).costs
    before = blas_threads(), threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        nc.train(*digits, callback=interrupt)
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda n: nc.train(*digits, iterations=n).costs, [2, 5, 9]))
    assert runs[1] == expected and (blas_threads(), threading.active_count()) == before
