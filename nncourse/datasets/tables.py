"""From a table that pandas has read to X and y. pandas is slow to import, so that is put off."""

from __future__ import annotations

import re
import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from nncourse.datasets.columns import Column, columns_of, encode, is_table, label_of, named
from nncourse.datasets.gaps import complete_rows
from nncourse.datasets.misreading import check_no_header_among_rows, check_not_shifted
from nncourse.datasets.words import MISSING, listed, plain, trimmed
from nncourse.support import inputs
from nncourse.support.inputs import Array
from nncourse.support.paths import DATA

if TYPE_CHECKING:
    from pandas import DataFrame, Series

NUMBER = r"[-+−($€£ ]*[\d.,'’ ]*\d(e[-+]?\d+)?[-%$€£) ]*"  # as people write one
DATE = r"\d{1,4}([-/.]\d\d?[-/.]|[- ][a-z]{3,9}[- ])\d{1,4}|[a-z]{3,9} \d\d?, \d{4}|\d\d?:\d\d"
IDENTIFIER = r"(?i:(.*[\W_])?id|id[\W_].*|index|(row|serial)[\W_]?(id|no|number)?\.?)|.*[a-z]I[dD]"
MOST_CATEGORIES = 1000
READ = "pd.read_csv(path, index_col=False"  # how each piece of advice starts the call


def load_penguins() -> DataFrame:
    """Return 344 penguins of three species, with their measurements. A few values are missing."""
    import pandas as pd

    return pd.read_csv(DATA / "penguins.csv", index_col=False)


def find_label(table: DataFrame, label: Hashable) -> Hashable:
    """Return the label's column, whatever its case and spaces, or raise an error that says why
    there is none.
    """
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
            f"{READ}, header=None), and pass the label column's number, counting from 0."
        )
    elif header and isinstance(label, str):
        remedy = f"The names are further down. Try {READ}, header={header[0]})."
    elif len(names) == 1 and separator in str(names[0]):
        remedy = f"The file was read as one column. Try {READ}, sep={separator!r})."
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
            f"{READ}, na_values=[{example!r}]). If the values are categories, say so "
            f"with table.astype({{{column.name!r}: 'category'}})."
        )
        if mark := re.fullmatch(r"[-+]?\d+([.,'’ ])[\d.,'’ ]+", example):
            remedy = (
                "Or tell pd.read_csv how the numbers are written: decimal=',' for decimal commas, "
                f"or thousands={mark[1]!r} if that mark separates thousands."
            )
        raise refusal(column, f"is mostly numbers, but it holds the text {example!r}", remedy)


def tidy(column: Series, notes: list[str]) -> Series:
    """Return a column as numbers, booleans or words, with NaN for whatever stands for a missing
    value.
    """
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
        apart = f"To keep them apart, pass table.astype({{{column.name!r}: 'category'}})."
        if usual.nunique() == 1:
            raise ValueError(
                f"Column {column.name!r} holds only {listed(map(repr, sorted(set(text))))}. Are "
                f"those different values, or spellings of one? {apart} If they are one, the "
                f"column says nothing: leave it out with table.drop(columns=[{column.name!r}])."
            )
        counted = listed(f"{a!r} as {b!r}" for a, b in merged)
        notes.append(f"In {column.name!r}, counted {counted}. {apart}")
    return usual.reindex(column.index)


def column_for(values: Series, notes: list[str]) -> Column:
    m, distinct = len(values), values.nunique()
    identifiers = f"looks like identifiers, with {distinct:,} different values in {m:,} rows"
    if values.dtype.kind in "biuf":
        numbers = values.to_numpy(float)
        if np.isinf(numbers).any():
            raise refusal(values, "holds an infinite number", "Or correct it.")
        so_named = re.fullmatch(IDENTIFIER, trimmed(values.name)) and distinct > 0.9 * m
        counts_rows = m > 30 and np.ptp(numbers - values.index) == 0 and numbers[0] < 2
        if counts_rows or (so_named and (numbers % 1 == 0).all()):
            remedy = "If it is a measurement, pass `train` an array, which it takes as it is."
            raise refusal(values, identifiers, remedy)
        return Column(str(values.name))
    many = distinct == m > 4 or distinct > np.clip(m / 2, 10, MOST_CATEGORIES)
    if many and values.dtype != "category":
        raise refusal(values, identifiers)
    words = sorted({str(word) for word in values.unique()})
    notes.append(f"One-hot encoded {values.name!r} as {len(words)} features: {listed(words)}.")
    return Column(str(values.name), tuple(words))


