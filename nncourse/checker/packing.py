"""Turn a job and the user's functions into bytes for the child process."""

import functools
import inspect
import io
import linecache
import marshal
import sys
import warnings
from collections.abc import Collection
from contextlib import ExitStack, suppress
from types import CellType, ModuleType
from typing import IO, Any, NamedTuple

import cloudpickle

from nncourse.checker import source
from nncourse.checker.runner import Job, NotPortable, Withhold


class Packed(NamedTuple):
    """A job with its arguments, ready to be sent."""

    job: bytes
    sources: dict[str, list[str]]  # the lines of each cell or file of the user's that it holds


class Packer(cloudpickle.Pickler):
    """This pickler sends the user's functions whole, and notes their source."""

    def __init__(self, file: IO[bytes], withhold: Withhold | None, with_dummies: bool) -> None:
        super().__init__(file)
        self.withhold, self.with_dummies = withhold, with_dummies
        self.sources: dict[str, list[str]] = {}

    def reducer_override(self, obj: Any) -> Any:
        if inspect.iscode(obj):  # cloudpickle would erase its file's name
            if source.is_own(obj.co_filename):
                self.sources[obj.co_filename] = linecache.getlines(obj.co_filename)
            return marshal.loads, (marshal.dumps(obj),)
        if isinstance(obj, source.Text):
            self.sources[obj.filename] = obj.lines
        if isinstance(obj, functools._lru_cache_wrapper):  # pickle would look it up by name
            return functools.cache, (obj.__wrapped__,)
        if self.with_dummies and is_tied_to_this_process(obj):
            return dummy, ()
        reduced = super().reducer_override(obj)
        if self.withhold and inspect.isfunction(obj) and reduced is not NotImplemented:
            _, slots = reduced[2]
            names = slots["__globals__"]  # a copy, of those that the function mentions
            for name in [name for name, value in names.items() if self.withhold(name, value)]:
                source.withhold(names, name)
        return reduced


def is_tied_to_this_process(obj: Any) -> bool:
    """Return whether a value is something like an open file, a lock or a widget."""
    holds_code = callable(obj) or inspect.ismodule(obj) or isinstance(obj, CellType)
    if holds_code or type(obj).__module__.startswith(("__main__", "nncourse")):
        return False
    try:
        cloudpickle.dumps(obj)
    except Exception:
        return True
    return False


def dummy() -> Any:
    """Return an object that accepts any use and does nothing, to stand for an open log, say."""
    from unittest.mock import MagicMock

    return MagicMock()


def pack(
    job: Job,
    args: tuple[Any, ...],
    withhold: Withhold | None = None,
    whole: Collection[ModuleType] | None = None,
) -> Packed:
    """Pack a job and its arguments, or raise `NotPortable`.

    What comes from the modules in `whole` is sent itself, and not by its name. By default they are
    the user's own, or the child would keep the first version of a file that has been edited since.
    """
    modules = source.own_modules() if whole is None else whole
    # Pickle looks for some objects in every module, and deprecated modules complain.
    with ExitStack() as undo, warnings.catch_warnings(action="ignore"):
        for module in {*modules} - {sys.modules["__main__"]}:
            with suppress(ValueError):  # it was not imported under its own name
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        for with_dummies in (False, True):  # looking for what needs one is slow, and seldom needed
            packer = Packer(packed := io.BytesIO(), withhold, with_dummies)
            try:
                packer.dump((job, args))
            except Exception as error:
                reason = str(error)
            else:
                return Packed(packed.getvalue(), packer.sources)
    raise NotPortable(reason)
