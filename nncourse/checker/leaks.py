"""The notebook's variables that an answer reads, when it should use its arguments."""

import ast
import dis
import linecache
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from nncourse.checker.source import Function, is_own, namespace, tree_of
from nncourse.checker.trials import Trial
from nncourse.checker.verdict import Marked


class Leak(NamedTuple):
    """A variable that the answer reads from the notebook."""

    name: str
    place: Marked
    certain: bool  # it cannot be a constant of the learner's own


def stand_ins(answer: Function, names: Iterable[str]) -> set[str]:
    """Those that resemble an argument which it never reads, as `lmbda` resembles `lam`."""
    if (tree := tree_of(answer)) is None:
        return set()
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return {
        name
        for unread in {argument.arg for argument in tree.args.args} - read
        for name in names
        if name[0].lower() == unread[0] and get_close_matches(name.lower(), [unread], cutoff=0.5)
    }


def leaks(answer: Function, first: Trial) -> list[Leak]:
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
                line = linecache.getline(code.co_filename, span.lineno).rstrip()
                place = Marked(span.lineno, line, span.col_offset or 0, span.end_col_offset or 0)
                if not place.pieces()[2].startswith(".append"):  # a log of the learner's own
                    certain = name in suspects or (not constant and (data or name.lower() in usual))
                    found[name] = Leak(name, place, certain)
    return list(found.values())
