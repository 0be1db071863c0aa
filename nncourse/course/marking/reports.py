"""What marking writes for people to read: marks.csv, and the pages."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from statistics import mean, median
from typing import Any

import jinja2

from nncourse.checker.frozen import Assignment
from nncourse.course.marking.examples import commonest
from nncourse.course.marking.grades import Grade
from nncourse.course.marking.homework import Homework
from nncourse.course.marking.tables import Table, as_text, figure

templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
templates.filters["figure"] = figure


def page(template: str, **values: Any) -> bytes:
    return templates.get_template(template).render(values).encode(errors="replace")


def page_names(students: Iterable[str]) -> dict[str, str]:
    """Return a file's name for each student, which is theirs alone and suits every system."""
    names, taken = {}, set()
    for student in students:
        stem = re.sub(r'[<>:"/\\|?*]|^\.', "_", student)[:50]
        if stem.casefold() in taken or re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", stem):
            stem += "-" + sha256(student.encode()).hexdigest()[:8]
        taken.add(stem.casefold())
        names[student] = f"feedback/{stem}.html"
    return names


def sheet(grades: Sequence[Grade], assignment: Assignment) -> bytes:
    """Return marks.csv.

    It has the columns `number` and `late` only if some student has a number, or is late.
    """
    numbered = any(grade.entry.student.number for grade in grades)
    any_late = any(grade.entry.late for grade in grades)
    optional = [column for column, needed in [("number", numbered), ("late", any_late)] if needed]
    rows = [["student", *assignment.points, "total", *optional]]
    for grade in grades:
        points = [task.points for task in grade.tasks.values()]
        row = [as_text(grade.name), *("" if p is None else figure(p) for p in points)]
        row.append(figure(grade.total))
        if numbered:
            row.append(as_text(grade.entry.student.number))
        if any_late:
            row.append("late" if grade.entry.late else "")
        rows.append(row)
    return Table(rows).to_bytes()


def feedback(grade: Grade, homework: Homework) -> bytes:
    """Return one student's page."""
    return page("student.html", grade=grade, questions=homework.questions, homework=homework.title)


def written_answers(grades: Sequence[Grade], homework: Homework) -> bytes:
    """Return the page on which the teacher reads the written answers, question by question."""
    points = homework.assignment.points
    return page(
        "written.html",
        grades=grades,
        questions=homework.questions,
        points=points,
        homework=homework.title,
    )


def summary(grades: Sequence[Grade], homework: Homework, pages: dict[str, str]) -> bytes:
    """Return the class page. `pages` has the file of each student's feedback."""
    assignment = homework.assignment
    tallies, means = {}, {}
    for name in assignment.points:
        tasks = [grade.tasks[name] for grade in grades]
        tallies[name] = Counter(task.outcome for task in tasks)
        if tasks and not tallies[name]["unread"]:
            means[name] = mean(task.points or 0 for task in tasks)
    return page(
        "class.html",
        homework=homework.title,
        grades=grades,
        pages=pages,
        assignment=assignment,
        median=median([grade.total for grade in grades] or [0]),
        tallies=tallies,
        means=means,
        mistakes=commonest(grades),
    )
