"""Each feature through each of its interfaces, on a small input and on a large one.

Every job runs once. Beside the wait stand the processor's time, which a busy machine hardly
changes, and the memory. A cost that grows faster than its input shows between two lines.
"""

import contextlib
import inspect
import io
import re
import subprocess
import sys
import time
from argparse import Namespace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import numpy as np
import pandas as pd
import psutil
from nbclient import NotebookClient
from traitlets.config import Config

import nncourse as nc
from benchmarks import folders
from benchmarks.own_network import forward, loss, right, wrong_slope
from benchmarks.pictures import laid_out, photographed
from benchmarks.timing import Work, duration
from nncourse import autodiff, widgets
from nncourse.course import notebooks
from nncourse.datasets.digits import load_mnist
from nncourse.exercises import practice
from nncourse.problems.topics import TOPICS
from nncourse.support.paths import NOTEBOOKS, ROOT

OLD_LESSONS = ROOT / "tests/fixtures/lessons_0.2.0"
COMMAND = "from nncourse.course.cli import main; main(); print(open('/proc/self/status').read())"
NG_HOMEWORK = """
def sigmoid(z):
    return 1 / (1 + np.exp(-z))

def nnCostFunction(nn_params, input_layer_size, hidden_layer_size, num_labels, X, y, lambda_=0.0):
    m, cut = len(y), hidden_layer_size * (input_layer_size + 1)
    Theta1 = nn_params[:cut].reshape(hidden_layer_size, -1)
    Theta2 = nn_params[cut:].reshape(num_labels, -1)
    a1 = np.c_[np.ones(m), X]
    a2 = np.c_[np.ones(m), sigmoid(a1 @ Theta1.T)]
    a3, Y = sigmoid(a2 @ Theta2.T), np.eye(num_labels)[y]
    J = -np.sum(Y * np.log(a3) + (1 - Y) * np.log(1 - a3)) / m
    J += lambda_ / (2 * m) * (np.sum(Theta1[:, 1:] ** 2) + np.sum(Theta2[:, 1:] ** 2))
    d3 = a3 - Y
    d2 = (d3 @ Theta2 * a2 * (1 - a2))[:, 1:]
    grad1, grad2 = d2.T @ a1 / m, d3.T @ a2 / m
    grad1[:, 1:] += lambda_ / m * Theta1[:, 1:]
    grad2[:, 1:] += lambda_ / m * Theta2[:, 1:]
    return J, np.concatenate([grad1.ravel(), grad2.ravel()])
"""
FUNCTIONS = "".join(map(inspect.getsource, [forward, loss, right, wrong_slope]))
NETWORK = f"""{FUNCTIONS}
rng = np.random.default_rng(2)
weights = [rng.normal(size=(12, 9)) / 3, np.zeros(9), rng.normal(size=(9, 5)) / 3, np.zeros(5)]
X, Y = rng.random((25, 12)), np.eye(5)[rng.integers(5, size=25)]
"""


def processor_time() -> float:
    """Return the seconds that this process and all under it have used so far.

    A process that ended with no parent waiting for it, as a sandbox may, is missed.
    """
    total = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            used = process.cpu_times()
            total += used.user + used.system + used.children_user + used.children_system
    return total


def megabytes(status: str, field: str) -> int:
    """Read the present memory, "VmRSS", or its peak, "VmHWM", from a process's status."""
    return int(re.findall(rf"{field}:\s*(\d+)", status)[-1]) // 1000


def clocked(work: Work) -> tuple[str, object]:
    """Do the work quietly. Return its times in words, and its result."""
    used, start = processor_time(), time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        result = work()
    wait = time.perf_counter() - start
    return f"{duration(wait)} ({processor_time() - used:.2f} s of the processor)", result


def function(name: str, work: Work) -> object:
    """Time a call in this process, with the memory that it adds at its peak."""
    status = Path("/proc/self/status")
    Path("/proc/self/clear_refs").write_text("5")  # Linux then forgets the earlier peak
    before = megabytes(status.read_text(), "VmRSS")
    times, result = clocked(work)
    print(f"{name}: {times}, +{megabytes(status.read_text(), 'VmHWM') - before} MB", flush=True)
    return result


def command(name: str, *arguments: object) -> None:
    """Time `nncourse` with these arguments, with the peak memory of its first process."""
    line = [sys.executable, "-c", COMMAND, *map(str, arguments)]
    start = partial(subprocess.check_output, line, text=True, stderr=subprocess.STDOUT)
    times, output = clocked(start)
    print(f"nncourse {name}: {times}, {megabytes(output, 'VmHWM')} MB", flush=True)


def cells(folder: Path, sources: dict[str, str]) -> None:
    """Time each of these cells, in one new kernel that works in the folder."""
    imports = "import numpy as np\nfrom nncourse.exercises import *"
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell(code) for code in [imports, *sources.values()]]
    sockets = Config(KernelManager={"transport": "ipc", "ip": str(folder / ".kernel")})
    client = NotebookClient(notebook, config=sockets, resources={"metadata": {"path": folder}})
    with client.setup_kernel():
        client.execute_cell(notebook.cells[0], 0)
        time.sleep(2)  # a learner reads the lesson, while the checker's child starts
        for place, name in enumerate(sources, start=1):
            times, _ = clocked(partial(client.execute_cell, notebook.cells[place], place))
            print(f"In a notebook, {name}: {times}", flush=True)


