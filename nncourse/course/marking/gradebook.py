"""Take marks back to a platform: Moodle's worksheet and zip of feedback, and Canvas's gradebook."""

import io
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from nncourse.course import CourseError
from nncourse.course.marking import tables
from nncourse.course.marking.grades import Grade
from nncourse.course.marking.students import Student, folded, words
from nncourse.course.marking.tables import Table, cell, figure, number

MOODLE_ID = re.compile(r"\D+(\d+)")  # "Participant 123", in any language
MOODLE_MAXIMUM = re.compile(r"\d+([.,]\d+)?")
CANVAS_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)")


@dataclass(eq=False)
class Line:
    """A student's row in the export."""

    cells: list[str]
    number: str
    name: str
    aliases: list[str]  # such as an address, a login or a group
    late: bool = False


@dataclass
class Gradebook:
    """A platform's export, and the place in it for this homework's marks."""

    platform: str
    table: Table
    lines: list[Line]
    column: int  # for the marks
    maximum: str  # as it is written, with the language's decimal mark

    def lines_of(self, students: Sequence[Student]) -> list[list[Line]]:
        """Return each student's line.

        A group has several, and someone who is not listed has none.
        """
        numbered = {line.number: line for line in self.lines}
        named, aliased = defaultdict(list), defaultdict(list)
        for line in self.lines:
            named[words(line.name)].append(line)
            for alias in {words(alias) for alias in line.aliases} - {frozenset()}:
                aliased[alias].append(line)

        def find(student: Student) -> list[Line]:
            name, line = words(student.name.rpartition("/")[2]), numbered.get(student.number)
            if student.platform != self.platform:  # so there is only the name to go by
                found = named[name] or aliased[name]
                return found if len(found) == 1 else []
            if self.platform == "Canvas":
                return [line] if line else []
            # Moodle numbers groups and people separately, so a number alone could be either's.
            if line and any(is_in(text, student.name) for text in (line.name, line.cells[0])):
                return [line]
            return aliased[name]

        return [find(student) for student in students]

    def fill(self, grades: Sequence[Grade]) -> list[str]:
        """Put each total into the table, and note who it says was late.

        Returns what the teacher should know about it.
        """
        claims: dict[Line, list[Grade]] = defaultdict(list)
        unlisted, unread, empty, notes = [], [], [], []
        students = [grade.entry.student for grade in grades]
        for grade, lines in zip(grades, self.lines_of(students), strict=True):
            if not lines:
                unlisted.append(grade.name)
            for line in lines:
                claims[line].append(grade)
                grade.entry.late |= line.late
        if grades and not claims:
            raise CourseError(
                f"None of the marked students, such as {grades[0].name}, is in this "
                f"{self.platform} export, so nothing was written. Is it another assignment's?"
            )
        for line, (grade, *others) in claims.items():
            if others:
                notes.append(
                    f"Left as it was, since {grade.name} and {others[0].name} both fit: {line.name}"
                )
            elif not grade.is_final:
                unread.append(line.name)
            else:
                old, new = cell(line.cells, self.column), self.scaled(grade)
                if old and number(old) != number(new):
                    notes.append(f"{line.name} had {old} in the gradebook, and now has {new}.")
                line.cells += [""] * (self.column + 1 - len(line.cells))
                line.cells[self.column] = new
                if grade.entry.problems and not (grade.total or grade.entry.answers()):
                    empty.append(line.name)
        lists = {
            "Marked, and not found in the gradebook": unlisted,
            "In the gradebook, with no hand-in": [x.name for x in self.lines if x not in claims],
            "Not filled in, until you mark their written answers": unread,
            "Given 0, as no answer was found in what they handed in": empty,
        }
        if grades and grades[0].out_of != number(self.maximum):
            notes.append(
                f"Totals out of {figure(grades[0].out_of)} are scaled to the gradebook's "
                f"{self.maximum}."
            )
        return notes + [f"{what}: {'; '.join(names)}" for what, names in lists.items() if names]

    def scaled(self, grade: Grade) -> str:
        """Return a total on the platform's scale, written as the export writes its numbers."""
        maximum = number(self.maximum) or 0
        value = maximum * grade.total / grade.out_of if grade.out_of else 0
        # Moodle skips a mark above the maximum in silence, so rounding must not make one.
        text = self.maximum if round(value, 2) > maximum else f"{value:.2f}"
        return text.replace(".", ",") if "," in self.maximum else text


def letters(name: str) -> str:
    """Return a name's letters and digits alone, since Moodle drops some punctuation from it."""
    return re.sub(r"[\W_]", "", folded(name))


