"""The files of Ng's course, as MATLAB and Octave save them.

The course unrolls pixels column by column and calls the digit 0 "10". Only this module knows that.
"""

from __future__ import annotations

import io
import math
import re
import zlib
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nncourse.datasets.digits import SIDE
from nncourse.support import inputs
from nncourse.support.inputs import Array

ROW_BY_ROW = np.arange(SIDE * SIDE).reshape(SIDE, SIDE).T.ravel()  # their place for each pixel
SAVE_AGAIN = "In MATLAB or Octave, load it and save it again with: save('-v7', 'new.mat')"
UNSUPPORTED = {
    b"MATLAB 7.3": "a MAT-file of version 7.3 (HDF5)",
    b"\x89HDF": "an HDF5 file, like a MAT-file of version 7.3",
    b"Octave-1-": "in Octave's own binary format",
    b"\x1f\x8b": "compressed with gzip",
}


def octave_matrix(block: str) -> Array:
    """Read one variable of Octave's text format: lines such as "# rows: 25", then the numbers."""
    header = dict(re.findall(r"^# *(\w+): *(.*\S)", block, re.MULTILINE))
    numbers = np.array(re.sub("#.*", "", block).split(), float)
    if "ndims" in header:  # integer matrices: first the shape, then column after column
        shape, numbers = np.split(numbers, [int(header["ndims"])])
    else:
        shape = np.array([header.get("rows", 1), header.get("columns", 1)], float)
    if len(numbers) != math.prod(shape):
        raise ValueError(f"a matrix has {len(numbers):,} of its {math.prod(shape):,.0f} numbers")
    if not block.rstrip(" \t").endswith(("\n", "\r")):
        raise ValueError("it ends in the middle of a line")
    return numbers.reshape(shape.astype(int), order="F" if "ndims" in header else "C")


def read_variables(path: str | PathLike[str], names: list[str]) -> list[Array]:
    """Read the named matrices from a MAT-file, or from the text that Octave's `save` writes."""
    from scipy.io import loadmat, matlab  # SciPy takes longer to import than all the rest

    content = Path(path).expanduser().read_bytes()
    for signature, kind in UNSUPPORTED.items():
        if content.startswith(signature):
            raise ValueError(f"{path} is {kind}, which cannot be read here. {SAVE_AGAIN}")
    octave = content if b"# name:" in content else b""  # a large MAT-file is slow to decode
    text = io.TextIOWrapper(io.BytesIO(octave), "utf-8-sig", errors="replace").read()
    _, *parts = re.split(r"^# name: *(\S*)", text, flags=re.MULTILINE)
    found: dict[str, Any] = dict(zip(parts[::2], parts[1::2], strict=True))
    try:
        if found:
            found |= {name: octave_matrix(found[name]) for name in names if name in found}
        else:
            found = loadmat(io.BytesIO(content))
    except (matlab.MatReadError, zlib.error, OSError, LookupError, TypeError, ValueError) as error:
        raise ValueError(
            f"{path} is cut off or damaged, or is neither a MAT-file nor Octave's text format "
            f"({error}). Download or save it again."
        ) from None
    if not set(names) <= set(found):
        held = [name for name in found if not name.startswith("__")]
        raise ValueError(
            f"{path} should hold the variables {' and '.join(names)}, but it holds "
            f"{', '.join(held) or 'none'}. It is cut off, or is another file: load_course_digits "
            "reads ex4data1.mat, and load_course_weights reads ex4weights.mat."
        )
    return [inputs.as_finite(found[name], f"In {path}, {name}") for name in names]


def load_course_digits(path: str | PathLike[str]) -> tuple[Array, Array]:
    """Load X (m, 400) and y (m,) from ex3data1.mat or ex4data1.mat, in `load_digits`' layout."""
    X, y = read_variables(path, ["X", "y"])
    if X.shape[1:] != (SIDE * SIDE,) or y.shape not in [(len(X), 1), (1, len(X))]:
        raise ValueError(
            f"In {path}, X should have shape (m, 400) and y (m, 1), one row for each digit, but "
            f"they have shapes {X.shape} and {y.shape}."
        )
    wrong = np.setdiff1d(y, range(11))
    if wrong.size:
        raise ValueError(f"In {path}, y should hold labels from 1 to 10, but it has {wrong[0]:g}.")
    return X.take(ROW_BY_ROW, axis=1).astype(np.float64), y.ravel().astype(np.intp) % 10


def load_course_weights(path: str | PathLike[str]) -> list[Array]:
    """Load thetas from ex3weights.mat or ex4weights.mat, for our pixels and labels."""
    first, second = read_variables(path, ["Theta1", "Theta2"])
    if first.shape[1:] != (SIDE * SIDE + 1,) or second.shape != (10, len(first) + 1):
        raise ValueError(
            f"In {path}, Theta1 should have shape (s, 401) and Theta2 (10, s + 1), for s hidden "
            f"units, but they have shapes {first.shape} and {second.shape}."
        )
    return [first.take([0, *(1 + ROW_BY_ROW)], axis=1), np.roll(second, 1, axis=0)]
