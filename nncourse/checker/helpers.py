"""An answer's helpers that are answers to other exercises, and so have checks of their own."""

import inspect
from itertools import chain

from nncourse.checker.definition import EXERCISES, Exercise
from nncourse.checker.source import Function, is_own, namespace, unwrapped
from nncourse.checker.trials import Trial, attempt
from nncourse.checker.verdict import Finding


def exercise_of(name: str, helper: Function) -> Exercise | None:
    """Return the exercise that a helper answers. One with other arguments only shares the name."""
    exercise = EXERCISES.get(name)
    if exercise and len(inspect.signature(helper).parameters) == len(exercise.parameters):
        return exercise
    return None


def ordinary_trials(exercise: Exercise, helper: Function) -> list[Trial]:
    """Try a helper on its exercise's cases, without the edge cases."""
    return attempt(exercise, helper, list(chain(*exercise.draw().stages.values())))


def passes_its_check(helper: Function) -> bool:
    """Return whether the helper answers an exercise, and is right on its ordinary cases."""
    exercise = exercise_of(helper.__name__, helper)
    return exercise is not None and all(t.right for t in ordinary_trials(exercise, helper))


def mended_by(other: Exercise, answer: Function, trial: Trial) -> bool:
    """Return whether the answer is right with the course's helper in place of the learner's.

    If not, the learner's may only share the exercise's name, and have another job.
    """
    names = getattr(unwrapped(answer), "__globals__", {})
    if (helper := names.get(other.name)) is None:
        return False
    names[other.name] = other.worked
    try:
        return attempt(trial.exercise, answer, [trial.run.args])[0].right
    finally:
        names[other.name] = helper


def failing_helpers(answer: Function, trial: Trial) -> list[Finding]:
    """Return a finding for each answer to another exercise that this one calls, and that fails."""
    findings, itself = [], getattr(answer, "__code__", None)
    for name, helper in namespace(answer).items():
        if name not in EXERCISES or name == trial.exercise.name:
            continue
        code = getattr(unwrapped(helper), "__code__", None)
        if code is itself or code not in trial.run.reached or not is_own(code.co_filename):
            continue
        if (other := exercise_of(name, helper)) is None:
            continue
        trials = ordinary_trials(other, helper)
        if all(t.right for t in trials):
            continue
        error = trials[0].run.error
        unwritten = isinstance(error, NotImplementedError) if error else trials[0].run.value is None
        if unwritten or mended_by(other, answer, trial):
            text = (
                f"It calls your `{name}`, from lesson {other.lesson}, which does not pass yet. "
                f"Start with `check({name})`: this one may be right already."
            )
            findings.append(Finding("uses-failing-exercise", text))
    return findings
