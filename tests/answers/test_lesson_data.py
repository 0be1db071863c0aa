import pytest

from nncourse.answers.lesson_data import lesson_data
from nncourse.answers.statements import split_cell


@pytest.mark.parametrize(
    ("source", "is_data"),
    [
        ("X = nc.load_digits()[0]", True),
        ("X = load_digits ()", True),
        ("def fit():\n    return nc.train(a, b)\nX = fit()", True),
        (
            "def train(n):\n    return n\ndef fit():\n    return list(map(train, [1]))\nX = fit()",
            True,
        ),
        ("X = max(1, 2)  # the same as in train(X, y)", False),
        ("X = str('call train(X, y) next')", False),
        ("def small():\n    'Used by one_vs_all(X, y).'\n    return 1e-4\nX = small()", False),
    ],
)
def test_only_a_call_loads_or_trains_and_words_about_one_do_not(source, is_data):
    statements = split_cell(source)
    assert (statements[-1] in lesson_data(statements)) == is_data
