"""Every lesson, run several times in one kernel, each time on passing answers in another style.

This asks only that every cell runs, and on the learner's code, so long training is cut short.
`browser/test_lessons_in_jupyterlab.py` trains in full, and holds what the prose claims.
"""

import nbformat
import pytest
from exercises.right_answers import RIGHT
from nbformat.v4 import new_code_cell, new_notebook

from nncourse.course import notebooks
from nncourse.course.editions import exercises_in
from nncourse.course.execution import run
from nncourse.course.notebooks import tags
from nncourse.exercises import EXERCISES

pytestmark = pytest.mark.slow
LESSONS = {path.name.partition("_")[0]: path for path in notebooks.lessons()}

# A learner who loops, and in places knows one hidden layer, goes on to write it all twice more.
ROUNDS = {
    "loops": RIGHT["loops"] | {name: RIGHT["matrices"][name] for name in ("cost", "reshape")},
    "untidy": RIGHT["untidy"],
    "matrices": RIGHT["matrices"],
}
EXPECTED = {
    ("03", "loops"): ["on 500 digits: 0.693"],
    ("03", "matrices"): ["on 4,000 digits: 0.693"],
    ("04", "loops"): ["[[0.]\n [1.]\n [0.]]"],
    ("05", "loops"): ["zero weights: 6.9315"],
    ("06", "loops"): ["still loops", "agree on the digits: True"],
    ("06", "matrices"): ["takes one hidden layer"],
    ("07", "loops"): ["your own cost, backprop", "entries 110 to 120", "Passed"],
    ("08", "loops"): ["on 500 digits", "Your own code trained"],
    ("08", "matrices"): ["on 4,000 digits", "Your own code trained"],
}
SHORTEN = """
def shorten():
    import numpy as np

    import nncourse as nc
    from nncourse import progress, widgets

    steps, minimize = progress.steps, progress.minimize
    train, reader, load = nc.train, nc.train_digit_reader, nc.load_digits

    def first_epoch(items, *words):  # an array of steps is a learning rate for each epoch
        return steps(items[:1] if isinstance(items, np.ndarray) else items, *words)

    def few_steps(f, start, **settings):  # on the digits only: a check needs the true minimum
        few = {"options": {"maxiter": 3}} if len(start) > 400 else {}
        return minimize(f, start, **settings | few)

    def few_test_digits(*part):
        return tuple(array[:200] for array in load(*part)) if "test" in part else load(*part)

    progress.steps, progress.minimize, nc.load_digits = first_epoch, few_steps, few_test_digits
    nc.train = lambda *data, **settings: train(*data, **settings | {"iterations": 3})
    nc.train_digit_reader = lambda **settings: reader(**settings | {"epochs": 1, "hidden": [20]})
    for name in widgets.__all__:
        if "pad" not in name:  # only the pads call the learner's functions
            setattr(widgets, name, lambda *arguments, **settings: None)


shorten()
"""


def solved(path, answers):
    """The lesson with these answers, and the worked ones where there is none."""
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if "exercise" in tags(cell):
            exercise = EXERCISES[exercises_in(cell)[0]]
            answer = answers.get(exercise.name, exercise.solution)
            check = exercise.stub.splitlines()[-1]
            cell.source = f"{answer}\nassert {check}"
    return notebook


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """For each style, the folder of a learner who has answered every exercise in it."""
    made = {style: tmp_path_factory.mktemp("course") for style in ROUNDS}
    for style, folder in made.items():
        for path in LESSONS.values():
            nbformat.write(solved(path, ROUNDS[style]), folder / path.name)
    return made


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_runs_again_on_answers_in_each_style(folders, tmp_path, lesson):
    cells = [new_code_cell(SHORTEN)]
    for style, folder in folders.items():
        notebook = nbformat.read(folder / LESSONS[lesson].name, 4)
        sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        # `progress` would check the whole course again, and has tests of its own.
        if lesson != "review":  # which has no exercises
            assert sources.pop() == "progress()"
        sources = [f"import os\nos.chdir({str(folder)!r})", *sources]
        cells += [new_code_cell(source, metadata={"style": style}) for source in sources]
    nbformat.write(new_notebook(cells=cells), tmp_path / "again.ipynb")

    printed = dict.fromkeys(ROUNDS, "")
    for cell in run(tmp_path / "again.ipynb").cells[1:]:
        printed[cell.metadata.style] += "".join(out.get("text", "") for out in cell.outputs)
    for style, text in printed.items():
        assert "Standing in" not in text and "Once " not in text, style
        assert [part for part in EXPECTED.get((lesson, style), []) if part not in text] == []
