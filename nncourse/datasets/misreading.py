"""Refuse a table that pandas has read without complaint, but not as its file was meant."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nncourse.datasets.words import NUMBER, READ, listed, places, plain

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Ranges = tuple[tuple[float, float], ...]  # each feature's least and greatest value in training
MOST_ROWS_COMPARED = 1000
MOST_ROWS_ABOVE_HEADER = 20


class Expected(NamedTuple):
    """What a trained network knows about the tables that it is to read."""

    columns: Sequence[tuple[str, Sequence[str]]] = ()  # each one's name and categories
    label: str = ""
    classes: Iterable[object] = ()
    ranges: Ranges = ()


NOTHING = Expected()


def is_blank(column: Series) -> bool:
    """Return whether a column holds only gaps and spaces."""
    return not any(map(plain, column.dropna()))


def has_a_name(name: object) -> bool:
    """Return whether the file named this column, and pandas did not make the name up."""
    return not re.fullmatch(r"(unnamed: \d+)?(\.\d+)?", plain(name))


def may_be_shifted(table: DataFrame, expected: Expected) -> bool:
    """Return whether pandas may have shifted the table's names.

    A shift moves each column to the left: the first becomes the index, and the last is blank.
    """
    if any(name is not None for name in table.index.names) or not is_blank(table.iloc[:, -1]):
        return False
    label, last = expected.label, table.shape[1] - 1
    label_is_last = label and last > 0 and places([label], table.columns) == [last]
    if not label_is_last:
        return True
    # New rows often have a blank label, and any index. So see which reading suits the network.
    moved_back = table.reset_index(allow_duplicates=True).iloc[:, : last + 1]
    as_read = misfits(table, expected)
    if_shifted = misfits(moved_back.set_axis(table.columns, axis=1), expected)
    # A shift leaves the labels just left of their name. If they may be there, a tie is refused.
    left_of_label = filter(plain, table.iloc[:, -2].dropna().unique())
    holds_only_classes = -1 not in places(left_of_label, expected.classes)
    return if_shifted <= as_read if holds_only_classes else if_shifted < as_read


def misfits(table: DataFrame, expected: Expected) -> int:
    """Count the network's columns that mostly hold values unlike any that it was trained on."""
    import pandas as pd

    count, feature = 0, 0
    names = [name for name, _ in expected.columns]
    for (_, categories), place in zip(expected.columns, places(names, table.columns), strict=True):
        values = table.iloc[:MOST_ROWS_COMPARED, place].astype(object)
        if categories:
            fits = np.array(places(values, categories)) >= 0
        else:
            low, high = expected.ranges[feature] if expected.ranges else (-np.inf, np.inf)
            numbers, margin = pd.to_numeric(values, errors="coerce").astype(float), high - low
            fits = numbers.between(low - margin, high + margin).to_numpy()
        if place >= 0 and fits.mean() < 0.5:
            count += 1
        feature += len(categories) or 1
    return count


def check_not_shifted(table: DataFrame, expected: Expected = NOTHING) -> None:
    """Refuse a table whose names may be shifted.

    When rows end in a comma, pandas makes the first column the index, and shifts the names.
    """
    while table.shape[1] and not has_a_name(table.columns[-1]) and is_blank(table.iloc[:, -1]):
        table = table.iloc[:, :-1]  # the header ends in a comma too
    if not table.empty and may_be_shifted(table, expected):
        last = table.columns.tolist()[-1]
        raise ValueError(
            f"The last column, {last!r}, is empty. If the file's rows end in a comma, pandas has "
            "put every name over the wrong column: read it with pd.read_csv(path, "
            "index_col=False). If it is still empty, fill it in, or leave it out with "
            f"table.drop(columns=[{last!r}])."
        )


def check_no_header_among_rows(table: DataFrame) -> None:
    """Refuse a table that has its header among its rows.

    Files that were joined end to end, and exports in pages, repeat their header.
    """
    names = list(filter(has_a_name, table.columns))
    if len(names) < 2 or any(table[name].dtype.kind in "biuf" for name in names):
        return

    def holds_own_name(name: Hashable) -> Series:
        return table[name].astype(object).map(plain) == plain(name)

    repeats = holds_own_name(names[0]).to_numpy()
    if repeats.any() and all((holds_own_name(name) == repeats).all() for name in names):
        raise ValueError(
            f"The names of the columns come again, in row {listed(table.index[repeats])}. Delete "
            "the repeated header from the file, or leave it out with table[~table"
            f"[{names[0]!r}].isin({table[names[0]][repeats].unique().tolist()})]."
        )


def lacks_header(table: DataFrame) -> bool:
    """Return whether the names look like a row of data: half are numbers, and not 0, 1, 2, ..."""
    names = [str(name) for name in table.columns]
    numbers = [n for place, n in enumerate(names) if re.fullmatch(NUMBER, n) and n != str(place)]
    return len(numbers) >= len(names) / 2


def way_to_the_label(table: DataFrame, label: Hashable) -> str:
    """Say what to do about a label that names no column. Often the file was misread."""
    if label in table.index.names:
        return "That is its index: pass table.reset_index()."
    if lacks_header(table):
        return (
            "Those look like data, so the file has no header row. Read it with "
            f"{READ}, header=None), and pass the label column's number, counting from 0."
        )
    first = table.columns[0]
    first_line = 1 if isinstance(first, str) else 0  # of the rows: was a line taken for names?
    for line, (index, *row) in enumerate(table[:MOST_ROWS_ABOVE_HEADER].itertuples(), first_line):
        if isinstance(label, str) and plain(label) in map(plain, [*np.ravel(index), *row]):
            return f"The names are further down. Try {READ}, header={line})."
    separator = max(";\t|, ", key=str(first).count)
    if table.shape[1] == 1 and separator in str(first):
        return f"The file was read as one column. Try {READ}, sep={separator!r})."
    return "Pass the exact name of the one to predict."


def find_label(table: DataFrame, label: Hashable) -> Hashable:
    """Return the name of the label's column, whatever its case and spaces, or refuse the table."""
    names, wanted = list(table.columns), plain(label)
    matches = [n for n in names if n == label] or [n for n in names if plain(n) == wanted]
    # Without a header, a class in the first row would pass for the name of its column.
    if len(matches) == 1 and not (lacks_header(table) and wanted in map(plain, table[matches[0]])):
        return matches[0]
    raise ValueError(
        f"The label {label!r} should name one of the table's columns, which are "
        f"{listed(map(repr, names)):.300}. {way_to_the_label(table, label)}"
    )
