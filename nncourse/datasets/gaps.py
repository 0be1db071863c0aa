"""Drop the rows that have a gap, unless what is left would be another table."""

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


def complete_rows(table: DataFrame, labels: Series, notes: list[str]) -> Series:
    """Return True for each row that has a label and no gap. A wholly blank row is no loss."""
    complete = table.notna().all(axis=1) & labels.notna()
    if complete.all():
        return complete
    if labels.isna().all():
        raise ValueError(
            f"The label {labels.name!r} is empty in every row. If the file's rows end in a comma, "
            "read it with pd.read_csv(path, index_col=False). Otherwise, fill in the labels."
        )
    filled = table.notna().any(axis=1) | labels.notna()
    lost = ~complete[filled]
    columns = [*(column for _, column in table.items()), labels]
    costly = sorted(columns, key=lambda column: -column.isna().sum())
    gaps = listed(f"{c.isna().sum():,} in {c.name!r}" for c in costly if c.hasnans)
    costly = [column for column in costly if column[filled].hasnans]
    words = [column.name for column in costly if column.dtype.kind == "O"]

    hit = hardest_hit(labels[filled], lost)
    if hit or lost.mean() > MOST_OF_THE_TABLE:
        names = [column.name for column in costly]
        ways = [f"accept the loss, with table.dropna(subset={names})"] if complete.any() else []
        if costly[0] is labels:
            ways.insert(0, "fill in the labels")
        else:
            ways.insert(0, f"leave out a column, as in table.drop(columns={names[:1]})")
            ways.insert(1, f"fill in the gaps, as in table.fillna({{{names[0]!r}: value}})")
        raise ValueError(
            f"Dropping the rows with gaps would lose {lost.sum():,} of {len(lost):,} rows"
            f"{f' ({listed(hit)})' if hit else ''}, so what is left may mislead. The gaps are "
            f"{gaps}. You can {'; or '.join(ways)}. pandas sees a gap that is "
            "written as ? or - only if you give pd.read_csv na_values=['?', '-']. "
            f"{REAL_VALUE.format(words[0]) if words else ''}".strip()
        )
    notes.append(
        f"Dropped {(~complete).sum():,} of {len(table):,} rows for missing values: {gaps}."
    )
    if labels.name in words:
        notes.append(REAL_VALUE.format(labels.name))
    return complete
