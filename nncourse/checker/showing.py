"""How a verdict reaches the screen in a notebook.

As a rule a verdict is its cell's last value, and the notebook displays it once the cell has run.
In JupyterLab, someone is waiting for it. So there it is given a place at once, which says that the
check is running, then holds the verdict's first words, and at last the whole.
"""

import ast
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from nncourse.checker.source import parse_file
from nncourse.checker.verdict import Prose, Verdict

CHECKING = Verdict("checking", (), (Prose("Your code is running."),))
INTERRUPTED = "KeyboardInterrupt: the check was stopped before it had a verdict."
_unshown: list[tuple[int, Verdict]] = []  # the last verdict, and the cell run that it came from


class Shown:
    """This has been displayed already, so as a cell's last value it adds nothing."""

    def _ipython_display_(self) -> None:
        pass


class ShownProse(Shown, Prose):
    """A hint that is on the screen already."""


class ShownVerdict(Shown, Verdict):
    """A verdict that is on the screen already."""


def notebook() -> Any:
    """Return the running IPython shell, if there is one."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def ipython_display() -> Any:
    """Return `IPython.display`, which a notebook has loaded already, and a script need not load."""
    return sys.modules["IPython.display"]


def cell_id() -> str | None:
    """Return the running cell's id. JupyterLab sends one, and tools that run notebooks do not."""
    request = getattr(notebook(), "parent_header", None) or {}
    return request.get("metadata", {}).get("cellId")


def running_cell() -> object:
    """Identify the running cell. Where cells have no id, each run counts as another cell."""
    shell = notebook()
    return shell and (cell_id() or shell.execution_count)


def show(*things: object) -> None:
    """Display these things, after any verdict that the cell has given and would now hide."""
    if shell := notebook():
        hidden = [verdict for run, verdict in _unshown if run == shell.execution_count]
        _unshown.clear()
        ipython_display().display(*hidden, *things)


def gives_the_cells_value(caller: FrameType) -> bool:
    """Return whether the call that a frame is making is the one whose result its cell displays."""
    shell, call = notebook(), inspect.getframeinfo(caller, context=0).positions
    if caller.f_globals is not shell.user_ns or shell.displayhook.quiet():  # as after a semicolon
        return False
    match parse_file(caller.f_code.co_filename).body:
        case [*_, ast.Expr(ast.Call() as last)] if call:
            return (last.end_lineno, last.end_col_offset) == (call.end_lineno, call.end_col_offset)
    return False


class Screen:
    """A screen shows one check's verdict as it grows. `screen_for` makes one."""

    place: Any = None  # IPython's handle on the output, while that is still to be replaced

    def tell(self, first_words: Verdict) -> None:
        """Show a verdict's first words, if anyone is waiting for them."""
        if self.place:
            self.place.update(first_words)

    def finish(self, verdict: Verdict) -> Verdict:
        """Put the whole verdict in its place, and return it in the form to give to the caller."""
        _unshown.clear()
        if self.place:
            self.place.update(verdict)
            self.place = None
            return ShownVerdict(**vars(verdict))
        if shell := notebook():
            _unshown.append((shell.execution_count, verdict))  # in case a hint follows
        return verdict


@contextmanager
def screen_for(caller: FrameType) -> Iterator[Screen]:
    """Give a screen to the check that this frame has called, and clear it if no verdict comes."""
    __tracebackhide__ = True
    screen = Screen()
    try:
        if cell_id() and gives_the_cells_value(caller):
            screen.place = ipython_display().DisplayHandle()
            screen.place.display(CHECKING)
        yield screen
    except KeyboardInterrupt:
        interrupt: Any = KeyboardInterrupt()
        interrupt._render_traceback_ = lambda: [INTERRUPTED]  # IPython shows this, and not our code
        raise interrupt from None
    finally:
        if screen.place:
            screen.place.update({"text/plain": ""}, raw=True)
