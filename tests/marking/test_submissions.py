import zipfile

import pytest
from marking.homework import write

from nncourse.checker.frozen import Assignment
from nncourse.course import CourseError
from nncourse.course.marking import files, submissions
from nncourse.course.marking.homework import Homework
from nncourse.course.marking.students import Student

SET = {"05_nn_cost.ipynb": "check(cost)", "06_backpropagation.ipynb": "check(backprop)"}
STRAYS = [".DS_Store", "__MACOSX/ada/._a.ipynb", ".ipynb_checkpoints/a.ipynb", "index.html"]
LAYOUTS = {
    "folders": {
        "ada/05_nn_cost.ipynb": "ada",
        "ada/.ipynb_checkpoints/05_nn_cost-checkpoint.ipynb": None,
        "ada/another try.ipynb": "ada",
        "Zoë Ng/week5/mine.IPYNB": "Zoë Ng",
        "Zoë Ng/week5/data.csv": "Zoë Ng",
        "bob/05/05_nn_cost.ipynb": "bob",
        "bob/06/06_backpropagation.ipynb": "bob",
        "cy/first 05.ipynb": "cy",
        "cy/second 06.ipynb": "cy",
    },
    "one file each": {"ada.ipynb": "ada", "b.o.b.py": "b.o.b", "cy.tar.gz": "cy"},
    "a name beside the lesson's": {
        "ada_05_nn_cost (1).ipynb": "ada",
        "ada_06_backpropagation-Copy1.ipynb": "ada",
        "05_nn_cost - bob.ipynb.txt": "bob",
        "bob_06.ipynb": "bob",
        "Cem_05_nn_cost.ipynb": "Cem",
        "cem_06_backpropagation.ipynb": "Cem",
        "Dia_Copy_of_05_nn_cost.ipynb": "Dia",
        "Dia_06_backpropagation.ipynb": "Dia",
    },
    "Moodle": {
        "Ada King_12345_assignsubmission_file/a.ipynb": "Ada King",
        "Li Wei_7_assignsubmission_file_/a.ipynb": "Li Wei (7)",
        "Li Wei_8_assignsubmission_file_a.ipynb": "Li Wei (8)",
        "Default group__assignsubmission_file/a.ipynb": "Default group",
    },
    "Canvas": {
        "kingada_12345_67890_05_nn_cost-1.ipynb": "kingada",
        "kingada_LATE_12345_67999_06_2024_1234_x.ipynb": "kingada",
        "liwei_222_67891_answers.py": "liwei",
        "ngzoe_223_text.html": "ngzoe",
    },
    "anonymous Canvas": {
        "anon_aB3xZ_67890_a.ipynb": "anon_aB3xZ",
        "LATE_anon_aB3xZ_67891_b.ipynb": "anon_aB3xZ",
        "anon_12345_67892_a.ipynb": "anon_12345",
    },
    "Blackboard": {
        "Week_5_ada_king_attempt_2026-09-24-21-26-03_a.ipynb": "ada_king",
        "Week_5_ada_king_attempt_2026-09-24-21-26-03.txt": None,
        "Week_5_ada_king_attempt_2026-09-25-08-00-00_a.ipynb": "ada_king",
        "Week_5_bob_king_attempt_2026-09-24-21-26-03_a.ipynb": "bob_king",
        "Week_5_20261100_attempt_2026-09-24-21-26-03_a.ipynb": "20261100",
    },
    "Brightspace": {
        "397063-2557369 - Ada King - Sep 24, 2026 926 PM/a.ipynb": "Ada King",
        "397063-2557369 - Ada King - Sep 25, 2026 800 AM/a.ipynb": "Ada King",
        "397064-2557369 - Bob Ng - Sep 24, 2026 926 PM/a.ipynb": "Bob Ng",
    },
    "numbers that are not Canvas's": {
        "hw_5_2027_ada.ipynb": "hw_5_2027_ada",
        "hw_5_2027_bob.ipynb": "hw_5_2027_bob",
    },
    "groups": {
        "Mon/ada/05_nn_cost.ipynb": "Mon/ada",
        "Mon/bob/05_nn_cost.ipynb": "Mon/bob",
        "Tue/ada/05_nn_cost.ipynb": "Tue/ada",
        "Wed/cy/mine.ipynb": "Wed/cy",
    },
    "a platform's files in subfolders": {
        "Ada King_1_assignsubmission_file/a.ipynb": "Ada King",
        "late/Ada King_1_assignsubmission_file/b.ipynb": "Ada King",
        "later/liwei_222_67891_a.ipynb": "liwei",
        "later/ngzoe_223_67892_a.ipynb": "ngzoe",
    },
}
UNCLEAR = {  # the files, the --layout that settles them, and the students that it gives
    "mixed depths": (
        ["ada/05_nn_cost.ipynb", "late/cem/05_nn_cost.ipynb", "late/dia/05_nn_cost.ipynb"],
        ["STUDENT", "late/STUDENT"],
        ["ada", "cem", "dia"],
    ),
    "files in groups' folders": (
        ["Monday/ada.ipynb", "Monday/bob.ipynb", "Tuesday/cy.ipynb"],
        ["STUDENT", "GROUP/STUDENT"],
        ["Monday/ada", "Monday/bob", "Tuesday/cy"],
    ),
    "groups of one": (
        ["Monday/ada/05_nn_cost.ipynb", "Tuesday/cy/05_nn_cost.ipynb"],
        ["STUDENT", "GROUP/STUDENT"],
        ["Monday/ada", "Tuesday/cy"],
    ),
    "a student's own folders": (
        ["ada/old/05_nn_cost.ipynb", "ada/new/05_nn_cost.ipynb", "bob/05_nn_cost.ipynb"],
        ["STUDENT"],
        ["ada", "bob"],
    ),
    "students' numbers, like Canvas's": (
        ["week_5_20261100_Ada.ipynb", "week_5_20261101_Bob.ipynb"],
        ["STUDENT"],
        ["week_5_20261100_Ada", "week_5_20261101_Bob"],
    ),
    "one student from Canvas": (["kingada_12345_67890_mine.ipynb"], ["canvas"], ["kingada"]),
    "two parts": (["bob_first 05.ipynb", "bob_second 06.ipynb"], ["STUDENT_*"], ["bob"]),
    "a file by mail beside Moodle's": (
        ["Ada King_1_assignsubmission_file/a.ipynb", "ada.ipynb"],
        ["STUDENT", "ada.ipynb=Ada King"],
        ["Ada King"],
    ),
    "capitals": (["ADA/a.ipynb", "ada/a.ipynb"], ["STUDENT", "ada=ADA 2"], ["ADA", "ADA 2"]),
}


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("set") / "week5", SET)
    return Homework(folder, Assignment([*SET], ["cost", "backprop"], {}, {}, {}, ""))


