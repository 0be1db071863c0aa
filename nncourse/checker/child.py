"""The one child process, as its parent sees it: started, given jobs, watched and ended.

`serving.py` is the other side. Each reply is one line: its kind, and its content in base 64.
"""

import atexit
import base64
import os
import pickle
import queue
import re
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import IO, Any

import psutil

from nncourse.checker import runner
from nncourse.checker.packing import Packed
from nncourse.checker.runner import Stopped
from nncourse.checker.verdict import Verdict

GLANCE = 0.1  # seconds between looks at a busy child
START_UP = 120  # seconds by the clock, which is enough for however busy a machine
SEARCH = 4  # once a job has given a result, it gets this many times the limit to give better ones
PROCESSES = 16  # the most that an answer may have running
MOST_WAITING = 4  # replies that have not been read yet
LOG_LINES, LONGEST_LOG_LINE = 400, 1000  # enough for the last few stacks that the child wrote
LONGEST_REPLY = 2**25  # bytes
SETTINGS = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
}
SERVE = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from nncourse.checker.serving import serve; serve({arguments})"
)
FRAME = re.compile(r'File "(.*)", line (\d+) in ')


class DidNotStart(OSError):
    """The child did not start. The message is the last thing that it wrote."""


class Child:
    """The child process starts when it is first needed, and again after a job is cut short."""

    trusted = True  # whether its replies may be pickles. Otherwise they are JSON

    def __init__(self, preload: str = "") -> None:
        self.preload = preload  # a module that it imports as it starts, since its jobs will need it
        self.process: subprocess.Popen[bytes] | None = None

    def command(self) -> list[str]:
        """Return the command that starts the child."""
        serve = SERVE.format(arguments=f"preload={self.preload!r}")
        return [sys.executable, "-c", serve, *self.import_path()]

    def import_path(self) -> list[str]:
        """Return the folders in which the child looks for modules."""
        return [os.path.abspath(folder) for folder in sys.path]

    def environment(self) -> dict[str, str]:
        """Return the child's environment variables."""
        return os.environ | SETTINGS

    def decode(self, kind: bytes, content: bytes) -> Any:
        """Return the result in a reply, or raise the error that the job raised."""
        value = pickle.loads(base64.b64decode(content))
        if kind == b"error":
            raise value
        return value

    def start(self) -> None:
        """Start the process, and the threads that read from it. This does not wait for it."""
        self.scratch = TemporaryDirectory(prefix="nncourse-", ignore_cleanup_errors=True)
        self.process = subprocess.Popen(
            self.command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.scratch.name,
            env=self.environment(),
        )
        self.owner, self.ready = os.getpid(), False
        self.replies, self.log = queue.SimpleQueue[bytes](), deque[str](maxlen=LOG_LINES)
        self.logger = in_background(keep_last_lines, self.process.stderr, self.log)
        in_background(pass_on_replies, self.process, self.replies)
        atexit.register(self.close)

    def wait_until_ready(self) -> None:
        """Start the child unless it is running, and wait until it can take a job."""
        if self.process and (self.owner != os.getpid() or self.process.poll() is not None):
            self.close()  # it died while it was idle, or this process is a fork
        if not self.process:
            self.start()
        self.await_greeting()

    def await_greeting(self) -> None:
        """Wait for the child to say that it is ready, or raise `DidNotStart`."""
        with suppress(queue.Empty):
            while not self.ready and (line := self.replies.get(timeout=START_UP)):
                self.ready = line.strip() == b"ready"
        if not self.ready:
            self.close()
            raise DidNotStart(self.log[-1].strip() if self.log else "it gave no reason")

    def results(self, packed: Packed, folder: str, searches: bool = True) -> Iterator[Any]:
        """Yield the results of a job. One that `searches` gets more time after its first result."""
        try:
            self.wait_until_ready()
            assert self.process
            self.log.clear()
            request = (*packed, folder, self.import_path(), self.trusted)
            in_background(send, self.process.stdin, pickle.dumps(request))
            allowance = Allowance(runner.SECONDS)
            while (line := self.next_reply(allowance)).strip() != b"done":
                kind, _, content = line.strip().partition(b" ")
                if kind == b"full":
                    raise Stopped("memory", [])
                yield (result := self.decode(kind, content))
                if searches and not (isinstance(result, Verdict) and result.unfinished):
                    allowance, searches = Allowance(SEARCH * runner.SECONDS), False
        except BaseException as error:  # an interrupt too: it may be in the middle of anything
            self.close()
            if isinstance(error, Stopped):
                error.stack = last_stack("".join(self.log), packed.sources)
            raise

    def next_reply(self, allowance: "Allowance") -> bytes:
        """Wait for the child's next line. Raise `Stopped` if it dies, or goes past a limit."""
        while True:
            with suppress(queue.Empty):
                if (line := self.replies.get(timeout=GLANCE)).endswith(b"\n"):
                    return line
                raise Stopped("memory" if len(line) == LONGEST_REPLY else "crashed", [])
            family = self.family()
            if len(family) > PROCESSES or self.memory(family) > runner.MEMORY:
                raise Stopped("memory", [])
            if allowance.is_spent(family):
                raise Stopped("time", [])

    def family(self) -> list[psutil.Process]:
        """Return the child and all the processes that it has started.

        On Windows, a venv's Python only starts the real one.
        """
        with suppress(psutil.Error):
            if self.process and self.process.poll() is None:
                head = psutil.Process(self.process.pid)
                return [head, *head.children(recursive=True)]
        return []

    def memory(self, family: list[psutil.Process]) -> int:
        """Return the bytes of memory that these processes hold."""
        total = 0
        for member in family:
            with suppress(psutil.Error):
                total += member.memory_info().rss
        return total

    def to_kill(self) -> list[psutil.Process]:
        """Return the processes that `close` ends."""
        return self.family()

    def close(self) -> None:
        """End the child and all that it has started, and remove its scratch folder."""
        atexit.unregister(self.close)
        if self.process and self.owner == os.getpid():
            for member in self.to_kill():
                with suppress(psutil.Error):
                    member.kill()
            self.process.wait()
            self.logger.join(timeout=5)
            with suppress(OSError):  # a request may be half written
                assert self.process.stdin
                self.process.stdin.close()
            self.scratch.cleanup()
        self.process = None


