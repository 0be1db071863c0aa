"""Answers, a teacher's file, and a short way to mark a class."""

import csv
import json

from nncourse.checker import frozen
from nncourse.course.marking.exercises_file import load_exercises
from nncourse.course.marking.mark import mark
from nncourse.exercises import EXERCISES

IMPORTS = "import numpy as np\nimport nncourse as nc\nfrom nncourse.exercises import check"
ONE_HOT = "def one_hot(y, num_classes):\n    return np.eye(num_classes)[y]\n"
COST = """def cost(thetas, X, Y, lam):
    H = nc.feedforward(thetas, X)
    J = -np.sum(Y * np.log(H) + (1 - Y) * np.log(1 - H)) / len(X)
    return J + lam / (2 * len(X)) * sum(np.sum(t[:, 1:] ** 2) for t in thetas)
"""
BACKPROP = EXERCISES["backprop"].solution
TEACHERS = '''import numpy as np

from nncourse.exercises import Mistake, exercise


@exercise(
    cases={
        "for tall matrices": lambda rng: (rng.normal(size=(7, 4)), 2),
        "for wide ones": lambda rng: (rng.normal(size=(3, 5)), 0.5),
    },
    edges=[lambda rng: (np.zeros((2, 2), int), np.float64(1))],
    hints=["Each row gives one number."],
    mistakes=[
        Mistake("columns", "You average down the columns.", lambda A, k: k * A.mean(axis=0)),
        Mistake("sums", "You add up, and do not average.", secret=lambda s, A: A.sum(axis=1)),
    ],
    shortcuts=[np.average],
)
def row_means(A, k):
    """k times the mean of each row: (m, n) -> (m,)"""
    secret = A.mean(axis=1)
    return k * secret


@exercise(by_hand=True, hints=["Count them."])
def weights_in_all():
    return 7919.25
'''
ROW_MEANS = "def row_means(A, k):\n    return k * A.sum(axis=1) / A.shape[1]\n"


def notebook(*sources):
    """With no tags, ids or metadata."""
    cells = [{"cell_type": "code", "source": source} for source in (IMPORTS, *sources)]
    return json.dumps({"cells": cells})


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row.pop("student"): row for row in csv.DictReader(file)}


def marks_in(path):
    return {student: [*map(float, row.values())] for student, row in rows_in(path).items()}


def marked(folder, files, names, exercises_file=None, **options):
    """Each student's marks, and then their total."""
    load_exercises(exercises_file)
    content = frozen.to_bytes(["work.ipynb"], [EXERCISES[name] for name in names])
    write(folder / "homework", {"assignment.npz": content})
    handed_in = write(folder / "in", files)
    mark(handed_in, folder / "homework", folder / "out", exercises_file, **options)
    return marks_in(folder / "out/marks.csv")