@pytest.fixture
def contents(homework):
    def contents(source, layouts=(), earlier=None):
        found = {}
        for submission in submissions.find(source, homework, earlier or {}, layouts):
            problems = []
            texts = [c.decode().partition("\n")[0] for _, c in submission.contents(problems)]
            found[submission.student] = texts + problems
        return found

    return contents


def answering(names):
    """Each file starts with its own name, and answers lesson 06 if it says so, or else 05."""
    return {name: f"{name}\ncheck({'backprop' if '06' in name else 'cost'})" for name in names}


def zipped(path, content, **options):
    with zipfile.ZipFile(path, "w", **options) as archive:
        for name, text in content.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("wrapper", ["", "Week 5/"])
@pytest.mark.parametrize("as_zip", [False, True])
def test_each_file_goes_to_its_student(tmp_path, contents, layout, wrapper, as_zip):
    texts = {wrapper + name: text for name, text in answering([*LAYOUTS[layout], *STRAYS]).items()}
    source = zipped(tmp_path / "a.zip", texts) if as_zip else write(tmp_path, texts)
    owners = {name: student for student, names in contents(source).items() for name in names}
    assert owners == {name: student for name, student in LAYOUTS[layout].items() if student}


@pytest.mark.parametrize("case", UNCLEAR)
def test_two_readings_are_shown_with_the_option_that_settles_them(tmp_path, contents, case):
    names, layouts, students = UNCLEAR[case]
    source = zipped(tmp_path / "a.zip", answering(names))
    with pytest.raises(CourseError, match="nothing was written") as refusal:
        contents(source)
    option = " ".join(f'--layout "{layout}"' for layout in layouts)
    assert f"{option}\n      gives {len(students)}: {', '.join(students)}\n" in str(refusal.value)
    assert list(contents(source, layouts)) == students


def test_a_zip_of_the_class_beside_a_late_file(tmp_path, contents):
    zipped(tmp_path / "all.zip", answering(["5/ada/05_nn_cost.ipynb", "5/bob/05_nn_cost.ipynb"]))
    write(tmp_path, answering(["cem.ipynb"]))
    with pytest.raises(CourseError, match='--layout "all.zip/5/STUDENT"\n.*3: ada, bob, cem'):
        contents(tmp_path)


def test_a_layout_that_leaves_a_choice_or_a_file_out_is_refused(tmp_path, contents):
    write(tmp_path, answering(["ada_king_hw.ipynb", "ada_lee_hw.ipynb"]))
    with pytest.raises(CourseError, match="could be from ada or ada_king"):
        contents(tmp_path, ["STUDENT_*"])
    with pytest.raises(CourseError, match="no --layout fits ada_king_hw.ipynb"):
        contents(tmp_path, ["late/STUDENT"])
    with pytest.raises(CourseError, match="must say once who the student is"):
        contents(tmp_path, ["late/*"])
    assert list(contents(tmp_path, ["STUDENT_hw"])) == ["ada_king", "ada_lee"]


