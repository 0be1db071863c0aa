"""A live handout in each browser: the first verdict, a later pass, and a search for the line."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.timing import duration, seconds
from nncourse.course import notebooks
from nncourse.course.handouts.building import build
from nncourse.course.handouts.live.runtime import SCRIPT

ROUNDS = 3  # each in a new browser, so that nothing is cached


def run(arguments: Namespace) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))  # which has the browsers' drivers
    lesson = next(path for path in notebooks.lessons() if path.name.startswith("06"))
    with TemporaryDirectory() as folder:
        build([lesson], Path(folder), live=True)
        print(f"the runtime: {Path(folder, SCRIPT).stat().st_size / 1e6:.1f} MB")
        for engine in ("Chromium", "Firefox", "WebKit"):
            rounds = [one_round(engine, Path(folder, f"{lesson.stem}.html")) for _ in range(ROUNDS)]
            first, later, wrong = (duration(median(times)) for times in zip(*rounds, strict=True))
            print(
                f"{engine}: first verdict {first} after opening, a later pass {later}, "
                f"a wrong backprop with its line {wrong}",
                flush=True,
            )


def one_round(engine: str, path: Path) -> tuple[float, float, float]:
    from browser.live_pages import FAULT, RIGHT, WRONG, check

    with window(engine) as page:

        def expect(answer: str, words: str) -> None:
            verdict = check(page, "backprop", answer)
            assert words in verdict, verdict

        def first_verdict() -> None:
            page.open(path)
            expect(RIGHT, "Passed.")

        later = partial(expect, f"{RIGHT}# changed", "Passed.")
        wrong = partial(expect, WRONG, FAULT)
        return seconds(first_verdict), seconds(later), seconds(wrong)


@contextmanager
def window(engine: str) -> Iterator[Any]:
    from browser import chromium, engines

    if engine == "Chromium":
        with chromium.launch() as browser, chromium.new_page(browser, offline=True) as page:
            yield engines.Tab(page)
    else:
        with {"Firefox": engines.firefox, "WebKit": engines.webkit}[engine]() as driver:
            yield engines.Window(driver)
