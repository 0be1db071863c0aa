"""Whose file is whose, in the folder or zip that a teacher gets. Nothing is unpacked to disk."""

import io
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from nncourse.course import CourseError
from nncourse.support.archives import BAD_ZIP

LARGEST_ARCHIVE = 20 * 10**9  # bytes, unpacked
LARGEST_SUBMISSION = 200 * 10**6  # bytes of notebooks, Python files and zips from one student
CODE_FILES = (".ipynb", ".py", ".zip")
STRAY = re.compile(r"\.(?!\.?$).*|__MACOSX|__pycache__|site-packages|Thumbs\.db|desktop\.ini")
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*")
CANVAS = re.compile(r"(?P<name>.+?)_(?:(?i:late)_)?(?P<id>\d+)_(?P<file>\d{3,})_.+")
AGAIN = r"( ?\(\d+\)|-Copy\d+|-\d| copy( \d+)?)*"  # what a second copy gets after its name


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]  # of its path among the submissions; a folder's last part is ""
    size: int
    path: Path  # of the file itself, or of its archive
    member: ZipInfo | None = None

    @property
    def is_code(self) -> bool:
        return self.parts[-1].lower().endswith(CODE_FILES)

    def read(self) -> bytes:
        if self.member:
            return unpack(archive(self.path, os.getpid()), self.member)
        if self.path.is_symlink() or not self.path.is_file():  # it could lead to anyone's work
            raise ValueError("it is a link, not a file")
        return self.path.read_bytes()


@dataclass(frozen=True)
class Submission:
    student: str
    files: list[File]

    def contents(self, problems: list[str]) -> Iterator[tuple[str, bytes]]:
        """Each notebook and Python file by name. What cannot be read is added to `problems`."""
        room = LARGEST_SUBMISSION

        def take(size: int) -> None:
            nonlocal room
            if size > room:
                raise ValueError(f"a submission may hold {LARGEST_SUBMISSION // 10**6} MB at most")
            room -= size

        for file in self.files:
            name = "/".join(file.parts[1:] or file.parts)
            try:
                take(file.size)
                if not name.lower().endswith(".zip"):
                    yield name, file.read()
                    continue
                inner = ZipFile(io.BytesIO(file.read()))
                for entry in members(inner, file.path):
                    if entry.member and entry.parts[-1].lower().endswith((".ipynb", ".py")):
                        take(entry.size)
                        yield "/".join([name, *entry.parts]), unpack(inner, entry.member)
            except BAD_ZIP as error:
                problems.append(f"{name} could not be read: {error}")


@lru_cache(maxsize=1)
def archive(path: Path, process: int) -> ZipFile:
    """Opened once in each process, since processes must not share a position in the file."""
    return ZipFile(path)


def unpack(source: ZipFile, member: ZipInfo) -> bytes:
    # Only these two methods stop at the size that the archive declares.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("it is packed by an unusual method. Zip it again with the usual one")
    with source.open(member) as stream:
        return stream.read(member.file_size)


def tidy_name(name: str) -> str:
    name = re.sub(r"(?<=\.ipynb)\.(txt|json)$", "", name)  # as some browsers save a notebook
    return re.sub("[\0-\x1f\ud800-\udfff]", "?", unicodedata.normalize("NFC", name))


def members(source: ZipFile, path: Path) -> Iterator[File]:
    for member in source.infolist():
        name = member.filename.replace("\\", "/")
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        *folders, last = tidy_name(name).split("/")
        parts = (*(folder for folder in folders if folder not in ("", ".", "..")), last)
        if not any(map(STRAY.fullmatch, parts)):
            yield File(parts, member.file_size, path, member)


def walk(folder: Path, ours: Collection[Path], above: tuple[str, ...] = ()) -> Iterator[File]:
    for path in folder.iterdir():
        if STRAY.fullmatch(path.name) or path in ours:
            continue
        parts = (*above, tidy_name(path.name))
        if path.is_dir():
            yield File((*parts, ""), 0, path)
            if not (above and path.is_symlink()):
                yield from walk(path, ours, parts)
        else:
            yield File(parts, path.lstat().st_size, path)


def download(file: File) -> list[File]:
    """What a zip holds, if it is a platform's download of a class and not one student's work."""
    if len(file.parts) == 1 and file.path.suffix.lower() == ".zip" and not file.path.is_symlink():
        with suppress(*BAD_ZIP), ZipFile(file.path) as opened:
            if len(platform_ids(inner := list(members(opened, file.path)))) > 1:
                return inner
    return []


def listing(source: Path, ours: Collection[Path]) -> list[File]:
    archive.cache_clear()
    if source.is_dir():
        found = walk(source.resolve(), {path.resolve() for path in ours})
        files = [inner for file in found for inner in download(file) or [file]]
    else:
        try:
            with ZipFile(source) as opened:
                files = list(members(opened, source))
        except (BadZipFile, NotImplementedError, ValueError) as error:
            raise CourseError(f"{source} is neither a folder nor a whole zip: {error}.") from None
    if (size := sum(file.size for file in files if file.member)) > LARGEST_ARCHIVE:
        raise CourseError(
            f"{source} unpacks to {size / 1e9:.1f} GB, and the limit is "
            f"{LARGEST_ARCHIVE // 10**9} GB. Look at what is in it, or mark it in parts."
        )
    return files


