"""Write a file whole or not at all."""

import os
import secrets
from pathlib import Path

WRITABLE = 0o222  # the bits of a mode that let anyone write; root may write without them


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that an interruption or a full disk leaves the one that was there before."""
    target = path.resolve()  # through a link, not over it
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save {path}: there is no folder {target.parent}.")
    if target.exists():
        if not target.is_file():
            raise IsADirectoryError(f"Cannot save {path}: it is a folder or a device, not a file.")
        # Renaming a draft over it would ask only the folder's permission.
        if not (target.stat().st_mode & WRITABLE and os.access(target, os.W_OK)):
            raise PermissionError(f"Cannot save {path}: the file is read-only.")
    try:
        replace(target, content)
    except OSError as error:  # name the file that was asked for, and not the draft
        raise type(error)(f"Cannot save {path}: {error.strerror or error}.") from None


def replace(path: Path, content: bytes) -> None:
    """Write a draft beside the file, with the file's permissions, and then rename it."""
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
