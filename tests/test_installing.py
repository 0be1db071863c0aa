"""The files that say what to install agree. .ci/run tries the installs themselves."""

import re
import tomllib
from pathlib import Path

from nncourse.course.folder import VERSION

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def test_copies_are_stamped_with_the_projects_version():
    assert PROJECT["version"] == VERSION


def test_every_dependency_has_a_lower_bound_and_conda_has_the_same():
    assert all(re.fullmatch(r"[\w-]+>=[\d.]+", line) for line in PROJECT["dependencies"])
    conda = re.findall(r"- (\S+>=\S+)", (ROOT / "environment.yml").read_text("utf-8"))
    assert conda
    assert {re.sub("-base|-core", "", line) for line in conda} <= set(PROJECT["dependencies"])


def test_binder_can_read_the_version_of_python():
    (version,) = re.findall(r"- python=([\d.]+)", (ROOT / "environment.yml").read_text("utf-8"))
    assert PROJECT["requires-python"] == f">={version}"
