"""Time the course beside its peers, and print medians and ratios."""

import argparse
from importlib import import_module
from pathlib import Path

PARTS = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef run(" in path.read_text(encoding="utf-8")
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
parser.add_argument("--fashion", default="/usr/share/datasets/fashion-mnist", help="IDX folder")
parser.add_argument("--mnist", help="a folder with MNIST's IDX files, for the full-size run")
parser.add_argument("--whole-class", action="store_true", help="marking: nbgrader on all 120")
parser.add_argument(
    "--against", metavar="PYTHON", help="checker: one with another release installed"
)
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")

for part in arguments.parts or PARTS:
    print(f"\n## {part}")
    import_module(f"benchmarks.{part}").run(arguments)
