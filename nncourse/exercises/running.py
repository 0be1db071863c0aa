"""Call a learner's function so that nothing it does outlasts the call."""

import inspect
import io
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from copy import deepcopy
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

import numpy as np

Function = Callable[..., Any]
Args = tuple[Any, ...]
MOST_PRINTED = 10_000  # characters
MOST_EVENTS = 20_000  # calls and returns watched for the learner's other functions


class Printout(io.StringIO):
    """Keeps only the start, so that printing in an endless loop does not fill the memory."""

    def write(self, text: str) -> int:
        return super().write(text) if self.tell() < MOST_PRINTED else len(text)


@dataclass
class Run:
    args: Args
    after: Args  # the learner's copies of them, as the call left them
    value: Any = None
    error: BaseException | None = None
    printed: str = ""
    overflowed: bool = False


def unwrapped(function: Any) -> Any:
    """The plain function inside a decorator or a partial."""
    return inspect.unwrap(getattr(function, "func", function))


def namespace(function: Function) -> dict[str, Any]:
    """The names that the function can see outside itself."""
    plain = unwrapped(function)
    names = dict(getattr(plain, "__globals__", {}))
    if inspect.isfunction(plain):
        for name, cell in zip(plain.__code__.co_freevars, plain.__closure__ or (), strict=True):
            with suppress(ValueError):  # not assigned yet
                names[name] = cell.cell_contents
    return names


@contextmanager
def borrowed_randomness(function: Function) -> Iterator[None]:
    """Seed the global generators, so that verdicts repeat, and rewind all of them afterwards."""
    legacy: Any = np.random  # the global generator behind np.random.rand
    with ExitStack() as undo:
        undo.callback(legacy.set_state, legacy.get_state(legacy=False))
        undo.callback(random.setstate, random.getstate())
        for rng in namespace(function).values():
            if isinstance(rng, np.random.Generator):
                undo.callback(setattr, rng.bit_generator, "state", rng.bit_generator.state)
            elif isinstance(rng, np.random.RandomState):
                undo.callback(rng.set_state, rng.get_state(legacy=False))
        legacy.seed(0)
        random.seed(0)
        yield


def run(function: Function, args: Args) -> Run:
    result, printout = Run(args, deepcopy(args)), Printout()
    with (
        borrowed_randomness(function),
        np.errstate(all="warn", under="ignore"),
        np.printoptions(),
        warnings.catch_warnings(record=True) as caught,
        redirect_stdout(printout),
        redirect_stderr(printout),
    ):
        warnings.simplefilter("default")
        try:
            result.value = function(*result.after)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # sys.exit too
            result.error = error
    result.printed = "" if printout.closed else printout.getvalue()
    result.overflowed = any(warning.category is RuntimeWarning for warning in caught)
    return result


def code_reached(function: Function, args: Args) -> set[CodeType]:
    """The code of every function that a call reaches early on, under whatever alias."""
    reached: list[CodeType] = []

    def watch(frame: FrameType, event: str, arg: Any) -> None:
        reached.append(frame.f_code)
        if len(reached) > MOST_EVENTS:
            raise SystemExit  # a long optimization has shown all that it calls by now

    def watched(*args: Any) -> None:
        before = sys.getprofile()
        sys.setprofile(watch)
        try:
            function(*args)
        finally:
            sys.setprofile(before)

    with borrowed_randomness(function):
        run(watched, args)
    return set(reached)
