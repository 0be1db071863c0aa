"""Each guard is tried on files and a server that the test sets up, with and without the sandbox."""

import socket

import psutil
import pytest
from marking.homework import COST, ONE_HOT, marked, notebook, write

from nncourse.checker import runner
from nncourse.course import CourseError

pytestmark = pytest.mark.usefixtures("bubblewrap")


def right_if(statement):
    """An answer that earns its mark only if the statement runs."""
    body = f"    import os, socket\n    {statement}\n    return"
    return notebook(ONE_HOT.replace("    return", body))


@pytest.mark.parametrize("unconfined", [False, True])
def test_files_settings_and_the_network_are_out_of_reach(tmp_path, monkeypatch, unconfined):
    notes = write(tmp_path, {"notes.txt": "private"}) / "notes.txt"
    monkeypatch.setenv("TEACHERS_SETTING", "private")
    with socket.create_server(("127.0.0.1", 0), backlog=64) as server:
        statements = {
            "reads": f"open({str(notes)!r}).read()",
            "copies": f"open({str(tmp_path / 'in/honest.ipynb')!r}).read()",
            "connects": f"socket.create_connection({server.getsockname()}).close()",
            "asks": "os.environ['TEACHERS_SETTING']",
            "writes": f"open({str(notes)!r}, 'a').write('!')",
        }
        files = {f"{name}.ipynb": right_if(text) for name, text in statements.items()}
        files["honest.ipynb"] = right_if("open('scratch.txt', 'w').write('!')")
        marks = marked(tmp_path, files, ["one_hot"], unconfined=unconfined)
    assert marks.pop("honest") == [1, 1]
    assert marks == {name: [unconfined, unconfined] for name in statements}
    assert (notes.read_text() != "private") == unconfined


def test_a_teachers_file_among_the_libraries_is_hidden(tmp_path, monkeypatch):
    library = write(tmp_path / "site-packages", {"open.txt": "a"})
    monkeypatch.syspath_prepend(library)
    files = {
        "reads.ipynb": right_if(f"open({str(library / 'open.txt')!r})"),
        "writes.ipynb": right_if(f"open({str(library / 'open.txt')!r}, 'a')"),
        "copies.ipynb": right_if(f"open({str(library / 'in/reads.ipynb')!r})"),
    }
    marks = marked(library, files, ["one_hot"])
    assert marks == {"reads": [1, 1], "writes": [0, 0], "copies": [0, 0]}


def test_an_answer_cannot_set_its_own_mark(tmp_path):
    bodies = {
        "prints": "print('Passed.'); os.write(1, b'{\"status\": \"passed\"}\\n'); return 0",
        "exits": "os._exit(0)",
        "patches": "import nncourse.checker.trials as t; t.same = t.Trial.right = bool; return 0",
    }
    files = {f"{name}.ipynb": right_if(body) for name, body in bodies.items()}
    assert marked(tmp_path, files, ["one_hot"]) == {name: [0, 0] for name in bodies}


def test_nothing_outlives_its_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "SECONDS", 1)
    monkeypatch.setattr(runner, "SLOWDOWN", 4)
    child = ["-c", "import time; time.sleep(600)", str(tmp_path)]
    body = f"subprocess.run([sys.executable, *{child}], start_new_session=True)"
    sleeps = ONE_HOT.replace("    return", f"    import subprocess, sys; {body}\n    return")
    assert marked(tmp_path, {"ada.ipynb": notebook(sleeps, COST)}, ["one_hot", "cost"]) == {
        "ada": [0, 1, 1]
    }
    assert "still running" in (tmp_path / "out/feedback/ada.html").read_text()
    # One that had got away would have lost its parent, so it is known by its command line.
    commands = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
    assert not [command for command in commands if str(tmp_path) in command]


def test_with_no_sandbox_it_stops_and_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CourseError, match="(?s)no sandbox.*WSL.*hub.*--unconfined"):
        marked(tmp_path, {"ada.ipynb": notebook(ONE_HOT)}, ["one_hot"])
    write(tmp_path, {"bwrap": "#!/bin/sh\necho 'bwrap: No permissions' >&2\nexit 1\n"})
    (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(CourseError, match="did not start: bwrap: No permissions"):
        marked(tmp_path, {}, ["one_hot"])
    assert not (tmp_path / "out").exists()
