"""The teacher's changes, written answers, gradebooks and the class page, with no sandbox."""

import json

import pytest

from nncourse.course import CourseError
from nncourse.course.marking import examples, gradebook, questions
from nncourse.course.marking.changes import Change, Changes
from nncourse.course.marking.grades import Grade, Task
from nncourse.course.marking.record import Entry, Written
from nncourse.course.marking.results import Mark
from nncourse.course.marking.students import Student

CANVAS = """Student,ID,SIS Login ID,Section,Week 4 (70),Week 5 (71),Current Score
,,,,,Manual Posting,
    Points Possible,,,,10.00,20.00,(read only)
"King, Ada",12345,aking,A,9.00,,90.00
"Ng, Bob",222,bng,A,7.00,3.00,70.00
"Roy, Dia",224,droy,A,,,
"""
SPANISH = """Identificador;Nombre completo;Estado;Grupo;Calificación;Calificación máxima;Comentarios
Participante7;Zoë O'Neil;Enviado;Rojo;;10,00;"Bien; sigue"
Participante8;Li Wei;Enviado;Azul;;10,00;
Participante9;Ana Paz;Enviado;Azul;;10,00;
"""


def grade(student, share, written=None):
    tasks = {"cost": Task(4, Mark(share, "", source="x"), None, Change())}
    if written:
        tasks["written_1"] = Task(1, None, Written(written, []), Change())
    return Grade(student.name, Entry(student, False, {}, {}, []), tasks, Change())


def filled(text, grades, column="", homework="week5"):
    book = gradebook.read(text, "grades.csv", column, homework)
    notes = book.fill(grades)
    return book.table.to_bytes().decode(), "\n".join(notes)


def test_canvas_is_filled_in_by_number_and_nothing_else_changes():
    ada, eve = Student("kingada", "Canvas", "12345"), Student("eve", "Canvas", "9")
    text, notes = filled(CANVAS, [grade(ada, 0.5), grade(Student("bng"), 1), grade(eve, 1)])
    assert text == CANVAS.replace("9.00,,", "9.00,10.00,").replace("3.00", "20.00")
    assert "Ng, Bob had 3.00 in the gradebook, and now has 20.00" in notes
    assert "not found in the gradebook: eve" in notes and "with no hand-in: Roy, Dia" in notes


def test_the_column_of_canvas_is_never_guessed():
    grades = [grade(Student("kingada", "Canvas", "12345"), 1)]
    with pytest.raises(CourseError, match=r'--column "Week 4 \(70\)"\n  --column "Week 5'):
        filled(CANVAS, grades, homework="homework")
    assert "A,10.00,,90.00" in filled(CANVAS, grades, column="Week 4")[0]


def test_a_translated_worksheet_and_a_group_whose_number_is_also_a_persons():
    zoe, group = Student("Zoe\u0308 ONeil", "Moodle", "7"), Student("Azul", "Moodle", "7")
    text, _ = filled(SPANISH, [grade(zoe, 1 / 3), grade(group, 1)])
    assert text == SPANISH.replace("Rojo;;", "Rojo;3,33;").replace("Azul;;", "Azul;10,00;")


def test_an_unfinished_or_contested_mark_is_not_filled_in():
    zoe, li = Student("Zoë O'Neil", "Moodle", "7"), Student("Li Wei", "Moodle", "8")
    text, notes = filled(SPANISH, [grade(zoe, 1, "So."), grade(li, 1), grade(Student("wei li"), 0)])
    assert text == SPANISH
    assert "until you mark their written answers: Zoë" in notes and "both fit: Li Wei" in notes


def test_a_zero_for_a_hand_in_with_no_answer_is_reported():
    li = grade(Student("Li Wei", "Moodle", "8"), 0)
    li.entry.problems.append("Not marked, as it is no notebook or Python file: lab.pdf.")
    assert "no answer was found in what they handed in: Li Wei" in filled(SPANISH, [li])[1]


def test_the_wrong_export_is_refused():
    with pytest.raises(CourseError, match="another assignment's"):
        filled(SPANISH, [grade(Student("Li Wei", "Moodle", "108"), 1)])
    with pytest.raises(CourseError, match="neither Moodle's"):
        filled("name,mark\nada,1\n", [])


def changes_from(tmp_path, text):
    (path := tmp_path / "changes.csv").write_bytes(text.encode())
    return Changes(path, ["Ada King", "=bob"], {"cost": 4, "written_1": 2})


def test_changes_as_a_german_spreadsheet_saves_them(tmp_path):
    text = "\ufeffMark;Student;Exercise;Comment\r\n2,5;ada king ;Cost;Gut, so\r\n;;;\r\n5;'=bob\r\n"
    changes = changes_from(tmp_path, text)
    assert changes.of("Ada King", "cost") == Change(2.5, "Gut, so")
    assert changes.of("=bob", "total") == Change(5)
    changes.add("=bob", "written_1")
    changes.save()
    assert changes.path.read_bytes().decode() == text + ";'=bob;written_1;\r\n"


@pytest.mark.parametrize(
    "rows, problem",
    [
        ("Ada Kign,cost,1,", 'row 2: no student is called "Ada Kign" .the nearest is Ada King'),
        ("Ada King,costs,1,", '"costs" is none of cost, written_1, total'),
        ("Ada King,cost,15,", 'from 0 to 4, not "15"'),
        ("Ada King,cost,nan,", 'from 0 to 4, not "nan"'),
        ("Ada King,cost,2,5,Good", "more cells than the header"),
        ("Ada King,cost,1,\nAda King,cost,2,", "row 3: Ada King gets 2 for cost here, and 1"),
    ],
)
def test_a_change_that_cannot_be_meant_is_refused(tmp_path, rows, problem):
    with pytest.raises(CourseError, match=problem):
        changes_from(tmp_path, f"student,exercise,mark,comment\n{rows}\n")


BOX = f"**Written answer 1** (2 points)\n\n{questions.INVITATION}"
SECOND = BOX.replace("answer 1", "answer 2")


@pytest.mark.parametrize(
    "cells, answer",
    [
        (["Why?", BOX, "How?", SECOND + "\nThus.", "The end"], ""),
        (["Why?", BOX + "\nBecause.", "How?", SECOND + "\nThus."], "Because."),
        (["Why?", "Because.", "And so.", "How?", SECOND], "Because.\n\nAnd so."),
        (["[Why](06.ipynb)?", "Because.", "How?", "Thus."], "Because."),  # from a live page
        (["Why? Because.", BOX, "How?"], "Because."),
        (["**Written answer 1** Because.", SECOND + "\nThus."], "Because."),
    ],
)
def test_a_written_answer_is_found_in_a_notebook_with_no_ids(cells, answer):
    def read(sources):
        return questions.cells_in(json.dumps({"cells": [{"source": s} for s in sources]}).encode())

    handed_out = read(["Why?", BOX, "How?", SECOND, "The end"])
    assert questions.written_in(read(cells), "written_1", "Why?", handed_out) == (answer, [])


def test_an_example_does_not_say_whose_it_is():
    source = '# A. King, no. 1234\ndef f(x):\n    """By 1234."""\n    return x + "#"  # 1234\n'
    mark = Mark(0, '<pre>return x + "#"  # 1234</pre>', (), ('return x + "#"  # 1234',), source)
    ada = grade(Student("Ada King"), 0)
    shown = examples.anonymous(mark, ada)
    assert shown.source == '\ndef f(x):\n\n    return x + "#"\n' and shown.lines == ()
    assert "1234" not in shown.verdict
    assert examples.anonymous(Mark(0, "", source="def cost_by_ada(x): pass"), ada) is None
