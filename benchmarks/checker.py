"""How often `check` finds the fault, and how long a learner waits for it."""

import time
from argparse import Namespace
from collections import Counter
from pathlib import Path
from statistics import median

from benchmarks.timing import duration
from nncourse.checker.limited import grade_within_limits
from nncourse.exercises import EXERCISES, check
from tests.checker.scoring import FAULTS, figures, samples

UNSEEN = Path(__file__).with_name("unseen") / "exercises.txt"  # never tune the checker on these


def run(arguments: Namespace) -> None:
    start = time.perf_counter()
    check(lambda z: z * (z > 0), "rectified_linear")
    print(f"the first check, which starts the child: {duration(time.perf_counter() - start)}")
    kinds = ("pass", "fault", "a fault's first words", "endless")
    times: dict[str, list[tuple[float, str]]] = {kind: [] for kind in kinds}
    for path in [UNSEEN, *sorted(FAULTS.glob("*.txt"))]:
        outcomes: Counter[str] = Counter()
        for sample in samples(path):
            answer, start = sample.answer(), time.perf_counter()
            verdict = check(answer, sample.exercise)
            kind = "pass" if verdict else "endless" if "never-ends" in verdict.mistakes else "fault"
            times[kind].append((time.perf_counter() - start, sample.exercise))
            outcomes[sample.outcome(verdict)] += 1
            if kind == "fault":  # the first verdict is the one that is given without a search
                start = time.perf_counter()
                grade_within_limits(EXERCISES[sample.exercise], answer, locate=False)
                times[kinds[2]].append((time.perf_counter() - start, sample.exercise))
        print(f"{path.stem}: {dict(outcomes)}\n{figures(outcomes)}", flush=True)
    for kind, taken in times.items():
        if not taken:
            continue
        slowest = ", ".join(f"{duration(t)} ({name})" for t, name in sorted(taken)[:-5:-1])
        print(f"{kind}: median {duration(median(t for t, _ in taken))}; slowest {slowest}")
