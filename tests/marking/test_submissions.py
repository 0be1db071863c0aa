import zipfile

import pytest
from marking.homework import write

from nncourse.course import CourseError
from nncourse.course.marking import submissions

SET = ["05_nn_cost.ipynb", "06_backpropagation.ipynb"]
STRAYS = [".DS_Store", "__MACOSX/ada/._a.ipynb", ".ipynb_checkpoints/a.ipynb", "index.html"]
LAYOUTS = {
    "folders": {
        "ada/05_nn_cost.ipynb": "ada",
        "ada/.ipynb_checkpoints/05_nn_cost-checkpoint.ipynb": None,
        "Zoë Ng/homework/mine.IPYNB": "Zoë Ng",
        "Zoë Ng/homework/data.csv": None,
    },
    "one file each": {"ada.ipynb": "ada", "b.o.b.py": "b.o.b"},
    "a name beside the lesson's": {
        "ada_05_nn_cost.ipynb": "ada",
        "ada_06_backpropagation.ipynb": "ada",
        "05_nn_cost - bob.ipynb": "bob",
    },
    "Moodle": {
        "Ada King_12345_assignsubmission_file/a.ipynb": "Ada King",
        "Li Wei_7_assignsubmission_file_/a.ipynb": "Li Wei (7)",
        "Li Wei_8_assignsubmission_file_a.ipynb": "Li Wei (8)",
    },
    "Canvas": {
        "kingada_12345_67890_05_nn_cost-1.ipynb": "kingada",
        "kingada_LATE_12345_67999_06_2024_1234_x.ipynb": "kingada",
        "liwei_222_67891_answers.py": "liwei",
    },
    "second downloads": {
        "ada_05_nn_cost (1).ipynb": "ada",
        "ada_06_backpropagation-Copy1.ipynb": "ada",
        "bob_05_nn_cost.ipynb.txt": "bob",
        "Copy of 05_nn_cost (1).ipynb": "Copy of 05_nn_cost (1)",
        "Copy of 05_nn_cost (2).ipynb": "Copy of 05_nn_cost (2)",
    },
    "numbers that are not Canvas's": {
        "hw_5_2027_ada.ipynb": "hw_5_2027_ada",
        "hw_5_2027_bob.ipynb": "hw_5_2027_bob",
    },
    "groups": {
        "Mon/ada/05_nn_cost.ipynb": "Mon/ada",
        "Mon/bob/05_nn_cost.ipynb": "Mon/bob",
        "Tue/ada/05_nn_cost.ipynb": "Tue/ada",
        "Tue/cy/05_nn_cost.ipynb": "Tue/cy",
    },
    "late work in a folder of its own": {
        "Ada King_1_assignsubmission_file/a.ipynb": "Ada King",
        "late/Ada King_1_assignsubmission_file/b.ipynb": "Ada King",
        "later/liwei_222_67891_a.ipynb": "liwei",
        "later/ngzoe_223_67892_a.ipynb": "ngzoe",
    },
    "a student's own folders": {
        "ada/old/05_nn_cost.ipynb": "ada",
        "ada/new/05_nn_cost.ipynb": "ada",
        "bob/05/05_nn_cost.ipynb": "bob",
        "bob/06/06_backpropagation.ipynb": "bob",
        "cy/hw_5_2027_final.ipynb": "cy",
    },
    "a class of one": {"ada/05_nn_cost.ipynb": "ada", "ada/renamed.ipynb": "ada"},
}


def zipped(path, files, **options):
    with zipfile.ZipFile(path, "w", **options) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def contents(source):
    found = {}
    for submission in submissions.find(source, SET):
        problems = []
        found[submission.student] = [
            c.decode() for _, c in submission.contents(problems)
        ] + problems
    return found


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("wrapper", ["", "Week 5/"])
@pytest.mark.parametrize("as_zip", [False, True])
def test_each_file_goes_to_its_student(tmp_path, layout, wrapper, as_zip):
    files = {wrapper + name: name for name in [*LAYOUTS[layout], *STRAYS]}
    source = zipped(tmp_path / "a.zip", files) if as_zip else write(tmp_path, files)
    owners = {name: student for student, names in contents(source).items() for name in names}
    assert owners == {name: student for name, student in LAYOUTS[layout].items() if student}


