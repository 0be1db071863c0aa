"""Firefox and WebKit, which Playwright can drive only in builds of its own."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from browser.chromium import PATIENCE
from marionette_driver.marionette import Marionette
from selenium import webdriver

PROGRAMS = {"firefox": ["firefox-esr", "firefox"], "webkit": ["WebKitWebDriver"]}


def find(engine):
    return next(filter(None, map(shutil.which, PROGRAMS[engine])), None)


@contextmanager
def firefox():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as scratch:
        driver = Marionette(
            bin=find("firefox"),
            port=port,
            headless=True,
            workspace=scratch,
            gecko_log=f"{scratch}/gecko.log",
            startup_timeout=PATIENCE / 1000,
        )
        try:
            driver.start_session()
            driver.timeout.script = PATIENCE / 1000
            driver.set_window_rect(width=1280, height=1000)
            yield driver
        finally:
            driver.cleanup()


@contextmanager
def webkit():
    """It has no headless mode, so it gets a screen of its own."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1300x1100x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(find("webkit"), env=environment)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                driver.set_script_timeout(PATIENCE / 1000)
                driver.set_window_size(1280, 1000)
                yield driver
        finally:
            screen.terminate()


class Frame:
    """A phone's screen in Firefox or WebKit, whose windows cannot be made so narrow."""

    def __init__(self, driver, width, height):
        self.driver, self.is_firefox = driver, isinstance(driver, Marionette)
        self.size = f"width={width} height={height}"

    def open(self, path):
        with TemporaryDirectory() as scratch:
            outer = Path(shutil.copy(path, f"{scratch}/page.html")).with_name("outer.html")
            frame = f"<iframe src=page.html {self.size} style='border: 0'></iframe>"
            outer.write_text(f"<body style='margin: 0'>{frame}")
            (self.driver.navigate if self.is_firefox else self.driver.get)(outer.as_uri())
        (self.driver.switch_to_frame if self.is_firefox else self.driver.switch_to.frame)(0)

    def evaluate(self, body):
        script = f"(async () => {body})().catch(String).then(arguments[0])"
        options = {"sandbox": None} if self.is_firefox else {}
        return self.driver.execute_async_script(script, **options)

    def screenshot(self):
        if self.is_firefox:
            return self.driver.screenshot(format="binary", full=False)
        return self.driver.get_screenshot_as_png()


class Tab:
    """The same, for a page of Playwright's."""

    def __init__(self, page):
        self.page, self.screenshot = page, page.screenshot

    def open(self, path):
        self.page.goto(path.as_uri())

    def evaluate(self, body):
        return self.page.evaluate(f"async () => {body}")


class Window(Frame):
    """The whole window of Firefox or WebKit, on a page where it lies."""

    def __init__(self, driver):
        super().__init__(driver, 1280, 1000)

    def open(self, path):
        (self.driver.navigate if self.is_firefox else self.driver.get)(path.as_uri())