def test_late_work_finds_the_row_that_its_student_has(tmp_path, contents):
    earlier = {"Li Wei": Student("Li Wei", "Moodle", "7", "7"), "Mon/ada": Student("Mon/ada")}
    moodle = answering([f"Li Wei_{n}_assignsubmission_file/a.ipynb" for n in (7, 8)])
    assert list(contents(write(tmp_path / "a", moodle), (), earlier)) == ["Li Wei", "Li Wei (8)"]
    grouped = write(tmp_path / "b", answering(["Mon/dee/05_nn_cost.ipynb"]))
    assert list(contents(grouped, (), earlier)) == ["Mon/dee"]
    alone = write(tmp_path / "c", answering(["ada.ipynb"]))
    with pytest.raises(CourseError, match="ada and Mon/ada may be one student or two"):
        contents(alone, (), earlier)
    assert list(contents(alone, ["STUDENT"], earlier)) == ["Mon/ada"]


def test_a_student_with_nothing_to_mark_is_still_listed(tmp_path, contents, capsys):
    write(tmp_path, {"ada/a.ipynb": "a", "bob/scan.pdf": "b", "cy.rar": "c", "list.csv": ""})
    (tmp_path / "ada/a.ipynb").rename(tmp_path / "ada/05_nn_cost.ipynb")
    (tmp_path / "dee").mkdir()
    assert contents(tmp_path) == {"ada": ["a"], "bob": ["b"], "cy": ["c"], "dee": []}
    assert "list.csv is taken to be no student's" in capsys.readouterr().out


def test_a_students_own_zip_is_opened(tmp_path, contents):
    zipped(tmp_path / "ada.zip", {"hw/a.ipynb": "a", "__MACOSX/hw/._a.ipynb": "x"})
    zipped(tmp_path / "Cy_3_assignsubmission_file_x.zip", {"old/a.py": "c", "new/a.py": "d"})
    write(tmp_path, {"bob.zip": "not a zip"})
    assert contents(tmp_path) == {
        "ada": ["a"],
        "bob": ["bob.zip could not be read: File is not a zip file"],
        "Cy": ["c", "d"],
    }


def test_names_as_windows_and_macos_zip_them(tmp_path, contents):
    path = zipped(tmp_path / "a.zip", {"ada\\a.py": "a", "Zoe##/a.py": "z"})
    path.write_bytes(path.read_bytes().replace(b"##", "\N{COMBINING DIAERESIS}".encode()))
    assert contents(path) == {"ada": ["a"], "Zoë": ["z"]}


def test_a_link_is_not_followed(tmp_path, contents):
    write(tmp_path, {"ada/a.py": "a", "bob/b.py": "b"})
    (tmp_path / "bob/c.py").symlink_to(tmp_path / "ada/a.py")
    (tmp_path / "bob/more").symlink_to(tmp_path / "ada")
    refusals = [f"{name} could not be read: it is a link, not a file" for name in ("c.py", "more")]
    assert contents(tmp_path)["bob"] == ["b", *refusals]


def test_a_damaged_member_costs_only_its_student(tmp_path, contents):
    path = zipped(tmp_path / "a.zip", {"ada.py": "first", "bob.py": "second"})
    path.write_bytes(path.read_bytes().replace(b"first", b"f1rst"))
    found = contents(path)
    assert found["bob"] == ["second"] and "Bad CRC" in found["ada"][0]


def test_sizes_are_refused_before_anything_is_unpacked(tmp_path, contents, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("ada.py", "a")
        archive.writestr("bob.py", "b")
        archive.getinfo("bob.py").file_size = 25 * 10**9
    with pytest.raises(CourseError, match="unpacks to 25.0 GB, and the limit is 20 GB"):
        contents(path)
    monkeypatch.setattr(files, "LARGEST_ARCHIVE", 10**11)
    assert contents(path) == {
        "ada": ["a"],
        "bob": ["bob.py could not be read: a submission may hold 200 MB at most"],
    }


def test_what_is_no_class_is_refused(tmp_path, contents):
    with pytest.raises(CourseError, match="There is no hand-in"):
        contents(tmp_path)
    write(tmp_path, {"a.tar.gz": "x"})
    with pytest.raises(CourseError, match="neither a folder nor a whole zip"):
        contents(tmp_path / "a.tar.gz")


def test_downloads_that_are_still_zipped_are_not_taken_for_students(tmp_path, contents):
    for name in ("Moodle", "Canvas"):
        zipped(tmp_path / f"{name}.zip", dict.fromkeys(LAYOUTS[name], "x"))
    zipped(tmp_path / "again.zip", {"Bob Ng_9_assignsubmission_file/a.ipynb": "x"})
    students = {*LAYOUTS["Moodle"].values(), *LAYOUTS["Canvas"].values(), "Bob Ng"}
    assert contents(tmp_path).keys() == students
