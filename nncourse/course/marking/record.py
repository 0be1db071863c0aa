"""results.json: all that a folder of marks knows. Its sheet and its pages are made from this."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from nncourse.course import CourseError
from nncourse.course.marking.cases import digest
from nncourse.course.marking.results import Mark
from nncourse.course.marking.students import Student
from nncourse.support.files import write_atomically

RECORD = "results.json"
FORMAT_VERSION = 1
Sheet = dict[str, dict[str, float]]  # each student's number in each column


class Written(NamedTuple):
    """A student's answer to a written question."""

    text: str
    pictures: list[str]  # as data URLs


@dataclass
class Entry:
    """One student's results, before the teacher's changes."""

    student: Student
    late: bool
    marks: dict[str, Mark]
    written: dict[str, Written]  # only the questions that they answered
    problems: list[str]
    hand_ins: list[str] = field(default_factory=list)  # a digest of each that has been marked
    replaced: list[str] = field(default_factory=list)  # a digest of each answer that has given way

    def answers(self) -> dict[str, str]:
        """Return a digest of each answer, in code or in words."""
        code = {name: digest(name, mark.source) for name, mark in self.marks.items() if mark.source}
        return code | {name: digest(name, *answer) for name, answer in self.written.items()}

    def take(self, new: "Entry", afresh: Collection[str]) -> list[str]:
        """Add a hand-in to the earlier ones, and return the names of the answers that it changes.

        A new answer takes the old one's place, and a missing one does not. Nor does one that gave
        way before, so marking the first download again undoes no correction. The exercises in
        `afresh` have other cases now, so for those any answer counts.
        """
        before, now = self.answers(), new.answers()
        taken = [name for name in now if name in afresh or now[name] not in self.replaced]
        changed = [name for name in taken if name in before and before[name] != now[name]]
        self.replaced = [d for d in self.replaced if d not in {now[name] for name in taken}]
        self.replaced += [before[name] for name in changed]
        self.marks |= {n: mark for n, mark in new.marks.items() if n in taken or n not in before}
        self.written |= {name: text for name, text in new.written.items() if name in taken}
        unmet = [hand_in for hand_in in new.hand_ins if hand_in not in self.hand_ins]
        if before.keys() <= set(taken):
            self.problems = new.problems
        elif unmet:
            self.problems = list(dict.fromkeys(self.problems + new.problems))
        self.hand_ins += unmet
        self.late |= new.late
        if new.student.platform:
            self.student = new.student
        return changed


@dataclass
class Record:
    """All the results so far, and what the next run must know in order to add to them."""

    notebooks: list[str] = field(default_factory=list)  # of the homework
    cases: dict[str, str] = field(default_factory=dict)  # as `cases_in` gives them
    entries: dict[str, Entry] = field(default_factory=dict)  # by row, in the order of arrival
    sheets: dict[str, Sheet] = field(default_factory=dict)  # marks.csv, as it was last seen
    gradebook: str = ""  # the teacher's latest export
    column: str = ""  # of that export, if the teacher had to name it
    points: dict[str, float] = field(default_factory=dict)  # of each task, at the last run

    def save(self, folder: Path) -> None:
        content = {"format_version": FORMAT_VERSION, **asdict(self)}
        write_atomically(folder / RECORD, json.dumps(content, indent=1).encode())


def entry_from(stored: dict[str, Any]) -> Entry:
    """Rebuild an entry from the JSON that `Record.save` made of it."""

    def mark_from(mark: dict[str, Any]) -> Mark:
        mark.update(mistakes=tuple(mark["mistakes"]), lines=tuple(mark["lines"]))
        return Mark(**mark)

    rebuilt: dict[str, Any] = {
        "student": Student(**stored["student"]),
        "marks": {name: mark_from(mark) for name, mark in stored["marks"].items()},
        "written": {name: Written(*answer) for name, answer in stored["written"].items()},
    }
    return Entry(**stored | rebuilt)


def read(path: Path) -> Record:
    """Read a results.json. One that is damaged, or from a newer release, is refused."""
    try:
        stored = json.loads(path.read_bytes())
        if (version := stored.pop("format_version")) > FORMAT_VERSION:
            raise CourseError(
                f"{path} was saved by a newer nncourse, in format version {version}. This one "
                f"reads up to version {FORMAT_VERSION}: upgrade nncourse to open it."
            )
        entries = {row: entry_from(entry) for row, entry in stored["entries"].items()}
        return Record(**stored | {"entries": entries})
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{path} is damaged, or is not what `mark` wrote ({error}). Restore it, or mark the "
            "whole class into a new folder and copy changes.csv there."
        ) from None
