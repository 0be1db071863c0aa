"""Lesson 12's own training cells beside PyTorch.

`python -m benchmarks.convolution --epochs 100` makes the long run instead, without PyTorch.
"""

import argparse
import re
import time
from typing import Any

import nbformat
import numpy as np

import nncourse as nc
from benchmarks.timing import duration, race, report
from nncourse import autodiff, convolution
from nncourse.progress import steps
from nncourse.support.paths import NOTEBOOKS


def cells_of(lesson: str) -> list[Any]:
    (path,) = NOTEBOOKS.glob(f"{lesson}_*.ipynb")
    return nbformat.read(path, 4).cells


def defined_in(lesson: str, *functions: str) -> dict[str, Any]:
    """The names that a lesson has after the cells that define these functions."""
    names = vars(convolution) | {"nc": nc, "ad": autodiff, "Node": autodiff.Node, "steps": steps}
    for cell in cells_of(lesson):
        if cell.cell_type == "code" and any(f"def {name}(" in cell.source for name in functions):
            exec(cell.source, names)
    return names


def lesson_12() -> dict[str, Any]:
    return defined_in("12", "convolutional", "starting_weights", "train", "score")


def train_in_pytorch(lesson: dict[str, Any], epochs: int, layout: Any) -> list[np.ndarray]:
    """The same network, start, digits and steps. The weights come back in the lesson's shapes."""
    import torch
    from torch.nn import functional as F

    rng = np.random.default_rng(0)
    weights = [torch.tensor(w) for w in lesson["starting_weights"](lesson["convolutional"], rng)]
    for i in (0, 2):
        weights[i] = weights[i].permute(0, 3, 1, 2).clone(memory_format=layout)
    F1, b1, F2, b2, W3, b3, W4, b4 = (w.requires_grad_() for w in weights)
    optimizer = torch.optim.SGD(weights, lr=0.07, momentum=0.9)
    digits, targets = lesson["digits"].astype(np.float32), torch.tensor(lesson["targets"])
    for rate in steps(np.linspace(0.07, 0, epochs, endpoint=False)):
        optimizer.param_groups[0]["lr"] = rate
        X = torch.from_numpy(nc.distort(digits, 1, rng)).reshape(-1, 1, 20, 20)
        for rows in rng.permutation(5000).reshape(-1, 25):
            A = F.relu(F.max_pool2d(F.conv2d(X[rows].to(memory_format=layout), F1, b1), 2))
            A = F.relu(F.max_pool2d(F.conv2d(A, F2, b2), 2))
            Z = F.linear(F.relu(F.linear(A.amax((2, 3)), W3, b3)), W4, b4)
            optimizer.zero_grad()
            F.cross_entropy(Z, targets[rows]).backward()
            optimizer.step()
    return [(w.permute(0, 2, 3, 1) if w.ndim == 4 else w).detach().numpy() for w in weights]


def run(arguments: argparse.Namespace) -> None:
    import torch

    lesson, trained, threads = lesson_12(), {}, torch.get_num_threads()
    network, code = lesson["convolutional"], "\n".join(cell.source for cell in cells_of("12"))
    epochs = int(re.findall(r"^epochs = (\d+)", code, re.MULTILINE)[0])
    ways = {
        "nncourse": lambda: lesson["train"](network, lesson["digits"], epochs),
        "PyTorch": lambda: train_in_pytorch(lesson, epochs, torch.contiguous_format),
        "PyTorch, channels last": lambda: train_in_pytorch(lesson, epochs, torch.channels_last),
    }
    torch.set_num_threads(1)
    train_in_pytorch(lesson, 1, torch.channels_last)  # its optimizer imports much on first use
    times = race({n: lambda n=n: trained.update({n: ways[n]()}) for n in ways}, rounds=3)
    torch.set_num_threads(threads)
    report(f"Lesson 12's network, {epochs} epochs on one core", times)
    for name, weights in trained.items():
        accuracy = lesson["score"](network, weights, lesson["X_test"])
        print(f"  {name}: {accuracy:.2%} of the test digits")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=100)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    options, cells = parser.parse_args(), lesson_12()
    for seed in options.seeds:
        began = time.process_time()
        learned = cells["train"](cells["convolutional"], cells["digits"], options.epochs, seed=seed)
        spent, accuracy = (
            time.process_time() - began,
            cells["score"](cells["convolutional"], learned, cells["X_test"]),
        )
        print(f"Seed {seed}: {accuracy:.2%} of the test digits, after {duration(spent)} of CPU")
