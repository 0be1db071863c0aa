"""A learner's answer and its helpers as syntax trees, which can be edited and run again."""

import ast
import inspect
import linecache
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

import nncourse as nc
from nncourse.checker import source
from nncourse.checker.definition import EXERCISES
from nncourse.checker.errors import own_frames
from nncourse.checker.source import Function
from nncourse.checker.trials import Run, Trial, bare_run

Rewrite = Callable[[ast.AST, list[ast.stmt]], list[ast.stmt]]  # (its owner, a block) -> a block
# Work is counted in steps, and not in seconds, so that a verdict is the same on every machine.
# A step is one statement of the learner's, which takes some microseconds.
LONGEST_RUN = 200_000  # steps
BACKSTOP = 3.0  # seconds of the processor's time, for a run whose single steps are huge


class Endless(BaseException):
    """An edit made a loop run far longer than it did. `except Exception` lets it through."""


class Part(NamedTuple):
    """One of the learner's functions."""

    function: Any
    tree: ast.FunctionDef
    code: CodeType  # as the learner wrote it
    sound: bool  # it is a helper that is right in itself, as most learners' own sigmoid is

    def line(self, number: int) -> str:
        return linecache.getline(self.code.co_filename, number).rstrip()


def blocks(tree: ast.AST) -> Iterator[tuple[ast.AST, list[ast.stmt]]]:
    """Each list of statements, with the statement that owns it."""
    for field in ("body", "orelse", "finalbody", "handlers"):
        if block := getattr(tree, field, None):
            if field != "handlers":
                yield tree, block
            for statement in block:
                yield from blocks(statement)


def parsed(text: str, place: ast.AST) -> Any:
    """A statement, numbered as if it stood at `place`."""
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


@cache
def tick_of(steps: int) -> ast.stmt:
    return ast.parse(f"tick_({steps})").body[0]


def with_ticks(owner: ast.AST, block: list[ast.stmt]) -> list[ast.stmt]:
    """A function, or a round of a loop, begins by counting its statements as work."""
    counted = isinstance(owner, ast.For | ast.While | ast.FunctionDef)
    return [tick_of(len(block)), *block] if counted else block


def is_sound(helper: Function) -> bool:
    """Whether it would pass as the answer to an exercise that works entry by entry."""
    if helper.__code__.co_argcount != 1:
        return False
    each = np.vectorize(helper, otypes=[float])
    alike = (e for e in EXERCISES.values() if len(e.parameters) == 1 and not (e.judge or e.through))
    return any(Trial(e, bare_run(e, each, e.example)).right for e in alike)


class Program:
    """Edits act on the functions themselves, so aliases, decorators and closures all follow."""

    def __init__(self, answer: Function, run: Run) -> None:
        self.parts: list[Part] = []
        self.steps = 0  # of work, so far
        self.last_step = self.deadline = np.inf  # of the run in hand
        waiting, classes = [answer], []
        stopped = {frame.f_code for frame, _ in own_frames(run.error)} if run.error else set()
        while waiting:
            function = source.unwrapped(waiting.pop())
            if inspect.isclass(function) and function not in classes:
                classes.append(function)
                waiting += filter(inspect.isfunction, vars(function).values())
            if not inspect.isfunction(function) or any(p.function is function for p in self.parts):
                continue
            code = function.__code__
            mine = source.is_own(code.co_filename) and (code in run.reached or not self.parts)
            if mine and (tree := source.tree_of(function)):
                for node in ast.walk(tree):  # what `empty` leaves in memory could pass by luck
                    if isinstance(node, ast.Attribute) and node.attr in ("empty", "empty_like"):
                        node.attr = node.attr.replace("empty", "zeros")
                sound = bool(self.parts) and code not in stopped and is_sound(function)
                self.parts.append(Part(function, tree, code, sound))
                waiting += filter(callable, source.namespace(function).values())

    def tick(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.last_step or time.process_time() > self.deadline:
            raise Endless

    def allow(self, steps: int = LONGEST_RUN) -> None:
        """Stop the next run after this many steps."""
        self.last_step, self.deadline = self.steps + steps, time.process_time() + BACKSTOP

    def install(self, part: Part, rewrite: Rewrite = with_ticks) -> None:
        """Make the function do what its tree now says."""
        before = [(owner, block, block[:]) for owner, block in blocks(part.tree)]
        tree: Any = part.tree
        if free := part.code.co_freevars:
            tree = parsed(f"def outer({', '.join(free)}): ...", part.tree)
            tree.body = [part.tree]
        try:
            for owner, block, _ in before:
                block[:] = rewrite(owner, block)
            code = compile(ast.Module([tree], []), part.code.co_filename, "exec", dont_inherit=True)
        finally:
            for _, block, statements in before:
                block[:] = statements
        for _ in range(2 if free else 1):
            code = [constant for constant in code.co_consts if inspect.iscode(constant)][-1]
        part.function.__code__ = code

    @contextmanager
    def lent(self, **hooks: Function) -> Iterator[None]:
        """The functions can see these hooks for now, and get their own code back afterwards."""
        with ExitStack() as undo:
            for function, *_ in self.parts:
                undo.callback(setattr, function, "__code__", function.__code__)
                visible = function.__globals__
                for name, value in ({"np": np, "nc": nc, "tick_": self.tick} | hooks).items():
                    if name not in visible:
                        undo.callback(visible.pop, name)
                    elif name in hooks:
                        undo.callback(visible.__setitem__, name, visible[name])
                    else:
                        continue
                    visible[name] = value
            yield
