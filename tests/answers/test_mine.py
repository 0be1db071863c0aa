"""`my_answers`, its export, and `progress`."""

import os
import runpy
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from exercises.answers import edited
from nbformat.v4 import new_code_cell

import nncourse as nc
from nncourse.answers.reading import from_cells
from nncourse.checker import Exercise, frozen, runner
from nncourse.course import cli
from nncourse.course.execution import run
from nncourse.exercises import EXERCISES, check, my_answers, progress, ready

SIGMOID = """
def g(z):
    return np.exp(-z)
def sigmoid(z):
    return 1 / (1 + g(z))
check(sigmoid)"""
WRONG = "def sigmoid(z):\n    return z\ncheck(sigmoid)"
FEEDFORWARD = """
def g(A):
    return np.insert(A, 0, 1, axis=-1)
def feedforward(thetas, X):
    for theta in thetas:
        X = sigmoid(g(X) @ theta.T)
    return X
check(feedforward)"""
ROW_BY_ROW = """
def feedforward(thetas, X):
    hidden = [nc.sigmoid(thetas[0] @ np.append(1, x)) for x in X]
    return np.array([nc.sigmoid(thetas[1] @ np.append(1, a)) for a in hidden])
check(feedforward)"""


def defined(source, name):
    namespace = {"np": np, "check": lambda _: None}
    exec(source, namespace)
    return namespace[name]


def test_a_passing_answer_runs_and_the_course_stands_in_for_the_rest(save, capsys):
    mine = my_answers()
    save("renamed", SIGMOID, "def one_hot(y, num_classes):\n    return y", "oops(")
    sigmoid, one_hot, cost = mine.use("sigmoid", "one_hot", "cost")
    assert (sigmoid, one_hot, cost) == (mine.sigmoid, nc.one_hot, nc.cost)
    assert sigmoid is not nc.sigmoid and sigmoid(0) == 0.5
    assert mine.one_hot(5, 6) == 5
    assert mine.owns("sigmoid") and not mine.owns("sigmoid", "one_hot")
    own, ours, failing, saving = capsys.readouterr().out.splitlines()
    assert own == "Running your own sigmoid."
    assert "the course's one_hot, cost" in ours
    assert "one_hot, as saved in renamed.ipynb, cell 3, does not pass" in failing
    assert "Your code for cost is not written yet, or not saved (lesson 05)" in ours
    assert "Save it" in saving


@pytest.mark.parametrize(
    ("cell", "name", "message"),
    [
        ("", "sigmoid", "No answer to sigmoid.*lesson 01.*Save it"),
        ("", "sigmod", "nearest are: sigmoid"),
        (
            "def sigmoid(z):\n    return (",
            "sigmoid",
            r"does not load \(SyntaxError: [^(]*'\(' was never closed\)",
        ),
        (
            "import absent\nsigmoid = absent.f\ncheck(sigmoid)",
            "sigmoid",
            "No module named 'absent'",
        ),
        ("X = nc.load_digits()\ndef sigmoid(z, X=X): return z", "sigmoid", "the lesson's data"),
    ],
)
def test_an_answer_that_is_not_there_is_explained(save, cell, name, message):
    save("any", cell)
    with pytest.raises(AttributeError, match=message):
        getattr(my_answers(), name)


def test_a_check_in_this_kernel_comes_before_what_is_saved(save, capsys):
    mine, right = my_answers(), defined(SIGMOID, "sigmoid")
    save("any", WRONG)
    check(right)
    assert mine.use("sigmoid").__code__ is right.__code__
    save("any", SIGMOID)
    check(defined(WRONG, "sigmoid"))
    assert mine.use("sigmoid")(0) == 0.5
    assert "does not pass, so this is the one saved in any.ipynb, cell 2" in capsys.readouterr().out
    check(defined(EXERCISES["sigmoid"].stub, "sigmoid"))
    assert mine.owns("sigmoid")


