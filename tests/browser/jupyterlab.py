"""Drive a real JupyterLab, for tests, benchmarks and screenshots.

with chromium.launch() as browser, serve(scratch) as lab:
    with lab.open(browser, "08_training.ipynb") as notebook:
        notebook.run_all()
        notebook.widgets()[0].root.screenshot(path="widget.png")
"""

import json
import os
import socket
import subprocess
import sysconfig
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

from browser import chromium
from playwright.sync_api import expect

COMMAND = Path(sysconfig.get_path("scripts")) / "nncourse"
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--expose-app-in-browser",
    "--LabApp.extension_manager=readonly",  # the usual one asks PyPI
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    "notebook-extension/tracker": {"windowingMode": "none"},  # keep every cell in the page
    "docmanager-extension/plugin": {"autosave": False},
}
PANEL = "jupyterapp.shell.currentWidget"
ERRORS = (
    ".jp-OutputArea :is([data-mime-type$='.stderr'], [data-mime-type$='.error'], [role=alert], "
    ".jupyter-widgets-error-widget), mjx-merror"
)


def wait_until(condition, what):
    deadline = time.monotonic() + chromium.PATIENCE / 1000
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting until {what}."
        time.sleep(0.02)
    return result


@contextmanager
def serve(scratch):
    """`nncourse lab` on loopback. Its lessons, settings and log all stay in `scratch`."""
    for name, values in SETTINGS.items():
        path = scratch / f"settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    environment = os.environ | {
        "PATH": os.defpath,  # as for someone who has not activated the environment
        "IPYTHONDIR": str(scratch / "ipython"),
        "JUPYTER_CONFIG_DIR": str(scratch / "config"),
        "JUPYTER_DATA_DIR": str(scratch / "data"),
        "JUPYTER_RUNTIME_DIR": str(scratch / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(scratch / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(scratch / "workspaces"),
    }
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = scratch / "lab.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            [COMMAND, "lab", "--port", str(port), *OPTIONS],
            cwd=scratch,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
        )

    def started():
        assert process.poll() is None, log.read_text()
        for path in scratch.glob("runtime/jpserver-*.json"):
            with suppress(json.JSONDecodeError):  # still being written
                about = json.loads(path.read_text())
                return "is running at" in log.read_text() and about

    try:
        about = wait_until(started, "JupyterLab started")
        yield Lab(about["url"], about["token"], scratch / "my-course")
    finally:
        process.terminate()
        process.wait()


@dataclass
class Lab:
    url: str
    token: str
    folder: Path

    @contextmanager
    def open(self, browser, name, **page_options):
        """A notebook of `folder`, with an idle kernel, which is shut down afterwards."""
        with chromium.new_page(browser, **page_options) as page:
            workspace = uuid4().hex  # a new one, so that no earlier notebook opens too
            page.goto(f"{self.url}lab/workspaces/{workspace}/tree/{quote(name)}?token={self.token}")
            notebook = Notebook(page)
            notebook.wait_for_kernel()
            try:
                yield notebook
            finally:
                page.evaluate(f"{PANEL}.sessionContext.shutdown()")


class Notebook:
    def __init__(self, page):
        self.page = page

    def wait_for_kernel(self):
        self.page.wait_for_function(
            f"window.jupyterapp && {PANEL}?.sessionContext?.kernelDisplayStatus === 'idle'"
        )
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def command(self, name, **arguments):
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def use_dark_theme(self):
        """It lasts as long as the server does."""
        self.command("apputils:change-theme", theme="JupyterLab Dark")
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
        self.wait_for_kernel()

    def run_all(self):
        """Returns when the cells have run, and every widget has drawn and finished training."""
        self.command("notebook:run-all-cells")
        assert not self.errors(), self.errors()
        for widget in self.widgets():
            widget.wait()

    def write(self, index, source):
        script = f"([i, source]) => {PANEL}.model.cells.get(i).sharedModel.setSource(source)"
        self.page.evaluate(script, [index, source])

    def run_cell(self, index):
        self.page.evaluate(f"index => {PANEL}.content.activeCellIndex = index", index)
        self.command("notebook:run-cell")

    def cells(self):
        return self.page.evaluate(f"{PANEL}.model.toJSON().cells")

    def evaluate(self, expression):
        """The repr of a Python expression, from the notebook's kernel."""
        script = f"""async value => {{
            const request = {{code: "", silent: true, user_expressions: {{value}}}};
            const reply = await {PANEL}.sessionContext.session.kernel.requestExecute(request).done;
            return reply.content.user_expressions.value;
        }}"""
        result = self.page.evaluate(script, expression)
        assert result["status"] == "ok", result
        return result["data"]["text/plain"]

    def errors(self):
        return self.page.locator(ERRORS).all_inner_texts()

    def widgets(self):
        outputs = [output for cell in self.cells() for output in cell.get("outputs", [])]
        kind = "application/vnd.jupyter.widget-view+json"
        roots = self.page.locator(".jp-OutputArea .widget-vbox:has(> .widget-image)")
        expect(roots).to_have_count(sum(kind in output.get("data", {}) for output in outputs))
        return [Widget(root) for root in roots.all()]


class Widget:
    def __init__(self, root):
        self.root, self.page = root, root.page
        self.image, self.caption = root.locator(".widget-image"), root.locator(".nn-caption")
        self.sliders = root.locator(".widget-slider")
        self.menus = root.locator(".widget-toggle-buttons")

    def button(self, name):
        return self.root.get_by_role("button", name=name)

    def slider(self, label):
        return self.sliders.filter(has_text=label)

    def picture(self):
        """A digest of the picture's bytes."""
        return self.image.evaluate("""async image => {
            for (;;) try {
                const bytes = await (await fetch(image.src)).arrayBuffer();
                return new Uint32Array(await crypto.subtle.digest("SHA-1", bytes)).join();
            } catch { await new Promise(setTimeout) }  // a newer frame took its place
        }""")

    def wait(self):
        expect(self.caption).to_be_attached()
        expect(self.button("Stop")).to_have_count(0)

    @contextmanager
    def changing(self, what):
        """Waits for what is done inside to lead to another picture, once any training is over."""
        before, alert = self.picture(), self.root.get_by_role("alert")
        yield
        wait_until(lambda: alert.count() or self.picture() != before, f"{what} changed the picture")
        self.wait()
        assert not alert.count(), alert.inner_text()
        assert self.picture() != before, f"{what} left the picture as it was."

    def drag(self, slider, pixels):
        handle = slider.locator(".noUi-handle")
        handle.hover()
        box = handle.bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + box["width"] / 2 + pixels, box["y"] + box["height"] / 2)
        self.page.mouse.up()

    def draw(self, points):
        """One stroke on the pad, whose corners are (0, 0) and (1, 1)."""
        pad = self.root.locator("canvas")
        pad.hover()
        box = pad.bounding_box()
        first, *rest = [
            (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points
        ]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point, steps=2)
        self.page.mouse.up()
