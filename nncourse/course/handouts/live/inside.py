"""This runs in the browser's Python, and checks one answer with the notebook's own `check`.

A browser has no processes, so the checker's jobs run here, and an alarm ends one that takes too
long. Each check starts from nothing, and runs the page's cells from the top down to its own.
"""

import base64
import io
import json
import linecache
import signal
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from itertools import takewhile
from pathlib import Path
from types import FrameType
from typing import Any

from nncourse.answers.statements import split_cell
from nncourse.checker import errors, frozen, runner, source
from nncourse.checker.commands import ASSIGNMENT, CHECKED
from nncourse.checker.verdict import Prose, Quote, Verdict, failed
from nncourse.exercises import EXERCISES, check, my_answers

HOMEWORK = Path("homework")  # in such a folder, `check` offers no repair
LONGEST_JOB = runner.SECONDS * runner.SLOWDOWN
NO_LIBRARY = Prose("This page has NumPy and Python's own modules. Any other needs the notebook.")
Namespace = dict[str, Any]


class Watch:
    """A watch runs a job in this process, and looks in every second to see if it must stop.

    Browsers differ too much in speed for one limit on a whole check. So the checker's limit is on
    each call of the learner's code, and the whole has only the checker's distant backstop.
    """

    def __init__(self, set_alarm: Callable[[float], None]) -> None:
        self.set_alarm = set_alarm
        self.stop: runner.Stopped | None = None
        self.call: FrameType | None = None  # the learner's, at the last look
        self.call_seconds = self.job_seconds = 0
        signal.signal(signal.SIGINT, self.look)

    def look(self, signal_number: int, frame: FrameType | None) -> None:
        """Count a second, and interrupt the job if it or the learner's call is at its limit."""
        stack = traceback.walk_stack(frame)
        own = [(each, line) for each, line in stack if source.is_own(each.f_code.co_filename)]
        call = own[-1][0] if own else None  # the outermost, which lasts as long as the call
        self.call_seconds = self.call_seconds + 1 if call and call is self.call else 1
        self.call, self.job_seconds = call, self.job_seconds + 1
        if self.call_seconds >= runner.SECONDS or self.job_seconds >= LONGEST_JOB:
            places = [(each.f_code.co_filename, line) for each, line in own]
            self.stop = runner.Stopped("time", places)
            raise KeyboardInterrupt
        self.set_alarm(1)

    def results(self, job: runner.Job, *args: Any) -> Iterator[Any]:
        """Yield what `job(*args)` yields. Raise `Stopped` at a limit."""
        self.stop, self.call, self.job_seconds = None, None, 0
        self.set_alarm(1)
        try:
            with suppress(KeyboardInterrupt):
                yield from takewhile(lambda result: not self.stop, job(*args))
        finally:
            self.set_alarm(0)
        if self.stop:
            raise self.stop


