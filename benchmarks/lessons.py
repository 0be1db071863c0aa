"""The four longest lessons, from the kernel's start to the end of the last cell.

Each runs twice over: solved, in the folder of a learner who has typed every worked answer, and
untouched, when the course's functions stand in. To time another release in the same run, give its
checkout, which must have an environment in `.venv`:

    python -m benchmarks.lessons ../nncourse-0.2.0
"""

import argparse
import json
import re
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from benchmarks.timing import report
from nncourse.support.paths import NOTEBOOKS

LESSONS = ["12", "09", "08", "10"]


def solve(notebook: nbformat.NotebookNode) -> None:
    """Put each folded worked answer into its exercise's cell, above the `check`."""
    by_id = {cell.id: cell for cell in notebook.cells}
    for cell in notebook.cells:
        if "exercise" in cell.metadata.get("tags", []):
            (answer,) = re.findall(r"```python\n(.*?)```", by_id[f"{cell.id}-worked"].source, re.S)
            cell.source = f"{answer}\n\n{cell.source.splitlines()[-1]}"


def prepare(folder: Path, notebooks: Path, python: Path, solved: bool) -> Path:
    """Make a learner's folder of these notebooks, with a kernel that runs this Python."""
    kernel = folder / "kernels" / "python3"
    kernel.mkdir(parents=True)
    command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": command}), encoding="utf-8")
    for path in notebooks.glob("*.ipynb"):
        notebook = nbformat.read(path, 4)
        if solved:
            solve(notebook)
        nbformat.write(notebook, folder / path.name)
    return folder


def client_for(folder: Path, lesson: str) -> NotebookClient:
    (path,) = folder.glob(f"{lesson}_*.ipynb")
    kernels = KernelSpecManager(kernel_dirs=[str(folder / "kernels")])
    manager = AsyncKernelManager(kernel_spec_manager=kernels, kernel_name="python3")
    return NotebookClient(nbformat.read(path, 4), manager, resources={"metadata": {"path": folder}})


def seconds_for(folder: Path, lesson: str) -> float:
    client, finished = client_for(folder, lesson), []
    client.on_notebook_complete = lambda **_: finished.append(time.perf_counter())
    began = time.perf_counter()
    client.execute(cleanup_kc=True)
    return finished[0] - began


def compare(checkouts: list[Path], rounds: int) -> None:
    """Print each lesson's median time, beside that in each of the other checkouts."""
    releases = {"this": (NOTEBOOKS, Path(sys.executable))}
    for checkout in map(Path.absolute, checkouts):
        python = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
        releases[checkout.name] = (checkout / "notebooks", checkout / ".venv" / python)
    for state in ("solved", "untouched"):
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            folders = [
                prepare(Path(scratch, str(i)), notebooks, python, state == "solved")
                for i, (notebooks, python) in enumerate(releases.values())
            ]
            for lesson in LESSONS:
                times = [[seconds_for(folder, lesson) for folder in folders] for _ in range(rounds)]
                medians = map(median, zip(*times, strict=True))
                report(f"Lesson {lesson}, {state}", dict(zip(releases, medians, strict=True)))


def run(arguments: argparse.Namespace) -> None:
    compare([], rounds=3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    compare(options.checkouts, options.rounds)
