"""The file format of a saved network: one .npz of plain arrays, never pickles."""

import io
import math
import zlib
from itertools import islice
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy

from nncourse.datasets.columns import Column, Columns, feature_names
from nncourse.neurons import neuron_named
from nncourse.support import inputs
from nncourse.support.files import write_atomically

FORMAT_VERSION = 2
MOST_BYTES = 250_000_000  # unpacked: room for the largest network that `train` makes
DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    TokenError,
    TypeError,
    ValueError,
)


def write(path: str | PathLike[str], fields: dict[str, Any]) -> None:
    arrays: dict[str, Any] = fields | {"format_version": FORMAT_VERSION}
    arrays |= {f"theta_{l}": theta for l, theta in enumerate(arrays.pop("thetas"))}
    columns = arrays["columns"]
    arrays["columns"] = np.array([column.name for column in columns], str)
    arrays["category_counts"] = np.array([len(column.categories) for column in columns], int)
    arrays["categories"] = np.array([word for column in columns for word in column.categories], str)
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    write_atomically(Path(path).expanduser(), content.getvalue())


def declared_bytes(archive: ZipFile, name: str) -> int:
    """What an array would take in memory, going by its header."""
    with archive.open(name) as file:
        short = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if short else npy.read_array_header_2_0)(file)
    return abs(math.prod(shape)) * max(dtype.itemsize, 8)


def arrays_in(file: IO[bytes]) -> dict[str, Any]:
    with ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size <= MOST_BYTES:
            size = sum(declared_bytes(archive, name) for name in archive.namelist())
    if size > MOST_BYTES:
        raise ValueError(
            f"it declares {size // 10**6:,} MB of arrays, and the limit is "
            f"{MOST_BYTES // 10**6} MB."
        )
    return dict(np.lib.npyio.NpzFile(file, allow_pickle=False))


def read(path: str | PathLike[str]) -> dict[str, Any]:
    """The fields of a `Network`."""
    with Path(path).expanduser().open("rb") as file:
        try:
            arrays = arrays_in(file)
            version = inputs.as_count(arrays["format_version"], "format_version")
            if version <= FORMAT_VERSION:
                return fields_of(arrays, version)
        except KeyError as error:
            raise ValueError(
                f"{path} is not a network that net.save wrote: it has no {error}."
            ) from None
        except DAMAGE as error:
            raise ValueError(
                f"{path} is damaged, or is not a network that net.save wrote: {error}"
            ) from None
    raise ValueError(
        f"{path} was saved by a newer nncourse, in format version {version}. This one reads up to "
        f"version {FORMAT_VERSION}: upgrade nncourse to open it."
    )


def columns_in(arrays: dict[str, Any], n: int) -> Columns:
    counts, words = arrays["category_counts"].tolist(), map(str, arrays["categories"])
    columns = tuple(
        Column(str(name), tuple(islice(words, count)))
        for name, count in zip(arrays["columns"], counts, strict=True)
    )
    if sum(counts) != len(arrays["categories"]) or len(feature_names(columns)) not in (0, n):
        raise ValueError(f"its columns and categories do not make up its {n} inputs.")
    return columns


def fields_of(arrays: dict[str, Any], version: int) -> dict[str, Any]:
    depth = sum(name.startswith("theta_") for name in arrays)
    thetas = inputs.as_thetas([arrays[f"theta_{l}"] for l in range(depth)])
    classes, activation = arrays["classes"], str(arrays["activation"])
    neuron_named(activation)
    if np.shape(classes) != (len(thetas[-1]),):
        raise ValueError(f"it has {len(thetas[-1])} outputs but {np.size(classes)} classes.")
    return {
        "thetas": thetas,
        "classes": classes,
        "costs": inputs.as_vector(arrays["costs"], "costs").tolist(),
        "activation": activation,
        "lam": inputs.as_lam(arrays["lam"]),
        "rescaled": bool(arrays["rescaled"]),
        "columns": columns_in(arrays, thetas[0].shape[1] - 1) if version > 1 else (),
    }
