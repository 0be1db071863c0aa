"""The checker's child process, confined by bubblewrap, for one student's code."""

import base64
import json
import os
import py_compile
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Collection, Generator, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import psutil

import nncourse.exercises
from nncourse.checker.child import PROCESSES, SERVE, SETTINGS, Child, DidNotStart
from nncourse.checker.packing import Packed, pack
from nncourse.checker.runner import Job, Stopped
from nncourse.checker.source import Text, own_modules
from nncourse.course import CourseError
from nncourse.course.marking import inside
from nncourse.course.marking.inside import FILES, Files, put_files, put_solutions
from nncourse.support.paths import DATA, NOTEBOOKS, PACKAGE

SOLUTIONS = PACKAGE / "exercises"
ROOM = 2**28  # bytes in its /tmp
# The system enforces these at once. The parent's watch looks only now and then.
HARD_LIMITS = {"NPROC": PROCESSES, "FSIZE": 2**26, "NOFILE": 64}
SYSTEM = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
NO_SANDBOX = (
    "There is no sandbox on this machine. Students' code could read and change your files, so "
    "marking needs bubblewrap to confine it.\n"
    "  Linux: install it, as with `sudo apt install bubblewrap`.\n"
    "  Windows: mark inside WSL 2. macOS: mark in a Linux virtual machine, or on your school's "
    "hub.\n  In a throwaway container that holds nothing else of value, add --unconfined."
)
APPARMOR = (
    "AppArmor stops bubblewrap, as it does on Ubuntu 24.04. To allow it:\n"
    "  sudo apt install apparmor-profiles\n"
    "  sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/\n"
    "  sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
)
NO_NAMESPACES = (
    "This system lets no program make the namespaces that bubblewrap needs. Most containers do "
    "not, and nor does WSL 1. Mark on the host or in WSL 2, or ask your administrator to allow "
    "user namespaces."
)
CURES = {
    "RTM_NEWADDR": APPARMOR,
    "uid map": APPARMOR,
    "namespace": NO_NAMESPACES,
    "mount proc": NO_NAMESPACES,
}


def libraries() -> list[str]:
    """Return the folders of installed packages."""
    return [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]


def interpreter() -> str:
    """Return the real Python, since the sandbox does not show a venv's link to it."""
    return os.path.realpath(sys.executable)


def shown() -> list[str]:
    """Return the paths that the sandbox shows: Python, its libraries and the course.

    uv's Python lies behind a link, so both ends are shown.
    """
    python = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib"]
    ends = [interpreter(), *map(os.path.realpath, python), *python]
    return list(dict.fromkeys([*SYSTEM, *ends, *libraries(), str(PACKAGE), str(DATA)]))


def hiding(paths: Collection[Path]) -> Iterator[str]:
    """Yield bubblewrap's options to cover these paths up, wherever they lie among what is shown."""
    for path in (path.resolve() for path in paths):
        for name in shown():
            if path.exists() and path.is_relative_to(real := Path(name).resolve()):
                place = str(name / path.relative_to(real))
                if path.is_dir():
                    yield from ["--tmpfs", place, "--remount-ro", place]
                else:
                    yield from ["--ro-bind", os.devnull, place]


