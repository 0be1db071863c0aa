"""`nncourse update`: the new lessons, with the learner's answers in them."""

import os
import re
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from nncourse.answers.attempts import SavedAttempts
from nncourse.answers.backups import keep_copy
from nncourse.answers.merging import Names, defined_names, meanings, merge, reserved
from nncourse.answers.reading import lesson_of, notebooks_in, read, read_all
from nncourse.answers.released import is_stock
from nncourse.answers.saved import Answer, answer_in, joined
from nncourse.answers.statements import Statement, split_cell
from nncourse.answers.work import Work
from nncourse.checker.commands import is_homework
from nncourse.course import CourseError, notebooks
from nncourse.course.editions import notes
from nncourse.course.folder import (
    NOTICE,
    VERSION,
    fresh_copy,
    is_old,
    lessons_among,
    version_parts,
)
from nncourse.course.progress import require_notebooks
from nncourse.exercises import EXERCISES
from nncourse.support.files import write_atomically

MOSTLY_LESSON = 0.75  # a renamed copy with a smaller share of the lesson's cells is a project
EARLIER = "# Your other {}, which does not pass. The one in the next cell does."

Answers = dict[str, list[Answer]]  # each exercise's answer, and then any attempt that it outranks


def update(folder: Path) -> None:
    """Bring a folder's lessons up to date.

    Each file is backed up and then replaced whole, so this can be stopped and run again.
    """
    require_notebooks(folder)
    if is_homework(folder):
        raise CourseError(f"{folder.resolve()} is homework, and stays as your teacher set it.")
    works, problems = read_all(notebooks_in(folder))
    for problem in problems:
        print(f"Left as it is: {problem}")
    present = lessons_among(works)
    if any(map(is_old, present.values())):
        lessons = {name: work for name, work in present.items() if not is_project(work)}
        renew(folder, works, lessons)
    else:
        print(f"Nothing in {folder.resolve()} is older than version {VERSION}.")
    (folder / NOTICE).unlink(missing_ok=True)


def renew(folder: Path, works: list[Work], present: dict[str, Work]) -> None:
    """Replace the old lessons among `present`, and add those that the folder lacks."""
    # Oldest first, so that the file that was saved last still is.
    old = sorted(filter(is_old, present.values()), key=lambda work: work.saved_at)
    # After an interruption, an answer that is to change lessons may be in a backup alone.
    backups = read_all({path for work in old for path in notebooks_in(backup_folder(work))})[0]
    for backup in backups:
        backup.saved_at = 0  # so that it comes after the notebooks themselves
    answers = answers_in(SavedAttempts([*works, *backups], folder), present)
    lessons = {lesson_of(path): path for path in notebooks.lessons()}
    placed = []
    for name, lesson in lessons.items():
        if name not in present and not os.path.lexists(folder / lesson.name):
            notebook, carried = with_answers(lesson, answers)
            write_atomically(folder / lesson.name, notebooks.to_bytes(notebook))
            announce("Added", lesson, carried, answers)
            placed += carried
    for work in old:
        notebook, carried = with_answers(lessons[work.lesson], answers)
        back_up_and_write(work, notebook)
        announce("Updated", work.path, carried, answers)
        placed += carried
        if cells := left_behind(work, notebook):
            print(f"  What you added or changed in these cells is only in the backup: {cells}")
    announce_the_rest(works, old, {name: answers[name] for name in answers if name not in placed})


def announce_the_rest(works: list[Work], old: list[Work], unplaced: Answers) -> None:
    """Say which copies were left alone, which answers found no cell, and where the backups are."""
    lessons = {lesson_of(path) for path in notebooks.lessons()}
    for work in works:
        if work.lesson in lessons and is_old(work) and work not in old:
            print(f"Left as it is, since it is a copy of your own: {work.path.name}")
    unchanged = {work.path for work in works} - {work.path for work in old}
    chosen = [answer for answer, *_ in unplaced.values()]
    if behind := [f"{a.name} ({a.where})" for a in chosen if a.work.path not in unchanged]:
        print("Not carried over, and only in the backup:", ", ".join(behind))
    if kept := sorted({str(backup_folder(work).resolve()) for work in old}):
        print(f"Your old notebooks, with all your notes, are whole in {' and '.join(kept)}")


def learners_cells(work: Work) -> dict[int, str]:
    """Return the cells that are not as any release of the lessons has them."""
    cells = dict(enumerate(work.code)) | work.prose
    return {i: text for i, text in cells.items() if text.strip() and not is_stock(text)}


def is_project(work: Work) -> bool:
    """Return whether a notebook only began as a lesson.

    Then it stays, and the new lesson goes beside it.
    """
    if work.path.name in [lesson.name for lesson in notebooks.lessons()] or not is_old(work):
        return False
    added = learners_cells(work).keys() - work.exercise_cells.keys()
    return len(added) > (1 - MOSTLY_LESSON) * len(work.code)


