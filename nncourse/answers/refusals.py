"""Answers that do not count, whatever they give. `check`, `progress` and `mark` all ask here."""

import re

import nncourse as nc
from nncourse.answers.saved import Answer
from nncourse.checker import Exercise, Finding, Verdict
from nncourse.checker.verdict import Prose, Quote, failed

CALCULATOR = {*dir(nc.neurons), "neurons", "with_bias"}  # what a problem by hand may use
NOT_BY_HAND = Finding(
    "calls-the-answer",
    "The course's code works this out, and it is to be done by hand. Type the number, or the "
    "arithmetic that gives it.",
)
BUILT_ON_DATA = Finding(
    "reads-notebook-variable",
    "It is built from the lesson's data or trained weights, and those are not there when it is "
    "used in another lesson, or marked. Write it without them.",
)


def refusal(answer: Answer, exercise: Exercise) -> Verdict | None:
    """Return the verdict on an answer that does not count, or None if it may be tested."""
    if exercise.by_hand and taken_from_the_course(answer) - CALCULATOR:
        finding = NOT_BY_HAND
    elif answer.definition in answer.withheld:
        finding = BUILT_ON_DATA
    else:
        return None
    return failed([finding], Prose(finding.text), Quote(answer.definition.code))


def taken_from_the_course(answer: Answer) -> set[str]:
    """Return the names of the package's functions and of the other answers that an answer uses."""
    names = set(answer.borrowed)
    code = re.sub("#.*", "", "\n".join(s.code for s in answer.carried if s.kind != "import"))
    for statement in answer.carried:
        if re.match(r"import nncourse\b", statement.code):
            names.update(re.findall(rf"\b{statement.binds[0]}\.(\w+)", code))
        elif re.match(r"from nncourse import \*", statement.code):
            names.update(set(re.findall(r"(?<!\.)\b(\w+)\(", code)) & set(nc.__all__))
        elif imported := re.match(r"from nncourse\S* import (\w+)", statement.code):
            names.add(imported[1])
    return names
