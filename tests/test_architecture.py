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
    "problems": 4,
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


MATH = [path for path in PACKAGE.glob("*.py") if path.stem not in ("__init__", "progress")]
FOR_FORMULAS = "__future__ collections dataclasses functools itertools math nncourse numpy typing"
CHECKS = ("nncourse.support.inputs", "nncourse.support.sameness")


def machinery_in(path):
    """Whatever a formula has no use for: other libraries, files, threads, and recovering."""
    for name in imported(path):
        plumbing = name.startswith("nncourse.support") and not name.startswith(CHECKS)
        if plumbing or name.split(".")[0] not in FOR_FORMULAS.split():
            yield name
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Try | ast.Global):
            yield type(node).__name__
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in (
            "open",
            "np.load",
            "np.savez",
        ):
            yield ast.unparse(node.func)


def test_the_top_level_holds_only_the_formulas():
    taught = (
        "autodiff convolution features gradient_check logistic network neurons optimizers "
        "propagation templates weights"
    )
    assert {path.stem for path in MATH} <= set(taught.split())
    assert [(path.name, found) for path in MATH for found in machinery_in(path)] == []


@pytest.mark.parametrize(
    "name",
    ["model/storage", "model/parallel", "model/curvature", "model/probing", "support/files"],
)
def test_machinery_would_be_noticed_there(name):
    assert list(machinery_in(PACKAGE / f"{name}.py"))


def test_the_top_level_reads_in_one_sitting():
    assert sum(len(path.read_bytes().splitlines()) for path in MATH) < 880


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, nncourse; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "ipywidgets", "IPython", "pandas", "scipy", "PIL"} & set(loaded)