def left_behind(work: Work, notebook: NotebookNode) -> str:
    """Return the numbers of the cells with a line of the learner's that the new lesson lacks."""

    def lines(*texts: str) -> set[str]:
        return {line.strip() for text in texts for line in text.splitlines()} - {""}

    kept, numbers = lines(*(cell.source for cell in notebook.cells)), []
    for i, text in learners_cells(work).items():
        stock = [] if i in work.prose else [s.code for s in split_cell(text) if is_stock(s.code)]
        if lines(text) - lines(*stock) - kept:
            numbers.append(str(i + 1))
    return ", ".join(numbers)


def answers_in(saved: SavedAttempts, present: dict[str, Work]) -> Answers:
    """Return each exercise's attempt that passes, or else the one that its lesson has."""
    found: Answers = {}
    for name, exercise in EXERCISES.items():
        if (attempt := saved.get(name)) is None or attempt.saved is None:
            continue
        home = present.get(exercise.lesson)
        at_home = answer_in(home, exercise) if home else None
        found[name] = [attempt.saved if attempt.passed else at_home or attempt.saved]
        if outranked := saved.outranked(name):
            found[name].append(outranked)
    # Leave out an answer's helper that happens to bear the name of a new exercise.
    helpers = {
        statement
        for answer, *_ in found.values()
        for statement in answer.carried
        if statement is not answer.definition
    }
    return {
        name: answers
        for name, answers in found.items()
        if answers[0].definition not in helpers or any(work.checks[name] for work in saved.works)
    }


def announce(action: str, path: Path, carried: list[str], answers: Answers) -> None:
    """Say that a lesson was added or updated, and which answers went into it."""
    print(f"{action} {path.name}" + (f", with your {', '.join(carried)}" if carried else ""))
    for answer, *outranked in map(answers.__getitem__, carried):
        if outranked:
            print(
                f"  Its {answer.name} is the one that passes, from {answer.where}. The one from "
                f"{outranked[0].where} does not, and is kept in the cell above."
            )


def backup_folder(work: Work) -> Path:
    """Return the folder that keeps the old lessons of this one's version."""
    return work.path.parent / f"backup-{'.'.join(map(str, version_parts(work.version)))}"


def back_up_and_write(work: Work, notebook: NotebookNode) -> None:
    """Keep a copy of an old lesson and replace it, unless it was saved since it was read."""
    keep_copy(work.path.read_bytes(), backup_folder(work) / work.path.name)
    if work.path.stat().st_mtime != work.saved_at:
        raise CourseError(f"{work.path.name} was saved just now. Close it, and run this again.")
    write_atomically(work.path, notebooks.to_bytes(notebook))


def with_answers(lesson: Path, answers: Answers) -> tuple[NotebookNode, list[str]]:
    """Return a fresh copy with answers in place of its stubs, and their names."""
    notebook, fresh, carried = fresh_copy(lesson), read(lesson), []
    answered = answers.keys() & fresh.checks.keys()
    # The lesson's own names are not free for a helper, even where it binds them only later.
    own = [s for s in fresh.statements if s.binds and not answered.issuperset(s.binds)]
    added: Names = {}
    cells = []
    for i, cell in enumerate(notebook.cells):
        if (name := notes(cell).get("exercise")) in answers:
            answer, *outranked = answers[name]
            check = next(statement for statement, _ in fresh.checks[name] if statement.cell == i)
            if not re.search(rf"^def {name}\b", answer.definition.code, re.MULTILINE):
                (check,) = split_cell(f'check({name}, "{name}")')  # it has a name of its own
            names = meanings([s for s in own if s.cell < i]) | added
            below = [s for s in own if s.cell > i and s.kind != "import"]
            names |= reserved(n for s in below for n in defined_names(s))
            for other in outranked:  # above, so that the one that passes has the last word
                code = merge(other, with_all_it_needs(other), dict(names))
                cells.append(new_code_cell(f"{EARLIER.format(name)}\n{source_of(code)}"))
            code = merge(answer, with_all_it_needs(answer), names)
            added |= meanings(code)
            cell.source = source_of([*code, check])
            carried.append(name)
        cells.append(cell)
    notebook.cells = cells
    return notebook, carried


def source_of(statements: list[Statement]) -> str:
    """Return the source of a cell that holds these statements."""
    return joined([(statement.kind, statement.text) for statement in statements]).rstrip()


def with_all_it_needs(answer: Answer) -> list[Statement]:
    """Return an answer's own code, and the other answers that it borrows under names of its own."""
    return [
        statement
        for statement in answer.statements
        if (statement in answer.carried and not imports_all_of_nothing(statement, answer))
        or (statement.kind == "borrowed" and statement.binds[0] != statement.lends)
    ]


def imports_all_of_nothing(statement: Statement, answer: Answer) -> bool:
    """Return whether this is `import *` from a module that is gone, and would stop its cell."""
    star = re.fullmatch(r"from (\w+)[\w.]* import \*", statement.code)
    if not star or any("sys.path" in other.code for other in answer.statements):
        return False
    beside = PathFinder.find_spec(star[1], [str(answer.work.path.parent)])
    return not (beside or find_spec(star[1]))
