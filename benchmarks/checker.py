"""How often `check` finds the fault, and how long a learner waits for it.

The waits are timed from outside a kernel, which is sent its cells as JupyterLab sends them.
`--against PYTHON` also times the release that is installed for that interpreter, on the same
answers, in turns.
"""

import time
from argparse import Namespace
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.timing import duration
from nncourse.checker.verdict import LOOKING
from nncourse.exercises import check
from tests.checker.scoring import FAULTS, Sample, figures, samples
from tests.checker.watched_kernel import Kernel, Output, kernel_in

UNSEEN = Path(__file__).with_name("unseen") / "exercises.txt"  # never tune the checker on these
IMPORT = "import numpy as np, nncourse as nc\nfrom nncourse.exercises import check\n"
FIRST_CHECK = "def sigmoid(z):\n    return 1 / (1 - np.exp(-z))\ncheck(sigmoid)"
READING = 3  # seconds between a lesson's first cell and its first exercise, at the very least
# Each answer has a namespace of its own, so that it cannot meet another's helpers.
LOAD = """
import linecache
def load(source, name, filename):
    linecache.cache[filename] = (0, None, source.splitlines(True), filename)
    names = {"__name__": "__main__", "np": np, "nc": nc}
    exec(compile(source, filename, "exec"), names)
    return names[name]
"""


class Wait(NamedTuple):
    """The seconds to a verdict's first words and to the whole, and the text of each."""

    first: float
    whole: float
    first_words: str
    text: str

    @property
    def kind(self) -> str:
        if self.text.startswith("Not yet"):
            return "endless" if "still running after" in self.text else "fault"
        return "pass" if self.text.startswith("Passed") else "other"

    @property
    def takes_words_back(self) -> bool:
        said = self.first_words.removeprefix("Not yet. ").removesuffix(LOOKING)
        return not all(line in self.text for line in said.splitlines())


def wait_in(outputs: list[Output]) -> Wait:
    first, *_ = [output for output in outputs if not output.text.startswith("Checking.")]
    return Wait(first.seconds, outputs[-1].seconds, first.text, outputs[-1].text)


def wait_for(sample: Sample, kernel: Kernel) -> Wait:
    kernel.run(f"answer = load({sample.source!r}, {sample.exercise!r}, '<{sample.place}>')")
    return wait_in(kernel.run(f"check(answer, {sample.exercise!r})"))


def spread(times: list[float]) -> str:
    tail = f", 95% within {duration(quantiles(times, n=20)[-1])}" if len(times) >= 20 else ""
    return f"median {duration(median(times))}{tail}, slowest {duration(max(times))}"


def report_waits(label: str, waits: list[Wait]) -> None:
    if waits:
        print(f"{label} ({len(waits)}):")
        print(f"    first words: {spread([wait.first for wait in waits])}")
        print(f"    the whole: {spread([wait.whole for wait in waits])}", flush=True)


def time_first_checks(folder: str, pythons: dict[str, str | None]) -> None:
    for release, python in pythons.items():
        with kernel_in(folder, python) as kernel:
            kernel.run(IMPORT)
            time.sleep(READING)
            later = wait_in(kernel.run(FIRST_CHECK))
        with kernel_in(folder, python) as kernel:
            at_once = wait_in(kernel.run(IMPORT + FIRST_CHECK))
        for when, wait in [("after the imports", later), ("with the imports", at_once)]:
            print(
                f"{release}, a kernel's first check, {when}: first words {duration(wait.first)}, "
                f"the whole {duration(wait.whole)}"
            )


def time_verdicts(folder: str, pythons: dict[str, str | None], answers: list[Sample]) -> None:
    with ExitStack() as stack:
        kernels = [stack.enter_context(kernel_in(folder, python)) for python in pythons.values()]
        for kernel in kernels:
            kernel.run(IMPORT + LOAD + FIRST_CHECK)
        rows = [[wait_for(sample, kernel) for kernel in kernels] for sample in answers]
    ours = [row[0] for row in rows]
    for kind in ("pass", "fault", "endless"):
        report_waits(kind, [wait for wait in ours if wait.kind == kind])
    print(f"First words that were taken back: {sum(wait.takes_words_back for wait in ours)}")
    if len(pythons) > 1:  # an exercise that a release lacks gives an error there
        shared = [row for row in rows if all(wait.kind == "fault" for wait in row)]
        for i, release in enumerate(pythons):
            report_waits(f"{release}, on the faults that both find", [row[i] for row in shared])


def run(arguments: Namespace) -> None:
    pythons: dict[str, str | None] = {"this release": None}
    if arguments.against:
        pythons["the other release"] = str(Path(arguments.against).absolute())
    with TemporaryDirectory() as folder:
        time_first_checks(folder, pythons)
        time_verdicts(folder, pythons, list(samples(UNSEEN)))
    for path in [UNSEEN, *sorted(FAULTS.glob("*.txt"))]:
        outcomes = Counter(s.outcome(check(s.answer(), s.exercise)) for s in samples(path))
        print(f"{path.stem}: {dict(outcomes)}\n{figures(outcomes)}", flush=True)
