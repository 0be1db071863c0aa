"""What stands in for a worked solution when the answer is backprop for the learner's own loss."""

import ast
from collections.abc import Callable, Collection
from enum import Enum, auto
from typing import NamedTuple

from nncourse.checker.locate.program import Program
from nncourse.checker.locate.syntax import names_in
from nncourse.checker.locate.trace import Event, Trace, ancestors
from nncourse.support.inputs import Array


class Truth(Enum):
    """How an array of the answer's compares with the loss."""

    DELTA = auto()  # it is the slope of the loss along one of the loss's own arrays
    FORWARD = auto()  # it is one of those arrays
    UNMATCHED = auto()  # it is neither, though some have its size
    UNKNOWN = auto()


class Clues(NamedTuple):
    """What the learner's loss can tell about their gradients."""

    wrong: Collection[int]  # the indices of the result's wrong arrays
    loss: Program
    truth_of: Callable[[Array], Truth]

    def constants(self) -> dict[str, float]:
        """Return the settings that the loss reads from outside, such as a stride."""
        read = {
            name: part.function.__globals__.get(name)
            for part in self.loss.parts
            for name in sorted(names_in(part.tree))
        }
        return {name: value for name, value in read.items() if isinstance(value, int | float)}


class WrongStep(NamedTuple):
    """The first step that takes a true delta and gives something else."""

    event: Event
    alone: bool  # all else that it reads is known to be right, so the fault is its own


def truths_of(event: Event, clues: Clues) -> set[Truth]:
    """Return what is known of the arrays that an event made, and not of others in their dict."""
    shares_a_container = event.writes and len(event.arrays) > 1
    arrays = [event.result] if shares_a_container else [event.result, *event.arrays]
    return {clues.truth_of(array) for array in arrays if getattr(array, "size", 0) > 1}


def first_wrong_step(
    trace: Trace, clues: Clues, suspects: Collection[ast.stmt]
) -> WrongStep | None:
    """Return the first of the suspects' steps that is given a true delta, and gives none."""
    truths = {event: truths_of(event, clues) for event in trace.events}
    deltas = {event for event in truths if Truth.DELTA in truths[event]}
    # What led to a true delta is right. That does not hold for the others in a tuple or a dict.
    sound = deltas | ancestors(event for event in deltas if len(event.arrays) <= 1)
    sound |= {event for event in truths if Truth.FORWARD in truths[event]}

    def is_sound(event: Event) -> bool:
        """Return whether an event is known to be right, is a loop's head, or starts a total."""
        zeros = bool(event.arrays) and not any(array.any() for array in event.arrays)
        return event in sound or zeros or isinstance(event.statement, ast.For)

    for event in trace.events:
        unexplained = Truth.UNMATCHED in truths[event] and event not in sound
        if unexplained and event.statement in suspects and deltas.intersection(event.parents):
            alone = all(map(is_sound, event.parents)) and not is_one_of_two(event, trace)
            return WrongStep(event, alone and event is not trace.events[-1])
    return None


def is_one_of_two(event: Event, trace: Trace) -> bool:
    """Return whether a variable is built up over two lines, so that either could lack a path."""
    readers = [later for later in trace.events if event in later.parents]
    sums = [e for e in [*event.parents, *readers] if any(array.any() for array in e.arrays)]
    others = (other for other in sums if other.statement is not event.statement)
    return bool(event.names) and any(other.names == event.names for other in others)
