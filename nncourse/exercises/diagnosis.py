"""Find the fewest mistakes that reproduce what the learner's function returned.

The search goes stage by stage: first lam = 0, say, and then lam > 0. A stage may add up to two
mistakes, from those that no earlier stage could have shown. That keeps the pairs to try few.
"""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from nncourse.exercises.mistakes import MISTAKES
from nncourse.exercises.results import Parts, readings, same, shapes_of
from nncourse.exercises.variation import Computation, Slip, Variation, steps_of
from nncourse.exercises.verdict import Finding

Stage = list[tuple[tuple[Any, ...], Parts]]  # arguments, and what came back
MOST_THEORIES = 4  # carried from one stage to the next


class Diagnosis(NamedTuple):
    findings: list[Finding]
    complete: bool  # they account for every value
    misshapen: bool = False  # and the values are laid out wrongly as well


class Search(NamedTuple):
    computation: Computation
    tolerance: float

    def compute(self, at: Variation, args: tuple[Any, ...]) -> Parts:
        try:
            result = self.computation(at, *args)
        except (ValueError, IndexError):  # not every slip can be made at every size
            return []
        return [np.asarray(r, float) for r in (result if isinstance(result, list) else [result])]

    def shows(self, slip: Slip, stage: Stage, right: list[Parts]) -> bool:
        at = Variation((slip,), factor=2)
        results = (self.compute(at, args) for args, _ in stage)
        return any(r and not same(r, b, 1e-9) for r, b in zip(results, right, strict=True))

    def factor(self, slips: tuple[Slip, ...], args: tuple[Any, ...], got: Parts) -> float:
        """The result is linear in a free factor, so least squares finds it."""
        zero, one = (self.compute(Variation(slips, factor), args) for factor in (0, 1))
        if not zero or not (reading := next(readings(got, zero), None)):
            return np.nan
        base, unit, target = (np.concatenate(parts, axis=None) for parts in (zero, one, reading))
        return (target - base) @ (unit - base) / np.sum((unit - base) ** 2)

    def fit(self, slips: tuple[Slip, ...], stage: Stage) -> Variation | None:
        at = Variation(slips, self.factor(slips, *stage[0]) if any(s.free for s in slips) else 1)
        for args, got in stage:
            result = self.compute(at, args)
            if not result or not any(
                same(r, result, self.tolerance) for r in readings(got, result)
            ):
                return None
        return at

    def extend(self, theories: list[Variation], new: list[Slip], stage: Stage) -> list[Variation]:
        """The theories that fit this stage with the fewest slips added."""
        pairs = [(a, b) for a, b in combinations(new, 2) if not a.excludes(b)]
        for additions in ([()], [(slip,) for slip in new], pairs):
            tried = (self.fit(old.slips + more, stage) for old in theories for more in additions)
            if found := [at for at in tried if at is not None]:
                return sorted(found, key=complexity)[:MOST_THEORIES]
        return []


def complexity(at: Variation) -> tuple[int, int]:
    return sum(s.free for s in at.slips), sum(s.layer is not None for s in at.slips)


def findings_of(at: Variation, args: tuple[Any, ...]) -> list[Finding]:
    findings = []
    for mistake, _, layer in at.slips:
        # Whatever has a penalty takes X second.
        numbers = {"factor": at.factor, "m": len(args[1])} if mistake.step == "factor" else {}
        where = "" if layer is None else f" This concerns only the layer of `thetas[{layer}]`."
        findings.append(Finding(mistake.name, mistake.explanation.format(**numbers) + where))
    return findings


def diagnose(computation: Computation, stages: list[Stage], tolerance: float) -> Diagnosis:
    """The cases of a stage share their sizes and lam wherever a factor has to be fitted."""
    search, theories = Search(computation, tolerance), [Variation()]
    taken = steps_of(computation, stages[0][0][0])
    unseen = [slip for mistake in MISTAKES for slip in mistake.slips(taken)]
    diagnosis = Diagnosis([], complete=False)
    for stage in stages:
        if not any(np.isfinite(part).any() for _, got in stage for part in got):
            return diagnosis  # NaN would match any mistake that gives NaN
        right = [search.compute(Variation(), args) for args, _ in stage]
        seen = [slip for slip in unseen if search.shows(slip, stage, right)]
        unseen = [slip for slip in unseen if slip not in seen]
        if not (theories := search.extend(theories, seen, stage)):
            return diagnosis
        best = theories[0]
        misshapen = any(shapes_of(search.compute(best, a)) != shapes_of(got) for a, got in stage)
        diagnosis = Diagnosis(findings_of(best, stage[0][0]), False, misshapen)
    return diagnosis._replace(complete=True)
