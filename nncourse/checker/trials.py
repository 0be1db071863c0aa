"""Call an answer so that nothing it does outlasts the call, and compare what it gives."""

import builtins
import io
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, takewhile
from types import CodeType, FrameType
from typing import Any

import numpy as np

import nncourse as nc
from nncourse.checker.definition import EXERCISES, Args, Exercise, copied
from nncourse.checker.results import Parts, as_parts, same, shapes_of
from nncourse.checker.source import Function, is_own, namespace
from nncourse.checker.verdict import Finding

MOST_PRINTED = 10_000  # characters
MOST_EVENTS = 20_000  # a long optimization has shown all that it calls by then
RUBBISH = 113  # no likely result, and it fits in every type of integer


class Printout(io.StringIO):
    """This keeps the start of what is printed, so that an endless loop cannot fill the memory."""

    def write(self, text: str) -> int:
        return super().write(text) if self.tell() < MOST_PRINTED else len(text)


@dataclass
class Run:
    """One call of a function: what it was given, and all that it did."""

    args: Args
    after: Args  # the learner's copies of them, as the call left them
    value: Any = None
    error: BaseException | None = None
    printed: str = ""
    overflowed: bool = False
    reached: set[CodeType] = field(default_factory=set)  # the functions called, under any alias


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


@contextmanager
def replaced(module: Any, **values: Any) -> Iterator[None]:
    """Give these names of a module other values for a while."""
    names = vars(module)
    before = {name: names[name] for name in values if name in names}
    names.update(values)
    try:
        yield
    finally:
        for name in values:
            names.pop(name, None)
        names.update(before)


def display(*things: object, **options: object) -> None:
    """Print what a notebook would display."""
    for thing in things:
        print(repr(thing))


def with_rubbish(make: Function) -> Function:
    """Wrap a function such as `np.empty`, so that it fills its array with rubbish.

    `np.empty` gives whatever was in memory. If that were zeros, an answer could pass by luck.
    """

    def filled(*args: Any, **options: Any) -> Any:
        array = make(*args, **options)
        if array.dtype.kind in "fiub" and is_own(sys._getframe(1).f_code.co_filename):
            array.fill(np.nan if array.dtype.kind == "f" else RUBBISH)
        return array

    return filled


UNSET = {"empty": with_rubbish(np.empty), "empty_like": with_rubbish(np.empty_like)}


@contextmanager
def contained(function: Function) -> Iterator[tuple[Printout, list[warnings.WarningMessage]]]:
    """Catch what is printed and warned, and put NumPy's settings back afterwards."""
    printout = Printout()
    with (
        borrowed_randomness(function),
        np.errstate(all="warn", under="ignore"),
        np.printoptions(),
        replaced(np, **UNSET),
        replaced(builtins, display=display),
        warnings.catch_warnings(record=True) as caught,
        redirect_stdout(printout),
        redirect_stderr(printout),
    ):
        warnings.simplefilter("default")
        yield printout, caught


def bare_run(exercise: Exercise, answer: Function, args: Args) -> Run:
    """Call an answer on copies of the arguments, and keep its result or its error."""
    result = Run(args, copied(args))
    try:
        result.value = exercise.call(answer, result.after)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit too
        result.error = error
    return result


def building_blocks(exercise: Exercise) -> set[Function]:
    """Return the package's answers to earlier exercises.

    What they call is not the learner's doing.
    """
    earlier = takewhile(lambda name: name != exercise.name, EXERCISES)
    functions = {getattr(nc, name) for name in earlier if name in nc.__all__}
    return functions - {*exercise.shortcuts}


def watched_run(exercise: Exercise, answer: Function, args: Args, blocks: set[Function]) -> Run:
    """Run an answer, and note each function that it calls, unless one of the `blocks` does so."""
    reached, calls = set[CodeType](), count()
    before, allowed, inside = sys.getprofile(), {block.__code__ for block in blocks}, False

    def note(frame: FrameType, event: str, arg: Any) -> None:
        nonlocal inside
        if event == "call":
            code = frame.f_code
            if is_own(code.co_filename) or (
                frame.f_back and is_own(frame.f_back.f_code.co_filename)
            ):
                inside = code in allowed
            if not inside:
                reached.add(code)
            if next(calls) > MOST_EVENTS:
                sys.setprofile(None)

    with contained(answer) as (printout, caught):
        sys.setprofile(note)
        try:
            result = bare_run(exercise, answer, args)
        finally:
            sys.setprofile(before if callable(before) else None)  # cProfile's cannot be put back
    result.printed = "" if printout.closed else printout.getvalue()
    result.overflowed = any(warning.category is RuntimeWarning for warning in caught)
    result.reached = reached
    return result


