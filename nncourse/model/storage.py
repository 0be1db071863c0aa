"""The file format of a saved network: one .npz of plain arrays, never pickles.

docs/training.md lists the arrays of each version. Every version must open in every later release.
"""

import io
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nncourse.datasets.columns import Column, Columns, feature_names
from nncourse.datasets.misreading import Ranges
from nncourse.neurons import neuron_named
from nncourse.support import archives, inputs
from nncourse.support.files import write_atomically

FORMAT_VERSION = 3


def write(path: str | PathLike[str], fields: dict[str, Any]) -> None:
    """Write the fields of a `Network` to a file, whole or not at all."""
    arrays: dict[str, Any] = fields | {"format_version": FORMAT_VERSION}
    arrays |= {f"theta_{l}": theta for l, theta in enumerate(arrays.pop("thetas"))}
    columns = arrays["columns"]
    arrays["columns"] = np.array([column.name for column in columns], str)
    arrays["category_counts"] = np.array([len(column.categories) for column in columns], int)
    arrays["categories"] = np.array([word for column in columns for word in column.categories], str)
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    write_atomically(Path(path).expanduser(), content.getvalue())


def read(path: str | PathLike[str]) -> dict[str, Any]:
    """Read the fields of a `Network` from its file."""
    return archives.read(path, "a network that net.save wrote", FORMAT_VERSION, fields_of)


def columns_in(arrays: dict[str, Any], n: int) -> Columns:
    """Return the stored columns, which must be none or make up n features."""
    counts, words = arrays["category_counts"].tolist(), map(str, arrays["categories"])
    columns = tuple(
        Column(str(name), tuple(islice(words, count)))
        for name, count in zip(arrays["columns"], counts, strict=True)
    )
    if sum(counts) != len(arrays["categories"]) or len(feature_names(columns)) not in (0, n):
        raise ValueError(f"its columns and categories do not make up its {n} inputs.")
    return columns


def ranges_in(arrays: dict[str, Any], n: int) -> Ranges:
    """Return the stored ranges, which must be none or one for each of n features."""
    ranges = np.asarray(arrays.get("ranges", ()), float)
    if ranges.shape not in ((0,), (n, 2)):
        raise ValueError(f"its ranges are not those of its {n} inputs.")
    return tuple((low, high) for low, high in ranges.tolist())


def fields_of(arrays: dict[str, Any], version: int) -> dict[str, Any]:
    """Check the arrays of a file of this version, and return them as a `Network`'s fields."""
    depth = sum(name.startswith("theta_") for name in arrays)
    thetas = inputs.as_thetas([arrays[f"theta_{l}"] for l in range(depth)])
    classes, activation = arrays["classes"], str(arrays["activation"])
    neuron_named(activation)  # which refuses an unknown one
    n = thetas[0].shape[1] - 1
    if np.shape(classes) != (len(thetas[-1]),):
        raise ValueError(f"it has {len(thetas[-1])} outputs but {np.size(classes)} classes.")
    return {
        "thetas": thetas,
        "classes": classes,
        "costs": inputs.as_vector(arrays["costs"], "costs").tolist(),
        "activation": activation,
        "lam": inputs.as_lam(arrays["lam"]),
        "rescaled": bool(arrays["rescaled"]),
        "columns": columns_in(arrays, n) if version > 1 else (),
        "label": str(arrays["label"]) if version > 2 else "",
        "ranges": ranges_in(arrays, n),
    }
