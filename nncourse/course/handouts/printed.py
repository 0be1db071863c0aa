"""A handout shows what its cells print, so the rule of `giveaways.py` judges that too."""

import re
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from nncourse.checker import Exercise
from nncourse.checker.grading import grade
from nncourse.course import CourseError, notebooks, quoted_code
from nncourse.course.giveaways import ADVICE, giveaways, goes_out_unjudged, quotes_solution, secrets
from nncourse.course.roles import Exercises

# With fewer than three significant digits, or among many others, a number may be right by chance.
TELLING_NUMBER = re.compile(r"-?(?<![\w.])(?=[0.]*[1-9](?:\.?\d){2})\d+(?:\.\d+)?")
MOST_NUMBERS = 10


def refuse_printed_answers(
    made: dict[Path, NotebookNode], printed: Mapping[Path, Mapping[int, str]], exercises: Exercises
) -> None:
    """Raise an error that names every cell of the teacher's that has printed an answer.

    `printed` has the text that each cell's run has put on the page, by the cell's index.
    """
    secret, problems = secrets(made.values(), exercises), []
    for path, notebook in made.items():
        for index, text in printed[path].items():
            if goes_out_unjudged(notebook.cells[index]):
                continue
            if reason := answer_in_output(text, secret, path.parent):
                problems.append(notebooks.cell_error(path, notebook, index, f"it prints {reason}."))
    if problems:
        raise CourseError("\n".join([*map(str, problems), ADVICE]))


def answer_in_output(text: str, secret: list[Exercise], folder: Path) -> str | None:
    """Say which answer a cell's output holds, if any: a function, or a number asked for by hand."""
    if len(numbers := TELLING_NUMBER.findall(text)) > MOST_NUMBERS:
        numbers = []
    for exercise in secret:
        if quotes_solution(text, exercise):
            return f"the solution of {exercise.name}"
        for number in numbers:
            if exercise.by_hand and grade(exercise, float(number), locate=False):
                return f"{number}, which is the answer to {exercise.name}"
    functions = [code for code in quoted_code.in_text(text) if re.search(r"\b(def|lambda) ", code)]
    reasons = giveaways([new_markdown_cell("\n".join(functions))], secret, folder)
    return f"code that {reasons[0]}" if reasons else None
