"""`progress`: the whole course at a glance, and what to do next."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from nncourse.answers.attempts import Attempts, existing
from nncourse.checker import EXERCISES, frozen

if TYPE_CHECKING:
    from nncourse.plots.table import Table


def progress(folder: str | os.PathLike[str] = ".") -> Table:
    """Show how every exercise stands, by this kernel's checks and the notebooks in `folder`."""
    from nncourse.plots.table import Table  # or the checker's child would wait for matplotlib

    attempts = Attempts(existing(folder))
    names, withheld = list(EXERCISES), []
    if attempts.assignment:
        withheld = [n for n in attempts.assignment.names if frozen.is_withheld(EXERCISES[n])]
        names = [name for name in attempts.assignment.names if name not in withheld]
    verdicts = {name: attempt.verdict for name in names if (attempt := attempts.get(name))}
    status = dict.fromkeys(names, "not attempted")
    status |= {name: verdict.status for name, verdict in verdicts.items()}
    rows = []
    for lesson in dict.fromkeys(EXERCISES[name].lesson for name in names):
        own = {name: status[name] for name in names if EXERCISES[name].lesson == lesson}
        failed = [with_mistakes(name, verdicts[name].mistakes) for name in having(own, "failed")]
        untouched = having(own, "not attempted")
        to_write = "all" if len(untouched) == len(own) else ", ".join(untouched)
        rows.append((lesson or "other", tally(own), ", ".join(failed), to_write))
    notes = [f"{tally(status)} passed.", next_step(status, attempts), *attempts.problems]
    notes += filter(None, map(attempts.remark, names))
    if withheld:
        notes.append(f"Marked after you hand in: {', '.join(withheld)}.")
    return Table(("Lesson", "Passed", "Not yet", "Not attempted"), rows, " ".join(notes))


def with_mistakes(name: str, mistakes: tuple[str, ...]) -> str:
    return f"{name} ({', '.join(mistakes)})" if mistakes else name


def having(status: dict[str, str], wanted: str) -> list[str]:
    return [name for name in status if status[name] == wanted]


def tally(status: dict[str, str]) -> str:
    return f"{len(having(status, 'passed'))} of {len(status)}"


def next_step(status: dict[str, str], attempts: Attempts) -> str:
    """Suggest the first gap from the furthest lesson begun, so that a skipped primer does not nag
    for ever.
    """
    gaps = [name for name in status if status[name] != "passed"]
    if not gaps:
        return "That is every exercise."
    lessons = [EXERCISES[name].lesson for name in status]
    begun = [EXERCISES[name].lesson for name in status if status[name] != "not attempted"]
    onward = lessons[lessons.index(begun[-1]) :] if begun else lessons
    name = next((name for name in gaps if EXERCISES[name].lesson in onward), gaps[0])
    step = f"Next: {name}, in {attempts.place(name)}."
    return f"{step} An answer in another notebook counts once it is saved."
