"""One week as docs/teaching.md tells it, and the folders that earlier releases left."""

import json
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from marking.homework import COST, ONE_HOT, marked, marks_in, notebook, rows_in, snapshot, write

from nncourse.course import CourseError
from nncourse.course.cli import main
from nncourse.course.marking.mark import mark
from nncourse.support.paths import NOTEBOOKS, ROOT

pytestmark = pytest.mark.usefixtures("bubblewrap")
FIXTURES = Path(__file__).parents[1] / "fixtures"
BIAS = COST.replace("t[:, 1:]", "t")
QUESTION = "Why is $\\Theta_{i0}$, the bias, left out of the penalty?"
WORKSHEET = (
    '\ufeffIdentifier,Full name,Status,Grade,Maximum Grade,"Last modified (grade)"\n'
    "Participant 11,Ada King,Submitted,,100.00,-\n"
    "Participant 12,Bob Ng,Submitted,,100.00,-\n"
    "Participant 13,Cem Öz,Submitted - 2 days late,,100.00,-\n"
    "Participant 14,Dia Roy,No submission,,100.00,-\n"
)


def text_of(path):
    return " ".join(BeautifulSoup(path.read_text("utf-8"), "html.parser").main.text.split())


def download(name, students):
    """Moodle's zip. Each student types answers into the cells of the homework."""
    with zipfile.ZipFile(name, "w") as archive:
        for student, answers in students.items():
            work = nbformat.read("week5/05_nn_cost.ipynb", 4)
            for cell in work.cells:
                exercise = cell.metadata.get("nncourse", {}).get("exercise")
                cell.source = answers.get(exercise, cell.source) + answers.get(cell.id, "")
            folder = f"{student}_assignsubmission_file"
            archive.writestr(f"{folder}/05_nn_cost.ipynb", json.dumps(work))


def test_one_week_from_the_manual(tmp_path, monkeypatch, capsys):
    manual = (ROOT / "docs/teaching.md").read_text("utf-8")
    week = manual.partition("## One week, from start to end")[2].partition("\n## ")[0]
    commands = iter(re.findall(r"^nncourse (.*)", week, re.MULTILINE))
    (changes,) = re.findall(r"```csv\n(.*?)```", week, re.DOTALL)

    def next_command():
        main(shlex.split(next(commands)))
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    lesson = nbformat.read(NOTEBOOKS / "05_nn_cost.ipynb", 4)
    lesson.cells.append(nbformat.v4.new_markdown_cell(QUESTION, metadata={"tags": ["written"]}))
    nbformat.write(lesson, "05_nn_cost.ipynb")
    assert "written_1 asks: Why is" in next_command()
    assert "`cost` is worth 4 points." in Path("week5/05_nn_cost.ipynb").read_text("utf-8")

    ada = {"one_hot": ONE_HOT, "cost": COST, "written_1": "It only shifts <b>the threshold</b>."}
    bob = {"one_hot": ONE_HOT, "cost": f"# Bob, no. 1234\n{BIAS}", "written_1": "It is small."}
    download("submissions.zip", {"Ada King_11": ada, "Bob Ng_12": bob})
    assert "Written answers to read: 2" in next_command()
    out = Path("marks")
    bobs = rows_in(out / "marks.csv")["Bob Ng"]
    assert [bobs[key] for key in ("cost", "written_1", "total", "number")] == ["2", "", "3", "12"]
    assert "Ada King to mark It only shifts <b>the threshold</b>." in text_of(out / "written.html")
    assert rows_in(out / "changes.csv")["Bob Ng"]["exercise"] == "written_1"
    assert "1234" not in text_of(out / "class.html")

    (out / "changes.csv").write_text(changes, "utf-8")
    next_command()
    download("late.zip", {"Cem Öz_13": {"cost": COST}})
    assert "Kept from earlier runs: Ada King, Bob Ng" in next_command()
    Path("grades.csv").write_bytes(WORKSHEET.encode())
    assert "In the gradebook, with no hand-in: Dia Roy" in next_command()
    assert next(commands, None) is None

    totals = {name: row["total"] for name, row in rows_in(out / "marks.csv").items()}
    assert totals == {"Ada King": "8", "Bob Ng": "5", "Cem Öz": "4"}
    assert [row["late"] for row in rows_in(out / "marks.csv").values()] == ["", "", "late"]
    assert "Median total: 5 out of 10." in text_of(out / "class.html")
    feedback = text_of(out / "feedback/Bob Ng.html")
    assert "You have 5 out of 10." in feedback and "The checker gave 2" in feedback
    assert "From your teacher: Only the bias column is wrong." in feedback
    grades = [row.split(",")[3] for row in (out / "gradebook.csv").read_text("utf-8").splitlines()]
    assert grades == ["Grade", "80.00", "50.00", "40.00", ""]
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        assert len(archive.namelist()) == 3
        page = archive.read("Bob Ng_12_assignsubmission_file_feedback.html")
    assert page == (out / "feedback/Bob Ng.html").read_bytes()


