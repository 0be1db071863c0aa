"""Every edit that the search may try on a learner's functions, and how to make one."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from nncourse.checker import edits
from nncourse.checker.program import Part, Program, blocks, parsed
from nncourse.checker.trace import Trace, ancestors, read_by, set_by, snapshot

SOUND = 2.0  # added to the cost of an edit to a helper that is right in itself
WHOLE = np.s_[:]
DIGITS_IN_NAMES = re.compile(r"(?<=[A-Za-z_])\d+|(?<=\[)\d(?=])")
NAMES = re.compile(r"(?<![.\w])(?!np\.|nc\.)[A-Za-z_]\w*")


class Change(NamedTuple):
    """`holder[key]`, which is `node`, becomes `new`: source text, or for a move, statements."""

    part: Part
    statement: ast.stmt
    node: Any
    holder: Any  # a list, or a node's attributes
    key: Any
    new: Any
    made: Any = None  # `new`, parsed once and for all, so that another edit can build on it


class Edit(NamedTuple):
    cost: float
    about: str
    changes: tuple[Change, ...]
    move: str = ""  # in words
    beside: ast.stmt | None = None  # a second place to show, for a move
    in_value: bool = False  # it is one change, on a statement's right-hand side

    @property
    def statements(self) -> set[ast.stmt]:
        return {change.statement for change in self.changes}

    @property
    def copies(self) -> bool:
        """Whether it may matter though no value changes."""
        return self.about == edits.COPY

    @property
    def growth(self) -> int:
        """How many terms it adds."""
        written = [change for change in self.changes if isinstance(change.new, str)]
        return sum(terms(built(change)) - terms(change.node) for change in written)


def terms(tree: ast.AST) -> int:
    return sum(isinstance(node, ast.expr) for node in ast.walk(tree))


def built(change: Change, numbered: bool = False) -> Any:
    _, _, node, _, _, new, made = change
    if made or not isinstance(new, str):
        return made or new
    statement: Any = parsed(new, node) if numbered else ast.parse(new).body[0]
    made = statement if isinstance(node, ast.stmt) else statement.value
    if isinstance(getattr(node, "ctx", None), ast.Store):
        for target in [made, *getattr(made, "elts", [])]:
            target.ctx = ast.Store()
    return made


def numbered(edit: Edit) -> Edit:
    """With its new code numbered as the old was, which takes time that most edits do not need."""
    return edit._replace(changes=tuple(c._replace(made=built(c, True)) for c in edit.changes))


@contextmanager
def applied(*repair: Edit) -> Iterator[None]:
    with ExitStack() as undo:
        for change in (change for edit in repair for change in edit.changes):
            new, holder, key = built(change), change.holder, change.key
            undo.callback(holder.__setitem__, key, holder[key])
            holder[key] = new
        yield


def slots(node: ast.AST) -> Iterator[tuple[ast.expr, Any, Any, ast.AST]]:
    """Each expression of a statement, outside its blocks: with its holder, key and parent."""
    for name, content in ast.iter_fields(node):
        places = enumerate(content) if isinstance(content, list) else [(name, content)]
        for key, child in places:
            if isinstance(child, ast.expr):
                yield child, content if isinstance(content, list) else vars(node), key, node
            if isinstance(child, ast.expr | ast.keyword | ast.comprehension):
                yield from slots(child) if not isinstance(child, ast.JoinedStr) else ()


def evaluated(node: ast.expr, part: Part, variables: dict[str, Any]) -> Any:
    """On copies of what it reads, since a call such as `pop` would spoil them for the next time."""
    read = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in variables}
    copies = snapshot({name: variables[name] for name in read})
    return edits.value_of(node, part.function.__globals__ | copies)


def edits_to(
    part: Part, block: list[ast.stmt], statement: ast.stmt, trace: Trace, helpers: list[str]
) -> Iterator[Edit]:
    if not trace.snapshots.get(statement):
        return
    before = trace.snapshots[statement][0]
    own = {name: value for name, value in before.items() if edits.category(value) != "other"}
    for cost, about, new in edits.restatements(statement, own):
        change = Change(part, statement, statement, block, block.index(statement), new)
        yield Edit(cost, about, (change,))
    right_side = {*ast.walk(statement.value)} if getattr(statement, "value", None) else set()  # type: ignore[attr-defined]
    in_a_call = read_by(statement) if isinstance(statement, ast.Expr) else set()
    for node, holder, key, parent in slots(statement):
        stored = isinstance(getattr(node, "ctx", None), ast.Store)
        value = own.get(getattr(node, "id", ""), ...) if stored else evaluated(node, part, before)
        options = edits.replacements(node, value, own)
        if isinstance(parent, ast.Call) and node is parent.func:
            options = chain(options, edits.other_helpers(node, helpers))
        if not (stored or isinstance(node, ast.Constant | ast.Slice | ast.Starred)):
            options = chain(options, edits.additions(node, value, own, parent is statement))
        for cost, about, new in options:
            if new in in_a_call and isinstance(value, list):
                continue  # NumPy would never reach the end of a list that holds itself
            change = Change(part, statement, node, holder, key, new)
            yield Edit(cost, about, (change,), in_value=node in right_side)


def moves(part: Part) -> Iterator[Edit]:
    """Statements go into or out of a loop or an `if`, or two of them change places."""

    def move(cost: float, moved: list[ast.stmt], words: str, *lists: Any) -> Edit:
        first, last = moved[0].lineno, moved[-1].end_lineno
        changes = tuple(Change(part, moved[0], moved[0], old, WHOLE, new) for old, new in lists)
        lines = f"lines {first} to {last}" if moved[1:] else f"line {first}"
        return Edit(cost + 0.05 * len(moved), edits.PLACE, changes, f"move {lines} {words}")

    for _, block in blocks(part.tree):
        for i, here in enumerate(block):
            before, after = block[:i], block[i + 1 :]
            for k in range(1, min(i, 3) + 1):
                new = [*before[:-k], here, *before[-k:], *after]
                above = move(1.6 + 0.1 * k, [here], f"above line {before[-k].lineno}", (block, new))
                yield above._replace(beside=before[-k])
            if not isinstance(here, ast.For | ast.While | ast.If):
                continue
            body, name = here.body, f"the `{type(here).__name__.lower()}` of line {here.lineno}"
            if isinstance(here, ast.For) and isinstance(inner := body[0], ast.For):
                swaps = [(here, inner), (inner, here)]
                changes = [
                    Change(part, a, a, vars(a), key, vars(b)[key])
                    for a, b in swaps
                    for key in ("target", "iter")
                ]
                words = f"swap the loops of lines {here.lineno} and {inner.lineno}"
                yield Edit(1.2, "which loop is inside which", tuple(changes), words, inner)
            for k in range(1, len(body)):
                new = [*before, here, *body[-k:], *after]
                yield move(1.1, body[-k:], f"out of {name}", (body, body[:-k]), (block, new))
                for j in range(max(0, k - 2), k):
                    new, left = [*before, *body[j:k], here, *after], body[:j] + body[k:]
                    yield move(1.3, body[j:k], f"above {name}", (body, left), (block, new))
            for k in range(1, len(after) + 1):
                new = [*before, here, *after[k:]]
                yield move(1.1, after[:k], f"into {name}", (body, body + after[:k]), (block, new))
            for k in reversed(range(max(0, i - 4), i)):
                new = [*before[:k], *before[k + 1 :], here, *after]
                reset = move(
                    1.3, [block[k]], f"into {name}", (body, [block[k], *body]), (block, new)
                )
                inside = (s for _, deeper in blocks(here) for s in deeper)
                users = (s for s in inside if {*set_by(s), *read_by(s)} & {*set_by(block[k])})
                yield reset._replace(beside=next(users, None))


def handovers(part: Part, trace: Trace) -> Iterator[Edit]:
    """A block should end by passing a value on to the next round, as in `start = end`."""
    for owner, body in blocks(part.tree):
        if not isinstance(owner, ast.For | ast.While | ast.If) or not trace.snapshots.get(owner):
            continue
        outer = trace.snapshots[owner][0]
        olds = [name for name in outer if edits.category(outer[name]) in ("count", "numbers")]
        news = [name for statement in body for name in set_by(statement)]
        if isinstance(test := getattr(owner, "test", None), ast.Compare):
            news += map(ast.unparse, [test.left, *test.comparators])
        for old, sign, new in product(olds, ("=", "+="), news):
            text, last = f"{old} {sign} {new}", body[-1]
            change = Change(part, last, last, body, WHOLE, [*body, parsed(text, last)])
            words = f"after line {last.end_lineno}, add `{text}`"
            reader = next((s for s in body if old in read_by(s)), None)
            about = "what one round of the loop hands on to the next"
            yield Edit(2, about, (change,), words, beside=reader)


def endings(part: Part) -> Iterator[Edit]:
    """A function does its work, and hands nothing back."""
    body = part.tree.body
    last = body[-1]
    for name in () if isinstance(last, ast.Return) else dict.fromkeys(set_by(last)):
        ending = [*body, parsed(f"return {name}", last)]
        words = f"end `{part.tree.name}` with `return {name}`"
        yield Edit(1, edits.KEPT, (Change(part, last, last, body, WHOLE, ending),), words)


def fresh_starts(part: Part) -> Iterator[Edit]:
    """A default such as `store=[]` is made only once, and keeps what earlier calls put in."""
    body, given = part.tree.body, part.tree.args
    for argument, default in zip(given.args[::-1], given.defaults[::-1], strict=False):
        if isinstance(default, ast.List | ast.Dict):
            text = f"{argument.arg} = {ast.unparse(default)}"
            change = Change(part, part.tree, default, body, WHOLE, [parsed(text, default), *body])
            words = f"begin `{part.tree.name}` with `{text}`"
            yield Edit(0.5, "what it keeps from one call to the next", (change,), words)


def renamings(part: Part) -> Iterator[Edit]:
    """A variable is overwritten while its old value is still needed."""
    for _, block in blocks(part.tree):
        for i, statement in enumerate(block):
            match statement:
                case ast.Assign(targets=[ast.Name(id=name) as target] as targets):
                    first, scope = (target, targets, 0), block[i + 1 :]
                case ast.Assign(
                    targets=[ast.Tuple(elts=[ast.Name(id=name) as target, *_] as targets)]
                ):
                    first, scope = (target, targets, 0), block[i + 1 :]
                case ast.For(target=ast.Name(id=name) as target):
                    first, scope = (target, vars(statement), "target"), statement.body  # type: ignore[assignment]
                case _:
                    continue
            changes = [Change(part, statement, *first, f"new_{name}")]
            for later in (s for top in scope for s in ast.walk(top) if isinstance(s, ast.stmt)):
                uses = (slot for slot in slots(later) if getattr(slot[0], "id", None) == name)
                changes += [Change(part, later, *use[:3], f"new_{name}") for use in uses]
            words = f"give the `{name}` of line {statement.lineno} a name of its own"
            yield Edit(1.7, "whether it overwrites something", tuple(changes), words)


def blurred(code: str) -> tuple[str, str]:
    """Without what tells one layer from another, and then without any names."""
    plain = DIGITS_IN_NAMES.sub("", code)
    return plain, NAMES.sub("v", plain)


def twins(singles: list[Edit]) -> Iterator[Edit]:
    """The same edit in each of a few like places, such as for Theta1 and for Theta2."""
    groups: dict[Any, dict[Any, Edit]] = defaultdict(dict)
    texts: dict[ast.AST, tuple[str, str]] = {}
    for edit in sorted(singles, key=lambda edit: edit.cost):  # the likelier of Theta1 and Theta2
        _, statement, node, _, _, new, _ = edit.changes[0]
        for tree in {statement, node} - texts.keys():
            texts[tree] = blurred(ast.unparse(tree))
        (line, form), (old, old_form) = texts[statement], texts[node]
        plain, new_form = blurred(new)
        groups[line, old, plain].setdefault(node, edit)
        groups[statement, getattr(node, "id", old), new].setdefault(node, edit)
        if not isinstance(node, ast.Name | ast.Constant) or node is getattr(statement, "value", 0):
            groups[form, old_form, new_form, None].setdefault(node, edit)
            groups[old, plain].setdefault(node, edit)
        if (
            edit.about == edits.MISSING
            and isinstance(statement, ast.Assign)
            and node is statement.value
        ):
            step = new.replace(edits.text(node), "")  # left out of two lines in a row
            for pair in (statement.lineno - 1, statement.end_lineno):
                groups[edit.changes[0].part.code, pair, step].setdefault(node, edit)
    alike = {tuple(map(id, g.values())): [*g.values()] for g in groups.values()}
    for group in alike.values():
        if 2 <= len(group) <= 6:
            cost = min(edit.cost for edit in group) + 0.4
            yield Edit(cost, group[0].about, tuple(edit.changes[0] for edit in group))


def innocence(trace: Trace) -> dict[ast.stmt, float]:
    """What it adds to an edit's cost to stand in each statement."""
    loops = {s: 0.3 for s in trace.runs if isinstance(s, ast.For | ast.While | ast.If)}
    firsts = trace.astray[:1] or trace.unfinished
    weight = 1 if firsts else 0.4
    firsts = firsts or trace.unusual[:1]
    upstream = {event.statement: 0.6 for event in ancestors(firsts)}
    near = {event.statement: 0.3 for first in firsts for event in first.parents}
    costs = dict.fromkeys(trace.runs, 0.8) | upstream | near | loops
    costs |= {first.statement: 0 for first in firsts}
    return {statement: weight * cost for statement, cost in costs.items()}


def candidates(program: Program, trace: Trace, banned: list[str]) -> list[Edit]:
    """The likeliest first. No edit brings in a `banned` piece of code."""
    extra, helpers = innocence(trace), [part.tree.name for part in program.parts[1:]]
    program.allow()
    singles = [
        edit._replace(cost=edit.cost + extra[statement] + (SOUND if part.sound else 0))
        for part in program.parts
        for _, block in blocks(part.tree)
        for statement in block
        for edit in edits_to(part, block, statement, trace, helpers)
        if not any(piece in edit.changes[0].new for piece in banned)
    ]
    others = [
        edit
        for part in program.parts
        for edit in chain(
            moves(part), handovers(part, trace), endings(part), fresh_starts(part), renamings(part)
        )
    ]
    return sorted([*singles, *twins(singles), *others], key=lambda edit: edit.cost)
