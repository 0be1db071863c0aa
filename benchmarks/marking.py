"""`nncourse mark` beside `nbgrader autograde`, which has to be on PATH, on the same answers."""

import csv
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.classroom import LESSONS, hand_in, solved
from nncourse.course.marking.assign import assign

CLASS, SAMPLE = 120, 8  # nbgrader gets the sample, unless --whole-class is given


def measure(command: list, folder: Path) -> tuple[float, float, float]:
    """Seconds, the share of all cores that was busy, and the peak MB of all its processes."""
    psutil.cpu_percent()
    start, peak = time.perf_counter(), 0
    with (folder / "log.txt").open("w") as log:
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.2)
    if process.returncode:
        raise RuntimeError((folder / "log.txt").read_text())
    return time.perf_counter() - start, psutil.cpu_percent(), peak / 1e6


def ours(folder: Path, students: int) -> float:
    deserved = hand_in(folder / "homework", students, folder / "class.zip")
    command = [sys.executable, "-c", "from nncourse.course.cli import main; main()", "mark"]
    command += ["class.zip", "--assignment", "homework", "--out", f"marks-{students}"]
    seconds, busy, peak = measure(command, folder)
    with (folder / f"marks-{students}/marks.csv").open(encoding="utf-8-sig") as file:
        given = {row["student"]: row for row in csv.DictReader(file)}
    agree = [float(given[s][e]) == mark for s in deserved for e, mark in deserved[s].items()]
    print(
        f"nncourse mark, {students} students: {seconds:.1f} s ({seconds / students:.2f} s each), "
        f"cores {busy:.0f}% busy, {peak:.0f} MB, {sum(agree)} of {len(agree)} marks right",
        flush=True,
    )
    return seconds / students


def for_nbgrader(notebook: dict, bare: bool) -> str:
    """Each exercise becomes an answer cell and a test cell. `bare` leaves out the lesson."""

    def cell(source: str, name: str, **role: object) -> dict:
        about = {"grade": False, "solution": False, "locked": False, "task": False} | role
        metadata = {"nbgrader": about | {"grade_id": name, "schema_version": 3}}
        code = {"cell_type": "code", "outputs": [], "execution_count": None}
        return code | {"id": name, "source": source, "metadata": metadata}

    first, cells = next(c for c in notebook["cells"] if c["cell_type"] == "code"), []
    for old in notebook["cells"]:
        if name := old["metadata"].get("nncourse", {}).get("exercise"):
            source, _, check = "".join(old["source"]).rpartition("\n")
            test = cell(f"assert {check}", f"test_{name}", grade=True, locked=True, points=1)
            cells += [cell(source, name, solution=True), test]
        elif old is first or not bare:
            cells.append(old)
    return json.dumps(notebook | {"cells": cells})


def nbgrader(folder: Path, students: int, bare: bool) -> float:
    course = folder / f"nbgrader-{bare}"
    places = {"source/week": 0} | {f"submitted/s{i}/week": i for i in range(students)}
    for place, student in places.items():
        (course / place).mkdir(parents=True)
        for name, notebook in solved(folder / "homework", student)[0].items():
            (course / place / name).write_text(for_nbgrader(notebook, bare))
    generate = ["nbgrader", "generate_assignment", "week"]
    subprocess.run(generate, cwd=course, check=True, capture_output=True)
    seconds = measure(["nbgrader", "autograde", "week"], course)[0]
    # It also ends without complaint, and much sooner, if its kernels cannot run the lessons.
    subprocess.run(["nbgrader", "export"], cwd=course, check=True, capture_output=True)
    with (course / "grades.csv").open(encoding="utf-8") as file:
        if not any(float(row["score"]) for row in csv.DictReader(file)):
            raise RuntimeError("nbgrader gave no points. Is nncourse installed beside it?")
    return seconds / students


def run(arguments) -> None:
    whole = getattr(arguments, "whole_class", False)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
            assign(LESSONS, folder / "homework")
        each = ours(folder, CLASS)
        ours(folder, 10 * CLASS)
        if not shutil.which("nbgrader"):
            print("nbgrader is not on PATH: see docs/teaching.md")
            return
        students = CLASS if whole else SAMPLE
        for bare, what in [(False, "the same notebooks"), (True, "the answers and tests alone")]:
            theirs = nbgrader(folder, students, bare)
            print(
                f"nbgrader autograde, {what}, first {students} students: {theirs:.1f} s each "
                f"({theirs / each:.0f}x)",
                flush=True,
            )
