"""The Chromium on PATH, under Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

NAMES = ["chromium", "chromium-browser", "google-chrome"]
PATIENCE = 120_000  # milliseconds; only a failing test waits this long


def find():
    return next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def launch():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=find(), args=flags)


@contextmanager
def new_page(browser, width=1280, height=900, **options):
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        context.set_default_timeout(PATIENCE)
        yield context.new_page()
