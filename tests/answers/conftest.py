import pytest
from nbformat.v4 import new_code_cell

from nncourse.answers.mine import STANDING_IN
from nncourse.checker.commands import CHECKED


@pytest.fixture(autouse=True)
def new_kernel(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    CHECKED.clear()
    STANDING_IN.clear()
    yield
    CHECKED.clear()
    STANDING_IN.clear()


@pytest.fixture
def save(write_notebook, tmp_path):
    """Saves a copy of a lesson. Cells that call `check` are the exercises' own."""

    def save(name, *sources, lesson=None):
        cells = [
            new_code_cell(source, metadata={"tags": ["exercise"] if "\ncheck(" in source else []})
            for source in ("import numpy as np\nimport nncourse as nc", *sources)
        ]
        stamp = {"nncourse": {"version": "0.3.0", "lesson": lesson}} if lesson else {}
        return write_notebook(tmp_path / f"{name}.ipynb", *cells, **stamp)

    return save
