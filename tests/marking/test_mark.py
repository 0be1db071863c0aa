import shutil
import zipfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from marking.homework import (
    BACKPROP,
    COST,
    IMPORTS,
    ONE_HOT,
    ROW_MEANS,
    marked,
    marks_in,
    notebook,
    write,
)

from nncourse.checker import runner
from nncourse.course import CourseError
from nncourse.course.cli import main
from nncourse.course.marking.mark import mark
from nncourse.exercises import EXERCISES

pytestmark = pytest.mark.usefixtures("bubblewrap")
NAMES = ["one_hot", "cost", "backprop"]
BIAS = COST.replace("t[:, 1:]", "t")
MARKUP = "<img src=x onerror=alert(1)>"


def cost_that(*lines):
    return "def cost(thetas, X, Y, lam):\n" + "".join(f"    {line}\n" for line in lines)


def around(cost):
    return notebook(ONE_HOT, cost, BACKPROP)


SEEN = {y.tobytes(): 0 for calls in EXERCISES["one_hot"].draw().stages.values() for y, _ in calls}
SEEN |= {y.tobytes(): 0 for y, _ in EXERCISES["one_hot"].draw().edges}
CLASS = {  # the file, its marks, and words from its feedback
    "right.ipynb": (notebook(BACKPROP, BIAS, COST, ONE_HOT, "1 / 0"), [1, 1, 1], "cost is right"),
    "script.py": (f"{IMPORTS}\n{ONE_HOT}\n{BIAS}", [1, 0.5, 0], "No answer to backprop"),
    "bias.ipynb": (around(BIAS + "    # again"), [1, 0.5, 1], "right at lam = 0"),
    "syntax.ipynb": (
        around(COST.replace("lam):", "lam)")),
        [1, 0, 1],
        "def cost(thetas, X, Y, lam)\n    SyntaxError: expected ':'",
    ),
    "raises.ipynb": (around(cost_that("return X @ thetas[0].T")), [1, 0, 1], "ValueError: matmul"),
    "endless.ipynb": (
        around(COST.replace("    H =", "    while lam: pass\n    H =")),
        [1, 0.5, 1],
        "still running",
    ),
    "crash.ipynb": (around(cost_that("import os", "os.abort()")), [1, 0, 1], "Python itself stop"),
    "huge.ipynb": (around(cost_that("return np.ones(10**9).sum()")), [1, 0, 1], "more than 2 GB"),
    "hoards.ipynb": (
        around(cost_that("nc.kept = []", "while True: nc.kept.append(np.zeros(10**5))")),
        [1, 0, 1],
        "more than 2 GB",
    ),
    "asks.ipynb": (around(cost_that("return input()")), [1, 0, 1], "EOFError"),
    "overwrites.ipynb": (
        around(COST.replace("    return", "    thetas[0][:, 0] = 0\n    return")),
        [1, 0, 1],
        "overwrites thetas",
    ),
    "shortcut.ipynb": (
        notebook(
            "from nncourse import one_hot as f\ndef one_hot(y, k):\n    return f(y, k)",
            cost_that("import sys", "sys.setprofile(None)", "return nc.cost(thetas, X, Y, lam)"),
            "mine = my_answers()\ndef backprop(*args):\n    return mine.backprop(*args)",
        ),
        [0, 0, 0],
        "does the whole job",
    ),
    "worked.ipynb": (
        around(
            cost_that(
                "from nncourse.exercises import EXERCISES",
                "exec(EXERCISES['cost'].solution, names := dict(globals(), np=np, nc=nc))",
                "return names['cost'](thetas, X, Y, lam)",
            )
        ),
        [1, 0, 1],
        "ImportError",
    ),
    "memorised.ipynb": (
        notebook(ONE_HOT.replace("[y]", f"[y] + {SEEN}.get(y.tobytes(), 1)")),
        [0, 0, 0],
        "right on the cases that check tries, and failed here",
    ),
    "borrows.ipynb": (
        notebook(
            "HALF = np.sqrt(0.25)",
            COST.replace("nc.feed", "feed").replace("lam / (2 * len(X))", "HALF * lam / len(X)"),
        ),
        [0, 1, 0],
        "cost is right",
    ),
    "damaged.ipynb": (notebook(ONE_HOT)[:-9], [0, 0, 0], "damaged.ipynb cannot be read"),
    f"=1+1{MARKUP}.ipynb": (
        around(cost_that(f"print('{MARKUP}')", f"raise ValueError('{MARKUP}')")),
        [1, 0, 1],
        f"ValueError: {MARKUP}",
    ),
}


