"""Mark a class's hand-ins on every core."""

import os
import signal
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from hashlib import sha256
from pathlib import Path, PurePosixPath

import psutil
from threadpoolctl import threadpool_limits

from nncourse.course.marking.cases import digest
from nncourse.course.marking.exercises_file import load_exercises
from nncourse.course.marking.homework import Homework
from nncourse.course.marking.questions import cells_in, written_in
from nncourse.course.marking.record import Entry, Written
from nncourse.course.marking.scripts import mark_script
from nncourse.course.marking.submissions import Submission, some


def start_worker(exercises_file: Path | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or after Ctrl-C it would take the next student
    load_exercises(exercises_file)
    threadpool_limits(1)


def answers_in_words(content: bytes, homework: Homework) -> dict[str, Written]:
    questions = homework.assignment.questions
    cells = cells_in(content) if questions else []
    found = {name: written_in(cells, name, questions[name], homework.cells) for name in questions}
    return {name: Written(*answer) for name, answer in found.items() if any(answer)}


def together(versions: list[Written]) -> Written:
    """Join every version of a written answer for the teacher to read, since nothing says which was
    meant.
    """
    texts = dict.fromkeys(version.text for version in versions)
    pictures = dict.fromkeys(picture for version in versions for picture in version.pictures)
    return Written("\n\n[In another of their files:]\n\n".join(texts), list(pictures))


def entry_for(submission: Submission, homework: Homework, confinement: list[str]) -> Entry:
    """Return one hand-in's marks, its written answers, and what in it was not marked."""
    script = mark_script(submission, homework.assignment, confinement, homework.folder)
    marked = {mark.file for mark in script.marks.values()}
    versions: dict[str, list[Written]] = {}
    contents, idle = [], []
    for name, content in submission.contents([]):  # the script has the problems already
        contents.append(sha256(content).hexdigest())
        if name.lower().endswith(".ipynb"):
            written = answers_in_words(content, homework)
            for question, answer in written.items():
                versions.setdefault(question, []).append(answer)
            belongs = PurePosixPath(name).name in homework.handed_out or name in marked
            reported = any(name in problem for problem in script.problems)
            if not (belongs or reported or written or homework.exercises_in(content)):
                idle.append(name)
    files = list(submission.unpacked([]))
    others = [f for f in files if not f.is_code and f.parts[-1] not in homework.handed_out]
    # The script knows only of code, and an answer in words is an answer.
    problems = [p for p in script.problems if not (versions and p == "It holds no answer.")]
    if idle:
        problems.append(f"Not marked, as it has no exercise of this homework: {some(idle)}.")
    in_scripts = sorted(name for name in marked if name.lower().endswith(".py"))
    if in_scripts and homework.assignment.questions and not versions:
        problems.append(f"Written answers are read only from notebooks, not {some(in_scripts)}.")
    if others:
        problems.append(f"Not marked, as it is no notebook or Python file: {some(others)}.")
    return Entry(
        submission.who,
        submission.late,
        script.marks,
        {question: together(answers) for question, answers in versions.items()},
        problems,
        hand_ins=[digest(sorted(contents), len(files))],
    )


def entries_for(
    submissions: Sequence[Submission],
    homework: Homework,
    confinement: list[str],
    exercises_file: Path | None,
) -> Iterator[Entry]:
    """Mark the submissions, and yield their entries in the same order."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    workers = min(cores, len(submissions), 61)  # the most that Windows allows
    pool = ProcessPoolExecutor(workers, initializer=start_worker, initargs=(exercises_file,))
    waiting: deque[Future[Entry]] = deque()
    try:
        for submission in submissions:
            waiting.append(pool.submit(entry_for, submission, homework, confinement))
            if len(waiting) > 64 * workers:  # enough to keep the others busy past an endless loop
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
