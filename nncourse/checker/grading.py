"""From an answer to a verdict.

The answer is run on the exercise's cases. If it fails one, what was seen there makes the verdict's
first words. Then the causes that have names are sought (`causes`), which gives a whole verdict. The
search for the faulty line (`locate`) takes longer, and gives a better one.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from nncourse.checker import errors, evidence
from nncourse.checker.causes import borrowed, causes
from nncourse.checker.definition import Args, Exercise, drawn
from nncourse.checker.helpers import failing_helpers
from nncourse.checker.leaks import Leak, leaks
from nncourse.checker.locate import Location, locations
from nncourse.checker.locate.location import NOWHERE, located
from nncourse.checker.source import Function, is_stub
from nncourse.checker.trials import Run, Trial, attempt
from nncourse.checker.verdict import (
    Block,
    Finding,
    Prose,
    Quote,
    Verdict,
    enumerated,
    failed,
    first_words,
)


def not_attempted(exercise: Exercise) -> Verdict:
    """Return the verdict on an answer that is still the stub."""
    task = (
        "Put your answer in place of the dots" if exercise.by_hand else f"Write `{exercise.name}`"
    )
    advice = f'{task} and run this cell again, or try `hint("{exercise.name}")`.'
    return Verdict("not attempted", (), (Prose(advice),))


def still_standing(findings: list[Finding], first: Trial, location: Location) -> list[Finding]:
    """Return the findings that the search for the line has not explained away."""
    if location.findings and (location.lines or first.exercise.judge):
        return []  # what was seen at a glance comes first, and the rest may be its symptoms
    names = {mistake.name for mistake in first.exercise.mistakes}
    listed = [finding for finding in findings if finding.name and finding.name in names]
    if len(listed) > 1 and location.changes == 1:  # one fault only looked like these two
        return [finding for finding in findings if finding not in listed]
    return findings


def explain(
    findings: list[Finding], stages: list[list[Trial]], first: Trial, location: Location = NOWHERE
) -> Verdict:
    """Return a verdict that tells what is right, the causes, the line, and then the evidence."""
    findings = still_standing(findings, first, location)
    if first.run.error is not None:
        blocks = account_of_error(first.run.error, findings, first, location)
    else:
        blocks = account_of_result(findings, stages, first, location)
    if first.run.printed.strip():
        blocks += [Prose("In that test, it printed:"), Quote(first.run.printed)]
    verdict = failed([*location.findings, *findings], *blocks)
    return replace(verdict, lines=location.lines, repair=location.repair)


def observations(stages: list[list[Trial]], first: Trial) -> list[Block]:
    """Return what `explain` will say whatever the cause is: the facts of the failing trial."""
    if first.run.error is not None:
        return where_it_stops(first.run.error, first)
    right = evidence.right_so_far(stages, first)
    return [*([Prose(right)] if right else []), *evidence.report(first)]


def where_it_stops(error: BaseException, first: Trial) -> list[Block]:
    """Show the call that raised an error, and the learner's line that it came from."""
    call = f"Called with {evidence.call_of(first)}, your function stops here:"
    return [Prose(call), *errors.location(error)]


def account_of_error(
    error: BaseException, findings: list[Finding], first: Trial, location: Location
) -> list[Block]:
    """Explain an error.

    The line that stops is often innocent, so a line that is known to be at fault comes first.
    """
    stop = where_it_stops(error, first)
    if not (location.lines and location.blocks):
        return [*stop, *(Prose(finding.text) for finding in findings), *location.blocks]
    guessed = errors.about_shapes(error)  # advice from the shapes alone could now mislead
    texts = [f.text for f in findings if not (f.name == "raises" and guessed)]
    return [*location.blocks, *stop, *map(Prose, texts)]


def account_of_result(
    findings: list[Finding], stages: list[list[Trial]], first: Trial, location: Location
) -> list[Block]:
    """Tell what is right, the causes and the line, and then how the result differs."""
    exercise = first.exercise
    texts = [evidence.right_so_far(stages, first), *(finding.text for finding in findings)]
    if not (findings or location.lines or location.findings):
        if exercise.by_hand and isinstance(first.run.value, Real):
            texts.append(f"You give {float(first.run.value):.10g}, and that is not it.")
        texts.append(f'This is not a mistake that I recognise. `hint("{exercise.name}")` may help.')
    blocks: list[Block] = [*map(Prose, filter(None, texts)), *location.blocks]
    told = first.misshapen and any(finding.name == "wrong-shape" for finding in findings)
    return blocks if told else [*blocks, *evidence.report(first)]


