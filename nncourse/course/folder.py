"""A learner's folder: its copies of the lessons, and whether they are up to date."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

from nbformat import NotebookNode

from nncourse.answers.reading import lesson_of, notebooks_in, read_all
from nncourse.answers.released import is_stock
from nncourse.answers.work import Work
from nncourse.checker.commands import is_homework
from nncourse.course import notebooks
from nncourse.support.files import write_atomically
from nncourse.support.paths import NOTEBOOKS

VERSION = "0.3.0"  # of the lessons. Copies with an earlier one can be updated
NOTICE = "New-lessons.txt"  # `lab` opens it while the folder is out of date


def fresh_copy(lesson: Path) -> NotebookNode:
    """Return a lesson without outputs, stamped with its number and version."""
    notebook = notebooks.read(lesson)
    notebook.metadata["nncourse"] = {"version": VERSION, "lesson": lesson_of(lesson)}
    return notebook


def lessons_among(works: list[Work]) -> dict[str, Work]:
    """Return the one file that is each lesson, by the lesson's number.

    It is the file of that name, or else the latest copy that still has the lesson's title. Other
    copies are the learner's own, and are left alone.
    """
    found = {}
    for lesson in notebooks.lessons():
        copies = [work for work in works if work.lesson == lesson_of(lesson)]
        named = [work for work in copies if work.path.name == lesson.name]
        if candidates := named or [*filter(has_its_title, copies)]:
            latest = max(candidates, key=lambda work: (version_parts(work.version), work.saved_at))
            found[latest.lesson] = latest
    return found


def has_its_title(work: Work) -> bool:
    """Return whether a notebook has the opening cell of a lesson, unchanged."""
    return any(text.startswith("# ") and is_stock(text) for text in work.prose.values())


def is_old(work: Work) -> bool:
    """Return whether a learner's copy is from an earlier version of the lessons."""
    installed = work.path.parent.samefile(NOTEBOOKS)
    return not installed and version_parts(work.version) < version_parts(VERSION)


def outdated(works: list[Work]) -> list[Work]:
    """Return the lessons of earlier versions, under whatever names."""
    return [work for work in lessons_among(works).values() if is_old(work)]


def copy_lessons(folder: Path) -> list[str]:
    """Copy the lessons that `folder` lacks, without outputs, and return their names."""
    notebooks.make_folder(folder)
    if is_homework(folder):
        print(f"{folder.resolve()} is homework, so no lessons were added to it.")
        return []
    works = read_all(notebooks_in(folder))[0]
    present, copied, kept = lessons_among(works), [], []
    for lesson in notebooks.lessons():
        if os.path.lexists(folder / lesson.name):
            kept.append(lesson.name)
        elif renamed := present.get(lesson_of(lesson)):
            kept.append(renamed.path.name)
        else:
            write_atomically(folder / lesson.name, notebooks.to_bytes(fresh_copy(lesson)))
            copied.append(lesson.name)
    announce(folder.resolve(), copied, kept)
    if old := outdated(works):
        print(notice := update_notice(folder, len(old)))
        write_atomically(folder / NOTICE, f"{notice}\n".encode())
    else:
        (folder / NOTICE).unlink(missing_ok=True)
    return copied


def announce(folder: Path, copied: list[str], kept: list[str]) -> None:
    """Say which lessons were copied into a folder, and which were there already."""
    if not copied:
        print(f"Your {len(kept)} lessons in {folder} are as you left them.")
    else:
        print(f"Copied {len(copied)} of the lessons into {folder}")
        if kept:
            print("Kept your own files:", *kept, sep="\n  ")
    if kept:
        print("For a fresh copy of one, move it into another folder and run this command again.")


def update_notice(folder: Path, count: int) -> str:
    """Return the message that `count` lessons are old, with the command that updates them."""
    # With its full path: after `run.py`, the command is not on the terminal's PATH.
    program = shutil.which("nncourse", path=sysconfig.get_path("scripts")) or "nncourse"
    command = [program, "update", str(folder.resolve())]
    return (
        f"Version {VERSION} has new editions of {count} of your lessons.\n"
        "To get them, with your answers carried over, close JupyterLab and run:\n\n"
        f"  {subprocess.list2cmdline(command) if os.name == 'nt' else shlex.join(command)}"
    )


def version_parts(version: str) -> list[int]:
    """Return the numbers in a version, so that two versions can be compared."""
    return [int(number) for number in re.findall(r"\d+", version)]
