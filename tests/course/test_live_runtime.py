"""What `handouts --live` does when it cannot fetch. tests/browser/ has the pages themselves."""

import sys

import pytest
from nbformat.v4 import new_markdown_cell

from nncourse.course import cli
from nncourse.course.handouts.live import runtime


@pytest.fixture
def build(tmp_path, write_notebook, monkeypatch):
    (cache := tmp_path / "cache").mkdir()
    monkeypatch.setattr(runtime, "user_cache_path", lambda *names, **options: cache)
    path = write_notebook(tmp_path / "a.ipynb", new_markdown_cell("Words."))
    yield lambda: cli.main(["handouts", "--live", str(path), "--out", str(tmp_path / "out")])
    assert not (tmp_path / "out").exists()
    assert list(cache.iterdir()) == []


def test_without_npm_it_says_what_to_install(build, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match="npm, which is not on PATH. Install Node.js"):
        build()


def test_a_failed_download_is_quoted(build, monkeypatch):
    # Python stands in for an npm that fails: it cannot open a script called `pack`.
    monkeypatch.setattr(runtime, "program", lambda name, to_install: sys.executable)
    with pytest.raises(SystemExit, match="Pyodide could not be fetched.*\n.*can't open file"):
        build()