def a_learners_folder(scratch: Path) -> None:
    new = scratch / "new"
    command("copy, into a new folder", "copy", new)
    command("progress, on a new folder", "progress", new)
    for size, tries, copies in [("a tidy folder", 0, 0), ("300 tries and 20 copies", 34, 10)]:
        folder = folders.learners_folder(scratch / size, NOTEBOOKS, tries, copies)
        command(f"copy, {size}", "copy", folder)
        command(f"progress, {size}", "progress", folder)
        calls = {
            "my_answers": 'mine = my_answers()\nmine.use("cost")\nassert mine.owns("backprop")',
            "progress": "progress()",
            "progress again": "progress()",
            "export": 'mine.export("my_network.py")',
        }
        cells(folder, {f"{name}, {size}": code for name, code in calls.items()})
        old = folders.learners_folder(scratch / f"{size}, old", OLD_LESSONS, tries, copies)
        command(f"update, {size}", "update", old)


def a_teachers_week(scratch: Path) -> None:
    lessons = notebooks.lessons()
    command("assign, one lesson", "assign", folders.LESSONS[0], "--out", scratch / "one")
    command(f"assign, {len(lessons)} lessons", "assign", *lessons, "--out", scratch / "all")
    with contextlib.redirect_stdout(io.StringIO()):
        folders.marked_week(scratch)
    for students in (30, 1000):
        marks, export = folders.whole_class(scratch, students)
        options = ["--assignment", scratch / "homework", "--out", marks, "--gradebook", export]
        command(f"mark --gradebook, {students:,} rows", "mark", *options)
        late = f"mark, {folders.REALLY_MARKED} hand-ins added to {students:,} rows"
        command(late, "mark", scratch / "class.zip", *options)
    for copies in (1, 30):  # part `worksheets` has 150
        options = ["--copies", copies, "--out", scratch / f"papers-{copies}"]
        command(f"worksheets --copies {copies}", "worksheets", *options)


def practice_and_homework(scratch: Path) -> None:
    wrong = NG_HOMEWORK.replace("(1 - a2)", "(1 + a2)")
    calls = {
        "the first practice": 'practice("backprop")',
        "a second practice": 'practice("backprop")',
        "a right nnCostFunction": f"{NG_HOMEWORK}\nassert check(nnCostFunction)",
        "a wrong nnCostFunction": f"{wrong}\nassert not check(nnCostFunction)",
        "a right check_backprop": f"{NETWORK}\nassert check_backprop(right, loss, weights, X, Y)",
        "a wrong check_backprop": "assert not check_backprop(wrong_slope, loss, weights, X, Y)",
    }
    cells(scratch, calls)
    practice("shapes")  # which loads matplotlib
    for topic in TOPICS:
        form = function(f"practice({topic!r})", partial(practice, topic))
        for field in form.fields[:-1]:
            field.value = "7"
        type_last = partial(setattr, form.fields[-1], "value", "7")
        function("  its widget, on the last of all wrong values", type_last)


def handwriting(scratch: Path) -> None:
    images, rng = load_mnist("test")[0][5000:], np.random.default_rng(1)
    live = widgets.drawing_pad(nc.train(*nc.load_digits(), iterations=5))
    pad = live.children[0].children[0]

    def upload(photo: bytes) -> None:
        pad.receive(None, {"kind": "part", "start": 0, "size": len(photo), "drawn": False}, [photo])
        live.wait()

    nc.read_digit(images[0])  # which loads SciPy and Pillow
    for lines, columns in [(1, 3), (5, 8), (20, 20)]:
        digits = images[: lines * columns].reshape(lines, columns, 28, 28)
        photo = photographed(laid_out(digits, rng, gaps=(0.4, 0.6)), rng, tilt=2)
        X = function(f"read_digits, {lines * columns} digits", partial(nc.read_digits, photo))
        function(f"  the pad, on the same upload ({len(X)} found)", partial(upload, photo))
    live.close()


def tables(scratch: Path) -> None:
    rng = np.random.default_rng(0)
    for m in (100, 100_000):
        table = pd.DataFrame({f"length {i}": rng.normal(size=m) for i in range(10)})
        for i in range(5):
            table[f"colour {i}"] = rng.choice(["red", "Red ", "green", "blue", "grey"], m)
        table["depth"] = np.where(rng.random(m) < 0.02, "?", rng.normal(size=m).round(3))
        table["kind"] = np.where(table["length 0"] > 0, "long", "short")
        X, y = function(f"from_table, {m:,} rows", partial(nc.from_table, table, "kind"))
        net, new = nc.train(X[:1000], y[:1000], iterations=5), table[table["depth"] != "?"]
        function(f"predict, {m:,} rows", partial(net.predict, new))
        function("  with a blank label", partial(net.predict, new.assign(kind=np.nan)))
        function(f"report, {m:,} rows", partial(net.report, new, new["kind"]))


def slopes_of_a_formula(size: int, repeats: int) -> None:
    weight = A = autodiff.Node(np.linspace(1, 2, size).reshape(-1, 10))
    for _ in range(repeats):
        B = autodiff.tanh(A) ** 2 / autodiff.exp(A).mean(axis=0)
        A = B * (A > 0) + A.max(axis=1, keepdims=True) / 2 - [0.01] * 10
    autodiff.gradients(A.mean(), [weight])


def engine(scratch: Path) -> None:
    for size, repeats in [(100, 100), (100, 2000), (10_000, 1), (1_000_000, 1)]:
        name = f"the engine, a formula on {size:,} numbers, to a depth of {repeats:,}"
        function(name, partial(slopes_of_a_formula, size, repeats))


GROUPS = [a_learners_folder, a_teachers_week, practice_and_homework, handwriting, tables, engine]


def run(arguments: Namespace) -> None:
    for group in GROUPS:
        with TemporaryDirectory() as scratch:
            group(Path(scratch))
