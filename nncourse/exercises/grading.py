"""From a learner's function to a verdict: run it, and look for the cause of what goes wrong."""

import dis
import inspect
from itertools import chain

import numpy as np

from nncourse.exercises import computations, errors, evidence
from nncourse.exercises.catalog import EXERCISES
from nncourse.exercises.diagnosis import Diagnosis, diagnose
from nncourse.exercises.exercise import Exercise, Stages, Trial
from nncourse.exercises.results import describe, shapes_of
from nncourse.exercises.running import Function, code_reached, namespace, unwrapped
from nncourse.exercises.verdict import Block, Finding, Prose, Quote, Verdict

Trials = list[list[Trial]]
IDLE = {"RESUME", "NOP", "LOAD_CONST", "POP_TOP", "RETURN_VALUE", "RETURN_CONST"}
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
RETURNS_NONE = Finding(
    "returns-none",
    "Your function does its work, but hands nothing back. Python returns `None` unless it "
    "reaches a `return` with a value; printing a result is not the same.",
)


def passes(exercise: Exercise, function: Function, stages: Stages) -> bool:
    return all(trial.right for trial in chain(*exercise.attempt(function, stages)))


def unwritten(function: Function, trial: Trial) -> bool:
    if isinstance(trial.run.error, NotImplementedError) or trial.run.value is ...:
        return True
    code = getattr(unwrapped(function), "__code__", None)
    idle = code is not None and all(op.opname in IDLE for op in dis.get_instructions(code))
    return idle and trial.run.value is None


def failing_helpers(function: Function, trial: Trial) -> list[Finding]:
    """The learner's answers to other exercises, if this one calls them and they fail."""
    visible = namespace(function)
    others = [name for name in EXERCISES if name != trial.exercise.name]
    own = {name: unwrapped(visible[name]) for name in others if callable(visible.get(name))}
    reached = (
        code_reached(function, trial.run.args) - {getattr(function, "__code__", None)}
        if own
        else set()
    )
    return [
        Finding(
            "uses-failing-exercise",
            f"It calls your `{name}`, from lesson {EXERCISES[name].lesson:02}, which does not pass "
            f"yet. Start with `check({name})`: this one may be right already.",
        )
        for name, helper in own.items()
        if inspect.isfunction(helper) and helper.__code__ in reached
        if not passes(EXERCISES[name], visible[name], EXERCISES[name].stages)
    ]


def recognise(exercise: Exercise, stages: Trials) -> Diagnosis:
    """The mistakes behind the values that came back."""
    trials = list(chain(*stages))
    if exercise.judge:
        faults = next((trial.faults for trial in trials if trial.faults), [])
        return Diagnosis(faults, all(trial.got is not None for trial in trials))
    returned = [[trial for trial in stage if trial.got is not None] for stage in stages]
    if not returned[0]:
        return Diagnosis([], complete=False)
    views = [[[(t.run.args, t.got or []) for t in stage] for stage in returned]]
    changed = any(trial.changed for trial in trials)
    if changed and not any(t.run.value is arg for t in trials for arg in t.run.after):
        # Overwriting an argument before using it spoils the values, and that is no second mistake.
        views.append([[(t.overwritten, t.got or []) for t in stage] for stage in returned])
    found = [diagnose(getattr(computations, exercise.name), v, exercise.tolerance) for v in views]
    best = min(found, key=lambda d: (not d.complete, len(d.findings)))
    return Diagnosis([], complete=False) if changed and not best.complete else best


def one_at_a_time(exercise: Exercise, function: Function, first: Trial) -> list[Finding]:
    """`scalar-only`, and whatever else shows once a neuron is fed single numbers."""
    error = first.run.error
    certain = error is not None and bool(errors.WANTS_ONE_NUMBER.search(errors.words_of(error)))
    if exercise.parameters == ["z"] and (error or shapes_of(first.got or []) == [()]):
        each = np.vectorize(lambda z: function(np.float64(z)), otypes=[float])
        diagnosis = recognise(exercise, exercise.attempt(each, exercise.stages))
        if diagnosis.complete:
            return [SCALAR_ONLY, *diagnosis.findings]
    return [SCALAR_ONLY] * certain


def only_for_digits(exercise: Exercise, function: Function, first: Trial) -> list[Finding]:
    """`hard-coded-size`, and whatever else shows at those sizes."""
    broke = first.run.error is not None or first.misshapen
    if not exercise.digits or (exercise.judge and not broke):
        return []
    stages = exercise.attempt(function, exercise.digits)
    if all(trial.values_right for trial in chain(*stages)):
        return [HARD_CODED]
    if broke and not any(trial.got is None or trial.misshapen for trial in chain(*stages)):
        diagnosis = recognise(exercise, stages)
        return [HARD_CODED, *diagnosis.findings] * diagnosis.complete
    return []


