import pytest


@pytest.fixture(scope="session")
def small_widget():
    """Source for `widget()`, which is quick, and fails where a is `fails_at`."""
    return """
from nncourse.plots.picture import Picture
from nncourse.widgets.controls import Control
from nncourse.widgets.live import Live

def widget(fails_at=None):
    def update(run, a, b, c):
        if a == fails_at:
            raise ValueError("no such a")
        return f"<p>{a} {b} {c}</p>"

    return Live(Picture("A blank.", 1, 1), update, {
        "a": Control("First", [1, 2, 3, 4], 2, handout=[1, 2, 4]),
        "b": Control("<Second>", ["x", "y"], "y", "menu"),
        "c": Control("Third", [7, 8], 8, handout=[8]),
    })
"""
