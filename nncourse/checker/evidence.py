"""What can be said about a wrong result without knowing its cause."""

from typing import Any

import numpy as np

from nncourse.checker.definition import Exercise
from nncourse.checker.results import describe, shapes_of
from nncourse.checker.trials import Trial
from nncourse.checker.verdict import Block, Differences, Prose
from nncourse.support.inputs import Array

MOST_DRAWN = 200  # entries
WITH_WEIGHTS = {"layer_sizes", "lam"}


def entrywise(trial: Trial) -> bool:
    """Return whether the exercise maps one array to another of its shape, as a neuron does."""
    given = [getattr(arg, "shape", None) for arg in trial.run.args]
    return not trial.exercise.through and len(given) == 1 and given == shapes_of(trial.want)


def has_bias(exercise: Exercise) -> bool:
    """Return whether the exercise deals in weights with biases. The primer has not met the word."""
    return any("theta" in name or name in WITH_WEIGHTS for name in exercise.parameters)


def call_of(trial: Trial) -> str:
    """Describe a trial's arguments, as in "`X` (13, 5), `lam = 0`"."""

    def show(name: str, value: Any) -> str:
        if isinstance(value, np.ndarray):
            return f"`{name}` of shape {value.shape}"
        if isinstance(value, list) and value and all(isinstance(v, np.ndarray) for v in value):
            return f"`{name}` of shapes {' and '.join(map(str, shapes_of(value)))}"
        return f"a test function `{name}`" if callable(value) else f"`{name} = {value}`"

    if trial.exercise.describe:
        return trial.exercise.describe(*trial.run.args)
    if trial.exercise.through:
        return "one of the tests"
    return ", ".join(map(show, trial.exercise.parameters, trial.run.args)) or "no arguments"


def shape_report(trial: Trial) -> str:
    """Say which shape came back and which was expected, and what the difference suggests."""
    if trial.exercise.by_hand:
        report = f"You give {describe(trial.run.value)}. It should be {describe(trial.expected)}."
        comma = isinstance(trial.run.value, tuple) and not np.ndim(trial.expected)
        return f"{report} Python writes decimals with a point, not a comma." if comma else report
    report = (
        f"Given {call_of(trial)}, you return {describe(trial.run.value)}. "
        f"It should be {describe(trial.expected)}."
    )
    for got, want in zip(shapes_of(trial.got or []), shapes_of(trial.want), strict=False):
        if want and not got and any(isinstance(a, np.ndarray) for a in trial.run.args):
            return f"{report} Functions such as `np.max` and `np.sum` reduce a whole array."
        if got != want and got == want[::-1]:
            return f"{report} Rows and columns have changed places: look for a transpose."
        if got != want and [n for n in got if n != 1] == list(want):
            return f"{report} An axis of length 1 is left over, and would broadcast in later sums."
        if (
            len(got) == len(want)
            and abs(np.subtract(got, want)).sum() == 1
            and has_bias(trial.exercise)
        ):
            return f"{report} One row or column too many or too few often has to do with the bias."
    return report


def place(wrong: Array, biased: bool) -> str:
    """Say which entries are wrong. In a `biased` array, entry or column 0 is the bias."""
    if wrong.all():
        return "every entry differs"
    count = f"{wrong.sum()} of {wrong.size} entries {'differs' if wrong.sum() == 1 else 'differ'}"
    bias = "column 0 (the biases)" if wrong.ndim == 2 else "entry 0 (the bias)"
    if biased and not wrong[..., 1:].any():
        return f"only {bias} differs"
    if biased and not wrong[..., 0].any():
        return f"{bias} is right, but {count}"
    return count


