"""Mark one student: find their answers, call them in a sandbox, and compare the results here."""

import ast
import re
import warnings
from contextlib import closing
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

import nncourse as nc
from nncourse.answers.attempts import stand_in
from nncourse.answers.saved import Answer, answer_in, find_answers
from nncourse.answers.statements import UNREADABLE
from nncourse.answers.work import Work, from_bytes
from nncourse.checker import EXERCISES, Exercise, Finding, Verdict, errors
from nncourse.checker.definition import Args, Cases, copied
from nncourse.checker.frozen import Assignment, library_shortcuts
from nncourse.checker.grading import grade
from nncourse.checker.source import Function
from nncourse.checker.trials import attempt
from nncourse.checker.verdict import Prose, Quote, failed
from nncourse.course.marking.inside import Task
from nncourse.course.marking.remote import Remote
from nncourse.course.marking.results import Mark, Script
from nncourse.course.marking.sandbox import Sandbox
from nncourse.course.marking.submissions import Submission

UNSEEN = 1_000_003  # a fixed seed, so that work handed in late meets the same cases
SHORTCUT = Finding(
    "calls-the-answer",
    "It calls a function that comes with the course and does the whole job. The exercise is to "
    "write that job yourself, so this does not count.",
)
SYNTAX = Finding("syntax-error", "It has a syntax error, so Python could not run any of it.")
NOT_BY_HAND = Finding(
    SHORTCUT.name,
    "The course's code works this out, and it is to be done by hand. Type the number.",
)


@dataclass(frozen=True, eq=False)
class Unseen(Exercise):
    """An exercise with other numbers than `check` uses, for an answer that is in a sandbox."""

    def draw(self, seed: int = 0) -> Cases:
        return super().draw(UNSEEN + seed)

    def call(self, answer: Function, args: Args) -> Any:
        return answer(*args) if isinstance(answer, Remote) else super().call(answer, args)


@cache
def unseen(exercise: Exercise) -> Unseen:
    return Unseen(**{field.name: getattr(exercise, field.name) for field in fields(exercise)})


def read_works(submission: Submission, assignment: Assignment, problems: list[str]) -> list[Work]:
    works = []
    for number, (name, content) in enumerate(submission.contents(problems)):
        given = PurePosixPath(name)
        as_set = given.name in assignment.notebooks
        # Dates do not survive a download. A file with the name that was set beats its copies,
        # and otherwise the last by name, which is Canvas's latest.
        rank = number + (10**9 if as_set else 0)
        try:
            work = from_bytes(Path(given.name if as_set else f"file{given.suffix}"), content, rank)
        except UNREADABLE as error:
            problems.append(f"{name} cannot be read: {error}.")
        else:
            work.path = Path(name)
            works.append(work)
    return works


def rivals(answer: Answer, works: list[Work]) -> list[str]:
    """The other files with a different answer, which the student may have meant."""
    others = filter(None, (answer_in(other, EXERCISES[answer.name]) for other in works))
    return [str(a.work.path) for a in others if a.definition.code != answer.definition.code]


def task_for(exercise: Exercise, answers: dict[str, Answer], marks: dict[str, Mark]) -> Task:
    """It borrows as in the notebook: the student's own answer if that passed, else the course's."""
    own, stand_ins, results = {}, {}, {}
    waiting = [answers[exercise.name]]
    for answer in waiting:
        own[answer.name] = answer
        for name in EXERCISES.keys() & answer.borrowed.values():
            other, passed = EXERCISES[name], name in marks and marks[name].share == 1
            if other.stock and not passed:  # a teacher's solution never goes in
                stand_ins[name] = stand_in(other)
            elif name in answers and answers[name] not in waiting:
                waiting.append(answers[name])
                if passed and not (other.by_hand or other.through):
                    results[name] = other.worked(*copied(other.example))
    shortcuts = library_shortcuts(exercise)
    if exercise.stock and stand_ins:
        shortcuts.append(exercise.worked)
    return Task(own, stand_ins, results, shortcuts, exercise.through)


