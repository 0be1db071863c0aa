import textwrap
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest
from marking.homework import ONE_HOT, ROW_MEANS, TEACHERS, marks_in, write
from nbformat.v4 import new_code_cell, new_markdown_cell
from tagged_cells import tagged

from nncourse.checker import frozen
from nncourse.course import CourseError, execution, notebooks
from nncourse.course.cli import main
from nncourse.course.editions import edition
from nncourse.course.folder import copy_lessons
from nncourse.course.marking.assign import assign
from nncourse.course.marking.mark import mark
from nncourse.exercises import EXERCISES, check, hint, solution

FIXTURE = Path(__file__).parents[1] / "fixtures/assignment_v1.npz"
OPENING = "import numpy as np\nimport my_exercises\nfrom nncourse.exercises import check"


@pytest.fixture
def quiz(tmp_path, write_notebook):
    """A teacher's notebook, with their own answers typed into it."""
    cells = [
        tagged("exercise", f"{ROW_MEANS}\ncheck(row_means)"),
        tagged("exercise", 'weights_in_all = 7919.25\ncheck(weights_in_all, "weights_in_all")'),
    ]
    return lambda *more: write_notebook(tmp_path / "quiz.ipynb", OPENING, *more, *cells)


def as_a_student(folder, monkeypatch):
    for name in ("row_means", "weights_in_all"):
        EXERCISES.pop(name, None)
    monkeypatch.chdir(folder)


def test_no_answer_travels(tmp_path, quiz, teachers):
    out = tmp_path / "out"
    main(["assign", str(quiz()), "--out", str(out), "--exercises", str(teachers)])
    with zipfile.ZipFile(out / "assignment.npz") as archive:
        contents = [*map(archive.read, archive.namelist()), (out / "quiz.ipynb").read_bytes()]
    for secret in ["secret", "axis", "7919", "my_exercises"]:
        assert not any(secret.encode(e) in c for c in contents for e in ("utf-8", "utf-32-le"))
    assert not any(np.float64(7919.25).tobytes() in content for content in contents)
    assert copy_lessons(out) == []
    assert sorted(path.name for path in out.glob("[!.]*")) == ["assignment.npz", "quiz.ipynb"]
    assert "check(" not in nbformat.read(out / "quiz.ipynb", 4).cells[-1].source


@pytest.mark.parametrize("written", ["now", "in version 1"])
def test_a_student_checks_without_the_solution(
    tmp_path, quiz, teachers, monkeypatch, capsys, written
):
    assign([quiz()], tmp_path / "out", teachers)
    if written != "now":
        (tmp_path / "out/assignment.npz").write_bytes(FIXTURE.read_bytes())
    as_a_student(tmp_path / "out", monkeypatch)
    assert check(lambda A, k: k * A.sum(1) / A.shape[1], "row_means")
    assert check(lambda A, k: k * A.mean(0), "row_means").mistakes[0] == "columns"
    assert check(lambda A, k: k * A.sum(1), "row_means").mistakes == ("sums",)
    assert check(lambda A, k: k * np.average(A, 1), "row_means").mistakes == ("calls-the-answer",)
    partly = check(lambda A, k: 2 * A.mean(1), "row_means")
    assert not partly and "right for tall matrices, but not yet for wide ones" in partly.message
    assert check(7919.25, "weights_in_all").mistakes == ("withheld",)
    assert [hint("row_means") for _ in "12"] == ["Hint 1 of 1: Each row gives one number."] * 2
    capsys.readouterr()
    solution("row_means")
    assert capsys.readouterr().out.startswith("This is homework")


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (
            new_markdown_cell("    secret = A.mean(axis=1)\n    return k * secret"),
            "solution of row_",
        ),
        ("print(my_exercises.weights_in_all())", "uses my_exercises.py, which students do not get"),
        (
            tagged("exercise", "def other(A):\n    return A\ncheck(other)"),
            "cell 2 .* is unknown.*--exercises",
        ),
    ],
)
def test_a_cell_that_would_spoil_it_is_named(tmp_path, quiz, teachers, cell, message):
    with pytest.raises(CourseError, match=message):
        assign([quiz(cell)], tmp_path / "out", teachers)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("shortcuts=[np.average]", "judge=lambda parts, A, k: []", "row_means cannot be set"),
        ("np.zeros((2, 2), int)", "np.zeros((2, 2), object)", "only arrays can travel"),
        ("import numpy as np", "import numpy as np\n1 / 0", "line 2: ZeroDivisionError"),
        (TEACHERS, "x = 1", "defines no exercise"),
    ],
    ids=["judge", "objects", "error", "empty"],
)
def test_a_file_that_cannot_be_frozen(tmp_path, quiz, teachers, old, new, message):
    teachers.write_text(TEACHERS.replace(old, new))
    with pytest.raises(CourseError, match=message):
        assign([quiz()], tmp_path / "out", teachers)


