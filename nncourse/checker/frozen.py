"""assignment.npz: what a homework sets, with a teacher's own exercises frozen into plain arrays.

A frozen exercise is its arguments and their results, so `check` needs no solution. The file holds
`format_version`, a JSON `description`, and the numbered arrays that the description refers to.
Version 2 added the points, the written questions and the release that set the homework.
"""

from __future__ import annotations

import io
import json
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nncourse.checker.definition import EXERCISES, Args, Cases, Exercise, copied
from nncourse.checker.diagnosis import findings_of
from nncourse.checker.mistakes import Mistake, Variation
from nncourse.checker.source import Function, is_own, unwrapped
from nncourse.checker.verdict import Finding
from nncourse.support import archives
from nncourse.support.inputs import Array

FORMAT_VERSION = 2
WITHHELD = Finding(
    "withheld",
    "This one cannot be checked here, since its result would give the answer away. It is marked "
    "after you hand it in.",
)


def to_tree(value: Any, keep: Callable[[Any], Any]) -> Any:
    """Turn lists and tuples into JSON. `keep` stands in for each part that JSON cannot hold."""
    if isinstance(value, list | tuple):
        parts = [to_tree(part, keep) for part in value]
        return parts if isinstance(value, list) else {"tuple": parts}
    if value is None or type(value) in (bool, int, float, str):
        return value
    return {"array": keep(value)}


def from_tree(tree: Any, fetch: Callable[[Any], Any]) -> Any:
    """Undo `to_tree`. `fetch` turns each stand-in back into its array."""
    if isinstance(tree, list):
        return [from_tree(part, fetch) for part in tree]
    if isinstance(tree, dict):
        return tuple(from_tree(tree["tuple"], fetch)) if "tuple" in tree else fetch(tree["array"])
    return tree


def fingerprint(args: Args) -> str:
    """Return a text that is the same for equal arguments, to look their result up by."""
    return json.dumps(to_tree(args, lambda part: np.asarray(part).tolist()))


def from_results(name: str, calls: list[str], results: list[Any]) -> Function:
    """Return a stand-in for a function, which knows only its results for these calls."""
    known = dict(zip(calls, results, strict=True))

    def look_up(*args: Any) -> Any:
        if fingerprint(args) not in known:
            raise LookupError(f"This is homework: only your own {name} can do that.")
        return copied(known[fingerprint(args)])

    return look_up


@dataclass(frozen=True, eq=False)
class Frozen(Exercise):
    """A teacher's exercise as students get it: fixed cases and their results, and no code."""

    record: dict[str, Any] = field(default_factory=dict)

    parameters = property(lambda self: self.record["parameters"])
    signature = property(lambda self: self.record["signature"])
    stub = property(lambda self: self.record["stub"])
    solution = "# This is homework, and its solution stays with your teacher.\n"

    def draw(self, seed: int = 0) -> Cases:
        stages, edges, deep = copied(self.record["cases"])
        return Cases(dict(stages), edges, deep)


class Assignment(NamedTuple):
    """The content of an `assignment.npz`."""

    notebooks: list[str]
    names: list[str]  # of its exercises, in order
    frozen: dict[str, Frozen]  # the teacher's own
    points: dict[str, float]  # of each exercise, and then of each written question
    questions: dict[str, str]  # the text of each written question
    set_by: str  # the release of nncourse


def is_withheld(exercise: Exercise) -> bool:
    """Return whether an exercise's result is kept from students.

    With no arguments, the result is the whole answer.
    """
    return not exercise.stock and not exercise.parameters


def library_shortcuts(exercise: Exercise) -> list[Function]:
    """Return an exercise's shortcuts, less the teacher's own functions, which students lack."""
    codes = ((f, getattr(unwrapped(f), "__code__", None)) for f in exercise.shortcuts)
    return [function for function, code in codes if code and not is_own(code.co_filename)]


