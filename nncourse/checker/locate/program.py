"""An answer and its helpers as syntax trees, which can be edited and run again.

A function is edited by giving it new code, so that aliases, decorators and closures all follow.

The work that this takes is counted in steps, and not in seconds, so that an answer gets the same
verdict on every machine. A step is one statement on small arrays, which takes a few microseconds.
"""

import ast
import inspect
import linecache
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from types import CodeType
from typing import Any

import numpy as np

from nncourse.checker import source
from nncourse.checker.definition import EXERCISES
from nncourse.checker.helpers import passes_its_check
from nncourse.checker.locate.syntax import blocks, parsed
from nncourse.checker.source import Function
from nncourse.checker.trials import Run, Trial, bare_run

LONGEST_RUN = 200_000  # steps, which is far more than a right answer takes on any case
BACKSTOP = 3.0  # seconds of the processor's time, for a run whose single steps are huge


class Endless(BaseException):
    """A run has used up its steps. A learner's `except Exception` lets this through."""


@dataclass(eq=False)
class Part:
    """One of the learner's functions."""

    function: Any
    tree: ast.FunctionDef
    code: CodeType  # as the learner wrote it
    is_helper: bool
    passed: bool  # it is a helper that passes its own check, so it is never edited or blamed
    familiar: bool  # it is a helper that gives what some neuron does, under another name

    def line(self, number: int) -> str:
        """Return a line of the function's cell or file, as the learner typed it."""
        return linecache.getline(self.code.co_filename, number).rstrip()

    def install(self, tree: ast.FunctionDef) -> None:
        """Make the function do what this tree says."""
        free = self.code.co_freevars
        if free:  # a closure compiles only inside a function that has its variables
            outer = parsed(f"def outer({', '.join(free)}): ...", tree)
            outer.body, tree = [tree], outer
        code = compile(ast.Module([tree], []), self.code.co_filename, "exec", dont_inherit=True)
        code = last_function_in(code)
        self.function.__code__ = last_function_in(code) if free else code

    def refresh(self) -> None:
        """Install its own tree, with each call and each round of a loop counting its steps."""
        repeated = ast.For | ast.While | ast.FunctionDef
        counted = [block for owner, block in blocks(self.tree) if isinstance(owner, repeated)]
        for block in counted:
            block.insert(0, tick_of(len(block)))
        try:
            self.install(self.tree)
        finally:
            for block in counted:
                del block[0]


def last_function_in(code: CodeType) -> CodeType:
    """Return the code of the last function that this code defines. Its defaults come before it."""
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)][-1]


@cache
def tick_of(steps: int) -> ast.stmt:
    """Return the statement that calls `Program.tick`."""
    return ast.parse(f"tick_({steps})").body[0]


def is_familiar(helper: Function) -> bool:
    """Return whether a helper would pass some exercise that works entry by entry."""
    if helper.__code__.co_argcount != 1:
        return False
    each = np.vectorize(helper, otypes=[float])
    for exercise in EXERCISES.values():
        is_plain = len(exercise.parameters) == 1 and not (exercise.judge or exercise.through)
        if is_plain and Trial(exercise, bare_run(exercise, each, exercise.example)).right:
            return True
    return False


def functions_of(answer: Function, run: Run) -> list[Any]:
    """Return the answer, and then the learner's functions and methods that it called in a run."""
    found, classes, waiting = list[Any](), list[type](), [answer]
    while waiting:
        function = source.unwrapped(waiting.pop())
        if inspect.isclass(function) and function not in classes:
            classes.append(function)
            waiting += filter(inspect.isfunction, vars(function).values())
        elif inspect.isfunction(function) and function not in found:
            code = function.__code__
            if source.is_own(code.co_filename) and (code in run.reached or not found):
                found.append(function)
                waiting += filter(callable, source.namespace(function).values())
    return found


class Program:
    """The parts of an answer whose source can be had, and a count of the work done on them."""

    def __init__(self, answer: Function, run: Run) -> None:
        self.answer, self.parts = answer, list[Part]()
        for function in functions_of(answer, run):
            if tree := source.tree_of(function):
                helper = bool(self.parts)
                passed = helper and passes_its_check(function)
                familiar = helper and not passed and is_familiar(function)
                code = function.__code__
                self.parts.append(Part(function, tree, code, helper, passed, familiar))
        self.suspects = [part for part in self.parts if not part.passed]
        self.constants: dict[str, float] = {}  # from outside it, which an edit may bring in
        self.steps = 0
        self.last_step = self.deadline = np.inf  # of the run in hand

    def allow(self, steps: int = LONGEST_RUN) -> None:
        """Stop what runs next after this many steps."""
        self.last_step, self.deadline = self.steps + steps, time.process_time() + BACKSTOP

    def tick(self, steps: int) -> None:
        """Count some steps of the learner's code, and stop it if it has had all it is allowed."""
        self.steps += steps
        if self.steps > self.last_step or time.process_time() > self.deadline:
            raise Endless

    @contextmanager
    def lent(self, **names: Any) -> Iterator[None]:
        """Let the functions see these names for now, and give them their code back afterwards."""
        with ExitStack() as undo:
            for part in self.parts:
                undo.callback(setattr, part.function, "__code__", part.function.__code__)
                visible = part.function.__globals__
                for name, value in names.items():
                    if name in visible:
                        undo.callback(visible.__setitem__, name, visible[name])
                    else:
                        undo.callback(visible.pop, name)
                    visible[name] = value
            yield
