"""Refuse a table that pandas has read without complaint, but not as its file was meant."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nncourse.datasets.words import listed, places, plain

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Ranges = tuple[tuple[float, float], ...]  # each feature's least and greatest value in training
MOST_ROWS_COMPARED = 1000


class Expected(NamedTuple):
    """What a trained network knows about the tables that it is to read."""

    columns: Sequence[tuple[str, Sequence[str]]] = ()  # each one's name and categories
    label: str = ""
    classes: Iterable[object] = ()
    ranges: Ranges = ()


NOTHING = Expected()


def is_blank(column: Series) -> bool:
    return not any(map(plain, column.dropna()))


def has_a_name(name: object) -> bool:
    return not re.fullmatch(r"(unnamed: \d+)?(\.\d+)?", plain(name))


def may_be_shifted(table: DataFrame, expected: Expected) -> bool:
    """Return whether pandas may have shifted the table's names.

    A shift moves each column to the left: the first becomes the index, and the last is blank.
    """
    if any(name is not None for name in table.index.names) or not is_blank(table.iloc[:, -1]):
        return False
    label, last = expected.label, table.shape[1] - 1
    if not (label and last and places([label], table.columns) == [last]):
        return True
    # New rows often have a blank label, and any index. So see which reading suits the network.
    moved_back = table.reset_index(allow_duplicates=True).iloc[:, : last + 1]
    as_read = misfits(table, expected)
    if_shifted = misfits(moved_back.set_axis(table.columns, axis=1), expected)
    # A shift leaves the labels just left of their name. If they may be there, a tie is refused.
    if -1 in places(filter(plain, table.iloc[:, -2].dropna().unique()), expected.classes):
        return if_shifted < as_read
    return if_shifted <= as_read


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
        count += place >= 0 and bool(fits.mean() < 0.5)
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
    repeats = table[names[0]].map(plain).to_numpy() == plain(names[0])
    if repeats.any() and all(
        (repeats == (table[name].map(plain).to_numpy() == plain(name))).all() for name in names
    ):
        raise ValueError(
            f"The names of the columns come again, in row {listed(table.index[repeats])}. Delete "
            "the repeated header from the file, or leave it out with table[~table"
            f"[{names[0]!r}].isin({table[names[0]][repeats].unique().tolist()})]."
        )
