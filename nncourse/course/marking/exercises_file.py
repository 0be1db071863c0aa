"""The Python file in which a teacher defines their own exercises."""

import runpy
import sys
import traceback
from pathlib import Path

from nncourse.course import CourseError
from nncourse.exercises import EXERCISES


def load_exercises(path: Path | None) -> list[str]:
    """Run the file, if there is one, and return the names of the exercises that it defines."""
    if path is None:
        return []
    if not path.is_file():
        raise CourseError(f"There is no file {path}. --exercises takes a Python file.")
    before, filename = dict(EXERCISES), str(path.resolve())
    sys.path.insert(0, folder := str(path.resolve().parent))  # as when Python runs a file
    try:
        runpy.run_path(filename)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == filename]
        raise CourseError(
            f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}"
        ) from error
    finally:
        sys.path.remove(folder)
    if not (names := [name for name in EXERCISES if EXERCISES[name] is not before.get(name)]):
        raise CourseError(f"{path} defines no exercise. Put @exercise(...) above each solution.")
    return names
