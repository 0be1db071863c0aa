"""A handout is refused if a teacher's cell prints an answer, and takes imported exercises."""

from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell

from nncourse.course import cli
from nncourse.course.handouts.live.tasks import written_out
from nncourse.course.handouts.printed import answer_in_output
from nncourse.exercises import EXERCISES

SECRET = [EXERCISES["sigmoid"], EXERCISES["cost_by_hand"]]
OWN = """from nncourse.exercises import exercise

@exercise(cases=lambda rng: (rng.normal(size=(7, 4)),), hints=["Mind the axis."])
def row_means(A):
    return A.mean(axis=1)
"""


@pytest.mark.parametrize(
    "text, answer",
    [
        ("def sigmoid(z):\n    return 4711", "code that defines sigmoid"),
        ("Mine:\ndef g(z):\n    return 1 / (1 + np.exp(-z))", "passes sigmoid"),
        ("J is 0.8919.", "0.8919, which is the answer to cost_by_hand"),
        ("def double(z):\n    return 2 * z", None),
        ("1 in 10 are wrong, and J is 0.9 or -0.892", None),
        (" ".join(f"0.{n}" for n in range(880, 900)), None),
    ],
)
def test_what_is_printed_is_judged(text, answer):
    found = answer_in_output(text, SECRET, Path())
    assert answer in found if answer else found is None


def test_a_printed_answer_stops_a_handout_until_its_cell_is_tagged(tmp_path, write_notebook):
    (tmp_path / "mine.py").write_text(OWN)
    task = new_code_cell("import mine\ncheck(row_means)", metadata={"tags": ["exercise"]})
    code = "from IPython.display import Code\nCode(filename='mine' + '.py')"
    cells = [task, new_code_cell(code), new_code_cell("print(open('mine.py').read())")]
    command = ["handouts", str(tmp_path / "quiz.ipynb"), "--out", str(tmp_path / "out")]

    write_notebook(tmp_path / "quiz.ipynb", *cells)
    with pytest.raises(SystemExit, match=r"cell 2 .* it prints .*row_means.*\n.*cell 3 .*\nTag"):
        cli.main(command)
    assert not list((tmp_path / "out").iterdir())

    cells[1].metadata.tags, cells[2].metadata.tags = ["worked"], ["shown"]
    write_notebook(tmp_path / "quiz.ipynb", *cells)
    cli.main(command)
    page = BeautifulSoup((tmp_path / "out/quiz.html").read_bytes(), "html.parser")
    assert page.text.count("A.mean(axis=1)") == 1
    assert "Mind the axis." in page.select_one(".stub").text  # its own cell has imported it


def test_a_live_page_does_not_import_a_module_that_stays_with_the_teacher(tmp_path):
    (tmp_path / "mine.py").write_text(OWN)
    statements = written_out("import numpy as np\nimport mine\nsize = 3", tmp_path, set())
    assert [statement.text for statement in statements] == ["import numpy as np", "size = 3"]
