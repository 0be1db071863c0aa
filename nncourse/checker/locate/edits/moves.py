"""Edits to the order of events: a line comes too late, is wrongly indented, or runs only once."""

import ast
from collections.abc import Iterator

from nncourse.checker.locate.change import Change, Edit
from nncourse.checker.locate.edits.option import GIVEAWAY, OMISSION, SLIP
from nncourse.checker.locate.program import Part
from nncourse.checker.locate.syntax import Slot, blocks, read_by, set_by, statements

Block = list[ast.stmt]
FURTHEST = 4  # statements; a misplaced line is nearly always this close to its place
MOST_TOTALS = 2  # that are moved above a loop together
SEVERAL = 0.25  # added to the cost if more than one statement moves


def move(part: Part, cost: float, moved: Block, whither: str, *blocks: tuple[Block, Block]) -> Edit:
    """Return the edit that gives some blocks new contents. They come as pairs (old, new)."""
    first, last = moved[0], moved[-1]
    changes = [Change(part, first, Slot(first, old, slice(None)), new) for old, new in blocks]
    lines = f"line {first.lineno}"
    if last is not first:
        cost, lines = cost + SEVERAL, f"lines {first.lineno} to {last.end_lineno}"
    about = "where it stands, and its indentation"
    return Edit(cost, about, tuple(changes), move=f"move {lines} {whither}")


def moves(part: Part) -> Iterator[Edit]:
    """Yield every move within one function."""
    for _, block in blocks(part.tree):
        for i, statement in enumerate(block):
            for k in range(max(0, i - FURTHEST), i):
                sooner = [*block[:k], statement, *block[k:i], *block[i + 1 :]]
                whither = f"above line {block[k].lineno}"
                yield move(part, OMISSION, [statement], whither, (block, sooner))
            if isinstance(statement, ast.For | ast.While | ast.If):
                yield from moves_across(part, block, statement)
            if isinstance(statement, ast.If) and could_repeat(statement):
                loop = ast.copy_location(ast.While(statement.test, statement.body, []), statement)
                change = Change(part, statement, Slot(statement, block, i), loop)
                words = f"change the `if` of line {statement.lineno} to `while`"
                yield Edit(SLIP, "whether once is enough", (change,), move=words)


def could_repeat(branch: ast.If) -> bool:
    """Return whether an `if` could have been meant as a `while`: its body changes what it tests."""
    changed = {variable for statement in statements(branch) for variable in set_by(statement)}
    return not branch.orelse and bool(changed & read_by(branch))


def moves_across(part: Part, block: Block, owner: ast.For | ast.While | ast.If) -> Iterator[Edit]:
    """Yield moves into and out of the body of a loop or an `if`, which stands in `block`."""
    i, body = block.index(owner), owner.body
    before, after = block[:i], block[i + 1 :]
    name = f"the `{type(owner).__name__.lower()}` of line {owner.lineno}"

    for k in range(1, len(body)):  # the end of the body is indented too far
        outside = [*before, owner, *body[k:], *after]
        yield move(part, SLIP, body[k:], f"out of {name}", (body, body[:k]), (block, outside))

    for k in range(1, len(after) + 1):  # what follows is not indented far enough
        inside, outside = body + after[:k], [*before, owner, *after[k:]]
        yield move(part, SLIP, after[:k], f"into {name}", (body, inside), (block, outside))

    for k in range(len(body) - 1):  # totals start again in every round
        for end in range(k + 1, min(k + 1 + MOST_TOTALS, len(body))):
            moved, inside = body[k:end], body[:k] + body[end:]
            outside = [*before, *moved, owner, *after]
            yield move(part, OMISSION, moved, f"above {name}", (body, inside), (block, outside))

    changed = {variable for statement in statements(owner) for variable in set_by(statement)}
    for start in before[-FURTHEST:]:  # a total should start again in every round
        inside, outside = [start, *body], [other for other in block if other is not start]
        totals = [] if isinstance(owner, ast.If) else sorted(changed.intersection(set_by(start)))
        cost = GIVEAWAY if totals else OMISSION  # there are few of these, and the slip is common
        edit = move(part, cost, [start], f"into {name}", (body, inside), (block, outside))
        yield edit._replace(resets=totals[0]) if totals else edit
