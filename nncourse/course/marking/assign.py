"""`nncourse assign`: notebooks as homework, in a folder that holds no answer."""

import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from nncourse.checker import EXERCISES, Exercise, frozen
from nncourse.checker.commands import ASSIGNMENT, is_homework
from nncourse.course import CourseError, notebooks
from nncourse.course.editions import Editor
from nncourse.course.folder import VERSION, fresh_copy
from nncourse.course.giveaways import module_gives_away, refuse_giveaways, secrets, set_in
from nncourse.course.handouts.folders import refuse_keys
from nncourse.course.marking import questions
from nncourse.course.marking.enclosures import enclosures
from nncourse.course.marking.exercises_file import load_exercises
from nncourse.course.marking.homework import Homework, assignment_in
from nncourse.course.marking.output import Output
from nncourse.course.roles import exercises_in, is_task
from nncourse.support.paths import NOTEBOOKS

# Other tools keep anything in metadata, such as a cell's earlier source. Only these keys travel.
METADATA = {
    *("kernelspec", "language_info", "nncourse", "tags", "version", "lesson", "exercise"),
    *("editable", "deletable", "jupyter", "slideshow", "nbgrader", "raw_mimetype"),
}
NOTHING_SET = frozen.Assignment([], [], {}, {}, {}, VERSION)


def drop_import(path: Path, cell: NotebookNode, module: str) -> None:
    """Take the import of the exercises file out of a cell, since students do not get that file."""
    name = re.escape(module)
    loads = rf"^(import {name}|from {name} import .*[^(\n]|%run .*\b{name}(\.py)?) *(#.*)?$\n?"
    source = re.sub(loads, "", cell.source, flags=re.MULTILINE)
    if re.search(rf"^\s*(from|import) {name}\b|(?<![\w.]){name}\.(?!py\b)\w", source, re.MULTILINE):
        raise spoilt(
            path, cell, f"it uses {module}.py, which students do not get. Tag it `worked`."
        )
    cell.source = source


def spoilt(path: Path, cell: NotebookNode, problem: str) -> CourseError:
    """Return the error for a problem in a cell.

    An edition has lost some cells, so this one is named by its words and not its number.
    """
    return CourseError(f'{path.name}, in "{notebooks.first_line(cell)}": {problem}')


def strip(node: NotebookNode) -> None:
    """Remove from a notebook or a cell all that its teacher cannot see in it."""
    for metadata in (node.metadata, node.metadata.get("nncourse", {})):
        for key in metadata.keys() - METADATA:
            del metadata[key]
    for name in list(node.get("attachments", {})):
        if f"attachment:{name}" not in unquote(node.source):
            del node.attachments[name]


def teachers_copy(path: Path) -> NotebookNode:
    """Return the notebook to be set.

    Every exercise in it must be known, so that it can be marked.
    """
    original = fresh_copy(path) if path.resolve().parent == NOTEBOOKS else notebooks.read(path)
    for index, cell in enumerate(original.cells):
        if is_task(cell) and not exercises_in(cell):
            problem = "its exercise is unknown. Define it in a file, and add --exercises FILE.py"
            raise notebooks.cell_error(path, original, index, problem)
    return original


def students_copy(path: Path, original: NotebookNode, exercises_file: Path | None) -> NotebookNode:
    """Return the notebook that students get."""
    notebook = Editor("homework", EXERCISES).edit_all(original)
    names = set_in(notebook, EXERCISES)
    strip(notebook)
    for cell in notebook.cells:
        strip(cell)
        if cell.cell_type != "code":
            continue
        if exercises_file:
            drop_import(path, cell, exercises_file.stem)
        for name in filter(lambda name: frozen.is_withheld(EXERCISES[name]), names):
            call = rf"^check\({name}\b.*"
            cell.source = re.sub(call, "# Marked after you hand it in.", cell.source, flags=re.M)
    return notebook