def share_of(exercise: Exercise, answer: Remote) -> float:
    """Each stage is worth the same. The edge cases count as part of the last."""
    stages, edges, _ = exercise.draw()
    *earlier, last = stages.values()
    with np.errstate(all="ignore"):
        passed = [
            all(attempt(exercise, answer, [args])[0].right for args in calls)
            for calls in [*earlier, last + edges]
        ]
    return sum(passed) / len(passed)


def judged(exercise: Exercise, answer: Remote, source: str) -> tuple[float, Verdict]:
    share = share_of(exercise, answer)
    if answer.called_the_answer:
        return 0, failed([SHORTCUT], Prose(SHORTCUT.text))
    if share == 1:
        return 1, Verdict("passed", (), (Prose(f"`{exercise.name}` is right."),))
    if answer.stop:
        return share, errors.stopped(answer.stop)
    answer.sandbox.allow()
    try:
        verdict = grade(exercise, answer, locate=False)
    except Exception:  # the mark is settled, and one odd result must not stop the whole class
        verdict = failed([], Prose("Its results differ from the right ones."))
    if answer.stop:
        return share, errors.stopped(answer.stop)
    if verdict:
        return share, failed([], Prose("It was right on one run and wrong on another."))
    return share, answer.with_places(verdict, source)


def leans_on_the_course(answer: Answer) -> bool:
    """Whether it takes more from the package than a calculator would give, such as a sigmoid."""
    words = set(re.findall(r"\w+", re.sub("#.*", "", answer.source)))
    beyond = set(dir(nc)) - set(dir(nc.neurons)) - {"exercises"}
    return bool(answer.borrowed or ("nncourse" in words and words & beyond))


def syntax_error(source: str) -> Verdict | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except SyntaxError as error:
        line = (error.text or "").strip()
        quote = Quote(f"line {error.lineno}: {line}\n{type(error).__name__}: {error.msg}")
        return replace(failed([SYNTAX], Prose(SYNTAX.text), quote), lines=(line,))
    except UNREADABLE:  # nested too deeply, which the sandbox will report
        pass
    return None


def mark_answer(
    name: str, answers: dict[str, Answer], marks: dict[str, Mark], sandbox: Sandbox
) -> Mark:
    if name not in answers:
        absent = Verdict("not attempted", (), (Prose(f"No answer to `{name}` was found."),))
        return Mark(0, absent._repr_html_())
    exercise, answer = unseen(EXERCISES[name]), answers[name]
    if exercise.by_hand and leans_on_the_course(answer):
        share, verdict = 0.0, failed([NOT_BY_HAND], Prose(NOT_BY_HAND.text))
    elif (unreadable := syntax_error(answer.source)) is not None:
        share, verdict = 0.0, unreadable
    else:
        remote = Remote(sandbox, task_for(exercise, answers, marks))
        share, verdict = judged(exercise, remote, answer.source)
    html, file = verdict._repr_html_(), str(answer.work.path)
    # A mistake that was given no name is known by its words.
    unnamed = dict.fromkeys(m.explanation for m in exercise.mistakes if not m.name)
    mistakes = (*verdict.mistakes, *(words for words in unnamed if words in verdict.message))
    return Mark(share, html, mistakes, verdict.lines, answer.source, file)


def mark_script(submission: Submission, assignment: Assignment, confinement: list[str]) -> Script:
    problems: list[str] = []
    works = read_works(submission, assignment, problems)
    found = find_answers(works, {name: EXERCISES[name] for name in assignment.names})
    # In a sandbox it is safe to run whatever an answer rests on, as in `x = np.log(2)`.
    answers = {name: replace(answer, whole=True) for name, answer in found.items()}
    if not (answers or problems):
        problems.append("It holds no answer." if works else "It holds no notebook or Python file.")
    marks: dict[str, Mark] = {}
    with closing(Sandbox(confinement)) as sandbox:
        for name in assignment.names:
            marks[name] = mark = mark_answer(name, answers, marks, sandbox)
            others = rivals(answers[name], works) if mark.source else []
            if len(others) > 1 or (others and mark.share < 1):  # many may be several students'
                problems.append(f"{others[0]} has another {name}. {mark.file} was marked.")
    return Script(submission.student, marks, problems)
