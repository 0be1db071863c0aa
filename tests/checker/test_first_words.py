"""A verdict's first words come before the search, are never taken back, and are replaced."""

import pytest
from checker.watched_kernel import kernel_in
from exercises.answers import define

from nncourse.checker import errors, runner
from nncourse.checker.limited import best_of, grade_within_limits, surely
from nncourse.checker.verdict import Differences, Prose, first_words
from nncourse.exercises import EXERCISES, check

SET_UP = """
import numpy as np
from nncourse.exercises import check, check_backprop, hint
def sigmoid(z):
    return 1 / (1 - np.exp(-z))
def sigmoidGradient(z):
    return np.exp(-z) / (1 + np.exp(-z))
def loss(w):
    return np.sum(w**2)
def gradients(w):
    return 3 * w
def rectified_linear(z):
    while True:
        pass
"""


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with kernel_in(tmp_path_factory.mktemp("kernel")) as kernel:
        assert kernel.run(SET_UP) == []
        yield kernel


@pytest.mark.parametrize(
    "call",
    ["check(sigmoid)", "check(sigmoidGradient)", "check_backprop(gradients, loss, np.ones(3))"],
)
def test_one_output_holds_the_first_words_and_then_the_whole(kernel, call):
    checking, first, whole = kernel.run(f"x = 1\n{call}  # the cell's value")
    assert checking.kind == "display_data" and checking.text.startswith("Checking.")
    assert first.kind == whole.kind == "update_display_data"
    *said, looking = first.text.removeprefix("Not yet. ").splitlines()
    assert said and all(line in whole.text for line in said) and looking not in whole.text
    (unwatched,) = kernel.run(call, watched=False)
    assert (unwatched.kind, unwatched.text) == ("execute_result", whole.text)


@pytest.mark.parametrize(
    ("code", "kinds"),
    [
        ("verdict = check(sigmoid)", []),
        ("check(sigmoid);", []),
        ("check(sigmoid).status", ["execute_result"]),
        ("bool(check(sigmoid))", ["execute_result"]),
        ("check(sigmoid)\nhint(sigmoid)", ["display_data", "display_data"]),
    ],
)
def test_a_verdict_that_is_not_the_cells_value_shows_no_first_words(kernel, code, kinds):
    assert [output.kind for output in kernel.run(code)] == kinds


def test_an_interrupt_leaves_only_its_own_message(kernel):
    outputs = kernel.outputs("check(rectified_linear)")
    assert next(outputs).text.startswith("Checking.")
    kernel.manager.interrupt_kernel()
    left = [(output.kind, output.text) for output in outputs]
    assert left == [("update_display_data", ""), ("error", "KeyboardInterrupt")]


@pytest.mark.parametrize(
    ("body", "start"),
    [
        ("return 1 / (1 + np.exp(z))", "It runs, and"),  # a listed mistake
        ("return 1 / (1 + np.expm1(-z) + 3)", "It runs, and"),  # none that is listed
        ("return 1 / (1 + np.exp(-z).sum())", "Given `z`"),
        ("return 1 / (1 + np.exp(-x))", "Called with"),
        ("z *= -1\n    return 1 / (1 + np.exp(z))", "The values are right."),
        ("return 1 / (TOP + np.exp(-z))\nTOP = 2", "I am looking"),  # its cause may be all we say
    ],
)
def test_first_words_stand_in_the_whole_verdict(body, start):
    answer, heard = define("sigmoid", f"def sigmoid(z):\n    {body}"), []
    whole = grade_within_limits(EXERCISES["sigmoid"], answer, tell=heard.append)
    (words,) = heard
    assert words.message.startswith(f"Not yet. {start}") and whole.status == "failed"
    assert set(words.blocks) <= set(whole.blocks) and "recognise" not in words.message


@pytest.mark.parametrize("error", [runner.Stopped("time", []), ZeroDivisionError("by 0")])
def test_first_words_stand_when_nothing_follows_them(error):
    def job():
        yield first_words(Prose("It runs."))
        raise error

    is_limit = isinstance(error, runner.Stopped)
    verdict = best_of(job() if is_limit else surely(job))
    assert verdict.message.startswith("Not yet. It runs.\n") and not verdict.unfinished
    assert verdict.message.endswith(errors.STOPS["time"].text if is_limit else "by 0")


def test_a_matrix_that_is_right_is_not_drawn():
    solution = EXERCISES["backprop"].solution.replace("def backprop", "def right")
    spoil = "\ndef backprop(*args):\n    D = right(*args)\n    D[0][0, 0] += 1\n    return D"
    blocks = check(define("backprop", solution + spoil)).blocks
    (picture,) = [block for block in blocks if isinstance(block, Differences)]
    assert list(picture.wrong) == ["Matrix 0"] and picture.wrong["Matrix 0"].sum() == 1
