"""The cells that this kernel has run, read as they will be once they are saved."""

from pathlib import Path

from nncourse.answers.reading import from_cells
from nncourse.answers.released import is_stock
from nncourse.answers.saved import latest_first, written_in
from nncourse.answers.work import Work
from nncourse.checker import EXERCISES
from nncourse.checker.showing import notebook


def typed_work() -> Work:
    """Return the cells that this kernel has run.

    Its last cell is the one that is running. Outside a notebook it is empty.
    """
    shell = notebook()
    cells = shell.history_manager.input_hist_raw if shell else []
    return from_cells(Path("this notebook"), cells)


def defined_without_a_check(names: list[str]) -> list[str]:
    """Return the exercises whose latest function in this kernel was never given to `check`."""
    work, found = typed_work(), []
    for name in names:
        answers = latest_first(written_in(work, EXERCISES[name]))
        if not answers or answers[0].checked_at is not None:
            continue
        if answers[0].definition.kind == "definition" and not is_stock(answers[0].definition.code):
            found.append(name)
    return found
