"""What runs in the sandbox: it loads an answer and calls it. It never learns what is right.

Requests come as pickles. Replies go back as JSON, since a student's code may have written them.
"""

import base64
import json
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from nncourse.answers.arrays import giving
from nncourse.answers.saved import Answer
from nncourse.checker import errors
from nncourse.checker.definition import Args, Exercise
from nncourse.checker.frozen import to_tree
from nncourse.checker.results import as_array
from nncourse.checker.runner import MEMORY
from nncourse.checker.source import Function, unwrapped
from nncourse.checker.trials import Run, intact, run
from nncourse.checker.verdict import Quote
from nncourse.course.marking.sandbox import PROCESSES


def refuse(*args: Any, **options: Any) -> None:
    raise RuntimeError("calls-the-answer")


@dataclass
class Task:
    """As much of an exercise as it takes to call an answer."""

    answers: dict[str, Answer]  # the one to call comes first, then others that it borrows
    stand_ins: dict[str, Function]
    results: dict[str, Any]  # of the types that a borrowed answer is to give, as in the lessons
    shortcuts: list[Function]
    through: Function | None
    call = Exercise.call

    def load(self, name: str) -> Any:
        if name not in self.answers:
            raise NameError(f"it needs your {name}, which is not written")
        return self.answers[name].load(self.lend)

    def lend(self, name: str) -> Any:
        if name in self.stand_ins:
            return self.stand_ins[name]
        answer = self.load(name)
        return giving(self.results[name], answer) if name in self.results else answer

    @contextmanager
    def without_shortcuts(self) -> Iterator[None]:
        """Watching for a call would not do: the student's code could switch the watcher off."""
        with ExitStack() as undo:
            for function in map(unwrapped, self.shortcuts):
                if not function.__closure__:
                    undo.callback(setattr, function, "__code__", function.__code__)
                    function.__code__ = refuse.__code__
            yield


def as_json(value: Any) -> Any:
    if (array := as_array(value)) is not None:
        return {"shape": array.shape, "data": base64.b64encode(array.tobytes()).decode()}
    with suppress(Exception):
        if value.dtype == object:  # matrices of different shapes
            return {"parts": to_tree(list(value), as_json)}
    return {"type": type(value).__name__}


def reply_for(result: Run) -> dict[str, Any]:
    pairs = zip(result.args, result.after, strict=True)
    reply = {
        "value": to_tree(result.value, as_json),
        "changed": [None if intact(old, new) else to_tree(new, as_json) for old, new in pairs],
        "printed": result.printed,
    }
    if (error := result.error) is not None:
        place = errors.location(error)
        frames = errors.own_frames(error)
        reply["error"] = {
            "kinds": [kind.__name__ for kind in type(error).__mro__],
            "words": errors.words_of(error).partition(": ")[2][:2000],
            "name": str(getattr(error, "name", "")),
            "line": frames[-1][1] if frames else getattr(error, "lineno", 0),
            "place": [(isinstance(block, Quote), block) for block in place],
        }
    return reply


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    for stream in (0, 1, 2):  # `input` and `print` must not reach the marker
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    if sys.platform == "linux":
        import resource

        for kind, most in {"AS": MEMORY, "NPROC": PROCESSES, "FSIZE": 2**24, "NOFILE": 64}.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (most, most))
    print("ready", file=replies, flush=True)
    task: Any = None
    loaded: list[Any] = []

    def answer(*args: Any) -> Any:
        if not loaded:
            loaded.append(task.load(next(iter(task.answers))))
        return loaded[0](*args) if callable(loaded[0]) else loaded[0]

    for line in requests:
        request: Task | Args = pickle.loads(base64.b64decode(line))
        reply = {}
        if isinstance(request, Task):
            task = request
            loaded.clear()
        else:
            with task.without_shortcuts():
                result = run(task, answer, request)
            reply = reply_for(result)
        print(json.dumps(reply), file=replies, flush=True)
