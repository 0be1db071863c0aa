"""changes.csv: the teacher's own marks and comments. `mark` only ever adds rows to it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from nncourse.course import CourseError
from nncourse.course.marking import tables
from nncourse.course.marking.record import Sheet
from nncourse.course.marking.students import spelling
from nncourse.course.marking.tables import Table, as_text, cell, figure, from_text, number
from nncourse.support.files import write_atomically

CHANGES = "changes.csv"
COLUMNS = ["student", "exercise", "mark", "comment"]
TOTAL = "total"
WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")  # what a spreadsheet offers to save it as


@dataclass
class Change:
    """What the teacher has said about one task of one student, or about their total."""

    mark: float | None = None  # in points
    comment: str = ""


class Changes:
    """The rows of the file, checked against the class and the homework."""

    def __init__(self, path: Path, students: Collection[str], points: Mapping[str, float]) -> None:
        self.path, self.most = path, {**points, TOTAL: sum(points.values())}
        self.students = {spelling(student): student for student in students}
        self.given: dict[tuple[str, str], Change] = {}
        self.removed: set[str] = set()
        refuse_newer_workbook(path)
        text = tables.text_of(path) if path.exists() else ""
        self.unsaved = not text.removeprefix(tables.SIGNATURE).strip()
        self.table = Table([list(COLUMNS)]) if self.unsaved else tables.parse(text, path)
        if not (header := self.table.header(*COLUMNS)):
            raise CourseError(f"{path} must start with this row: {','.join(COLUMNS)}")
        start, self.places = header
        self.width = len(self.table.rows[start])
        for line, row in enumerate(self.table.rows[start + 1 :], start + 2):
            try:
                if any(map(str.strip, row[self.width :])):
                    raise ValueError(
                        "it has more cells than the header. Put quotation marks around a comment "
                        "or a mark that has a comma in it"
                    )
                self.note(*(cell(row, self.places[column]) for column in COLUMNS))
            except ValueError as error:
                raise CourseError(f"{path}, row {line}: {error}. Nothing was written.") from None

    def note(self, name: str, exercise: str, mark: str, comment: str) -> None:
        """Take in one row. Raise ValueError if it cannot be meant."""
        student = self.students.get(spelling(from_text(name)))
        tasks = {known.casefold(): known for known in self.most}
        exercise = tasks.get(exercise.casefold() or TOTAL, exercise)
        if not (mark or comment) and not (student and exercise in self.most):
            return
        if student is None:
            near = get_close_matches(spelling(name), self.students, n=1)
            hint = f" (the nearest is {self.students[near[0]]})" if near else ""
            raise ValueError(f'no student is called "{name}"{hint}')
        if exercise not in self.most:
            raise ValueError(f'"{exercise}" is none of {", ".join(self.most)}')
        change = self.given.setdefault((student, exercise), Change())
        change.comment = "\n".join(filter(None, [change.comment, comment]))
        if exercise == TOTAL and mark.casefold() == "remove":
            self.removed.add(student)
        elif mark:
            value = number(mark)
            if value is None or value > round(self.most[exercise], 3):
                most = figure(self.most[exercise])
                raise ValueError(f'the mark for {exercise} must be from 0 to {most}, not "{mark}"')
            if change.mark not in (None, value):
                raise ValueError(
                    f"{student} gets {figure(value)} for {exercise} here, and "
                    f"{figure(change.mark or 0)} in a row of {CHANGES}. Keep one of the two"
                )
            change.mark = value

    def of(self, student: str, exercise: str) -> Change:
        """Return the change to a student's exercise, which is empty if there is none."""
        return self.given.get((student, exercise), Change())

    def add(self, student: str, exercise: str, mark: str = "") -> None:
        """Add a row at the end of the file, in the order of the teacher's own columns."""
        self.note(student, exercise, mark, "")
        row = [""] * self.width
        for column, text in zip(COLUMNS, [as_text(student), exercise, mark], strict=False):
            row[self.places[column]] = text
        self.table.rows.append(row)
        self.unsaved = True

    def adopt(self, path: Path, before: Sheet) -> Sheet:
        """Add what the teacher has typed into a marks.csv since it was `before`, and return it."""
        now = read_sheet(path)
        if (new := now.keys() - before.keys() - {""}) and (gone := before.keys() - now.keys()):
            raise CourseError(
                f'{path} has a row for "{min(new)}" and none for "{min(gone)}", so a mark that you '
                'typed there could be lost. Put the name back, and save it as "CSV UTF-8".'
            )
        for student in filter(before.__contains__, now):
            row, old = now[student], before[student]
            edited = [name for name in self.most if name in row and row[name] != old.get(name)]
            summed = sum(value for name, value in row.items() if name in self.most.keys() - {TOTAL})
            if TOTAL in edited and abs(row[TOTAL] - summed) < 0.01:  # it only follows the others
                edited.remove(TOTAL)
            for name in edited:
                try:
                    if self.of(student, name).mark != row[name]:
                        self.add(student, name, figure(row[name]))
                except ValueError as error:
                    raise CourseError(f"{path}: {error}. Nothing was written.") from None
        return now

    def save(self) -> None:
        if self.unsaved:
            write_atomically(self.path, self.table.to_bytes())


def refuse_newer_workbook(path: Path) -> None:
    """Stop if the teacher's latest marks went into a workbook beside the CSV file."""
    for workbook in map(path.with_suffix, WORKBOOKS):
        if workbook.exists() and path.exists() and workbook.stat().st_mtime > path.stat().st_mtime:
            raise CourseError(
                f"{workbook} is newer than {path.name}, and only {path.name} is read. Save it "
                f'under that name as "CSV UTF-8", or move it out of {path.parent}.'
            )


def read_sheet(path: Path) -> Sheet:
    """Return the numbers in a marks.csv."""
    table = tables.parse(tables.text_of(path), path)
    if not (header := table.header("student")):
        raise CourseError(f"{path} has lost its column `student`. Move it out of {path.parent}.")
    start, places = header
    sheet = {}
    for row in table.rows[start + 1 :]:
        values = {name.strip(): number(cell(row, i)) for i, name in enumerate(table.rows[start])}
        student = from_text(cell(row, places["student"]))
        sheet[student] = {name: value for name, value in values.items() if value is not None}
    return sheet
