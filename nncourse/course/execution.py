"""Run a notebook from top to bottom in a fresh kernel."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from nncourse.course import DEFINED, CourseError, notebooks
from nncourse.course.editions import Editor, Kind, defines_exercise, with_source
from nncourse.exercises import EXERCISES
from nncourse.support.paths import NOTEBOOKS


def run(path: Path, kind: Kind | None = None) -> NotebookNode:
    """The notebook, or that edition of it, with new outputs. A widget gives a still."""
    notebook = notebooks.read(path)
    notebook.cells = [cell for _, cell in run_cells(path, notebook, kind)]
    return notebook


def run_cells(
    path: Path, notebook: NotebookNode, kind: Kind | None
) -> list[tuple[int, NotebookNode]]:
    """The edition's cells, each with the index of the notebook's cell that it comes from."""
    done = []
    with start(path, kind) as kernel:
        editor = Editor(kind, kernel.exercises) if kind else None
        for index, cell in enumerate(notebook.cells):
            try:
                if kind in ("handout", "key") and runs_unseen(cell, kind):
                    kernel.execute(with_source(cell, cell.source), seen=False)
                for new in editor.edit(cell) if editor else [cell]:
                    kernel.execute(new)
                    done.append((index, new))
            except CourseError as problem:
                raise notebooks.cell_error(path, notebook, index, problem) from problem
    return done


def runs_unseen(cell: NotebookNode, kind: Kind) -> bool:
    """A teacher's exercises exist only once the cell that defines or imports them has run."""
    tags = notebooks.tags(cell)
    return defines_exercise(cell) or (
        kind == "handout" and "worked" in tags and "exercise" not in tags
    )


class Kernel:
    def __init__(self, client: NotebookClient) -> None:
        self.client = client
        self.exercises: dict[str, object] = dict(EXERCISES)  # and those that its cells define

    def execute(self, cell: NotebookNode, seen: bool = True) -> None:
        client = self.client
        client.nb.cells.append(cell)
        try:
            index, count = len(client.nb.cells) - 1, client.code_cells_executed + 1
            client.execute_cell(cell, index, execution_count=count, store_history=seen)
        except DeadKernelError as error:
            raise CourseError("Python stopped.") from error
        # The outputs, not the cell's status: a cell succeeds even if its widget or figure fails.
        for output in list(cell.get("outputs", [])):
            if output.output_type == "error" and "raises-exception" not in notebooks.tags(cell):
                raise CourseError(f"{output.ename}: {output.evalue}")
            if defined := output.get("data", {}).get(DEFINED):
                self.exercises |= {name: SimpleNamespace(**own) for name, own in defined.items()}
                cell.outputs.remove(output)


@contextmanager
def start(path: Path, kind: Kind | None) -> Iterator[Kernel]:
    # With no folder of kernels to search, Jupyter starts this very interpreter.
    manager = AsyncKernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), transport_encryption="auto"
    )
    client = NotebookClient(
        new_notebook(), manager, allow_errors=True, record_timing=False, coalesce_streams=True
    )
    frames = kind in ("handout", "key")
    setup = f"__import__('importlib').import_module('nncourse.course.kernel').prepare({frames})"
    with TemporaryDirectory() as scratch:
        folder = path.resolve().parent
        if folder == NOTEBOOKS.resolve():  # what a lesson saves must not land in the package
            folder = Path(shutil.copytree(folder, scratch, dirs_exist_ok=True))
        environment = os.environ | {"TQDM_DISABLE": "1"}
        with client.setup_kernel(cwd=folder, env=environment, cleanup_kc=True):
            assert client.kc
            reply = client.wait_for_reply(client.kc.execute(setup, silent=True))
            assert reply and reply["content"]["status"] == "ok", reply
            yield Kernel(client)
