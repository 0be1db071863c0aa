"""What each student gets: the checker's marks, in points, with the teacher's changes on top."""

from collections.abc import Mapping
from dataclasses import dataclass

from nncourse.course.marking.changes import TOTAL, Change, Changes
from nncourse.course.marking.record import Entry, Written
from nncourse.course.marking.results import Mark


@dataclass(frozen=True)
class Task:
    """How one student did on an exercise or a written question."""

    out_of: float
    mark: Mark | None  # the checker's, for an exercise
    written: Written | None
    change: Change

    @property
    def points(self) -> float | None:
        """Return the points earned, or None while a written answer waits for the teacher."""
        if self.change.mark is not None:
            return self.change.mark
        if self.written and self.out_of:
            return None
        return self.mark.share * self.out_of if self.mark else 0

    @property
    def outcome(self) -> str:
        """Return one of unread, absent, none, part and full, which the class page counts."""
        if self.points is None:
            return "unread"
        if not (self.points or self.written or (self.mark and self.mark.source)):
            return "absent"
        checkers_share = self.mark.share if self.mark else 1  # for a task that is worth no points
        share = self.points / self.out_of if self.out_of else checkers_share
        return {0.0: "none", 1.0: "full"}.get(share, "part")


@dataclass(frozen=True)
class Grade:
    """How one student did on the whole homework."""

    name: str  # of the student's row
    entry: Entry
    tasks: dict[str, Task]
    change: Change  # to the total

    @property
    def total(self) -> float:
        if self.change.mark is not None:
            return self.change.mark
        return sum(task.points or 0 for task in self.tasks.values())

    @property
    def out_of(self) -> float:
        return sum(task.out_of for task in self.tasks.values())

    @property
    def is_final(self) -> bool:
        """Return whether the total is settled, with no written answer still to be marked."""
        unread = any(task.points is None for task in self.tasks.values())
        return self.change.mark is not None or not unread


def grades_of(
    entries: Mapping[str, Entry], points: Mapping[str, float], changes: Changes
) -> list[Grade]:
    """Return every student's grade, in the order of their names."""
    grades = []
    for row in sorted(entries.keys() - changes.removed, key=str.casefold):
        entry = entries[row]
        tasks = {
            name: Task(
                out_of, entry.marks.get(name), entry.written.get(name), changes.of(row, name)
            )
            for name, out_of in points.items()
        }
        grades.append(Grade(row, entry, tasks, changes.of(row, TOTAL)))
    return grades
