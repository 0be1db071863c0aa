"""A written answer that a student has handed in more than once."""

from nncourse.course.marking.pool import together
from nncourse.course.marking.record import Written


def test_versions_that_differ_are_each_under_their_files_name():
    draft, final = Written("Maybe.", ["a"]), Written("Yes.", ["a", "b"])
    assert together([("lab.ipynb", final), ("copy.ipynb", final)]) == final
    assert together([("draft.ipynb", draft), ("lab.ipynb", final)]) == Written(
        "[In draft.ipynb:]\n\nMaybe.\n\n[In lab.ipynb:]\n\nYes.", ["a", "b"]
    )