def again(folder, files, **options):
    """Mark these files alone into the folder that `marked` has used."""
    source = write(folder / f"in{len(list(folder.iterdir()))}", files) if files else None
    mark(source, folder / "homework", folder / "out", **options)
    return marks_in(folder / "out/marks.csv")


@pytest.mark.usefixtures("marks_alone")
def test_a_correction_is_added_and_the_first_download_does_not_undo_it(tmp_path, capsys):
    first = {"ada.ipynb": notebook(ONE_HOT, BIAS)}
    assert marked(tmp_path, first, ["one_hot", "cost"]) == {"ada": [1, 0.5, 1.5]}
    assert again(tmp_path, {"Ada.ipynb": notebook(COST)}) == {"ada": [1, 1, 2]}
    assert "ada: cost earned 0.5 before, and earns 1 now." in capsys.readouterr().out
    assert again(tmp_path, first) == {"ada": [1, 1, 2]}
    assert "ada: a later hand-in still counts for cost." in capsys.readouterr().out
    with pytest.raises(CourseError, match="bob are the very ones that were marked as ada's"):
        again(tmp_path, {"bob.ipynb": first["ada.ipynb"]})
    write(tmp_path / "out", {"changes.csv": "student,exercise,mark,comment\nada,total,remove"})
    assert again(tmp_path, {"bob.ipynb": first["ada.ipynb"]}) == {"bob": [1, 0.5, 1.5]}


def test_the_class_page_shows_neither_whose_an_example_is_nor_its_fault(tmp_path):
    file = "Ada King_11_assignsubmission_file/Ada's <week> 5.ipynb"
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(tmp_path / "in/all.zip", "w") as archive:
        archive.writestr(file, notebook(BIAS))
    marked(tmp_path, {}, ["cost"])
    assert "answer in Ada's <week> 5.ipynb" in text_of(tmp_path / "out/feedback/Ada King.html")
    example = BeautifulSoup((tmp_path / "out/class.html").read_bytes(), "html.parser").h3
    explanation = example.find_next("details").text
    assert "The bias weights" in explanation and "Ada" not in explanation
    assert not example.find_next("pre").mark


@pytest.mark.usefixtures("marks_alone")
def test_a_second_download_with_a_corrected_file(tmp_path):
    (tmp_path / "in").mkdir()
    for name, cost in [("all.zip", BIAS), ("all (1).zip", COST)]:
        with zipfile.ZipFile(tmp_path / "in" / name, "w") as archive:
            archive.writestr("Ada King_11_assignsubmission_file/work.ipynb", notebook(cost))
    assert marked(tmp_path, {}, ["cost"]) == {"Ada King": [1, 1, 11]}


def test_other_cases_need_the_whole_class(tmp_path, teachers):
    early, late = {"ada.ipynb": notebook()}, {"bob.ipynb": notebook()}
    marked(tmp_path, early, ["row_means"], teachers)
    before = snapshot(tmp_path / "out")
    teachers.write_text(teachers.read_text().replace("(7, 4)", "(8, 4)"))
    with pytest.raises(CourseError, match="Mark the whole class again.*the work of ada"):
        again(tmp_path, late, exercises_file=teachers)
    assert snapshot(tmp_path / "out") == before
    assert list(again(tmp_path, early | late, exercises_file=teachers)) == ["ada", "bob"]
    with pytest.raises(CourseError, match="holds the marks of another homework, with row_means"):
        marked(tmp_path, {}, ["cost"])


def test_whatever_is_not_marked_is_reported_to_teacher_and_student(tmp_path, capsys):
    files = {"ada.html": "<p>", "bob.pdf": "%PDF", "cy.rar": "Rar!", "dee.ipynb": notebook(ONE_HOT)}
    assert list(marked(tmp_path, files, ["cost"])) == ["ada", "bob", "cy", "dee"]
    said, summary = capsys.readouterr().out, text_of(tmp_path / "out/class.html")
    for file in files:
        feedback = text_of(tmp_path / f"out/feedback/{Path(file).stem}.html")
        assert all(re.search(f"Not marked, as .*?: {file}", t) for t in (said, summary, feedback))


