"""Tell whether two runs marked an exercise on the same cases."""

import json
from hashlib import sha256
from itertools import chain
from typing import Any

import numpy as np

from nncourse.checker import EXERCISES, Exercise
from nncourse.checker.definition import copied
from nncourse.checker.frozen import Assignment
from nncourse.checker.results import as_array
from nncourse.course.marking.scripts import unseen


def digest(*values: object) -> str:
    """Return a short text that stands for these values, which JSON must be able to hold."""
    return sha256(json.dumps(values).encode()).hexdigest()[:12]


def cases_in(assignment: Assignment) -> dict[str, str]:
    """Return a digest of each exercise's cases, and of each written question."""
    exercises = {name: cases_of(EXERCISES[name]) for name in assignment.names}
    return exercises | {name: digest(text) for name, text in assignment.questions.items()}


def cases_of(exercise: Exercise) -> str:
    """Return a digest of the cases on which an exercise is marked, and of their right results."""

    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [plain(part) for part in value]
        if (array := as_array(value)) is None:
            return value if isinstance(value, str) else None
        # Machines differ in the last digits, and adding 0 turns -0 into 0.
        return (np.round(array, 4) + 0).tolist()

    stages, edges, _ = unseen(exercise).draw()
    calls = [*chain(*stages.values()), *edges]
    with np.errstate(all="ignore"):
        results = [exercise.call(exercise.worked, copied(c)) for c in calls if not exercise.judge]
    return digest(*plain([list(stages.values()), edges, results]))
