"""From a table that pandas has read to X and y.

`misreading.py` refuses a table that was not read as it was meant. `tidying.py` decides what each
column holds, `gaps.py` drops incomplete rows, and `columns.py` turns the rest into features. pandas
is slow to import, so each function that needs it imports it.
"""

from __future__ import annotations

import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from nncourse.datasets.columns import columns_of, encode, is_table, label_of, named
from nncourse.datasets.gaps import complete_rows
from nncourse.datasets.misreading import check_no_header_among_rows, check_not_shifted, find_label
from nncourse.datasets.tidying import column_for, refusal, tidy, tidy_columns
from nncourse.datasets.words import READ, listed
from nncourse.support import inputs
from nncourse.support.inputs import Array
from nncourse.support.paths import DATA

if TYPE_CHECKING:
    from pandas import DataFrame, Series


def load_penguins() -> DataFrame:
    """Return 344 penguins of three species, with their measurements. A few values are missing."""
    import pandas as pd

    return pd.read_csv(DATA / "penguins.csv", index_col=False)


def check_table(table: DataFrame) -> None:
    """Refuse a table that is empty, has two columns of one name, or was misread."""
    if table.empty or len(set(map(str, table.columns))) < table.shape[1]:
        raise ValueError(
            "The table needs at least one row, and a different name for each column, but it has "
            f"{len(table)} rows and the columns [{listed(table.columns)}]."
        )
    check_not_shifted(table)
    check_no_header_among_rows(table)


def complete_examples(table: DataFrame, labels: Series, notes: list[str]) -> tuple[Array, Array]:
    """Return X and y from the rows that have no gap. Both arguments number their rows from 0."""
    tidied = tidy_columns(table, notes)
    complete = complete_rows(tidied, labels, notes)
    columns = tuple(column_for(values, notes) for _, values in tidied[complete].items())
    X = encode(tidied[complete], columns)
    return X, inputs.as_any_labels(labels[complete], len(X))


def say(notes: list[str]) -> None:
    """Print the notes, with an escape for any letter that the output cannot hold."""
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
    """Return y (m,) from the column `label`, and X (m, n) from the others. Print what was done.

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
    if y.dtype.kind == "f" and (y % 1 == 0).all() and abs(y).max() < 2**63:
        y = y.astype(np.int64)  # one missing value makes pandas read whole numbers as floats
    classes, counts = np.unique(y, return_counts=True)
    inputs.check_few(classes, len(y), f"The label {label!r}")
    sizes = listed(f"{c} ({n:,})" for c, n in zip(classes, counts, strict=True))
    notes.append(f"X has {len(X):,} examples of {X.shape[1]:,} features.")
    say([*notes, f"y has {len(classes)} classes: {sizes}."])
    return named(X, columns_of(X), str(label)), y
