"""The causes that have names. Each is looked for before a symptom, such as a wrong shape."""

from itertools import chain

import numpy as np

from nncourse.checker import errors, evidence
from nncourse.checker.definition import Exercise, drawn
from nncourse.checker.diagnosis import Diagnosis, diagnose
from nncourse.checker.results import describe, readings, shapes_of
from nncourse.checker.source import Function, is_own, namespace, unwrapped
from nncourse.checker.trials import Trial, attempt
from nncourse.checker.verdict import Finding

Stages = list[list[Trial]]
SCALAR_ONLY = Finding(
    "scalar-only",
    "This code handles one number at a time, and it is given a whole array. `if`, `max`, `float` "
    "and the `math` module all want a single number; NumPy's own functions work on every entry.",
)
HARD_CODED = Finding(
    "hard-coded-size",
    "It works only for the digits' sizes: 400 inputs, 25 hidden units or 10 classes. The next "
    "problem will have others, so read each size from the arguments.",
)
DIGITS_SIZES = {10, 11, 25, 26, 400, 401, 5000}
RETURNS_NONE = Finding(
    "returns-none",
    "Your function does its work, but hands nothing back. Python returns `None` unless it "
    "reaches a `return` with a value; printing a result is not the same.",
)
IN_QUOTES = Finding(
    None, "Quotes make it a text. Type the number without them, and with a decimal point: `0.25`."
)


def borrowed(answer: Function, trials: list[Trial]) -> list[Finding]:
    """Find out whether the answer hands the whole job to the package or the worked solution."""
    exercise, reached = trials[0].exercise, set().union(*(t.run.reached for t in trials))
    tried_out = answer is exercise.worked and not exercise.stock  # by the teacher who wrote it
    for function in [*exercise.shortcuts, *([] if tried_out else [exercise.worked])]:
        code = getattr(unwrapped(function), "__code__", None)
        if any(code is other for other in reached):
            what = (
                "the worked solution" if function is exercise.worked else f"`{function.__name__}`"
            )
            text = (
                f"It calls {what}, which comes with the course and does the whole job. The "
                "exercise is to write that job yourself, so this does not count."
            )
            return [Finding("calls-the-answer", text)]
    return []


def recognise(exercise: Exercise, stages: Stages) -> Diagnosis:
    """Find the listed mistakes that account for the values that came back."""
    trials = list(chain(*stages))
    if exercise.judge:
        faults = next((trial.faults for trial in trials if trial.faults), [])
        return Diagnosis(faults, all(trial.got is not None for trial in trials))
    returned = [[trial for trial in stage if trial.got is not None] for stage in stages]
    if not returned[0]:
        return Diagnosis([], complete=False)
    as_given = [[(t.run.args, t.got or []) for t in stage] for stage in returned]
    found = [diagnose(exercise, as_given)]
    changed = any(trial.changed for trial in trials)
    if changed and not any(t.run.value is arg for t in trials for arg in t.run.after):
        # Overwriting an argument before using it spoils the values, and that is no second mistake.
        as_left = [[(t.overwritten, t.got or []) for t in stage] for stage in returned]
        found.append(diagnose(exercise, as_left))
    best = min(found, key=lambda d: (not d.complete, len(d.findings)))
    return Diagnosis([], complete=False) if changed and not best.complete else best


def one_at_a_time(answer: Function, stages: Stages, first: Trial) -> list[Finding]:
    """Find out whether it handles only single numbers, and what else shows when it gets them."""
    exercise, error = first.exercise, first.run.error
    if evidence.entrywise(first) and (error or shapes_of(first.got or []) == [()]):
        each = np.vectorize(lambda z: answer(np.float64(z)), otypes=[float])
        again = [attempt(exercise, each, [trial.run.args for trial in stage]) for stage in stages]
        if (diagnosis := recognise(exercise, again)).complete:
            return [SCALAR_ONLY, *diagnosis.findings]
    return [SCALAR_ONLY] if error and evidence.entrywise(first) and errors.wants_one(error) else []


def numbers_written(answer: Function, trial: Trial) -> set[int]:
    """Return the whole numbers that an answer and its helpers spell out, or read as globals."""
    outside, values = namespace(answer), list(getattr(answer, "__defaults__", None) or ())
    own_code = [code for code in trial.run.reached if is_own(code.co_filename)]
    for code in own_code:
        values += [*code.co_consts, *map(outside.get, code.co_names)]
        values += getattr(outside.get(code.co_name), "__defaults__", None) or ()
    parts = (p for value in values for p in (value if isinstance(value, list | tuple) else [value]))
    return {part for part in parts if isinstance(part, int)}


def only_for_digits(answer: Function, first: Trial) -> list[Finding]:
    """Find out whether it works only at the digits' sizes, and what else shows at those."""
    exercise, broke = first.exercise, first.got is None or not any(readings(first.got, first.want))
    if not exercise.digits or (exercise.judge and not broke):
        return []
    if DIGITS_SIZES.isdisjoint(numbers_written(answer, first)):
        return []  # it may work at those sizes by luck, as `len(set(y))` does
    stages: Stages = []
    for draw in exercise.digits:
        stages.append([])
        for args in drawn(draw, 0):  # one at a time, since loops are slow at these sizes
            (trial,) = attempt(exercise, answer, [args])
            if trial.got is None or trial.misshapen or not (broke or trial.values_right):
                return []
            stages[-1].append(trial)
    if all(trial.values_right for trial in chain(*stages)):
        return [HARD_CODED]
    diagnosis = recognise(exercise, stages)
    return [HARD_CODED, *diagnosis.findings] if diagnosis.complete else []


def wrong_values(answer: Function, stages: Stages, first: Trial) -> list[Finding]:
    """Name the causes of a wrong result or an error, or failing that, the symptom."""
    exercise, error = first.exercise, first.run.error
    if error is None and first.run.value is None and not exercise.by_hand:
        return [RETURNS_NONE]
    if found := one_at_a_time(answer, stages, first):
        return found
    at_an_edge = all(trial.values_right for trial in chain(*stages))
    found, complete, misshapen = recognise(exercise, [*stages, [first]] if at_an_edge else stages)
    if (exercise.judge or not found) and (digits := only_for_digits(answer, first)):
        return digits
    if error is not None:
        return found or [Finding("raises", errors.advice(error, exercise))]
    if exercise.by_hand and isinstance(first.run.value, str):
        return [IN_QUOTES]
    if first.got is None:
        kind = "a list of matrices" if exercise.gives_list else "numbers"
        return [Finding(None, f"You give {describe(first.run.value)}, and it should be {kind}.")]
    if not exercise.judge and (misshapen or (first.misshapen and not found)):
        return [*found, Finding("wrong-shape", evidence.shape_report(first))]
    if found and not complete:
        return [*found, Finding(None, "That does not explain everything: check again afterwards.")]
    return found


def causes(answer: Function, stages: Stages, wrong: list[Trial], first: Trial) -> list[Finding]:
    """Find all that can be named in an answer that fails. `first` is the trial to explain."""
    findings = [] if first.values_right else wrong_values(answer, stages, first)
    if changed := next((t.changed for t in wrong if t.changed and t.run.error is None), None):
        text = (
            f"Your function overwrites `{'` and `'.join(changed)}`, which the caller still needs. "
            "Assigning or slicing an array makes no copy, so a change in place reaches the "
            "original. Work on a copy, or build a new array."
        )
        findings = [Finding("changes-input", text), *findings]
    return findings
