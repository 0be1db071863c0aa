from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from nncourse.course import notebooks
from nncourse.course.editions import edition
from nncourse.course.roles import notes
from nncourse.exercises import EXERCISES

SIGMOID = EXERCISES["sigmoid"]
FOR_STUDENTS = pytest.mark.parametrize("kind", ["handout", "homework"])


def tagged(tag, source, **metadata):
    output = new_output("stream", text="4711")
    return new_code_cell(source, metadata={"tags": [tag], **metadata}, outputs=[output])


def made(kind, *cells):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    notebook = new_notebook(cells=cells)
    before = deepcopy(notebook)
    new = edition(notebook, kind)
    assert notebook == before
    nbformat.validate(new)
    return new.cells


def sources(kind, *cells):
    return [cell.source for cell in made(kind, *cells)]


@FOR_STUDENTS
@pytest.mark.parametrize(
    "answer",
    [
        "def g(z):\n    return 4711\n\ndef sigmoid(z):\n    return g(z)\n\ncheck(sigmoid)",
        "def cost(z):\n    return 4711\n\ndef sigmoid(z):\n    return cost(z)\n\ncheck(sigmoid)",
        "def sigmoid(z): return 4711\ncheck(sigmoid)",
        "sigmoid = lambda z: 4711",
        "check(lambda z: (4711, 'a'), 'sigmoid')",
        'def mine(z):\n    return 4711\n\ncheck(\n    mine,\n    name="sigmoid",\n)',
        "%%time\ndef sigmoid(z):\n    return 4711",
        "# 4711\ndef sigmoid(z, k=4711):\n    '''4711'''\n    # 4711\n    return z",
        "def sigmoid(z):\n    return (4711\n\ncheck(sigmoid)",
    ],
)
def test_nothing_is_left_of_an_answer_but_the_stub(kind, answer):
    (cell,) = made(kind, tagged("exercise", answer))
    assert "4711" not in str(cell | {"id": ""})
    assert cell.source.partition("\n\n\n")[0] == SIGMOID.stub.partition("\n\n\n")[0]
    assert cell.source.endswith("check(sigmoid)") == (kind == "homework")


def test_a_cell_remembers_its_exercise_until_it_checks_another():
    noted = {"nncourse": {"exercise": "sigmoid"}}
    for source in ("g = 4711", "check(cost)\ncheck(sigmoid)"):
        assert sources("homework", tagged("exercise", source, **noted)) == [SIGMOID.stub]
    assert sources("homework", tagged("exercise", "check(cost)", **noted)) == [
        EXERCISES["cost"].stub
    ]


@FOR_STUDENTS
def test_an_unknown_exercise_keeps_only_its_heading(kind):
    answer = "K = 4711\ndef helper(): ...\ndef double(x, y=1):\n    'Twice x.'\n    return K"
    assert sources(kind, tagged("exercise", answer), tagged("exercise", "x = 4711")) == [
        'def double(x, y=1):\n    """Twice x."""\n    ...  # your turn',
        "...  # your turn",
    ]


@FOR_STUDENTS
def test_worked_cells_and_a_teachers_solutions_are_left_out(kind):
    assert sources(
        kind,
        tagged("worked", "4711"),
        new_markdown_cell("4711", metadata={"tags": ["worked"]}),
        "import numpy as np\n\n@exercise(cases=lambda rng: (1,))\ndef own(x):\n    return 4711",
        "@task(\n    cases=lambda rng: (1,),\n)\ndef own(x):\n    return 4711",
    ) == ["import numpy as np"]


def test_the_learner_and_the_key_have_the_worked_answers():
    cells = tagged("exercise", "check(sigmoid)"), tagged("worked", "4711")
    stub, answer, worked = learners = made("learner", *cells)
    assert (stub.source, worked.source) == (SIGMOID.stub, "4711")
    assert answer.source.startswith("<details>")
    assert SIGMOID.solution in answer.source
    assert made("learner", *learners) == learners
    assert sources("homework", *learners) == [SIGMOID.stub]
    stub, worked = made("key", *learners)
    assert (notes(stub)["solution"], worked.source) == (SIGMOID.solution, "4711")


@pytest.mark.parametrize("path", notebooks.lessons(), ids=lambda path: path.name[:2])
def test_a_lesson_is_stored_as_the_learners_edition_and_loses_only_its_answers(path):
    lesson = notebooks.read(path)
    assert edition(lesson, "learner") == lesson
    kept = [cell.id for cell in lesson.cells if "worked" not in notebooks.tags(cell)]
    assert [cell.id for cell in edition(lesson, "handout").cells] == kept


def test_the_primer_follows_the_first_lesson():
    assert [path.name[:3] for path in notebooks.lessons()[:3]] == ["00_", "pri", "01_"]
