"""`nncourse mark`: a class's submissions in, marks and feedback out."""

import os
import signal
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import cloudpickle
import psutil
from threadpoolctl import threadpool_limits

import nncourse.exercises
from nncourse.checker import EXERCISES, frozen
from nncourse.checker.commands import ASSIGNMENT, is_homework
from nncourse.course import CourseError
from nncourse.course.marking import sandbox, submissions
from nncourse.course.marking.exercises_file import load_exercises
from nncourse.course.marking.output import Output
from nncourse.course.marking.reports import Reports, Script
from nncourse.course.marking.scripts import mark_script
from nncourse.progress import progress_bar


def read_assignment(folder: Path, own: list[str]) -> frozen.Assignment:
    if not is_homework(folder):
        raise CourseError(f"{folder} has no {ASSIGNMENT}. Give the folder that `assign` wrote.")
    try:
        assignment = frozen.read(folder / ASSIGNMENT)
    except ValueError as error:
        raise CourseError(str(error)) from None
    if not assignment.names:
        raise CourseError(
            f"The notebooks in {folder} set no exercise, so there is nothing to mark."
        )
    if missing := [name for name in assignment.frozen if name not in own]:
        raise CourseError(
            f"This homework sets your own {', '.join(missing)}. To mark on new cases, give the "
            "file that defines them: --exercises FILE.py"
        )
    if unknown := [name for name in assignment.names if name not in EXERCISES]:
        raise CourseError(f"This version of nncourse has no {', '.join(unknown)}. Upgrade it.")
    for name, as_set in assignment.frozen.items():
        if as_set.parameters != EXERCISES[name].parameters:
            raise CourseError(
                f"Students were set {as_set.signature}, but it is now {EXERCISES[name].signature}."
            )
    return assignment._replace(frozen={})


def start_worker(exercises_file: Path | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or after Ctrl-C it would take the next student
    load_exercises(exercises_file)
    threadpool_limits(1)
    cloudpickle.register_pickle_by_value(nncourse.exercises)  # the sandbox does not have it


def scripts(
    handed_in: list[submissions.Submission],
    assignment: frozen.Assignment,
    confinement: list[str],
    exercises_file: Path | None,
) -> Iterator[Script]:
    """In order, from every core. Only so many wait in memory, however large the class."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    workers = min(cores, len(handed_in), 61)  # the most that Windows allows
    pool = ProcessPoolExecutor(workers, initializer=start_worker, initargs=(exercises_file,))
    waiting: deque[Future[Script]] = deque()
    try:
        for submission in handed_in:
            waiting.append(pool.submit(mark_script, submission, assignment, confinement))
            if len(waiting) > 64 * workers:  # enough to keep the others busy past an endless loop
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def mark(
    source: Path,
    homework: Path,
    out: Path,
    exercises_file: Path | None = None,
    unconfined: bool = False,
) -> None:
    """Mark the folder or zip `source` against the folder `homework`, and write into `out`."""
    if out.resolve().is_relative_to(homework.resolve()):
        raise CourseError(f"Students get all that is in {homework}. Give another folder as --out.")
    if out.resolve() == source.resolve():
        raise CourseError(f"{out} holds the submissions. Give another folder as --out.")
    assignment = read_assignment(homework, load_exercises(exercises_file))
    ours = [homework, out, *filter(None, [exercises_file])]
    handed_in = submissions.find(source, assignment.notebooks, ours)
    confinement = [] if unconfined else sandbox.confinement([source, *ours])
    with closing(sandbox.Sandbox(confinement)) as trial:
        trial.start()  # if it cannot, say so before anything is written

    output = Output(out)
    reports = Reports(output, assignment.names)
    with progress_bar("Marking", len(handed_in)) as bar:
        for script in scripts(handed_in, assignment, confinement, exercises_file):
            reports.add(script)
            bar.update()
    table = output.write("marks.csv", reports.table())
    summary = output.write("class.html", reports.summary())
    output.remove_stale()

    for student in reports.students:
        for problem in student.problems:
            print(f"{student.name}: {problem}")
    if table != "marks.csv":
        print(f"{out / 'marks.csv'} has your edits in it, so it is kept as it is.")
    print(f"Students marked: {len(handed_in)}. See {out / table} and {out / summary}")
