"""The recipes of docs/teaching.md, in a real nbgrader and a real JupyterHub on loopback."""

import csv
import json
import os
import re
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import nbformat
import pytest
from browser import chromium, jupyterlab
from marking.homework import COST, IMPORTS
from nbformat.v4 import new_code_cell

from nncourse.course.folder import copy_lessons
from nncourse.exercises import EXERCISES

pytestmark = pytest.mark.slow


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not on PATH: {missing}")


def at_home(folder):
    """The school's own environment comes first, and nothing is written outside `folder`."""
    programs = Path(shutil.which("jupyterhub") or shutil.which("nbgrader")).parent
    return os.environ | {"HOME": str(folder), "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}


@needs("nbgrader")
def test_check_is_a_test_in_nbgrader(tmp_path, write_notebook):
    def nbgrader(*arguments):
        subprocess.run(["nbgrader", *arguments], cwd=tmp_path, env=at_home(tmp_path), check=True)

    def cell(source, name, **role):
        about = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return new_code_cell(source, metadata={"nbgrader": about | role | {"grade_id": name}})

    heading, body = COST.split("\n", 1)
    (tmp_path / "source/week").mkdir(parents=True)
    write_notebook(
        tmp_path / "source/week/work.ipynb",
        IMPORTS,
        cell(f"{heading}\n    ### BEGIN SOLUTION\n{body}    ### END SOLUTION", "a", solution=True),
        cell(
            "verdict = check(cost)\nassert verdict, verdict", "b", grade=True, locked=True, points=2
        ),
        kernelspec={"name": "python3", "display_name": "Python 3", "language": "python"},
    )
    nbgrader("generate_assignment", "week")
    released = nbformat.read(tmp_path / "release/week/work.ipynb", 4)
    answers = {"idle": released.cells[1].source, "ada": COST, "bob": COST.replace("[:, 1:]", "")}
    for student, answer in answers.items():
        released.cells[1].source = answer
        (folder := tmp_path / f"submitted/{student}/week").mkdir(parents=True)
        nbformat.write(released, folder / "work.ipynb")
    nbgrader("autograde", "week")
    nbgrader("export")
    with (tmp_path / "grades.csv").open() as file:
        scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {"ada": 2, "bob": 0, "idle": 0}
    graded = nbformat.read(tmp_path / "autograded/bob/week/work.ipynb", 4)
    assert "bias" in graded.cells[2].outputs[-1].evalue


@contextmanager
def hub(folder):
    with ExitStack() as probes:
        servers = [probes.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in "123"]
        public, inner, proxy = (f"http://127.0.0.1:{s.getsockname()[1]}" for s in servers)
    settings = {
        "JupyterHub": {
            "bind_url": public,
            "hub_bind_url": inner,
            "authenticator_class": "dummy",
            "spawner_class": "simple",
        },
        "ConfigurableHTTPProxy": {"api_url": proxy},
        "Authenticator": {"allowed_users": ["ada", "bob"]},
        "SimpleLocalProcessSpawner": {"home_dir_template": f"{folder}/{{username}}"},
        "Spawner": {
            "notebook_dir": "~/my-course",
            "default_url": "/lab",
            "args": [
                "--allow-root",
                "--LabApp.expose_app_in_browser=True",
                "--LabApp.extension_manager=readonly",  # the usual one asks PyPI
            ],
            "env_keep": ["PATH", "PYTHONPATH"],
            "http_timeout": 120,
        },
    }
    (folder / "hub.json").write_text(json.dumps(settings))
    with (log := folder / "hub.log").open("w") as file:
        command = ["jupyterhub", "-f", "hub.json"]
        process = subprocess.Popen(
            command, cwd=folder, env=at_home(folder), stderr=file, stdout=file
        )
    try:
        started = "JupyterHub is now running"
        jupyterlab.wait_until(
            lambda: process.poll() or started in log.read_text(), "the hub started"
        )
        assert process.poll() is None, log.read_text()
        yield public
    finally:
        process.terminate()
        process.wait()


@needs("jupyterhub", "configurable-http-proxy")
def test_two_users_of_a_hub_each_have_widgets_and_their_own_answers(tmp_path, write_notebook):
    answers = {"ada": EXERCISES["cost"].solution, "bob": COST.replace("[:, 1:]", "")}
    for user, answer in answers.items():
        copy_lessons(course := tmp_path / user / "my-course")
        write_notebook(course / "mine.ipynb", IMPORTS, answer)
        for name, values in jupyterlab.SETTINGS.items():
            path = tmp_path / user / f".jupyter/lab/user-settings/@jupyterlab/{name}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".jupyterlab-settings").write_text(json.dumps(values))
    with hub(tmp_path) as address, chromium.launch() as browser, ExitStack() as pages:
        for user in answers:  # the first stays logged in while the second works
            page = pages.enter_context(chromium.new_page(browser))
            page.goto(f"{address}/hub/user-redirect/lab/tree/01_neuron_models.ipynb")
            page.fill("[name=username]", user)
            page.fill("[name=password]", "any")
            page.keyboard.press("Enter")
            page.wait_for_url(re.compile(f"/user/{user}/lab"))
            notebook = jupyterlab.Notebook(page)
            notebook.wait_for_kernel()
            notebook.run_all()
            widget = next(widget for widget in notebook.widgets() if widget.sliders.count())
            with widget.changing("a slider"):
                widget.drag(widget.sliders.first, 60)
            mine = "__import__('nncourse.exercises').exercises.my_answers()"
            assert notebook.evaluate(f"{mine}.owns('cost')") == str(user == "ada")
            assert notebook.evaluate(f"callable({mine}.cost)") == "True"
