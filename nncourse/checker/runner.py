"""Run a job in a child process, under limits of time and memory.

A thread could not be stopped in the middle of a long call into NumPy, and a process can, on every
system. The child is kept for the next job, since starting it takes longer than a check.

This module imports the machinery only when a job is run, so that the checker also loads where
there are no processes, as in a browser.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nncourse.checker.child import Child

SECONDS = 8  # of the processor's time, so that a busy machine changes no verdict
SLOWDOWN = 8  # a job that only waits is stopped after this many times SECONDS, by the clock
MEMORY = 2 << 30  # bytes

Job = Callable[..., Iterator[Any]]
Withhold = Callable[[str, Any], bool]  # given the name and the value of a global variable


class Stopped(Exception):
    """The job ran out of "time" or "memory", or it "crashed"."""

    def __init__(self, reason: str, stack: list[tuple[str, int]]) -> None:
        self.reason, self.stack = reason, stack  # the user's own files and lines, innermost first


class NotPortable(Exception):
    """The job needs something that cannot be copied to another process."""


_idle: list[Child] = []


def warm_up(module: str) -> None:
    """Keep a child ready, with this module imported, so that no check waits for one to start."""
    from nncourse.checker.child import Child

    if not _idle:
        _idle.append(Child(preload=module))
        _idle[0].start()


def results(
    job: Job, *args: Any, folder: Path = Path(), withhold: Withhold | None = None
) -> Generator[Any, None, None]:
    """Run the generator `job(*args)` in the child, and yield its results, or raise `Stopped`.

    The job works in a scratch copy of `folder`. The user's functions arrive without the global
    variables that `withhold` picks.
    """
    from nncourse.checker.child import Child
    from nncourse.checker.packing import pack

    packed = pack(job, args, withhold)
    child = _idle.pop() if _idle else Child()
    try:
        yield from child.results(packed, str(folder.resolve()))
    finally:
        _idle.append(child)
        if child.preload and not child.process:  # it was cut short, and another try will follow
            child.start()
