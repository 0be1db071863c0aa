"""`nncourse worksheets` for a class of 150, from the command to the last file. The aim is 30 s."""

import subprocess
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import duration, seconds

COPIES = 150


def run(arguments: Namespace) -> None:
    command = [sys.executable, "-c", "from nncourse.course.cli import main; main()", "worksheets"]
    with TemporaryDirectory() as folder:
        options = ["--copies", str(COPIES), "--seed", "0", "--out", str(Path(folder, "exam"))]
        time = seconds(lambda: subprocess.run([*command, *options], check=True))
        sizes = {path.name: path.stat().st_size for path in Path(folder).rglob("*.html")}
    print(f"{COPIES} papers of five problems, and their key: {duration(time)}")
    print(", ".join(f"{name}: {size / 1e6:.1f} MB" for name, size in sizes.items()))
