"""Grade a function from another course with our own exercises.

Such a function does the job of one of our exercises, or of two, in other conventions. An adapter
calls it with one of our cases and hands its result back in our form, so all of our mistakes and
the search for a line apply as they are. The verdict is then put into the other course's words.
"""

import functools
import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from nncourse.checker import grading
from nncourse.checker.definition import EXERCISES, Exercise
from nncourse.checker.source import Function, namespace, unwrapped
from nncourse.checker.trials import Trial, attempt
from nncourse.checker.verdict import Block, Differences, Finding, Prose, Verdict, failed

# "empty" is all zeros or missing. "unchanged" gives just what the stage before it should.
State = Literal["right", "wrong", "empty", "unchanged"]

PORTS: dict[str, "Port"] = {}


class Misshapen(Exception):
    """An adapter cannot put the result into our form. The message says what is wrong with it."""


class Part(NamedTuple):
    """One thing that the function works out, such as its cost or its gradient."""

    exercise: str  # ours that does the same job
    adapter: Function  # adapter(answer, *our arguments, **convention) gives our result
    describe: Callable[..., str]  # describe(*our arguments) gives the case in their words
    stages: Sequence[str] = ()  # a name for each of the exercise's stages, where it has several
    needs: Sequence[str] = ()  # other ports that an answer is likely to call


class Convention(NamedTuple):
    """Another way to lay the numbers out, in which an answer's math may be right."""

    findings: Sequence[Finding]
    options: Mapping[str, Any]  # for the adapters


@dataclass(frozen=True)
class Port:
    """A function of another course."""

    name: str
    parameters: Sequence[str]
    parts: Sequence[Part]
    hints: Sequence[str]
    words: Mapping[str, str] = field(default_factory=dict)  # ours -> theirs
    conventions: Sequence[Convention] = ()

    def takes_the_arguments_of(self, function: Function) -> bool:
        """Return whether the function has as many arguments without a default as this one has."""
        given = inspect.signature(function).parameters.values()
        return sum(p.default is p.empty for p in given) == len(self.parameters)


class Stage(NamedTuple):
    """How one stage of one part stands."""

    label: str
    state: State
    part: Part
    exercise: Exercise  # with the cases up to this stage
    answer: Function  # adapted
    trials: list[Trial]


def adapted(answer: Function, adapter: Function, options: Mapping[str, Any]) -> Function:
    """Return the answer as a function that takes our arguments, and gives our kind of result."""

    @functools.wraps(answer)  # so that the search finds the answer's source
    def in_our_form(*args: Any) -> Any:
        return adapter(answer, *args, **options)

    return in_our_form


def state_of(trials: list[Trial], earlier: Stage | None) -> State:
    """Return how a stage stands, given its trials and the stage before it."""
    if all(trial.values_right for trial in trials):
        return "right"
    if all(not t.run.error and not any(part.any() for part in t.got or []) for t in trials):
        return "empty"
    if earlier:  # a later stage adds the penalty, whose strength is the last argument
        without = attempt(earlier.exercise, earlier.answer, [(*trials[0].run.args[:-1], 0)])[0]
        if without.got and trials[0].got and earlier.exercise.same(without.got, trials[0].got):
            return "unchanged"
    return "wrong"


def stages_of(port: Port, answer: Function, options: Mapping[str, Any]) -> list[Stage]:
    """Try every stage of an answer, under the convention that `options` give to the adapters."""
    stages = []
    for part in port.parts:
        ours, function = EXERCISES[part.exercise], adapted(answer, part.adapter, options)
        whole = replace(ours, name=port.name, describe=part.describe, deep=(), remarks={})
        cases, earlier = whole.draw(), None
        for i, (label, calls) in enumerate(cases.stages.items()):
            # An early stage is judged alone, since the later ones may not be written yet.
            last = i == len(cases.stages) - 1
            alone = replace(
                whole, cases={label: whole.cases[label]}, edges=(), digits=whole.digits[:1]
            )
            exercise = whole if last else alone
            trials = attempt(exercise, function, calls)
            if last and all(trial.values_right for trial in trials):
                trials += attempt(exercise, function, cases.edges)
            name = part.stages[i] if part.stages else ""
            earlier = Stage(name, state_of(trials, earlier), part, exercise, function, trials)
            stages.append(earlier)
    return stages


def count_right(stages: list[Stage]) -> int:
    """Return how many of these stages are right."""
    return sum(stage.state == "right" for stage in stages)


def how_far(stages: list[Stage]) -> list[Prose]:
    """Say which stages are right, for a function that is written in stages."""
    right = [stage.label for stage in stages if stage.state == "right"]
    if not right:
        return []
    return [Prose(f"Right so far ({len(right)} of {len(stages)} stages): {', '.join(right)}.")]


