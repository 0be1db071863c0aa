"""Each guard is tried on files and a server that the test sets up, with and without the sandbox."""

import os
import shutil
import socket
import subprocess
import sys

import psutil
import pytest
from marking.homework import COST, ONE_HOT, marked, notebook, write

from nncourse.checker import runner
from nncourse.course import CourseError
from nncourse.course.marking import remote, sandbox
from nncourse.exercises import EXERCISES
from nncourse.support.paths import PACKAGE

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
    monkeypatch.setattr(runner, "SLOWDOWN", 2)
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


def bwrap_that(script, folder, monkeypatch):
    write(folder, {"bwrap": f"#!/bin/sh\n{script}\n"})
    (folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("complaint", "advice"),
    [
        ("bwrap: No permissions to create new namespace", "allow user namespaces"),
        ("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "apparmor_parser"),
        ("bwrap: setting up uid map: Permission denied", "apparmor_parser"),
        ("ModuleNotFoundError: No module named encodings", "comes from Python"),
    ],
)
def test_a_sandbox_that_does_not_start_gives_its_cause(tmp_path, monkeypatch, complaint, advice):
    bwrap_that(f"echo '{complaint}' >&2; exit 1", tmp_path / "bin", monkeypatch)
    with pytest.raises(CourseError, match=f"(?s)did not start: {complaint}.*{advice}") as stop:
        marked(tmp_path, {"ada.ipynb": notebook(ONE_HOT)}, ["one_hot"])
    assert "--unconfined" not in str(stop.value) and "install bubblewrap" not in str(stop.value)
    assert not (tmp_path / "out").exists()


def test_it_starts_without_the_options_that_bubblewrap_0_6_lacks(tmp_path, monkeypatch):
    script = f"""case " $* " in
    *" --size "* | *" --disable-userns "*) echo "bwrap: Unknown option" >&2; exit 1;;
    " --help ") exit 0;;
esac
exec {shutil.which("bwrap")} "$@\""""
    bwrap_that(script, tmp_path / "bin", monkeypatch)
    monkeypatch.setattr(runner, "MEMORY", 200 * 2**20)
    fills = "[open(f'/tmp/{i}', 'wb').write(bytes(2**24)) for i in range(16)]"
    fills += "; import time; time.sleep(9)"
    files = {"ada.ipynb": notebook(ONE_HOT), "bob.ipynb": right_if(fills)}
    assert marked(tmp_path, files, ["one_hot"]) == {"ada": [1, 1], "bob": [0, 0]}
    assert "It asks for more than" in (tmp_path / "out/feedback/bob.html").read_text()


def test_it_starts_when_pythons_folder_is_a_link_as_uv_lays_it_out(tmp_path):
    (link := tmp_path / "cpython-3").symlink_to(os.path.realpath(sys.base_prefix))
    python = link / os.path.relpath(sandbox.interpreter(), os.path.realpath(sys.base_prefix))
    code = f"""
import sys
assert sys.base_prefix == {str(link)!r}, sys.base_prefix
sys.path += {[str(PACKAGE.parent), *sandbox.libraries()]}
from nncourse.course.marking.sandbox import Sandbox, confinement
Sandbox(confinement([])).start()"""
    subprocess.run([python, "-S", "-c", code], check=True)


def test_feedback_never_runs_beside_a_teachers_solution(tmp_path, teachers):
    looks = """import gc, linecache
codes = [f.__code__ for f in gc.get_objects() if type(f) is type(lambda: 0)]
word = "sec" + "ret"
found = [code for code in codes if code.co_name == "row_means" and word in code.co_varnames]
found += [name for name in [*linecache.cache] if word + " = A" in str(linecache.getlines(name))]
def row_means(A, k):
    raise ValueError(f"found {len(found)}")
"""
    marked(tmp_path, {"ada.ipynb": notebook(looks)}, ["row_means"], teachers)
    assert "ValueError: found 0" in (tmp_path / "out/feedback/ada.html").read_text()


def test_a_forged_verdict_stays_text():
    markup = "<img src=x>"
    blocks = [{"prose": markup}, {"quote": markup}, {"marked": [1, markup, 0, 3]}]
    blocks.append({"differences": {markup: [[True]]}})
    reply = {"passed": False, "mistakes": [markup, "raises"], "lines": [], "blocks": blocks}
    verdict = remote.verdict_from(reply, EXERCISES["cost"])
    assert "<img" not in verdict._repr_html_() and verdict.mistakes == ("raises",)
