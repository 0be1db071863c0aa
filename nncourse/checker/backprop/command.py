"""What a learner calls to check the backprop of a network of their own."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from nncourse.checker import runner
from nncourse.checker.backprop import nests
from nncourse.checker.backprop.checking import undecided, verdicts
from nncourse.checker.backprop.survey import NotALoss
from nncourse.checker.commands import is_homework, on_show
from nncourse.checker.results import describe
from nncourse.checker.source import Function, is_stub
from nncourse.checker.verdict import Prose, Verdict

MOST_WEIGHTS, MOST_ARRAYS = 2_000_000, 200
CALL = "check_backprop(gradients, loss, weights, *data)"
TOO_SLOW = (
    "Your functions ran out of time or memory before I had measured the slopes. Try a smaller "
    "network, and a few examples. If that is what this is, look for a loop that never ends."
)


def require_usable(weights: Any) -> None:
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
    if is_stub(gradients) or is_stub(loss):
        return Verdict("not attempted", (), (Prose("Write both functions, and run this again."),))
    verdict = undecided(Prose(TOO_SLOW))
    try:
        for better in runner.results(verdicts, gradients, loss, weights, data):
            verdict = better
    except runner.Stopped:
        pass  # the last verdict before the limit stands
    except runner.NotPortable as error:
        raise TypeError(
            f"The check runs in another process, and cannot copy this: {error}"
        ) from None
    except NotALoss as error:
        raise ValueError(error) from None
    if is_homework():
        verdict = replace(verdict, repair=None)
    elif verdict.repair:  # it is no exercise, so there is no hint to wait for
        verdict = replace(verdict, blocks=(*verdict.blocks, Prose(verdict.repair)))
    return on_show(verdict)
