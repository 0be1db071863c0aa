"""Diagnosis by name: the fewest known mistakes that reproduce what an answer returned.

The search goes stage by stage: first lam = 0, say, and then lam > 0. A stage may add up to two
mistakes, from those that no earlier stage could have shown. That keeps the pairs to try few.
A theory is a set of mistakes that reproduces every stage so far.

Before all that, it asks whether the numbers are right and only rounded.
"""

from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from nncourse.checker.definition import Args, Exercise
from nncourse.checker.mistakes import Form, Variation
from nncourse.checker.results import Parts, is_rounding, readings, shapes_of
from nncourse.checker.verdict import Finding

Stage = list[tuple[Args, Parts]]  # arguments, and what came back
MOST_THEORIES = 4  # carried to the next stage, where each multiplies the pairs to try
ROUNDED = Finding(
    "rounded",
    "Your numbers are right, but they are rounded, or kept as `float32`. Later lessons measure "
    "tiny changes in them, so return them with all their digits. Round only what you print.",
)
TOO_FEW_DECIMALS = Finding(
    "too-few-decimals",
    "That is right as far as it goes, but it is rounded too soon. Give more decimals.",
)


class Diagnosis(NamedTuple):
    """The causes that were found for an answer's numbers."""

    findings: list[Finding]
    complete: bool  # they account for every value
    misshapen: bool = False  # and the values are laid out wrongly as well


def best_factor(exercise: Exercise, forms: tuple[Form, ...], args: Args, got: Parts) -> float:
    """Return the value for `any_factor` that comes nearest to `got`, or NaN if there is none.

    The result is linear in that factor, so two runs and least squares find it.
    """
    at_0, at_1 = (exercise.result(Variation(forms, factor), args) for factor in (0, 1))
    reading = next(readings(got, at_0), None)
    if not reading or shapes_of(at_0) != shapes_of(at_1):
        return np.nan
    base, unit, target = (np.concatenate(parts, axis=None) for parts in (at_0, at_1, reading))
    return (target - base) @ (unit - base) / np.sum((unit - base) ** 2)


def reproduces(exercise: Exercise, result: Parts, got: Parts) -> bool:
    """Return whether the result of a theory has the answer's numbers, in whatever shape."""
    if not result:
        return False
    if exercise.by_hand and len(got) == len(result) == 1 and is_rounding(got[0], result[0]):
        return True
    return any(exercise.close(reading, result) for reading in readings(got, result))


def fitted(exercise: Exercise, forms: tuple[Form, ...], stage: Stage) -> Variation | None:
    """Return these mistakes as a theory, if they reproduce every case of the stage."""
    free = any(form.free for form in forms)
    theory = Variation(forms, best_factor(exercise, forms, *stage[0]) if free else 1)
    fits = all(reproduces(exercise, exercise.result(theory, args), got) for args, got in stage)
    return theory if fits and np.isfinite(theory.factor) else None


def extend(
    exercise: Exercise, theories: list[Variation], new: list[Form], stage: Stage
) -> list[Variation]:
    """Return the theories that fit this stage with the fewest of the `new` mistakes added."""
    most = 1 if exercise.by_hand else 2  # some pair would match one rounded number by chance
    for count in range(most + 1):
        additions = [forms for forms in combinations(new, count) if can_combine(forms)]
        tried = (
            fitted(exercise, old.forms + more, stage) for old in theories for more in additions
        )
        if found := [theory for theory in tried if theory is not None]:
            return sorted(found, key=complexity)[:MOST_THEORIES]
    return []


def can_combine(forms: tuple[Form, ...]) -> bool:
    """Return whether one answer could have all of these forms."""
    return not any(one.excludes(other) for one, other in combinations(forms, 2))


def complexity(theory: Variation) -> tuple[int, int]:
    """Rank theories of one length: a free factor is a weaker claim, and so is a single layer."""
    return sum(f.free for f in theory.forms), sum(f.layer is not None for f in theory.forms)


def findings_of(theory: Variation) -> list[Finding]:
    """Return what to tell the learner about each mistake of a theory."""
    findings = []
    for form in theory.forms:
        text = form.mistake.explanation
        if form.free:
            text = text.format(factor=theory.factor)
        if form.layer is not None:
            text += f" This concerns only the layer of `thetas[{form.layer}]`."
        findings.append(Finding(form.mistake.name, text))
    return findings


def only_rounded(exercise: Exercise, cases: Stage) -> bool:
    """Return whether some of these results are wrong, and rounding accounts for all that are."""
    results = ((got, exercise.result(Variation(), args)) for args, got in cases)
    wrong = [(got, right) for got, right in results if not exercise.same(got, right)]
    return bool(wrong) and all(
        shapes_of(got) == shapes_of(right)
        and (exercise.close(got, right) or all(map(is_rounding, got, right)))
        for got, right in wrong
    )


def diagnose(exercise: Exercise, stages: list[Stage]) -> Diagnosis:
    """Name the mistakes behind an answer's results, as far through the stages as they explain."""
    if only_rounded(exercise, list(chain(*stages))):
        if exercise.by_hand:
            return Diagnosis([TOO_FEW_DECIMALS], complete=True)
        if exercise.stock:  # a teacher may have asked for rounding, of another kind
            return Diagnosis([ROUNDED], complete=True)
    theories, unseen = [Variation()], exercise.forms  # no stage has shown these yet
    diagnosis = Diagnosis([], complete=False)
    for stage in filter(None, stages):
        finite = any(np.isfinite(part).any() for _, got in stage for part in got)
        if not finite and stage is stages[0]:
            return diagnosis  # NaN would match any mistake that gives NaN
        right = [(args, exercise.result(Variation(), args)) for args, _ in stage]
        seen = [form for form in unseen if any(exercise.shows(form, *case) for case in right)]
        unseen = [form for form in unseen if form not in seen]
        if not (theories := extend(exercise, theories, seen, stage)):
            return diagnosis
        best = theories[0]
        misshapen = any(shapes_of(exercise.result(best, a)) != shapes_of(got) for a, got in stage)
        diagnosis = Diagnosis(findings_of(best), False, misshapen)
    return diagnosis._replace(complete=True)