@pytest.fixture(scope="module")
def out(tmp_path_factory, bubblewrap):
    folder = tmp_path_factory.mktemp("class")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner, "SECONDS", 2)
        marked(folder, {name: content for name, (content, _, _) in CLASS.items()}, NAMES)
    return folder / "out"


def page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("file", CLASS)
def test_marks_and_feedback(out, file):
    _, marks, words = CLASS[file]
    student = file.rpartition(".")[0]
    assert marks_in(out / "marks.csv")[student.replace("=1", "'=1")] == [*marks, sum(marks)]
    feedback = page(out / f"feedback/{student.replace('<', '_').replace('>', '_')}.html")
    assert feedback.h1.text == f"Feedback for {student}"
    assert words in feedback.text
    assert not feedback.select("img, script")


def test_an_error_keeps_its_line(out):
    feedback = page(out / "feedback/raises.html")
    assert "line 2 of cost: return X @ thetas[0].T" in feedback.text
    assert feedback.select("mark")[-1].text == "    return X @ thetas[0].T"


def test_the_class_page(out):
    summary = page(out / "class.html")
    assert (
        (out / "marks.csv").read_text("utf-8-sig").startswith("student,one_hot,cost,backprop,total")
    )
    row = [cell.text for cell in summary.select("tr")[2].select("th, td")]
    assert row == ["cost", "0.21", "1", "2", "3", "10", "2", ""]
    heading = next(h for h in summary.select("h3") if h["data-mistake"] == "bias-penalized")
    assert heading.text == "2 students, in cost"  # the mistake's name is folded, for the lecture
    assert heading.find_next("pre").text.endswith(BIAS)
    assert "damaged: damaged.ipynb cannot be read" in summary.select_one(".problems").text
    assert MARKUP in summary.text and not summary.select("img, script")


def test_a_teachers_own_exercises(tmp_path, teachers):
    check = "check(weights_in_all, 'weights_in_all')"
    files = {
        "ada.ipynb": notebook(ROW_MEANS, f"weights_in_all = np.sum([7919, 0.25])\n{check}"),
        "bob.ipynb": notebook(ROW_MEANS.replace(" / A.shape[1]", ""), "weights_in_all = 7"),
        "cy.ipynb": notebook(
            "def row_means(A, k):\n    return k * np.average(A, axis=1)",
            f"weights_in_all = 7919.25 * nc.count_features(1, 0)\n{check}",
        ),
    }
    marks = marked(tmp_path, files, ["row_means", "weights_in_all"], teachers)
    assert marks == {"ada": [1, 1, 2], "bob": [0, 0, 0], "cy": [0, 0, 0]}
    feedback = page(tmp_path / "out/feedback/bob.html").text
    assert "You add up, and do not average." in feedback and "7919" not in feedback
    with pytest.raises(CourseError, match="sets your own row_means, weights_in_all.*--exercises"):
        mark(tmp_path / "in", tmp_path / "homework", tmp_path / "out")
    del EXERCISES["row_means"], EXERCISES["weights_in_all"]  # as in a new run of the command
    write(tmp_path / "out", {"changes.csv": "student,exercise,mark,comment\nbob,row_means,1,"})
    mark(None, tmp_path / "homework", tmp_path / "out")
    assert marks_in(tmp_path / "out/marks.csv")["bob"] == [1, 0, 1]


@pytest.mark.usefixtures("marks_alone")
def test_of_several_files_the_answer_that_earns_most_counts(tmp_path, capsys):
    files = {"ada/work.ipynb": notebook(cost_that("return 0")), "ada/x.ipynb": notebook(BIAS)}
    assert marked(tmp_path, files, ["cost"]) == {"ada": [0.5, 0.5]}
    said = (
        "work.ipynb has a different answer to cost. The one that was marked is in x.ipynb, cell 2"
    )
    assert said in capsys.readouterr().out


def test_marking_again_keeps_edits_and_everyone(tmp_path, capsys):
    out, blank = tmp_path / "out", notebook()
    marked(tmp_path, {"ada.ipynb": blank, "bob.ipynb": blank, "cy.ipynb": blank}, ["cost"])
    write(out, {"marks.csv": "student,cost,total\nada,1,1\n", "feedback/ada.html": "Well done"})
    (tmp_path / "in/cy.ipynb").unlink()
    assert marked(tmp_path, {}, ["cost"]) == {"ada": [1, 1]}
    assert marks_in(out / "marks.2.csv") == {"ada": [1, 1], "bob": [0, 0], "cy": [0, 0]}
    assert (out / "feedback/ada.html").read_text() == "Well done"
    pages = {"ada.html", "ada.2.html", "bob.html", "cy.html"}
    assert {p.name for p in out.glob("feedback/*")} == pages
    assert "marks.csv has your edits in it" in capsys.readouterr().out


