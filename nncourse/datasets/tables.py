"""From a table that pandas has read to X and y. pandas is slow to import, so that is put off."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from nncourse.inputs import Array
from nncourse.paths import DATA

if TYPE_CHECKING:
    from pandas import DataFrame, Series

MISSING = ["", "?", ".", "-", "--", "na", "n/a", "#n/a", "nan", "null"]
NUMBER = r"[-+−($€£ ]*[\d.,'’ ]*\d(e[-+]?\d+)?[-%$€£) ]*"  # as people write one
DATE = r"\d{1,4}([-/.]\d\d?[-/.]|[- ][a-z]{3,9}[- ])\d{1,4}|[a-z]{3,9} \d\d?, \d{4}|\d\d?:\d\d"
IDENTIFIER = (
    r"(?i:(.*[\W_])?(id|index)|id[\W_].*|(row|record|serial)\W?(id|no|number)?\.?)|.*[a-z](Id|ID)"
)
MOST_CATEGORIES = 1000


def load_penguins() -> DataFrame:
    """344 penguins of three species, with their measurements. A few values are missing."""
    import pandas as pd

    return pd.read_csv(DATA / "penguins.csv")


def plain(name: Hashable) -> str:
    return " ".join(str(name).split()).strip("\"'").casefold()


def find_label(table: DataFrame, label: Hashable) -> Hashable:
    """The label's column, whatever its case and spaces; or why the table has none."""
    names = list(table.columns)
    matches = [n for n in names if n == label] or [n for n in names if plain(n) == plain(label)]
    numeric = [n for i, n in enumerate(names) if re.fullmatch(NUMBER, str(n)) and str(n) != str(i)]
    top = [
        {plain(cell) for cell in (*np.ravel(row[0]), *row[1:])} for row in table[:20].itertuples()
    ]
    separator = max(";\t|, ", key=str(names[0]).count)
    problem = f"The table has no column {label!r}. Its columns are {names[:20]}."
    if len(matches) == 1:
        if not numeric or plain(label) not in map(plain, table[matches[0]].unique()):
            return matches[0]
        problem = f"The table's column names are {names[:20]}."
    if len(matches) > 1:
        remedy = f"Rename all but one of {matches}."
    elif label in table.index.names:
        remedy = f"{label!r} is its index: pass table.reset_index()."
    elif len(names) == 1 and separator in str(names[0]) and not any(plain(label) in r for r in top):
        remedy = f"The file was read as one column. Try pd.read_csv(path, sep={separator!r})."
    elif numeric:
        remedy = (
            "Those look like data, so the file has no header row. Read it with "
            "pd.read_csv(path, header=None), and pass the label column's number, counting from 0."
        )
    elif rows := [i for i, row in enumerate(top) if plain(label) in row]:
        remedy = f"A title is above the header. Try pd.read_csv(path, header={rows[0] + 1})."
    else:
        remedy = "Pass the one to predict as label."
    raise ValueError(f"{problem} {remedy}")


def refuse(column: Series, cause: str, remedy: str = "") -> ValueError:
    drop = f"eave it out with table.drop(columns=[{column.name!r}])."
    return ValueError(
        f"Column {column.name!r} {cause}. {remedy}{', or l' if remedy else 'L'}{drop}"
    )


def tidy(column: Series, notes: list[str]) -> Series:
    """Numbers, booleans or words, with NaN for whatever stands for a missing value."""
    import pandas as pd

    if column.dtype.kind in "biuf" or column.dtype == "category":
        return column
    text = column.dropna().map(lambda value: " ".join(str(value).split()).strip('"')).astype(object)
    keys = text.map(str.casefold).astype(object)
    keys = keys[~keys.isin(MISSING) | ((keys == "-") & (keys == "+").any())]
    text, numbers = text[keys.index], pd.to_numeric(keys, errors="coerce")
    if numbers.notna().all():
        return numbers.reindex(column.index)
    if keys.isin(["true", "false"]).all():
        return (keys == "true").astype("boolean").reindex(column.index)
    odd = text[numbers.isna()].iloc[0]
    as_categories = f"table[{column.name!r}].astype('category')"
    if column.dtype.kind in "mM" or keys.str.match(DATE).mean() > 0.5:
        remedy = f"Make numbers of them, such as pd.to_datetime(table[{column.name!r}]).dt.month"
        raise refuse(column, f"holds dates or times, such as {odd!r}", remedy)
    unit = r"( ?[^\d\s]{1,5})?" if keys.nunique() > 10 else ""  # "1st" and "2nd" are categories
    if keys.str.fullmatch(NUMBER + unit).mean() >= 0.5:
        remedy = (
            f"Correct it, or read it as missing with pd.read_csv(path, na_values=[{odd!r}]). Remove "
            f"any units. If the values are categories, replace the column by {as_categories}"
        )
        if re.fullmatch(r"[-+]?[\d.,'’ ]+", odd):
            remedy = (
                "For decimal commas use pd.read_csv(path, decimal=','), and for separators of "
                f"thousands add thousands={re.sub(r'[-+0-9]', '', odd)[:1]!r}"
            )
        raise refuse(column, f"is mostly numbers, but it holds the text {odd!r}", remedy)
    spellings = text.value_counts().index
    usual = keys.map({word.casefold(): word for word in spellings[::-1]})
    if (usual != text).any():
        first = (usual != text).idxmax()
        notes.append(
            f"Ignored case in {column.name!r}, so {text[first]!r} counts as {usual[first]!r}. "
            f"To keep them apart, use {as_categories}."
        )
    return usual.reindex(column.index)


