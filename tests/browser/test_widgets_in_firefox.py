"""A lesson's widgets and the pad, in real JupyterLab under Firefox."""

import pytest
from browser import jupyterlab
from browser.jupyterlab import ERRORS, PANEL, wait_until
from marionette_driver.keys import Keys
from PIL import Image, ImageDraw

pytestmark = pytest.mark.slow
PAD = """import nncourse as nc
from nncourse import widgets
widgets.drawing_pad(nc.train(*nc.load_digits(), [400, 25, 10]))"""
SEVEN = [(-55, -65), (55, -65), (-10, 75)]  # pixels from the middle of the pad


class Lab:
    def __init__(self, firefox, server, name):
        self.firefox = firefox
        firefox.navigate(f"{server.url}lab/workspaces/{name[:2]}/tree/{name}?token={server.token}")
        ready = f"window.jupyterapp && {PANEL}?.sessionContext?.kernelDisplayStatus === 'idle'"
        wait_until(lambda: self.evaluate(ready) and not self.all("#jupyterlab-splash"), "it opened")
        run = "jupyterapp.commands.execute('notebook:run-all-cells').then(() => arguments[0]())"
        firefox.execute_async_script(run, sandbox=None)
        wait_until(self.captions, "a widget appeared")

    def evaluate(self, expression):
        return self.firefox.execute_script(f"return {expression}", sandbox=None)

    def all(self, selector):
        return self.firefox.find_elements("css selector", selector)

    def captions(self):
        every = "[...document.querySelectorAll('.nn-live .nn-caption')]"
        return self.evaluate(f"{every}.map(caption => caption.textContent).join()")

    def click(self, text):
        self.firefox.find_element(
            "xpath", f"//*[contains(@class, 'nn-live')]//button[.='{text}']"
        ).click()

    def expect(self, text):
        wait_until(lambda: text in self.captions(), f"a caption said {text!r}")
        assert not self.all(ERRORS)


@pytest.fixture(scope="module")
def server(firefox, tmp_path_factory):
    with jupyterlab.serve(tmp_path_factory.mktemp("lab")) as server:
        yield server


def test_a_lessons_widget_follows_buttons_and_keys(firefox, server):
    lab = Lab(firefox, server, "06_backpropagation.ipynb")
    lab.expect("Forward: unit 1 of layer 2")
    picture = "document.querySelector('.nn-live .widget-image')"
    before = lab.evaluate(f"{picture}.src")
    lab.click("Next")
    lab.expect("Forward: unit 2 of layer 2")
    wait_until(lambda: lab.evaluate(f"{picture}.src") != before, "the picture changed")
    wait_until(lambda: lab.evaluate(f"{picture}.naturalWidth"), "the picture was drawn")
    lab.all(".nn-live .noUi-handle")[0].send_keys(Keys.ARROW_RIGHT)
    lab.expect("Forward: unit 1 of layer 3")


def test_the_pad_reads_a_stroke_and_an_upload(firefox, server, write_notebook, tmp_path):
    kernel = {"name": "python3", "display_name": "Python 3"}
    write_notebook(server.folder / "pad.ipynb", PAD, kernelspec=kernel)
    lab = Lab(firefox, server, "pad.ipynb")
    (pad,) = wait_until(lambda: lab.all(".nn-live canvas"), "the pad appeared")
    firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", [pad])
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(*SEVEN[0], origin=pad).pointer_down()
    for point in SEVEN[1:]:
        mouse.pointer_move(*point, origin=pad)
    mouse.pointer_up().perform()
    lab.expect("The network reads 7.")

    lab.click("Clear")
    lab.expect("Draw a digit")

    photo = Image.new("RGB", (400, 300), "ivory")
    ImageDraw.Draw(photo).ellipse((150, 60, 260, 230), outline="navy", width=12)
    photo.save(tmp_path / "zero.jpg")
    (chooser,) = lab.all(".nn-live input[type=file]")
    unhide = "arguments[0].hidden = false; arguments[0].style.display = 'block'"
    firefox.execute_script(unhide, [chooser])  # so that it can be typed into
    chooser.send_keys(str(tmp_path / "zero.jpg"))
    lab.expect("The network reads 0.")
