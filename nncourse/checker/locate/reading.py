"""Read a trace beside the right values: which of its values are right, and where it goes astray.

A value that the worked solution lacks may only be a step on another road. So it counts as astray
only if it leads to the wrong outcome, and nothing that was worked out from it is right again.
"""

import ast
from functools import cached_property

import numpy as np

from nncourse.checker.locate.syntax import computes, names_in, right_side
from nncourse.checker.locate.trace import Event, Trace, ancestors
from nncourse.checker.locate.values import RightValues, among, numbers_in
from nncourse.support.inputs import Array

# Broadcasting by accident repeats right numbers at least twice over. Honest ties are far fewer.
MOST_REPEATS = 1.4


class Reading:
    """A reading tells which values of a trace are right.

    `right` is None where many results are right, so that the solution's values prove nothing.
    """

    def __init__(self, trace: Trace, right: RightValues | None) -> None:
        self.trace, self.right = trace, right
        self.computing = {statement for statement in trace.runs if computes(statement)}
        self.numbers: dict[Event, Array] = {}  # of each event that made any telling ones
        self.exact: dict[Event, bool] = {}  # whether the solution has exactly those numbers
        self.matched: dict[Event, bool] = {}  # whether it has them in some usual form
        for event in trace.events if right else []:
            is_setting = not event.parents and event.statement not in self.computing
            if not (is_setting or event.part.familiar):  # neither is wrong until it is used
                self.compare(event)

    def compare(self, event: Event) -> None:
        """Note whether the numbers that an event made are right."""
        assert self.right
        numbers = numbers_in(event.arrays)
        if numbers.size:
            exact = np.isfinite(numbers).all() and self.right.has_exactly(event.arrays)
            self.numbers[event], self.exact[event] = numbers, bool(exact)
            self.matched[event] = bool(exact) or self.is_usual(numbers)

    def is_usual(self, numbers: Array) -> bool:
        """Return whether these are all right numbers, and were not repeated by broadcasting."""
        if not (self.right and self.right.has(numbers)):
            return False
        different = len(np.unique(numbers))
        return different == 1 or numbers.size < MOST_REPEATS * different

    @cached_property
    def made(self) -> Array:
        """The magnitudes of the different right numbers that the answer made, sorted."""
        made = [self.numbers[event] for event, matched in self.matched.items() if matched]
        return np.unique(abs(np.concatenate([np.empty(0), *made])))

    def is_news(self, numbers: Array) -> bool:
        """Return whether these are right numbers, which no statement has made so far."""
        if not (numbers.size and self.is_usual(numbers)):
            return False
        return not among(abs(numbers), self.made).all()

    def wrong_events(self, is_right: dict[Event, bool]) -> list[Event]:
        """Return the events that are not right, lead to the outcome, and lead to nothing right."""
        # Fetching a right part out of a list does not show that the rest is right. Nor does a loop
        # over zip(thetas, deltas), which may give a right theta beside a wrong delta.
        good = [e for e in is_right if is_right[e] and e.statement in self.computing]
        suspects = self.trace.feeding - ancestors(good, through_loops=False)
        return [event for event in is_right if not is_right[event] and event in suspects]

    @cached_property
    def astray(self) -> list[Event]:
        """The events whose values are in no usual form, and lead to nothing right."""
        return self.wrong_events(self.matched)

    @cached_property
    def unusual(self) -> list[Event]:
        """The events that are not exactly right.

        This is a weaker sign than `astray`: their values may be right ones, scaled or negated.
        """
        return self.wrong_events(self.exact)

    @property
    def stops_short(self) -> list[Event]:
        """The last event, if no value is wrong: the result is then an earlier step's value."""
        return self.trace.events[-1:] if self.exact and not self.unusual else []

    @cached_property
    def right_statements(self) -> set[ast.stmt]:
        """The statements that made telling numbers, and only exactly right ones."""
        doubtful = {event.statement for event, exact in self.exact.items() if not exact}
        return {event.statement for event in self.exact} - doubtful

    def is_sound(self, event: Event) -> bool:
        """Return whether an event is exactly right, or only fetches something that is."""
        if event in self.exact:
            return self.exact[event]
        value = right_side(event.statement)
        if event.writes or value is None:
            return False
        calls = {ast.unparse(n.func) for n in ast.walk(value) if isinstance(n, ast.Call)}
        sums = any(isinstance(n, ast.BinOp | ast.Compare | ast.Slice) for n in ast.walk(value))
        only_reads = bool(names_in(value)) and not sums and calls <= {"len"}
        return only_reads and all(map(self.is_sound, event.parents))

    def right_before(self, statement: ast.stmt | None) -> list[str]:
        """Return the answer's own arrays that are exactly right when a statement first runs."""
        is_right: dict[str, bool] = {}
        for event in self.trace.events:
            if event.statement is statement:
                break
            if event.caller is None and not event.lasting:
                is_new = isinstance(event.statement, ast.Assign)
                right = is_new and event.statement in self.computing & self.right_statements
                for name in event.names:
                    is_right.pop(name, None)  # so that the latest come last
                    is_right[name] = right and np.size(self.numbers.get(event, [])) > 1
        return [name for name, right in is_right.items() if right]
