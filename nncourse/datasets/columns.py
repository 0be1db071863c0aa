"""How a table's columns become features: the same way for training and for every later row."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nncourse.datasets.misreading import Expected, Ranges, check_not_shifted
from nncourse.datasets.words import MISSING, listed, meaning, places, plain
from nncourse.support import inputs
from nncourse.support.inputs import Array

if TYPE_CHECKING:
    from pandas import DataFrame, Series


class Column(NamedTuple):
    """A column of numbers is one feature. A column of words is a 0/1 feature for each category."""

    name: str
    categories: tuple[str, ...] = ()

    @property
    def features(self) -> list[str]:
        return [f"{self.name} = {category}" for category in self.categories] or [self.name]


Columns = tuple[Column, ...]


def feature_names(columns: Columns) -> list[str]:
    """Return a name for each column of the X that these columns make."""
    return [feature for column in columns for feature in column.features]


class NamedArray(np.ndarray):
    """X, with the columns that it came from. Its rows and copies keep them, and nothing else does.

    After `X[:, ::-1]` or `X / 10` the names would be false.
    """

    source: Columns = ()
    label: str = ""  # the name of the column that became y

    @property
    def names(self) -> list[str] | None:
        return feature_names(self.source) or None

    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        rows, *across = key if isinstance(key, tuple) and key else (key,)
        all_columns = all(k is ... or (isinstance(k, slice) and k == slice(None)) for k in across)
        picks_rows = self.ndim == 2 and np.ndim(rows) < 2 and part.shape[-1:] == self.shape[1:]
        if picks_rows and all_columns:
            return named(part, self.source, self.label)
        return part

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array

    def __reduce_ex__(self, protocol: Any) -> Any:
        return named, (np.asarray(self), self.source, self.label)

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def astype(self, *arguments: Any, **options: Any) -> Any:
        return named(np.asarray(self).astype(*arguments, **options), self.source, self.label)

    def copy(self, order: Any = "C") -> Any:
        return self.astype(self.dtype, order)

    def sort(self, *arguments: Any, **options: Any) -> None:  # `np.sort` calls this on a copy
        self.source = ()
        super().sort(*arguments, **options)

    def __copy__(self, memo: Any = None) -> Any:
        return self.copy()

    __deepcopy__ = __copy__


def named(X: Array, columns: Columns, label: str = "") -> Array:
    """Return X with these columns attached, or as it is if there are none."""
    if not columns:
        return X
    view = X.view(NamedArray)
    view.source, view.label = columns, label
    return view


def columns_of(X: object) -> Columns:
    """Return the columns that X was made from, or () if it has no names."""
    return X.source if isinstance(X, NamedArray) else ()


def label_of(X: object) -> str:
    """Return the name of the column that X is meant to predict, or "" if it has none."""
    return X.label if isinstance(X, NamedArray) else ""


def is_table(X: object) -> bool:
    """Return whether X is a DataFrame, without the wait for importing pandas."""
    return hasattr(X, "iloc") and hasattr(X, "columns")


def bad_cell(values: Series, wrong: Array, expected: str) -> ValueError:
    """Return the error for a column's `wrong` rows, which quotes the first of them."""
    first = values.iloc[[wrong.argmax()]]
    (row,), (value,) = first.index.tolist(), first.tolist()  # as Python's types, which print well
    if first.hasnans or plain(value) in MISSING:
        problem = f"has a gap in row {row!r}. Fill it in, or leave the row out"
    else:
        problem = f"holds {value!r:.60} in row {row!r}, but the network knows only {expected} there"
    others = f" The rows at fault are {listed(values.index[wrong])}." if wrong.sum() > 1 else ""
    return ValueError(f"Column {values.name!r} {problem}.{others}")


def features_of(values: Series, column: Column) -> Array:
    """Return a column's features: (m,) for numbers, or one-hot (m, categories) for words."""
    if column.categories:
        codes, distinct = values.factorize()  # a gap gets the code -1
        found = np.array([*places(distinct, column.categories), -1])[codes]
        if (found < 0).any():
            raise bad_cell(values, found < 0, listed(map(repr, column.categories)))
        return found[:, None] == np.arange(len(column.categories))
    if values.dtype.kind in "biuf":
        numbers = values.to_numpy(float, na_value=np.nan)
    else:
        numbers = np.array([n if isinstance(n, float) else np.nan for n in map(meaning, values)])
    if not np.isfinite(numbers).all():
        raise bad_cell(values, ~np.isfinite(numbers), "finite numbers")
    return numbers


def encode(table: DataFrame, columns: Columns) -> Array:
    """Return X with a row for each of the table's, from the columns of those names."""
    names = [column.name for column in columns]
    found = places(names, table.columns)
    uses = Counter(found)  # two columns that differ only in case must not both be read from one
    if absent := [name for name, i in zip(names, found, strict=True) if i < 0 or uses[i] > 1]:
        raise ValueError(
            f"The network needs exactly one column for each of {listed(map(repr, absent))}, but "
            f"the table's columns are {listed(map(repr, table.columns)):.300}. If those look "
            "wrong, check the `sep` and `header` of pd.read_csv."
        )
    inputs.check_size(len(table), len(feature_names(columns)), "X")
    parts = [features_of(table.iloc[:, i], c) for i, c in zip(found, columns, strict=True)]
    return named(np.column_stack(parts).astype(np.float64, copy=False), columns)


def decode(X: Array, columns: Columns) -> DataFrame:
    """Turn X back into a table, as the reverse of `encode`."""
    import pandas as pd

    ends = np.cumsum([len(column.features) for column in columns])
    table = {}
    for (name, categories), part in zip(columns, np.hsplit(X, ends[:-1]), strict=True):
        table[name] = np.array(categories)[part.argmax(axis=1)] if categories else part[:, 0]
    return pd.DataFrame(table)


def arranged(
    X: Any, columns: Columns, label: str = "", classes: Iterable[object] = (), ranges: Ranges = ()
) -> Any:
    """Return examples (m, n), or one example (n,), with the features that `columns` describe.

    X may be a DataFrame, a Series, a dict or a `NamedArray`. If it has no names, or there are no
    `columns`, it is returned as it is.

    `label` and `classes` describe the column that is to be predicted, which may be blank.
    `ranges` help to tell such rows from those of a file that was misread.
    """
    own = columns_of(X)
    has_names = (own and own != columns) or hasattr(X, "iloc") or isinstance(X, Mapping)
    if not (columns and has_names):
        return X
    import pandas as pd

    if is_table(X):
        check_not_shifted(X, Expected(columns, label, classes, ranges))
    elif isinstance(X, Mapping):
        X = pd.DataFrame(X) if any(np.ndim(value) for value in X.values()) else pd.Series(X)
    if own:
        table = decode(np.atleast_2d(np.asarray(X)), own)
    else:
        table = X if is_table(X) else X.to_frame().T
    rows = encode(table, columns)
    return rows[0] if X.ndim == 1 else rows
