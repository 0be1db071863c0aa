import os
import signal
from contextlib import chdir
from unittest.mock import patch

import nbformat
import pytest
from hypothesis import settings
from nbformat.v4 import new_code_cell, new_notebook

import nncourse as nc
from nncourse.answers.mine import STANDING_IN
from nncourse.checker.commands import CHECKED
from nncourse.exercises import EXERCISES

collect_ignore = ["fixtures"]  # nbval would run the released lessons, as a slow test does
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared(pytestconfig):
    """Files that the project may test with but not ship."""
    if not os.environ.get("NNCOURSE_TEST_FILES"):
        pytest.skip("NNCOURSE_TEST_FILES is not set")
    return pytestconfig.invocation_params.dir / os.environ["NNCOURSE_TEST_FILES"]


@pytest.fixture(autouse=True, scope="session")
def interruptible():
    """Tests that were started as a background job would ignore the interrupts that they send."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="module")
def empty_folder(tmp_path_factory):
    """Every check copies the folder that it runs in, which had better not be the repository."""
    with chdir(tmp_path_factory.mktemp("empty")):
        yield


@pytest.fixture(autouse=True, scope="module")
def only_the_courses_exercises():
    """An exercise that one file of tests adds, or an answer that it checks, is not the next's."""
    yield
    CHECKED.clear()
    STANDING_IN.clear()
    for name in [name for name, exercise in EXERCISES.items() if not exercise.stock]:
        del EXERCISES[name]


@pytest.fixture
def exercises_put_back():
    """After the test, the exercises are those that there were before it."""
    with patch.dict(EXERCISES):
        yield


def read_only(arrays):
    """So that any function that changes its arguments fails."""
    for array in arrays:
        array.flags.writeable = False
    return arrays


@pytest.fixture(scope="session")
def digits():
    return read_only(nc.load_digits())


@pytest.fixture(scope="session")
def test_digits():
    return read_only(nc.load_digits("test"))


@pytest.fixture(scope="session")
def write_notebook():
    def write(path, *cells, **metadata):
        """A string stands for a code cell."""
        cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        nbformat.write(new_notebook(cells=cells, metadata=metadata), path)
        return path

    return write
