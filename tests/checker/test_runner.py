"""Answers run in a child process, under limits, and leave the notebook as it was."""

import _thread
import importlib
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from exercises.answers import define, edited

from nncourse.checker import runner
from nncourse.exercises import check

ENDLESS = """
def settle(z):
    steps = 0
    while steps < 3:
        try:
            z = z + 1
        except:
            pass
    return z

def sigmoid(z):
    for _ in range(2):
        z = settle(z)
    return z"""


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setattr(runner, "SECONDS", 1.5)


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (ENDLESS, "while steps < 3:"),
        (
            "def sigmoid(z):\n    n = sum(itertools.count())\n    return n",
            "n = sum(itertools.count())",
        ),
        ("def sigmoid(z):\n    import time\n    time.sleep(999)", "time.sleep(999)"),
    ],
    ids=["a loop", "inside one call", "asleep"],
)
def test_an_answer_that_never_ends_is_stopped_at_its_line(source, line, short_limit):
    verdict = check(define("sigmoid", source))
    assert (verdict.mistakes, verdict.lines) == (("never-ends",), (line,))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return np.ones((40_000, 40_000))", "more than 2 GB"),
        ("import os; os._exit(1)", "Python itself stop"),
        ("return input()", "EOFError"),
    ],
)
def test_the_next_check_works_after_a_disaster(body, words):
    assert words in check(define("sigmoid", f"def sigmoid(z):\n    {body}")).message
    assert check(edited("matrices", "sigmoid"))


def test_an_interrupt_ends_the_child_and_the_next_check_works():
    assert check(edited("matrices", "sigmoid"))
    (child,) = runner._idle
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        check(define("sigmoid", ENDLESS))
    assert child.process.poll() is not None and not Path(child.folder.name).exists()
    assert check(edited("matrices", "sigmoid"))


def test_edited_copies_touch_no_variable_file_or_output(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    source = """
log = []
def sigmoid(z):
    log.append(z); print("hello")
    n = 1
    with open(f"notes{n}.txt", "a") as file:
        file.write(".")
    return 1 / (1 - np.exp(-z))"""
    answer = define("sigmoid", source)
    assert check(answer).lines == ("return 1 / (1 - np.exp(-z))",)
    assert answer.__globals__["log"] == [] and capfd.readouterr() == ("", "")
    (written,) = tmp_path.iterdir()  # by the answer as it stands, in a handful of tests
    assert written.name == "notes1.txt" and len(written.read_text()) < 10


def test_a_file_of_the_learners_is_checked_as_it_is_now(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for formula, status in [("z", "failed"), ("1 / (1 + np.exp(-z))", "passed")]:
        text = f"import numpy as np\ndef sigmoid(z):\n    return {formula}\n"
        (tmp_path / "my_neurons.py").write_text(text)
        importlib.invalidate_caches()
        module = importlib.import_module("my_neurons")
        assert check(module.sigmoid).status == status
        del sys.modules["my_neurons"]


def test_answers_that_are_hard_to_send_to_the_child_pass():
    cached = """
import functools
@functools.lru_cache
def count_features(n, degree):
    if n == 0 or degree == 0:
        return 1
    return count_features(n - 1, degree) + count_features(n, degree - 1)"""
    locked = """
import threading
lock = threading.Lock()
def sigmoid(z):
    with lock:
        return 1 / (1 + np.exp(-z))"""
    assert check(define("count_features", cached)) and check(define("sigmoid", locked))
    assert check(np.vectorize(lambda z: max(z, 0.0)), "rectified_linear")
