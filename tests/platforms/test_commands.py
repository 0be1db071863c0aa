"""Each command, as a user types it, in a folder with a space and an accent in its name.

These are for trying a new platform: `.ci/run windows` runs them under Wine.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import nbformat
import psutil
import pytest

from nncourse.exercises import EXERCISES

pytestmark = pytest.mark.slow
RELEASED = Path(__file__).parents[1] / "fixtures" / "lessons_0.2.0"
COMMAND = [sys.executable, "-c", "import sys, nncourse.course.cli as cli; sys.exit(cli.main())"]


@pytest.fixture
def place(tmp_path):
    folder = tmp_path / "mon café"
    folder.mkdir()
    return folder


def run(place, *arguments):
    done = subprocess.run(
        [*COMMAND, *arguments], cwd=place, capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_lab_serves_the_lessons(place):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = place / "lab.log"
    with log.open("w") as file:
        server = psutil.Popen(
            [*COMMAND, "lab", "--no-browser", "--port", str(port)],
            cwd=place,
            env=os.environ | {"JUPYTER_TOKEN": "for-this-test"},
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
        )
    try:
        deadline = time.monotonic() + 300
        while b"is running at" not in log.read_bytes():
            assert server.poll() is None and time.monotonic() < deadline, log.read_bytes()
            time.sleep(0.2)
        address = f"http://127.0.0.1:{port}/api/contents?token=for-this-test"
        listing = json.load(build_opener(ProxyHandler({})).open(address))
        assert "00_start_here.ipynb" in [item["name"] for item in listing["content"]]
    finally:
        for process in [*server.children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):  # on Windows, a launcher ends with its child
                process.kill()


def test_an_answer_counts_before_and_after_an_update(place):
    folder = place / "my-course"
    folder.mkdir()
    lesson = Path(shutil.copy(RELEASED / "01_neuron_models.ipynb", folder))
    notebook = nbformat.read(lesson, 4)
    (cell,) = [cell for cell in notebook.cells if cell.source.startswith("def sigmoid(z)")]
    answer = EXERCISES["sigmoid"].solution.replace("\n", "\n    # σ, à la main\n", 1)
    cell.source = f"{answer}\ncheck(sigmoid)"
    nbformat.write(notebook, lesson)
    assert "1 of " in run(place, "progress")
    assert "Updated" in run(place, "update")
    assert "σ, à la main" in lesson.read_text("utf-8")
    assert "1 of " in run(place, "progress")


def test_homework_is_set_and_a_handout_is_built(place):
    run(place, "copy", "mine")
    run(place, "assign", "mine/05_*.ipynb", "--out", "semaine 5")
    assert (place / "semaine 5" / "assignment.npz").is_file()
    run(place, "handouts", "mine/01_*.ipynb")
    page = (place / "handouts" / "01_neuron_models.html").read_text("utf-8")
    assert "<math" in page
