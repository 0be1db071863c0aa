"""Score the checker on the model-written, model-labelled answers in faults/.

Each starts with `### exercise | right or wrong | the cause`, and `# FAULT` ends each faulty line.
"""

import linecache
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

import nncourse as nc

SETS = sorted(Path(__file__).with_name("faults").glob("*.txt"))
SYMPTOMS = {"raises", "wrong-shape"}


class Sample(NamedTuple):
    exercise: str
    right: bool
    cause: str
    answer: object
    faulty: set

    def outcome(self, verdict):
        if self.right or verdict:
            return {(1, 1): "passed", (1, 0): "false alarm", (0, 1): "missed"}[
                self.right, bool(verdict)
            ]
        if verdict.lines:
            return "right line" if self.faulty & set(verdict.lines) else "wrong line"
        return "cause named" if set(verdict.mistakes) - SYMPTOMS else "evidence only"


def samples(path):
    for i, text in enumerate(re.split(r"(?m)^### ", path.read_text("utf-8"))[1:]):
        header, _, labelled = text.partition("\n")
        exercise, kind, cause = (part.strip() for part in header.split("|", 2))
        faulty = {line.strip() for line in re.findall(r"(.*?) *# FAULT", labelled)}
        source, filename = re.sub(r" *# FAULT.*", "", labelled), f"<{path.stem} {i}>"
        linecache.cache[filename] = (0, None, source.splitlines(True), filename)
        names = {"__name__": "__main__", "np": np, "nc": nc}
        exec(compile(source, filename, "exec"), names)
        yield Sample(exercise, kind == "right", cause, names[exercise], faulty)
