"""Rows under a header, as text for a terminal and as HTML for a page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal


class Table:
    """Every cell is shown as text, whatever it holds. Each line of `note` goes beneath it."""

    def __init__(
        self,
        header: Sequence[object],
        rows: Iterable[Sequence[object]],
        note: str = "",
        align: Literal["left", "right"] = "left",
    ) -> None:
        self.header = tuple(map(str, header))
        self.rows = [tuple(map(str, row)) for row in rows]
        self.note, self.align = note, align

    def __repr__(self) -> str:
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        pad = str.ljust if self.align == "left" else str.rjust
        lines = ["  ".join(map(pad, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, self.note]).rstrip()

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            start = f'<{tag} style="text-align: {self.align}">'
            return "<tr>" + "".join(f"{start}{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        head, body = line("th", self.header), "".join(line("td", row) for row in self.rows)
        table = f'<table style="margin-left: 0"><thead>{head}</thead><tbody>{body}</tbody></table>'
        return table + "".join(f"<p>{escape(remark)}</p>" for remark in self.note.splitlines())