def test_a_stub_in_this_notebook_brings_no_advice_to_save_another(capsys):
    check(defined(EXERCISES["sigmoid"].stub, "sigmoid"))
    my_answers().use("sigmoid")
    assert capsys.readouterr().out == "Standing in for yours: the course's sigmoid.\n"


def test_a_handout_runs_nobodys_answers(save, monkeypatch, capsys):
    save("any", SIGMOID)
    check(defined(SIGMOID, "sigmoid"))
    monkeypatch.setattr("nncourse.answers.attempts.IN_HANDOUT", True)
    assert my_answers().use("sigmoid", "cost") == (nc.sigmoid, nc.cost)
    assert capsys.readouterr().out == ""


def test_lists_and_booleans_reach_the_lessons_as_arrays_of_numbers(save):
    save(
        "any",
        "def one_hot(y, num_classes):\n    return y[:, None] == np.arange(num_classes)",
        "def unroll(thetas):\n    return [w for theta in thetas for w in theta.T.flat]",
        "def reshape(v, sizes):\n    ends = np.cumsum(np.add(sizes[:-1], 1) * sizes[1:])\n"
        "    parts = zip(np.split(v, ends), sizes[1:])\n"
        "    return tuple(part.reshape(-1, rows).T.tolist() for part, rows in parts)",
    )
    mine, names = my_answers(), ("one_hot", "unroll", "reshape")
    assert mine.owns(*names)
    one_hot, unroll, reshape = mine.use(*names)
    assert (-one_hot(np.array([1]), 2)).tolist() == [[0, -1]]
    thetas = reshape(np.arange(6.0), [1, 1, 1, 1])
    assert [theta.shape for theta in thetas] == [(1, 2)] * 3
    assert (2 * unroll(thetas)).tolist() == [0, 2, 4, 6, 8, 10]


def test_checking_the_stand_in_neither_makes_it_yours_nor_hides_yours(save):
    mine = my_answers()
    check(mine.use("sigmoid"))
    assert not mine.owns("sigmoid")
    save("any", SIGMOID)
    assert mine.owns("sigmoid")


def test_an_answer_calls_your_earlier_one_once_that_passes(save):
    mine = my_answers()
    save("four", FEEDFORWARD)
    save("one", WRONG)
    assert mine.use("feedforward").__globals__["sigmoid"] is nc.sigmoid
    save("one", SIGMOID)
    assert mine.use("feedforward").__globals__["sigmoid"] is mine.sigmoid


def test_two_answers_may_call_each_other(save):
    save("one", "def sigmoid(z):\n    return one_hot(z, 2)")
    save("five", "def one_hot(y, num_classes):\n    return sigmoid(y)")
    assert my_answers().use("sigmoid", "one_hot") == (nc.sigmoid, nc.one_hot)


@pytest.mark.parametrize(
    ("cell", "deep", "loops"),
    [("", True, False), (FEEDFORWARD, True, False), (ROW_BY_ROW, False, True)],
)
def test_depth_and_loops_describe_what_use_gives(save, cell, deep, loops):
    save("any", cell)
    mine, names = my_answers(), ("sigmoid", "feedforward")
    assert mine.owns("feedforward") == bool(cell)
    assert (mine.any_depth(*names), mine.loops(*names)) == (deep, loops)


def test_the_export_works_alone_though_helpers_share_a_name(save, capsys):
    save("one", SIGMOID)
    predict = "predict = lambda thetas, X: mine.feedforward(thetas, X).argmax(axis=1)"
    save("four", FEEDFORWARD, "mine = my_answers()", predict, "def cost(*wrong): return 0")
    my_answers().export("mine.py")
    assert "Wrote 3 of your functions" in capsys.readouterr().out
    text, module = Path("mine.py").read_text(), runpy.run_path("mine.py")
    assert "cost" not in module and "import nncourse" not in text
    assert text.count("import numpy as np") == 1 and "sigmoid(g_2(X) @ theta.T)" in text
    thetas, X = nc.random_weights([3, 4, 2], 1), np.eye(3)
    assert module["feedforward"](thetas, X) == pytest.approx(nc.feedforward(thetas, X))
    assert list(module["predict"](thetas, X)) == list(nc.predict(thetas, X))


