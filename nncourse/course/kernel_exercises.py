"""Runs inside a notebook's kernel, while an edition of it is made."""

from typing import Any

from IPython import get_ipython
from IPython.display import display

from nncourse.answers import attempts
from nncourse.checker import EXERCISES, Exercise
from nncourse.course import DEFINED


def prepare(kind: str) -> None:
    """Report a teacher's exercises as cells define them, and let no answer reach a page."""
    reported: dict[str, Exercise] = {}
    solution = vars(Exercise)["solution"].func

    def report(_: object) -> None:
        new = {n: e for n, e in EXERCISES.items() if not e.stock and reported.get(n) is not e}
        reported.update(new)
        for name, exercise in new.items():
            parts = {"stub": exercise.stub, "hints": exercise.hints, "solution": solution(exercise)}
            display({DEFINED: {"name": name, **parts}}, raw=True)

    shell: Any = get_ipython()
    shell.events.register("post_run_cell", report)
    attempts.IN_HANDOUT = kind in ("handout", "key")
    if kind == "handout":  # however a cell may ask for one
        Exercise.solution = property(lambda exercise: "")  # type: ignore[assignment]
