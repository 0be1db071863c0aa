"""Run a notebook from top to bottom in a fresh kernel."""

import asyncio
import base64
import linecache
import os
import pickle
import shutil
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from nncourse.checker import Exercise
from nncourse.course import DEFINED, CourseError, notebooks
from nncourse.course.editions import Edition, Editor, with_source
from nncourse.course.roles import defines_exercise, imports_in, is_task
from nncourse.exercises import EXERCISES
from nncourse.support.paths import NOTEBOOKS

Result = TypeVar("Result")
UNANSWERED = (
    "\nThe exercises above it were left unanswered. If it needs one, take a version that works "
    'with my_answers().use("its_name").'
)


def run(path: Path, kind: Edition | None = None) -> NotebookNode:
    """Run a notebook, or that edition of it, and return it with new outputs.

    A widget gives a still picture.
    """
    notebook = notebooks.read(path)
    notebook.cells = [cell for _, cell in complete(run_cells(path, notebook, kind, {**EXERCISES}))]
    return notebook


def complete(work: Coroutine[Any, Any, Result]) -> Result:
    """Run asynchronous work to its end.

    Ctrl-C cancels the work, and is raised once the kernels have been stopped.
    """
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # as ZMQ needs
        return runner.run(work)


async def run_cells(
    path: Path, notebook: NotebookNode, kind: Edition | None, exercises: dict[str, Exercise]
) -> list[tuple[int, NotebookNode]]:
    """Run an edition's cells, and return each with the index of the cell that it comes from.

    The exercises that its cells define are added to `exercises`.
    """
    done = []
    editor = Editor(kind, exercises) if kind else None
    async with fresh_kernel(path, kind) as client:
        for index, cell in enumerate(notebook.cells):
            try:
                if kind in ("handout", "key") and (code := run_unseen(cell, kind)):
                    exercises.update(await execute(client, with_source(cell, code), seen=False))
                for new in editor.edit(cell) if editor else [cell]:
                    exercises.update(await execute(client, new))
                    done.append((index, new))
            except CourseError as problem:
                stubbed = kind and any("exercise" in notebooks.tags(new) for _, new in done)
                said = f"{problem}{UNANSWERED}" if stubbed else problem
                raise notebooks.cell_error(path, notebook, index, said) from problem
    return done


def run_unseen(cell: NotebookNode, kind: Edition) -> str:
    """Return the code of a cell that must be run though this edition does not show it.

    A teacher's exercises exist only once the cell that defines or imports them has run.
    """
    if defines_exercise(cell):
        return cell.source
    if is_task(cell):
        return imports_in(cell.source)
    return cell.source if kind == "handout" and "worked" in notebooks.tags(cell) else ""


async def execute(client: NotebookClient, cell: NotebookNode, seen: bool = True) -> dict[str, Any]:
    """Give the cell its outputs, and return the exercises that it has defined."""
    client.nb.cells.append(cell)
    try:
        index, count = len(client.nb.cells) - 1, client.code_cells_executed + 1
        await client.async_execute_cell(cell, index, count, store_history=seen)
    except DeadKernelError as error:
        if (task := asyncio.current_task()) and task.cancelling():  # nbclient confuses the two
            raise asyncio.CancelledError from None
        raise CourseError("Python stopped.") from error
    exercises = {}
    # The outputs, not the cell's status: a cell succeeds even if its widget or figure fails.
    for output in list(cell.get("outputs", [])):
        if output.output_type == "error" and "raises-exception" not in notebooks.tags(cell):
            raise CourseError(f"{output.ename}: {output.evalue}")
        if defined := output.get("data", {}).get(DEFINED):
            exercise = unpacked(**defined)
            exercises[exercise.name] = exercise
            cell.outputs.remove(output)
    return exercises


def unpacked(packed: str, sources: dict[str, list[str]]) -> Exercise:
    """Return a teacher's exercise, as their notebook's kernel has sent it."""
    linecache.cache.update({name: (0, None, lines, name) for name, lines in sources.items()})
    _, (exercise,) = pickle.loads(base64.b64decode(packed))
    return exercise


@asynccontextmanager
async def fresh_kernel(path: Path, kind: Edition | None) -> AsyncIterator[NotebookClient]:
    """Start a kernel in a notebook's folder, prepared for that edition, and stop it afterwards."""
    # With no folder of kernels to search, Jupyter starts this very interpreter.
    manager = AsyncKernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), transport_encryption="auto"
    )
    client = NotebookClient(
        new_notebook(), manager, allow_errors=True, record_timing=False, coalesce_streams=True
    )
    setup = f"__import__('importlib').import_module('nncourse.course.kernel').prepare_for({kind!r})"
    # BLAS's idle threads would spin, and take the cores from the notebooks beside this one.
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "TQDM_DISABLE": "1"}
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder, finished = path.resolve().parent, False
        if folder == NOTEBOOKS.resolve():  # what a lesson saves must not land in the package
            folder = Path(shutil.copytree(folder, scratch, dirs_exist_ok=True))
        try:  # not nbclient's own context, which answers Ctrl-C by closing sockets that are in use
            await client.async_start_new_kernel(cwd=folder, env=environment)
            channels = await client.async_start_new_kernel_client()
            reply = await client.async_wait_for_reply(channels.execute(setup, silent=True))
            assert reply and reply["content"]["status"] == "ok", reply
            yield client
            finished = True
        finally:
            if client.kc:
                client.kc.stop_channels()
            if manager.has_kernel:
                await manager.shutdown_kernel(now=not finished)
