"""The Python that live pages share: Pyodide, NumPy and this package, in one script.

A page that is opened from a folder may load a neighbouring file only as a classic script. So
`python.js` holds each file compressed and in base64, and `worker.js` unpacks them.
"""

import base64
import gzip
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from nncourse.course import CourseError
from nncourse.support.paths import PACKAGE

PYODIDE = "314.0.8"
WHEELS = ["numpy==2.6.0", "threadpoolctl==3.8.0", "tqdm==4.70.2"]
PLATFORM = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]  # Pyodide's
PYODIDE_FILES = [
    *("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"),
    *("python_stdlib.zip", "pyodide-lock.json"),
]
FOLDER = "nncourse-python"  # beside the pages
SCRIPT = f"{FOLDER}/python.js"
HERE = Path(__file__).parent


def runtime_files() -> dict[str, bytes]:
    """Return the script and the licences, by their paths beside the pages."""
    downloads = fetched()
    with tarfile.open(downloads / f"pyodide-{PYODIDE}.tgz") as archive:
        members = {name: archive.extractfile(f"package/{name}") for name in PYODIDE_FILES}
        parts = {name: member.read() for name, member in members.items() if member}
    packages = {f"nncourse/{name}": content for name, content in own_modules().items()}
    licences = {path.name: path.read_bytes() for path in (HERE / "licences").glob("*.txt")}
    licences["nncourse.txt"] = (
        distribution("nncourse").read_text("licenses/LICENSE") or ""
    ).encode()
    for path in sorted(downloads.glob("*.whl")):
        contents = wheel_contents(path)
        packages |= contents
        licences[f"{path.name.partition('-')[0]}.txt"] = licences_in(contents)
    parts["packages.zip"] = zipped(packages)
    packed = {
        name: base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()
        for name, content in parts.items()
    }
    script = (
        f"// Licences: see the folder beside this file.\nnncoursePython = {json.dumps(packed)};\n"
    )
    files = {f"{FOLDER}/licences/{name}": text for name, text in licences.items()}
    return files | {SCRIPT: script.encode()}


def own_modules() -> dict[str, bytes]:
    """Return the source of every module of this package, by its path inside the package."""
    paths = sorted(PACKAGE.rglob("*.py"))
    return {path.relative_to(PACKAGE).as_posix(): path.read_bytes() for path in paths}


def wheel_contents(path: Path) -> dict[str, bytes]:
    """Return a wheel's files, less the tests, stubs and C headers that would slow the start."""
    with zipfile.ZipFile(path) as wheel:
        names = [name for name in wheel.namelist() if "/tests/" not in name]
        return {n: wheel.read(n) for n in names if not n.endswith(("/", ".pyi", ".h", ".a"))}


def licences_in(contents: dict[str, bytes]) -> bytes:
    """Return the licences among a wheel's files, as one text."""
    names = [name for name in contents if ".dist-info/licen" in name.lower()]
    return b"\n\n".join(f"===== {name}\n\n".encode() + contents[name] for name in names)


def zipped(files: dict[str, bytes]) -> bytes:
    """Return a zip of the files, not compressed: the browser undoes the gzip around it faster."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return content.getvalue()


def fetched() -> Path:
    """Return the folder that holds the downloads. They are made once, into the user's cache."""
    pins = "-".join([f"pyodide-{PYODIDE}", *WHEELS]).replace("==", "-")
    folder = user_cache_path("nncourse", ensure_exists=True) / pins
    if folder.is_dir():
        return folder
    print("Fetching Python for the browser, which is done only once.", flush=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch, "draft")).mkdir()
        download([program("npm", "Node.js"), "pack", f"pyodide@{PYODIDE}"], draft, "Pyodide")
        options = ["--no-deps", "--only-binary=:all:", "--dest", ".", *PLATFORM]
        download([*pip(), "download", *options, *WHEELS], draft, "NumPy")
        if not folder.is_dir():  # another build may have finished first
            draft.rename(folder)
    return folder


def pip() -> list[str]:
    """Return a command that runs pip.

    An environment that uv made has no pip, and uv has no `download` of its own.
    """
    if find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if found := shutil.which("pip") or shutil.which("pip3"):
        return [found]
    return [os.environ.get("UV") or program("uv", "uv or pip"), "tool", "run", "pip"]


def program(name: str, to_install: str) -> str:
    """Return the path of a program, or stop and say what to install."""
    if not (path := shutil.which(name)):
        raise CourseError(
            f"--live fetches Python for the browser with {name}, which is not on PATH. "
            f"Install {to_install}, and try again. Nothing was written."
        )
    return path


def download(command: list[str], folder: Path, what: str) -> None:
    """Run a command that fetches `what` into a folder, and stop with its last words if it fails."""
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        said = "\n".join(done.stderr.strip().splitlines()[-8:])
        raise CourseError(
            f"{what} could not be fetched, and nothing was written. The first build with --live "
            f"needs the network. {Path(command[0]).name} said:\n{said}"
        )
