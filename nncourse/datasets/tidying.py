"""Decide what each column of a table holds: numbers, or a few words, or nothing to learn from.

Whatever is changed on the way is told in `notes`. What would have to be guessed is refused.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from nncourse.datasets.columns import Column
from nncourse.datasets.words import MISSING, NUMBER, READ, listed, plain, trimmed

if TYPE_CHECKING:
    from pandas import DataFrame, Series

DATE = "|".join(
    [
        r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}",  # 2024-03-01
        r"\d{1,4}[- ][a-z]{3,9}[- ]\d{1,4}",  # 1 march 2024
        r"[a-z]{3,9} \d\d?, \d{4}",  # march 1, 2024
        r"\d\d?:\d\d",  # 9:30
    ]
)
IDENTIFIER = "|".join(
    [
        r"(?i:(.*[\W_])?id|id[\W_].*|index)",  # ID, customer_id, id_number
        r"(?i:(row|serial)[\W_]?(id|no|number)?\.?)",  # Serial No.
        r".*[a-z]I[dD]",  # PassengerId
    ]
)
UNIT = r"( ?[^\d\s]{1,5})?"  # after a number, as in "12 kg"
SAVED_INDEX = r"Unnamed: 0(\.\d+)?"  # pandas' name for the first column of what `to_csv` wrote
FEW_CATEGORIES, MOST_CATEGORIES = 10, 1000
LONG_COUNT = 30  # a column that counts more rows than this does not do so by chance


def refusal(column: Series, cause: str, remedy: str = "") -> ValueError:
    """Return the error for a column that cannot be used, with the code that leaves it out."""
    drop = f"Leave it out with table.drop(columns=[{column.name!r}])."
    return ValueError(f"Column {column.name!r} {cause}. {drop} {remedy}".strip())


def words_in(cells: Series) -> DataFrame:
    """Return a row for each different cell that is no gap, in the order of their first use.

    It has the cell's `text` without stray spaces, its `key` that ignores case too, and the number
    of `rows` that hold it. A long column has few such words, so they are quick to look through.
    """
    words = cells.value_counts(sort=False).to_frame("rows")
    words["text"] = [trimmed(cell) for cell in words.index]
    words["key"] = [plain(cell) for cell in words.index]
    is_sign = (words["key"] == "-") & (words["key"] == "+").any()
    return words[is_sign | ~words["key"].isin(MISSING)]


def check_not_dates_or_numbers(column: Series, words: DataFrame, example: str) -> None:
    """Refuse dates and numbers that pandas read as text: one-hot encoding would ruin them."""

    def share_like(pattern: str) -> float:
        matches = [re.match(pattern, key) is not None for key in words["key"]]
        return np.average(matches, weights=words["rows"])

    if column.dtype.kind in "mM" or share_like(DATE) > 0.5:
        remedy = f"Or make numbers of it, such as pd.to_datetime(table[{column.name!r}]).dt.month."
        raise refusal(column, f"holds dates or times, such as {example!r}", remedy)
    unit = UNIT if words["key"].nunique() > FEW_CATEGORIES else ""  # "1st" and "2nd" are categories
    if share_like(f"{NUMBER}{unit}$") >= 0.5:
        remedy = (
            "Or correct the text and remove any units, or read it as missing with "
            f"{READ}, na_values=[{example!r}]). If the values are categories, say so "
            f"with table.astype({{{column.name!r}: 'category'}})."
        )
        if mark := re.fullmatch(r"[-+]?\d+([.,'’ ])[\d.,'’ ]+", example):
            remedy = (
                "Or tell pd.read_csv how the numbers are written: decimal=',' for decimal commas, "
                f"or thousands={mark[1]!r} if that mark separates thousands."
            )
        raise refusal(column, f"is mostly numbers, but it holds the text {example!r}", remedy)


def usual_spellings(name: object, words: DataFrame, notes: list[str]) -> Series:
    """Return the commonest spelling of each of the words of the column `name`."""
    uses = words.groupby("text", sort=False)["rows"].sum()
    commonest: dict[str, str] = {}
    for text in uses.sort_values(ascending=False, kind="stable").index:
        commonest.setdefault(plain(text), text)
    usual = words["key"].map(commonest)
    merged = {(a, b) for a, b in zip(words["text"], usual, strict=True) if a != b}
    if merged:
        apart = f"To keep them apart, pass table.astype({{{name!r}: 'category'}})."
        if len(commonest) == 1:
            raise ValueError(
                f"Column {name!r} holds only {listed(map(repr, sorted(uses.index)))}. Are "
                f"those different values, or spellings of one? {apart} If they are one, the "
                f"column says nothing: leave it out with table.drop(columns=[{name!r}])."
            )
        counted = listed(f"{a!r} as {b!r}" for a, b in sorted(merged))
        notes.append(f"In {name!r}, counted {counted}. {apart}")
    return usual


def tidy(column: Series, notes: list[str]) -> Series:
    """Return a column as numbers, booleans or words, with NaN for whatever stands for a gap."""
    import pandas as pd

    if column.dtype.kind in "biuf" or column.dtype == "category":
        return column
    cells = column.dropna().astype(object).map(str)
    words = words_in(cells)
    numbers = pd.to_numeric(words["key"], errors="coerce")
    if numbers.notna().all():
        values = numbers
    elif words["key"].isin(["true", "false"]).all():
        values = (words["key"] == "true").astype("boolean")
    else:
        check_not_dates_or_numbers(column, words, example=words["text"][numbers.isna()].iloc[0])
        values = usual_spellings(column.name, words, notes)
    return cells.map(values).reindex(column.index)


def tidy_columns(table: DataFrame, notes: list[str]) -> DataFrame:
    """Tidy every column, and leave out a saved index and any that are empty."""
    import pandas as pd

    columns = {}
    for name, column in table.items():
        if re.fullmatch(SAVED_INDEX, str(name)):
            notes.append(f"Left out {name!r}, the index that was saved with the table.")
        elif (tidied := tidy(column, notes)).isna().all():
            notes.append(f"Left out {name!r}, which is empty.")
        else:
            columns[name] = tidied
    if not columns:
        raise ValueError("The table needs a column to learn from, besides the label.")
    return pd.DataFrame(columns)


def column_for(values: Series, notes: list[str]) -> Column:
    """Describe a tidy column that has no gaps, or refuse it if it only tells the rows apart."""
    m, distinct = len(values), values.nunique()
    identifiers = f"looks like identifiers, with {distinct:,} different values in {m:,} rows"
    if values.dtype.kind in "biuf":
        numbers = values.to_numpy(float)
        if np.isinf(numbers).any():
            raise refusal(values, "holds an infinite number", "Or correct it.")
        so_named = re.fullmatch(IDENTIFIER, trimmed(values.name)) and distinct > 0.9 * m
        counts_rows = m > LONG_COUNT and np.ptp(numbers - values.index) == 0 and numbers[0] < 2
        if counts_rows or (so_named and (numbers % 1 == 0).all()):
            remedy = "If it is a measurement, pass `train` an array, which it takes as it is."
            raise refusal(values, identifiers, remedy)
        return Column(str(values.name))
    none_repeats = m > 4 and distinct == m
    too_many = distinct > np.clip(m / 2, FEW_CATEGORIES, MOST_CATEGORIES)
    if (none_repeats or too_many) and values.dtype != "category":
        raise refusal(values, identifiers)
    words = sorted({str(word) for word in values.unique()})
    notes.append(f"One-hot encoded {values.name!r} as {len(words)} features: {listed(words)}.")
    return Column(str(values.name), tuple(words))
