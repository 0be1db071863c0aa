"""Where some arrays of a result are right, find the statements that could have spoiled the others.

Each statement's value is scaled in turn, to see which arrays of the result move. A statement that
moves a right array is very likely right itself. One that moves every wrong array and no right one
is a suspect. An experiment follows the numbers through dicts, caches and loops, as reading cannot.
"""

import ast
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nncourse.checker.locate.change import Change, Edit, evaluated
from nncourse.checker.locate.clues import Clues, WrongStep, first_wrong_step
from nncourse.checker.locate.mender import Mender
from nncourse.checker.locate.syntax import Slot, slots, text
from nncourse.checker.locate.trace import Trace
from nncourse.support.inputs import Array

SCALE = 1.37  # any number but 1 would do
# These are added to the cost of an edit, on the scale of `edits`.
CLEARED = 3.0  # so it is tried only after every edit elsewhere
UNKNOWN = 0.5  # such as a loop's range, an index or a mask, which cannot be scaled
SHARED = 1.0  # the loss runs it too, and the loss is taken to be right
FIRST_WRONG = -0.5  # the first step that turns a true delta into something else
ONLY_RENAMES = -0.5  # a suspect such as `dZ = dA` is where a forgotten step belongs


class Influence(NamedTuple):
    """What the experiments showed. With none made, it favours no statement."""

    suspects: Sequence[ast.stmt] = ()  # in the order in which they first ran
    costs: dict[ast.stmt, float] = {}
    wrong_step: WrongStep | None = None

    def cost(self, edit: Edit) -> float:
        """Return what to add to an edit's cost, for where it is."""
        if not self.costs:
            return 0
        return min(self.costs.get(statement, 0) for statement in edit.statements)


def worked_out_by(statement: ast.stmt) -> list[ast.expr]:
    """Return what a statement sets, returns or appends. Of a tuple, return each calculation."""
    match statement:
        case ast.Expr(ast.Call(args=[*_, last])):
            return [last]
        case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.Return(ast.expr() as value):
            if isinstance(value, ast.Tuple | ast.List | ast.Dict):
                items = value.values if isinstance(value, ast.Dict) else value.elts
                return [item for item in items if isinstance(item, ast.BinOp | ast.Call)]
            return [value]
    return []


def moved_by(statement: ast.stmt, slot: Slot, mender: Mender, trace: Trace) -> set[int]:
    """Return the arrays of the result that change when this value, if of floats, is scaled."""
    mender.program.allow()
    part = trace.part_of[statement]
    (sample,) = evaluated(slot.node, part, trace.snapshots[statement][:1])
    is_numbers = isinstance(sample, float | np.floating | np.ndarray)
    if not (is_numbers and np.asarray(sample).dtype.kind == "f"):
        return set()
    edit = Edit(0, "", (Change(part, statement, slot, f"{SCALE} * {text(slot.node)}"),))
    with edit.made(), edit.installed():
        after = mender.rerun(trace.trial).got or []
    pairs = enumerate(zip(trace.trial.got or [], after, strict=False))
    return {i for i, (old, new) in pairs if not is_unmoved(old, new)}


def is_unmoved(old: Array, new: Array) -> bool:
    """Return whether two arrays are equal up to rounding.

    Rounding is all that is left where the scale cancels, as in a softmax.
    """
    return old.shape == new.shape and np.allclose(old, new, atol=1e-12, equal_nan=True)


def influence_of(mender: Mender, trace: Trace, clues: Clues) -> Influence:
    """Make the experiments, and weigh each statement by them and by the true deltas."""
    wrong, in_the_loss = set(clues.wrong), [part.function for part in clues.loss.parts]
    suspects, costs = [], {}
    for statement in trace.runs:
        places = [slot for slot in slots(statement) if slot.node in worked_out_by(statement)]
        moved = [moved_by(statement, slot, mender, trace) for slot in places]
        if wrong in moved:
            suspects.append(statement)
            renames = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Name)
            costs[statement] = ONLY_RENAMES if renames else 0
        elif moved and all(arrays - wrong for arrays in moved):
            costs[statement] = CLEARED
        else:
            costs[statement] = UNKNOWN
        if trace.part_of[statement].function in in_the_loss:
            costs[statement] = max(costs[statement], SHARED)
    if step := first_wrong_step(trace, clues, [s for s in costs if costs[s] <= UNKNOWN]):
        event = step.event
        for near in filter(None, [*event.parents, event.caller]):
            costs[near.statement] = min(costs[near.statement], 0)
        costs[event.statement] = FIRST_WRONG
    return Influence([s for s in suspects if costs[s] <= 0], costs, step)
