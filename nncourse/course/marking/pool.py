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

MOST_WORKERS = 61  # that Windows allows
QUEUE = 64  # hand-ins for each worker, enough to keep the others busy past an endless loop


def start_worker(exercises_file: Path | None) -> None:
    """Prepare a process that marks one student after another, each in a new sandbox."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or after Ctrl-C it would take the next student
    load_exercises(exercises_file)
    threadpool_limits(1)


def answers_in_words(content: bytes, homework: Homework) -> dict[str, Written]:
    """Return a notebook's answer to each written question that it answers."""
    questions = homework.assignment.questions
    cells = cells_in(content) if questions else []
    found = {name: written_in(cells, name, questions[name], homework.cells) for name in questions}
    return {name: Written(*answer) for name, answer in found.items() if any(answer)}


def together(versions: list[tuple[str, Written]]) -> Written:
    """Join a written answer's versions, each under its file's name, since any may be meant."""
    files: dict[str, str] = {}  # the first that holds each text
    for name, version in versions:
        files.setdefault(version.text, name)
    texts = [f"[In {name}:]\n\n{text}" if len(files) > 1 else text for text, name in files.items()]
    pictures = dict.fromkeys(picture for _, version in versions for picture in version.pictures)
    return Written("\n\n".join(texts), list(pictures))


def entry_for(submission: Submission, homework: Homework, confinement: list[str]) -> Entry:
    """Return one hand-in's marks, its written answers, and what in it was not marked."""
    script = mark_script(submission, homework.assignment, confinement, homework.folder)
    marked = {mark.file for mark in script.marks.values() if mark.file}
    versions: dict[str, list[tuple[str, Written]]] = {}  # of each written answer, with their files
    contents, idle = [], []
    for name, content in submission.contents([]):  # the script has the problems already
        contents.append(sha256(content).hexdigest())
        if name.lower().endswith(".ipynb"):
            written = answers_in_words(content, homework)
            for question, answer in written.items():
                versions.setdefault(question, []).append((name, answer))
            belongs = PurePosixPath(name).name in homework.handed_out or name in marked
            reported = any(name in problem for problem in script.problems)
            if not (belongs or reported or written or homework.exercises_in(content)):
                idle.append(name)
    files = list(submission.unpacked([]))
    others = [f for f in files if not f.is_code and f.parts[-1] not in homework.handed_out]
    problems = [*script.problems]
    if not (marked or versions or problems or idle or others):  # those say why there is none
        problems.append("The hand-in holds no answer.")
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
    workers = min(cores, len(submissions), MOST_WORKERS)
    pool = ProcessPoolExecutor(workers, initializer=start_worker, initargs=(exercises_file,))
    waiting: deque[Future[Entry]] = deque()
    try:
        for submission in submissions:
            waiting.append(pool.submit(entry_for, submission, homework, confinement))
            if len(waiting) > QUEUE * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
