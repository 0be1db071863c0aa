"""What a cell shows, in a real kernel."""

import pytest

from nncourse.course.execution import run

WRONG = "def sigmoid(z):\n    return 1 / (1 - np.exp(-z))\n"
CELLS = {
    "set-up": "import numpy as np\nfrom nncourse.exercises import check, exercise, hint",
    "hint last": f"{WRONG}check(sigmoid)\nhint('sigmoid')",
    "hint first": f"hint('sigmoid')\n{WRONG}check(sigmoid)",
    "hint alone": "hint('sigmoid')\nx = 1",
    "teacher": """
@exercise(cases=lambda rng: (rng.normal(size=(7, 4)),), mistakes={"Down.": lambda A: A.mean(0)})
def row_means(A):
    return A.mean(axis=1)""",
    "student": "def row_means(A):\n    return A.mean(axis=0)\ncheck(row_means)",
}


@pytest.fixture(scope="module")
def shown(tmp_path_factory, write_notebook):
    path = write_notebook(tmp_path_factory.mktemp("kernel") / "cells.ipynb", *CELLS.values())
    texts = ([output.data["text/plain"] for output in cell.outputs] for cell in run(path).cells)
    return dict(zip(CELLS, texts, strict=True))


@pytest.mark.parametrize(
    ("cell", "starts"),
    [
        ("hint last", ["Not yet", "Hint 1 "]),
        ("hint first", ["Hint 2 ", "Not yet"]),
        ("hint alone", ["Hint 3 "]),
    ],
)
def test_a_hint_shows_once_wherever_it_stands_and_hides_no_verdict(shown, cell, starts):
    assert [text[:7] for text in shown[cell]] == starts


def test_a_teachers_exercise_works_from_a_cell(shown):
    (verdict,) = shown["student"]
    assert "Down." in verdict and "line 2: return A.mean(axis=0)" in verdict
