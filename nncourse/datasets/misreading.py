"""Refuse a table that pandas has read without complaint, but not as its file was meant."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from nncourse.datasets.words import listed, places, plain

if TYPE_CHECKING:
    from pandas import DataFrame, Series


class Expected(NamedTuple):
    """What a trained network knows about the tables that it is to read."""

    features: Sequence[str] = ()
    label: str = ""
    classes: Iterable[object] = ()


NOTHING = Expected()


def is_blank(column: Series) -> bool:
    return not any(map(plain, column.dropna()))


def has_a_name(name: object) -> bool:
    return not re.fullmatch(r"(unnamed: \d+)?(\.\d+)?", plain(name))


def may_be_shifted(table: DataFrame, expected: Expected) -> bool:
    """A shift moves each column to the left: the first becomes the index, and the last is blank."""
    if any(name is not None for name in table.index.names) or not is_blank(table.iloc[:, -1]):
        return False
    label, last = expected.label, table.shape[1] - 1
    if not (label and last and places([label], table.columns) == [last]):
        return True
    # New rows often have a blank label. After a shift, the labels would lie just to its left.
    if -1 in places(filter(plain, table.iloc[:, -2].dropna().unique()), expected.classes):
        return False
    # Those may be a feature's 0s and 1s. Rows that were picked from a table keep their numbers,
    # and a first column that the network does not read holds their names, not measurements.
    first = table.iloc[:, 0]
    unread = places([first.name], expected.features) == [-1]
    measured = first.dtype.kind in "iuf" and (not first.is_unique or (first % 1 > 0).any())
    return table.index.dtype.kind not in "iu" or not table.index.is_unique or (unread and measured)


def check_not_shifted(table: DataFrame, expected: Expected = NOTHING) -> None:
    """When rows end in a comma, pandas makes the first column the index, and shifts the names."""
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
    """Files that were joined end to end, and exports in pages, repeat their header."""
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
