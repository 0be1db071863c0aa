"""`nncourse lab`: the learner's own copy of the lessons, open in JupyterLab."""

import os
from pathlib import Path

from jupyter_server import serverapp
from jupyterlab.labapp import LabApp
from traitlets.config.loader import KVArgParseConfigLoader

from nncourse.answers.work import notebooks_in, read_all
from nncourse.checker.commands import is_homework
from nncourse.course import FOLDER, CourseError, notebooks
from nncourse.course.folder import VERSION, fresh_copy, outdated
from nncourse.support.files import write_atomically

QUESTIONS = ["--version", "-V", "--help-all"]  # Jupyter answers these before it reads the rest


def copy_lessons(folder: Path) -> list[str]:
    """Copy the lessons that `folder` lacks, without outputs, and return their names."""
    notebooks.make_folder(folder)
    if is_homework(folder):
        return []
    copied, kept = [], []
    for lesson in notebooks.lessons():
        if os.path.lexists(folder / lesson.name):
            kept.append(lesson.name)
        else:
            write_atomically(folder / lesson.name, notebooks.to_bytes(fresh_copy(lesson)))
            copied.append(lesson.name)
    if copied:
        print(f"Copied {len(copied)} of the lessons into {folder.resolve()}")
    if kept:
        print(f"Kept your own files in {folder.resolve()}:", *kept, sep="\n  ")
        print("For a fresh copy of one, rename it and run this command again.")
    if old := outdated(read_all(notebooks_in(folder))[0]):
        print(
            f"Version {VERSION} has new editions of {len(old)} of your lessons. To get them, with "
            "your answers carried over, close them and run this in place of `nncourse lab`:"
            f'\n  nncourse update "{folder.resolve()}"'
        )
    return copied


def folder_and_options(arguments: list[str]) -> tuple[Path, list[str]]:
    """The work folder, and JupyterLab's options. Only Jupyter knows which of them take a value."""
    settings = [argument for argument in arguments if argument not in QUESTIONS]
    reader = KVArgParseConfigLoader(
        settings, serverapp.aliases | LabApp.aliases, serverapp.flags | LabApp.flags
    )
    root = reader.load_config().ServerApp.get("root_dir")
    folders = [*reader.extra_args, *([str(root)] if root else [])]
    if len(folders) > 1:
        raise CourseError(f"Give one work folder, not {len(folders)}: {', '.join(folders)}")
    folder = Path(folders[0] if folders else FOLDER).expanduser()
    if folder.suffix == ".ipynb":
        raise CourseError(f"Give the folder to work in, not the notebook {folder}.")
    return folder, [argument for argument in arguments if argument not in reader.extra_args]


def start(arguments: list[str]) -> None:
    folder, options = folder_and_options(arguments)
    first = notebooks.lessons()[0].name
    # After the first time, JupyterLab reopens whatever the learner left open.
    if first in copy_lessons(folder) and not any("default_url" in option for option in options):
        options.append(f"--LabApp.default_url=/lab/tree/{first}")
    # A "python3" kernel in the user's home folder may belong to another environment.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    # A fresh container has only root. The server still keeps to loopback, and asks for its token.
    LabApp.launch_instance([str(folder.resolve()), "--allow-root", *options])
