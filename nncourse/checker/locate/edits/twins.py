"""The same slip in several places, as when a line is copied for the next layer.

No single change repairs such an answer, so changes that are alike are also tried together.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from nncourse.checker.locate.change import Edit
from nncourse.checker.locate.syntax import Slot, text

REPEATED = 0.25  # added to the cost, so that one change is preferred where it is enough
MOST_TWINS = 6  # two uses in each of three layers
LAYER_NUMBER = re.compile(r"(?<=[A-Za-z_])\d+|(?<=\[)\d(?=])")  # as in Theta1 or thetas[0]
VARIABLE_NAME = re.compile(r"(?<![.\w])(?!np\.|nc\.)[A-Za-z_]\w*")


def twins(singles: list[Edit]) -> Iterator[Edit]:
    """Yield edits that make one change in a few like places, such as for Theta1 and for Theta2."""
    groups: dict[tuple[Any, ...], dict[ast.AST, Edit]] = defaultdict(dict)
    sources: dict[ast.AST, str] = {}
    for edit in singles:
        _, statement, slot, new = edit.changes[0]
        for node in {statement, slot.node} - sources.keys():
            sources[node] = text(node)
        for likeness in likenesses(statement, slot, sources[statement], sources[slot.node], new):
            groups[likeness].setdefault(slot.node, edit)
    # Edits may be alike in several ways, and should still be tried together only once.
    different = {tuple(map(id, group.values())): list(group.values()) for group in groups.values()}
    for group in different.values():
        if 2 <= len(group) <= MOST_TWINS:
            changes = tuple(edit.changes[0] for edit in group)
            yield Edit(group[0].cost + REPEATED, group[0].about, changes)


def likenesses(
    statement: ast.stmt, slot: Slot, line: str, old: str, new: str
) -> Iterator[tuple[Any, ...]]:
    """Yield keys for the ways in which a change can be like another.

    Changes that share one are twins. `line`, `old` and `new` are the source of the statement, and
    of the slot before and after the change.
    """
    change = without_layers(old), without_layers(new)
    if isinstance(slot.node, ast.Name | ast.Constant):
        yield "within one line", statement, old, new
        yield "in lines that differ by layer", without_layers(line), *change
    else:
        yield "in expressions that differ by layer", *change
        yield "within one line, on other names", statement, without_names(old), without_names(new)
    if old in new or not isinstance(slot.node, ast.Name | ast.Constant):
        step = without_layers(new.replace(old, "{0}")) if old in new else without_names(new)
        yield "in lines of one form", without_names(line), without_names(old), step, slot.key


@lru_cache(4096)
def without_layers(code: str) -> str:
    """Return code in which `Theta1` and `Theta2` look the same."""
    return LAYER_NUMBER.sub("", code)


@lru_cache(4096)
def without_names(code: str) -> str:
    """Return code in which all variables look the same."""
    return VARIABLE_NAME.sub("v", without_layers(code))
