"""Diagnosis by name: the fewest known mistakes that reproduce what an answer returned.

The search goes stage by stage: first lam = 0, say, and then lam > 0. A stage may add up to two
mistakes, from those that no earlier stage could have shown. That keeps the pairs to try few.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from nncourse.checker.definition import Args, Exercise
from nncourse.checker.mistakes import Form, Variation
from nncourse.checker.results import Parts, readings, same, shapes_of
from nncourse.checker.verdict import Finding

Stage = list[tuple[Args, Parts]]  # arguments, and what came back
MOST_THEORIES = 4  # carried from one stage to the next


class Diagnosis(NamedTuple):
    findings: list[Finding]
    complete: bool  # they account for every value
    misshapen: bool = False  # and the values are laid out wrongly as well


def best_factor(exercise: Exercise, forms: tuple[Form, ...], args: Args, got: Parts) -> float:
    """The result is linear in a free factor, so least squares finds it."""
    zero, one = (exercise.result(Variation(forms, factor), args) for factor in (0, 1))
    if not zero or not (reading := next(readings(got, zero), None)):
        return np.nan
    base, unit, target = (np.concatenate(parts, axis=None) for parts in (zero, one, reading))
    return (target - base) @ (unit - base) / np.sum((unit - base) ** 2)


def fitted(exercise: Exercise, forms: tuple[Form, ...], stage: Stage) -> Variation | None:
    free = any(form.free for form in forms)
    theory = Variation(forms, best_factor(exercise, forms, *stage[0]) if free else 1)
    for args, got in stage:
        result = exercise.result(theory, args)
        if not (result and any(same(r, result, exercise.tolerance) for r in readings(got, result))):
            return None
    return theory


def extend(
    exercise: Exercise, theories: list[Variation], new: list[Form], stage: Stage
) -> list[Variation]:
    """The theories that fit this stage with the fewest mistakes added."""
    pairs = [(a, b) for a, b in combinations(new, 2) if not a.excludes(b)]
    for additions in ([()], [(form,) for form in new], pairs):
        tried = (
            fitted(exercise, old.forms + more, stage) for old in theories for more in additions
        )
        if found := [theory for theory in tried if theory is not None]:
            return sorted(found, key=complexity)[:MOST_THEORIES]
    return []


def complexity(theory: Variation) -> tuple[int, int]:
    return sum(f.free for f in theory.forms), sum(f.layer is not None for f in theory.forms)


def findings_of(theory: Variation) -> list[Finding]:
    findings = []
    for form in theory.forms:
        text = form.mistake.explanation
        if form.free:
            text = text.format(factor=theory.factor)
        if form.layer is not None:
            text += f" This concerns only the layer of `thetas[{form.layer}]`."
        findings.append(Finding(form.mistake.name, text))
    return findings


def diagnose(exercise: Exercise, stages: list[Stage]) -> Diagnosis:
    theories, unseen = [Variation()], exercise.forms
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
