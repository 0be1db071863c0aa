"""The pictures, data and modules beside a notebook that its homework edition needs."""

import ast
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode

from nncourse.answers.statements import nodes_in
from nncourse.course.roles import links_in

WRITES = re.compile(r"save.*|to_.*|write.*|dump|export")
MAY_HOLD_ANSWERS = (".ipynb", ".html", ".py", ".zip")  # so naming one is not enough


def written_by(call: ast.Call) -> Iterator[str]:
    """Yield the constants in a call that saves a file, since one of them is the file's name."""
    texts = [n.value for n in ast.walk(call) if isinstance(n, ast.Constant)]
    name = ast.unparse(call.func).rpartition(".")[2]
    if WRITES.fullmatch(name) or (name == "open" and {"w", "wb", "a", "x"} & set(texts)):
        yield from map(str, texts)


def named_in(code: list[str]) -> tuple[set[str], set[str]]:
    """Return the strings in code that may name files to read, and the files that it imports."""
    strings, written, modules = set(), set[str](), set[str]()
    for node in (node for source in code for node in nodes_in(source)):
        match node:
            case ast.Constant(value=str(text)):
                strings.add(text)
            case ast.Call():
                written.update(written_by(node))
            case ast.Import(names=names):
                modules.update(alias.name for alias in names)
            case ast.ImportFrom(module=str(module)):
                modules.add(module)
    return strings - written, {module.replace(".", "/") + ".py" for module in modules}


def enclosures(notebook: NotebookNode, folder: Path) -> dict[str, Path]:
    """Return each file under `folder` that a cell links to, reads or imports, by relative name."""
    found: dict[str, Path] = {}

    def enclose(name: str) -> bool:
        """Add a file to those found, and return whether it is there, and is new."""
        name = posixpath.normpath(name)
        outside = Path(name).anchor or any(part.startswith(".") for part in Path(name).parts)
        if outside or name in found or not os.path.isfile(folder / name):
            return False
        found[name] = folder / name
        return True

    names = {name for cell in notebook.cells for name in links_in(cell)}
    waiting = [[cell.source for cell in notebook.cells if cell.cell_type == "code"]]
    for code in waiting:
        strings, modules = named_in(code)
        names |= strings
        for module in filter(enclose, modules):  # which may need further files
            waiting.append([found[module].read_text("utf-8-sig", "replace")])
    for name in names:
        if not name.lower().endswith(MAY_HOLD_ANSWERS):
            enclose(name)
    return found
