import pytest

from nncourse.checker import grading


@pytest.fixture
def unhurried(monkeypatch):
    """What the search can find should not depend on the machine's speed."""
    monkeypatch.setattr(grading, "SECONDS", 5)
