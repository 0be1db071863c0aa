import json
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from nncourse.course import CourseError, execution, notebooks
from nncourse.course.refresh import refresh
from nncourse.exercises import EXERCISES

BARS = """
import time, tqdm
from nncourse.progress import progress_bar

with progress_bar("Waiting", 2) as bar:
    for _ in tqdm.trange(2):
        time.sleep(0.6)
        bar.update()
        print("step")
"""


def test_outputs_are_stored_clean_and_only_when_they_change(tmp_path, write_notebook, small_widget):
    path = write_notebook(tmp_path / "a.ipynb", small_widget, "widget()", BARS)
    assert refresh(path)
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    _, widget, bars = notebook.cells
    assert [cell.execution_count for cell in notebook.cells] == [1, 2, 3]
    assert set(widget.outputs[0].data) == {"image/png", "text/plain"}
    assert widget.outputs[0].metadata["image/png"].alt == "A blank."
    assert [output.text for output in bars.outputs] == ["step\nstep\n"]
    assert not any([notebook.metadata, *(cell.metadata for cell in notebook.cells)])

    inode = path.stat().st_ino
    assert not refresh(path)
    assert path.stat().st_ino == inode


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("widget(fails_at=2)", "no such a"),
        ("import os; os._exit(1)", "Python stopped"),
        ("input()", "StdinNotImplementedError"),
    ],
)
def test_an_error_names_its_cell(tmp_path, write_notebook, small_widget, source, problem):
    first = small_widget if "widget" in source else "x = 1"
    path = write_notebook(tmp_path / "a.ipynb", first, source)
    before = path.read_bytes()
    with pytest.raises(CourseError, match=rf"a\.ipynb, cell 2 .*{problem}"):
        refresh(path)
    assert path.read_bytes() == before


def test_a_check_becomes_a_stub_but_an_answer_is_not_lost(tmp_path, write_notebook):
    cell = new_code_cell("check(sigmoid)", metadata={"tags": ["exercise"]})
    path = write_notebook(tmp_path / "a.ipynb", "check = lambda f: f.__name__", cell)
    refresh(path)
    _, stub, answer = nbformat.read(path, 4).cells
    assert stub.source == EXERCISES["sigmoid"].stub
    assert stub.outputs[0].data["text/plain"] == "'sigmoid'"
    assert EXERCISES["sigmoid"].solution in answer.source

    path.write_text(path.read_text("utf-8").replace("...  # your turn", "return z"), "utf-8")
    with pytest.raises(CourseError, match="would replace this answer"):
        refresh(path)
    assert "return z" in path.read_text("utf-8")


def test_an_edit_made_during_the_run_is_not_lost(tmp_path, write_notebook):
    path = write_notebook(tmp_path / "a.ipynb", "!echo edited> a.ipynb")
    with pytest.raises(CourseError, match="edited while it ran"):
        refresh(path)
    assert path.read_text().strip() == "edited"


def test_the_kernel_is_this_interpreter(tmp_path, write_notebook, monkeypatch):
    other = tmp_path / "kernels/python3/kernel.json"
    other.parent.mkdir(parents=True)
    other.write_text(json.dumps({"argv": ["no-such-python"], "display_name": "Other"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    path = write_notebook(tmp_path / "a.ipynb", "import sys; print(sys.executable, end='')")
    notebook = nbformat.read(path, 4)
    notebook.metadata.kernelspec = {"name": "conda-base-py", "display_name": "base"}
    nbformat.write(notebook, path)
    assert execution.run(path).cells[0].outputs[0].text == sys.executable


def test_what_a_lesson_saves_stays_out_of_the_package(tmp_path, write_notebook, monkeypatch):
    monkeypatch.setattr(execution, "NOTEBOOKS", tmp_path)
    path = write_notebook(tmp_path / "a.ipynb", "open('net.npz', 'w').write('abc')")
    assert execution.run(path).cells[0].outputs[0].data["text/plain"] == "3"
    assert list(tmp_path.iterdir()) == [path]


def test_a_notebook_saved_on_windows_reads_the_same(tmp_path, write_notebook):
    path = write_notebook(tmp_path / "a.ipynb", "λ = 1\nλ")
    expected = notebooks.read(path)
    path.write_text(path.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert notebooks.read(path) == expected


@pytest.mark.parametrize(
    "content",
    [b"", b"print(1)", b"[]", b"{}", b'{"nbformat": 4}', b'{"nbformat": 9}', "{}".encode("utf-16")],
)
def test_a_file_that_is_no_notebook_is_named(tmp_path, content):
    (tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(CourseError, match=r"a\.ipynb is not a notebook"):
        notebooks.read(tmp_path / "a.ipynb")
