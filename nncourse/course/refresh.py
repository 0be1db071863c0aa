"""For maintainers: `python -m nncourse.course.refresh` runs the lessons and stores the outputs."""

import argparse
import sys
from pathlib import Path

from nncourse.course import WIDGET_VIEW, CourseError, notebooks
from nncourse.course.running import run
from nncourse.support.files import write_atomically


def refresh(path: Path) -> bool:
    """Whether the file changed."""
    before = path.read_bytes()
    notebook = run(path)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
    if path.read_bytes() != before:
        raise CourseError(f"{path.name} was edited while it ran, and is left as it is now.")
    after = notebooks.to_bytes(notebook)
    if after != before:
        write_atomically(path, after)
    return after != before


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m nncourse.course.refresh", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="NOTEBOOK", help="default: all")
    try:
        for path in parser.parse_args().paths or notebooks.lessons():
            print(f"{path.name}: {'updated' if refresh(path) else 'unchanged'}", flush=True)
    except (CourseError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
