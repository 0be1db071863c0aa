"""Answers that were written without sight of the checker."""

from collections import Counter

import pytest
from checker.scoring import SETS, samples

from nncourse.exercises import check

EARLY = [path for path in SETS if path.stem in ("first", "second", "third", "fourth", "fifth")]
LATER = [path for path in SETS if path not in EARLY]


@pytest.mark.slow
@pytest.mark.parametrize(("paths", "every"), [(EARLY, 1), (LATER, 3)], ids=["early", "later"])
def test_nine_faults_in_ten_are_found_and_no_right_answer_fails(paths, every):
    """The benchmark tries every wrong answer, which takes a quarter of an hour."""
    chosen = (s for p in paths for i, s in enumerate(samples(p)) if s.right or i % every == 0)
    counts = Counter(sample.outcome(check(sample.answer, sample.exercise)) for sample in chosen)
    wrong_answers = counts.total() - counts["passed"]
    assert counts["passed"] and counts["false alarm"] == counts["missed"] == 0, counts
    assert counts["right line"] + counts["cause named"] >= 0.9 * wrong_answers, counts
    assert counts["wrong line"] <= 0.05 * wrong_answers, counts
