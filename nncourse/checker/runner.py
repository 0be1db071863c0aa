"""The one runner: a job goes to a child process, under limits of time and memory.

The child is kept for the next job, since starting it takes longer than a check. A thread could not
be stopped in the middle of a long call into NumPy, and a process can, on every system.
"""

import atexit
import faulthandler
import functools
import inspect
import io
import linecache
import marshal
import os
import pickle
import queue
import re
import signal
import subprocess
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import cloudpickle
import psutil

from nncourse.checker import source

SECONDS = 8
MEMORY = 2 << 30  # bytes
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
FRAME = re.compile(r'File "(.*)", line (\d+) in ')


class Stopped(Exception):
    """The job ran out of "time" or "memory", or it "crashed"."""

    def __init__(self, reason: str, stack: list[tuple[str, int]]) -> None:
        self.reason, self.stack = reason, stack  # the user's own files and lines, innermost first


class NotPortable(Exception):
    """The job needs something that cannot be copied to another process, such as an open file."""


class Packer(cloudpickle.Pickler):
    """Sends the user's functions whole, and notes their source."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}

    def reducer_override(self, obj: Any) -> Any:
        if inspect.iscode(obj):  # cloudpickle would erase its file's name
            if source.is_own(obj.co_filename):
                self.sources[obj.co_filename] = linecache.getlines(obj.co_filename)
            return marshal.loads, (marshal.dumps(obj),)
        if isinstance(obj, functools._lru_cache_wrapper):  # pickle would look it up by name
            return functools.cache, (obj.__wrapped__,)
        return super().reducer_override(obj)


def pack(job: Callable[..., Iterator[Any]], args: tuple[Any, ...]) -> tuple[bytes, Any]:
    packer = Packer(packed := io.BytesIO())
    # Pickle looks for some objects in every module, and deprecated modules complain.
    with ExitStack() as undo, warnings.catch_warnings(action="ignore"):
        # By name, the child would keep the first version of a file that has been edited since.
        for module in {*source.own_modules()} - {sys.modules["__main__"]}:
            with suppress(ValueError):  # it was not imported under its own name
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            packer.dump((job, args))
        except Exception as error:
            raise NotPortable from error
    return packed.getvalue(), packer.sources


class Child:
    def __init__(self) -> None:
        self.folder = TemporaryDirectory(prefix="nncourse-", ignore_cleanup_errors=True)
        self.stack = Path(self.folder.name, "stack.txt")
        start = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as r; r.serve()"
        self.process = subprocess.Popen(
            [sys.executable, "-c", start, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.folder.name,
            env=os.environ | ONE_THREAD,
        )
        self.owner, self.replies = os.getpid(), queue.SimpleQueue[tuple[str, Any]]()
        threading.Thread(target=self.listen, daemon=True).start()
        atexit.register(self.stop)

    def listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe, suppress(Exception):
            while True:
                self.replies.put(pickle.load(pipe))
        self.replies.put(("gone", None))
        self.process.wait()  # a kernel that is shutting down would wait seconds for a zombie

    def memory(self) -> int:
        with suppress(psutil.Error):
            launcher = psutil.Process(self.process.pid)  # on Windows, a venv's Python is a stub
            family = [launcher, *(launcher.children() if psutil.WINDOWS else [])]
            return sum(process.memory_info().rss for process in family)
        return 0

    def results(self, packed: bytes, sources: dict[str, list[str]]) -> Iterator[Any]:
        assert self.process.stdin
        with suppress(OSError):  # if it has died, `listen` says so
            pickle.dump((packed, sources, os.getcwd(), sys.path, SECONDS), self.process.stdin)
            self.process.stdin.flush()
        deadline = time.monotonic() + 60  # until it has started, on however busy a machine
        while time.monotonic() < deadline:
            try:
                kind, content = self.replies.get(timeout=0.05)
            except queue.Empty:
                if self.memory() > MEMORY:
                    raise Stopped("memory", []) from None
                continue
            if kind == "started":
                deadline = time.monotonic() + SECONDS + 1
            elif kind == "result":
                yield content
            elif kind == "error":
                raise content
            elif kind == "done":
                return
            else:
                dump = self.stack.read_text("ascii", "replace") if self.stack.exists() else ""
                files = {
                    name.encode("ascii", "backslashreplace").decode(): name for name in sources
                }
                stack = [(files[name], int(n)) for name, n in FRAME.findall(dump) if name in files]
                raise Stopped("time" if dump.startswith("Timeout") else "crashed", stack)
        raise Stopped("time", [])

    def stop(self) -> None:
        atexit.unregister(self.stop)
        if self.owner == os.getpid():
            assert self.process.stdin
            self.process.kill()
            self.process.wait()
            with suppress(OSError):
                self.process.stdin.close()
            self.folder.cleanup()


_idle: list[Child] = []


def warm_up() -> None:
    """Start the child now, so that the first check does not wait for it."""
    if not _idle:
        _idle.append(Child())


def results(job: Callable[..., Iterator[Any]], *args: Any) -> Iterator[Any]:
    """What the generator `job(*args)` yields in the child. Raises `Stopped` at a limit."""
    packed = pack(job, args)
    child = _idle.pop() if _idle else Child()
    if child.owner != os.getpid() or child.process.poll() is not None:
        child.stop()
        child = Child()
    try:
        yield from child.results(*packed)
    except BaseException:  # an interrupt too: the child may be in the middle of anything
        child.stop()
        raise
    _idle.append(child)


def serve() -> None:
    """The child's side."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what an interrupt ends
    with (
        open(os.dup(0), "rb") as jobs,
        open(os.dup(1), "wb") as replies,
        open("stack.txt", "w") as stack,
        open(os.devnull, "r+") as nothing,
        suppress(EOFError),
    ):
        for stream in (0, 1):
            os.dup2(nothing.fileno(), stream)
        faulthandler.enable(stack)
        if psutil.LINUX:  # a MemoryError names its line, which the parent's watch cannot
            me = psutil.Process()
            room, most = me.memory_info().vms + MEMORY, me.rlimit(psutil.RLIMIT_AS)[1]
            me.rlimit(psutil.RLIMIT_AS, (min(room, most) if most > 0 else room, most))

        def reply(kind: str, content: Any = None) -> None:
            replies.write(pickle.dumps((kind, content)))
            replies.flush()

        while True:
            packed, sources, folder, sys.path[:], seconds = pickle.load(jobs)
            linecache.cache.update({name: (0, None, sources[name], name) for name in sources})
            try:
                with chdir(folder):
                    try:
                        job, args = pickle.loads(packed)
                    except Exception:
                        raise NotPortable from None
                    reply("started")
                    # Its timer needs no GIL, and it writes down the line that was running.
                    faulthandler.dump_traceback_later(seconds, exit=True, file=stack)
                    for result in job(*args):
                        reply("result", result)
                reply("done")
            except BaseException as error:
                error.add_note(traceback.format_exc())
                reply("error", error)
            faulthandler.cancel_dump_traceback_later()
