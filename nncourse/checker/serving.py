"""The child process's own side: it takes jobs from its input, and replies on its output."""

import base64
import faulthandler
import gc
import json
import linecache
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from nncourse.checker.runner import MEMORY, NotPortable
from nncourse.checker.scratch import Scratch

PULSE = 0.25  # seconds between reports of the line that is running


def serve(preload: str = "", hard_limits: dict[str, int] | None = None) -> None:
    """Run the parent's jobs until there are no more.

    `preload` is a module to import first. `hard_limits` names resources as `setrlimit` does,
    without the prefix.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what an interrupt ends
    requests, replies, log = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), os.dup(2)
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):  # `input` and `print` must not reach the parent
        os.dup2(nothing, stream)
    faulthandler.enable(log)
    busy = threading.Event()
    threading.Thread(target=report_lines, args=(busy, log), daemon=True).start()
    if preload:
        import_module(preload)
    gc.freeze()  # or the collector would look through every module, again and again, in a search
    set_limits(hard_limits or {})
    scratch = Scratch(Path("work").resolve())

    def reply(*words: bytes) -> None:
        replies.write(b" ".join(words) + b"\n")
        replies.flush()

    reply(b"ready")
    with suppress(EOFError):
        while True:
            job, sources, folder, sys.path[:], trusted = pickle.load(requests)
            linecache.cache.update({name: (0, None, sources[name], name) for name in sources})
            busy.set()
            try:
                with scratch.copy_of(Path(folder).resolve()):
                    for result in started(job):
                        reply(b"result", encoded(result) if trusted else as_json(result))
                reply(b"done")
            except MemoryError:
                reply(b"full")
            except BaseException as error:
                error.add_note(traceback.format_exc())
                reply(b"error", encoded(error) if trusted else b"")
            busy.clear()
    os._exit(0)  # without waiting for any thread that an answer has left running


def started(packed: bytes) -> Iterator[Any]:
    """Unpack a job, and return the generator of its results."""
    try:
        job, args = pickle.loads(packed)
    except Exception as error:
        raise NotPortable(str(error)) from None
    return job(*args)


def encoded(value: Any) -> bytes:
    """Pickle a value onto one line, for a parent that trusts this process."""
    return base64.b64encode(pickle.dumps(value))


def as_json(value: Any) -> bytes:
    """Write a value as JSON on one line, for a parent that does not trust this process."""
    return base64.b64encode(json.dumps(value).encode())


def report_lines(busy: threading.Event, log: int) -> None:
    """Keep writing down the stack, so that the parent knows where a job was when it ended it."""
    while busy.wait():
        # One long call, such as `9**9**9`, keeps this thread from running. This timer still fires.
        faulthandler.dump_traceback_later(4 * PULSE, file=log)
        time.sleep(PULSE)
        faulthandler.dump_traceback(log)
        faulthandler.cancel_dump_traceback_later()


def set_limits(hard_limits: dict[str, int]) -> None:
    """Set this process's own limits.

    A MemoryError names its line, which the parent's watch cannot. Only Linux raises one.
    """
    if sys.platform == "linux":
        import resource

        pages = int(Path("/proc/self/statm").read_text().split()[0])
        for name, wanted in {"AS": pages * resource.getpagesize() + MEMORY, **hard_limits}.items():
            kind = getattr(resource, f"RLIMIT_{name}")
            most = resource.getrlimit(kind)[1]
            limit = min(wanted, most) if most > 0 else wanted
            resource.setrlimit(kind, (limit, limit))
