"""A student's answer, called from outside its sandbox as if it were a function here."""

import base64
import json
import textwrap
from contextlib import suppress
from dataclasses import replace
from typing import Any

import cloudpickle
import numpy as np

from nncourse.checker import errors
from nncourse.checker.frozen import from_tree
from nncourse.checker.runner import Stopped
from nncourse.checker.verdict import Block, Prose, Quote, Verdict
from nncourse.course.marking.inside import Task
from nncourse.course.marking.sandbox import Sandbox

# The errors that the checker tells apart. Any other comes back as a plain `Exception`.
ERRORS = (NameError, IndexError, TypeError, SystemExit, RecursionError, ValueError)
KNOWN = {kind.__name__: kind for kind in (*ERRORS, NotImplementedError, SyntaxError)}
GARBLED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


def from_json(kept: Any) -> Any:
    if "parts" in kept:
        return from_tree(kept["parts"], from_json)
    if "type" in kept:
        return ... if kept["type"] == "ellipsis" else type(kept["type"], (), {})()
    return np.frombuffer(base64.b64decode(kept["data"])).reshape(kept["shape"]).copy()


def overwrite(argument: Any, new: Any) -> None:
    """Do to our copy of an argument what the answer did to its own."""
    if isinstance(argument, list):
        argument[:] = new
    else:
        argument[...] = new if np.shape(new) == argument.shape else argument + 1


class Remote:
    """Nothing that comes back is trusted: it is numbers to compare, and text to escape."""

    def __init__(self, sandbox: Sandbox, task: Task) -> None:
        self.sandbox, self.task = sandbox, task
        self.sent = False
        self.stop: Stopped | None = None
        self.called_the_answer = False
        self.places: dict[Block, tuple[list[Block], int]] = {}  # of each error, by its words
        sandbox.allow()

    def ask(self, request: object) -> Any:
        return json.loads(self.sandbox.ask(base64.b64encode(cloudpickle.dumps(request))))

    def __call__(self, *args: Any) -> Any:
        if self.stop:
            raise self.stop
        try:
            if not self.sent:
                self.ask(self.task)
                self.sent = True
            reply = self.ask(args)
            for argument, new in zip(args, reply["changed"], strict=True):
                if new is not None:
                    overwrite(argument, from_tree(new, from_json))
            print(reply["printed"], end="")
            if "error" not in reply:
                return from_tree(reply["value"], from_json)
            if "MemoryError" in reply["error"]["kinds"]:  # what it took may not come back
                raise Stopped("memory", [])
            error = self.rebuilt(**reply["error"])
        except Stopped as stop:
            self.sandbox.close()
            error = self.stop = stop
        except GARBLED:
            self.sandbox.close()
            error = self.stop = Stopped("crashed", [])
        raise error

    def rebuilt(
        self, kinds: list[str], words: str, name: str, line: int, place: list[tuple[bool, str]]
    ) -> BaseException:
        error = next((KNOWN[kind] for kind in kinds if kind in KNOWN), Exception)(words.strip())
        if isinstance(error, NameError):
            error.name = str(name)
        self.called_the_answer |= words.strip() == "calls-the-answer"
        blocks: list[Block] = [Quote(textwrap.dedent(t)) if code else Prose(t) for code, t in place]
        self.places.setdefault(Quote(errors.words_of(error)), (blocks, int(line or 0)))
        return error

    def with_places(self, verdict: Verdict, source: str) -> Verdict:
        """An error raised again out here has lost its line, so put that back."""
        for i, block in enumerate(verdict.blocks):
            if isinstance(block, Quote) and block in self.places:
                blocks, number = self.places[block]
                lines: tuple[str, ...] = ()
                with suppress(IndexError):
                    lines = (["", *source.split("\n")][number].strip(),) if number else ()
                before, after = verdict.blocks[:i], verdict.blocks[i + 1 :]
                return replace(verdict, blocks=(*before, *blocks, *after), lines=lines)
        return verdict
