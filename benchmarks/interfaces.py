"""Everything else that a learner waits for: functions, notebooks and the import."""

import contextlib
import io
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
from PIL import Image
from scipy.io import savemat

import nncourse as nc
from benchmarks.timing import Work, duration, race, report
from nncourse.course import execution, notebooks

# Not getrusage, whose peak a kernel inherits from the process that starts it.
PEAK = "print(int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) // 1000)"


def functions(m: int, photo_side: int, folder: Path) -> dict[str, Work]:
    X, y = (array[:m] for array in nc.load_digits("test"))
    thetas, Y = nc.random_weights([400, 25, 10]), nc.one_hot(y, 10)
    net, vector = nc.train(X, y, start=thetas), nc.unroll(thetas)
    net.save(folder / "net.npz")
    savemat(folder / "digits.mat", {"X": X, "y": np.where(y == 0, 10, y)[:, None]})
    grey = np.uint8(230 - 200 * X[0].reshape(20, 20).clip(0, 1))
    Image.fromarray(grey).resize((photo_side, photo_side)).convert("RGB").save(folder / "7.jpg")
    table = pd.concat([nc.load_penguins()] * -(-m // 344))
    return {
        "sigmoid": partial(nc.sigmoid, X),
        "stochastic_binary": partial(nc.stochastic_binary, X),
        "one_hot": partial(nc.one_hot, y, 10),
        "split": partial(nc.split, X, y),
        "polynomial_features": partial(nc.polynomial_features, X[:, :30], 2),
        "train_templates": partial(nc.train_templates, X, y, 10),
        "logistic_gradient": partial(nc.logistic_gradient, thetas[0][0], X, y == 3, 1),
        "one_vs_all": partial(nc.one_vs_all, X, y, 10, 1),
        "predict": partial(nc.predict, thetas, X),
        "cost": partial(nc.cost, thetas, X, Y, 1),
        "backprop": partial(nc.backprop, thetas, X, Y, 1),
        "reshape, unroll": lambda: nc.unroll(nc.reshape(vector, [400, 25, 10])),
        "check_gradients": partial(nc.check_gradients, thetas, X, Y, 1),
        "train": partial(nc.train, X, y),
        "save": partial(net.save, folder / "net.npz"),
        "load_network": partial(nc.load_network, folder / "net.npz"),
        "load_course_digits": partial(nc.load_course_digits, folder / "digits.mat"),
        "from_table": partial(nc.from_table, table, "species"),
        "distort": partial(nc.distort, X),
        "read_digit": partial(nc.read_digit, folder / "7.jpg"),
    }


def lesson(path: Path, folder: Path) -> str:
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(PEAK))
    nbformat.write(notebook, folder / path.name)
    start = time.perf_counter()
    megabytes = execution.run(folder / path.name).cells[-1].outputs[0].text.strip()
    return f"{path.stem}: {duration(time.perf_counter() - start)}, {megabytes} MB"


def python(*arguments: object) -> Work:
    return partial(
        subprocess.run, [sys.executable, *map(str, arguments)], check=True, capture_output=True
    )


def run(arguments: Namespace) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for path in notebooks.lessons():
            print(lesson(path, folder), flush=True)
        with contextlib.redirect_stdout(io.StringIO()):
            small, large = (
                race(functions(*size, folder), 3) for size in [(100, 240), (10_000, 3500)]
            )
        for name in small:
            print(f"{name}: {duration(small[name])} small, {duration(large[name])} large")
        report("load_digits", race({"": nc.load_digits}))
        imports = {name: python("-c", f"import {name}") for name in ("nncourse", "numpy")}
        report("import nncourse", race(imports))
