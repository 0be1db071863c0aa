"""Firefox and WebKit, which Playwright can drive only in builds of its own."""

import base64
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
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


class Window:
    """What the two drivers have in common. Neither window shrinks to a phone, so a frame does."""

    def __init__(self, driver):
        self.driver, self.is_firefox = driver, isinstance(driver, Marionette)

    def open(self, path, width):
        with TemporaryDirectory() as scratch:
            shutil.copy(path, f"{scratch}/page.html")
            with open(f"{scratch}/frame.html", "w") as file:
                frame = f"<iframe src=page.html width={width} height=844 style='border: 0'>"
                file.write(f"<body style='margin: 0'>{frame}")
            (self.driver.navigate if self.is_firefox else self.driver.get)(f"file://{file.name}")
        (self.driver.switch_to_frame if self.is_firefox else self.driver.switch_to.frame)(0)

    def evaluate(self, expression):
        script = f"(async () => {expression})().catch(String).then(arguments[0])"
        options = {"sandbox": None} if self.is_firefox else {}
        return self.driver.execute_async_script(script, **options)

    def screenshot(self):
        if self.is_firefox:
            return base64.b64decode(self.driver.screenshot(full=False))
        return self.driver.get_screenshot_as_png()