def test_the_export_imports_a_stand_in_and_loses_no_earlier_file(save, capsys):
    mine = my_answers()
    mine.export("mine.py")
    assert not Path("mine.py").exists()
    save("four", FEEDFORWARD)
    for edit in ["first edit", "second edit"]:
        Path("mine.py").write_text(edit)
        mine.export("mine.py")
    mine.export("mine.py")
    assert runpy.run_path("mine.py")["sigmoid"] is nc.sigmoid
    assert "They call the course's sigmoid," in capsys.readouterr().out
    kept = {path.name: path.read_text() for path in Path().glob("mine_*")}
    assert kept == {"mine_old.py": "first edit", "mine_old_2.py": "second edit"}
    with pytest.raises(ValueError, match="ends in .py"):
        mine.export("four.ipynb")


def test_in_a_kernel_unsaved_answers_are_exported_with_their_computed_constants(save):
    path = save(
        "live",
        "from nncourse.exercises import check, my_answers",
        SIGMOID,
        "zero = np.zeros(())",
        "def rectified_linear(z):\n    return np.maximum(z, zero)\ncheck(rectified_linear)",
        "import os; os.remove('live.ipynb'); my_answers().export('mine.py')",
    )
    assert "Wrote 2 of your functions" in str(run(path).cells[-1].outputs)
    module = runpy.run_path("mine.py")
    assert (module["sigmoid"](0), module["rectified_linear"](-3)) == (0.5, 0)


def test_progress_has_fixed_totals_and_says_what_is_next(save, capsys):
    first = next(iter(EXERCISES))
    assert progress().note.startswith(f"0 of {len(EXERCISES)} passed. Next: {first}")
    save("mine", SIGMOID, "def binary_threshold(z):\n    return z", lesson="01")
    Path("damaged.ipynb").write_text("{")
    table = progress()
    assert len(table.rows) == len({exercise.lesson for exercise in EXERCISES.values()})
    assert ("01", "1 of 4", "binary_threshold", "rectified_linear, sigmoid_gradient") in table.rows
    assert table.note.startswith(f"1 of {len(EXERCISES)} passed.")
    assert "Next: binary_threshold, in mine.ipynb, cell 3." in table.note
    assert "damaged.ipynb cannot be read" in table.note
    cli.main(["progress"])
    assert capsys.readouterr().out == f"{table!r}\n"


def test_progress_keeps_the_latest_verdict():
    check(defined(EXERCISES["sigmoid"].stub, "sigmoid"))
    check(edited("matrices", "sigmoid"))
    check(edited("matrices", "unroll", ("'F'", "")))
    rows = {row[0]: row for row in progress().rows}
    assert rows["01"][1:3] == ("1 of 4", "")
    assert rows["07"][2] == "unroll (row-major)"
    assert progress().note.startswith(f"1 of {len(EXERCISES)} passed.")


def test_progress_in_homework_lists_what_was_set(save):
    save("homework", SIGMOID, "def double(A):\n    return A + A\ncheck(double)")
    own = [
        Exercise("double", lambda A: 2 * A, {"": lambda rng: (rng.normal(size=3),)}),
        Exercise("secret", lambda: 7, by_hand=True),
    ]
    content = frozen.to_bytes([], [EXERCISES["sigmoid"], EXERCISES["cost"], *own])
    Path("assignment.npz").write_bytes(content)
    with patch.dict(EXERCISES):
        table = progress()
    assert [row[:2] for row in table.rows] == [
        ("01", "1 of 1"),
        ("05", "0 of 1"),
        ("homework", "1 of 1"),
    ]
    assert table.note.endswith("Marked after you hand in: secret.")
    Path("assignment.npz").write_bytes(content[:50])
    with pytest.raises(SystemExit, match="is damaged"):
        cli.main(["progress"])


