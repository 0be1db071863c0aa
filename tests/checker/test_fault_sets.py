"""Answers that were written without sight of the checker. The benchmark tries all of them."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from checker.scoring import FAULTS, figures, samples

from nncourse.checker.grading import grade
from nncourse.exercises import EXERCISES, check


def test_the_first_line_decides_a_score(tmp_path):
    answer = "def sigmoid(z):\n    e = np.exp(z){}\n    return 1 / (1 + e){}\n"
    labels = [("  # FAULT", ""), ("", "  # FAULT")]
    text = "".join(f"### sigmoid | wrong | a sign\n{answer.format(*label)}" for label in labels)
    (tmp_path / "two.txt").write_text(text)
    verdict = replace(check(np.exp, "sigmoid"), lines=("e = np.exp(z)", "return 1 / (1 + e)"))
    outcomes = [sample.outcome(verdict) for sample in samples(tmp_path)]
    assert outcomes == ["faulty line", "innocent line"]
    assert "The first line is innocent: 1 of 2 (50.0%)" in figures(Counter(outcomes))


@pytest.mark.slow
def test_no_right_answer_fails():
    right = [sample for sample in samples(FAULTS) if sample.right]
    failing = [s.place for s in right if not grade(EXERCISES[s.exercise], s.answer(), locate=False)]
    assert len(right) > 200 and failing == []


@pytest.mark.slow
def test_faults_are_found_and_innocent_lines_are_spared():
    wrong = [sample for sample in samples(FAULTS) if not sample.right][::15]
    counts = Counter(sample.outcome(check(sample.answer(), sample.exercise)) for sample in wrong)
    assert counts["missed"] == 0, counts
    assert counts["faulty line"] + counts["cause named"] >= 0.88 * len(wrong), counts
    assert counts["innocent line"] <= 0.03 * len(wrong), counts
