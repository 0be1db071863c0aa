"""`nncourse update`, on the lessons as 0.1.0 and 0.2.0 copied them. Never regenerate those."""

import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest

from nncourse.answers.reading import from_cells, notebooks_in, read_all
from nncourse.answers.saved import find_answers
from nncourse.course import cli, notebooks, update
from nncourse.course.execution import run
from nncourse.course.folder import NOTICE, VERSION, copy_lessons
from nncourse.exercises import EXERCISES, my_answers, progress

RELEASED = Path(__file__).parents[1] / "fixtures" / "lessons_0.1.0"
RIGHT = "def one_hot(y, num_classes):\n    return np.eye(num_classes)[y]"
WRONG = RIGHT.replace("[y]", "[y - 1]")
PASTED = "def cost(thetas, X, Y, lam):\n    return 'only ever pasted into lesson 8'"


def edit(path, start, source):
    notebook = nbformat.read(path, 4)
    next(cell for cell in notebook.cells if cell.source.startswith(start)).source = source
    nbformat.write(notebook, path)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def answers(folder):
    return find_answers(read_all(notebooks_in(folder))[0], EXERCISES)


@pytest.fixture
def untouched(tmp_path):
    return Path(shutil.copytree(RELEASED, tmp_path / "mon café"))


@pytest.fixture
def filled(untouched):
    for work in read_all(notebooks_in(untouched))[0]:
        for name in filter(work.sets, EXERCISES):
            edit(work.path, f"def {name}(", f"{EXERCISES[name].solution}\n\ncheck({name})")
    (untouched / "06_backpropagation.ipynb").rename(untouched / "the hard one.ipynb")
    return untouched


def test_all_answers_are_carried_into_their_cells_and_every_old_file_is_kept(filled, capsys):
    (filled / "damaged.ipynb").write_text("{")
    nbformat.write(nbformat.v4.new_notebook(), filled / "06_my_notes.ipynb")
    before, written = files(filled), answers(filled)
    cli.main(["update", str(filled)])
    after, carried = files(filled), answers(filled)
    assert len(written) == 21 and carried.keys() == written.keys()
    for name, answer in carried.items():
        assert answer.definition.text == written[name].definition.text
        assert answer.definition.cell in answer.work.exercise_cells
        assert (answer.work.lesson, answer.work.version) == (EXERCISES[name].lesson, VERSION)
    assert my_answers(filled).owns(*written)
    others = {name: before.pop(name) for name in ["damaged.ipynb", "06_my_notes.ipynb"]}
    assert files(filled / "backup-0.1.0") == before
    assert others.items() <= after.items()
    assert len(after) == len(notebooks.lessons()) + 2
    assert "Updated the hard one.ipynb, with your backprop" in capsys.readouterr().out
    cli.main(["update", str(filled)])
    assert files(filled) == after
    assert "Nothing in" in capsys.readouterr().out


def test_helpers_come_along_and_do_not_take_the_lessons_names(untouched):
    path = untouched / "02_templates_and_features.ipynb"
    source = "from math import comb\nX_train = len('a')\ndef plots(n, degree):\n"
    source += "    return comb(n + degree, degree) * X_train\n"
    source += "def count_features(n, degree):\n    return plots(n, degree)\ncheck(count_features)"
    edit(path, "def count_features", source)
    update.update(untouched)
    (cell,) = (c.source for c in nbformat.read(path, 4).cells if "len('a')" in c.source)
    bound = {name for s in from_cells(path, [cell]).statements for name in s.binds}
    assert bound == {"comb", "X_train_2", "plots_2", "count_features"}
    results = []
    exec(cell, {"check": lambda answer: results.append(answer(3, 2))})
    assert results == [10]


def test_a_helper_is_not_taken_for_the_new_exercise_of_its_name(untouched):
    helper = "def output_delta(thetas, X, Y):\n    return nc.feedforward(thetas, X) - Y\n"
    source = f"{helper}def backprop(*args):\n    return output_delta(*args[:3])\ncheck(backprop)"
    edit(untouched / "06_backpropagation.ipynb", "def backprop(", source)
    update.update(untouched)
    assert "output_delta" in EXERCISES
    assert list(answers(untouched)) == ["backprop"]
    assert helper.replace("output_delta", "output_delta_2") in answers(untouched)["backprop"].source