def causes(function: Function, stages: Trials, first: Trial) -> list[Finding]:
    """Causes are looked for before symptoms, such as an exception or a wrong shape."""
    exercise, error = first.exercise, first.run.error
    if first.values_right and all(trial.values_right for trial in chain(*stages)):
        return []
    if error is None and first.run.value is None:
        return [RETURNS_NONE]
    if found := one_at_a_time(exercise, function, first):
        return found
    found, complete, misshapen = recognise(exercise, stages)
    if (exercise.judge or not found) and (digits := only_for_digits(exercise, function, first)):
        return digits
    if error is not None:
        return found or [Finding("raises", errors.advice(error, exercise.signature))]
    if first.got is None:
        kind = "a list of matrices" if exercise.several else "numbers"
        return [Finding(None, f"You return {describe(first.run.value)}, and it should be {kind}.")]
    if not exercise.judge and (misshapen or (first.misshapen and not found)):
        found = [*found, Finding("wrong-shape", evidence.shape_report(first))]
    elif found and not complete:
        found = [*found, Finding(None, "That does not explain everything: check again afterwards.")]
    return found


def failed(findings: list[Finding], *blocks: Block) -> Verdict:
    names = dict.fromkeys(finding.name for finding in findings if finding.name)
    return Verdict("failed", tuple(names), blocks)


def explain(function: Function, stages: Trials, wrong: list[Trial]) -> Verdict:
    first = next((trial for trial in wrong if trial.run.error is not None), None)
    first = first or next((trial for trial in wrong if not trial.values_right), wrong[0])
    exercise, error = first.exercise, first.run.error
    if findings := failing_helpers(function, first):
        return failed(findings, *(Prose(finding.text) for finding in findings))
    if unwritten(function, first):
        advice = (
            f'Write `{exercise.name}` and run this cell again, or try `hint("{exercise.name}")`.'
        )
        return Verdict("not attempted", (), (Prose(advice),))

    findings = causes(function, stages, first)
    if changed := next((t.changed for t in wrong if t.changed and t.run.error is None), None):
        text = (
            f"Your function overwrites `{'` and `'.join(changed)}`, which the caller still needs. "
            "Assigning or slicing an array makes no copy, so a change in place reaches the "
            "original. Work on a copy, or build a new array."
        )
        findings = [Finding("changes-input", text), *findings]
    unknown = f'This is not a mistake that I recognise. `hint("{exercise.name}")` may help.'
    blocks: list[Block] = [Prose(text) for text in [f.text for f in findings] or [unknown]]
    if error is not None:
        opening = Prose(f"Called with {evidence.call_of(first)}, your function stops here:")
        blocks = [opening, *errors.location(function, error), *blocks]
    elif praise := evidence.right_so_far(stages, first):
        blocks.insert(0, Prose(praise))
    if first.got is not None and not (exercise.judge or first.values_right):
        if not first.misshapen:
            blocks += evidence.value_report(first)
        elif all(finding.name != "wrong-shape" for finding in findings):
            blocks.append(Prose(evidence.shape_report(first)))
    if first.run.printed.strip():
        blocks += [Prose("In that test, it printed:"), Quote(first.run.printed)]
    return failed(findings, *blocks)


def commend(exercise: Exercise, function: Function) -> Verdict:
    texts = [f"`{exercise.name}` is right."]
    if wrong := [t for t in exercise.attempt(function, [exercise.deep])[0] if not t.right]:
        texts[0] += " It handles one hidden layer, which is enough, but not yet any depth."
        if all(trial.got is not None and not trial.misshapen for trial in wrong):
            texts.append(
                "Take care: at other depths it runs, and gives wrong values. If you meant it to "
                "be general, look at what each layer hands on to the next."
            )
    elif exercise.deep:
        texts[0] += " It also works at any depth."
    for remark, cases in exercise.remarks.items():
        if not all(
            t.right and not t.run.overflowed for t in exercise.attempt(function, [cases])[0]
        ):
            texts.append(remark)
    return Verdict("passed", (), tuple(map(Prose, texts)))


def grade(exercise: Exercise, function: Function) -> Verdict:
    with np.errstate(all="ignore"):  # wrong answers, and the mistakes tried on them, overflow
        *stages, wide = exercise.attempt(function, [*exercise.stages, exercise.wide])
        wrong = [trial for trial in chain(*stages, wide) if not trial.right]
        return explain(function, stages, wrong) if wrong else commend(exercise, function)
