"""What marking writes: marks.csv, a page for each student, and a page about the class."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from hashlib import sha256
from statistics import median
from typing import Any, NamedTuple

import jinja2

from nncourse.course.marking.output import Output

MISTAKES_SHOWN = 20


@dataclass(frozen=True)
class Mark:
    share: float  # from 0 to 1
    verdict: str  # as HTML, made outside the sandbox
    mistakes: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()  # of `source`, where the fault is
    source: str = ""  # empty if the exercise was not attempted
    file: str = ""

    @property
    def outcome(self) -> str:
        if not self.source:
            return "absent"
        return {0.0: "none", 1.0: "full"}.get(self.share, "part")


@dataclass(frozen=True)
class Script:
    """One student's marked work."""

    student: str
    marks: dict[str, Mark]
    problems: list[str]

    @property
    def total(self) -> float:
        return sum(mark.share for mark in self.marks.values())


class Student(NamedTuple):
    name: str
    shares: list[float]
    total: float
    problems: list[str]
    page: str


@dataclass
class Common:
    exercise: str
    name: str
    example: Mark
    students: int = 0


def figure(number: float) -> str:
    return f"{round(number, 3):g}"


templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
templates.filters["figure"] = figure


def page(template: str, **values: Any) -> bytes:
    return templates.get_template(template).render(values).encode(errors="replace")


def as_text(cell: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return re.sub(r"(^|;)(?=\s*[=+\-@])", r"\1'", cell)  # some split their cells at semicolons


def clarity(mark: Mark) -> tuple[int, int]:
    """The best example has no other mistake in it, and is short."""
    return len(mark.mistakes), len(mark.source)


class Reports:
    """Takes the scripts one at a time, and keeps no code but the examples."""

    def __init__(self, output: Output, exercises: list[str]) -> None:
        self.output = output
        self.tallies: dict[str, Any] = {name: Counter() for name in exercises}
        self.students: list[Student] = []
        self.mistakes: dict[tuple[str, str], Common] = {}
        self.pages: set[str] = set()

    def add(self, script: Script) -> None:
        file = self.output.write(self.page_for(script.student), page("student.html", script=script))
        shares = [mark.share for mark in script.marks.values()]
        self.students.append(Student(script.student, shares, script.total, script.problems, file))
        for exercise, mark in script.marks.items():
            self.tallies[exercise].update({mark.outcome: 1, "sum": mark.share})
            if mark.outcome in ("part", "none"):
                for name in mark.mistakes or [""]:
                    seen = self.mistakes.setdefault((exercise, name), Common(exercise, name, mark))
                    seen.students += 1
                    seen.example = min(seen.example, mark, key=clarity)

    def page_for(self, student: str) -> str:
        """A name that every file system takes, and that is this student's alone."""
        stem = re.sub(r'[<>:"/\\|?*]|^\.', "_", student)[:50]
        if stem.casefold() in self.pages or re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", stem):
            stem += "-" + sha256(student.encode()).hexdigest()[:8]
        self.pages.add(stem.casefold())
        return f"feedback/{stem}.html"

    def table(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(["student", *self.tallies, "total"])
        for student in self.students:
            writer.writerow([as_text(student.name), *map(figure, [*student.shares, student.total])])
        return text.getvalue().encode("utf-8-sig")  # without the signature, Excel garbles accents

    def summary(self) -> bytes:
        mistakes = sorted(self.mistakes.values(), key=lambda m: (not m.name, -m.students))
        named = [mistake for mistake in mistakes if mistake.name]
        return page(
            "class.html",
            students=self.students,
            troubled=[student for student in self.students if student.problems],
            median=median(student.total for student in self.students),
            exercises=self.tallies,
            mistakes=named[:MISTAKES_SHOWN] + mistakes[len(named) :],
        )
