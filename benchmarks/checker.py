"""How often `check` finds the fault, and how long a learner waits for it."""

import time
from argparse import Namespace
from collections import Counter
from statistics import median

from benchmarks.timing import duration
from nncourse.exercises import check
from tests.checker.scoring import SETS, samples


def run(arguments: Namespace) -> None:
    start = time.perf_counter()
    check(lambda z: z * (z > 0), "rectified_linear")
    print(f"the first check, which starts the child: {duration(time.perf_counter() - start)}")
    times: dict[str, list[tuple[float, str]]] = {"pass": [], "fault": [], "endless": []}
    for path in SETS:
        outcomes: Counter[str] = Counter()
        for sample in samples(path):
            start = time.perf_counter()
            verdict = check(sample.answer, sample.exercise)
            kind = "pass" if verdict else "endless" if "never-ends" in verdict.mistakes else "fault"
            times[kind].append((time.perf_counter() - start, sample.exercise))
            outcomes[sample.outcome(verdict)] += 1
            outcomes["repaired"] += bool(verdict.repair)
            outcomes["first line right"] += bool(sample.faulty.intersection(verdict.lines[:1]))
        print(f"{path.stem}: {dict(outcomes)}", flush=True)
    for kind, taken in times.items():
        slowest = ", ".join(f"{duration(t)} ({name})" for t, name in sorted(taken)[:-5:-1])
        print(f"{kind}: median {duration(median(t for t, _ in taken))}; slowest {slowest}")
