import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from nncourse.course import cli, lab, notebooks
from nncourse.course.folder import NOTICE, VERSION
from nncourse.support.paths import NOTEBOOKS


@pytest.fixture
def launched(monkeypatch, tmp_path):
    """The arguments that JupyterLab was started with. tests/browser starts the real one."""
    arguments = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    monkeypatch.setattr(lab.LabApp, "launch_instance", arguments.extend)
    return arguments


def test_the_lessons_are_copied_without_outputs(launched):
    cli.main(["lab"])
    assert notebooks.lessons()[0].name == "00_start_here.ipynb"
    assert set(notebooks.lessons()) == set(NOTEBOOKS.glob("*.ipynb"))
    for lesson in notebooks.lessons():
        original, copy = (nbformat.read(p, 4).cells for p in (lesson, f"my-course/{lesson.name}"))
        assert [cell.source for cell in copy] == [cell.source for cell in original]
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in copy)
    stamp = nbformat.read("my-course/06_backpropagation.ipynb", 4).metadata.nncourse
    assert stamp == {"version": VERSION, "lesson": "06"}
    assert launched == [
        str(Path("my-course").resolve()),
        "--allow-root",
        "--LabApp.default_url=/lab/tree/00_start_here.ipynb",
    ]


def test_a_learners_files_are_kept_and_named(launched, capsys):
    mine = Path("work/00_start_here.ipynb")
    mine.parent.mkdir()
    mine.write_text("my work")
    cli.main(["lab", "work"])
    assert mine.read_text() == "my work"
    assert len(list(mine.parent.iterdir())) == len(notebooks.lessons())
    assert [line.strip() for line in capsys.readouterr().out.splitlines() if ".ipynb" in line] == [
        mine.name
    ]
    assert launched == [str(mine.parent.resolve()), "--allow-root"]
    cli.main(["lab", "work"])  # on every later day, there is no list to read
    assert ".ipynb" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("typed", "folder", "passed"),
    [
        ("--port 8899", "my-course", "--port 8899"),
        ("--port=8899 --no-browser", "my-course", "--port=8899 --no-browser"),
        ("a/b --port 8899", "a/b", "--port 8899"),
        ("--port 8899 work", "work", "--port 8899"),
        ("--no-browser work", "work", "--no-browser"),
        ("work --version", "work", "--version"),
        ("--ServerApp.port 8899", "my-course", "--ServerApp.port 8899"),
        ("--notebook-dir=work", "work", "--notebook-dir=work"),
    ],
)
def test_options_go_to_jupyterlab_and_are_not_taken_for_the_folder(launched, typed, folder, passed):
    cli.main(["lab", *typed.split()])
    assert launched[:-1] == [str(Path(folder).resolve()), "--allow-root", *passed.split()]
    assert Path(folder, "00_start_here.ipynb").is_file()


@pytest.mark.parametrize(
    ("typed", "message"),
    [("taken", "is a file"), ("my course", "one work folder"), ("a.ipynb", "not the notebook")],
)
def test_a_folder_that_cannot_be_used_is_explained(launched, typed, message):
    Path("taken").write_text("mine")
    with pytest.raises(SystemExit, match=message):
        cli.main(["lab", *typed.split()])
    assert launched == []
    assert [path.name for path in Path().iterdir()] == ["taken"]


def test_an_old_folder_opens_on_the_notice_about_updating(launched, write_notebook):
    Path("work").mkdir()
    write_notebook(Path("work/00_start_here.ipynb"), "x = 1")
    cli.main(["lab", "work"])
    assert launched[-1] == f"--LabApp.default_url=/lab/tree/{NOTICE}"
    assert " update " in Path("work", NOTICE).read_text()


def test_copy_needs_no_jupyterlab(tmp_path):
    code = "import sys; sys.modules.update(jupyterlab=None, jupyter_server=None)\n"
    code += "from nncourse.course.cli import main; main(['copy'])"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("my-course/*.ipynb"))) == len(notebooks.lessons())