class Page:
    """A page checks the answers of one lesson, which it gets as the JSON of `page_data`.

    `set_alarm(seconds)` has the browser interrupt Python after that time, or never after 0.
    `show(html)` puts a verdict on the page while the search for a better one goes on.
    """

    def __init__(
        self, lesson: str, set_alarm: Callable[[float], None], show: Callable[[str], None]
    ) -> None:
        data = json.loads(lesson)
        self.cells, self.watch, self.show = data["cells"], Watch(set_alarm), show
        runner.results = self.results
        if data["frozen"]:
            HOMEWORK.mkdir()
            (HOMEWORK / ASSIGNMENT).write_bytes(base64.b64decode(data["frozen"]))
            frozen.load(HOMEWORK / ASSIGNMENT)

    def results(self, job: runner.Job, *args: Any, **isolation: Any) -> Generator[Any, None, None]:
        """Stand in for `runner.results`. A browser has no files to keep from the job."""
        for result in self.watch.results(job, *args):
            if isinstance(result, Verdict) and not (result or result.unfinished):
                self.show(result._repr_html_())
            yield result

    def check(self, request: str) -> str:
        """Check one cell, and return the reply as JSON.

        The request has the cell's `index`, what is `typed` in each cell, and whether each `passed`.
        """
        asked = json.loads(request)
        index, typed, passed = asked["index"], asked["typed"], asked["passed"]
        CHECKED.clear()
        with redirect_stdout(io.StringIO()):
            namespace = self.above(index, typed, passed)
        with redirect_stdout(printed := io.StringIO()), redirect_stderr(printed):
            verdicts = self.verdicts(self.cells[index]["names"], typed[index], namespace)
        blocks: list[Any] = [Quote(printed.getvalue())] if printed.getvalue().strip() else []
        blocks += verdicts
        if any("No module named" in verdict.message for verdict in verdicts):
            blocks.append(NO_LIBRARY)
        reply = {
            "passed": all(verdicts),
            "html": "".join(block._repr_html_() for block in blocks),
            "repair": "".join(Prose(v.repair)._repr_html_() for v in verdicts if v.repair),
        }
        return json.dumps(reply)

    def above(self, index: int, typed: list[str], passed: list[bool]) -> Namespace:
        """Return what the cells above this one define. The course's answers fill the gaps."""
        to_come = [name for cell in self.cells[index:] for name in cell.get("names", [])]
        lent = [n for n, e in EXERCISES.items() if n not in to_come and not e.by_hand]
        answers = {name: my_answers().use(name) for name in lent}
        namespace = {"__name__": "__main__", **answers}
        for i, cell in enumerate(self.cells[:index]):
            if passed[i]:
                self.run(typed[i], f"exercise-{i}", namespace)
                answers |= {name: namespace[name] for name in cell["names"] if name in namespace}
            else:  # an answer that does not pass may never end, but its helpers are of use
                statements = cell.get("statements") or helpers_in(typed[i])
                for k, statement in enumerate(statements):
                    self.run(statement, f"cell-{i}-{k}", namespace)
            namespace |= answers
        for name in self.cells[index]["names"]:
            namespace.pop(name, None)
        return namespace

    def verdicts(self, names: list[str], code: str, namespace: Namespace) -> list[Verdict]:
        """Run an exercise's cell, and return a verdict on each exercise that it sets."""
        if (failure := self.run(code, "answer", namespace)) is not None:
            return [failure]
        return [verdict_on(name, namespace) for name in names]

    def run(self, code: str, name: str, namespace: Namespace) -> Verdict | None:
        """Run a cell within the limit of time. If it does not finish, the result says why."""
        filename = f"{name}-{abs(hash(code))}.py"  # the checker finds its lines by this name
        linecache.cache[filename] = (0, None, f"{code}\n".splitlines(keepends=True), filename)
        try:
            found = list(self.watch.results(failures, code, filename, namespace))
        except runner.Stopped as stop:
            return errors.stopped(stop)
        return found[0] if found else None


def failures(code: str, filename: str, namespace: Namespace) -> Iterator[Verdict]:
    """Run code, and if it stops with an error, yield a verdict that says where."""
    try:
        exec(compile(code, filename, "exec", dont_inherit=True), namespace)
    except SyntaxError as error:
        line = Quote(f"line {error.lineno}: {(error.text or '').strip()}")
        yield failed([], Prose(f"Python cannot read this: {error.msg}."), line)
    except (Exception, SystemExit) as error:
        yield failed(
            [], Prose("Your code stops before it can be checked:"), *errors.location(error)
        )


def helpers_in(code: str) -> list[str]:
    """Return the statements of a cell that define something and compute nothing."""
    return [s.text for s in split_cell(code) if s.kind in ("import", "definition", "constant")]


def verdict_on(name: str, namespace: Namespace) -> Verdict:
    """Check the answer of this name, or say how one should begin."""
    if name not in EXERCISES:
        return failed([], Prose("This page is older than its checker. It must be built again."))
    exercise = EXERCISES[name]
    if name not in namespace or not (exercise.by_hand or callable(namespace[name])):
        start = f"{name} = " if exercise.by_hand else f"def {exercise.signature}:"
        return failed([], Prose(f"I look for `{name}`, and do not find it. Begin with `{start}`"))
    with chdir("." if exercise.stock else HOMEWORK):
        return check(namespace[name], name)
