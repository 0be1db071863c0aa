import os

import pytest
from browser import chromium


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, nbclient and nbval cannot use asyncio."""
    if not chromium.find():
        required = os.environ.get("NNCOURSE_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)(f"None of {chromium.NAMES} is on PATH.")
    with chromium.launch() as browser:
        yield browser
