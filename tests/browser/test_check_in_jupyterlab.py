"""A verdict in real JupyterLab: its first words, the whole in their place, and an interrupt."""

import pytest
from browser import jupyterlab
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

KERNEL = {"name": "python3", "display_name": "Python 3"}
# It fails on an array at once. When it is then tried on one number, it waits for the test.
# The waiting has no source, so that the search for the line cannot edit it into an endless loop.
HELD_UP = """import math, os, time
from nncourse.exercises import check
exec('''def wait(z):
    while z.ndim == 0 and not os.path.exists({gate!r}):
        time.sleep(0.01)''')
def sigmoid(z):
    wait(z)
    return 1 / (1 + math.exp(-z))
check(sigmoid)"""


def test_first_words_give_way_to_one_whole_verdict(browser, tmp_path, write_notebook):
    gate = tmp_path / "gate"
    with jupyterlab.serve(tmp_path) as lab:
        write_notebook(
            lab.folder / "check.ipynb", HELD_UP.format(gate=gate.as_posix()), kernelspec=KERNEL
        )
        with lab.open(browser, "check.ipynb") as book:
            area = book.page.locator(".jp-OutputArea")

            def run_until_first_words():
                book.page.evaluate(
                    "() => { jupyterapp.commands.execute('notebook:run-all-cells') }"
                )
                expect(area).to_contain_text("I am looking for the cause")
                expect(area).to_contain_text("Not yet. Called with")

            run_until_first_words()
            book.command("notebook:interrupt-kernel")
            expect(area).to_contain_text("KeyboardInterrupt")
            expect(area).not_to_contain_text("Not yet")
            book.wait_for_kernel()

            run_until_first_words()
            gate.touch()
            expect(area).to_contain_text("one number at a time")
            book.wait_for_kernel()
            (output,) = book.cells()[0]["outputs"]
            assert "one number at a time" in str(output) and "I am looking" not in str(output)
