"""The files in the folder or zip that a teacher gets. Nothing is unpacked to disk."""

import io
import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from nncourse.course import CourseError
from nncourse.support.archives import BAD_ZIP

LARGEST_ARCHIVE = 20 * 10**9  # bytes, unpacked
LARGEST_SUBMISSION = 200 * 10**6  # bytes of notebooks, Python files and zips from one student
DEEPEST = 3  # zips inside one another: the teacher's, a platform's and a student's
STRAY = re.compile(r"\.(?!\.?$).*|__MACOSX|__pycache__|site-packages|Thumbs\.db|desktop\.ini")


@dataclass(frozen=True)
class File:
    """A file among the hand-ins, on disk or inside zips."""

    parts: tuple[str, ...]  # of its path among the submissions; an empty folder's last part is ""
    size: int
    path: Path  # of the file itself, or of the outermost zip that holds it
    members: tuple[int, ...] = ()  # its place in that zip, and in each zip inside

    def __str__(self) -> str:
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.parts[-1])[1].lower()

    @property
    def is_code(self) -> bool:
        return self.suffix in (".ipynb", ".py")

    def read(self) -> bytes:
        """Return the file's content, or raise one of `BAD_ZIP` if that cannot be had."""
        if self.size > LARGEST_SUBMISSION:
            raise ValueError(f"a submission may hold {LARGEST_SUBMISSION // 10**6} MB at most")
        if self.members:
            return unpack(archive(self.path, self.members[:-1], os.getpid()), self.members[-1])
        return on_disk(self.path).read_bytes()

    def inside(self) -> list["File"]:
        """Return the files in this zip, as if it were a folder. Raise one of `BAD_ZIP`."""
        files = []
        for place, member in enumerate(archive(self.path, self.members, os.getpid()).infolist()):
            name = member.filename.replace("\\", "/")
            if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode()
            *folders, last = tidy_name(name).split("/")
            parts = (*(folder for folder in folders if folder not in ("", ".", "..")), last)
            if not any(map(STRAY.fullmatch, parts)):
                members = (*self.members, place)
                files.append(File(self.parts + parts, member.file_size, self.path, members))
        if (size := sum(file.size for file in files)) > LARGEST_ARCHIVE:
            raise CourseError(
                f"{str(self) or self.path} unpacks to {size / 1e9:.1f} GB, and the limit is "
                f"{LARGEST_ARCHIVE // 10**9} GB. Look at what is in it, or mark it in parts."
            )
        return files


def on_disk(path: Path) -> Path:
    """Return the path, if it is that of a real file, and otherwise raise ValueError."""
    if path.is_symlink() or not path.is_file():  # it could lead to anyone's work
        raise ValueError("it is a link, not a file")
    return path


@lru_cache(maxsize=DEEPEST)
def archive(path: Path, members: tuple[int, ...], process: int) -> ZipFile:
    """Open a zip, once in each process, since processes must not share a place in the file."""
    if not members:
        return ZipFile(on_disk(path))
    size = archive(path, members[:-1], process).infolist()[members[-1]].file_size
    return ZipFile(io.BytesIO(File((), size, path, members).read()))


def unpack(source: ZipFile, place: int) -> bytes:
    """Return the content of the member at this place in a zip."""
    member = source.infolist()[place]
    # Only these two methods stop at the size that the archive declares.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("it is packed by an unusual method. Zip it again with the usual one")
    with source.open(member) as stream:
        return stream.read(member.file_size)


def tidy_name(name: str) -> str:
    """Return a file's name as its student meant it, in characters that can be printed."""
    name = re.sub(r"(?<=\.ipynb)\.(txt|json)$", "", name)  # as some browsers save a notebook
    return re.sub("[\0-\x1f\ud800-\udfff]", "?", unicodedata.normalize("NFC", name))


def walk(folder: Path, ours: Collection[Path], above: tuple[str, ...] = ()) -> Iterator[File]:
    """Yield every file and folder under `folder`, except stray ones and those that are `ours`."""
    for path in folder.iterdir():
        if STRAY.fullmatch(path.name) or path in ours:
            continue
        parts = (*above, tidy_name(path.name))
        if path.is_dir() and not (above and path.is_symlink()):
            yield File((*parts, ""), 0, path)
            yield from walk(path, ours, parts)
        else:
            yield File(parts, path.lstat().st_size, path)


def opened(files: list[File], stays_shut: Callable[[File], bool]) -> Iterator[File]:
    """Yield the files, with what each zip holds in its place. A damaged zip stays as it is."""
    for file in files:
        inner = []
        if file.suffix == ".zip" and len(file.members) < DEEPEST - 1 and not stays_shut(file):
            with suppress(*BAD_ZIP):
                inner = file.inside()
        yield from opened(inner, stays_shut) if inner else [file]


def listing(source: Path, ours: Collection[Path], stays_shut: Callable[[File], bool]) -> list[File]:
    """List the files and empty folders in `source`, in order, except the teacher's own paths."""
    archive.cache_clear()
    if source.is_dir():
        files = list(walk(source.resolve(), {path.resolve() for path in ours}))
    elif not source.exists():
        raise CourseError(f"There is no folder or zip {source}.")
    elif (single := File((tidy_name(source.name),), source.stat().st_size, source)).is_code:
        files = [single]
    else:
        try:
            files = File((), 0, source.resolve()).inside()
        except (BadZipFile, NotImplementedError, ValueError) as error:
            raise CourseError(
                f"{source} is neither a folder nor a whole zip, nor a notebook or a Python file: "
                f"{error}."
            ) from None
    files = [file for file in opened(files, stays_shut) if any(file.parts)]
    filled = {f.parts[:end] for f in files for end in range(len(f.parts)) if f.parts[end]}
    kept = [file for file in files if file.parts[-1] or file.parts[:-1] not in filled]
    return sorted(kept, key=lambda file: file.parts)
