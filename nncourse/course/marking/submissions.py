"""Whose file is whose: by the teacher's word, a platform's names, or a layout of the manual."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from nncourse.course import CourseError
from nncourse.course.marking import layouts, platforms
from nncourse.course.marking.files import LARGEST_SUBMISSION, File, listing
from nncourse.course.marking.homework import Homework
from nncourse.course.marking.students import Doubt, Student, lookalikes, rows_for
from nncourse.course.marking.survey import Survey
from nncourse.support.archives import BAD_ZIP

LARGEST_DATA = 16 * 10**6  # bytes of a file that an answer may want to open
NOBODYS = re.compile(r"(?i)index\.html|readme(\.\w+)?|.*\.(csv|xlsx?|ods)")  # if it lies loose
NAMES_SHOWN = 6


@dataclass(frozen=True)
class Submission:
    """All that one student has handed in, in this run."""

    student: str  # the name of their row
    files: list[File]  # whose paths start inside the student's own folder
    who: Student
    late: bool = False

    def unpacked(self, problems: list[str]) -> Iterator[File]:
        """Yield the files, with what each zip holds in its place."""
        for file in self.files:
            try:
                inner = file.inside() if file.suffix == ".zip" else [file]
            except (*BAD_ZIP, CourseError) as error:
                problems.append(f"{file} could not be read: {error}")
            else:
                yield from (each for each in inner if each.parts[-1])

    def contents(self, problems: list[str]) -> Iterator[tuple[str, bytes]]:
        """Yield each file's name and content, with code before data.

        What cannot be read joins `problems`.
        """
        room = LARGEST_SUBMISSION
        for file in sorted(self.unpacked(problems), key=lambda file: not file.is_code):
            if not file.is_code and file.size > min(room, LARGEST_DATA):
                continue
            try:
                if file.size > room:
                    raise ValueError(
                        f"a submission may hold {LARGEST_SUBMISSION // 10**6} MB at most"
                    )
                room -= file.size
                yield str(file), file.read()
            except BAD_ZIP as error:
                problems.append(f"{file} could not be read: {error}")


class Owned(NamedTuple):
    """A file, and the student whose it is."""

    student: Student
    file: File  # under the name that its student gave it
    depth: int  # of the part of its whole path that names the student
    late: bool
    attachment: int = 0  # Canvas counts them up, so the latest has the highest


def from_platform(file: File, claim: platforms.Claim, student: Student) -> Owned:
    """Return a file under the name that its student gave it, without what the platform added."""
    parts = file.parts[claim.depth + 1 :]
    if claim.field("receipt"):
        parts = ("",)
    elif not parts:
        name = claim.field("file") or file.parts[-1]
        if claim.field("attachment"):  # Canvas numbers a name that it has seen before
            name = re.sub(r"-\d+(?=\.\w+$)", "", name)
        parts = (name,)
    late = bool(claim.field("late")) or any(map(layouts.is_late, file.parts[: claim.depth]))
    attachment = int(claim.field("attachment") or 0)
    return Owned(student, replace(file, parts=parts), claim.depth, late, attachment)


def by_layout(file: File, given: Sequence[str], homework: Homework) -> Owned | None:
    """Return a file with its student, if one of the layouts that are `given` fits it."""
    if not (found := layouts.owner(file, given, homework)):
        return None
    name, depth = found
    parts = file.parts[depth + 1 :] or file.parts[depth:]
    late = any(map(layouts.is_late, file.parts[:depth]))
    return Owned(Student(name), replace(file, parts=parts), depth, late)


def platform_claims(
    files: list[File], homework: Homework, earlier: Mapping[str, Student], given: Sequence[str]
) -> dict[File, platforms.Claim]:
    """Return the files that a platform has named."""
    claims = {file: claim for file in files if (claim := platforms.claim_on(file))}
    if "canvas" in given:
        return claims
    canvas = {file: claim for file, claim in claims.items() if claim.platform == "Canvas"}
    others = platforms.not_from_canvas(canvas)
    unsure = platforms.unsure_of_canvas(
        {file: claim for file, claim in canvas.items() if file not in others},
        {student.number for student in earlier.values() if student.platform == "Canvas"},
        lambda name: not homework.without_notebook(Path(name).stem),
    )
    if unsure and all("=" in layout for layout in given):
        raise platforms.doubt_about_canvas(unsure)
    others.update(unsure)
    return {file: claim for file, claim in claims.items() if file not in others}


def without_nobodys(files: list[File], claims: Mapping[File, platforms.Claim]) -> list[File]:
    """Leave out what is nobody's, such as an index beside the hand-ins, or an empty late/."""
    tops = {file.parts[: claim.depth] for file, claim in claims.items()}
    tops |= {(), tuple(os.path.commonprefix([file.parts[:-1] for file in files]))}

    def is_nobodys(file: File) -> bool:
        if not file.parts[-1]:
            return layouts.is_late(file.parts[-2])
        return file.parts[:-1] in tops and bool(NOBODYS.fullmatch(file.parts[-1]))

    return [file for file in files if file in claims or not is_nobodys(file)]