def check_table(table: DataFrame) -> None:
    if table.empty or len(set(map(str, table.columns))) < table.shape[1]:
        raise ValueError(
            "The table needs at least one row, and a different name for each column, but it has "
            f"{len(table)} rows and the columns [{listed(table.columns)}]."
        )
    check_not_shifted(table)
    check_no_header_among_rows(table)


def tidy_columns(table: DataFrame, notes: list[str]) -> DataFrame:
    import pandas as pd

    columns = {}
    for name, column in table.items():
        if re.fullmatch(r"Unnamed: 0(\.\d+)?", str(name)):
            notes.append(f"Left out {name!r}, the index that was saved with the table.")
        elif (tidied := tidy(column, notes)).isna().all():
            notes.append(f"Left out {name!r}, which is empty.")
        else:
            columns[name] = tidied
    if not columns:
        raise ValueError("The table needs a column to learn from, besides the label.")
    return pd.DataFrame(columns)


def complete_examples(table: DataFrame, labels: Series, notes: list[str]) -> tuple[Array, Array]:
    """Return X and y from the rows that have no gap. Both arguments number their rows from 0."""
    tidied = tidy_columns(table, notes)
    complete = complete_rows(tidied, labels, notes)
    columns = tuple(column_for(values, notes) for _, values in tidied[complete].items())
    X = encode(tidied[complete], columns)
    return X, inputs.as_any_labels(labels[complete], len(X))


def say(notes: list[str]) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"  # a pipe on Windows has few letters
    for note in notes:
        print(note.encode(encoding, "backslashreplace").decode(encoding))


def examples_of(X: Any, y: Any) -> tuple[Array, Array]:
    """Return checked X (m, n) and y (m,). A DataFrame is treated as `from_table` treats it."""
    inputs.check_paired(X, y)
    if not is_table(X):
        examples = named(inputs.as_examples(X), columns_of(X), label_of(X))
        return examples, inputs.as_any_labels(y, len(examples))
    import pandas as pd

    check_table(X)
    table, notes = X.reset_index(drop=True), list[str]()
    flat = inputs.one_per_example(np.asarray(y, object), len(X))
    labels = y.reset_index(drop=True) if isinstance(y, pd.Series) else pd.Series(flat)
    label = "" if labels.name is None else str(labels.name)
    if labels.name is None:
        labels = labels.rename("y")
    elif labels.name in table and labels.equals(table[labels.name]):
        raise refusal(labels, "is the label itself, which new rows will not have")
    X, y = complete_examples(table, labels, notes)
    say(notes)
    return named(X, columns_of(X), label), y


def from_table(dataframe: DataFrame, label: Hashable) -> tuple[Array, Array]:
    """Return X (m, n) from every column but `label`, in order, and y (m,) from it.

    Print what it did.

    Text becomes one 0/1 feature for each value, and rows with a missing value are dropped,
    unless that would lose over a tenth of the table, or over a fifth of a class.
    `X.names` lists the features. A network trained on X, or on rows of it, remembers them.
    """
    if not is_table(dataframe):
        raise ValueError(f"Pass a DataFrame, such as {READ}), not {dataframe!r:.60}.")
    check_table(dataframe)
    label, notes = find_label(dataframe, label), list[str]()
    table = dataframe.reset_index(drop=True)
    X, y = complete_examples(table.drop(columns=[label]), tidy(table[label], notes), notes)
    if y.dtype.kind == "f" and (y % 1 == 0).all():
        y = y.astype(np.int64)  # one missing value makes pandas read whole numbers as floats
    classes, counts = np.unique(y, return_counts=True)
    inputs.check_few(classes, len(y), f"The label {label!r}")
    sizes = listed(f"{c} ({n:,})" for c, n in zip(classes, counts, strict=True))
    notes.append(f"X has {len(X):,} examples of {X.shape[1]:,} features.")
    say([*notes, f"y has {len(classes)} classes: {sizes}."])
    return named(X, columns_of(X), str(label)), y
