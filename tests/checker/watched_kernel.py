"""A kernel that is sent cells as JupyterLab sends them, for tests and benchmarks."""

import time
from contextlib import contextmanager
from typing import NamedTuple
from uuid import uuid4

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

PATIENCE = 120  # seconds
OUTPUTS = ("display_data", "update_display_data", "execute_result", "stream", "error")


class Output(NamedTuple):
    seconds: float  # since the cell was sent
    kind: str
    text: str


class Kernel:
    def __init__(self, manager, client):
        self.manager, self.client = manager, client

    def outputs(self, code, watched=True):
        """Run a cell, and yield each output as it comes. Only a `watched` cell is sent its id."""
        content = {"code": code, "silent": False, "stop_on_error": False}
        metadata = {"cellId": uuid4().hex} if watched else {}
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        start = time.perf_counter()
        self.client.shell_channel.send(request)
        while True:
            message = self.client.get_iopub_msg(timeout=PATIENCE)
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                return
            if kind in OUTPUTS:
                text = content.get("text") or content.get("ename") or content["data"]["text/plain"]
                yield Output(time.perf_counter() - start, kind, text)

    def run(self, code, watched=True):
        return list(self.outputs(code, watched))


@contextmanager
def kernel_in(folder, python=None):
    """A fresh kernel, of this interpreter or of the one at `python`."""
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if python:
        manager.kernel_spec.argv[0] = str(python)
    manager.start_kernel(cwd=folder)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=PATIENCE)
        yield Kernel(manager, client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
