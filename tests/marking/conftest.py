import os
import shutil

import pytest
from marking.homework import TEACHERS

from nncourse.course.marking import scripts


@pytest.fixture(autouse=True)
def stock_exercises_only(exercises_put_back):
    """Marking loads a teacher's exercises, which the next test must not have."""


@pytest.fixture(scope="session")
def bubblewrap():
    if not shutil.which("bwrap") and not os.environ.get("NNCOURSE_REQUIRE_BROWSER"):
        pytest.skip("bubblewrap is not installed")


@pytest.fixture
def teachers(tmp_path):
    (path := tmp_path / "my_exercises.py").write_text(TEACHERS)
    return path


@pytest.fixture
def marks_alone(monkeypatch):
    """Skip the search for each faulty line, which comes after the marks are settled."""
    monkeypatch.setattr(scripts, "feedback_on", lambda attempt, *_: attempt.verdict)
