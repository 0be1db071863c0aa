"""`check_backprop`: the learner's network becomes an exercise, whose judge is their own loss."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from nncourse.checker import errors
from nncourse.checker.backprop import nests
from nncourse.checker.backprop.deltas import Deltas
from nncourse.checker.backprop.slopes import TOLERANCE
from nncourse.checker.backprop.survey import CannotTell, LossStops, Survey
from nncourse.checker.backprop.symptoms import symptom
from nncourse.checker.definition import Args, Exercise
from nncourse.checker.locate import locations
from nncourse.checker.locate.clues import Clues, Truth
from nncourse.checker.locate.program import Program
from nncourse.checker.results import Parts
from nncourse.checker.source import Function
from nncourse.checker.trials import Trial, attempt, contained
from nncourse.checker.verdict import Block, Finding, Prose, Verdict, enumerated, failed, first_words


def as_exercise(name: str, survey: Survey) -> Exercise:
    """Make an exercise out of the learner's network, with a case for each place of the survey."""

    def through(answer: Function, k: int) -> Parts:
        result = survey.call(answer, survey.places[k].point.arrays)
        return nests.arrays_like(survey.weights, result)

    def judge(gradients: Parts, k: int) -> list[Finding]:
        place = survey.places[k]
        if wrong := place.wrong(gradients, survey.flat):
            return [Finding(None, f"Array {i} is wrong.") for i in wrong]
        # The two functions may share a helper, and an edit there must not change the network.
        if not np.isclose(survey.loss(place.point.arrays), place.point.value, 1e-12, 0):
            return [Finding(None, "The loss has changed.")] * len(gradients)
        return []

    cases = [(k,) for k in range(len(survey.places))]
    return Exercise(
        name, lambda weights, *data: weights, {"": lambda rng: cases}, through=through, judge=judge
    )


def undecided(*blocks: Block) -> Verdict:
    """Return a verdict that the gradients could not be judged."""
    return Verdict("undecided", (), blocks)


def are(names: list[str]) -> str:
    """Start a sentence about these names, as in "`a` is" or "`a` and `b` are"."""
    return f"{enumerated(names)} {'are' if names[1:] else 'is'}"


def lengths_of(gradients: Function, data: Args) -> dict[int, str]:
    """Return words for the lengths of the data's axes, for a factor that equals one of them."""
    code = getattr(inspect.unwrap(gradients), "__code__", None)
    parameters = code.co_varnames[1 : code.co_argcount] if code else ()
    lengths: dict[int, str] = {}
    for name, value in zip(parameters, data, strict=False):
        for axis, length in enumerate(getattr(value, "shape", ())):
            lengths.setdefault(length, f"`{name}.shape[{axis}]`")
    return lengths


def all_fit(survey: Survey, names: list[str]) -> Verdict:
    """Return the verdict when no array was found wrong: a pass, if all could be measured."""
    if unmeasured := [names[i] for i in sorted(survey.unmeasured)]:
        return undecided(
            Prose(
                f"Your loss is too flat near these weights to test {enumerated(unmeasured)}: the "
                "slopes are lost in rounding. Saturated neurons do that, and so do ReLUs that are "
                "all off. Try small random weights, and inputs of about size 1. If the loss stays "
                "flat, see whether it uses the weights that it is given."
            )
        )
    texts = [f"{are(names)} right, by the slopes of your own loss."]
    if survey.flat:
        flat = enumerated([names[i] for i in sorted(survey.flat)])
        texts.append(f"The right value of {flat} is 0, because your loss ignores those weights.")
    worst = max(survey.clearest(i).precision for i in {*range(len(names))} - survey.flat)
    if worst > 10 * TOLERANCE:
        texts.append(f"Your loss's rounding would hide an error of less than {worst:.1%}.")
    return Verdict("passed", (), tuple(map(Prose, texts)))


def described(
    survey: Survey, results: list[Parts], names: list[str], lengths: dict[int, str]
) -> tuple[list[Finding], list[Block]]:
    """Say which arrays are right, and what can be seen in the others."""
    pairs = list(zip(survey.places, results, strict=True))
    wrong = survey.wrong(results)
    alike: dict[Finding, list[str]] = {}
    for i in wrong:
        seen = [place.sighting(i, result) for place, result in pairs]
        clear = [sighting for sighting in seen if sighting.slopes.clear]
        alike.setdefault(symptom(clear or seen, lengths), []).append(names[i])
    right = [name for i, name in enumerate(names) if i not in survey.unmeasured.union(wrong)]
    texts = [f"{are(right)} right."] if right else []
    for finding, group in alike.items():
        texts.append(f"{'Each of ' if group[1:] else ''}{enumerated(group)} {finding.text}")
    return list(alike), [*map(Prose, texts)]


