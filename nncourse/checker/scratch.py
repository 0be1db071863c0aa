"""A copy of the learner's folder for an answer to work in, so that a check changes no file."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from importlib import invalidate_caches
from itertools import islice
from pathlib import Path
from typing import Any

from nncourse.checker.source import own_modules

MOST_FILES = 2_000  # that are looked at, since the folder may be someone's whole home
MOST_BYTES = 100_000_000
WRITING = os.O_WRONLY | os.O_RDWR
# Python's audit events that change a file, each with the positions of its paths.
CHANGES = {
    **dict.fromkeys(["open", "os.remove", "os.rmdir", "os.mkdir", "os.truncate"], slice(0, 1)),
    "shutil.rmtree": slice(0, 1),
    "os.rename": slice(0, 2),
}

Listing = dict[str, tuple[int, int] | None]  # each file's size and date, and None for a folder


def entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    """Yield what is under a folder, the nearest first, without hidden files and notebooks."""
    waiting = [str(folder)]
    for place in waiting:
        with suppress(OSError), os.scandir(place) as found:
            for entry in sorted(islice(found, MOST_FILES), key=lambda entry: entry.name):
                if entry.name.startswith((".", "__pycache__")) or entry.name.endswith(".ipynb"):
                    continue
                if entry.is_dir():
                    waiting.append(entry.path)
                yield entry


def listing(folder: Path) -> Listing:
    """Return the modules and data in a folder, as far as the limits go."""
    found: Listing = {}
    room, prefix = MOST_BYTES, os.path.join(folder, "")
    for entry in islice(entries(folder), MOST_FILES):
        name = entry.path.removeprefix(prefix)  # `relpath` would take most of the time
        with suppress(OSError):
            if entry.is_dir():
                found[name] = None
            elif entry.is_file() and (status := entry.stat()).st_size <= room:
                found[name] = status.st_size, status.st_mtime_ns
                room -= status.st_size
    return found


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Let code find the folder's data and modules, as they are now, as it would in a notebook."""

    def remove_its_modules() -> dict[str, Any]:
        inside = [m for m in own_modules() if Path(m.__file__).is_relative_to(folder)]
        names = [name for name, module in sys.modules.items() if module in inside]
        return {name: sys.modules.pop(name) for name in names if name != "__main__"}

    earlier, path, no_bytecode = remove_its_modules(), sys.path[:], sys.dont_write_bytecode
    sys.path.append(str(folder))
    sys.dont_write_bytecode = True
    invalidate_caches()
    try:
        with chdir(folder):
            yield
    finally:
        remove_its_modules()
        sys.modules.update(earlier)
        sys.path[:], sys.dont_write_bytecode = path, no_bytecode


class Scratch:
    """This is the copy of a folder in which jobs work.

    Make only one, and only in the child: the guard that it sets cannot be taken off.
    """

    def __init__(self, place: Path) -> None:
        self.place = place
        self.original: Path | None = None  # the folder that the running job must not change
        self.copied: tuple[Path, Listing] | None = None
        self.as_copied: Listing = {}

        # A search raises a great many other events, and Python calls a plain function the fastest.
        def on_event(event: str, args: tuple[Any, ...]) -> None:
            if event in CHANGES:
                self.guard(event, args)

        sys.addaudithook(on_event)

    @contextmanager
    def copy_of(self, folder: Path) -> Iterator[None]:
        """Work in a copy of the folder, which is made afresh only if either has changed."""
        wanted = listing(folder)
        if self.copied != (folder, wanted) or listing(self.place) != self.as_copied:
            self.fill(folder, wanted)
        # Its modules come from the copy too, so that what they save beside themselves lands there.
        sys.path[:] = [place for place in sys.path if Path(place) != folder]
        self.original = folder
        try:
            with working_in(self.place):
                yield
        finally:
            self.original = None

    def fill(self, folder: Path, wanted: Listing) -> None:
        """Empty the scratch folder, and copy the `wanted` files into it."""
        shutil.rmtree(self.place, ignore_errors=True)
        self.place.mkdir(exist_ok=True)
        for name, details in wanted.items():
            with suppress(OSError):  # what cannot be read here could not be read there
                if details is None:
                    (self.place / name).mkdir()
                else:
                    shutil.copyfile(folder / name, self.place / name)
        self.copied, self.as_copied = (folder, wanted), listing(self.place)

    def guard(self, event: str, args: tuple[Any, ...]) -> None:
        """Refuse a change that is made by a full path, since that leads past the copy."""
        if event == "open" and not args[2] & WRITING:
            return
        for given in args[CHANGES[event]]:
            if not isinstance(given, int) and self.protects(path := Path(os.fsdecode(given))):
                raise PermissionError(
                    f"a check may not change {path.name} in your folder. Name the file without "
                    "its full path, and the check will use a copy."
                )

    def protects(self, path: Path) -> bool:
        """Return whether a path must not be changed.

        Hidden files may be, since libraries keep their caches in the hidden folders of a home.
        """
        path = path.resolve()
        if not self.original or not path.is_relative_to(self.original):
            return False
        hidden = any(part.startswith(".") for part in path.relative_to(self.original).parts)
        return not (hidden or path.is_relative_to(self.place))
