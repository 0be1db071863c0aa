"""Mark one student: find their answers, call them in a sandbox, and compare the results here."""

import re
from contextlib import closing, suppress
from dataclasses import dataclass, fields, replace
from functools import cache
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from nncourse.answers.choice import Attempt, Choice, stand_in
from nncourse.answers.loading import Recipe
from nncourse.answers.reading import from_bytes
from nncourse.answers.saved import Answer, answer_in
from nncourse.answers.statements import UNREADABLE
from nncourse.answers.work import Work
from nncourse.checker import EXERCISES, Exercise, Finding, Verdict, errors, frozen
from nncourse.checker.commands import ASSIGNMENT
from nncourse.checker.definition import Args, Cases
from nncourse.checker.grading import grade
from nncourse.checker.limited import best_of
from nncourse.checker.runner import Stopped
from nncourse.checker.scratch import listing
from nncourse.checker.trials import Run, Trial, building_blocks
from nncourse.checker.verdict import Prose, Quote, failed
from nncourse.course.marking import inside, remote
from nncourse.course.marking.inside import Files
from nncourse.course.marking.results import WHERE, Mark, Script
from nncourse.course.marking.sandbox import Sandbox
from nncourse.course.marking.submissions import Submission

UNSEEN = 1_000_003  # a fixed seed, so that work handed in late meets the same cases
MOST_VERDICTS = 12  # no more than this are read for one answer's feedback
FOR_THE_NAME, FOR_A_FOLDER = 10**9, 10**6  # in a file's rank, where each outweighs all that follows
SHORTCUT = Finding(
    "calls-the-answer",
    "It calls a function that comes with the course and does the whole job. The exercise is to "
    "write that job yourself, so this does not count.",
)
ONLY_SEEN_CASES = Prose(
    "It is right on the cases that `check` tries, and failed here on others of the same kinds."
)
WRONG = Prose("That is not the right answer.")


@dataclass(frozen=True, eq=False)
class Unseen(Exercise):
    """An exercise with other numbers than `check` uses."""

    def draw(self, seed: int = 0) -> Cases:
        return super().draw(UNSEEN + seed)


@cache
def unseen(exercise: Exercise) -> Unseen:
    """Return the exercise with the cases that it is marked on."""
    return Unseen(**{field.name: getattr(exercise, field.name) for field in fields(exercise)})


@cache
def unseen_cases(exercise: Exercise) -> Cases:
    """Return the cases that an exercise is marked on, which are the same for every student."""
    return unseen(exercise).draw()


@cache
def worked_trials(exercise: Exercise) -> list[Trial]:
    """Return a trial for each unseen case, to keep its right results for every student."""
    return [Trial(exercise, Run(args, args)) for args in unseen_cases(exercise).required]


@cache
def as_students_have_it(exercise: Exercise) -> Exercise:
    """Freeze an exercise if it is a teacher's, whose solution must never go into a sandbox."""
    return exercise if exercise.stock else frozen.thawed(frozen.record_of(exercise))


@dataclass(eq=False)
class Scored(Attempt):
    """An attempt, with the share of the exercise's points that it earns."""

    share: float = 0
    explained: bool = True  # or else its verdict is only what to say if `check` finds no fault


