"""The notebook's variables that an answer reads, when it should use its arguments."""

import ast
import dis
import linecache
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from types import CodeType
from typing import NamedTuple

import numpy as np

from nncourse.checker.source import WITHHELD, Function, is_own, namespace, tree_of
from nncourse.checker.trials import Trial
from nncourse.checker.verdict import Marked


class Leak(NamedTuple):
    """A variable that the answer reads from the notebook."""

    name: str
    place: Marked
    certain: bool  # it cannot be a constant of the learner's own


def stand_ins(answer: Function, names: Iterable[str]) -> set[str]:
    """Return the names that are like an argument which is never read, as `lmbda` is like `lam`."""
    if (tree := tree_of(answer)) is None:
        return set()
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return {
        name
        for unread in {argument.arg for argument in tree.args.args} - read
        for name in names
        if name[0].lower() == unread[0] and get_close_matches(name.lower(), [unread], cutoff=0.5)
    }


def place_of(op: dis.Instruction, code: CodeType) -> Marked:
    """Return the line that an instruction comes from, with its part marked."""
    span = op.positions or dis.Positions()
    line = linecache.getline(code.co_filename, span.lineno or 0).rstrip()
    return Marked(span.lineno or 0, line, span.col_offset or 0, span.end_col_offset or 0)


def withheld_reads(error: BaseException | None) -> list[Leak]:
    """Return the lesson's data that a function mentions, if it raised because that was withheld."""
    if not isinstance(error, NameError):
        return []
    *_, (frame, number) = traceback.walk_tb(error.__traceback__)
    if f"{WITHHELD}{error.name}" not in frame.f_globals:
        return []
    found = {
        op.argval: Leak(op.argval, place_of(op, frame.f_code), certain=True)
        for op in dis.get_instructions(frame.f_code)
        if op.opname == "LOAD_GLOBAL" and WITHHELD + op.argval in frame.f_globals
    }
    return sorted(found.values(), key=lambda leak: leak.place.number != number)


def leaks(answer: Function, first: Trial) -> list[Leak]:
    """Return the notebook's variables that are read by the code that this trial reached."""
    if withheld := withheld_reads(first.run.error):
        return withheld
    exercise, outside, found = first.exercise, namespace(answer), dict[str, Leak]()
    usual = {name.lower() for name in [*exercise.worked.__code__.co_varnames, "m", "n", "k"]}
    suspects = stand_ins(answer, outside)
    for code in sorted(first.run.reached, key=lambda code: code.co_firstlineno):
        for op in dis.get_instructions(code) if is_own(code.co_filename) else ():
            name, span = op.argval, op.positions
            if op.opname != "LOAD_GLOBAL" or name in found or not (span and span.lineno):
                continue
            value = outside.get(name)
            parts = value if isinstance(value, list | tuple) and value else [value]
            data = any(isinstance(part, np.ndarray) for part in parts)
            numbers = all(isinstance(part, int | float | np.number) for part in parts)
            constant = name.isupper() and len(name) > 2
            if exercise.parameters and (data or numbers):
                place = place_of(op, code)
                if not place.pieces()[2].startswith(".append"):  # a log of the learner's own
                    certain = name in suspects or (not constant and (data or name.lower() in usual))
                    found[name] = Leak(name, place, certain)
    return list(found.values())