def test_a_forgotten_module_and_words_in_a_script_are_reported(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    lesson = nbformat.read(NOTEBOOKS / "05_nn_cost.ipynb", 4)
    lesson.cells.append(nbformat.v4.new_markdown_cell(QUESTION, metadata={"tags": ["written"]}))
    nbformat.write(lesson, "05_nn_cost.ipynb")
    main(["assign", "05_nn_cost.ipynb", "--out", "homework"])
    answer = "from helpers import eye\ndef one_hot(y, num_classes):\n    return eye(num_classes)[y]"
    again(tmp_path, {"ada.py": f"{answer}\n# The bias only shifts."})
    said = capsys.readouterr().out
    assert "ada: one_hot imports helpers, which was not handed in" in said
    assert "ada: Written answers are read only from notebooks, not ada.py." in said


@pytest.fixture
def old_week(tmp_path):
    return shutil.copytree(FIXTURES / "week_0.2.0", tmp_path / "week")


def test_the_marks_of_0_2_0_open_whole(old_week, capsys):
    out = old_week / "marks"
    sheet = (out / "marks.csv").read_bytes()
    old = {p.name: BeautifulSoup(p.read_bytes(), "html.parser") for p in out.rglob("*.html")}
    mark(None, old_week / "homework", out)
    assert "set by an older checker, that of nncourse 0.2.0" in capsys.readouterr().out
    assert (out / "marks.csv").read_bytes() == sheet
    for student in ("ada", "bob", "cem"):
        feedback = text_of(out / f"feedback/{student}.html")
        for part in old[f"{student}.html"].select("h2 + div, details"):
            assert " ".join(part.text.split()) in feedback
    summary = BeautifulSoup((out / "class.html").read_bytes(), "html.parser")
    mistakes = [name.text for name in old["class.html"].select("details > p > b")]
    assert mistakes and {h["data-mistake"] for h in summary.select("h3")} >= set(mistakes)


@pytest.mark.usefixtures("marks_alone")
def test_late_work_keeps_the_marks_of_0_2_0_and_the_teachers_edits(old_week, tmp_path):
    out, late = old_week / "marks", {"dia.ipynb": notebook(BIAS)}
    sheet = out / "marks.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"0.5,1.5", b"1,2"))
    before = snapshot(out)
    with pytest.raises(CourseError, match="Mark the whole class again.*ada, bob, cem"):
        mark(write(tmp_path / "late", late), old_week / "homework", out)
    assert snapshot(out) == before
    mark(write(old_week / "handed_in", late), old_week / "homework", out)
    assert marks_in(out / "marks.2.csv") == marks_in(sheet) | {"dia": [0, 0, 0, 0.5, 0.5]}
    assert sheet.read_bytes() == before[sheet]
    assert rows_in(out / "changes.csv") == {"bob": {"exercise": "cost", "mark": "1", "comment": ""}}


def test_the_homework_and_marks_of_0_3_0_open_whole(tmp_path):
    week = shutil.copytree(FIXTURES / "week_0.3.0", tmp_path / "week")
    out = week / "marks"
    kept = {name: (out / name).read_bytes() for name in ("marks.csv", "gradebook.csv")}
    mark(None, week / "homework", out)
    assert {name: (out / name).read_bytes() for name in kept} == kept
    assert "Bob Ng 1 of 3 It is small. Its size is not the reason." in text_of(out / "written.html")
    assert "The bias weights are penalized" in text_of(out / "feedback/Bob Ng.html")
    assert len(zipfile.ZipFile(out / "feedback.zip").namelist()) == 3


@pytest.mark.parametrize(
    "content, problem",
    [("{", "is damaged"), ('{"format_version": 2}', "newer nncourse"), (None, "is missing")],
)
def test_results_that_cannot_be_read_are_not_written_over(tmp_path, content, problem):
    week = shutil.copytree(FIXTURES / "week_0.3.0", tmp_path / "week")
    (week / "marks/results.json").unlink()
    before = snapshot(write(week / "marks", {"results.json": content} if content else {}))
    with pytest.raises(CourseError, match=f"results.json.* {problem}"):
        mark(write(tmp_path / "in", {"dia.py": ""}), week / "homework", week / "marks")
    assert snapshot(week / "marks") == before