def test_answers_in_untagged_cells(tmp_path, quiz, teachers, write_notebook):
    with pytest.raises(CourseError, match="cell 2 .* it defines one_hot"):
        assign([quiz(ONE_HOT, tagged("exercise", "check(one_hot)"))], tmp_path / "out", teachers)
    path = write_notebook(tmp_path / "own.ipynb", OPENING, f"{ROW_MEANS}\ncheck(row_means)")
    with pytest.raises(CourseError, match="it defines row_means.*\n.* tag it `exercise`"):
        assign([path], tmp_path / "out", teachers)


def test_a_file_of_solutions_is_not_handed_out_as_a_module(tmp_path, teachers, write_notebook):
    path = write_notebook(tmp_path / "own.ipynb", OPENING)
    with pytest.raises(CourseError, match="my_exercises.py defines exercises.*--exercises"):
        assign([path], tmp_path / "out")


def test_a_module_that_the_answer_uses_goes_out_only_if_shown(tmp_path, write_notebook, capsys):
    (tmp_path / "tools.py").write_text("def bottom(z):\n    return 1 + 2.718**-z")
    answer = tagged("exercise", "def sigmoid(z):\n    return 1 / bottom(z)\ncheck(sigmoid)")
    path = write_notebook(tmp_path / "own.ipynb", "from tools import bottom", answer)
    with pytest.raises(CourseError, match="defines bottom, which the answer in cell 2 uses"):
        assign([path], tmp_path / "out")
    shown = new_code_cell("from tools import bottom", metadata={"tags": ["shown"]})
    assign([write_notebook(path, shown, answer)], tmp_path / "out")
    assert (tmp_path / "out/tools.py").exists()
    assert 'own.ipynb, cell 1 ("from tools import bottom") goes out.' in capsys.readouterr().out


def test_metadata_and_unused_attachments_do_not_travel(tmp_path, quiz, teachers):
    notebook = nbformat.read(path := quiz(new_markdown_cell("![](attachment:a%20b.png)")), 4)
    notebook.metadata["history"] = [ROW_MEANS]
    notebook.metadata["nncourse"] = {"lesson": "05", "key": ROW_MEANS}
    for cell in notebook.cells:
        cell.metadata.update(original=ROW_MEANS, nncourse={"solution": ROW_MEANS}, editable=True)
    notebook.cells[1].attachments = {n: {"image/png": "AAAA"} for n in ("a b.png", "axis.png")}
    nbformat.write(notebook, path)
    assign([path], tmp_path / "out", teachers)
    text = (tmp_path / "out/quiz.ipynb").read_text()
    assert "axis" not in text and '"a b.png"' in text and '"editable"' in text and '"05"' in text


def test_a_lesson_that_has_lost_its_metadata_gives_nothing_away(tmp_path):
    for lesson in notebooks.lessons():
        notebook = notebooks.read(lesson)
        expected = [cell.source for cell in edition(notebook, "homework").cells]
        for cell in notebook.cells:
            if name := cell.metadata.get("nncourse", {}).get("exercise"):
                cell.source = f"{EXERCISES[name].solution}\n{cell.source.splitlines()[-1]}"
            cell.metadata = {}
        (tmp_path / "copy.ipynb").write_bytes(notebooks.to_bytes(notebook))
        made = edition(notebooks.read(tmp_path / "copy.ipynb"), "homework")
        assert [cell.source for cell in made.cells] == expected


@pytest.mark.parametrize("start", ["", "# "])
def test_a_stock_answer_in_prose_or_a_comment_is_named(tmp_path, quiz, teachers, start):
    text = textwrap.indent(EXERCISES["backprop"].solution, start)
    path = quiz(tagged("exercise", "check(backprop)"), text if start else new_markdown_cell(text))
    with pytest.raises(CourseError, match="defines backprop"):
        assign([path], tmp_path / "out", teachers)


