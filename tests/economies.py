"""Settings that make the tests quicker, and change nothing that they try.

`pyproject.toml` loads this plugin first, since some of it must come before NumPy and nbformat.
"""

import gc
import os
import sys
from pathlib import Path

# The workers have the cores already. BLAS's idle threads would spin, in them and in their kernels.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# jsonschema would spend a second importing this, to check a format that no notebook has.
sys.modules.setdefault("rfc3987_syntax", None)
# By default the garbage collector runs after every 700 new objects, for a tenth of all the time.
gc.set_threshold(50_000)


def pytest_collection_finish():
    """The modules and the tests stay to the end, so the garbage collector need not look at them."""
    gc.freeze()


def pytest_ignore_collect(collection_path, config):
    """Every test in a browser is slow, and merely importing them takes a second."""
    if (
        config.option.markexpr == "not slow"
        and collection_path == Path(__file__).parent / "browser"
    ):
        return True
    return None
