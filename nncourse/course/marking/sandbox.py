"""A Python process for one student's code, confined by bubblewrap and watched from outside."""

import os
import queue
import shutil
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from nncourse.checker.child import SETTINGS
from nncourse.checker.runner import MEMORY, SECONDS, Stopped
from nncourse.course import CourseError
from nncourse.support.paths import DATA, NOTEBOOKS, PACKAGE

GLANCE = 0.1  # seconds between looks at a busy process
PROCESSES = 16
LONGEST_REPLY = 2**25  # bytes
SLOWDOWN = 6  # times the limit of CPU time, by the clock: a busy machine must cost no marks
SYSTEM = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
WHAT_TO_DO = (
    "Students' code could read and change your files, so marking needs bubblewrap to confine it.\n"
    "  Linux: install it, as with `sudo apt install bubblewrap`.\n"
    "  Windows: mark inside WSL. macOS: mark in a Linux virtual machine, or on your school's hub.\n"
    "  In a throwaway container that holds nothing else of value, add --unconfined."
)


def libraries() -> list[str]:
    return [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]


def confinement(private: Collection[Path]) -> list[str]:
    """The command that shows a program Python and its libraries, read-only, and nothing else."""
    bwrap = shutil.which("bwrap")
    if not bwrap:
        raise CourseError(f"There is no sandbox on this machine. {WHAT_TO_DO}")
    python = [interpreter(), sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib"]
    shown = [*SYSTEM, *python, *libraries(), str(PACKAGE), str(DATA)]
    command = [bwrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session"]
    command += ["--die-with-parent", "--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
    command += ["--size", str(2**25), "--tmpfs", "/tmp", "--chdir", "/tmp"]
    for name in shown:
        command += ["--ro-bind-try", name, name]
    # The worked answers, and any of the teacher's files that are kept among the libraries.
    for path in (path.resolve() for path in [PACKAGE / "exercises", NOTEBOOKS, *private]):
        for name in shown:
            if path.exists() and path.is_relative_to(real := Path(name).resolve()):
                place = str(name / path.relative_to(real))
                if path.is_dir():
                    command += ["--tmpfs", place, "--remount-ro", place]
                else:
                    command += ["--ro-bind", os.devnull, place]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/"]


def interpreter() -> str:
    return os.path.realpath(sys.executable)


class Sandbox:
    """Runs `inside.serve`, which answers each line with a line. It can be started again."""

    def __init__(self, confinement: list[str]) -> None:
        start = "from nncourse.course.marking.inside import serve; serve()"
        self.command = [*confinement, interpreter(), "-P", "-s", "-c", start]
        self.confined = bool(confinement)
        self.process: psutil.Popen | None = None

    def start(self) -> None:
        self.folder = TemporaryDirectory(ignore_cleanup_errors=True)
        self.process = process = psutil.Popen(
            self.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self.folder.name,
            env={"HOME": "/tmp"} | settings() if self.confined else os.environ | settings(),
        )
        greeting = process.stdout.readline()
        while greeting and greeting.strip() != b"ready" and (more := process.stdout.readline()):
            greeting = more  # Python's own last word says the most
        if greeting.strip() != b"ready":
            self.close()
            reason = greeting.decode(errors="replace").strip()
            raise CourseError(f"The sandbox did not start: {reason}\n{WHAT_TO_DO}")

    def allow(self) -> None:
        """Give the requests that follow `SECONDS` of CPU time between them."""
        if not self.process:
            self.start()
        self.waited = 0.0
        self.first: dict[int, float] = {}  # the CPU time of each process when we first looked
        self.last: dict[int, float] = {}

    def ask(self, request: bytes) -> bytes:
        """The reply. After `Stopped`, close the sandbox."""
        process, replies = self.process, queue.SimpleQueue[bytes]()
        assert process

        def exchange() -> None:
            try:
                process.stdin.write(request + b"\n")
                process.stdin.flush()
                replies.put(process.stdout.readline(LONGEST_REPLY))
            except (OSError, ValueError):
                replies.put(b"")

        threading.Thread(target=exchange, daemon=True).start()
        while True:
            with suppress(queue.Empty):
                if (reply := replies.get(timeout=GLANCE)).endswith(b"\n"):
                    return reply
                raise Stopped("memory" if reply else "crashed", [])
            self.waited += GLANCE
            self.enforce_limits()

    def enforce_limits(self) -> None:
        family, memory = self.family(), 0
        for member in family:
            with suppress(psutil.Error):
                self.last[member.pid] = sum(member.cpu_times()[:2])
                self.first.setdefault(member.pid, self.last[member.pid])
                memory += member.memory_info().rss
        if memory > MEMORY or len(family) > PROCESSES:
            raise Stopped("memory", [])
        used = sum(self.last.values()) - sum(self.first.values())
        if used > SECONDS or self.waited > SLOWDOWN * SECONDS:
            raise Stopped("time", [])

    def family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self.process:
                return [self.process, *self.process.children(recursive=True)]
        return []

    def close(self) -> None:
        if not self.process:
            return
        family = self.family()
        # Left alone, bubblewrap ends once all that is inside it has, so nothing lingers.
        for member in family[1:] if self.confined and family[1:] else family:
            with suppress(psutil.Error):
                member.kill()
        self.process.wait()
        with suppress(OSError):  # a request may be half written
            self.process.stdin.close()
        self.process.stdout.close()
        self.process = None
        self.folder.cleanup()


def settings() -> dict[str, str]:
    path = os.pathsep.join([str(PACKAGE.parent), *libraries()])
    return SETTINGS | {"PYTHONPATH": path}
