"""The file format of a saved network: one .npz of plain arrays, never pickles."""

import io
import zlib
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from nncourse.neurons import neuron_named
from nncourse.support import inputs
from nncourse.support.files import write_atomically

FORMAT_VERSION = 1


def write(path: str | PathLike[str], fields: dict[str, Any]) -> None:
    path = Path(path)
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot save {path}: there is no folder {path.parent}.")
    arrays = dict(fields, format_version=FORMAT_VERSION)
    arrays |= {f"theta_{l}": theta for l, theta in enumerate(fields["thetas"])}
    del arrays["thetas"]
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    write_atomically(path, content.getvalue())


def read(path: str | PathLike[str]) -> dict[str, Any]:
    """The fields of a `Network`."""
    content = io.BytesIO(Path(path).read_bytes())
    try:
        arrays = dict(np.lib.npyio.NpzFile(content, allow_pickle=False))
        version = inputs.as_count(arrays["format_version"], "format_version")
        if version <= FORMAT_VERSION:
            return fields_of(arrays)
    except KeyError as error:
        raise ValueError(
            f"{path} is not a network that net.save wrote: it has no {error}."
        ) from None
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise ValueError(
            f"{path} is damaged, or is not a network that net.save wrote: {error}"
        ) from None
    raise ValueError(
        f"{path} was saved by a newer nncourse, in format version {version}. This one reads up to "
        f"version {FORMAT_VERSION}: upgrade nncourse to open it."
    )


def fields_of(arrays: dict[str, Any]) -> dict[str, Any]:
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
    }
