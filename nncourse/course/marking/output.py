"""A folder that we write into again and again, and in which a teacher's edits are safe."""

from hashlib import sha256
from itertools import count
from pathlib import Path

from nncourse.course import notebooks
from nncourse.support.files import write_atomically


class Output:
    """A folder, with a ledger of what we wrote there, by which an edited file is known."""

    def __init__(self, folder: Path) -> None:
        notebooks.make_folder(folder)
        self.folder = folder
        self.ledger = folder / ".nncourse-written"  # a line for each file: its digest and name
        lines = self.ledger.read_text("utf-8").split("\n") if self.ledger.exists() else []
        pairs = (line.partition(" ") for line in lines if line)
        self.earlier = {(name, digest) for digest, _, name in pairs}
        self.written: set[str] = set()

    def is_edited(self, name: str) -> bool:
        """Return whether a file is there that is not as we wrote it."""
        path = self.folder / name
        return path.exists() and (name, sha256(path.read_bytes()).hexdigest()) not in self.earlier

    def write(self, name: str, content: bytes) -> str:
        """Write a file, and return the name it got: marks.2.csv, if marks.csv was edited."""
        wanted, numbers = Path(name), count(2)
        while self.is_edited(name):
            name = wanted.with_suffix(f".{next(numbers)}{wanted.suffix}").as_posix()
        with self.ledger.open("a", encoding="utf-8") as ledger:
            ledger.write(f"{sha256(content).hexdigest()} {name}\n")
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / name, content)
        self.written.add(name)
        return name

    def remove_stale(self) -> None:
        """Remove the unedited files of earlier runs that this run did not write."""
        for name in {name for name, _ in self.earlier} - self.written:
            path = (self.folder / name).resolve()
            if path.is_relative_to(self.folder.resolve()) and not self.is_edited(name):
                path.unlink(missing_ok=True)
