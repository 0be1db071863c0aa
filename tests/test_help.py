import inspect
import pydoc
import re

import pytest

import nncourse as nc
from nncourse import exercises, plots, progress, widgets

PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (nc, plots, widgets, exercises)
    for name in module.__all__
} | {f.__name__: f for f in (progress.steps, progress.minimize)}
INTERNALS = r"numpy\._|_Supports|numpy\.(?:ndarray|dtype)\[|collections\.abc|<function \S+ at 0x"


@pytest.mark.parametrize(
    "name", [name for name, f in PUBLIC.items() if inspect.isfunction(f) or inspect.isclass(f)]
)
def test_help_reads_cleanly(name):
    assert PUBLIC[name].__doc__
    assert re.findall(INTERNALS, pydoc.render_doc(PUBLIC[name], renderer=pydoc.plaintext)) == []
