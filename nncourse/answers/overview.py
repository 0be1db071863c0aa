"""`progress`: the whole course at a glance, and what to do next."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from nncourse.answers.attempts import Attempts, existing
from nncourse.checker import EXERCISES, frozen, runner

if TYPE_CHECKING:
    from nncourse.plots.table import Table


HEADER = "Lesson", "Passed", "Not yet", "Not attempted"
Status = dict[str, str]  # each exercise's, in the order of the course


def progress(folder: str | os.PathLike[str] = ".") -> Table:
    """Show how every exercise stands, by this kernel's checks and the notebooks in `folder`."""
    from nncourse.plots.table import Table  # or the checker's child would wait for matplotlib

    attempts = Attempts(existing(folder))
    names, withheld = list(EXERCISES), []
    if attempts.assignment:
        withheld = [n for n in attempts.assignment.names if frozen.is_withheld(EXERCISES[n])]
        names = [name for name in attempts.assignment.names if name not in withheld]
    attempts.test_all(names)
    status = {name: status_of(name, attempts) for name in names}
    lessons: dict[str, Status] = {}
    for name in names:
        lessons.setdefault(heading(name, attempts), {})[name] = status[name]
    rows = [row(lesson, own, attempts) for lesson, own in lessons.items()]
    notes = [f"{tally(status)} passed. {next_step(status, attempts)}", *attempts.problems]
    for name in names:
        notes += filter(None, [attempts.remark(name), delay_by(name, attempts)])
    if withheld:
        notes.append(f"Marked after you hand in: {', '.join(withheld)}.")
    return Table(HEADER, rows, "\n".join(notes))


def status_of(name: str, attempts: Attempts) -> str:
    """Return "passed", "failed" or "not attempted" for an exercise."""
    attempt = attempts.get(name)
    return attempt.verdict.status if attempt else "not attempted"


def heading(name: str, attempts: Attempts) -> str:
    """Return an exercise's lesson, or for a teacher's own the name of the notebook that sets it."""
    if lesson := EXERCISES[name].lesson:
        return lesson
    home = attempts.home(name)
    return home.path.stem if home else "extra"


def row(lesson: str, status: Status, attempts: Attempts) -> tuple[str, str, str, str]:
    """Return one lesson's row of the table."""
    failed = [with_mistakes(name, attempts) for name in having(status, "failed")]
    untouched = having(status, "not attempted")
    to_write = "all" if len(untouched) == len(status) else ", ".join(untouched)
    return lesson, tally(status), ", ".join(failed), to_write


def with_mistakes(name: str, attempts: Attempts) -> str:
    """Return an exercise's name, with the names of its answer's mistakes in brackets."""
    attempt = attempts.get(name)
    mistakes = attempt.verdict.mistakes if attempt else ()
    return f"{name} ({', '.join(mistakes)})" if mistakes else name


def having(status: Status, wanted: str) -> list[str]:
    """Return the exercises that have this status."""
    return [name for name in status if status[name] == wanted]


def tally(status: Status) -> str:
    """Return how many of these exercises have passed, as in "3 of 4"."""
    return f"{len(having(status, 'passed'))} of {len(status)}"


def delay_by(name: str, attempts: Attempts) -> str:
    """Name a saved attempt that never ends, since every lesson's `progress` has to wait for it."""
    for attempt in attempts.tried[name]:
        if attempt.saved and "never-ends" in attempt.verdict.mistakes:
            return (
                f"Your {name} in {attempt.saved.where} never ends. Until you mend it or delete it, "
                f"it keeps this table waiting for {runner.SECONDS:g} seconds."
            )
    return ""


def next_step(status: Status, attempts: Attempts) -> str:
    """Suggest the first exercise left to do, from the furthest lesson that has been begun.

    Gaps in earlier lessons come last, so that a skipped primer does not nag for ever.
    """
    gaps = [name for name in status if status[name] != "passed"]
    if not gaps:
        return "That is every exercise."
    lessons = [EXERCISES[name].lesson for name in status]
    begun = [EXERCISES[name].lesson for name in status if status[name] != "not attempted"]
    onward = lessons[lessons.index(begun[-1]) :] if begun else lessons
    name = next((name for name in gaps if EXERCISES[name].lesson in onward), gaps[0])
    step = f"{name}, in {attempts.place(name)}"
    if begun and (unread := unread_between(begun[-1], EXERCISES[name].lesson, attempts)):
        step = f"{unread}, which has no exercises, and then {step}"
    return f"Next: {step}. If an answer is missing here, save its notebook."


def unread_between(earlier: str, later: str, attempts: Attempts) -> str:
    """Return the file of a lesson between these two that has no exercises, and has not been run."""
    if not (earlier.isdigit() and later.isdigit()):
        return ""
    with_exercises = {exercise.lesson for exercise in EXERCISES.values()}
    run = {work.lesson for work in attempts.works if work.run_order}
    for work in attempts.works:
        if earlier < work.lesson < later and work.lesson not in with_exercises | run:
            return work.path.name
    return ""