def test_ready_says_what_is_missing(capsys):
    assert not ready(edited("matrices", "cost"), defined(EXERCISES["backprop"].stub, "backprop"))
    assert capsys.readouterr().out.startswith("backprop is not written yet")
    assert ready(edited("matrices", "cost"), edited("loops", "backprop"))


def test_the_export_gives_what_the_lessons_ran(save):
    listed = "def sigmoid(z):\n    if np.ndim(z):\n        return [] + [*map(sigmoid, z)]\n"
    save("one", "from math import *", listed + "    return (1 + tanh(z / 2)) / 2")
    save("two", "from numpy import *", "def rectified_linear(z):\n    return max([z, 0 * z], 0)")
    save("three", "def binary_threshold(z):\n    return np.asarray(z) >= max(0, -1)")
    unroll = "def unroll(thetas):\n    return sum([list(t.T.ravel()) for t in thetas], [])"
    save("four", unroll)
    one_hot = "def one_hot(y, num_classes):\n    return sum(num_classes)[y]"
    save("five", "def sum(n):\n    return np.eye(n)", one_hot)
    mine, names = (
        my_answers(),
        ["sigmoid", "rectified_linear", "binary_threshold", "unroll", "one_hot"],
    )
    assert [name for name in names if mine.owns(name)] == names
    mine.export("mine.py")
    module = runpy.run_path("mine.py")
    for name in names:
        ran, kept = (f(*EXERCISES[name].example) for f in (mine.use(name), module[name]))
        assert type(kept) is type(ran) and kept.dtype == ran.dtype and (kept == ran).all()


def test_a_count_too_large_for_numpys_integers_stays_right(save):
    source = "def count_features(n, degree):\n    return comb(n + degree, degree)"
    save("any", "from scipy.special import comb", source)
    mine = my_answers()
    assert mine.owns("count_features")
    assert mine.use("count_features")(400, 10) == pytest.approx(nc.count_features(400, 10))


def test_a_statement_that_never_ends_costs_only_the_answer_that_needs_it(save, monkeypatch):
    save("any", "x = 9**9**9", SIGMOID, "def rectified_linear(z):\n    return z + x")
    assert my_answers().owns("sigmoid")
    monkeypatch.setattr(runner, "SECONDS", 0.5)
    table = repr(progress())
    assert "rectified_linear (never-ends)" in table
    assert "\nYour rectified_linear in any.ipynb, cell 4 never ends." in table
    with pytest.raises(AttributeError, match="past the checker's limits"):
        my_answers().rectified_linear  # noqa: B018


def test_no_question_about_an_answer_changes_a_file(save):
    save("any", ROW_BY_ROW.replace("    hidden", "    np.save('checkpoint.npy', X)\n    hidden"))
    Path("checkpoint.npy").write_text("mine")
    mine = my_answers()
    assert mine.use("feedforward") and mine.loops("feedforward") and "1 of" in progress().note
    assert Path("checkpoint.npy").read_text() == "mine"


def test_a_module_beside_the_notebook_is_taken_as_it_is_now(save):
    save("any", "import helpers", "def sigmoid(z):\n    return helpers.g(z)")
    for formula, passes in [("1 / (1 + np.exp(-z))", True), ("z", False)]:
        Path("helpers.py").write_text(f"import numpy as np\ndef g(z): return {formula}")
        assert my_answers().use("sigmoid")(0) == 0.5 and my_answers().owns("sigmoid") == passes
    assert {path.name for path in Path().iterdir()} == {"any.ipynb", "helpers.py"}


