"""A screen scrolls a wide table. Paper cannot, so there it is set in parts, one under another."""

from copy import copy
from itertools import zip_longest

from bs4 import BeautifulSoup, Tag

LINE = 90  # characters that fit across a sheet
PADDING = 2  # of a cell, in characters


def fit(table: Tag, html: BeautifulSoup) -> None:
    """Let a table scroll on a screen, and if it is too wide for paper, add a copy in parts."""
    box = table.wrap(html.new_tag("div", attrs={"class": "table"}))
    rows = cells_by_place(table)
    columns = zip_longest(*rows, fillvalue=html.new_tag("td"))
    widths = [PADDING + max(map(longest_word, column)) for column in columns]
    if sum(widths) <= LINE:
        return
    box["class"] = "table on-screen"
    parts = [[0]]  # each repeats the first column, which names the rows
    for column, width in enumerate(widths[1:], 1):
        if sum(widths[each] for each in parts[-1]) + width > LINE and len(parts[-1]) > 1:
            parts.append([0])
        parts[-1].append(column)
    for part in reversed(parts):
        lines = ("".join(str(row[column]) for column in part if column < len(row)) for row in rows)
        cells = "".join(f"<tr>{line}</tr>" for line in lines)
        printed = f'<div class="table on-paper"><table>{cells}</table></div>'
        box.insert_after(BeautifulSoup(printed, "html.parser"))


def longest_word(cell: Tag) -> int:
    return max(map(len, cell.text.split()), default=0)


def cells_by_place(table: Tag) -> list[list[Tag]]:
    """Return a table's cells by row and column.

    One that spans several places is repeated in each.
    """
    rows = table.select(":scope > tr, :scope > * > tr")
    places: list[dict[int, Tag]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in map(copy, row.find_all(["th", "td"], recursive=False)):
            while left in places[top]:
                left += 1
            height, width = (span(cell.attrs.pop(name, "")) for name in ("rowspan", "colspan"))
            for covered in places[top : top + height]:
                covered.update(dict.fromkeys(range(left, left + width), cell))
    return [[row[column] for column in sorted(row)] for row in places]


def span(value: object) -> int:
    """Read the value of a `rowspan` or a `colspan`."""
    return min(max(int(str(value)), 1), 1000) if str(value).isdecimal() else 1  # HTML's own limits