def check_rows(
    owned: Mapping[File, Owned],
    rows: Mapping[Student, str],
    earlier: Mapping[str, Student],
    chosen: list[str],
) -> None:
    """Raise `Doubt` if a student may have two rows, as "ada" and "Ada King", or share one."""
    students = {row: student for student, row in rows.items()} | dict(earlier)
    unnumbered = {file: own for file, own in owned.items() if not own.student.platform}
    places = {rows[own.student]: file.parts[: own.depth + 1] for file, own in unnumbered.items()}
    spellings, folders = defaultdict(set), set()
    for file, own in unnumbered.items():
        spellings[rows[own.student]].add(own.student.name)
        if len(file.parts) > own.depth + 1:
            folders.add(rows[own.student])
    for row, names in spellings.items():
        if len(names) > 1 and row in folders:
            apart = [*chosen, f"{'/'.join(places[row])}={row} 2"]
            raise Doubt(f"{' and '.join(sorted(names))} may be one student or two", chosen, apart)
    for pair in lookalikes(students):
        new = [row for row in pair if row not in earlier]
        if not new or all(students[row].platform for row in pair) or set(pair) <= folders:
            continue
        readings = [chosen or ["STUDENT"]]
        if movable := [row for row in new if row in places]:
            other = pair[0] if movable[-1] == pair[1] else pair[1]
            readings.append([*chosen, f"{'/'.join(places[movable[-1]])}={other}"])
        raise Doubt(f"{pair[0]} and {pair[1]} may be one student or two", *readings)


def share_out(
    files: list[File], homework: Homework, earlier: Mapping[str, Student], given: Sequence[str]
) -> tuple[list[Submission], list[File]]:
    """Return each student's submission, and the files that are nobody's. Raise `Doubt`."""
    naming = [layout for layout in given if "=" in layout]
    chosen = [layout for layout in given if "=" not in layout and layout != "canvas"]
    named = {file: own for file in files if (own := by_layout(file, naming, homework))}
    rest = [file for file in files if file not in named]
    claims = platform_claims(rest, homework, earlier, given)
    students = platforms.students_of(claims)
    owned = {file: from_platform(file, claim, students[file]) for file, claim in claims.items()}

    rest = [file for file in without_nobodys(rest, claims) if file not in claims]
    settled = bool(chosen)
    if rest and not settled:
        chosen = Survey(homework, earlier).layouts(rest)
    for file in rest:
        if not (own := by_layout(file, chosen, homework)):
            raise Doubt(f"no --layout fits {file}", [*given, "STUDENT"])
        owned[file] = own
    everything = owned | named
    rows = rows_for({own.student for own in everything.values()}, earlier, join_groups=settled)
    if not settled:
        check_rows(
            owned, {own.student: rows[own.student] for own in owned.values()}, earlier, chosen
        )

    by_row = defaultdict(list)
    for own in sorted(everything.values(), key=lambda own: (own.late, own.attachment)):
        by_row[rows[own.student]].append(own)
    submissions = [
        Submission(
            row,
            [own.file for own in theirs],
            max((own.student for own in theirs), key=lambda student: student.platform),
            any(own.late for own in theirs),
        )
        for row, theirs in by_row.items()
    ]
    submissions.sort(key=lambda submission: submission.student.casefold())
    return submissions, [file for file in files if file not in everything and file.parts[-1]]


def some(names: Sequence[object]) -> str:
    """List the first few names, and say how many more there are."""
    more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(map(str, names[:NAMES_SHOWN])) + more


def explained(
    doubt: Doubt, files: list[File], homework: Homework, earlier: Mapping[str, Student]
) -> str:
    """Say what was found, and the students that each way of reading it would give."""
    lines = [f"It is not certain whose files these are, so nothing was written: {doubt}.", ""]
    lines += [f"Found: {some([file for file in files if file.parts[-1]])}", ""]
    offered: list[list[str]] = []
    for reading in doubt.readings:
        with suppress(Doubt):
            names = [s.student for s in share_out(files, homework, earlier, reading)[0]]
            # Nobody is called 05_nn_cost, so such a reading is offered only if it is the first.
            named = not any(homework.is_own_name(name.rpartition("/")[2]) for name in names)
            if names not in offered and (named or not offered):
                offered.append(names)
                lines.append("  " + " ".join(f'--layout "{layout}"' for layout in reading))
                lines += [f"      gives {len(names)}: {some(names)}", ""]
    lines.append(
        'Mark again with the --layout that is right. STUDENT stands for the name, as in "late/'
        'STUDENT" or "hw_*_STUDENT". To say whose one file or folder is, write "PATH=Ada King".'
    )
    return "\n".join(lines)


def find(
    source: Path,
    homework: Homework,
    earlier: Mapping[str, Student],
    given: Sequence[str] = (),
    ours: Collection[Path] = (),
) -> list[Submission]:
    """Return each student's files in a folder or a zip, or the one file that `source` is.

    `earlier` has the students who have been marked before, `given` the values of --layout, and
    `ours` the teacher's own paths.
    """
    for layout in given:
        if layout != "canvas":
            layouts.check(layout)
    files = listing(source, ours, stays_shut=lambda file: platforms.claim_on(file) is not None)
    try:
        submissions, nobodys = share_out(files, homework, earlier, given)
    except Doubt as doubt:
        raise CourseError(explained(doubt, files, homework, earlier)) from None
    if not submissions:
        raise CourseError(f"There is no hand-in in {source}.")
    first, is_one_file = submissions[0], source.is_file() and not files[0].members
    is_stranger = first.student not in earlier and not first.who.platform
    if is_one_file and earlier and is_stranger and not given:
        raise CourseError(  # a file that comes alone is as likely to be called final.ipynb
            f"No student so far is called {first.student}, so nothing was written. Say whose file "
            f'it is, as in --layout "{files[0]}=Ada King".'
        )
    for file in nobodys:
        print(f"{file} is taken to be no student's, and is not marked.")
    return submissions
