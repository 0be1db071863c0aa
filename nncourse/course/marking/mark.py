"""`nncourse mark`: a class's submissions in, marks and feedback out."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from nncourse.course import CourseError
from nncourse.course.folder import VERSION, version_parts
from nncourse.course.marking import gradebook, homework, sandbox, submissions, tables
from nncourse.course.marking.cases import cases_in
from nncourse.course.marking.exercises_file import load_exercises
from nncourse.course.marking.folder import MarksFolder
from nncourse.course.marking.pool import entries_for
from nncourse.progress import progress_bar


def mark(
    source: Path | None,
    assignment: Path,
    out: Path,
    exercises_file: Path | None = None,
    unconfined: bool = False,
    layouts: Sequence[str] = (),
    export: Path | None = None,
    column: str = "",
) -> None:
    """Mark the hand-ins in `source` against the folder `assignment`, and add them to `out`.

    With no `source`, only the teacher's changes are carried in. `layouts` settle whose file is
    whose. `export` is a platform's gradebook to fill in, and `column` its place for the marks.
    """
    if out.resolve().is_relative_to(assignment.resolve()):
        raise CourseError(
            f"Students get all that is in {assignment}. Give another folder as --out."
        )
    if source and out.resolve() == source.resolve():
        raise CourseError(f"{out} holds the submissions. Give another folder as --out.")
    work = homework.read(assignment, load_exercises(exercises_file), to_run=bool(source))
    if (set_by := work.assignment.set_by) and set_by != VERSION:
        age = "an older" if version_parts(set_by) < version_parts(VERSION) else "a newer"
        print(
            f"This homework was set by {age} checker, that of nncourse {set_by}, and is marked by "
            f"{VERSION}. So a verdict may differ from the one that a student's `check` gave."
        )
    folder = MarksFolder(out, work)
    record = folder.record
    if not (source or record.entries):
        raise CourseError(f"{out} holds no marks yet. Give the folder or zip of submissions too.")
    if export:
        record.gradebook = tables.text_of(export)
    record.column = column or record.column
    book = None
    if record.gradebook:
        name = export or "the gradebook"
        book = gradebook.read(record.gradebook, name, record.column, work.title)

    ours = [assignment, out, *filter(None, [exercises_file, export])]
    earlier = {row: entry.student for row, entry in record.entries.items()}
    handed_in = submissions.find(source, work, earlier, layouts, ours) if source else []
    rows = [submission.student for submission in handed_in]
    folder.read_changes(newcomers=rows)
    if source:
        cases = cases_in(work.assignment)
        afresh = [name for name in cases if cases[name] != record.cases.get(name)]
        folder.ask_for_everyone(earlier.keys() - rows, afresh)
        confinement = [] if unconfined else sandbox.confinement([source, *ours])
        with closing(sandbox.Sandbox(confinement)) as trial:
            trial.start()  # if it cannot, say so before any time is spent
        entries = []
        with progress_bar("Marking", len(handed_in)) as bar:
            for entry in entries_for(handed_in, work, confinement, exercises_file):
                entries.append(entry)
                bar.update()
        folder.add(dict(zip(rows, entries, strict=True)), afresh)
        record.cases = cases
    else:
        never_marked = [name for name in work.assignment.points if name not in record.cases]
        folder.ask_for_everyone(earlier, never_marked)
    folder.write(book)
    print(*folder.notes, sep="\n")
