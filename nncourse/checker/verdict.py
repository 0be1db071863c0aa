"""What the learner reads, as ASCII text and as HTML. Text colours are inherited from the theme."""

import re
from dataclasses import dataclass
from html import escape
from typing import Any, Literal, NamedTuple

import numpy as np

from nncourse.support.inputs import Array

Status = Literal["passed", "failed", "not attempted", "undecided", "checking"]
HEADINGS = {
    "passed": "Passed.",
    "failed": "Not yet.",
    "not attempted": "Not attempted.",
    "undecided": "Cannot tell.",
    "checking": "Checking.",
}
GREEN, ORANGE, GREY = "#2e9e5b", "#e07b00", "#888888"
BORDERS = {"passed": GREEN, "failed": ORANGE}
CODE = "white-space: pre-wrap; margin: 0.3em 0"
CELL = 13  # pixels
LONGEST_LINE, MOST_LINES = 240, 6  # of the learner's text in a quote


class Finding(NamedTuple):
    """One thing that is wrong with an answer, in words for the learner."""

    name: str | None  # None for a fault that is not one of the named mistakes
    text: str


class Prose(str):
    """A paragraph, with `backticks` around code."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return "<p>" + re.sub("`([^`]+)`", r"<code>\1</code>", escape(self)) + "</p>"


def enumerated(names: list[str]) -> str:
    """List names as code in a sentence, such as "`a`, `b` and `c`"."""
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def printable(text: str) -> str:
    """Replace whatever is not plain ASCII by its escape, so that any terminal can show it."""
    return re.sub("[^ -~\n]", lambda c: ascii(c[0])[1:-1], text)


class Quote(str):
    """Text from the learner's code: cut short, made printable, and never read as markup."""

    def __new__(cls, text: str) -> "Quote":
        lines = text.strip().splitlines()
        short = [line[:LONGEST_LINE] + ("..." if line[LONGEST_LINE:] else "") for line in lines]
        if len(short) > MOST_LINES:
            short[MOST_LINES:] = ["..."]
        shown = "\n".join(f"    {line}" for line in short)
        return super().__new__(cls, printable(shown))

    def _repr_html_(self) -> str:
        return f'<pre style="{CODE}">{escape(self)}</pre>'

    def __reduce__(self) -> tuple[Any, ...]:
        return str.__new__, (type(self), str(self))  # it has been cut and indented already


class Marked(NamedTuple):
    """A line of the learner's, with a part of it marked. Python counts columns in UTF-8 bytes."""

    number: int
    line: str
    start: int
    end: int

    def pieces(self) -> tuple[str, str, str]:
        """Cut the line into what comes before the marked part, that part, and the rest."""
        line = self.line.encode()
        cuts = line[: self.start].lstrip(), line[self.start : self.end], line[self.end :]
        before, part, after = (cut.decode(errors="replace")[:LONGEST_LINE] for cut in cuts)
        return f"line {self.number}: {before}", part, after

    def __str__(self) -> str:
        before, part, after = map(printable, self.pieces())
        return f"    {before}{part}{after}\n    {' ' * len(before)}{'^' * len(part)}"

    def _repr_html_(self) -> str:
        before, part, after = map(escape, self.pieces())
        mark = f"background: {ORANGE}40; color: inherit; border-bottom: 2px solid {ORANGE}"
        return f'<pre style="{CODE}">{before}<mark style="{mark}">{part}</mark>{after}</pre>'


class Differences(NamedTuple):
    """A picture of which entries are wrong in each labelled matrix."""

    wrong: dict[str, Array]

    def __str__(self) -> str:
        lines = []
        for label, matrix in self.wrong.items():
            lines.append(f"{label} (x differs, . is right):")
            lines += ["    " + " ".join(row) for row in np.where(np.atleast_2d(matrix), "x", ".")]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        grids = "".join(
            entry_map(label, np.atleast_2d(wrong)) for label, wrong in self.wrong.items()
        )
        return (
            f"<div>{grids}</div><small>Large orange squares differ. Small ones are right.</small>"
        )


def entry_map(label: str, wrong: Array) -> str:
    """Draw a matrix of truth values as a grid of squares, in SVG."""
    squares = ""
    for (row, column), bad in np.ndenumerate(wrong):
        inset, fill = (1, ORANGE) if bad else (4, GREY)  # size as well as colour tells them apart
        x, y, side = column * CELL + inset, row * CELL + inset, CELL - 2 * inset
        squares += f'<rect x="{x}" y="{y}" width="{side}" height="{side}" fill="{fill}"/>'
    height, width = (CELL * size for size in wrong.shape)
    return (
        '<div style="display: inline-block; vertical-align: top; margin: 0.4em 2em 0 0; '
        f'max-width: 100%"><small>{label}</small><br><svg width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" style="max-width: 100%" role="img" '
        f'aria-label="{label}: {wrong.sum()} of {wrong.size} entries differ">{squares}</svg></div>'
    )


Block = Prose | Quote | Marked | Differences
LOOKING = Prose("I am looking for the cause...")


@dataclass(frozen=True, repr=False, eq=False)
class Verdict:
    """The outcome of a check. It is true if the exercise passed."""

    status: Status
    mistakes: tuple[str, ...]
    blocks: tuple[Block, ...]  # the first is prose
    lines: tuple[str, ...] = ()  # of the learner's source that it blames; at most two
    repair: str | None = None  # the change that makes it pass, for the last hint
    any_depth: bool = False  # it passed, and on networks of other depths too
    unfinished: bool = False  # these are only its first words

    @property
    def shown(self) -> tuple[Block, ...]:
        """Return the blocks to show, which end by saying so if there is more to come."""
        return (*self.blocks, LOOKING) if self.unfinished else self.blocks

    @property
    def message(self) -> str:
        """Return the whole verdict as plain text."""
        return f"{HEADINGS[self.status]} " + "\n".join(map(str, self.shown))

    def __bool__(self) -> bool:
        return self.status == "passed"

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        body = "".join(block._repr_html_() for block in self.shown)
        body = body.replace("<p>", f"<p><b>{HEADINGS[self.status]}</b> ", 1)
        body = body.replace("<p>", '<p style="margin: 0.4em 0">')
        border = f"border-left: 4px solid {BORDERS.get(self.status, GREY)}"
        return f'<div style="{border}; padding: 0.1em 1em; max-width: 50em">{body}</div>'


def failed(findings: list[Finding], *blocks: Block) -> Verdict:
    """Return a verdict that the answer is wrong, with these findings' names as its mistakes."""
    names = dict.fromkeys(finding.name for finding in findings if finding.name)
    return Verdict("failed", tuple(names), blocks)


def first_words(*blocks: Block) -> Verdict:
    """Return what can be said at once of a wrong answer. No later verdict may take it back."""
    return Verdict("failed", (), blocks, unfinished=True)
