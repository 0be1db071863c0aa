"""Reading answers out of files."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nncourse.answers import reading, released
from nncourse.answers.attempts import Attempts
from nncourse.answers.loading import recipe_for
from nncourse.answers.reading import Unreadable, notebooks_in, read, read_all
from nncourse.answers.saved import find_answers
from nncourse.answers.statements import split_cell
from nncourse.checker import Exercise
from nncourse.exercises import EXERCISES
from nncourse.support.paths import NOTEBOOKS

RELEASED = Path(__file__).parents[1] / "fixtures" / "lessons_0.1.0"


def answers(folder=Path()):
    return find_answers(read_all(notebooks_in(folder))[0], EXERCISES)


def sigmoid_returning(value):
    return f"def sigmoid(z):\n    return {value}\n"


def load(answer):
    return recipe_for(answer, lambda exercise: lambda z: exercise).load()


def value():
    return load(answers()["sigmoid"])(0)


@pytest.mark.parametrize("folder", [NOTEBOOKS, *RELEASED.parent.glob("lessons_*")])
def test_untouched_lessons_hold_no_answers(folder):
    assert len(read_all(notebooks_in(folder))[0]) >= 11
    assert answers(folder) == {}


def test_the_record_of_releases_is_what_the_command_makes_of_their_lessons(monkeypatch, tmp_path):
    kept = released.recorded()
    monkeypatch.setattr(released, "RECORD", tmp_path / "released.json")
    released.RECORD.write_text("{}")
    for folder in RELEASED.parent.glob("lessons_*"):
        released.add_release(folder.name.removeprefix("lessons_"), folder)
    with pytest.raises(SystemExit, match="no lessons"):
        released.add_release("0.1.0", tmp_path / "misspelt")
    assert released.recorded() == kept


def test_the_predict_of_another_course_is_no_attempt_at_ours(save):
    save("ex3", "def predict(Theta1, Theta2, X):\n    return X\ncheck(predict)")
    assert answers() == {}


def test_an_answer_takes_what_it_needs_and_nothing_else(save):
    save(
        "any",
        "from math import exp, tau\nHALF = 1 / 2; ONE = 2 * HALF\nUNUSED = 3\nopen('ran', 'w')",
        "def unused(): return 1\n\n# e to the minus\ndef fall(z):\n    return exp(-z)  # here",
        sigmoid_returning("ONE / (ONE + fall(z))"),
    )
    assert answers()["sigmoid"].source == (
        "from math import exp\n\nHALF = 1 / 2\nONE = 2 * HALF\n\n\n"
        "# e to the minus\ndef fall(z):\n    return exp(-z)  # here\n\n\n"
        "def sigmoid(z):\n    return ONE / (ONE + fall(z))\n"
    )
    assert value() == 0.5
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "cells",
    [
        [sigmoid_returning(1), sigmoid_returning(7)],
        [sigmoid_returning(7), 'def sigmoid(z):\n    """Doc."""\n    ...  # your turn'],
        [sigmoid_returning(7), "def sigmoid(z):\n    raise NotImplementedError"],
        [sigmoid_returning(7), sigmoid_returning("(1")],
        [sigmoid_returning(7), "sigmoid = mine.use('sigmoid')"],
        [sigmoid_returning(7), "sigmoid = sigmoid(3)", "sigmoid = 0.5"],
        ["for x in", sigmoid_returning(7)],
        ["print('open\n" + sigmoid_returning(7) + "x = = 2"],
        ["%%time\n" + sigmoid_returning(7)],
        ["%matplotlib inline\n!ls\nnp.exp?\n" + sigmoid_returning(7)],
        [sigmoid_returning(7).replace("\n", "\r\n")],
        ["  def sigmoid(z):\n      return 7"],
        ["é = 'é'; sigmoid = lambda z: 7; print(é)"],
        ["def mine_too(z): return 7\ncheck(mine_too, 'sigmoid')"],
        ["def g(z): return 7\nsigmoid = g\ncheck(sigmoid)"],
        ["from functools import cache\n@cache\n" + sigmoid_returning(7) + "oops("],
        ["class Seven:\n    n = 7", sigmoid_returning("Seven.n")],
        ["from math import *", sigmoid_returning("floor(7.5)")],
        ["import xml.dom\nimport xml.sax", sigmoid_returning("xml.sax and xml.dom.SYNTAX_ERR - 5")],
        ["n = 1", "n = n + 6", sigmoid_returning("n") + "check(sigmoid)", "n = len('later')"],
        ["n = 7", "[n for n in range(3)]", sigmoid_returning("n")],
        [sigmoid_returning("later()"), "def later(): return 7"],
        ["def g(): return 1", sigmoid_returning("g()"), "def g(): return 7", "check(sigmoid)"],
        [sigmoid_returning("n") + "check(sigmoid)", "n = len([])", "n = 7", "check(sigmoid)"],
        ["n = len('seventy')", sigmoid_returning("n")],
        ["n = 1\nfor n in range(8): pass", sigmoid_returning("n")],
        ["n = 1\nn += 6", sigmoid_returning("n")],
        ["n = [1]\nn.append(6)", sigmoid_returning("sum(n)")],
        ["n = [[1]]\nn[0][0] = 7", sigmoid_returning("n[0][0]")],
        ["n = 7\nif False:\n    n = 1", sigmoid_returning("n")],
        ["class Settings: n = 1\nSettings.n = 7", sigmoid_returning("Settings.n")],
        ["y = nc.load_digits()", "n = 0\nfor y in (3, 4): n += y", sigmoid_returning("n")],
        ["k = 7\ndef g(): return k\nn = g()\nk = 1", sigmoid_returning("n")],
        [sigmoid_returning("max(7, 1)"), "max = len([])"],
        ["from absent import *", "from math import *", sigmoid_returning("floor(7.5)")],
        ["%time n = len('seventy')", sigmoid_returning("n")],
        ["check(lambda z: 7, name='sigmoid')"],
        ["def g(z): return 7\ncheck(name='sigmoid', function=g)"],
        ["def g(z): return 7\nfor f in [g]:\n    check(f, 'sigmoid')"],
        ["from google.colab import drive\ndrive.mount('d')\n%cd d", sigmoid_returning(7)],
        [sigmoid_returning("max(7, 1)") + "check(sigmoid)", "from numpy import *"],
        ["from math import *", sigmoid_returning("later()"), "def later(): return 7"],
        ["z = len('a parameter hides this')", sigmoid_returning("z + 7")],
    ],
)
def test_untidy_notebooks_give_the_answer_that_was_meant(save, cells):
    save("any", *cells)
    assert value() == 7


@pytest.mark.parametrize(
    "setup",
    [
        "n = nc.train(print('ran'))",
        "zeros = [np.zeros((25, 401)), np.zeros((10, 26))]\nn = len(zeros)",  # as in lesson 05
        "X, y = nc.load_digits(print('ran'))\nn = 1\nn = len(X)",
        "X, y = nc.load_digits(print('ran'))\nn = [1]\nn.append(len(X))",
        "def fit(): return nc.train(print('ran'))\nn = fit()",
        "X = nc.toy_data(print('ran'))\ndef size(): return len(X)\nn = size()",
    ],
)
def test_the_lessons_data_and_training_are_never_run_or_guessed(save, setup, capsys):
    save("any", setup, sigmoid_returning("n"))
    with pytest.raises(NameError, match="'n'"):
        value()
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("setup", "call"),
    [
        ("", "one_hot"),
        ("one_hot = mine.use('one_hot')", "one_hot"),
        ("f, g = mine.use('cost', 'one_hot')", "g"),
        ("g = my_answers().one_hot", "g"),
        ("mine = my_answers()", "mine.one_hot"),
        ("mine = my_answers()", "mine.use('one_hot')"),
        ("me = my_answers()\ng = me.use('one_hot')", "g"),
        ("me = my_answers()\ng = me.one_hot", "g"),
        ("from nncourse.exercises import my_answers", "my_answers().use('one_hot')"),
    ],
)
def test_other_exercises_are_borrowed(save, setup, call):
    save("any", setup, sigmoid_returning(f"{call}(z)"))
    assert value() == "one_hot"


def test_its_own_lesson_wins_under_any_name_and_then_the_last_saved(save):
    older = save("zz renamed", sigmoid_returning(1), lesson="01")
    newer = save("copy", sigmoid_returning(2), lesson="01")
    scratch = save("scratch", sigmoid_returning(3))
    for time, path in enumerate([older, newer, scratch]):
        os.utime(path, (time, time))
    for path, expected in [(newer, 2), (older, 1), (scratch, 3)]:
        assert value() == expected
        path.unlink()


def test_a_lessons_wrong_example_counts_only_when_the_learner_wrote_it(save):
    wrong = "def rectified_linear(z):\n    return max(z, 0)\n"
    Path("renamed.ipynb").write_bytes((RELEASED / "00_start_here.ipynb").read_bytes())
    assert answers() == {}
    save("own", wrong + "check(rectified_linear)", lesson="01")
    assert answers()["rectified_linear"].source == wrong


def test_a_syntax_error_is_told_before_the_use_of_the_lessons_data(save):
    data = "import nncourse as nc\nX_train, _ = nc.load_digits()"
    save("any", data, sigmoid_returning("len(X_train) +") + "check(sigmoid)")
    answer = answers()["sigmoid"]
    assert answer.definition not in answer.withheld and "load_digits" not in answer.source


def test_an_answer_with_a_syntax_error_is_an_attempt(save):
    save("any", sigmoid_returning("(1") + "check(sigmoid)", "sigmoid = mine.use('sigmoid')")
    with pytest.raises(SyntaxError):
        value()


def test_a_mangled_import_is_blamed_when_the_answer_needs_it(save):
    save("any", "import\xa0math as m\n" + sigmoid_returning("m.pi"))
    assert "00A0" in Attempts(Path()).get("sigmoid").verdict.message


@pytest.mark.parametrize(
    ("typed", "expected"), [("0.69", 0.69), ("-(1 + 2) / 4", -0.75), ("[(2, 3), 4]", [(2, 3), 4])]
)
def test_an_answer_by_hand_is_typed_or_worked_out(save, monkeypatch, typed, expected):
    name = "area"
    monkeypatch.setitem(EXERCISES, name, Exercise(name, lambda: 1, by_hand=True))
    save("any", f"{name} = {typed}", EXERCISES[name].stub)
    assert load(answers()[name]) == expected
    save("any", f"{name} = 1\n{name} = np.log(2)\ncheck({name}, '{name}')")
    assert load(answers()[name]) == np.log(2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_notebook_reads_alike_however_it_was_encoded(save, encoding):
    path = save("any", "θ = 7", sigmoid_returning("θ"))
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert value() == 7


def test_a_python_file_is_read_like_a_notebook():
    path = Path("homework.py")
    source = f"import numpy as np\nget_ipython().x()\nx = (\n{sigmoid_returning('np.exp(z)')}"
    path.write_text(source, "utf-8-sig", newline="\r\n")
    assert load(find_answers([read(path)], EXERCISES)["sigmoid"])(1) == np.e


@pytest.mark.parametrize(
    "content", ["", "{", "[]", "{}", '{"cells": [3]}', '{"cells": [{"cell_type": "code"}]}']
)
def test_a_damaged_notebook_is_named_and_costs_only_itself(save, content):
    save("sound", sigmoid_returning(7))
    Path("damaged.ipynb").write_text(content)
    (problem,) = read_all(notebooks_in(Path()))[1]
    assert problem.startswith("damaged.ipynb cannot be read: it is not a notebook")
    assert value() == 7


@pytest.mark.parametrize("limit", ["MAX_FILE", "MAX_CODE"])
def test_a_file_past_a_limit_is_refused(save, monkeypatch, limit):
    monkeypatch.setattr(reading, limit, 10)
    with pytest.raises(Unreadable, match="over"):
        read(save("any"))


def test_outputs_and_prose_are_not_code(save):
    notebook = json.loads(save("any").read_text())
    notebook["cells"][0].update(cell_type="markdown", source=sigmoid_returning(7), outputs=3)
    Path("any.ipynb").write_text(json.dumps(notebook))
    assert read(Path("any.ipynb")).statements == []


PIECES = ["def f(x):", "\n", "    ", "return x", "%%time", "%", "!", "(", "'''", "@", "x = ", "1"]


@given(st.lists(st.sampled_from([*PIECES, ";", "\\", "\f", "\0", "é", "\ud800", "?", "# c"])))
def test_no_cell_makes_the_reader_fail(pieces):
    for statement in split_cell("".join(pieces), 0):
        assert statement.text
        assert all(name.isidentifier() for name in statement.needs)
