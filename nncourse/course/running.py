"""Run a notebook from top to bottom in a fresh kernel."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from nncourse.course import notebooks
from nncourse.support.paths import NOTEBOOKS


def run(path: Path, frames: bool = False) -> NotebookNode:
    """The notebook with new outputs. A widget gives a still, and with `frames` all its frames."""
    notebook = notebooks.read(path)
    # With no folder of kernels to search, Jupyter starts this very interpreter.
    manager = AsyncKernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), transport_encryption="auto"
    )
    client = NotebookClient(
        notebook, manager, allow_errors=True, record_timing=False, coalesce_streams=True
    )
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
            for index in range(len(notebook.cells)):
                _run_cell(client, path, index)
    return notebook


def _run_cell(client: NotebookClient, path: Path, index: int) -> None:
    cell = client.nb.cells[index]
    try:
        client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
    except DeadKernelError as error:
        raise notebooks.cell_error(path, client.nb, index, "Python stopped.") from error
    # The outputs, not the cell's status: a cell succeeds even if its widget or figure fails.
    for output in cell.get("outputs", []):
        if output.output_type == "error" and "raises-exception" not in notebooks.tags(cell):
            raise notebooks.cell_error(path, client.nb, index, f"{output.ename}: {output.evalue}")
