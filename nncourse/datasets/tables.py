"""From a table that pandas has read to X and y. pandas is slow to import, so that is put off."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from nncourse.support.inputs import Array
from nncourse.support.paths import DATA

if TYPE_CHECKING:
    from pandas import DataFrame, Series

MISSING = ["", "?", "-", "--", "na", "n/a", "#n/a", "nan", "null"]
NUMBER = r"[-+−($€£ ]*[\d.,'’ ]*\d(e[-+]?\d+)?[-%$€£) ]*"  # as people write one
DATE = r"\d{1,4}([-/.]\d\d?[-/.]|[- ][a-z]{3,9}[- ])\d{1,4}|[a-z]{3,9} \d\d?, \d{4}|\d\d?:\d\d"
IDENTIFIER = r"(?i:(.*[\W_])?id|id[\W_].*|index|(row|serial)[\W_]?(id|no|number)?\.?)|.*[a-z]I[dD]"
MOST_CATEGORIES = 1000


def load_penguins() -> DataFrame:
    """344 penguins of three species, with their measurements. A few values are missing."""
    import pandas as pd

    return pd.read_csv(DATA / "penguins.csv")


def trimmed(value: object) -> str:
    return " ".join(str(value).split()).strip('"')


def plain(value: object) -> str:
    """The same for every way to type a word."""
    return unicodedata.normalize("NFKC", trimmed(value)).casefold().rstrip(".")


def listed(things: Iterable[object]) -> str:
    words = [str(thing) for thing in things]
    return ", ".join(words[:12]) + (len(words) > 12) * f" and {len(words) - 12:,} more"


def find_label(table: DataFrame, label: Hashable) -> Hashable:
    """The label's column, whatever its case and spaces; or why the table has none."""
    names, wanted = list(table.columns), plain(label)
    matches = [n for n in names if n == label] or [n for n in names if plain(n) == wanted]
    numbers = [n for i, n in enumerate(names) if re.fullmatch(NUMBER, str(n)) and str(n) != str(i)]
    headerless = len(numbers) >= len(names) / 2
    if len(matches) == 1 and not (headerless and wanted in map(plain, table[matches[0]])):
        return matches[0]
    top = [map(plain, [*np.ravel(index), *row]) for index, *row in table[:20].itertuples()]
    header = [i + isinstance(names[0], str) for i, row in enumerate(top) if wanted in row]
    separator = max(";\t|, ", key=str(names[0]).count)
    if label in table.index.names:
        remedy = "That is its index: pass table.reset_index()."
    elif headerless:
        remedy = (
            "Those look like data, so the file has no header row. Read it with "
            "pd.read_csv(path, header=None), and pass the label column's number, counting from 0."
        )
    elif header and isinstance(label, str):
        remedy = f"The names are further down. Try pd.read_csv(path, header={header[0]})."
    elif len(names) == 1 and separator in str(names[0]):
        remedy = f"The file was read as one column. Try pd.read_csv(path, sep={separator!r})."
    else:
        remedy = "Pass the exact name of the one to predict."
    raise ValueError(
        f"The label {label!r} should name one of the table's columns, which are "
        f"{listed(map(repr, names)):.300}. {remedy}"
    )


def refusal(column: Series, cause: str, remedy: str = "") -> ValueError:
    drop = f"Leave it out with table.drop(columns=[{column.name!r}])."
    return ValueError(f"Column {column.name!r} {cause}. {drop} {remedy}".strip())


def check_words(column: Series, keys: Series, example: str) -> None:
    """Refuse dates and numbers that pandas read as text: one-hot encoding would ruin them."""
    if column.dtype.kind in "mM" or keys.str.match(DATE).mean() > 0.5:
        remedy = f"Or make numbers of it, such as pd.to_datetime(table[{column.name!r}]).dt.month."
        raise refusal(column, f"holds dates or times, such as {example!r}", remedy)
    unit = r"( ?[^\d\s]{1,5})?" if keys.nunique() > 10 else ""  # "1st" and "2nd" are categories
    if keys.str.fullmatch(NUMBER + unit).mean() >= 0.5:
        remedy = (
            "Or correct the text and remove any units, or read it as missing with "
            f"pd.read_csv(path, na_values=[{example!r}]). If the values are categories, say so "
            f"with table.astype({{{column.name!r}: 'category'}})."
        )
        if mark := re.fullmatch(r"[-+]?\d+([.,'’ ])[\d.,'’ ]+", example):
            remedy = (
                "Or tell pd.read_csv how the numbers are written: decimal=',' for decimal commas, "
                f"or thousands={mark[1]!r} if that mark separates thousands."
            )
        raise refusal(column, f"is mostly numbers, but it holds the text {example!r}", remedy)


