"""Score the checker on model-written, model-labelled answers, such as those in faults/.

    python tests/checker/scoring.py FILE_OR_FOLDER... [--every N] [--list]

Each answer starts with `### exercise | right or wrong | the cause`, and `# FAULT` ends each faulty
line. A program cannot tell whether a named cause is true, so `--list` prints each beside its label.
"""

import linecache
import re
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

import nncourse as nc
from nncourse.exercises import check

FAULTS = Path(__file__).with_name("faults")
SYMPTOMS = {"raises", "wrong-shape"}  # names that tell what happened, and not why


class Sample(NamedTuple):
    place: str
    exercise: str
    right: bool
    cause: str
    source: str
    faulty: set

    def answer(self):
        filename = f"<{self.place}>"
        linecache.cache[filename] = (0, None, self.source.splitlines(True), filename)
        names = {"__name__": "__main__", "np": np, "nc": nc}
        exec(compile(self.source, filename, "exec"), names)
        return names[self.exercise]

    def outcome(self, verdict):
        if self.right:
            return "passed" if verdict else "false alarm"
        if verdict:
            return "missed"
        if verdict.lines:
            return "faulty line" if verdict.lines[0] in self.faulty else "innocent line"
        return "cause named" if set(verdict.mistakes) - SYMPTOMS else "evidence only"


def samples(path):
    """The answers in a file, or in all the files of a folder."""
    for file in sorted(path.rglob("*.txt")) if path.is_dir() else [path]:
        for i, text in enumerate(re.split(r"(?m)^### ", file.read_text("utf-8"))[1:]):
            header, _, labelled = text.partition("\n")
            exercise, kind, cause = (part.strip() for part in header.split("|", 2))
            faulty = {line.strip() for line in re.findall(r"(.*?) *# FAULT", labelled)}
            source = re.sub(r" *# FAULT.*", "", labelled)
            yield Sample(f"{file.stem} {i}", exercise, kind == "right", cause, source, faulty)


def figures(counts):
    """The three figures that the checker is judged by, from a count of outcomes."""
    wrong = counts.total() - counts["passed"] - counts["false alarm"]
    found, innocent = counts["faulty line"] + counts["cause named"], counts["innocent line"]
    return (
        f"A cause is named, or the first line is faulty: {found} of {wrong} ({found / wrong:.1%})\n"
        f"The first line is innocent: {innocent} of {wrong} ({innocent / wrong:.1%})\n"
        f"Wrong answers that pass: {counts['missed']}. Right ones that fail: "
        f"{counts['false alarm']} of {counts.total() - wrong}"
    )


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, help="try only every Nth answer")
    parser.add_argument("--list", action="store_true", help="print each outcome and its causes")
    options = parser.parse_args()
    counts = Counter()
    for sample in [s for path in options.paths for s in samples(path)][:: options.every]:
        verdict = check(sample.answer(), sample.exercise)
        counts[outcome := sample.outcome(verdict)] += 1
        if options.list:
            print(sample.place, outcome, verdict.mistakes, sample.cause, sep=" | ", flush=True)
    print(dict(counts), figures(counts), sep="\n")


if __name__ == "__main__":
    main()