def test_the_files_that_it_reads_come_along_and_no_others(tmp_path, quiz, teachers):
    needed = {"data/a/b.csv": "1", "my plot.png": "", "tools.py": "import more", "more.py": "x = 1"}
    others = ["key.ipynb", "key.html", "results.csv", "log.txt", "mine.py", "secret.csv", "x.csv"]
    write(tmp_path, needed | dict.fromkeys(others, ""))
    path = quiz(
        new_markdown_cell("![](my%20plot.png) [key](key.ipynb) [key](key.html) `x.csv`"),
        "import tools\ntable = pd.read_csv('./data/a/b.csv')\ntable.to_csv('results.csv')",
        "mine.export('mine.py'); open('log.txt', 'w'); pd.read_csv('results.csv')",
        new_code_cell("pd.read_csv('secret.csv')", metadata={"tags": ["worked"]}),
    )
    assign([path], out := tmp_path / "out", teachers)
    given = {file.relative_to(out).as_posix() for file in out.rglob("[!.]*.*")}
    assert given == {*needed, "quiz.ipynb", "assignment.npz"}
    for text in (ROW_MEANS, "import my_exercises"):
        (tmp_path / "more.py").write_text(text)
        with pytest.raises(CourseError, match="more.py defines row_means|needs my_exercises.py"):
            assign([path], out, teachers)


def test_only_links_to_notebooks_that_are_set_stay_links(tmp_path, quiz, teachers):
    kept = "[this](quiz.ipynb#top) [web](https://example.org/a.ipynb) "
    assign([quiz(new_markdown_cell(kept + "[next](07_x.ipynb#a)"))], tmp_path / "out", teachers)
    assert nbformat.read(tmp_path / "out/quiz.ipynb", 4).cells[1].source == kept + "next"


def test_it_replaces_only_its_own_files(tmp_path, quiz, teachers):
    path, out = quiz(), tmp_path / "out"
    with pytest.raises(CourseError, match="Students get all that is in"):
        assign([path], tmp_path, teachers)
    assign(notebooks.lessons()[:1], out)
    assign([path], out, teachers)
    assert [path.name for path in out.glob("*.ipynb")] == ["quiz.ipynb"]
    (out / "quiz.ipynb").write_text("edited")
    with pytest.raises(CourseError, match="quiz.ipynb is not as `assign` wrote it"):
        assign([path], out, teachers)
    assert (out / "quiz.ipynb").read_text() == "edited"


def test_a_damaged_or_newer_file_is_explained(tmp_path):
    (path := tmp_path / "assignment.npz").write_bytes(FIXTURE.read_bytes()[:-99])
    with pytest.raises(ValueError, match="is damaged"):
        frozen.read(path)
    np.savez_compressed(path, format_version=1, huge=np.zeros(40_000_000, bool))
    with pytest.raises(ValueError, match="the limit is 250 MB"):
        frozen.read(path)
    np.savez(path, format_version=3)
    with pytest.raises(ValueError, match="newer nncourse, in format version 3"):
        frozen.read(path)


def test_every_lesson_can_be_set(tmp_path):
    assign(notebooks.lessons(), tmp_path)
    cells = [cell for path in tmp_path.glob("*.ipynb") for cell in nbformat.read(path, 4).cells]
    assert not [cell for cell in cells if "worked" in notebooks.tags(cell)]
    stubs = [cell.source for cell in cells if "exercise" in notebooks.tags(cell)]
    names = frozen.read(tmp_path / "assignment.npz").names
    assert len(names) >= 21 and sorted(stubs) == sorted(EXERCISES[name].stub for name in names)
    text = "\n".join(cell.source for cell in cells)
    assert not [name for name, exercise in EXERCISES.items() if exercise.solution.strip() in text]


@pytest.mark.slow
def test_homework_runs_untouched_for_nothing_and_solved_for_full_marks(
    tmp_path, quiz, teachers, bubblewrap
):
    lessons = [path for path in notebooks.lessons() if path.name[:2] in ("05", "06")]
    assign([*lessons, quiz()], out := tmp_path / "homework", teachers)
    names = frozen.read(out / "assignment.npz").names
    for student in ("idle", "keen"):
        (tmp_path / "in" / student).mkdir(parents=True)
    for path in out.glob("*.ipynb"):
        notebook = execution.run(path)
        (tmp_path / "in/idle" / path.name).write_bytes(notebooks.to_bytes(notebook))
        for cell in notebook.cells:
            if name := cell.metadata.get("nncourse", {}).get("exercise"):
                cell.source = EXERCISES[name].solution
        (tmp_path / "in/keen" / path.name).write_bytes(notebooks.to_bytes(notebook))
    mark(tmp_path / "in", out, tmp_path / "marks", teachers)
    assert marks_in(tmp_path / "marks/marks.csv") == {
        "idle": [0] * (len(names) + 1),
        "keen": [1] * len(names) + [len(names)],
    }
