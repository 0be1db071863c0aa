"""Read one of our .npz files: plain arrays under a `format_version`, and never pickles."""

import math
import zlib
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, TypeVar
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy

from nncourse.support import inputs

T = TypeVar("T")
MOST_BYTES = 250_000_000  # unpacked: room for the largest network that `train` makes
BAD_ZIP = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
DAMAGE = (*BAD_ZIP, TokenError, TypeError, LookupError, AttributeError, ImportError)


def declared_bytes(archive: ZipFile, name: str) -> int:
    """Return what an array would take in memory, going by its header."""
    with archive.open(name) as file:
        is_short = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
    return abs(math.prod(shape)) * max(dtype.itemsize, 8)  # narrower numbers become float64


def arrays_in(file: IO[bytes]) -> dict[str, Any]:
    """Return a file's arrays by name, unless they would take too much memory."""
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


def read(
    path: str | PathLike[str], kind: str, newest: int, make: Callable[[dict[str, Any], int], T]
) -> T:
    """Return `make(arrays, version)`, or raise a ValueError saying why the file is not `kind`."""
    with Path(path).expanduser().open("rb") as file:
        try:
            arrays = arrays_in(file)
            version = inputs.as_count(arrays["format_version"], "format_version")
            if version <= newest:
                return make(arrays, version)
        except DAMAGE as error:
            reason = f"it has no {error}." if isinstance(error, KeyError) else error
            raise ValueError(f"{path} is damaged, or is not {kind}: {reason}") from None
    raise ValueError(
        f"{path} was saved by a newer nncourse, in format version {version}. This one reads up to "
        f"version {newest}: upgrade nncourse to open it."
    )
