"""Grade an answer in the child process. Whatever the answer does, the result is a verdict.

A job yields its verdict's first words, and then better and better verdicts. The last one counts,
so a limit that cuts the search short costs only what the search would have added.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from nncourse.checker import errors, runner
from nncourse.checker.definition import Exercise
from nncourse.checker.grading import not_attempted, verdicts
from nncourse.checker.source import is_stub
from nncourse.checker.verdict import Finding, Prose, Quote, Verdict, failed, first_words

Tell = Callable[[Verdict], object]  # is given a verdict's first words, while the rest is sought
NOT_PORTABLE = Finding(
    "raises",
    "The tests run in another process, and it uses something that cannot be copied there. "
    "Write it as a plain function of its arguments.",
)
UNEXPLAINED = Prose("It does not pass, and looking for the reason ended in this error:")


def grade_within_limits(
    exercise: Exercise,
    answer: Any,
    locate: bool = True,
    withhold: runner.Withhold | None = None,
    tell: Tell | None = None,
) -> Verdict:
    """Grade as `grading.grade` does, but where the answer can harm no process or file of ours."""
    if is_stub(answer):
        return not_attempted(exercise)
    found = runner.results(surely, verdicts, exercise, answer, locate, withhold=withhold)
    return best_of(found, tell)


def surely(job: runner.Job, *args: Any) -> Iterator[Verdict]:
    """Yield the verdicts of `job(*args)`. An error that leaves none whole becomes one itself."""
    latest = first_words()
    try:
        for latest in job(*args):
            yield latest
    except (Exception, KeyboardInterrupt, SystemExit) as error:  # the child gets no real interrupt
        if latest.unfinished:  # else only the search has failed, on code that it cannot edit
            yield failed([], *latest.blocks, UNEXPLAINED, Quote(errors.words_of(error)))


def not_portable(error: runner.NotPortable) -> Verdict:
    """Return the verdict on an answer that could not be sent to the child."""
    return failed([NOT_PORTABLE], Prose(NOT_PORTABLE.text), Quote(str(error)))


def best_of(
    found: Generator[Verdict, None, None],
    tell: Tell | None = None,
    if_stopped: Callable[[runner.Stopped], Verdict] = errors.stopped,
    if_not_portable: Callable[[runner.NotPortable], Verdict] = not_portable,
) -> Verdict:
    """Return the last verdict that a child gave, and pass any first words to `tell`.

    If it gave no whole one, `if_stopped` or `if_not_portable` makes one out of the reason.
    """
    latest, stop = first_words(), runner.Stopped("crashed", [])
    try:
        with closing(found):  # an interrupt may come during `tell`, and must end the job too
            for latest in found:
                if latest.unfinished and tell:
                    tell(latest)
    except runner.Stopped as error:
        stop = error
    except runner.NotPortable as error:
        return if_not_portable(error)
    if not latest.unfinished:
        return latest
    verdict = if_stopped(stop)
    return replace(verdict, blocks=(*latest.blocks, *verdict.blocks))  # first words still stand
