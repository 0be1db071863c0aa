"""What to say of each value that a learner types.

A value is compared with two spans: what honest work gives from the problem's numbers, and what it
gives from the learner's own earlier values. In the first it is right. In the second alone it
follows, so a slip is charged once. In neither it is wrong, and is compared with the usual slips.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from nncourse.problems.arithmetic import DUST, Slip, Span, Step, Term, steps_in

Status = Literal["blank", "unreadable", "right", "rough", "follows", "wrong"]
NUMBER = re.compile(r"[+-]?([0-9]{1,12}(\.[0-9]{0,30})?|\.[0-9]{1,30})(e[+-]?[0-9]{1,2})?")
AS_PYTHON_WRITES = str.maketrans(",−–E", ".--e")


class Judgement(NamedTuple):
    """How one typed value stands."""

    status: Status
    slips: Sequence[Slip] = ()  # the usual ones that give this wrong value
    after: Sequence[Step] = ()  # the earlier wrong values that it rests on


def read(text: str) -> Decimal | None:
    """Return the number that was typed, with a decimal point or a decimal comma, or else None."""
    plain = re.sub(r"^([+-])\s+", r"\1", text.strip().translate(AS_PYTHON_WRITES))
    return Decimal(plain) if NUMBER.fullmatch(plain) else None


def accepted(formula: Term, known: Mapping[Term, Span], places: int) -> Span:
    """Return the values that pass. Unless the result is exact, its last digit may be one out."""
    span = formula.span(known, places)
    return span.widened(DUST if span.high - span.low < DUST else 10**-places + DUST)


def key_spans(steps: Sequence[Step], places: int) -> dict[Term, Span]:
    """Return what honest work gives for each step, from the problem's own numbers."""
    known: dict[Term, Span] = {}
    for step in steps:
        known[step] = step.formula.span(known, places)
    return known


def slips_that_pass(steps: Sequence[Step], places: int) -> Iterator[Slip]:
    """Yield each slip that could be taken for the right value."""
    known = key_spans(steps, places)
    for step in steps:
        right = accepted(step.formula, known, places)
        for slip in step.slips:
            if right.meets(accepted(slip.formula, known, places)):
                yield slip


def judge(steps: Sequence[Step], places: int, texts: Sequence[str]) -> list[Judgement]:
    """Judge what was typed for each step. Any of them may be left blank."""
    key = key_spans(steps, places)
    own: dict[Term, Span] = {}
    wrong: list[Step] = []
    judgements = []
    for step, text in zip(steps, texts, strict=True):
        own[step] = expected = step.formula.span(own, places)
        if (typed := read(text)) is None:
            judgements.append(Judgement("unreadable" if text.strip() else "blank"))
            continue
        after = [earlier for earlier in wrong if earlier in steps_in(step)]
        judgement = judge_one(step, typed, places, key, own, after)
        judgements.append(judgement)
        value = float(typed)
        if judgement.status == "wrong":
            wrong.append(step)
            # The next step may use more of this value's digits than were typed.
            own[step] = Span(value, value).widened(10**-places / 2 if places else 0)
        else:
            honest = key[step] if judgement.status == "right" and after else expected
            own[step] = Span(min(value, honest.low), max(value, honest.high))
    return judgements


def judge_one(
    step: Step,
    typed: Decimal,
    places: int,
    key: Mapping[Term, Span],
    own: Mapping[Term, Span],
    after: Sequence[Step],
) -> Judgement:
    """Judge one value, by the spans of the `key` and those from the learner's `own` values.

    `after` holds the earlier steps that this one rests on, and that the learner has wrong.
    """

    def gives(formula: Term, known: Mapping[Term, Span], leeway: float = 0) -> bool:
        span = accepted(formula, known, places).widened(leeway)
        return math.isfinite(span.high - span.low) and span.low <= float(typed) <= span.high

    def slips(leeway: float = 0) -> list[Slip]:
        return [slip for slip in step.slips if gives(slip.formula, own, leeway)]

    if gives(step.formula, key):
        return Judgement("right")
    if gives(step.formula, own):
        return Judgement("follows", after=after) if after else Judgement("right")
    decimals = -int(typed.as_tuple().exponent)
    leeway = 10**-decimals / 2 if 0 < decimals < places else 0  # for a value with too few decimals
    if gives(step.formula, own, leeway):
        return Judgement("follows", after=after) if after else Judgement("rough")
    if gives(step.formula, key, leeway):
        return Judgement("rough")
    # With one decimal, a value would often be near some slip by chance.
    return Judgement("wrong", slips() or slips(leeway if decimals > 1 else 0))