def unlink(notebook: NotebookNode, names: list[str]) -> None:
    """Turn links to notebooks other than these into plain text, since they would lead nowhere."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = questions.NOTEBOOK_LINK.sub(
                lambda m: m[0] if unquote(m[2]) in names else m[1], cell.source
            )


def enclosed(made: dict[Path, NotebookNode], exercises_file: Path | None) -> dict[str, bytes]:
    """Return the files that go out with these notebooks, by name."""
    secret = secrets(made.values(), EXERCISES)
    files: dict[str, bytes] = {}
    for path, notebook in made.items():
        for name, file in enclosures(notebook, path.parent).items():
            if exercises_file and file.samefile(exercises_file):
                raise CourseError(f"{path.name} needs {name}, which students do not get.")
            if files.setdefault(name, content := file.read_bytes()) != content:
                raise CourseError(f"These notebooks need two different files called {name}.")
            if name.endswith(".py"):
                source = content.decode("utf-8-sig", "replace")
                if reason := module_gives_away(source, secret, path.parent):
                    raise CourseError(f"{path.name} needs {name}, but {name} {reason}.")
    return files


def points_for(
    tasks: list[str], given: Mapping[str, float], earlier: Mapping[str, float]
) -> dict[str, float]:
    """Return what each task is worth: what is given now, or else what it was before, or else 1."""
    if unknown := [name for name in given if name not in tasks]:
        raise CourseError(
            f"--points names {unknown[0]}, which this homework does not set. "
            f"It sets: {', '.join(tasks)}"
        )
    return {name: given.get(name, earlier.get(name, 1)) for name in tasks}


def write(out: Path, files: dict[str, bytes]) -> None:
    """Put the files in the place of what `assign` wrote before, unless somebody's work is there."""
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


def assign(
    paths: list[Path],
    out: Path,
    exercises_file: Path | None = None,
    points: dict[str, float] | None = None,
) -> None:
    """Write the homework edition of these notebooks into the folder `out`.

    If it holds homework already, each task keeps its name, and its points unless they are given.
    """
    load_exercises(exercises_file)
    for path in filter(None, [*paths, exercises_file]):
        if path.resolve().is_relative_to(out.resolve()):
            raise CourseError(
                f"Students get all that is in {out}, and that holds your {path.name}."
            )
    refuse_keys(out)
    originals = {path: teachers_copy(path) for path in paths}
    file_names = list({path.name: path for path in paths})
    if len(file_names) < len(originals):
        raise CourseError("Two of these notebooks have the same name. Rename one.")
    refuse_giveaways(originals, EXERCISES)
    made = {path: students_copy(path, originals[path], exercises_file) for path in originals}
    for notebook in made.values():
        unlink(notebook, file_names)

    earlier = Homework(out, assignment_in(out) if is_homework(out) else NOTHING_SET)
    exercises = {n: EXERCISES[n] for each in originals.values() for n in set_in(each, EXERCISES)}
    asking = questions.questions_in(made.values())
    asked = questions.named(asking, earlier.assignment.questions, earlier.cells)
    points = points_for([*exercises, *asked], points or {}, earlier.assignment.points)
    for notebook in made.values():
        questions.add_cells(notebook, asked, points)
    texts = {name: cell.source for name, cell in asked.items()}
    extras = enclosed(made, exercises_file)
    try:
        assignment = frozen.to_bytes(file_names, list(exercises.values()), points, texts, VERSION)
    except ValueError as error:
        raise CourseError(str(error)) from None
    files = {path.name: notebooks.to_bytes(notebook) for path, notebook in made.items()}
    write(out, extras | files | {ASSIGNMENT: assignment})

    for path, original in originals.items():
        for line in Editor("homework", EXERCISES).report(original):
            print(f"{path.name}, {line}.")
    for name, question in texts.items():
        print(f"{name} asks: {textwrap.shorten(question, 80, placeholder='...')}")
    if exercises_file:
        print(f"{exercises_file.name} stays with you, and any line that imports it is taken out.")
    for exercise in exercises.values():
        if not (exercise.stock or frozen.is_withheld(exercise)) and same_cases(exercise):
            print(f"The cases of {exercise.name} ignore `rng`, so marking will have no new ones.")
    listed = " ".join(f"{name}={worth:g}" for name, worth in points.items())
    print(f"It sets {questions.worth(sum(points.values()))}: {listed or 'there is no exercise'}")
    if extras:
        print(f"It also holds what the notebooks use: {', '.join(sorted(extras))}")
    print(f"Give students the whole of {out}.")


def same_cases(exercise: Exercise) -> bool:
    """Return whether an exercise has the same cases whatever the seed."""
    first, second = (tuple(exercise.draw(seed).stages.values()) for seed in (0, 1))
    return frozen.fingerprint(first) == frozen.fingerprint(second)