def intact(before: Any, after: Any) -> bool:
    """Return whether an argument is unchanged, but for the rounding that an undone nudge leaves."""
    is_list = isinstance(before, list)
    if not isinstance(before, list | np.ndarray) or (given := as_parts(before, is_list)) is None:
        return True
    left = as_parts(after, is_list)
    return left is not None and same(left, given, 1e-9)


def layout(value: Any) -> Any:
    """Return what stays the same in an argument when only its entries are overwritten."""
    if isinstance(value, list):
        return [layout(part) for part in value]
    return (value.shape, value.dtype) if isinstance(value, np.ndarray) else id(value)


class Trial:
    """One run of an answer, beside the worked solution's run on the same arguments."""

    def __init__(self, exercise: Exercise, result: Run, rights: list[Run] | None = None) -> None:
        self.exercise, self.run = exercise, result
        self.got = as_parts(result.value, exercise.gives_list)
        if rights:
            self.rights = rights

    def again(self, result: Run) -> "Trial":
        """Return the trial of another run on these arguments, which shares the right results."""
        return Trial(self.exercise, result, self.rights)

    @cached_property
    def rights(self) -> list[Run]:
        """Return the worked solution's run, and that of each other solution that passes."""
        solutions = (self.exercise.worked, *self.exercise.also_right)
        with np.errstate(all="ignore"):
            return [bare_run(self.exercise, worked, self.run.args) for worked in solutions]

    @cached_property
    def changed(self) -> list[str]:
        """Return the arguments that the answer wrote into, though the worked solution does not."""
        names = [] if self.exercise.through else self.exercise.parameters
        arguments = enumerate(zip(names, self.run.args, self.run.after, strict=False))
        return [
            name
            for i, (name, before, after) in arguments
            if not intact(before, after) and intact(before, self.rights[0].after[i])
        ]

    @property
    def overwritten(self) -> Args:
        """Return the arguments with the values that the learner wrote into them."""
        pairs = zip(self.run.args, self.run.after, strict=True)
        return tuple(
            after if layout(after) == layout(before) else before for before, after in pairs
        )

    @property
    def expected(self) -> Any:
        """Return the worked solution's result, as it gave it."""
        return self.rights[0].value

    @cached_property
    def want(self) -> Parts:
        """Return the worked solution's result as arrays, to compare with `got`."""
        return as_parts(self.expected, self.exercise.gives_list) or []

    @cached_property
    def faults(self) -> list[Finding]:
        """Return what the exercise's judge, if it has one, finds wrong with the result."""
        judge = self.exercise.judge
        return judge(self.got, *self.run.args) if judge and self.got is not None else []

    @property
    def misshapen(self) -> bool:
        """Return whether the result is made of numbers, in the wrong shape."""
        if self.exercise.judge:
            return any(fault.name == "wrong-shape" for fault in self.faults)
        return self.got is not None and shapes_of(self.got) != shapes_of(self.want)

    @cached_property
    def values_right(self) -> bool:
        """Return whether the result is right, whatever became of the arguments."""
        if self.exercise.excused and self.exercise.excused(self.got, *self.run.args):
            return True
        if self.got is None:
            return False
        if self.exercise.judge:
            return not self.faults
        wants = (as_parts(right.value, self.exercise.gives_list) or [] for right in self.rights)
        return any(self.exercise.same(self.got, want) for want in wants)

    @property
    def right(self) -> bool:
        """Return whether the result is right, and the arguments were left alone."""
        return self.values_right and not self.changed


def attempt(exercise: Exercise, answer: Function, calls: list[Args]) -> list[Trial]:
    """Return a trial of the answer on each of these calls."""
    blocks = building_blocks(exercise)
    return [Trial(exercise, watched_run(exercise, answer, args, blocks)) for args in calls]
