"""What a rule returns when it sees a fault."""

from typing import Any, NamedTuple

from nncourse.checker.locate.location import where
from nncourse.checker.locate.program import Part
from nncourse.checker.verdict import Finding


class Sight(NamedTuple):
    """A cause, and where it was seen."""

    finding: Finding
    part: Part
    node: Any = None  # what to mark, if one line is to blame


def seen(name: str, part: Part, node: Any, text: str) -> Sight:
    """Return a cause that is on one line. The `text` follows "On line 4, "."""
    return Sight(Finding(name, f"On {where(part, node)}, {text}"), part, node)