def pattern(got: Array, want: Array) -> str:
    """Say what the wrong entries have in common, if anything."""
    if not np.isfinite(got).all():
        return " There is a NaN or an infinity: look for a division by 0, or a log of 0 or less."
    if got.size > 1 and np.ptp(got) == 0:
        return f" All the wrong entries are {got[0] + 0:.6g}."
    ratios, gaps = got / want, got - want
    if got.size > 1 and np.ptp(want) > 0 and np.allclose(ratios, ratios[0], rtol=1e-4):
        return f" Each wrong entry is {ratios[0]:.4g} times the right one."
    if got.size > 1 and np.allclose(gaps, gaps[0], rtol=1e-4):
        return f" Each wrong entry is off by {gaps[0]:+.4g}."
    telling = got.size == 1 and want[0] % 1  # beside a count, the difference says more
    return f" So the whole is {ratios[0]:.4g} times the right value." if telling else ""


def difference(trial: Trial, label: str, got: Array, want: Array, biased: bool) -> str:
    """Say where one array of a result is wrong, and give its first wrong entry in figures."""
    wrong = trial.exercise.differs(got, want)
    index = tuple(np.argwhere(wrong)[0].tolist())
    figures = f"{got[index] + 0:.6g} where {want[index]:.6g} is expected."  # -0 + 0 is 0
    figures += pattern(got[wrong], want[wrong])
    if wrong.ndim == 0:
        return f"You return {figures}"
    entry = f"entry {list(index)}"
    if entrywise(trial):
        entry = f"{trial.exercise.parameters[0]} = {trial.run.args[0][index]:g}"
    return f"In {label}, {place(wrong, biased)}: {entry} gives {figures}"


def value_report(trial: Trial) -> list[Block]:
    """For a result of the right shape, say which entries are wrong, and draw them if that helps."""
    exercise, sentences, pictures = trial.exercise, [], {}
    biased = bool({"theta", "thetas"} & {*exercise.parameters}) and "lam" in exercise.parameters
    for l, (got, want) in enumerate(zip(trial.got or [], trial.want, strict=True)):
        if (wrong := exercise.differs(got, want)).any():
            kind = "matrix" if want.ndim == 2 else "array"
            label = f"{kind} {l}" if exercise.gives_list else "your result"
            sentences.append(difference(trial, label, got, want, biased))
            pictures[label.capitalize()] = wrong
    blocks: list[Block] = [Prose(" ".join([f"Tested with {call_of(trial)}.", *sentences]))]
    partly_right = not all(wrong.all() for wrong in pictures.values())
    drawable = all(want.ndim in (1, 2) for want in trial.want) and not entrywise(trial)
    if partly_right and drawable and sum(want.size for want in trial.want) <= MOST_DRAWN:
        blocks.append(Differences(pictures))
    return blocks


def report(trial: Trial) -> list[Block]:
    """Say how a result differs from the right one, if there is one to compare it with."""
    if trial.got is None or trial.exercise.judge or trial.exercise.by_hand or trial.values_right:
        return []
    return [Prose(shape_report(trial))] if trial.misshapen else value_report(trial)


def right_so_far(stages: list[list[Trial]], first: Trial) -> str:
    """Say how much is right. `first` is the trial that the verdict explains."""
    exercise, good = first.exercise, []
    if first.values_right:
        return "The values are right."
    if first.got is None or first.misshapen or exercise.judge or exercise.by_hand:
        return ""
    labels = list(exercise.cases)
    stage = next((i for i, trials in enumerate(stages) if first in trials), None)
    if stage is None:
        return "It passes the ordinary tests, but not one with ties, zeros, or unusual sizes."
    if stage:
        good.append(f"It is right {labels[stage - 1]}, but not yet {labels[stage]}.")
    if exercise.gives_list:
        right = [
            not exercise.differs(a, b).any() for a, b in zip(first.got, first.want, strict=True)
        ]
        if right[-1] and exercise.last_part:
            good.append(f"{exercise.last_part} is right {labels[stage]}".rstrip() + ".")
        elif right[0]:
            good.append(f"The first {'matrix' if first.want[0].ndim == 2 else 'array'} is right.")
    return " ".join(good) or "It runs, and its result has the right shape."
