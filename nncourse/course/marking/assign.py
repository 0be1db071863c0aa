"""`nncourse assign`: notebooks as homework, in a folder that holds no answer."""

import re
from pathlib import Path

from nbformat import NotebookNode

from nncourse.answers.saved import answer_in
from nncourse.answers.work import from_cells, lesson_of
from nncourse.checker import EXERCISES, Exercise, frozen
from nncourse.checker.commands import ASSIGNMENT
from nncourse.course import CourseError, notebooks
from nncourse.course.editions import edition, exercises_in
from nncourse.course.folder import fresh_copy
from nncourse.course.marking.exercises_file import load_exercises
from nncourse.course.marking.output import Output
from nncourse.support.paths import NOTEBOOKS

TELLING = 30  # characters of a solution that no cell would hold by chance


def without_module(source: str, module: str) -> str:
    """The teacher's copy loads the exercises file, and students do not get that."""
    name = re.escape(module)
    loads = rf"^(import {name}|from {name} import .*[^(\n]|%run .*\b{name}(\.py)?) *(#.*)?$\n?"
    source = re.sub(loads, "", source, flags=re.MULTILINE)
    if re.search(rf"^\s*(from|import) {name}\b|(?<![\w.]){name}\.(?!py\b)\w", source, re.MULTILINE):
        raise CourseError(f"it uses {module}.py, which students do not get. Tag it `worked`.")
    return source


def homework(path: Path, exercises_file: Path | None) -> tuple[NotebookNode, list[str]]:
    """Its homework edition, and the exercises that it sets."""
    original = fresh_copy(path) if path.resolve().parent == NOTEBOOKS else notebooks.read(path)
    for index, cell in enumerate(original.cells):
        if is_task(cell) and not exercises_in(cell):
            problem = "its exercise is unknown. Define it in a file, and add --exercises FILE.py"
            raise notebooks.cell_error(path, original, index, problem)
    notebook = edition(original, "homework")
    names = [name for cell in filter(is_task, notebook.cells) for name in exercises_in(cell)]
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        try:
            if exercises_file:
                cell.source = without_module(cell.source, exercises_file.stem)
        except CourseError as problem:
            raise CourseError(f'{path.name}, in "{first_line(cell)}": {problem}') from None
        for name in filter(lambda name: frozen.is_withheld(EXERCISES[name]), names):
            call = rf"^check\({name}\b.*"
            cell.source = re.sub(call, "# Marked after you hand it in.", cell.source, flags=re.M)
    return notebook, names


def is_task(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and "exercise" in notebooks.tags(cell)


def first_line(cell: NotebookNode) -> str:
    return cell.source.strip().partition("\n")[0][:60]


def gives_away(cell: NotebookNode, exercise: Exercise, lesson: str) -> bool:
    code = [cell.source] if cell.cell_type == "code" else []
    if answer_in(from_cells(Path(), code, lesson=lesson), exercise):
        return True
    body = "".join(exercise.solution.split('"""')[-1].split())
    return not exercise.stock and len(body) >= TELLING and body in "".join(cell.source.split())


def assign(paths: list[Path], out: Path, exercises_file: Path | None = None) -> None:
    """Write the homework edition of these notebooks into the folder `out`."""
    load_exercises(exercises_file)
    for path in filter(None, [*paths, exercises_file]):
        if path.resolve().is_relative_to(out.resolve()):
            raise CourseError(
                f"Students get all that is in {out}, and that holds your {path.name}."
            )
    made = {path: homework(path, exercises_file) for path in paths}
    files = {path.name: notebooks.to_bytes(notebook) for path, (notebook, _) in made.items()}
    if len(files) < len(made):
        raise CourseError("Two of these notebooks have the same name. Rename one.")
    exercises = list(
        {name: EXERCISES[name] for _, names in made.values() for name in names}.values()
    )
    for path, (notebook, _) in made.items():
        for cell in notebook.cells:
            if told := [e.name for e in exercises if gives_away(cell, e, lesson_of(path))]:
                raise CourseError(
                    f'{path.name}, in "{first_line(cell)}": this cell answers {told[0]}. Tag it '
                    "`worked`, and the homework will leave it out."
                )
    try:
        files[ASSIGNMENT] = frozen.to_bytes(list(files), exercises)
    except ValueError as error:
        raise CourseError(str(error)) from None

    output = Output(out)
    present = [path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()]
    risky = [name for name in present if name in files or name.endswith((".ipynb", ".py"))]
    if others := sorted(filter(output.is_edited, risky)):
        raise CourseError(
            f"{out / others[0]} is not as `assign` wrote it, and it may hold work or answers. "
            "Move it away, or give an empty folder as --out."
        )
    for name, content in files.items():
        output.write(name, content)
    output.remove_stale()
    print(f"Give students the whole of {out}. It sets: {', '.join(e.name for e in exercises)}")
    for exercise in exercises:
        if not (exercise.stock or frozen.is_withheld(exercise)) and same_cases(exercise):
            print(f"The cases of {exercise.name} ignore `rng`, so marking will have no new ones.")


def same_cases(exercise: Exercise) -> bool:
    first, second = (tuple(exercise.draw(seed).stages.values()) for seed in (0, 1))
    return frozen.fingerprint(first) == frozen.fingerprint(second)
