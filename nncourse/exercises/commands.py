"""What a learner calls in a notebook."""

from collections import Counter
from difflib import get_close_matches

from nncourse.exercises.catalog import EXERCISES
from nncourse.exercises.exercise import Exercise
from nncourse.exercises.grading import grade
from nncourse.exercises.running import Function
from nncourse.exercises.verdict import Prose, Table, Verdict

_verdicts: dict[str, Verdict] = {}  # the latest for each exercise, in this kernel
_hints_given: Counter[str] = Counter()


def exercise_for(which: str | Function) -> Exercise:
    name = which if isinstance(which, str) else getattr(which, "__name__", type(which).__name__)
    if name not in EXERCISES:
        nearest = ", ".join(get_close_matches(name.lower(), EXERCISES, n=3, cutoff=0))
        raise ValueError(
            f"There is no exercise called {name!r}. The nearest are: {nearest}. To check a "
            'function under another name, say which: check(my_cost, "cost").'
        )
    return EXERCISES[name]


def check(function: Function, name: str | None = None) -> Verdict:
    """Test your answer to the exercise of the same name, or to the exercise `name`."""
    if not callable(function):
        raise TypeError(
            "check needs your function itself, without quotes or arguments, as in check(sigmoid), "
            f"but it was given a value of type {type(function).__name__}."
        )
    exercise = exercise_for(function if name is None else name)
    _verdicts[exercise.name] = grade(exercise, function)
    return _verdicts[exercise.name]


def hint(name: str | Function) -> Prose:
    """The next hint for an exercise. After the last, they start again."""
    exercise = exercise_for(name)
    count = len(exercise.hints)
    i = _hints_given[exercise.name] % count
    _hints_given[exercise.name] += 1
    last = f' If you are still stuck, see `solution("{exercise.name}")`.' * (i == count - 1)
    return Prose(f"Hint {i + 1} of {count}: {exercise.hints[i]}{last}")


def solution(name: str | Function) -> None:
    """Print a worked solution."""
    print(exercise_for(name).solution, end="")


def progress() -> Table:
    """How the exercises that you have checked in this notebook stand."""
    if not _verdicts:
        return Table("No exercises checked yet. Run an exercise's cell, and it appears here.", [])
    rows: list[tuple[str, ...]] = [("Lesson", "Exercise", "Status", "Mistakes")]
    for name, exercise in EXERCISES.items():
        if (verdict := _verdicts.get(name)) is not None:
            rows.append(
                (f"{exercise.lesson:02}", name, verdict.status, ", ".join(verdict.mistakes))
            )
    if not any(verdict.mistakes for verdict in _verdicts.values()):
        rows = [row[:-1] for row in rows]
    return Table(f"{sum(map(bool, _verdicts.values()))} of {len(_verdicts)} passed.", rows)


def ready(*functions: Function) -> bool:
    """Whether all these answers pass. Prints what is missing from those that do not."""
    verdicts = [(check(function), exercise_for(function)) for function in functions]
    for verdict, exercise in verdicts:
        name, lesson = exercise.name, f"lesson {exercise.lesson:02}"
        if verdict.status == "not attempted":
            print(f"{name} is not written yet. Paste in your answer from {lesson}.")
        elif verdict.status == "failed":
            print(f"{name}, from {lesson}, does not pass yet. Run check({name}) to see why.")
    return all(verdict for verdict, _ in verdicts)
