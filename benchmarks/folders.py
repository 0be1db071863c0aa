"""Invented folders to time the commands on: a learner's, and a class's marks."""

import json
import random
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from benchmarks.classroom import ANSWERS, LESSONS, hand_in
from nncourse.course.marking import record
from nncourse.course.marking.assign import assign
from nncourse.course.marking.mark import mark
from nncourse.exercises import EXERCISES

REALLY_MARKED = 4  # students, whose results stand for a whole class's


def code_cell(source: str) -> dict:
    empty = {"metadata": {}, "outputs": [], "execution_count": None}
    return {"cell_type": "code", "source": source, **empty}


def wrong_try(name: str, number: int, rng: random.Random) -> str:
    """Return a cell with a wrong answer and its check. No two numbers give the same text."""
    body, faults = ANSWERS[name]
    old, new, _ = rng.choice(faults)
    body = f"attempt = {number}\n{body.replace(old, new)}".replace("\n", "\n    ")
    return f"def {EXERCISES[name].signature}:\n    {body}\n\n\ncheck({name})"


def worked_on(lesson: Path, tries: int, rng: random.Random) -> dict:
    """Return a lesson with its exercises answered, and `tries` failures kept below some of them.

    `cost` is left wrong, so that its other attempts must be looked through.
    """
    notebook, cells = json.loads(lesson.read_bytes()), []
    for cell in notebook["cells"]:
        cells.append(cell)
        name = cell["metadata"].get("nncourse", {}).get("exercise")
        if name not in EXERCISES or "exercise" not in cell["metadata"].get("tags", []):
            continue
        exercise = EXERCISES[name]
        check = exercise.stub.rpartition("\n")[2]
        answer = f"{name} = {exercise.worked():.4f}" if exercise.by_hand else exercise.solution
        cell["source"] = wrong_try(name, -1, rng) if name == "cost" else f"{answer}\n\n{check}"
        for number in range(tries if name in ANSWERS else 0):
            cells.append(code_cell(wrong_try(name, number, rng)))
            cells.append(code_cell(f"size = {number}\nprint(np.ones(size).sum())"))
    for number, cell in enumerate(cells):
        cell.setdefault("id", f"added-{number}")
    return notebook | {"cells": cells}


def learners_folder(folder: Path, lessons: Path, tries: int, copies: int) -> Path:
    """Write answered lessons, with `copies` earlier states of lessons 05 and 06, and some data."""
    rng = random.Random(0)
    (folder / "data").mkdir(parents=True)
    for lesson in sorted(lessons.glob("*.ipynb")):
        for copy in range(copies if lesson.name[:2] in ("05", "06") else 0):
            earlier = worked_on(lesson, tries * copy // copies, rng)
            (folder / f"{lesson.stem}-Copy{copy + 1}.ipynb").write_text(json.dumps(earlier))
        (folder / lesson.name).write_text(json.dumps(worked_on(lesson, tries, rng)))
    for number in range(20 * copies):
        (folder / "data" / f"{number}.txt").write_bytes(rng.randbytes(20_000))
    return folder


def marked_week(folder: Path) -> None:
    """Set `homework`, and mark a few students' work into `marks`."""
    assign(LESSONS, folder / "homework")
    hand_in(folder / "homework", REALLY_MARKED, folder / "class.zip")
    mark(folder / "class.zip", folder / "homework", folder / "marks")


def whole_class(folder: Path, students: int) -> tuple[Path, Path]:
    """Repeat the results of `marked_week` for a class. Return its marks, and Moodle's worksheet."""
    marks, export = folder / f"marks-{students}", folder / f"grades-{students}.csv"
    results = record.read(folder / "marks" / record.RECORD)
    marked = list(results.entries.values())
    results.entries, results.sheets = {}, {}
    rows = ["Identifier,Full name,Status,Grade,Maximum Grade"]
    for number in range(students):
        name, entry = f"Student {number}", deepcopy(marked[number % len(marked)])
        entry.student = replace(entry.student, name=name, number=str(5000 + number))
        results.entries[name] = entry
        rows.append(f"Participant {5000 + number},{name},Submitted,,100.00")
    marks.mkdir()
    results.save(marks)
    export.write_text("\n".join(rows))
    changes = [f"{name},cost,1,Nearly." for name in list(results.entries)[::3]]
    (marks / "changes.csv").write_text("\n".join(["student,exercise,mark,comment", *changes]))
    return marks, export
