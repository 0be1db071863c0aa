"""CSV files as spreadsheets and platforms save them, read and written back in their own style."""

import csv
import io
import re
from dataclasses import dataclass, field
from pathlib import Path

from bs4 import UnicodeDammit

from nncourse.course import CourseError

SIGNATURE = "\N{ZERO WIDTH NO-BREAK SPACE}"  # without it, Excel garbles accents
ENCODINGS = ["utf-8", "windows-1252"]  # Excel's "CSV UTF-8", and its plain "CSV" in the West
OTHER_ALPHABET = re.compile(r"[\u00c0-\u00ff]{4}")  # as Greek or Russian is, read as windows-1252


@dataclass
class Table:
    """The rows of a CSV file, and the style in which it was saved."""

    rows: list[list[str]] = field(default_factory=list)
    delimiter: str = ","
    signature: str = SIGNATURE
    newline: str = "\r\n"

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter, lineterminator=self.newline).writerows(self.rows)
        return (self.signature + text.getvalue()).encode(errors="replace")

    def header(self, *names: str) -> tuple[int, dict[str, int]] | None:
        """Find the first row that has all these names, and the place of each of its cells."""
        for number, row in enumerate(self.rows):
            places = {cell.strip().casefold(): place for place, cell in enumerate(row)}
            if places.keys() >= set(names):
                return number, places
        return None


def text_of(path: Path) -> str:
    """Return a file's text. Unless it is plain UTF-8, it starts with the signature."""
    if not (content := path.read_bytes()):
        return ""
    decoded = UnicodeDammit(content, user_encodings=ENCODINGS)
    encoding, text = decoded.original_encoding or "", decoded.unicode_markup or ""
    if encoding == "utf-8" and not decoded.contains_replacement_characters:
        return SIGNATURE * content.startswith(SIGNATURE.encode()) + text
    western = encoding == "windows-1252" and not OTHER_ALPHABET.search(text)
    if "\0" in text or not (western or encoding.startswith("utf-16")):
        raise CourseError(f'{path} is not CSV in UTF-8. Save it as "CSV UTF-8".')
    return SIGNATURE + text


def parse(text: str, name: object) -> Table:
    """Read the text of a CSV file.

    The delimiter is the one that gives most rows the same number of cells, two or more.
    """
    body = text.removeprefix(SIGNATURE)

    def rows(delimiter: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(body, newline=""), delimiter=delimiter))

    def fit(delimiter: str) -> tuple[int, int]:
        widths = [len(row) for row in rows(delimiter) if len(row) > 1]
        return (widths.count(widths[0]), widths[0]) if widths else (0, 0)

    csv.field_size_limit(max(len(body), csv.field_size_limit()))  # Moodle's may hold whole essays
    try:
        delimiter = max(",;\t", key=fit)
    except csv.Error as error:
        raise CourseError(f'{name} is not CSV ({error}). Save it as "CSV UTF-8".') from None
    signature = SIGNATURE if text.startswith(SIGNATURE) else ""
    return Table(rows(delimiter), delimiter, signature, "\r\n" if "\r\n" in body else "\n")


def cell(row: list[str], place: int | None) -> str:
    """Return a row's cell, or "" if it is missing.

    A spreadsheet may leave out the empty cells at the end of a row.
    """
    return row[place].strip() if place is not None and place < len(row) else ""


def number(text: str) -> float | None:
    """Read a number such as 2, 2.5 or 2,5, and return None for anything else."""
    plain = re.fullmatch(r"\+?(\d+[.,]?\d*|[.,]\d+)", text.strip())
    return float(text.replace(",", ".")) if plain else None


def figure(value: float) -> str:
    """Write a mark with at most three decimals, and no needless zeros."""
    return f"{value:.3f}".rstrip("0").rstrip(".")


def as_text(name: str) -> str:
    """Escape a name that starts like a formula, which a spreadsheet would run."""
    return re.sub(r"(^|;)(?=\s*[=+\-@])", r"\1'", name)  # some split their cells at semicolons


def from_text(name: str) -> str:
    """Undo `as_text`."""
    return re.sub(r"(^|;)'(?=\s*[=+\-@])", r"\1", name)