def reads_the_notebook(leaked: list[Leak], exercise: Exercise) -> Verdict:
    """Return the verdict on an answer that takes its data from the notebook's variables."""
    names = enumerated([leak.name for leak in leaked])
    text = (
        f"Your function reads {names} from the notebook, and not from its arguments. That may "
        "suit the notebook's own data, but the tests bring their own, as later lessons will. "
        f"Work out all that you need inside `{exercise.signature}`, from what it is given."
    )
    location = located(text, *(leak.place for leak in leaked))
    return Verdict("failed", ("reads-notebook-variable",), tuple(location.blocks), location.lines)


def faults(
    answer: Function,
    stages: list[list[Trial]],
    edges: list[Args],
    wrong: list[Trial],
    locate: bool,
) -> Iterator[Verdict]:
    """Yield verdicts on an answer that fails the `wrong` trials. Each replaces the one before."""
    first = min(wrong, key=lambda trial: (trial.run.error is None, trial.values_right))
    exercise, leaked = first.exercise, leaks(answer, first)
    if isinstance(first.run.error, NotImplementedError) or first.run.value is ...:
        yield not_attempted(exercise)
    elif certain := [leak for leak in leaked if leak.certain]:
        yield reads_the_notebook(certain, exercise)
    else:
        if locate:  # if a variable of the notebook's proves to be the cause, that is all we say
            yield first_words(*([] if leaked else observations(stages, first)))
        findings = failing_helpers(answer, first) or causes(answer, stages, wrong, first)
        yield explain(findings, stages, first)
        if not locate:
            return
        trials = [*chain(*stages), *(Trial(exercise, Run(args, args)) for args in edges)]
        for location in locations(answer, first, trials, findings):
            if location.repair and (culprits := [l for l in leaked if l.name in location.replaced]):
                yield reads_the_notebook(culprits, exercise)
            else:
                yield explain(findings, stages, first, location)


def commend(exercise: Exercise, answer: Function, deep: list[Args]) -> Iterator[Verdict]:
    """Yield a pass, and then the same pass with what the optional cases showed."""
    texts = [f"`{exercise.name}` is right."]
    yield Verdict("passed", (), (Prose(texts[0]),))  # whatever the optional cases do to it
    wrong = [trial for trial in attempt(exercise, answer, deep) if not trial.right]
    if wrong:
        texts[0] += " It handles one hidden layer, which is enough, but not yet any depth."
        if all(trial.got is not None and not trial.misshapen for trial in wrong):
            texts.append(
                "Take care: at other depths it runs, and gives wrong values. If you meant it to "
                "be general, look at what each layer hands on to the next."
            )
    elif exercise.deep:
        texts[0] += " It also works at any depth."
    for remark, draw in exercise.remarks.items():
        trials = attempt(exercise, answer, drawn(draw, 0))
        if any(
            t.run.overflowed or t.got is None or not np.isfinite(t.got[0]).all() for t in trials
        ):
            texts.append(remark)
    yield Verdict("passed", (), tuple(map(Prose, texts)), any_depth=not wrong)


def verdicts(exercise: Exercise, answer: Any, locate: bool) -> Iterator[Verdict]:
    """Yield better and better verdicts, so that there is one to give if a limit cuts it short."""
    if not callable(value := answer):
        answer = lambda: value  # noqa: E731
    cases = exercise.draw()
    with np.errstate(all="ignore"):  # wrong answers, and the mistakes tried on them, overflow
        stages = [attempt(exercise, answer, calls) for calls in cases.stages.values()]
        trials = list(chain(*stages))
        if all(trial.values_right for trial in trials):  # a wrong answer may be slow on large cases
            trials += attempt(exercise, answer, cases.edges)
        if findings := borrowed(answer, trials):
            yield failed(findings, Prose(findings[0].text))
        elif wrong := [trial for trial in trials if not trial.right]:
            yield from faults(answer, stages, cases.edges, wrong, locate and not exercise.by_hand)
        else:
            yield from commend(exercise, answer, cases.deep)


def grade(exercise: Exercise, answer: Any, locate: bool = True) -> Verdict:
    """Grade an answer in this process, with no limits. `locate` adds the search for the line."""
    if is_stub(answer):
        return not_attempted(exercise)
    return list(verdicts(exercise, answer, locate))[-1]
