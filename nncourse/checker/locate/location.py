"""What the search hands back, and the words for a place in the learner's code."""

from typing import Any, NamedTuple

from nncourse.checker.locate.program import Part
from nncourse.checker.verdict import Block, Finding, Marked, Prose


class Location(NamedTuple):
    """What to add to a verdict. If it blames no line, it says how far the answer is right."""

    blocks: list[Block]
    lines: tuple[str, ...] = ()  # of source that it blames: one for each fault, and at most two
    repair: str | None = None  # the changes that make every test pass, in words
    findings: tuple[Finding, ...] = ()  # causes that were seen at a glance; the blocks tell them
    replaced: frozenset[str] = frozenset()  # the variables that the repair puts others in place of
    changes: int = 0  # how many changes the repair makes

    def opened_by(self, cause: Finding) -> "Location":
        """Return this location with a cause told first."""
        blocks = [Prose(cause.text), *self.blocks]
        return self._replace(blocks=blocks, findings=(cause, *self.findings))


NOWHERE = Location([])


def marked(part: Part, node: Any) -> Marked:
    """Return the first line of a node, with as much of the node marked as is on it."""
    line = part.line(node.lineno)
    end = node.end_col_offset if node.end_lineno == node.lineno else len(line.encode())
    return Marked(node.lineno, line, node.col_offset, end)


def where(part: Part, node: Any) -> str:
    """Name a node's place, such as "line 4", or "line 2 of `squash`" in a helper."""
    name = "your lambda" if part.code.co_name == "<lambda>" else f"`{part.tree.name}`"
    return f"line {node.lineno} of {name}" if part.is_helper else f"line {node.lineno}"


def located(text: str, *places: Marked) -> Location:
    """Return a paragraph, and under it the first two different lines among these places."""
    different: dict[tuple[int, str], Marked] = {}
    for place in places:
        different.setdefault((place.number, place.line), place)
    shown = list(different.values())[:2]
    return Location([Prose(text), *shown], tuple(place.line.strip() for place in shown))