def failing_helper(stage: Stage, answer: Function) -> Finding | None:
    """Return a finding if the answer calls another function of this homework that is wrong."""
    for name in stage.part.needs:
        helper = namespace(answer).get(name)
        code = getattr(unwrapped(helper), "__code__", None)
        if helper and any(code in trial.run.reached for trial in stage.trials):
            stages = stages_of(PORTS[name], helper, {})
            if count_right(stages) < len(stages):
                text = (
                    f"It calls your `{name}`, which does not pass yet. Start with `check({name})`: "
                    "this one may be right already."
                )
                return Finding("uses-failing-exercise", text)
    return None


def about(stage: Stage, answer: Function) -> Iterator[Verdict]:
    """Yield verdicts on one stage, each fuller than the last."""
    error = next((t.run.error for t in stage.trials if isinstance(t.run.error, Misshapen)), None)
    finding = Finding("wrong-shape", str(error)) if error else failing_helper(stage, answer)
    if finding and stage.state != "right":
        yield failed([finding], Prose(finding.text))
    elif stage.state == "empty":
        text = (
            "It is still all zeros, or missing. If you have written it, see that it reaches the "
            f'`return`. If not, `hint("{stage.exercise.name}")` can start you off.'
        )
        yield failed([Finding("stage-not-written", text)], Prose(text))
    else:
        yield from grading.verdicts(stage.exercise, stage.answer, True)


def best_reading(port: Port, answer: Function) -> tuple[list[Stage], Sequence[Finding]]:
    """Return the stages under the convention in which most are right, and remarks on it."""
    stages = stages_of(port, answer, {})
    remarks: Sequence[Finding] = ()
    for convention in port.conventions:
        if count_right(stages) < len(stages):
            others = stages_of(port, answer, convention.options)
            if count_right(others) > count_right(stages):
                stages, remarks = others, convention.findings
    return stages, remarks


def stage_to_discuss(stages: list[Stage]) -> tuple[Stage, list[Prose]]:
    """Return the stage whose verdict the learner gets, and the words that lead up to it."""
    left = [stage for stage in stages if stage.state != "right"]
    if not left:  # it may still overwrite an argument, or call the course's own function
        return stages[-1], []
    if all(stage.trials[0].run.error for stage in stages):
        # An error stops every stage. Only the last part can prove a repair, as it needs most lines.
        return next(stage for stage in stages if stage.part is stages[-1].part), []
    # What has been tried and is wrong comes before what has not been tried.
    stage = next((stage for stage in left if stage.state == "wrong"), left[0])
    return stage, [*how_far(stages), Prose(f"Next, {stage.label}.")] if stage.label else []


def in_our_words(port: Port, answer: Function) -> Iterator[Verdict]:
    """Yield verdicts on the whole function, which still use the names of our exercises."""
    stages, remarks = best_reading(port, answer)
    said = [Prose(finding.text) for finding in remarks]
    if all(stage.state == "empty" for stage in stages):
        yield grading.not_attempted(stages[0].exercise)
    elif remarks and count_right(stages) == len(stages):
        yield failed(list(remarks), Prose("Your math is right, in other conventions."), *said)
    else:
        stage, opening = stage_to_discuss(stages)
        for verdict in about(stage, answer):
            mistakes = (*failed(list(remarks)).mistakes, *verdict.mistakes)
            yield replace(verdict, mistakes=mistakes, blocks=(*said, *opening, *verdict.blocks))


def reworded(block: Block, words: Mapping[str, str]) -> Block:
    """Put a block of a verdict into the other course's words.

    Quoted code is the learner's own, so only our sentences and labels are changed.
    """
    if isinstance(block, Differences):
        return Differences({words.get(label, label): a for label, a in block.wrong.items()})
    if isinstance(block, Prose):
        longest_first = sorted(words, key=len, reverse=True)
        pattern = "|".join(map(re.escape, longest_first))
        return Prose(re.sub(pattern, lambda match: words[match[0]], block))
    return block


def verdicts(port: Port, answer: Function) -> Iterator[Verdict]:
    """Yield verdicts on another course's function, each fuller than the last."""
    signature = f"{port.name}({', '.join(port.parameters)})"
    ours = (replace(EXERCISES[part.exercise], name=port.name) for part in port.parts)
    words = {exercise.signature: signature for exercise in ours} | dict(port.words)
    own = getattr(getattr(unwrapped(answer), "__code__", None), "co_varnames", ())
    # A variable of the learner's that happens to have one of our names keeps it.
    words = {word: theirs for word, theirs in words.items() if word.strip("`") not in own}
    with np.errstate(all="ignore"):
        for verdict in in_our_words(port, answer):
            blocks = tuple(reworded(block, words) for block in verdict.blocks)
            yield replace(verdict, blocks=blocks, any_depth=False)
