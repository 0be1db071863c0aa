"""Kinds of fault that are easily blamed on an innocent line, or put down to a false cause."""

import pytest
from checker.scoring import FAULTS, samples
from exercises.answers import define

from nncourse.exercises import check


def verdict_on(cause):
    """The verdict on the untidy answer with this label, and the lines that are marked faulty."""
    untidy = (sample for path in FAULTS.glob("untidy_*.txt") for sample in samples(path))
    sample = next(sample for sample in untidy if sample.cause == cause)
    return check(sample.answer(), sample.exercise), sample.faulty


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        ("drops the negatives instead of zeroing them", "dropped, or set to 0"),
        ("slope helper overwrites the activations", "the caller's own array"),
        ("every row is the same list", "one and the same row"),
        ("divides by m, copied from the Octave exercise", "one small change"),
        ("comparison not bracketed", "the brackets"),
        ("range not doubled", "one small change"),  # beside a cause, a repair that has no rival
    ],
)
def test_the_faulty_line_is_shown(cause, words):
    verdict, faulty = verdict_on(cause)
    assert verdict.lines and set(verdict.lines) <= faulty, verdict
    assert words in verdict.message


@pytest.mark.parametrize(
    ("cause", "name"),
    [
        ("sign lost after rewriting the error", "sign-flipped"),
        ("tanh applied twice in the slope", "slope-at-wrong-value"),
        ("stops at the slope along a", "slope-along-a"),
        ("punishes every other class", "all-others-punished"),
        ("best score never updated", "best-not-kept"),
        ("updates one entry at a time", "not-simultaneous"),
        ("constant column not shifted", "constant-not-shifted"),
    ],
)
def test_the_cause_is_named_and_no_innocent_line_is_shown(cause, name):
    verdict, faulty = verdict_on(cause)
    assert verdict.mistakes == (name,) and set(verdict.lines) <= faulty, verdict


def test_a_repeated_row_that_is_replaced_and_never_written_into_is_harmless():
    source = """
def one_hot(y, num_classes):
    table = [[0] * num_classes] * len(y)
    for i, label in enumerate(y):
        table[i] = [0] * num_classes
        table[i][label] = 2
    return np.array(table)"""
    verdict = check(define("one_hot", source))
    assert "rows-shared" not in verdict.mistakes
    assert verdict.lines == ("table[i][label] = 2",)


def test_a_penalty_that_is_added_for_each_example_is_told_so():
    verdict, _ = verdict_on("penalty added once for every example")
    assert "not for each example" in verdict.message
