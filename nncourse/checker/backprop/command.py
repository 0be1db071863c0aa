"""What a learner calls to check the backprop of a network of their own."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from nncourse.checker import runner
from nncourse.checker.backprop import nests
from nncourse.checker.backprop.checking import undecided, verdicts
from nncourse.checker.backprop.survey import NotALoss
from nncourse.checker.commands import is_homework
from nncourse.checker.definition import Args
from nncourse.checker.limited import Tell, best_of
from nncourse.checker.results import describe
from nncourse.checker.showing import screen_for
from nncourse.checker.source import Function, is_stub
from nncourse.checker.verdict import Prose, Verdict

MOST_WEIGHTS, MOST_ARRAYS = 2_000_000, 200
CALL = "check_backprop(gradients, loss, weights, *data)"
TOO_SLOW = (
    "Your functions ran out of time or memory before I had measured the slopes. Try a smaller "
    "network, and a few examples. If that is what this is, look for a loop that never ends."
)
CRASHED = "One of your functions makes Python itself stop, so there is no error to show."


def require_usable(weights: Any) -> None:
    """Raise unless the weights are finite real arrays, and few enough to check."""
    __tracebackhide__ = True
    count = 0
    for i, (path, leaf) in enumerate(nests.leaves(weights)):
        name = f"weights{nests.indexing(path)}"
        is_array = isinstance(leaf, np.ndarray | int | float | np.number)
        if not is_array or np.asarray(leaf).dtype.kind not in "iuf":
            raise TypeError(
                f"{name} is of type {getattr(leaf, 'dtype', type(leaf).__name__)}. The weights "
                "should be a NumPy array of real numbers, or lists, tuples and dicts of them. "
                f"Anything else goes after them: {CALL}."
            )
        if not np.size(leaf) or not np.isfinite(leaf).all():
            raise ValueError(f"{name} is empty, or holds a NaN or an infinity.")
        count += np.size(leaf)
        if count > MOST_WEIGHTS or i >= MOST_ARRAYS:
            raise ValueError(
                f"check_backprop takes up to {MOST_WEIGHTS:,} weights, in up to {MOST_ARRAYS} "
                "arrays. The same code on a smaller network has the same faults, so check that."
            )
    if not count:
        raise ValueError("There are no weights to check: `weights` is empty.")


def check_backprop(gradients: Function, loss: Function, weights: Any, *data: Any) -> Verdict:
    """Test the backprop of any network against its own loss, and find the line that is wrong.

    `loss(weights, *data)` is one number, and `gradients(weights, *data)` is nested like `weights`,
    which is an array, or lists, tuples and dicts of arrays. A few examples are enough.
    """
    __tracebackhide__ = True
    for name, function in [("gradients", gradients), ("loss", loss)]:
        if not callable(function):
            raise TypeError(
                f"`{name}` should be your function itself, without brackets or arguments, and it "
                f"is {describe(function)}. The call is {CALL}."
            )
    require_usable(weights)
    with screen_for(sys._getframe(1)) as screen:
        try:
            return screen.finish(verdict_on(gradients, loss, weights, data, screen.tell))
        except NotALoss as error:
            raise ValueError(error) from None


def verdict_on(
    gradients: Function, loss: Function, weights: Any, data: Args, tell: Tell
) -> Verdict:
    """Judge the gradients in the child process, and give the verdict's first words to `tell`."""
    __tracebackhide__ = True
    if is_stub(gradients) or is_stub(loss):
        return Verdict("not attempted", (), (Prose("Write both functions, and run this again."),))
    found = runner.results(verdicts, gradients, loss, weights, data)
    verdict = best_of(found, tell, if_stopped=unmeasured, if_not_portable=refuse)
    if is_homework():
        return replace(verdict, repair=None)
    if verdict.repair:  # it is no exercise, so there is no hint to wait for
        return replace(verdict, blocks=(*verdict.blocks, Prose(verdict.repair)))
    return verdict


def unmeasured(stop: runner.Stopped) -> Verdict:
    """Return the verdict when the child was stopped before the slopes were known."""
    return undecided(Prose(CRASHED if stop.reason == "crashed" else TOO_SLOW))


def refuse(error: runner.NotPortable) -> NoReturn:
    """Raise the error for an argument that cannot be sent to the child."""
    __tracebackhide__ = True
    raise TypeError(f"The check runs in another process, and cannot copy this: {error}") from None