class Allowance:
    """An allowance is so many seconds of the processor's time, counted from the first look."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.deadline = time.monotonic() + runner.SLOWDOWN * seconds
        self.first: dict[int, float] = {}  # the time that each process had used, by its id
        self.last: dict[int, float] = {}

    def is_spent(self, family: list[psutil.Process]) -> bool:
        """Return whether these processes have used it up, or the clock has run far past it."""
        for member in family:
            with suppress(psutil.Error):
                times = member.cpu_times()
                self.last[member.pid] = times.user + times.system
                self.first.setdefault(member.pid, self.last[member.pid])
        used = sum(self.last.values()) - sum(self.first.values())
        return used > self.seconds or time.monotonic() > self.deadline


def in_background(work: Any, *args: Any) -> threading.Thread:
    """Run `work(*args)` in a thread that does not keep Python from ending."""
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


def send(pipe: IO[bytes], request: bytes) -> None:
    """Write a request to the child, which blocks until the child has read it."""
    with suppress(OSError, ValueError):  # if the child has died, its replies end
        pipe.write(request)
        pipe.flush()


def pass_on_replies(process: subprocess.Popen[bytes], replies: queue.SimpleQueue[bytes]) -> None:
    """Pass each line that the child writes on to `replies`.

    The last one has no end of line: the child has gone, or has sent too much.
    """
    assert process.stdout
    with process.stdout as pipe:
        while (line := pipe.readline(LONGEST_REPLY)).endswith(b"\n"):
            replies.put(line)
            while replies.qsize() > MOST_WAITING and process.poll() is None:
                time.sleep(0.002)  # or a flood of replies would fill the memory
        replies.put(line.rstrip(b"\n"))
    process.wait()  # a kernel that is shutting down would wait seconds for a zombie


def keep_last_lines(pipe: IO[bytes], log: deque[str]) -> None:
    """Add each line of the child's error stream to `log`, until the child has gone."""
    with pipe:
        while line := pipe.readline(LONGEST_LOG_LINE):
            log.append(line.decode(errors="replace"))


def last_stack(log: str, sources: dict[str, list[str]]) -> list[tuple[str, int]]:
    """Return the user's lines in the last stack that `faulthandler` wrote, innermost first."""
    files = {name.encode("ascii", "backslashreplace").decode(): name for name in sources}
    for dump in reversed(log.split("most recent call first")):
        if stack := [(files[name], int(n)) for name, n in FRAME.findall(dump) if name in files]:
            return stack
    return []