@pytest.mark.parametrize("writes", [0, 3, 10])
def test_an_interrupted_update_loses_nothing_and_can_be_finished(untouched, monkeypatch, writes):
    edit(untouched / "08_training.ipynb", "def cost(", PASTED)
    (untouched / "05_nn_cost.ipynb").touch()  # so that lesson 8 is replaced before it
    for number in ["00", "02", "03", "04", "06", "09", "10"]:
        next(untouched.glob(f"{number}_*")).touch()
    before, real, count = files(untouched), update.back_up_and_write, iter(range(writes))

    def replace(*arguments):
        if next(count, None) is None:
            monkeypatch.setattr(update, "write_atomically", interrupt)  # after its backup
        real(*arguments)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(update, "back_up_and_write", replace)
    with pytest.raises(SystemExit, match="interrupted"):
        cli.main(["update", str(untouched)])
    assert before.items() <= (files(untouched) | files(untouched / "backup-0.1.0")).items()
    monkeypatch.undo()
    update.update(untouched)
    assert files(untouched / "backup-0.1.0") == before
    assert answers(untouched)["cost"].source == PASTED + "\n"
    assert answers(untouched)["cost"].work.lesson == "05"


def test_a_notebook_saved_during_the_update_is_not_replaced(untouched, monkeypatch):
    path, real = untouched / "08_training.ipynb", update.keep_copy

    def keep_copy(content, backup):
        if backup.name == path.name:
            edit(path, "def cost(", PASTED)
        return real(content, backup)

    monkeypatch.setattr(update, "keep_copy", keep_copy)
    with pytest.raises(SystemExit, match="saved just now"):
        cli.main(["update", str(untouched)])
    assert "only ever pasted" in path.read_text("utf-8")


def test_an_answer_with_no_old_lesson_to_go_to_is_reported(untouched, capsys):
    edit(untouched / "08_training.ipynb", "def cost(", PASTED)
    (untouched / "05_nn_cost.ipynb").unlink()
    copy_lessons(untouched)
    update.update(untouched)
    assert "only in the backup: cost (08_training.ipynb, cell" in capsys.readouterr().out


def test_lab_tells_of_an_update_and_changes_nothing(untouched, capsys):
    before = files(untouched)
    copy_lessons(untouched)
    assert "new editions of 11 of your lessons" in capsys.readouterr().out
    assert before.items() <= files(untouched).items()
    command = (untouched / NOTICE).read_text("utf-8").splitlines()[-1]
    assert "--help" in subprocess.check_output(f"{command} --help", shell=True, text=True)
    update.update(untouched)
    capsys.readouterr()
    copy_lessons(untouched)
    assert "new editions" not in capsys.readouterr().out and not (untouched / NOTICE).exists()


def test_homework_gets_no_lessons_and_no_update(untouched):
    (untouched / "assignment.npz").touch()
    (untouched / "05_nn_cost.ipynb").unlink()
    before = files(untouched)
    copy_lessons(untouched)
    with pytest.raises(SystemExit, match="is homework"):
        cli.main(["update", str(untouched)])
    assert files(untouched) == before


@pytest.mark.parametrize("command", ["update", "progress"])
def test_a_folder_without_notebooks_is_explained(tmp_path, command):
    with pytest.raises(SystemExit, match="no notebooks in"):
        cli.main([command, str(tmp_path / "absent")])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "released",
    sorted(RELEASED.parent.glob("lessons_*/*.ipynb")),
    ids=lambda path: f"{path.parent.name}-{path.name[:2]}",
)
def test_the_released_lessons_still_run(tmp_path, released):
    path = shutil.copytree(released.parent, tmp_path / "course") / released.name
    cells = [cell for cell in run(path).cells if cell.cell_type == "code"]  # an error would raise
    assert all(cell.execution_count for cell in cells)
    exercises = [cell for cell in cells if "exercise" in notebooks.tags(cell)]
    assert all("Not attempted" in str(cell.outputs) for cell in exercises)


def test_renaming_a_helper_spares_parameters_and_methods(untouched):
    path = untouched / "02_templates_and_features.ipynb"
    source = "import math\nX_train = 1\nclass Counter:\n    def plots(self, n, X_train=X_train):\n"
    source += "        return math.comb(n + X_train, n)\ndef plots(n, k):\n"
    source += "    return Counter().plots(n, X_train=k) * X_train\ndef max(*args):\n"
    source += "    return plots(*args)\ndef count_features(n, degree):\n    return max(n, degree)"
    edit(path, "def count_features", source + "\ncheck(count_features)")
    update.update(untouched)
    (cell,) = (c.source for c in nbformat.read(path, 4).cells if "class Counter" in c.source)
    exec(cell, names := {"check": id})
    assert names["count_features"](3, 2) == 10 and not {"max", "plots", "X_train"} & names.keys()


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    """Lesson 05 as 0.2.0 copied it, in a course that has no other."""
    path = tmp_path / "05_nn_cost.ipynb"
    notebook = notebooks.read(RELEASED.with_name("lessons_0.2.0") / path.name)
    notebook.metadata["nncourse"] = {"version": "0.2.0", "lesson": "05"}
    nbformat.write(notebook, path)
    only = [lesson for lesson in notebooks.lessons() if lesson.name == path.name]
    monkeypatch.setattr(notebooks, "lessons", lambda: only)
    return path


