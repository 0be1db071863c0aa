"""The true delta of each array that a loss works out, for telling right steps from wrong ones.

An array's delta is the slope of the loss along it, and that can be measured: run the loss again,
and nudge that one array as it appears. A step of the learner's backprop is right if it gives one
of these deltas, up to a factor, since people divide by the number of examples at different steps.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from types import FrameType
from typing import Any

import numpy as np

from nncourse.checker.backprop.slopes import DIRECTIONS, TOLERANCE, typical
from nncourse.checker.locate.clues import Truth
from nncourse.checker.locate.program import Program
from nncourse.checker.locate.values import fingerprint
from nncourse.checker.watching import WATCHER, Watcher
from nncourse.support.inputs import Array

Sighted = tuple[ast.expr, int]  # an expression, and which of its runs
WATCHED = ast.BinOp | ast.Call | ast.Name | ast.Subscript | ast.Attribute
STEP = 1e-7  # times the size of the array's entries
MOST_WORK = 400_000  # values that are watched, over all runs: a second or so
NUMBERS_IN_A_VALUE = 2_000  # a large array counts as several


class Deltas(Watcher):
    """This measures the deltas of `program`, the learner's loss, which `run` calls at one point."""

    def __init__(self, program: Program, run: Callable[[], float]) -> None:
        super().__init__()
        self.directions = cache(self.draw_directions)
        self.runs: Counter[ast.expr] = Counter()
        self.arrays: dict[Sighted, Array] = {}
        self.nudge: tuple[Sighted, Array] | None = None
        self.slopes: dict[int, list[Array]] = defaultdict(list)  # by the size of their array
        with program.lent(**{WATCHER: self}):
            for part in program.parts:
                part.install(self.rewritten(part.tree))
            self.measure(run)

    def wants(self, node: ast.AST) -> bool:
        return isinstance(node, WATCHED) and not isinstance(getattr(node, "ctx", None), ast.Store)

    def value(self, expression: ast.expr, value: Any, frame: FrameType) -> Any:
        self.runs[expression] += 1
        sighted = expression, self.runs[expression]
        if self.nudge:
            return value + self.nudge[1] if sighted == self.nudge[0] else value
        if isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size > 1:
            self.arrays[sighted] = value.copy()
        return value

    def draw_directions(self, size: int) -> Array:
        """Return the directions in which every array of this size is nudged, one in each row."""
        return np.random.default_rng(size).normal(size=(DIRECTIONS, size))

    def measure(self, run: Callable[[], float]) -> None:
        """Measure as many deltas as the limit allows, leaving the innermost loops for last."""
        loss, runs = run(), self.runs.copy()
        self.forward = set(map(fingerprint, self.arrays.values()))
        numbers = sum(array.size for array in self.arrays.values())
        work = DIRECTIONS * (runs.total() + numbers // NUMBERS_IN_A_VALUE)
        for sighted in sorted(self.arrays, key=lambda s: runs[s[0]])[: MOST_WORK // work]:
            array, rises = self.arrays[sighted], []
            for direction in self.directions(array.size):
                self.runs.clear()
                self.nudge = sighted, STEP * (typical(array) or 1) * direction.reshape(array.shape)
                rises.append(run() - loss)
            self.slopes[array.size].append(np.array(rises))

    def truth_of(self, array: Array) -> Truth:
        """Return what is known of an array that the learner's backprop works out."""
        if not isinstance(array, np.ndarray) or array.dtype.kind != "f":
            return Truth.UNKNOWN
        comparable = array.size in self.slopes and array.any()
        for layout in (array, array.T) if comparable else ():
            predicted = self.directions(array.size) @ layout.ravel()
            if is_a_multiple(predicted, np.array(self.slopes[array.size])):
                return Truth.DELTA
        if fingerprint(array) in self.forward:
            return Truth.FORWARD
        return Truth.UNMATCHED if comparable else Truth.UNKNOWN


def is_a_multiple(vector: Array, rows: Array) -> bool:
    """Return whether the vector is one of these rows times a number."""
    factors = rows @ vector / np.sum(rows**2, axis=1)
    left_over = np.linalg.norm(vector - factors[:, None] * rows, axis=1)
    return bool(np.any(left_over < TOLERANCE * np.linalg.norm(vector)))