class Marker(Choice):
    """One student's answers. Each is tested in their sandbox, on cases that they have not seen."""

    def __init__(self, works: list[Work], files: dict[str, Files], sandbox: Sandbox) -> None:
        super().__init__(works)
        self.files, self.sandbox = files, sandbox

    def stand_in(self, name: str) -> Any:
        try:
            return stand_in(as_students_have_it(EXERCISES[name]))
        except ValueError:  # a teacher's exercise that cannot be set, so no student has it
            return None

    def test(self, exercise: Exercise, answer: Answer, recipe: Recipe) -> Scored:
        """Score an answer. Each stage is worth the same, and edge cases count in the last."""
        stages, edges, _ = unseen_cases(exercise)
        *earlier, last = stages.values()
        groups = [*earlier, last + edges]
        runs, ending = self.call(exercise, answer, recipe, [*chain(*groups)])
        rights = [
            is_right(worked, run)
            for worked, run in zip(worked_trials(exercise), runs, strict=False)
        ]
        in_turn = iter(rights)
        passed = [sum(islice(in_turn, len(group))) == len(group) for group in groups]
        scored = Scored(exercise, failed([], WRONG), recipe, answer, sum(passed) / len(passed))
        if ending is SHORTCUT:
            scored.verdict, scored.share = failed([SHORTCUT], Prose(SHORTCUT.text)), 0
            scored.explained = False
        elif all(passed):
            scored.verdict = Verdict("passed", (), (Prose(f"`{exercise.name}` is right."),))
        elif isinstance(ending, Stopped):
            scored.verdict = errors.stopped(ending)
            # `check` tries no edge case once another has failed, so it may have more to say.
            scored.explained = all(rights) or len(runs) < sum(map(len, stages.values()))
        elif is_one_value(exercise) and runs and runs[0].value is not None:
            scored.verdict = grade(exercise, runs[0].value, locate=False)
        elif not frozen.is_withheld(exercise):
            raised = [Quote(str(run.error)) for run in runs if run.error]
            scored.verdict = failed([], ONLY_SEEN_CASES, *raised[:1])
            scored.explained = False
        return scored

    def call(
        self, exercise: Exercise, answer: Answer, recipe: Recipe, cases: list[Args]
    ) -> tuple[list[Run], Stopped | Finding | None]:
        """Return what the answer gave for the first cases, and what kept it from the rest."""
        runs: list[Run] = []
        task, files = task_for(exercise, recipe), self.files[answer.work.shown_as]
        replies = self.sandbox.run(inside.results, task, cases, text=recipe.text, files=files)
        try:
            with closing(replies):
                for args, reply in zip(cases, replies, strict=True):
                    if reply["calls the answer"]:
                        return runs, SHORTCUT
                    if reply["out of memory"]:  # start afresh, as what it took may not come back
                        raise Stopped("memory", [])
                    runs.append(remote.run_from(reply, args))
        except Stopped as stop:
            return runs, stop
        except remote.GARBLED:  # or it did not load, and gave no reply at all
            pass
        return runs, None

    def counted(self, name: str) -> Attempt | None:
        """Return the attempt that counts.

        If none passes, each file has one, and the one that earns most counts.
        """
        if (chosen := self.get(name)) is None or chosen.passed:
            return chosen
        by_file: dict[Any, Attempt] = {}  # each file has a rank of its own
        for attempt in self.tried[name]:
            by_file.setdefault(attempt.saved and attempt.saved.work.saved_at, attempt)
        return max(by_file.values(), key=share_of)


def is_right(worked: Trial, run: Run) -> bool:
    """Return whether a student's run is right, given the trial of the same case."""
    with np.errstate(all="ignore"), suppress(*remote.GARBLED):  # a judge may meet any shape
        return run.error is None and worked.again(run).right
    return False


def is_one_value(exercise: Exercise) -> bool:
    """Return whether one result is the whole answer, so that it can be judged out here."""
    return exercise.by_hand or frozen.is_withheld(exercise)


def share_of(attempt: Attempt) -> float:
    """Return the share of the points that an attempt earns. One that was refused earns none."""
    return attempt.share if isinstance(attempt, Scored) else 0


def task_for(exercise: Exercise, recipe: Recipe) -> inside.Task:
    """Return what the sandbox needs to call an answer, which holds no right result."""
    shortcuts = frozen.library_shortcuts(exercise)
    if exercise.stock and recipe.lent:  # it could reach the worked solution through `mine`
        shortcuts.append(exercise.worked)
    return inside.Task(recipe, exercise.through, shortcuts, building_blocks(exercise))


def feedback_on(attempt: Attempt, files: Files, sandbox: Sandbox) -> Verdict:
    """Return the verdict that `check` gives. It only explains: the mark is settled already."""
    if not isinstance(attempt, Scored) or attempt.explained:
        return attempt.verdict
    exercise, recipe = as_students_have_it(attempt.exercise), attempt.code
    replies = sandbox.run(inside.feedback, exercise, recipe, text=recipe.text, files=files)
    try:
        with closing(replies):
            first = islice(replies, MOST_VERDICTS)
            verdict = best_of(remote.verdict_from(reply, exercise) for reply in first)
    except remote.GARBLED:
        return attempt.verdict
    return attempt.verdict if verdict else verdict


