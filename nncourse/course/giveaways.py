"""What students may see: the one rule for homework and handouts.

The cells of a released lesson go out, and an exercise's cell becomes its stub. Every other cell is
the teacher's. One of those gives an answer away if its code, which may be in a comment or Markdown,

- defines or checks an exercise that is set,
- passes one, under any name, or
- defines something that an answer uses, wherever that answer is.

So does a cell that calls itself an answer, by a tag or a label, and one that lists an answer's
source. Such a cell stops the build until it is tagged: `worked` keeps it back, and `shown` lets it
go out. `handouts/printed.py` applies the rule to what cells print.
"""

import ast
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from nncourse.answers.released import is_released
from nncourse.answers.statements import Statement, nodes_in, parse, split_cell
from nncourse.answers.work import Work
from nncourse.checker import Exercise
from nncourse.course import CourseError, notebooks, quoted_code
from nncourse.course.notebooks import tags
from nncourse.course.passing import exercises_passed, makes_function, rests_on
from nncourse.course.roles import (
    Exercises,
    defines_exercise,
    exercises_in,
    is_task,
    links_in,
)

ADVICE = (
    "Tag such a cell `worked` to keep it from students, or `shown` to let them see it. "
    "If they are to write their answer in it, tag it `exercise`."
)
TELLING = 30  # characters of a solution's body that no cell would hold by chance
# Tags by which teachers and other tools keep a cell back, such as `solution` and `remove-cell`.
SECRET_TAG = re.compile(r"solution|answer|rubric|teacher|instructor|private|hide|hidden|remove")
# A line that starts like "**Model answer.**", "Answer: it is" or nbgrader's "### BEGIN SOLUTION".
SECRET_LABEL = re.compile(
    r"""^[ #>*_=]*(
        ((model|sample|worked)[ ](answer|solution)s? | solutions? | mark(ing)?[ ](scheme|guide)
            | rubric | begin[ ]solution) (?=[ *_=]*([:.]|$))
        | answers? (?=[*_]*[:.][ *_]*[^\s*_.])
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def set_in(notebook: NotebookNode, exercises: Exercises) -> list[str]:
    """Return the exercises that a notebook's cells set, in order."""
    tasks = filter(is_task, notebook.cells)
    return [name for cell in tasks for name in exercises_in(cell, exercises)]


def refuse_giveaways(made: dict[Path, NotebookNode], exercises: Exercises) -> None:
    """Raise an error that names every cell of these notebooks that would give an answer away."""
    secret = secrets(made.values(), exercises)
    problems, advice = [], []
    for path, notebook in made.items():
        for index, cell in enumerate(notebook.cells):
            if problem := contradiction(cell, exercises):
                problems.append(notebooks.cell_error(path, notebook, index, problem))
        for index, reason in giveaways(notebook.cells, secret, path.parent).items():
            problems.append(notebooks.cell_error(path, notebook, index, f"it {reason}."))
            advice = [ADVICE]
    if problems:
        raise CourseError("\n".join([*map(str, problems), *advice]))


def secrets(made: Collection[NotebookNode], exercises: Exercises) -> list[Exercise]:
    """Return the exercises that these notebooks set, and all the teacher's own."""
    names = {name for notebook in made for name in set_in(notebook, exercises)}
    return [exercise for name, exercise in exercises.items() if name in names or not exercise.stock]


def module_gives_away(source: str, secret: list[Exercise], folder: Path) -> str | None:
    """Say how a Python file that would go out to students gives an answer away, if it does."""
    cell = new_code_cell(source)
    if defines_exercise(cell):
        return "defines exercises, with their solutions. Name it with --exercises"
    return giveaways([cell], secret, folder).get(0)


def contradiction(cell: NotebookNode, exercises: Exercises) -> str | None:
    """Say why a cell could be meant in two ways, if it could."""
    if "shown" in tags(cell) and (others := sorted({"worked", "exercise"} & set(tags(cell)))):
        return f"it is tagged both `shown` and `{others[0]}`. Keep one of them."
    if not is_task(cell) or not (names := exercises_in(cell, exercises)):
        return None
    statements = split_cell(cell.source)
    functions = [s.binds[0] for s in statements if s.kind in ("definition", "stub") and s.binds]
    answers = {*names, *(variable for s in statements for _, variable in s.checks)}
    unnamed = not all(map(str.isidentifier, answers))  # as in check(area(2), "by_hand")
    if functions and not unnamed and not any(answers & set(s.binds) for s in statements):
        return (
            f"it would become the stub of {names[0]}, but it defines {functions[-1]}. End it with "
            f'check({functions[-1]}) for a new exercise, or check({functions[-1]}, "{names[0]}").'
        )
    return None


def goes_out_unjudged(cell: NotebookNode) -> bool:
    """Return whether a cell is the course's own, or the teacher has let it go out."""
    return "shown" in tags(cell) or is_released(cell)


def is_kept_back(cell: NotebookNode) -> bool:
    """Return whether students get a stub, or nothing, in a cell's place."""
    return is_task(cell) or "worked" in tags(cell) or defines_exercise(cell)


def giveaways(cells: list[NotebookNode], secret: list[Exercise], folder: Path) -> dict[int, str]:
    """Return what each cell that would give an answer away does, by the cell's index."""
    reasons: dict[int, str] = {}
    answers = list(teachers_answers(cells, secret, folder))
    for statement, _, reason in answers:
        reasons.setdefault(statement.cell, reason)
    for statement, work, _ in answers:
        for helper in rests_on(statement, work):
            if is_teachers_work(helper, folder):
                names = ", ".join(helper.binds or helper.changes)
                reason = f"defines {names}, which the answer in cell {statement.cell + 1} uses"
                reasons.setdefault(helper.cell, reason)
    found = {}
    for index, cell in enumerate(cells):
        if goes_out_unjudged(cell) or is_kept_back(cell):
            continue
        if how := reasons.get(index) or at_a_glance(cell, secret):
            found[index] = how
    return found


def at_a_glance(cell: NotebookNode, secret: list[Exercise]) -> str | None:
    """Say how a cell gives an answer away, if that can be told without running any of it."""
    listed = list(sources_shown_by(cell.source))
    for exercise in secret:
        if quotes_solution(cell.source, exercise):
            return f"holds the solution of {exercise.name}"
        if exercise.name in listed:
            return f"shows the source of {exercise.name}"
    for tag in filter(SECRET_TAG.search, tags(cell)):
        return f"is tagged `{tag}`, which does not keep it back"
    if label := SECRET_LABEL.search(prose_in(cell)):
        return f'has a line that starts "{label[1]}"'
    return None


def prose_in(cell: NotebookNode) -> str:
    """Return the comments of a code cell, or any other cell's text without its HTML."""
    if cell.cell_type == "code":
        return "\n".join(quoted_code.COMMENT.findall(cell.source))
    return re.sub(r"</?\w+[^<>]*>", "", cell.source.replace("</summary>", "\n"))


def sources_shown_by(code: str) -> Iterator[str]:
    """Yield the names of the functions that code lists, with `plots.source`, `getsource` or ??."""
    yield from re.findall(r"(\w+)\?\?\s*$", code, re.MULTILINE)
    for node in nodes_in(code):
        if isinstance(node, ast.Call) and re.search(r"\b(get)?source$", ast.unparse(node.func)):
            yield from (ast.unparse(argument).rpartition(".")[2] for argument in node.args)


def teachers_answers(
    cells: list[NotebookNode], secret: list[Exercise], folder: Path
) -> Iterator[tuple[Statement, Work, str]]:
    """Yield each statement that answers an exercise, the code around it, and what it does."""
    sources = [cell.source if cell.cell_type == "code" else "" for cell in cells]
    running = [s for index, source in enumerate(sources) for s in split_cell(source, index)]
    notebook = Work(folder, running)
    for index, cell in enumerate(cells):
        if goes_out_unjudged(cell):
            continue
        own = [statement for statement in running if statement.cell == index]
        quoted = [s for code in quoted_in(cell, folder) for s in split_cell(code, index)]
        # Quoted code is read as if it ran at the end of its cell. Running code does not see it.
        as_if = Work(folder, sorted(running + quoted, key=lambda s: s.cell))
        for statements, work in [(own, notebook), (quoted, as_if)]:
            for statement in statements:
                if is_task(cell) or defines_exercise(cell):
                    reason = "answers it" if is_answer_in_its_cell(statement, secret) else None
                else:
                    reason = what_it_answers(statement, work, secret, statements is quoted)
                if reason:
                    yield statement, work, reason


def is_answer_in_its_cell(statement: Statement, secret: list[Exercise]) -> bool:
    """Return whether a statement in an exercise's cell is part of the answer.

    An exercise's cell may also hold lines that only try the answer out.
    """
    named = any(exercise.name in statement.binds for exercise in secret)
    return named or statement.kind == "definition" or bool(statement.checks)


def what_it_answers(
    statement: Statement, work: Work, secret: list[Exercise], quoted: bool
) -> str | None:
    """Say which exercise a statement answers and how, if it answers one.

    `quoted` is true of code that stands in a comment, a string or Markdown.
    """
    if statement.kind in ("import", "borrowed", "stub"):
        return None
    for exercise in secret:
        written_out = exercise.by_hand or statement.kind == "broken" or makes_function(statement)
        if written_out and exercise.name in statement.binds:
            return f"defines {exercise.name}"
    for name, variable in statement.checks:
        # Prose may tell students to run check(cost), so there only check(0.89, "name") counts.
        tells = not variable.isidentifier() and any(exercise.name == name for exercise in secret)
        if tells or not quoted:
            return f"checks {name}"
    for name in exercises_passed(statement, work, secret):
        return f"has an answer that passes {name}, under another name"
    return None


def quoted_in(cell: NotebookNode, folder: Path) -> Iterator[str]:
    """Yield the code that a cell shows and does not run, and any Python file that it links to."""
    if cell.cell_type == "code":
        yield from quoted_code.in_code(cell.source)
        return
    yield from quoted_code.in_text(cell.source)
    for name in links_in(cell):
        if name.endswith(".py") and (folder / name).is_file():
            yield (folder / name).read_text("utf-8-sig", "replace")


def is_teachers_work(statement: Statement, folder: Path) -> bool:
    """Return whether a statement is the teacher's, and not a library's or the course's.

    A module beside the notebook is the teacher's.
    """
    match parse(statement.text):
        case ast.Module(
            body=[ast.ImportFrom(module=str(name)) | ast.Import(names=[ast.alias(name=name)])]
        ):
            return (folder / f"{name.replace('.', '/')}.py").is_file()
    return statement.kind != "borrowed"


def quotes_solution(text: str, exercise: Exercise) -> bool:
    """Return whether a text holds the body of the worked solution.

    The body of a solution without its `def` is no statement, so it is looked for as text.
    """
    body = squeezed(exercise.solution.split('"""')[-1])
    return len(body) >= TELLING and body in squeezed(text)


def squeezed(text: str) -> str:
    """Return a text without spaces or the marks of comments."""
    return re.sub(r"[\s#]", "", text)
