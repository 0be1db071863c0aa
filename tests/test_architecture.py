import ast
import subprocess
import sys

import pytest

from nncourse.support.paths import PACKAGE

# A layer may import those before it. Files directly in the package are the math.
LAYERS = {
    "support": -1,
    "model": 1,
    "datasets": 1,
    "reader": 2,
    "plots": 3,
    "checker": 4,
    "answers": 5,
    "exercises": 6,
    "widgets": 7,
    "course": 8,
}
FRONT_DOOR = LAYERS["reader"]  # `import nncourse` gathers everything up to here


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(parts):
    return LAYERS.get(parts[0], 0) if parts and parts[0] != "__init__.py" else FRONT_DOOR


@pytest.mark.parametrize(
    "path", sorted(p.relative_to(PACKAGE) for p in PACKAGE.rglob("*.py")), ids=str
)
def test_imports_run_one_way(path):
    names = [name.split(".") for name in imported(PACKAGE / path)]
    upward = [n for n in names if n[0] == "nncourse" and layer(n[1:]) > layer(path.parts)]
    assert upward == []


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, nncourse; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "ipywidgets", "IPython", "pandas", "scipy", "PIL"} & set(loaded)
