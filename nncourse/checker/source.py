"""What can be learnt of a function without running it: its source, its names, whose it is."""

import ast
import dis
import inspect
import linecache
import os
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from types import CodeType
from typing import Any

from nncourse.support.paths import PACKAGE

Function = Callable[..., Any]
FOLDERS = (PACKAGE, *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")))
LIBRARIES = tuple(f"{folder}{os.sep}" for folder in FOLDERS)
IDLE = {"RESUME", "NOP", "POP_TOP", "PUSH_NULL", "RETURN_VALUE"}  # instructions that do no work
WITHHELD = "__withheld__"  # a prefix, which marks a global variable that an answer may not read


@dataclass(frozen=True)
class Text:
    """Source that is in no file. Tracebacks and the checker look its lines up by `filename`."""

    filename: str
    lines: list[str]

    def register(self) -> None:
        """Let this process find the lines."""
        linecache.cache[self.filename] = (0, None, self.lines, self.filename)


@cache
def is_own(filename: str) -> bool:
    """Return whether this is a cell or a file of the user's, and no part of a library."""
    return not (filename.startswith((*LIBRARIES, "<frozen", "<worked>")) or "-packages" in filename)


def unwrapped(function: Any) -> Any:
    """Return the plain function inside a decorator, a partial or `np.vectorize`."""
    return inspect.unwrap(getattr(function, "pyfunc", getattr(function, "func", function)))


def is_stub(answer: Any) -> bool:
    """Return whether a value, a function or a function's code is still to be written.

    Nothing is run.
    """
    code = answer if inspect.iscode(answer) else getattr(unwrapped(answer), "__code__", None)
    if not inspect.iscode(code):
        return answer is ...
    for step in dis.get_instructions(code):
        gives_nothing = "CONST" in step.opname and step.argval in (None, ...)
        if not (step.opname in IDLE or gives_nothing):
            return step.opname == "LOAD_GLOBAL" and step.argval == "NotImplementedError"
    return True


def withhold(names: dict[str, Any], name: str) -> None:
    """Take a global variable away, and leave a note from which `leaks` can tell why."""
    names.pop(name, None)
    names[WITHHELD + name] = True


def namespace(function: Function) -> dict[str, Any]:
    """Return the names that the function can see outside itself."""
    plain = unwrapped(function)
    names = dict(getattr(plain, "__globals__", {}))
    if inspect.isfunction(plain):
        for name, cell in zip(plain.__code__.co_freevars, plain.__closure__ or (), strict=True):
            with suppress(ValueError):  # not assigned yet
                names[name] = cell.cell_contents
    return names


def parse_file(filename: str) -> ast.Module:
    """Return the syntax tree of a file or a cell, which is empty if the source cannot be had.

    A cell's magics become blank lines.
    """
    lines = linecache.getlines(filename)
    for text in (lines, ["\n" if line.startswith(("%", "!")) else line for line in lines]):
        with suppress(SyntaxError):
            return ast.parse("".join(text))
    return ast.parse("")


def tree_of(function: Function) -> ast.FunctionDef | None:
    """Return a function's syntax tree, numbered as in its cell or file, or None without source.

    A lambda is given as a `def`.
    """
    code: CodeType | None = getattr(unwrapped(function), "__code__", None)
    if code is None:
        return None
    wanted = code.co_name, code.co_firstlineno
    for node in ast.walk(parse_file(code.co_filename)):
        if isinstance(node, ast.FunctionDef):
            start = node.decorator_list[0] if node.decorator_list else node
            if (node.name, start.lineno) == wanted:
                return node
        elif isinstance(node, ast.Lambda) and ("<lambda>", node.lineno) == wanted:
            tree: Any = ast.parse("def anonymous(): ...").body[0]
            tree.args, tree.body = node.args, [ast.copy_location(ast.Return(node.body), node)]
            return ast.copy_location(tree, node)
    return None


def undress(tree: ast.FunctionDef) -> None:
    """Take a function's decorators and annotations off its tree."""
    tree.decorator_list = []
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None


def own_modules() -> list[Any]:
    """Return the modules that come from the user's own files."""
    own = []
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")  # a lazy module stays unloaded
        if isinstance(file, str) and file.endswith(".py") and is_own(file):
            own.append(module)
    return own
