"""From a key press on a slider to the new picture, in JupyterLab in Chromium, beside `interact`."""

import sys
import time
from argparse import Namespace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import nbformat

from benchmarks.timing import duration, report

ROOT = Path(__file__).parents[1]
SETUP = f"""
import sys; sys.path.append({str(ROOT)!r})
import nncourse as nc
from nncourse import widgets
from benchmarks.interacting import around_the_port, same_figure
thetas = nc.train(*nc.load_digits()).thetas
"""
PLAIN = {
    "broadcasting": "",
    "neuron": "",
    "templates": "",
    "features": "",
    "forward_pass": "thetas,",
    "cost_slice": "thetas,",
    "backprop_stepper": "nc.random_weights([2, 2, 2], 1), [1, 0.5], [1, 0],",
    "epsilon": "",
    "bug_hunt": "",
    "distortions": "",
    "computation_graph": "",
    "filter_editor": "",
}
# Seconds to the first new picture, and to the last one before any Stop button goes away.
MOVE = """async (root, key) => {
    const loads = [], note = () => loads.push(performance.now());
    const pause = ms => new Promise(done => setTimeout(done, ms));
    const busy = () => [...root.querySelectorAll("button")].some(b => b.innerText === "Stop");
    root.addEventListener("load", note, true);
    const start = performance.now();
    const handle = root.querySelector(".noUi-handle"), chosen = root.querySelector(".mod-active");
    if (handle) handle.dispatchEvent(new KeyboardEvent("keydown", {key}));
    else chosen[key === "ArrowLeft" ? "nextElementSibling" : "previousElementSibling"].click();
    while (!loads.length || busy()) await pause(50);
    await pause(100);
    root.removeEventListener("load", note, true);
    return [loads[0], loads.at(-1)].map(time => (time - start) / 1000);
}"""


def moves(lab: Any, browser: Any, calls: dict[str, str]) -> tuple[float, dict[str, float]]:
    """The first call's median time to a first frame, and each one's to its finished picture."""
    cells = [nbformat.v4.new_code_cell(code) for code in (SETUP, *calls.values())]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel), lab.folder / "race.ipynb"
    )
    with lab.open(browser, "race.ipynb", width=1300, height=2200) as notebook:
        notebook.command("notebook:run-all-cells")
        roots = [
            notebook.page.locator(".jp-OutputArea-output > .widget-vbox").nth(i)
            for i in range(len(calls))
        ]
        roots[-1].locator("img").wait_for()
        keys = ["ArrowRight", "ArrowLeft"] * 5
        times = [[root.evaluate(MOVE, key) for root in roots] for key in keys]
    finished = {name: median(row[i][1] for row in times) for i, name in enumerate(calls)}
    return median(row[0][0] for row in times), finished


def run(arguments: Namespace) -> None:
    sys.path.append(str(ROOT / "tests"))
    from browser import chromium, jupyterlab

    with TemporaryDirectory() as scratch, chromium.launch() as browser:
        start = time.perf_counter()
        with jupyterlab.serve(Path(scratch)) as lab:
            print(f"nncourse lab, until it serves: {duration(time.perf_counter() - start)}")
            for name, given in PLAIN.items():
                calls = {
                    "ours": f"widgets.{name}({given})",
                    "interact": f"same_figure(widgets.{name}, {given} keep=False)",
                    "figure kept": f"same_figure(widgets.{name}, {given} keep=True)",
                }
                report(name, moves(lab, browser, calls)[1])
            calls = {"ours": "widgets.training_lab()", "interact": "around_the_port()"}
            first, times = moves(lab, browser, calls)
            report(f"training_lab (first frame {duration(first)})", times)
