import os

import pytest
from browser import chromium, engines


def require(found, names):
    if not found:
        required = os.environ.get("NNCOURSE_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)(f"None of {names} is on PATH.")


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, nbclient and nbval cannot use asyncio."""
    require(chromium.find(), chromium.NAMES)
    with chromium.launch() as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox():
    require(engines.find("firefox"), engines.PROGRAMS["firefox"])
    with engines.firefox() as driver:
        yield driver


@pytest.fixture(scope="module")
def webkit():
    require(engines.find("webkit"), engines.PROGRAMS["webkit"])
    with engines.webkit() as driver:
        yield driver
