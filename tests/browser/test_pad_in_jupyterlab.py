"""The drawing pad, under a server with Jupyter's own limit on the size of a message."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from browser import jupyterlab
from PIL import Image
from playwright.sync_api import expect
from reader.handwritten import STROKES, lines

pytestmark = pytest.mark.slow

KERNEL = {"name": "python3", "display_name": "Python 3"}
CELL = """
import nncourse as nc
from nncourse import widgets
widgets.drawing_pad(nc.train_digit_reader(epochs=10))
"""


def upload(pad, path):
    with pad.page.expect_file_chooser() as chooser:
        pad.button("Upload a picture").click()
    chooser.value.set_files(path)


def test_the_pad_reads_numbers_and_files_of_any_size(browser, write_notebook, tmp_path):
    ink = lines("305", size=600, pen=40, page=(3000, 2000), corner=(500, 600))
    grain = np.random.default_rng(0).integers(0, 12, (*ink.shape, 3))
    Image.fromarray((220 - 180 * ink[..., None] + grain).astype(np.uint8)).save(tmp_path / "a.bmp")
    assert (tmp_path / "a.bmp").stat().st_size > 11 * 2**20
    (tmp_path / "empty.jpg").touch()
    with (tmp_path / "huge.tiff").open("wb") as file:
        file.truncate(501 * 10**6)
    shutil.copy(Path(__file__).parents[1] / "fixtures/two.heic", tmp_path)

    with jupyterlab.serve(tmp_path) as lab:
        write_notebook(lab.folder / "pad.ipynb", CELL, kernelspec=KERNEL)
        with lab.open(browser, "pad.ipynb") as notebook:
            notebook.run_all()
            (pad,) = notebook.widgets()
            for name, words in [
                ("a.bmp", "reads 3 0 5."),
                ("empty.jpg", "is empty"),
                ("two.heic", "reads 2."),
                ("huge.tiff", "limit of 500 MB"),
                ("a.bmp", "reads 3 0 5."),
            ]:
                upload(pad, tmp_path / name)
                expect(pad.caption).to_contain_text(words)

            for width in 1280, 700:  # the canvas shrinks, and the pen must still follow the pointer
                notebook.page.set_viewport_size({"width": width, "height": 900})
                pad.button("Clear").click()
                expect(pad.caption).to_contain_text("Draw a digit")
                for place, digit in enumerate([4, 7, 1]):
                    for stroke in STROKES[digit]:
                        points = np.reshape(stroke, (-1, 2)) * (0.03, 0.06)
                        pad.draw((points + (0.04 + 0.33 * place, 0.2)).tolist())
                expect(pad.caption).to_have_text("The network reads 4 7 1.")
