"""`nncourse handouts`, from the command to the last file."""

import resource
import subprocess
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import duration, seconds
from nncourse.course import notebooks


def run(arguments: Namespace) -> None:
    command = [sys.executable, "-c", "from nncourse.course.cli import main; main()", "handouts"]
    with TemporaryDirectory() as folder:
        before = processor_time()
        time = seconds(lambda: subprocess.run([*command, "--out", folder], check=True))
        largest = max(path.stat().st_size for path in Path(folder).iterdir())
    count = len(notebooks.lessons())
    print(f"{count} handouts: {duration(time)}, or {duration(time / count)} for each")
    print(f"processor time: {duration(processor_time() - before)}")
    print(f"largest handout: {largest / 1e6:.1f} MB")


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