def test_a_pass_elsewhere_outranks_the_exercises_cell_and_says_so(save, capsys):
    save("one", WRONG, SIGMOID.removesuffix("check(sigmoid)"), "def sigmoid(z): return 0")
    assert my_answers().use("sigmoid")(0) == 0.5
    said = "in one.ipynb, cell 3 passes, so that one counts. The one in the exercise's cell (one"
    assert said in capsys.readouterr().out and said in progress().note


def test_if_none_passes_it_is_the_exercises_cell_or_else_the_last(save):
    for own, expected in [(WRONG, 5), (EXERCISES["sigmoid"].stub, 2)]:
        save("one", "def sigmoid(z): return 1", own, "def sigmoid(z): return 2")
        assert my_answers().sigmoid(5) == expected


def test_wrote_speaks_of_the_functions_that_were_given(save):
    mine = my_answers()
    before = mine.use("sigmoid")
    save("any", SIGMOID)
    assert mine.wrote(mine.use("sigmoid")) and not mine.wrote(mine.use("sigmoid"), before)


def test_a_function_that_was_never_checked_is_not_called_unwritten(monkeypatch, capsys):
    def use_after(*cells):
        monkeypatch.setattr("nncourse.answers.typed.typed_work", lambda: from_cells(Path(), cells))
        my_answers().use("sigmoid")
        return capsys.readouterr().out

    unchecked = SIGMOID.removesuffix("check(sigmoid)")
    said = use_after(EXERCISES["sigmoid"].stub, unchecked)
    assert "End its cell with check(sigmoid)" in said and "not written" not in said
    check(defined(SIGMOID, "sigmoid"))
    assert use_after(unchecked, SIGMOID) == "Running your own sigmoid.\n"
    assert "defined last is not checked" in use_after(SIGMOID, "def sigmoid(z): return 0")


def test_an_export_makes_no_answer_be_tested_again(save, monkeypatch):
    save("any", SIGMOID)
    for _ in range(2):
        my_answers().export("mine.py")
        monkeypatch.setattr(runner, "results", None)
        assert progress().note.startswith("1 of")
        monkeypatch.setattr("nncourse.answers.attempts.SavedAttempts.converts", lambda *_: False)


def test_an_answer_is_tested_again_when_its_file_comes_or_goes(save):
    save("any", "def sigmoid(z):\n    return 1 / (np.loadtxt('one.txt') + np.exp(-z))")
    assert not my_answers().owns("sigmoid")
    Path("one.txt").write_text("1")
    assert my_answers().owns("sigmoid")
    Path("one.txt").unlink()
    assert not my_answers().owns("sigmoid")


def test_the_next_exercise_is_in_the_copy_that_was_saved_last(save):
    stub = EXERCISES["row_totals"].stub
    os.utime(save("primer-Copy1", stub, lesson="primer"), (0, 0))
    save("primer", stub, lesson="primer")
    assert "Next: row_totals, in primer.ipynb." in progress().note


def test_a_lesson_without_exercises_is_not_skipped(write_notebook):
    two = {name: EXERCISES[name] for name in ["sigmoid", "softmax"]}  # of lessons 01 and 11
    check(defined(SIGMOID, "sigmoid"))
    with patch("nncourse.answers.overview.EXERCISES", two):
        for count, step in [(None, "ten.ipynb, which has no exercises"), (1, "softmax")]:
            cell = new_code_cell("x = 1", execution_count=count)
            write_notebook("ten.ipynb", cell, nncourse={"lesson": "10"})
            assert f"Next: {step}" in progress().note


@pytest.mark.parametrize("method", ["use", "owns", "any_depth", "loops"])
@pytest.mark.parametrize("given", [nc.cost, ["cost", "backprop"]])
def test_what_is_not_a_name_is_explained(method, given):
    with pytest.raises(TypeError, match="name in quotes"):
        getattr(my_answers(), method)(given)


def test_a_lessons_number_is_not_a_folder():
    with pytest.raises(TypeError, match="folder that holds your notebooks"):
        progress(6)
