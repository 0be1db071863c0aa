from pathlib import Path

import pytest

from nncourse.course import cli
from nncourse.course.handouts import building


@pytest.fixture
def built(monkeypatch, tmp_path):
    paths = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(building, "build", lambda given, *options: paths.extend(given))
    Path("week [1]").mkdir()
    for name in ["b.ipynb", "a.ipynb", "a.txt"]:
        Path("week [1]", name).touch()
    return paths


def test_a_star_is_expanded_where_the_shell_leaves_it(built):
    cli.main(["handouts", "week [1]/*.ipynb", "plain.ipynb"])
    assert built == [Path("week [1]/a.ipynb"), Path("week [1]/b.ipynb"), Path("plain.ipynb")]


def test_a_pattern_that_matches_nothing_does_not_mean_all_the_lessons(built):
    with pytest.raises(SystemExit, match=r"No file matches \*.ipynb"):
        cli.main(["handouts", "*.ipynb"])


@pytest.mark.parametrize("command", ["assign", "handouts"])
def test_a_missing_notebook_is_named_in_plain_words(command):
    with pytest.raises(SystemExit, match=r"^nncourse: .*nope.ipynb: No such file or directory$"):
        cli.main([command, "nope.ipynb", "--out", command])


def test_copy_says_why_it_adds_nothing_to_homework(tmp_path, capsys):
    (tmp_path / "assignment.npz").touch()
    cli.main(["copy", str(tmp_path)])
    assert "is homework, so no lessons" in capsys.readouterr().out
    assert not list(tmp_path.glob("*.ipynb"))