def is_in(name: str, downloaded: str) -> bool:
    """Return whether a download bears this name, in any order, or after that of a group."""
    same = words(name) == words(downloaded)
    return bool(letters(name)) and (same or letters(downloaded).endswith(letters(name)))


def read(text: str, name: object, column: str, homework: str) -> Gradebook:
    """Read an export from Moodle or Canvas. `column` is the teacher's choice, and may be empty."""
    table = tables.parse(text, name)
    rows = [row for row in table.rows if any(map(str.strip, row))]
    if rows and any(CANVAS_ASSIGNMENT.fullmatch(title.strip()) for title in rows[0]):
        if table.header("id"):
            return canvas(table, rows, name, column, homework)
    elif len(rows) > 1 and all(MOODLE_ID.fullmatch(cell(row, 0)) for row in rows[1:]):
        return moodle(table, rows, name)
    raise CourseError(
        f"{name} is neither Moodle's grading worksheet, whose rows start like `Participant 123`, "
        "nor Canvas's gradebook, with a column `ID` and one like `Week 5 (4567)`. Give the file "
        "as it was exported."
    )


def moodle(table: Table, rows: list[list[str]], name: object) -> Gradebook:
    """Read Moodle's grading worksheet.

    Moodle translates its headers, so the marks' column is found beside the maximum's.
    """
    header, *people = rows

    def is_maximum(place: int) -> bool:
        values = {cell(row, place) for row in people}
        return len(values) == 1 and bool(MOODLE_MAXIMUM.fullmatch(values.pop()))

    found = table.header("grade", "maximum grade")
    places = [found[1]["maximum grade"]] if found else range(3, len(header))
    if not (maxima := list(filter(is_maximum, places))):
        raise CourseError(
            f"{name} has no column with the maximum grade. In Moodle, set the assignment's grade "
            "to points, and download the worksheet again."
        )
    column = found[1]["grade"] if found else maxima[-1] - 1
    lines = [
        Line(row, re.sub(r"\D", "", row[0]), cell(row, 1), with_logins(row[2:column]))
        for row in people
    ]
    if found:  # only the English status can be read, as in "Submitted for grading - 2 hours late"
        for line in lines:
            line.late = "late" in words(cell(line.cells, found[1].get("status")))
    return Gradebook("Moodle", table, lines, column, cell(people[0], maxima[-1]))


def canvas(
    table: Table, rows: list[list[str]], name: object, wanted: str, homework: str
) -> Gradebook:
    """Read Canvas's gradebook. The marks' column is the one `wanted`, or else the homework's."""
    header = [title.strip() for title in rows[0]]
    ids = [title.casefold() for title in header].index("id")
    people = [row for row in rows[1:] if cell(row, ids).isdigit()]
    titles = {i: m for i, title in enumerate(header) if (m := CANVAS_ASSIGNMENT.fullmatch(title))}
    sought = letters(wanted or homework)
    # A column goes by its whole title, its name or its number: "Week 5 (71)", "Week 5" or "71".
    places = [i for i, m in titles.items() if sought in map(letters, [m[0], *m.groups()])]
    if not (places or wanted) and len(titles) == 1:  # unless it holds another week's marks
        places = [i for i in titles if not any(cell(row, i) for row in people)]
    if len(places) != 1:
        options = "".join(f'\n  --column "{title[0]}"' for title in titles.values())
        raise CourseError(f"Say which assignment in {name} this is, with one of:{options}")
    column = places[0]
    # Between the header and the students stand the rows `Manual Posting` and `Points Possible`.
    above = [cell(row, column) for row in rows[1:] if not cell(row, ids)]
    if not (maximum := next(filter(number, above), "")):
        raise CourseError(
            f"{name} gives no points possible for {header[column]}. Set them in Canvas, and "
            "export the gradebook again."
        )
    lines = [
        Line(row, cell(row, ids), cell(row, 0), with_logins(row[ids + 1 : min(titles) - 1]))
        for row in people
    ]
    return Gradebook("Canvas", table, lines, column, maximum)


def with_logins(cells: list[str]) -> list[str]:
    """Return these cells, and the part before the @ of any address among them."""
    return [*cells, *(text.partition("@")[0] for text in cells)]


def feedback_zip(pages: Mapping[Student, bytes]) -> bytes:
    """Return a zip of the pages, under the names by which Moodle gives each to its student."""
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for student, page in pages.items():
            name = student.name.replace("_", " ")  # Moodle splits the file's name at underscores
            file = ZipInfo(f"{name}_{student.number}_assignsubmission_file_feedback.html")
            file.external_attr = 0o644 << 16
            archive.writestr(file, page, ZIP_DEFLATED)
    return content.getvalue()
