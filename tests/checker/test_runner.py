"""Answers run in a child process, under limits, and leave the notebook as it was."""

import _thread
import importlib
import subprocess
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
ONE_NAP = "import time\nnaps = [1]"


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
    ],
    ids=["a loop", "inside one call"],
)
def test_an_answer_that_never_ends_is_stopped_at_its_line(source, line, short_limit):
    verdict = check(define("sigmoid", source))
    assert (verdict.mistakes, verdict.lines) == (("never-ends",), (line,))


def test_an_answer_that_only_waits_is_stopped_by_the_clock(monkeypatch):
    assert check(sigmoid_that())
    monkeypatch.setattr(runner, "SLOWDOWN", 0.2)
    verdict = check(sigmoid_that("time.sleep(999)", above="import time"))
    assert (verdict.mistakes, verdict.lines) == (("never-ends",), ("time.sleep(999)",))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return np.ones((40_000, 40_000)) * z", "more than 2 GB"),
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
    process = child.process
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        check(define("sigmoid", ENDLESS))
    assert process.poll() is not None and not Path(child.scratch.name).exists()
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
    assert list(tmp_path.iterdir()) == []


def sigmoid_that(*lines, above=""):
    body = "".join(f"    {line}\n" for line in lines)
    return define("sigmoid", f"{above}\ndef sigmoid(z):\n{body}    return 1 / (1 + np.exp(-z))")


def test_an_answer_reads_the_folder_as_it_is_now_and_changes_only_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "checkpoint.npy").write_text("mine")
    answer = sigmoid_that("np.save('checkpoint.npy', z)", "z = z * np.loadtxt('data/factor.txt')")
    for factor, passes in [("1", True), ("2.0", False)]:
        (tmp_path / "data/factor.txt").write_text(factor)
        assert bool(check(answer)) == passes
    for change in ["np.save(PATH, z)", "os.remove(PATH)", "os.replace('checkpoint.npy', PATH)"]:
        above = f"import os\nPATH = {str(tmp_path / 'checkpoint.npy')!r}"
        assert "may not change checkpoint.npy" in check(sigmoid_that(change, above=above)).message
    with open("log.txt", "w") as log:
        answer = sigmoid_that("log.write('tested')")
        answer.__globals__["log"] = log
        assert check(answer)
    files = {path.name: path.read_text() for path in tmp_path.glob("*.*")}
    assert files == {"checkpoint.npy": "mine", "log.txt": ""}


def test_display_works_in_an_answer():
    assert check(sigmoid_that("display(np.shape(z))"))
    assert "'shown'" in check(sigmoid_that("display('shown')", "z = -z")).message


def test_an_array_that_is_left_unset_never_passes_by_luck():
    assert not check(sigmoid_that("z = z + np.empty(np.shape(z))"))
    assert check(sigmoid_that("copy = np.empty_like(z)", "copy[...] = z", "z = copy"))


def test_time_spent_waiting_for_the_processor_is_not_counted(monkeypatch):
    assert check(sigmoid_that())
    monkeypatch.setattr(runner, "SECONDS", 0.5)
    monkeypatch.setattr(runner, "SLOWDOWN", 200)
    assert check(sigmoid_that("time.sleep(naps.pop() if naps else 0)", above=ONE_NAP))


def test_grading_without_a_child_needs_none_of_its_libraries():
    code = """
import sys
sys.modules.update(psutil=None, cloudpickle=None)
from nncourse.checker.grading import grade
from nncourse.exercises import EXERCISES
print(grade(EXERCISES["rectified_linear"], lambda z: z * (z > 0)).status)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "passed"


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
    if degree == 0:
        return 1
    return count_features(n, degree - 1) * (n + degree) // degree"""
    locked = """
import threading
lock = threading.Lock()
def sigmoid(z):
    with lock:
        return 1 / (1 + np.exp(-z))"""
    assert check(define("count_features", cached)) and check(define("sigmoid", locked))
    assert check(np.vectorize(lambda z: max(z, 0.0)), "rectified_linear")
