"""Read what comes back from the sandbox. It is only numbers to compare, and text to escape."""

import base64
import re
import textwrap
from html import escape
from typing import Any

import numpy as np

from nncourse.checker import Exercise, Verdict
from nncourse.checker.definition import Args
from nncourse.checker.frozen import from_tree
from nncourse.checker.trials import Run
from nncourse.checker.verdict import Block, Differences, Marked, Prose, Quote
from nncourse.course.marking.inside import LONGEST_TEXT

GARBLED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
MOST_BLOCKS = 30
MOST_ENTRIES = 2_000  # in a picture of which entries are wrong


def from_json(kept: Any) -> Any:
    """Undo `inside.as_json`. What was not made of numbers comes back as None."""
    if "parts" in kept:
        return from_tree(kept["parts"], from_json)
    if "data" in kept:
        return np.frombuffer(base64.b64decode(kept["data"])).reshape(kept["shape"]).copy()
    return None


def run_from(reply: Any, args: Args) -> Run:
    """Read one call out of a reply, with None for each argument that the answer changed."""
    after = tuple(a if intact else None for a, intact in zip(args, reply["intact"], strict=True))
    error = RuntimeError(text_from(reply["error"])) if reply["error"] else None
    return Run(args, after, from_tree(reply["value"], from_json), error)


def text_from(value: Any) -> str:
    """Return a value as text that is short enough to show, and can be saved as UTF-8."""
    return str(value)[:LONGEST_TEXT].encode(errors="replace").decode()


def block_from(kept: Any) -> Block:
    """Undo `inside.block_as_json`, within the limits on size."""
    if "differences" in kept:
        pairs = list(kept["differences"].items())[:MOST_BLOCKS]
        wrong = {escape(text_from(label)): np.array(marks, bool) for label, marks in pairs}
        return Differences({k: a for k, a in wrong.items() if a.ndim < 3 and a.size < MOST_ENTRIES})
    if "marked" in kept:
        number, line, start, end = kept["marked"]
        return Marked(int(number), text_from(line), int(start), int(end))
    if "quote" in kept:
        return Quote(textwrap.dedent(text_from(kept["quote"])))
    return Prose(text_from(kept["prose"]))


def verdict_from(reply: Any, exercise: Exercise) -> Verdict:
    """Read a verdict out of a reply.

    Its status decides no mark. The names of its mistakes go on the class page.
    """
    listed = {mistake.name for mistake in exercise.mistakes}
    names = map(text_from, reply["mistakes"][:MOST_BLOCKS])
    return Verdict(
        "passed" if reply["passed"] else "failed",
        tuple(name for name in names if name in listed or re.fullmatch(r"[a-z0-9-]{1,40}", name)),
        tuple(map(block_from, reply["blocks"][:MOST_BLOCKS])),
        tuple(map(text_from, reply["lines"][:2])),
    )
