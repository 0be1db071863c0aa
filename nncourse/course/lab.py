"""`nncourse lab`: the learner's own copy of the lessons, open in JupyterLab."""

import os
from pathlib import Path

from jupyter_server import serverapp
from jupyterlab.labapp import LabApp
from traitlets.config.loader import KVArgParseConfigLoader

from nncourse.course import FOLDER, CourseError, notebooks
from nncourse.course.folder import NOTICE, copy_lessons

QUESTIONS = ["--version", "-V", "--help-all"]  # Jupyter answers these before it reads the rest


def folder_and_options(arguments: list[str]) -> tuple[Path, list[str]]:
    """Return the work folder, and JupyterLab's options.

    Only Jupyter knows which of them take a value.
    """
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
    """Copy any missing lessons, and run JupyterLab in their folder until it is shut down."""
    folder, options = folder_and_options(arguments)
    first = notebooks.lessons()[0].name
    page = first if first in copy_lessons(folder) else None
    if (folder / NOTICE).is_file():  # in the terminal, Jupyter's own messages would bury it
        page = NOTICE
    # Otherwise JupyterLab reopens whatever the learner left open.
    if page and not any("default_url" in option for option in options):
        options.append(f"--LabApp.default_url=/lab/tree/{page}")
    # A "python3" kernel in the user's home folder may belong to another environment.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    # A fresh container has only root. The server still keeps to loopback, and asks for its token.
    LabApp.launch_instance([str(folder.resolve()), "--allow-root", *options])