def test_a_student_with_nothing_to_mark_is_still_listed(tmp_path):
    write(tmp_path, {"ada/a.ipynb": "a", "bob/scan.pdf": "", "cy_12_3456_scan.pdf": ""})
    (tmp_path / "dee").mkdir()
    assert contents(tmp_path) == {"ada": ["a"], "bob": [], "cy": [], "dee": []}


def test_a_students_own_zip_is_opened(tmp_path):
    zipped(tmp_path / "ada.zip", {"hw/a.ipynb": "a", "__MACOSX/hw/._a.ipynb": "x"})
    write(tmp_path, {"bob.zip": "not a zip"})
    assert contents(tmp_path) == {
        "ada": ["a"],
        "bob": ["bob.zip could not be read: File is not a zip file"],
    }


def test_names_as_windows_and_macos_zip_them(tmp_path):
    path = zipped(tmp_path / "a.zip", {"ada\\a.py": "a", "Zoe##/a.py": "z"})
    path.write_bytes(path.read_bytes().replace(b"##", "\N{COMBINING DIAERESIS}".encode()))
    assert contents(path) == {"ada": ["a"], "Zoë": ["z"]}


def test_a_link_is_not_followed(tmp_path):
    write(tmp_path, {"ada/a.py": "a", "bob/b.py": "b"})
    (tmp_path / "bob/c.py").symlink_to(tmp_path / "ada/a.py")
    (tmp_path / "bob/more").symlink_to(tmp_path / "ada")
    assert contents(tmp_path)["bob"] == ["b", "c.py could not be read: it is a link, not a file"]


def test_a_damaged_member_costs_only_its_student(tmp_path):
    path = zipped(tmp_path / "a.zip", {"ada.py": "first", "bob.py": "second"})
    path.write_bytes(path.read_bytes().replace(b"first", b"f1rst"))
    found = contents(path)
    assert found["bob"] == ["second"] and "Bad CRC" in found["ada"][0]


def test_sizes_are_refused_before_anything_is_unpacked(tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("ada.py", "a")
        archive.writestr("bob.py", "b")
        archive.getinfo("bob.py").file_size = 25 * 10**9
    with pytest.raises(CourseError, match="unpacks to 25.0 GB, and the limit is 20 GB"):
        contents(path)
    monkeypatch.setattr(submissions, "LARGEST_ARCHIVE", 10**11)
    assert contents(path) == {
        "ada": ["a"],
        "bob": ["bob.py could not be read: a submission may hold 200 MB at most"],
    }


def test_what_is_no_class_is_refused(tmp_path):
    write(tmp_path, {"a.tar.gz": "x"})
    with pytest.raises(CourseError, match="neither a folder nor a whole zip"):
        contents(tmp_path / "a.tar.gz")
    with pytest.raises(CourseError, match="no notebook or Python file"):
        contents(tmp_path)


def test_downloads_that_are_still_zipped_are_not_taken_for_students(tmp_path):
    for name in ("Moodle", "Canvas"):
        zipped(tmp_path / f"{name}.zip", dict.fromkeys(LAYOUTS[name], "x"))
    assert contents(tmp_path).keys() == {*LAYOUTS["Moodle"].values(), *LAYOUTS["Canvas"].values()}


def test_a_file_that_is_nobodys_is_named(tmp_path, capsys):
    write(tmp_path, {"ada.ipynb": "a", "bob.rar": "b"})
    assert contents(tmp_path) == {"ada": ["a"]}
    assert "bob.rar" in capsys.readouterr().out
