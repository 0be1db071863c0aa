"""The cells that this kernel has run, read as they will be once they are saved."""

from functools import lru_cache
from pathlib import Path

from nncourse.answers.statements import Statement, split_cell
from nncourse.answers.work import Work
from nncourse.checker.showing import notebook


def typed_work() -> Work:
    """Return the cells that this kernel has run.

    Its last cell is the one that is running. Outside a notebook it is empty.
    """
    shell = notebook()
    cells = shell.history_manager.input_hist_raw if shell else []
    statements = [s for number, source in enumerate(cells) for s in statements_in(source, number)]
    return Work(Path("this notebook"), statements)


@lru_cache(maxsize=10_000)
def statements_in(source: str, cell: int) -> list[Statement]:
    return split_cell(source, cell)
