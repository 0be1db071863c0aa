"""Drop the rows that have a gap, unless so many are lost that the rest would mislead."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nncourse.datasets.words import listed
from nncourse.support import inputs

if TYPE_CHECKING:
    from pandas import DataFrame, Series

MOST_OF_THE_TABLE, MOST_OF_A_CLASS = 0.1, 0.2
REAL_VALUE = (
    "If a word such as None or NA is a real value of {0!r}, read the file with pd.read_csv(path, "
    "index_col=False, keep_default_na=False, na_values=['']), and pass "
    "table.astype({{{0!r}: 'category'}})."
)


def hardest_hit(labels: Series, lost: Series) -> list[str]:
    """Return the classes that would lose too many of their rows, each with its loss."""
    classes = lost.groupby(labels, observed=True).agg(["sum", "size"])
    hit = classes[classes["sum"] > MOST_OF_A_CLASS * classes["size"]]
    if len(hit):  # a label that is a measurement has a class for each row, and a plainer refusal
        known = inputs.as_any_labels(labels.dropna(), labels.count())
        inputs.check_few(np.unique(known), len(known), f"The label {labels.name!r}")
    return [
        f"class {str(name).removesuffix('.0')} loses {gone:,} of {size:,}"
        for name, gone, size in hit.itertuples()
    ]


def ways_round(costly: list[Series], labels: Series, some_are_complete: bool) -> str:
    """Say what can be done about the columns that have gaps, of which the worst is first."""
    names = [column.name for column in costly]
    if costly[0] is labels:
        ways = ["fill in the labels"]
    else:
        ways = [
            f"leave out a column, as in table.drop(columns={names[:1]})",
            f"fill in the gaps, as in table.fillna({{{names[0]!r}: value}})",
        ]
    if some_are_complete:
        ways.append(f"accept the loss, with table.dropna(subset={names})")
    return "; or ".join(ways)


def complete_rows(table: DataFrame, labels: Series, notes: list[str]) -> Series:
    """Return True for each row that has a label and no gap, or refuse to lose so many others."""
    complete = table.notna().all(axis=1) & labels.notna()
    if complete.all():
        return complete
    if labels.isna().all():
        raise ValueError(
            f"The label {labels.name!r} is empty in every row. If the file's rows end in a comma, "
            "read it with pd.read_csv(path, index_col=False). Otherwise, fill in the labels."
        )
    filled = table.notna().any(axis=1) | labels.notna()  # a wholly blank row is no loss
    lost = ~complete[filled]
    columns = [*(column for _, column in table.items()), labels]
    with_gaps = sorted((c for c in columns if c.hasnans), key=lambda c: -c.isna().sum())
    gaps = listed(f"{column.isna().sum():,} in {column.name!r}" for column in with_gaps)
    costly = [column for column in with_gaps if column[filled].hasnans]
    of_words = [column.name for column in costly if column.dtype.kind == "O"]

    hit = hardest_hit(labels[filled], lost)
    if hit or lost.mean() > MOST_OF_THE_TABLE:
        classes = f" ({listed(hit)})" if hit else ""
        is_footer = lost.sum() == 1 and lost.iloc[-1]
        footer = " If that last row is a total or a note, delete it." if is_footer else ""
        real_value = f" {REAL_VALUE.format(of_words[0])}" if of_words else ""
        raise ValueError(
            f"Dropping the rows with gaps would lose {lost.sum():,} of {len(lost):,} rows"
            f"{classes}, so what is left may mislead.{footer} The gaps are {gaps}. You can "
            f"{ways_round(costly, labels, complete.any())}. pandas sees a gap that is written as "
            f"? or - only if you give pd.read_csv na_values=['?', '-'].{real_value}"
        )
    notes.append(
        f"Dropped {(~complete).sum():,} of {len(table):,} rows for missing values: {gaps}."
    )
    if labels.name in of_words:
        notes.append(REAL_VALUE.format(labels.name))
    return complete