def tidy(column: Series, notes: list[str]) -> Series:
    """Numbers, booleans or words, with NaN for whatever stands for a missing value."""
    import pandas as pd

    if column.dtype.kind in "biuf" or column.dtype == "category":
        return column
    keys = column.dropna().map(plain).astype(object)
    keys = keys[~keys.isin(MISSING) | ((keys == "-") & (keys == "+").any())]
    text, numbers = column[keys.index].map(trimmed), pd.to_numeric(keys, errors="coerce")
    if numbers.notna().all():
        return numbers.reindex(column.index)
    if keys.isin(["true", "false"]).all():
        return (keys == "true").astype("boolean").reindex(column.index)
    check_words(column, keys, example=text[numbers.isna()].iloc[0])
    usual = keys.map({plain(word): word for word in text.value_counts().index[::-1]})
    if merged := sorted(set(zip(text[usual != text], usual[usual != text], strict=True))):
        notes.append(
            f"In {column.name!r}, counted {listed(f'{a!r} as {b!r}' for a, b in merged)}. "
            f"To keep them apart, pass table.astype({{{column.name!r}: 'category'}})."
        )
    return usual.reindex(column.index)


def features_of(column: Series, notes: list[str]) -> Array:
    """(m,) for numbers, or one-hot (m, values) for words."""
    m, distinct = len(column), column.nunique()
    identifiers = f"looks like identifiers, with {distinct:,} different values in {m:,} rows"
    if column.dtype.kind in "biuf":
        values = column.to_numpy(float)
        if np.isinf(values).any():
            raise refusal(column, "holds an infinite number", "Or correct it.")
        named = re.fullmatch(IDENTIFIER, trimmed(column.name)) and distinct > 0.9 * m
        counts_rows = m > 30 and np.ptp(values - column.index) == 0 and values[0] < 2
        if counts_rows or (named and (values % 1 == 0).all()):
            raise refusal(column, identifiers)
        return values
    many = distinct == m > 4 or distinct > np.clip(m / 2, 10, MOST_CATEGORIES)
    if many and column.dtype != "category":
        raise refusal(column, identifiers)
    words, codes = np.unique(np.array(column.tolist(), str), return_inverse=True)
    notes.append(f"One-hot encoded {column.name!r} as {len(words)} features: {listed(words)}.")
    return codes[:, None] == np.arange(len(words))


def labels_of(column: Series) -> Array:
    y, distinct = np.array(column.tolist()), column.nunique()
    if y.dtype.kind == "f" and np.isfinite(y).all() and (y % 1 == 0).all():
        y = y.astype(np.int64)  # one missing value makes pandas read whole numbers as floats
    if distinct > 20 and (distinct > len(y) / 4 or y.dtype.kind == "f"):
        raise ValueError(
            f"The label {column.name!r} has {distinct:,} different values in {len(y):,} rows, but "
            "a classifier needs a few classes. Choose another column, or group it with pd.cut."
        )
    return y.astype(str) if y.dtype == object else y


def complete_rows(dataframe: DataFrame, label: Hashable, notes: list[str]) -> DataFrame:
    import pandas as pd

    columns = {}
    for name, column in dataframe.reset_index(drop=True).items():
        if name != label and re.fullmatch(r"Unnamed: 0(\.\d+)?", str(name)):
            notes.append(f"Left out {name!r}, the index that was saved with the table.")
        elif (tidied := tidy(column, notes)).isna().all() and name != label:
            notes.append(f"Left out {name!r}, which is empty.")
        else:
            columns[name] = tidied
    table = pd.DataFrame(columns)
    complete, missing = (
        table.dropna(),
        table.isna().sum().sort_values(key=np.negative, kind="stable"),
    )
    gaps = listed(f"{count:,} in {name!r}" for name, count in missing.items() if count)
    if complete.empty:
        raise ValueError(f"Every row has a missing value: {gaps}. Fill in or drop those columns.")
    if gaps:
        dropped = f"{len(table) - len(complete):,} of {len(table):,} rows"
        notes.append(f"Dropped {dropped} for missing values: {gaps}.")
    return complete


def from_table(dataframe: DataFrame, label: Hashable) -> tuple[Array, Array]:
    """X (m, n) from every column but `label`, in order, and y (m,) from it. Prints what it did.

    Text becomes one 0/1 feature for each value, and rows with a missing value are dropped.
    """
    import pandas as pd

    if not isinstance(dataframe, pd.DataFrame):
        raise ValueError(f"Pass a DataFrame, such as pd.read_csv(path), not {dataframe!r:.60}.")
    if dataframe.empty or not dataframe.columns.is_unique:
        raise ValueError(
            "The table needs at least one row, and a different name for each column, but it has "
            f"{len(dataframe)} rows and the columns [{listed(dataframe.columns)}]."
        )
    label, notes = find_label(dataframe, label), list[str]()
    table = complete_rows(dataframe, label, notes)
    y = labels_of(table[label])
    features = [features_of(column, notes) for name, column in table.items() if name != label]
    if not features:
        raise ValueError(f"The table needs a column to learn from, besides the label {label!r}.")
    X = np.column_stack(features).astype(np.float64)
    classes = [f"{c} ({n:,})" for c, n in zip(*np.unique(y, return_counts=True), strict=True)]
    notes.append(f"X has {len(X):,} examples of {X.shape[1]:,} features.")
    print(*notes, f"y has {len(classes)} classes: {listed(classes)}.", sep="\n")
    return X, y