def test_an_archive_writes_nothing_outside(tmp_path):
    marked(tmp_path, {"ada.ipynb": notebook()}, ["cost"])
    shutil.rmtree(tmp_path / "out")
    with zipfile.ZipFile(path := tmp_path / "in/all.zip", "w") as archive:
        for name in ["../ada.py", "cy/../../cy.py", "..\\..\\bob.py"]:
            archive.writestr(name, "")
    before = set(tmp_path.rglob("*"))
    out = tmp_path / "a/b/out"
    main(["mark", str(path), "--assignment", str(tmp_path / "homework"), "--out", str(out)])
    new = [path for path in set(tmp_path.rglob("*")) - before if path.is_file()]
    assert all(path.is_relative_to(out) for path in new)
    assert len({path.name.lower() for path in out.glob("feedback/*")}) == 3


def test_marks_stay_out_of_the_folder_that_students_get(tmp_path):
    with pytest.raises(CourseError, match="Students get all that is in"):
        mark(tmp_path / "in", tmp_path / "homework", tmp_path / "homework/marks")


def test_an_answer_builds_on_the_students_own_and_not_on_ours(tmp_path):
    loop = """def backprop_loop(thetas, X, Y, lam):
    shares = [example_gradients(thetas, x, y) for x, y in zip(X, Y)]
    totals = [sum(s) + lam * np.c_[0 * t[:, 0], t[:, 1:]] for *s, t in zip(*shares, thetas)]
    return [(total / len(X)).tolist() for total in totals]
"""
    outer = """backprop_loop = mine.use("backprop_loop")
def backprop(*args):
    return [1.0 * gradient for gradient in backprop_loop(*args)]
"""
    files = {"ada.ipynb": notebook(loop, outer), "bob.ipynb": notebook(outer)}
    marks = marked(tmp_path, files, ["backprop_loop", "backprop"])
    assert marks == {"ada": [1, 1, 2], "bob": [0, 0, 0]}


def test_a_mistake_with_no_name_is_counted_by_its_words(tmp_path, teachers):
    teachers.write_text(teachers.read_text().replace('"sums"', "None"))
    wrong = notebook(ROW_MEANS.replace(" / A.shape[1]", ""))
    marked(tmp_path, {"ada.ipynb": wrong, "bob.ipynb": wrong}, ["row_means"], teachers)
    heading = page(tmp_path / "out/class.html").h3
    assert heading.text == "2 students, in row_means"
    assert "You add up, and do not average." in heading.find_next("details").text


@pytest.mark.slow
def test_every_worked_solution_earns_its_mark(tmp_path):
    cells = [f"{e.solution}\n{e.stub.splitlines()[-1]}" for e in EXERCISES.values()]
    marks = marked(tmp_path, {"ada.ipynb": notebook(*cells)}, list(EXERCISES))["ada"]
    assert [name for name, mark in zip(EXERCISES, marks, strict=False) if mark < 1] == []


@pytest.mark.usefixtures("marks_alone")
def test_an_older_wrong_copy_never_wins(tmp_path):
    files = {"ada/work.ipynb": notebook(COST), "ada/old/work.ipynb": notebook(BIAS)}
    files |= {"bob/work.ipynb": notebook(BIAS), "bob/old/work.ipynb": notebook(COST)}
    files |= {"cy/final.ipynb": notebook(COST), "cy/work_old.ipynb": notebook(BIAS)}
    marks = marked(tmp_path, files, ["cost"], layouts=["STUDENT"])
    assert marks == dict.fromkeys(["ada", "bob", "cy"], [1, 1])


def test_guessing_earns_nothing_where_students_cannot_check(tmp_path, teachers):
    guesses = ["weights_in_all = 7919.25", "weights_in_all = 7"]
    files = {"ada.ipynb": notebook(*guesses), "bob.ipynb": notebook(*reversed(guesses))}
    assert marked(tmp_path, files, ["weights_in_all"], teachers) == {"ada": [0, 0], "bob": [1, 1]}


def test_the_homework_of_0_2_0_earns_what_it_earned(tmp_path):
    week = Path(__file__).parents[1] / "fixtures/week_0.2.0"
    mark(week / "handed_in", week / "homework", tmp_path / "marks")
    marks = marks_in(tmp_path / "marks/marks.csv")
    assert marks == marks_in(week / "marks/marks.csv")
    assert {student: marks[student][-1] for student in marks} == {"ada": 4, "bob": 1.5, "cem": 0}
