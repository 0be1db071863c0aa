"""Grade an answer in the child process. Whatever the answer does, the result is a verdict."""

from collections.abc import Iterator
from typing import Any

from nncourse.checker import errors, runner
from nncourse.checker.definition import Exercise
from nncourse.checker.grading import not_attempted, verdicts
from nncourse.checker.source import is_stub
from nncourse.checker.verdict import Finding, Prose, Quote, Verdict, failed

NOT_PORTABLE = Finding(
    "raises",
    "The tests run in another process, and it uses something that cannot be copied there. "
    "Write it as a plain function of its arguments.",
)
UNEXPLAINED = Prose("It does not pass, and looking for the reason ended in this error:")


def grade_within_limits(
    exercise: Exercise, answer: Any, locate: bool = True, withhold: runner.Withhold | None = None
) -> Verdict:
    """Grade as `grading.grade` does, but let nothing that the answer does reach this process or its
    folder.
    """
    if is_stub(answer):
        return not_attempted(exercise)
    return best_of(runner.results(surely, verdicts, exercise, answer, locate, withhold=withhold))


def surely(job: runner.Job, *args: Any) -> Iterator[Verdict]:
    """Yield the verdicts of `job(*args)`. There is always at least one, and never an error."""
    given = False
    try:
        for verdict in job(*args):
            given = True
            yield verdict
    except (Exception, KeyboardInterrupt, SystemExit) as error:  # the child gets no real interrupt
        if not given:  # else it is only the search for the line that met code it cannot edit
            yield failed([], UNEXPLAINED, Quote(errors.words_of(error)))


def best_of(found: Iterator[Verdict]) -> Verdict:
    """Return the last verdict that a child gave before it finished or was stopped."""
    best = None
    try:
        for verdict in found:
            best = verdict
    except runner.Stopped as stop:
        if best is None:
            best = errors.stopped(stop)
    except runner.NotPortable as error:
        best = failed([NOT_PORTABLE], Prose(NOT_PORTABLE.text), Quote(str(error)))
    return errors.stopped(runner.Stopped("crashed", [])) if best is None else best
