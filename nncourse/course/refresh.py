"""For maintainers: `python -m nncourse.course.refresh` stores the learner's edition, run."""

import argparse
import sys
from pathlib import Path

from nncourse.answers.statements import split_cell
from nncourse.course import WIDGET_VIEW, CourseError, notebooks
from nncourse.course.execution import run
from nncourse.course.roles import defines_exercise, exercises_in, is_task
from nncourse.support.files import write_atomically


def refresh(path: Path) -> bool:
    """Run a lesson, store its learner's edition in its place, and return whether it changed."""
    before = path.read_bytes()
    refuse_answers(path)
    notebook = run(path, "learner")
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
    if path.read_bytes() != before:
        raise CourseError(f"{path.name} was edited while it ran, and is left as it is now.")
    after = notebooks.to_bytes(notebook)
    if after != before:
        write_atomically(path, after)
    return after != before


def refuse_answers(path: Path) -> None:
    """Stop if an exercise's cell holds an answer, which the stub would replace."""
    notebook = notebooks.read(path)
    for index, cell in enumerate(notebook.cells):
        if is_task(cell) and not defines_exercise(cell):
            written = [s for s in split_cell(cell.source) if s.binds and s.kind != "stub"]
            if written and exercises_in(cell):
                problem = "the stub would replace this answer. Leave only the `check` in the cell."
                raise notebooks.cell_error(path, notebook, index, problem)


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
