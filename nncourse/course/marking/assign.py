"""`nncourse assign`: notebooks as homework, in a folder that holds no answer."""

import re
import textwrap
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from nncourse.checker import EXERCISES, Exercise, frozen
from nncourse.checker.commands import ASSIGNMENT
from nncourse.course import CourseError, notebooks
from nncourse.course.editions import Editor
from nncourse.course.folder import VERSION, fresh_copy
from nncourse.course.giveaways import module_gives_away, refuse_giveaways, secrets, set_in
from nncourse.course.handouts.building import refuse_keys
from nncourse.course.marking.enclosures import enclosures
from nncourse.course.marking.exercises_file import load_exercises
from nncourse.course.marking.output import Output
from nncourse.course.marking.questions import set_questions
from nncourse.course.roles import exercises_in, is_task
from nncourse.support.paths import NOTEBOOKS

NOTEBOOK_LINK = re.compile(r"\[([^][]*)\]\((?:\./)?([^():#]+\.ipynb)(?:#[^()]*)?\)")
# Other tools keep anything in metadata, such as a cell's earlier source. Only these keys travel.
METADATA = {
    *("kernelspec", "language_info", "nncourse", "tags", "version", "lesson", "exercise"),
    *("editable", "deletable", "jupyter", "slideshow", "nbgrader", "raw_mimetype"),
}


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


def homework(path: Path, original: NotebookNode, exercises_file: Path | None) -> NotebookNode:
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
            cell.source = NOTEBOOK_LINK.sub(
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


def assign(
    paths: list[Path],
    out: Path,
    exercises_file: Path | None = None,
    points: dict[str, float] | None = None,
) -> None:
    """Write the homework edition of these notebooks into the folder `out`."""
    load_exercises(exercises_file)
    for path in filter(None, [*paths, exercises_file]):
        if path.resolve().is_relative_to(out.resolve()):
            raise CourseError(
                f"Students get all that is in {out}, and that holds your {path.name}."
            )
    refuse_keys(out)
    originals = {path: teachers_copy(path) for path in paths}
    refuse_giveaways(originals, EXERCISES)
    made, names = {}, []
    for path, original in originals.items():
        made[path] = homework(path, original, exercises_file)
        unlink(made[path], [other.name for other in paths])
        names += set_in(original, EXERCISES)
    questions = set_questions(list(made.values()), list(dict.fromkeys(names)), points or {})
    files = {path.name: notebooks.to_bytes(notebook) for path, notebook in made.items()}
    if len(files) < len(made):
        raise CourseError("Two of these notebooks have the same name. Rename one.")
    exercises = [EXERCISES[name] for name in dict.fromkeys(names)]
    extras = enclosed(made, exercises_file)
    try:
        assignment = frozen.to_bytes(list(files), exercises, points, questions, VERSION)
        files = extras | files | {ASSIGNMENT: assignment}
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
    for path, original in originals.items():
        for line in Editor("homework", EXERCISES).report(original):
            print(f"{path.name}, {line}.")
    print(f"Give students the whole of {out}. It sets: {', '.join(e.name for e in exercises)}")
    if exercises_file:
        print(f"{exercises_file.name} stays with you, and any line that imports it is taken out.")
    for name, question in questions.items():
        print(f"{name} asks: {textwrap.shorten(question, 80, placeholder='...')}")
    if extras:
        print(f"It also holds what the notebooks use: {', '.join(sorted(extras))}")
    for exercise in exercises:
        if not (exercise.stock or frozen.is_withheld(exercise)) and same_cases(exercise):
            print(f"The cases of {exercise.name} ignore `rng`, so marking will have no new ones.")


def same_cases(exercise: Exercise) -> bool:
    first, second = (tuple(exercise.draw(seed).stages.values()) for seed in (0, 1))
    return frozen.fingerprint(first) == frozen.fingerprint(second)
