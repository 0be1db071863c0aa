"""In any class, each student gets exactly one row with their own marks, or nothing is written."""

import random
import re
import shlex
import zipfile
from io import BytesIO
from unittest.mock import Mock

import pytest
from marking.homework import notebook, rows_in, snapshot, write

from nncourse.checker import frozen
from nncourse.course import CourseError
from nncourse.course.marking import mark, pool
from nncourse.course.marking.results import Mark, Script
from nncourse.exercises import EXERCISES

NAMES = ["ada", "bob", "cem", "dia", "eve", "finn", "gus", "hana", "zoë"]
LESSONS = {"05_nn_cost": "one_hot", "06_backpropagation": "output_delta"}
RIGHT = {
    "one_hot": "def one_hot(y, num_classes):\n    return np.eye(num_classes)[y]",
    "output_delta": "def output_delta(z, y):\n    return nc.sigmoid(z) - y",
}
IN_A_FOLDER = ["{lesson}", "{lesson}", "{lesson} (1)", "Copy of {lesson}", "part {part}"]
IN_A_FOLDER += ["{name}_{lesson}", "week5/{lesson}", "homework/{lesson}"]
LOOSE = ["{name}_{lesson}", "{name}_{lesson}", "{lesson} - {name}", "{Name}_Copy_of_{lesson}"]
LOOSE += ["{name}_{lesson:.2}", "{name}_part{part}"]
STYLES = {  # where a student's file goes, and how they may have named it
    "folder": ("{name}/", IN_A_FOLDER),
    "zip": ("{name}.zip/", IN_A_FOLDER),
    "file": ("", LOOSE),
    "group": ("{group}/{name}/", IN_A_FOLDER),
    "file in a group": ("{group}/", LOOSE),
    "like Canvas": ("week_5_2026{id}{part}_", ["{Name}"]),
    "Moodle": ("{Name} King_{id}_assignsubmission_file/", IN_A_FOLDER),
    "Canvas": ("king{name}_{id}_{id}{part}_", IN_A_FOLDER[:6]),
    "Blackboard": ("Week 5_{name}_attempt_2026-09-24-21-26-03_", IN_A_FOLDER[:6]),
    "Brightspace": ("{id}-77 - {Name} King - Sep 2{part}, 2026 926 PM/", IN_A_FOLDER),
}


def hand_in(name, style, lessons, rng):
    """A student's files, and the mark that each exercise deserves."""
    place, namings = STYLES[style]
    pattern = place + rng.choice(namings) + ".ipynb"
    details = {"name": name, "Name": name.title(), "id": 100 + NAMES.index(name)}
    details["group"] = rng.choice(["Monday", "Tuesday", "Friday"])
    files, marks = {}, dict.fromkeys(map(LESSONS.get, lessons), 0)
    for part, lesson in enumerate(rng.choice([lessons, lessons, lessons[:1]]), 1):
        exercise = LESSONS[lesson]
        marks[exercise] = rng.choice([0, 1])
        code = RIGHT[exercise] + f" + {1 - marks[exercise]}  # by {name}"
        files[pattern.format(lesson=lesson, part=part, **details)] = notebook(code)
    return files, marks


def packed(files):
    """With what lies under NAME.zip/ put into that zip."""
    zips, plain = {}, {}
    for path, content in files.items():
        outer, is_zipped, inner = path.partition(".zip/")
        if is_zipped:
            zips.setdefault(f"{outer}.zip", {})[inner] = content
        else:
            plain[path] = content
    for path, inside in zips.items():
        with zipfile.ZipFile(content := BytesIO(), "w") as archive:
            for name, text in packed(inside).items():
                archive.writestr(name, text)
        plain[path] = content.getvalue()
    return plain


def is_right(names, deserved):
    """Whether these rows are one for each student, under a name that has theirs in it."""
    owners = [[student for student in deserved if student in row.casefold()] for row in names]
    return sorted(owners) == sorted([student] for student in deserved)