def only_saturated(gradients: Function, survey: Survey, trials: list[Trial]) -> bool:
    """Return whether the gradients are finite here, and clearly right at small weights."""
    if not all(np.isfinite(part).all() for trial in trials for part in trial.got or []):
        return False
    fresh = survey.fresh
    if not any(fresh.slopes[i].clear for i in survey.wrong([t.got or [] for t in trials])):
        return False
    result = nests.arrays_like(survey.weights, survey.call(gradients, fresh.point.arrays))
    return not fresh.wrong(result, survey.flat)


def findings_and_words(
    gradients: Function, survey: Survey, trials: list[Trial], first: Trial
) -> tuple[list[Finding], list[Block]]:
    """Say what can be seen of wrong gradients without a search: an error, or the wrong arrays."""
    error = first.run.error
    if isinstance(error, nests.Unlike):
        text = f"{error} Return the gradients nested as the weights are, with the same keys."
        return [Finding("wrong-nesting", text)], [Prose(text)]
    if error is not None:
        advice = Finding("raises", errors.advice(error, first.exercise))
        blocks = [Prose("Your gradient function stops here:"), *errors.location(error)]
        return [advice], [*blocks, Prose(advice.text)]
    names, lengths = nests.names(gradients, survey.weights), lengths_of(gradients, survey.data)
    return described(survey, [trial.got or [] for trial in trials], names, lengths)


def clues(survey: Survey, trials: list[Trial], first: Trial) -> Clues:
    """Gather what the loss can tell the search for a line."""
    (k,) = first.run.args
    (ran,) = attempt(first.exercise, survey.function, [(k,)])  # to learn which helpers it calls
    loss = Program(survey.function, ran.run)
    if first.got is None:
        return Clues([], loss, lambda array: Truth.UNKNOWN)
    deltas = Deltas(loss, lambda: survey.loss(survey.places[k].point.arrays))
    return Clues(survey.wrong([trial.got or [] for trial in trials]), loss, deltas.truth_of)


def judged(gradients: Function, survey: Survey) -> Iterator[Verdict]:
    """Yield verdicts on the gradients, given a loss that could be measured."""
    exercise = as_exercise(getattr(gradients, "__name__", "gradients"), survey)
    trials = attempt(exercise, gradients, exercise.draw().stages[""])
    wrong = [trial for trial in trials if not trial.right]
    if not wrong:
        yield all_fit(survey, nests.names(gradients, survey.weights))
        return
    first = min(wrong, key=lambda trial: trial.run.error is None)
    findings, blocks = findings_and_words(gradients, survey, trials, first)
    if first.run.error is None and only_saturated(gradients, survey, trials):
        text = (
            "Your gradients are right at small random weights. Near your own weights they differ "
            "from the slopes of your loss. That happens when large values meet a clip or a small "
            "constant that only one of the two functions has, as in `np.log(p + 1e-8)`."
        )
        yield undecided(Prose(text), *blocks)
        return
    yield first_words(*blocks)
    yield failed(findings, *blocks)
    with suppress(Exception):  # if the search meets code that it cannot edit, the verdict stands
        for location in locations(gradients, first, trials, [], clues(survey, trials, first)):
            shown = (*blocks, *location.blocks)
            located = failed([*findings, *location.findings], *shown)
            yield replace(located, lines=location.lines, repair=location.repair)


def verdicts(gradients: Function, loss: Function, weights: Any, data: Args) -> Iterator[Verdict]:
    """Yield verdicts on the gradients, each fuller than the last. This is a job for the child."""
    with contained(loss), np.errstate(all="ignore"):
        try:
            yield from judged(gradients, Survey(loss, weights, data))
        except CannotTell as reason:
            yield undecided(Prose(reason))
        except LossStops as stop:
            assert stop.__cause__
            yield undecided(Prose("Your loss stops here:"), *errors.location(stop.__cause__))