def without_outer_folder(files: list[File], notebooks: Collection[str]) -> list[File]:
    """Without the folder that holds the whole class, as zipping a folder adds one."""
    code = [file.parts for file in files if file.is_code]
    if len({parts[0] for parts in code}) != 1 or len(code[0]) == 1 or MOODLE.fullmatch(code[0][0]):
        return files
    names = [parts[-1] for parts in code]
    flat = all(len(parts) == 2 for parts in code) and not any(map(from_a_platform, names))
    renamed = [name for name in names if name.endswith(".ipynb") and name not in notebooks]
    if flat and (len(names) == 1 or len(renamed) <= 1 and set(names) & set(notebooks)):
        return files  # a class of one
    inside = [file for file in files if file.parts[0] == code[0][0] and len(file.parts) > 1]
    return without_outer_folder([replace(file, parts=file.parts[1:]) for file in inside], notebooks)


def from_a_platform(name: str) -> re.Match[str] | None:
    return MOODLE.fullmatch(name) or CANVAS.fullmatch(name)


def platform_ids(files: list[File]) -> set[str]:
    """Those that Moodle or Canvas has given the owners of these files."""
    return {match["id"] for file in files if (match := from_a_platform(file.parts[0]))}


def ungrouped(files: list[File]) -> list[File]:
    """Without the folders that hold several students, such as a section's or that of late work."""
    inside: dict[str, list[File]] = defaultdict(list)
    kept = []
    for file in files:
        if len(file.parts) > 1 and not MOODLE.fullmatch(file.parts[0]):
            inside[file.parts[0]].append(replace(file, parts=file.parts[1:]))
        else:
            kept.append(file)
    # One student may well keep old/ and new/. When every folder looks so, they are groups.
    groups = all(map(has_folders_alike, inside.values())) and not any(file.is_code for file in kept)
    for top, own in inside.items():
        if len(platform_ids(own)) > 1 or any(MOODLE.fullmatch(file.parts[0]) for file in own):
            kept += [file for file in own if file.parts != ("",)]
        elif groups:
            folders = [file for file in own if len(file.parts) > 1]
            kept += [replace(f, parts=(f"{top}/{f.parts[0]}", *f.parts[1:])) for f in folders]
        else:
            kept += [replace(file, parts=(top, *file.parts)) for file in own]
    return kept


def has_folders_alike(files: list[File]) -> bool:
    """Whether all the code is in folders, two of which hold a file of the same name."""
    code = [file.parts for file in files if file.is_code]
    names = [name for _, name in {(parts[0], parts[-1]) for parts in code}]
    return all(len(parts) > 1 for parts in code) and len(set(names)) < len(names)


def not_from_canvas(files: list[File]) -> set[str]:
    """Names such as hw_5_2027_ada and hw_5_2027_bob. Canvas gives each file its own number."""
    matches = [m for f in files if len(f.parts) == 1 and (m := CANVAS.fullmatch(f.parts[0]))]
    counts = Counter(match.group("id", "file") for match in matches)
    return {match[0] for match in matches if counts[match.group("id", "file")] > 1}


def owner(file: File, notebooks: Collection[str], plain: set[str]) -> tuple[str, str] | None:
    """The student's name, and their number on a platform. Names in `plain` are not a platform's."""
    top, in_folder = file.parts[0], len(file.parts) > 1
    match = MOODLE.fullmatch(top) if in_folder else from_a_platform(top)
    if match and top not in plain:
        return match["name"], match["id"]
    if in_folder:
        return top, ""
    if not file.is_code:
        return None
    name = stem = top.rpartition(".")[0]
    for notebook in notebooks:  # ada_05_nn_cost and ada_06_backpropagation are both Ada's
        name = re.sub(rf"(?<![^\W_]){re.escape(Path(notebook).stem)}{AGAIN}(?![^\W_])", "", name)
    if name != stem:
        name = name.strip(" _-")
    return stem if name in ("", "Copy of") else name, ""


def find(source: Path, notebooks: Collection[str], ours: Collection[Path] = ()) -> list[Submission]:
    """Each student's files. `notebooks` are the assignment's, and `ours` the teacher's paths."""
    files = ungrouped(without_outer_folder(listing(source, ours), notebooks))
    if not any(file.is_code for file in files):
        raise CourseError(f"There is no notebook or Python file in {source}.")
    owned, plain = defaultdict(list), not_from_canvas(files)
    for file in sorted(files, key=lambda file: file.parts):
        if who := owner(file, notebooks, plain):
            owned[who].append(file)
        else:
            print(f"{file.parts[0]} is not marked: it is no notebook, Python file or zip.")
    namesakes = Counter(name for name, _ in owned)
    submissions = [
        Submission(
            f"{name} ({number})" if number and namesakes[name] > 1 else name,
            [file for file in theirs if file.is_code],
        )
        for (name, number), theirs in owned.items()
    ]
    return sorted(submissions, key=lambda submission: submission.student.casefold())
