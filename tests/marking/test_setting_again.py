"""Homework that is changed after it was set, and marks as a spreadsheet saves them."""

import os

import nbformat
import pytest
from bs4 import BeautifulSoup
from marking.homework import COST, marked, notebook, rows_in, write
from nbformat.v4 import new_code_cell, new_markdown_cell

from nncourse.checker import frozen
from nncourse.course import CourseError
from nncourse.course.marking import examples, tables
from nncourse.course.marking.assign import assign
from nncourse.course.marking.changes import Change, Changes, read_sheet
from nncourse.course.marking.mark import mark

HEADER = "student;exercise;mark;comment\r\n"


def question(text):
    return new_markdown_cell(text, metadata={"tags": ["written"]})


@pytest.fixture
def set_homework(tmp_path, write_notebook):
    def set_homework(*questions, out="week", **points):
        source = "from nncourse.exercises import check\nimport scipy\ncheck(cost)"
        task = new_code_cell(source, metadata={"tags": ["exercise"]})
        path = write_notebook(tmp_path / "quiz.ipynb", task, *questions)
        assign([path], tmp_path / out, points=points)
        return frozen.read(tmp_path / out / "assignment.npz")

    return set_homework


def test_tasks_keep_their_names_and_points(set_homework, tmp_path, capsys):
    why = question("Why?")
    set_homework(why, question("How?"), cost=4, written_1=3)
    why.source = "Why ever?"
    again = set_homework(question("What?"), question("How?"), why, written_2=2)
    assert again.questions == {"written_3": "What?", "written_2": "How?", "written_1": "Why ever?"}
    assert "10 points: cost=4 written_3=1 written_2=2 written_1=3" in capsys.readouterr().out
    assert again.points == {"cost": 4, "written_1": 3, "written_2": 2, "written_3": 1}
    stub = nbformat.read(tmp_path / "week/quiz.ipynb", 4).cells[1].source
    assert stub.startswith("from nncourse.exercises import check\n\n\ndef cost(")


def test_marks_never_move_to_another_question(set_homework, tmp_path, bubblewrap, capsys):
    set_homework(question("Why?"), written_1=3)
    work = nbformat.read(tmp_path / "week/quiz.ipynb", 4)
    work.cells[-1].source += "Because."
    nbformat.write(work, tmp_path / "ada.ipynb")
    out = tmp_path / "marks"
    mark(tmp_path / "ada.ipynb", tmp_path / "week", out)  # one file, as it comes by mail
    write(out, {"changes.csv": f"{HEADER}ada;written_1;2;"})
    nbformat.write(work, tmp_path / "final.ipynb")
    with pytest.raises(CourseError, match='No student so far .* --layout "final.ipynb=Ada King"'):
        mark(tmp_path / "final.ipynb", tmp_path / "week", out)
    mark(tmp_path / "final.ipynb", tmp_path / "week", out, layouts=["final.ipynb=ada"])

    set_homework(question("What?"), question("Why?"), out="new", written_1=3)
    with pytest.raises(CourseError, match="knows as written_1 is written_2"):
        mark(tmp_path / "ada.ipynb", tmp_path / "new", out)
    set_homework(question("What?"), question("Why?"), written_1=6)
    mark(tmp_path / "ada.ipynb", tmp_path / "week", out)
    row = rows_in(out / "marks.csv")["ada"]
    assert (row["written_1"], row["written_2"]) == ("2", "0")
    assert "written_1 was out of 3, and is now out of 6" in capsys.readouterr().out


def test_the_class_page_numbers_lines_as_its_verdict_does(tmp_path, bubblewrap):
    answer = COST.replace("t[:, 1:]", "t").replace(
        "    H =", '    """A\n    B"""\n    # C\n    H ='
    )
    marked(tmp_path, {"ada.ipynb": notebook(answer)}, ["cost"])
    for name in ("class.html", "feedback/ada.html"):
        page = BeautifulSoup((tmp_path / "out" / name).read_bytes(), "html.parser")
        (line,) = [span for span in page.select("[data-line]") if "return J" in span.text]
        assert f"line {line['data-line']}: return J" in page.text
        assert "bias-penalized" not in page.text and page.header.text == "homework"


def test_a_mistake_without_an_example_is_put_in_words():
    assert "never averaged" in examples.Common("cost", "not-averaged").explanation
    assert "You add up." in examples.Common("row_means", "You add up.").explanation
    assert examples.Common("cost", "raises").explanation == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_changes_in_each_of_excels_encodings(tmp_path, encoding):
    (path := tmp_path / "changes.csv").write_bytes(
        f"{HEADER}Zoë;cost;2,5;Créé – 5 €".encode(encoding)
    )
    for _ in range(2):  # and again, once a row has been added
        changes = Changes(path, ["Zoë", "Łucja"], {"cost": 4})
        assert changes.of("Zoë", "cost") == Change(2.5, "Créé – 5 €")
        changes.add("Łucja", "cost")
        changes.save()


@pytest.mark.parametrize(
    "content", ["Ada;cost;1;Хорошо".encode("cp1251"), b"PK\3\4\0\xff", b"\x8f"]
)
def test_text_that_would_be_garbled_is_refused(tmp_path, content):
    with pytest.raises(CourseError, match="CSV UTF-8"):
        tables.text_of(write(tmp_path, {"changes.csv": content}) / "changes.csv")


def test_an_empty_file_has_no_changes(tmp_path):
    assert Changes(write(tmp_path, {"changes.csv": ""}) / "changes.csv", [], {}).given == {}


def test_marks_saved_where_they_would_be_lost_are_refused(tmp_path):
    write(tmp_path, {"changes.csv": HEADER, "marks.csv": "student,cost\nŁucja,1"})
    before = read_sheet(tmp_path / "marks.csv")
    write(tmp_path, {"marks.csv": "student,cost\n?ucja,3"})  # Excel's plain CSV has no Ł
    with pytest.raises(CourseError, match=r'"\?ucja" and none for "Łucja"'):
        Changes(tmp_path / "changes.csv", ["Łucja"], {"cost": 4}).adopt(
            tmp_path / "marks.csv", before
        )
    os.utime(write(tmp_path, {"changes.xlsx": "PK"}) / "changes.csv", (0, 0))
    with pytest.raises(CourseError, match="changes.xlsx is newer than changes.csv"):
        Changes(tmp_path / "changes.csv", [], {})