def append(path, *sources):
    notebook = nbformat.read(path, 4)
    notebook.cells += map(nbformat.v4.new_code_cell, sources)
    nbformat.write(notebook, path)


def code_in(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def test_a_pass_elsewhere_and_the_exercises_own_cell_are_both_kept(lesson, capsys):
    edit(lesson, "def one_hot", f"{WRONG}\ncheck(one_hot)")
    append(lesson, RIGHT, WRONG.replace("- 1", "- 2"))
    update.update(lesson.parent)
    first, second = (source for source in code_in(lesson) if "def one_hot" in source)
    assert first.endswith(WRONG) and RIGHT in second and second.endswith("check(one_hot)")
    said = capsys.readouterr().out
    assert "one_hot is the one that passes, from 05_nn_cost.ipynb, cell 38." in said
    assert "only in the backup: 39\n" in said


def test_an_older_wrong_copy_is_left_alone_and_does_not_win(lesson, capsys):
    old = Path(shutil.copy(lesson, lesson.with_name("05_old.ipynb")))
    edit(lesson, "def one_hot", f"{RIGHT}\ncheck(one_hot)")
    edit(old, "def one_hot", f"{WRONG}\ncheck(one_hot)")
    before = old.read_bytes()
    update.update(lesson.parent)
    assert RIGHT in "".join(code_in(lesson)) and old.read_bytes() == before
    assert "a copy of your own: 05_old.ipynb" in capsys.readouterr().out
    copy_lessons(lesson.parent)
    assert not (lesson.parent / NOTICE).exists()


def test_a_project_that_began_as_a_lesson_is_left_alone(lesson):
    edit(lesson, "def one_hot", f"{RIGHT}\ncheck(one_hot)")
    append(lesson, *(f"result_{i} = {i}" for i in range(20)))
    project = lesson.rename(lesson.with_name("my project.ipynb"))
    before = project.read_bytes()
    update.update(lesson.parent)
    assert project.read_bytes() == before and RIGHT in "".join(code_in(lesson))


@pytest.mark.parametrize("extra", ["", "print(one_hot([1], 2))\n", "\n# Ask about np.eye.\n\n"])
def test_what_an_exercises_cell_loses_is_named(lesson, capsys, extra):
    edit(lesson, "def one_hot", f"{RIGHT}\n{extra}check(one_hot)")
    update.update(lesson.parent)
    assert ("only in the backup: 6\n" in capsys.readouterr().out) == bool(extra)


def test_an_answer_left_in_the_middle_of_a_line_keeps_its_helpers(lesson):
    helpers = "y = [4711]\nFIRST = 0\ndef path(k):\n    return np.eye(k)"
    unfinished = "def one_hot(y, num_classes):\n    return path(num_classes)[y - FIRST] +"
    edit(lesson, "def one_hot", f"{helpers}\n{unfinished}\ncheck(one_hot)")
    update.update(lesson.parent)
    (cell,) = (source for source in code_in(lesson) if "def one_hot" in source)
    assert "FIRST = 0" in cell and "4711" not in cell
    assert "def path_2(k)" in cell and "return path_2(num_classes)[y - FIRST] +" in cell


def test_a_renamed_lesson_gets_no_second_copy(lesson):
    lesson.rename(lesson.with_name("the cost.ipynb"))
    assert copy_lessons(lesson.parent) == [] and not lesson.exists()


def test_a_folder_of_0_2_0_keeps_every_answer(tmp_path):
    folder = Path(shutil.copytree(RELEASED.with_name("lessons_0.2.0"), tmp_path / "course"))
    names = []
    for work in read_all(notebooks_in(folder))[0]:
        notebook = nbformat.read(work.path, 4)
        notebook.metadata["nncourse"] = {"version": "0.2.0", "lesson": work.lesson}
        for cell, name in work.exercise_cells.items():
            check = EXERCISES[name].stub.splitlines()[-1]
            notebook.cells[cell].source = f"{EXERCISES[name].solution}\n{check}"
            names.append(name)
        nbformat.write(notebook, work.path)
    assert len(names) == 50
    for _ in ["before", "after"]:
        assert f"{len(names)} of {len(EXERCISES)} passed" in progress(folder).note
        update.update(folder)
    assert {work.version for work in read_all(notebooks_in(folder))[0]} == {VERSION}


@pytest.mark.parametrize("exists", [True, False])
def test_a_star_import_is_carried_only_if_its_module_is_there(lesson, exists):
    if exists:
        lesson.with_name("my_tools.py").write_text("unused = 1\n")
    answer = "def one_hot(y, num_classes):\n    return np.eye(num_classes)[y] if y.size else BLANK"
    edit(lesson, "def one_hot", f"from my_tools import *\n{answer}\ncheck(one_hot)")
    update.update(lesson.parent)
    (cell,) = (source for source in code_in(lesson) if "def one_hot" in source)
    assert ("from my_tools import *" in cell) == exists
