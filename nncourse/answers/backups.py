"""Keep what a file held, before it is replaced."""

from pathlib import Path

from nncourse.support.files import write_atomically


def keep_copy(content: bytes, path: Path) -> Path:
    """Write `content` at `path`, or under a numbered name if that is taken. Return where."""
    copy, number = path, 1
    while copy.exists() and copy.read_bytes() != content:
        number += 1
        copy = path.with_stem(f"{path.stem}_{number}")
    path.parent.mkdir(exist_ok=True)
    write_atomically(copy, content)
    return copy
