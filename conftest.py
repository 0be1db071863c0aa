"""Settings for nbval, which runs the notebooks as tests."""

import pytest


def pytest_collectstart(collector: pytest.Collector) -> None:
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("stderr",)  # a progress bar shows there on a slow machine