def read_works(
    contents: list[tuple[str, bytes]], assignment: frozen.Assignment, problems: list[str]
) -> list[Work]:
    """Read the notebooks and Python files of a hand-in, and note in `problems` any that fail."""
    works = []
    for number, (name, content) in enumerate(contents):
        given = PurePosixPath(name)
        if given.suffix.lower() not in (".ipynb", ".py"):
            continue
        as_set = given.name in assignment.notebooks
        # Dates do not survive a download. A file with the name that was set comes before its
        # copies, then the one in the fewest folders, and then the last, which is Canvas's latest.
        rank = number + (FOR_THE_NAME if as_set else 0) - FOR_A_FOLDER * len(given.parts)
        try:
            work = from_bytes(Path(given.name if as_set else f"file{given.suffix}"), content, rank)
        except UNREADABLE as error:
            problems.append(f"{name} cannot be read: {error}.")
        else:
            work.path, work.shown_as = Path(name), name
            works.append(work)
    return works


@cache
def files_in(homework: Path) -> Files:
    """Return the modules and data that were handed out with the homework."""
    names = [name for name, details in listing(homework).items() if details and name != ASSIGNMENT]
    return {Path(name).as_posix(): (homework / name).read_bytes() for name in names}


def beside(work: Work, contents: Files) -> Files:
    """Return the modules and data that were handed in, named as this work would name them."""
    folder = PurePosixPath(work.shown_as).parent
    files = {name: data for name, data in contents.items() if not name.lower().endswith(".ipynb")}
    near = [name for name in files if PurePosixPath(name).is_relative_to(folder)]
    return files | {str(PurePosixPath(name).relative_to(folder)): files[name] for name in near}


def rivals(answer: Answer, works: list[Work]) -> list[str]:
    """Return the other files with a different answer, which the student may have meant."""
    elsewhere = [work for work in works if work.saved_at != answer.work.saved_at]
    others = filter(None, (answer_in(work, EXERCISES[answer.name]) for work in elsewhere))
    return [a.work.shown_as for a in others if a.definition.code != answer.definition.code]


def mark_for(attempt: Attempt, answer: Answer, verdict: Verdict, remark: str) -> Mark:
    """Return the mark for an attempt. Its feedback is the verdict, and which answer that is on."""
    if not verdict:
        remark = f"{WHERE} {answer.where}."
    if remark:
        verdict = replace(verdict, blocks=(*verdict.blocks, Prose(remark)))
    # A mistake that was given no name is known by its words.
    unnamed = dict.fromkeys(m.explanation for m in attempt.exercise.mistakes if not m.name)
    mistakes = (*verdict.mistakes, *(words for words in unnamed if words in verdict.message))
    html = verdict._repr_html_()
    return Mark(
        share_of(attempt), html, mistakes, verdict.lines, answer.source, answer.work.shown_as
    )


def mark_script(
    submission: Submission, assignment: frozen.Assignment, confinement: list[str], homework: Path
) -> Script:
    """Mark one student's submission.

    `homework` is the folder that was handed out, whose modules and data answers may use.
    """
    problems: list[str] = []
    contents = list(submission.contents(problems))  # a name may come twice, the latest last
    works = read_works(contents, assignment, problems)
    files = {work.shown_as: files_in(homework) | beside(work, dict(contents)) for work in works}
    marks = {}
    with closing(Sandbox(confinement)) as sandbox:
        marker = Marker(works, files, sandbox)
        attempts = {name: marker.counted(name) for name in assignment.names}
        sandbox.marks_settled = True
        for name, attempt in attempts.items():
            if attempt is None or (answer := attempt.saved) is None:
                absent = Verdict("not attempted", (), (Prose(f"No answer to `{name}` was found."),))
                marks[name] = Mark(0, absent._repr_html_())
                continue
            verdict = feedback_on(attempt, files[answer.work.shown_as], sandbox)
            marks[name] = mark_for(attempt, answer, verdict, marker.remark(name))
            if module := re.search(r"No module named '([\w.]+)'", verdict.message):
                problems.append(
                    f"{name} imports {module[1]}, which was not handed in and is not installed."
                )
            others = rivals(answer, works)
            if len(others) > 1 or (others and not attempt.passed):  # many may be several students'
                problems.append(
                    f"{others[0]} has a different answer to {name}. "
                    f"The one that was marked is in {answer.where}."
                )
    return Script(submission.student, marks, problems)
