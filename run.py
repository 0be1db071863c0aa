"""Run a command in the course's own environment, which is set up on first use.

    python3 run.py nncourse lab
    python3 run.py pytest

All that it installs goes into .uv/ and .venv/, beside this file. After that it needs no network.
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
UV = ROOT / ".uv"


def install_uv():
    """With --target, since Debian's, Ubuntu's and Homebrew's Python refuse a plain install."""
    draft = ROOT / ".uv-draft"  # so that an interrupted install is not taken for a whole one
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-user", "--upgrade"]
    if subprocess.call([*pip, "--target", str(draft), "uv>=0.9"]):
        sys.exit(
            "The first run needs the network, and pip "
            "(on Debian and Ubuntu: sudo apt install python3-pip)."
        )
    draft.rename(UV)


def main(command):
    if not command or command[0].startswith("-"):
        sys.exit(__doc__)
    if not UV.is_dir():
        install_uv()
    tools = ["--no-dev"] if command[0] == "nncourse" else []  # a learner needs no test tools
    # uv installs no bytecode, so with this set, every kernel and check would compile NumPy again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.path.insert(0, str(UV))
    sys.argv[1:] = ["run", "--project", str(ROOT), *tools, *command]
    runpy.run_module("uv", run_name="__main__")


if __name__ == "__main__":
    main(sys.argv[1:])