def run_a_class(seed, folder):
    """Mark it, and then its late work. Returns how many runs went through with no option."""
    rng = random.Random(seed)
    lessons = list(LESSONS)[: rng.choice([1, 2])]
    given = {f"{lesson}.ipynb": notebook(f"check({LESSONS[lesson]})") for lesson in lessons}
    assignment = frozen.to_bytes(list(given), [EXERCISES[LESSONS[name]] for name in lessons])
    homework = write(folder / "week5", given | {"assignment.npz": assignment})
    styles = rng.sample(list(STYLES), rng.choice([1, 1, 2]))
    students = rng.sample(NAMES, rng.randint(2, 6))
    on_time = rng.randint(1, len(students) - 1)
    out, deserved, everything, unaided = folder / "marks", {}, {}, 0
    for run, names in enumerate([students[:on_time], students[on_time:]]):
        above = rng.choice(["", "late/", "extra/"] if run else ["", "", "Week 5/", "all.zip/"])
        files = {}
        for name in names:
            own, deserved[name] = hand_in(name, rng.choice(styles), lessons, rng)
            files |= {above + path: content for path, content in own.items()}
        everything |= files
        alone = run and rng.random() < 0.5
        source = write(folder / f"in{run}", packed(files if alone else everything))
        before = snapshot(out)
        try:
            mark.mark(source, homework, out)
            unaided += 1
        except CourseError as refusal:
            assert snapshot(out) == before and "--layout" in str(refusal)
            # The teacher takes the reading that names the right students, if one is offered.
            offers = re.findall(r"  (--layout .*)\n +gives \d+: (.*)", str(refusal))
            present = names if alone else deserved
            right = [option for option, rows in offers if is_right(rows.split(", "), present)]
            if not right:
                return unaided
            try:
                mark.mark(source, homework, out, layouts=shlex.split(right[0])[1::2])
            except CourseError as second:  # the first run took a zip's name for its one student's
                assert snapshot(out) == before and "are the very ones" in str(second)
                return unaided
        rows = rows_in(out / "marks.csv")
        assert len(rows) == len(deserved), (sorted(everything), list(rows))
        for row, cells in rows.items():
            page = out / "feedback" / f"{row.replace('/', '_')}.html"
            (student,) = set(re.findall(r"# by (\w+)", page.read_text("utf-8")))
            assert {name: int(cells[name]) for name in deserved[student]} == deserved[student]
            # A folder with one student's file in it fits the manual, whatever it is called.
            assert student in row.casefold() or row.endswith(("day", "extra", "all"))
    return unaided


def read_off(submission, assignment, *_):
    """In the sandbox's place: an answer is right if it adds 0 to the right one."""
    marks = dict.fromkeys(assignment.names, Mark(0, ""))
    for file, content in submission.contents([]):
        for name, off, by in re.findall(r"def (\w+).*?\+ (\d)  (# by [^\"]+)", content.decode()):
            sources = marks[name].source + by.encode().decode("unicode_escape") + "\n"
            marks[name] = Mark(1 - int(off), "", source=sources, file=file)
    return Script(submission.student, marks, [])


def test_generated_classes(tmp_path, monkeypatch):
    def entries_for(submissions, homework, *_):
        return [pool.entry_for(submission, homework, []) for submission in submissions]

    monkeypatch.setattr(pool, "mark_script", read_off)
    monkeypatch.setattr(mark, "entries_for", entries_for)
    monkeypatch.setattr(mark, "sandbox", Mock())
    classes = 60
    unaided = sum(run_a_class(seed, tmp_path / str(seed)) for seed in range(classes))
    assert unaided > classes  # of twice as many runs, so refusing everything would not pass


@pytest.mark.slow
@pytest.mark.usefixtures("bubblewrap")
def test_generated_classes_in_the_sandbox(tmp_path):
    assert sum(run_a_class(seed, tmp_path / str(seed)) for seed in range(1000, 1003))
