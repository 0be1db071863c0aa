"""Answers that were written without sight of the checker."""

from collections import Counter

import pytest
from checker.scoring import SETS, samples

from nncourse.exercises import check


@pytest.mark.slow
def test_nine_faults_in_ten_are_found_and_no_right_answer_fails():
    counts = Counter(s.outcome(check(s.answer, s.exercise)) for path in SETS for s in samples(path))
    wrong_answers = counts.total() - counts["passed"]
    assert counts["passed"] and counts["false alarm"] == counts["missed"] == 0, counts
    assert counts["right line"] + counts["cause named"] >= 0.9 * wrong_answers, counts
    assert counts["wrong line"] <= 0.05 * wrong_answers, counts