def record_of(exercise: Exercise) -> dict[str, Any]:
    """Freeze an exercise: run its solutions and mistakes on every case, and keep the results."""
    if (exercise.judge or exercise.through or exercise.excused) and not is_withheld(exercise):
        raise ValueError("a `judge`, `through` or `excused` is code, and only arrays can travel")
    stages, edges, deep = exercise.draw()
    calls = [*chain(*stages.values()), *edges, *deep]
    solutions, forms = [exercise.worked, *exercise.also_right], exercise.forms
    if is_withheld(exercise):
        solutions, forms = [lambda: 0], []
    theories = [Variation((form,)) for form in forms if not form.free]

    def wrong_result(theory: Variation, args: Args) -> Any:
        parts = exercise.result(theory, args)
        return parts if exercise.gives_list else next(iter(parts), None)

    return {
        **{k: getattr(exercise, k) for k in ("name", "lesson", "hints", "last_part", "by_hand")},
        **{k: getattr(exercise, k) for k in ("tolerance", "parameters", "signature", "stub")},
        "withheld": is_withheld(exercise),
        "advice": list(exercise.advice.items()),
        "shortcuts": [f"{f.__module__}:{f.__qualname__}" for f in library_shortcuts(exercise)],
        "cases": (list(stages.items()), edges, deep),
        "results": [[solution(*copied(args)) for args in calls] for solution in solutions],
        "mistakes": [
            (*findings_of(theory)[0], [wrong_result(theory, args) for args in calls])
            for theory in theories
        ],
    }


def thawed(record: dict[str, Any]) -> Frozen:
    """Make an exercise that `check` can use out of what `record_of` kept."""
    name, (stages, edges, deep) = record["name"], record["cases"]
    calls = [fingerprint(args) for args in chain(*dict(stages).values(), edges, deep)]
    worked, *also_right = (from_results(name, calls, results) for results in record["results"])
    return Frozen(
        name,
        worked,
        cases={label: lambda rng, calls=calls: calls for label, calls in stages},
        deep=[lambda rng: deep] if deep else [],
        also_right=also_right,
        mistakes=[
            Mistake(n, text, from_results(name, calls, r)) for n, text, r in record["mistakes"]
        ],
        advice=dict(record["advice"]),
        shortcuts=[pkgutil.resolve_name(shortcut) for shortcut in record["shortcuts"]],
        judge=(lambda parts: [WITHHELD]) if record["withheld"] else None,
        record=record,
        **{key: record[key] for key in ("lesson", "hints", "last_part", "by_hand", "tolerance")},
    )


def to_bytes(
    notebooks: list[str],
    exercises: Sequence[Exercise],
    points: Mapping[str, float] | None = None,
    questions: Mapping[str, str] | None = None,
    set_by: str = "",
) -> bytes:
    """Return the content of the `assignment.npz` that sets these notebooks and exercises."""
    arrays: dict[str, Array] = {}

    def keep(value: Any) -> str:
        if not isinstance(value, np.ndarray | np.generic) or value.dtype.hasobject:
            raise ValueError(f"its cases hold a {type(value).__name__}, and only arrays can travel")
        arrays[key := f"array_{len(arrays)}"] = np.asarray(value)
        return key

    own = []
    for exercise in exercises:
        try:
            if not exercise.stock:
                own.append({key: to_tree(part, keep) for key, part in record_of(exercise).items()})
        except ValueError as error:
            raise ValueError(f"{exercise.name} cannot be set as homework: {error}.") from None
    description = {
        "notebooks": notebooks,
        "names": [exercise.name for exercise in exercises],
        "frozen": own,
        "points": points or {},
        "questions": questions or {},
        "set_by": set_by,
    }
    fields: dict[str, Any] = {"format_version": FORMAT_VERSION, **arrays}
    np.savez_compressed(content := io.BytesIO(), description=json.dumps(description), **fields)
    return content.getvalue()


def read(path: str | Path) -> Assignment:
    """Read an `assignment.npz` of any released format."""
    return archives.read(path, "what `nncourse assign` wrote", FORMAT_VERSION, assignment_in)


def assignment_in(arrays: dict[str, Array], version: int) -> Assignment:
    """Make an assignment out of the arrays in its file, which has this format version."""
    description = json.loads(str(arrays["description"]))
    frozen = [
        thawed({k: from_tree(tree, lambda key: arrays[key][()]) for k, tree in own.items()})
        for own in description["frozen"]
    ]
    by_name = {exercise.name: exercise for exercise in frozen}
    if version == 1:
        description |= {"points": {}, "questions": {}, "set_by": "0.2.0"}
    names, questions = description["names"], description["questions"]
    points = {name: description["points"].get(name, 1) for name in [*names, *questions]}
    return Assignment(
        description["notebooks"], names, by_name, points, questions, description["set_by"]
    )


def load(path: str | Path) -> Assignment:
    """Read an `assignment.npz`, and make its frozen exercises known to `check` and `hint`."""
    assignment = read(path)
    for name, exercise in assignment.frozen.items():
        EXERCISES.setdefault(name, exercise)
    return assignment
