"""Formulas that can be written in symbols or in numbers, and worked out as a person would.

A person may round after any operation, or may not. So a formula has one exact value, and a span
of values that honest work can give. The span of an operation runs from the least to the greatest
of its results on the ends of its operands' spans, rounded or not.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import product
from typing import NamedTuple

from nncourse.plots.notation import number

DUST = 1e-9  # more than floating point adds to a sum of short decimals
SUM, PRODUCT, SINGLE = range(3)  # how tightly a term holds together, which decides its brackets


class Span(NamedTuple):
    """The values from `low` to `high`, both included."""

    low: float
    high: float

    def widened(self, by: float) -> Span:
        """Return this span with so much more at each end."""
        return Span(self.low - by, self.high + by)

    def meets(self, other: Span) -> bool:
        """Return whether two spans have a value in common."""
        return self.low <= other.high and other.low <= self.high


class Term:
    """A number, or a formula. Terms combine with +, -, * and /."""

    value: float  # exact

    def span(self, known: Mapping[Term, Span], places: int) -> Span:
        """Return what honest work to so many decimals can give, from the `known` steps."""
        raise NotImplementedError

    def written(self, places: int | None = None, at_least: int = SUM) -> str:
        """Return the term as HTML: in symbols, or in numbers if `places` is given.

        It is put in brackets unless it holds together as tightly as `at_least`.
        """
        raise NotImplementedError

    def __add__(self, other: Term) -> Term:
        return Operation("{} + {}", operator.add, [(self, SUM), (other, PRODUCT)], SUM)

    def __sub__(self, other: Term) -> Term:
        return Operation("{} − {}", operator.sub, [(self, SUM), (other, PRODUCT)], SUM)

    def __mul__(self, other: Term) -> Term:
        # Symbols stand side by side, but names of several words would run together.
        in_words = any(isinstance(term, Given) and " " in term.name for term in (self, other))
        template = "{} × {}" if in_words else "{}{times}{}"
        return Operation(template, operator.mul, [(self, PRODUCT), (other, PRODUCT)], PRODUCT)

    def __truediv__(self, other: Term) -> Term:
        return Operation("{} / {}", operator.truediv, [(self, PRODUCT), (other, SINGLE)], PRODUCT)

    def __neg__(self) -> Term:
        return Operation("−{}", operator.neg, [(self, PRODUCT)], SUM)

    def squared(self) -> Term:
        return Operation("{}²", lambda value: value * value, [(self, SINGLE)], SINGLE)


class Given(Term):
    """A number that the problem states. One with no name is a constant of the formula."""

    def __init__(self, value: float, name: str = "") -> None:
        self.value, self.name = float(value), name

    def span(self, known: Mapping[Term, Span], places: int) -> Span:
        return Span(self.value, self.value)

    def written(self, places: int | None = None, at_least: int = SUM) -> str:
        if places is None and self.name:
            return self.name
        text = number(self.value, places or 3)
        return f"({text})" if text.startswith("−") and at_least > SUM else text


class Operation(Term):
    """A function of terms. Each comes with how tightly it must hold to go without brackets."""

    def __init__(
        self,
        template: str,
        function: Callable[..., float],
        operands: Sequence[tuple[Term, int]],
        tightness: int,
    ) -> None:
        self.template, self.function = template, function
        self.operands, self.tightness = operands, tightness
        self.value = function(*(term.value for term, _ in operands))

    def span(self, known: Mapping[Term, Span], places: int) -> Span:
        ends = product(*(term.span(known, places) for term, _ in self.operands))
        results = [self.function(*values) for values in ends]
        low, high = min(results), max(results)
        # The nudge lets a result that ends in 5 be rounded either way.
        return Span(min(low, round(low - DUST, places)), max(high, round(high + DUST, places)))

    def written(self, places: int | None = None, at_least: int = SUM) -> str:
        parts = [term.written(places, tightness) for term, tightness in self.operands]
        text = self.template.format(*parts, times=" " if places is None else " × ")
        return f"({text})" if self.tightness < at_least else text


class Shorthand(Term):
    """A formula that is written short, as g(z) is, but takes several operations to work out."""

    def __init__(self, short: Term, in_full: Term) -> None:
        self.short, self.in_full, self.value = short, in_full, short.value

    def span(self, known: Mapping[Term, Span], places: int) -> Span:
        return self.in_full.span(known, places)

    def written(self, places: int | None = None, at_least: int = SUM) -> str:
        return self.short.written(places, at_least)


class Slip(NamedTuple):
    """A wrong formula for a step. Its name is the one that `check` has for the same mistake."""

    name: str
    explanation: str
    formula: Term


class Step(Given):
    """A named result. Later formulas use it as they use a given number."""

    def __init__(self, name: str, formula: Term, *slips: Slip) -> None:
        super().__init__(formula.value, name)
        self.formula, self.slips = formula, slips

    def span(self, known: Mapping[Term, Span], places: int) -> Span:
        return known[self] if self in known else self.formula.span(known, places)

    def worked(self, places: int = 3) -> str:
        """Return one line of HTML: the name, the formula, its numbers, and the result in bold."""
        result = number(self.value, places)
        forms = dict.fromkeys([self.formula.written(), self.formula.written(places)])
        return " = ".join([self.name, *(f for f in forms if f != result), f"<b>{result}</b>"])


def applied(name: str, function: Callable[[float], float], term: Term) -> Term:
    """Return a term such as log(h)."""
    return Operation(name + "({})", lambda value: float(function(value)), [(term, SUM)], SINGLE)


def total(terms: Iterable[Term]) -> Term:
    """Return the formula for the sum of some terms."""
    return reduce(operator.add, terms)


def dot(left: Iterable[Term], right: Iterable[Term]) -> Term:
    """Return the formula for the dot product of two rows of terms."""
    return total(a * b for a, b in zip(left, right, strict=True))


def steps_in(term: Term) -> set[Step]:
    """Return every step that a term rests on, however far back, with itself if it is one."""
    if isinstance(term, Step):
        return {term} | steps_in(term.formula)
    if isinstance(term, Shorthand):
        return steps_in(term.short)
    operands = term.operands if isinstance(term, Operation) else []
    return {step for operand, _ in operands for step in steps_in(operand)}