def confinement(private: Collection[Path]) -> list[str]:
    """Return the bubblewrap command to put before a program, or raise if there is no bubblewrap.

    The program can read Python and its libraries, less any `private` paths among them. It sees
    nothing else, and has no network.
    """
    bwrap = shutil.which("bwrap")
    if not bwrap:
        raise CourseError(NO_SANDBOX)
    # Ubuntu 22.04's bubblewrap has neither of these options. The watch then limits /tmp.
    known = subprocess.run([bwrap, "--help"], capture_output=True, text=True, check=False).stdout
    command = [bwrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session"]
    command += ["--disable-userns"] if "--disable-userns" in known else []
    command += ["--die-with-parent", "--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
    command += ["--size", str(ROOM)] if "--size" in known else []
    command += ["--tmpfs", "/tmp", "--chdir", "/tmp"]
    for name in shown():
        command += ["--ro-bind-try", name, name]
    command += hiding([SOLUTIONS, NOTEBOOKS, *private])
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/"]


@cache
def solution_files() -> Files:
    """Return the exercises' files, with their bytecode so that no sandbox has to compile them."""
    files = {}
    with TemporaryDirectory() as scratch:
        for path in SOLUTIONS.glob("*.py"):
            compiled, mode = Path(scratch, "compiled"), py_compile.PycInvalidationMode.CHECKED_HASH
            py_compile.compile(str(path), str(compiled), invalidation_mode=mode)
            files[path.name] = path.read_bytes()
            files[cache_from_source(path.name)] = compiled.read_bytes()
    return files


class Sandbox(Child):
    """A sandbox runs one student's code. With no `confinement`, only the limits hold."""

    trusted = False

    def __init__(self, confinement: list[str]) -> None:
        super().__init__()
        self.confinement = confinement
        self.marks_settled = False  # from then on it is given the worked solutions, for feedback
        self.files: Files = {}  # those that the running process has
        # Finding these takes longer than most jobs do, so it is done once.
        self.teachers_modules: list[ModuleType] = own_modules()
        self.path = [*standard_library(), str(PACKAGE.parent), *libraries()]

    def command(self) -> list[str]:
        start = SERVE.format(arguments=f"preload={inside.__name__!r}, hard_limits={HARD_LIMITS}")
        return [*self.confinement, interpreter(), "-P", "-s", "-c", start, *self.import_path()]

    def import_path(self) -> list[str]:
        return self.path

    def environment(self) -> dict[str, str]:
        return {"HOME": "/tmp"} | SETTINGS if self.confinement else super().environment()

    def decode(self, kind: bytes, content: bytes) -> Any:
        with suppress(ValueError, RecursionError):
            if kind == b"result":
                return json.loads(base64.b64decode(content))
        raise Stopped("crashed", [])

    def start(self) -> None:
        """Start the sandbox and wait for it, so that a failure is told with its cause."""
        super().start()
        self.files, self.has_solutions = {}, False
        try:
            self.await_greeting()
        except DidNotStart as error:
            cure = next((CURES[words] for words in CURES if words in str(error)), "")
            if not str(error).startswith("bwrap:"):
                cure = f"That comes from Python ({interpreter()}), and not from bubblewrap."
            raise CourseError(f"The sandbox did not start: {error}\n{cure}".strip()) from None

    def run(self, job: Job, *args: Any, text: Text, files: Files) -> Generator[Any, None, None]:
        """Return a job's results, for an answer whose source is `text`, beside these files.

        An error in packing is our own, so it is raised here, and never passes for a bad reply.
        """
        # Until the marks are settled, the stand-ins that it borrows cannot be imported there.
        whole = [*self.teachers_modules, *([] if self.marks_settled else [nncourse.exercises])]
        packed = pack(job, args, whole=whole)._replace(sources={text.filename: text.lines})
        return self.results_beside(files, packed)

    def results_beside(self, files: Files, packed: Packed) -> Generator[Any, None, None]:
        """Yield a job's results, once the sandbox has these files and all that it may now have."""
        self.wait_until_ready()
        if self.marks_settled and not self.has_solutions:
            self.has_solutions = True
            self.put(put_solutions, solution_files())
        if files != self.files:
            self.files = files
            self.put(put_files, files)
        yield from self.results(packed, FILES, searches=self.marks_settled)

    def put(self, job: Job, files: Files) -> None:
        """Run a job that puts files into the sandbox."""
        list(self.results(pack(job, (files,), whole=[]), "nowhere"))

    def memory(self, family: list[psutil.Process]) -> int:
        """Return the memory that the sandbox uses, with its /tmp, which is held in memory."""
        in_files = 0
        if self.confinement and family[1:]:
            with suppress(OSError):
                in_files = shutil.disk_usage(f"/proc/{family[-1].pid}/root/tmp").used
        return super().memory(family) + in_files

    def to_kill(self) -> list[psutil.Process]:
        """Return the processes to end.

        Left alone, bubblewrap ends once all that is inside it has, so nothing lingers.
        """
        family = self.family()
        return family[1:] if self.confinement and family[1:] else family


def standard_library() -> list[str]:
    """Return the real paths of the folders in which Python finds its own modules."""
    home = os.path.realpath(sys.base_prefix)
    folders = [os.path.realpath(path) for path in sys.path if path not in libraries()]
    return [folder for folder in folders if Path(folder).is_relative_to(home)]