def check_feature(column: Series) -> None:
    """Refuse what would only tell the rows apart, since nothing can be learned from it."""
    m, distinct = len(column), column.nunique()
    if column.dtype.kind in "biuf":
        values = column.to_numpy(float)
        if np.isinf(values).any():
            raise refuse(column, "holds an infinite number", "Correct it")
        counts_rows = m > 30 and values[0] in (0, 1) and (np.diff(values) == 1).all()
        named = re.fullmatch(IDENTIFIER, str(column.name).strip()) and (values % 1 == 0).all()
        identifies = counts_rows or (named and distinct > 0.9 * m)
    else:
        many = distinct == m > 4 or distinct > max(10, m / 2) or distinct > MOST_CATEGORIES
        identifies = many and column.dtype != "category"
    if identifies:
        cause = f"looks like identifiers: it has {distinct:,} different values in {m:,} rows"
        raise refuse(column, f"{cause}, which say nothing about a new row")


def from_table(dataframe: DataFrame, label: Hashable) -> tuple[Array, Array]:
    """X (m, n) from every column but `label`, and y (m,) from that one. Prints what it did.

    Text becomes one 0/1 feature for each value, and rows with a missing value are dropped.
    """
    import pandas as pd

    if not isinstance(dataframe, pd.DataFrame):
        raise ValueError(
            "from_table needs a DataFrame, such as pd.read_csv('table.csv'), but it got "
            f"{dataframe!r:.60}."
        )
    if dataframe.empty or not dataframe.columns.is_unique:
        raise ValueError(
            "The table needs at least one row, and a different name for each column, but it has "
            f"{len(dataframe)} rows and the columns {list(dataframe.columns)[:20]}."
        )
    label, notes = find_label(dataframe, label), list[str]()
    columns = {}
    for name, given in dataframe.reset_index(drop=True).items():
        column = tidy(given, notes)
        unnamed = re.fullmatch(r"Unnamed: 0(\.\d+)?", str(name))
        if name != label and column.isna().all():
            notes.append(f"Left out {name!r}, which is empty.")
        elif name != label and unnamed and column.dropna().is_unique:
            notes.append(f"Left out {name!r}, the index that was saved with the table.")
        else:
            columns[name] = column
    table = pd.DataFrame(columns).dropna(how="all")
    complete = table.dropna()
    gaps = ", ".join(f"{n:,} in {name!r}" for name, n in table.isna().sum().items() if n)
    if complete.empty:
        raise ValueError(
            f"Every row has a missing value: {gaps or 'all are empty'}. Drop or fill in the worst columns."
        )
    if gaps:
        notes.append(
            f"Dropped {len(table) - len(complete):,} of {len(table):,} rows for missing values: {gaps}."
        )

    y = np.array(complete[label].tolist())
    if y.dtype.kind == "f" and (y % 1 == 0).all():
        y = y.astype(np.int64)  # one missing value makes pandas read whole numbers as floats
    classes, counts = np.unique(y, return_counts=True)
    if len(classes) > max(20, len(y) / 2) or (y.dtype.kind == "f" and len(classes) > 20):
        raise ValueError(
            f"The label {label!r} has {len(classes):,} different values in {len(y):,} rows, but a "
            "classifier needs a few classes. Choose another column, or group the values with pd.cut."
        )
    features = []
    for name, column in complete.drop(columns=[label]).items():
        check_feature(column)
        if column.dtype.kind in "biuf":
            features.append(column.to_numpy(float))
        else:
            words, codes = np.unique(column.tolist(), return_inverse=True)
            features.append(np.eye(len(words))[codes])
            notes.append(
                f"One-hot encoded {name!r} as {len(words)} features: {', '.join(map(str, words[:12]))}{', ...' * (len(words) > 12)}."
            )
    if not features:
        raise ValueError(f"The table needs a column to learn from, besides the label {label!r}.")
    X = np.column_stack(features)
    sizes = ", ".join(f"{c} ({n:,})" for c, n in zip(classes[:12], counts, strict=False))
    notes.append(f"X has {len(X):,} examples of {X.shape[1]:,} features.")
    notes.append(f"y has {len(classes)} classes: {sizes}{', ...' * (len(classes) > 12)}.")
    print(*notes, sep="\n")
    return X, y
