"""`nncourse update`: the new lessons, with the learner's answers in them."""

import os
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode

from nncourse.answers.backups import keep_copy
from nncourse.answers.merging import Names, defined_names, meanings, merge, reserved
from nncourse.answers.saved import Answer, find_answers, joined
from nncourse.answers.statements import Statement
from nncourse.answers.work import Work, lesson_of, notebooks_in, read, read_all
from nncourse.checker.commands import is_homework
from nncourse.course import CourseError, notebooks
from nncourse.course.editions import notes
from nncourse.course.folder import (
    VERSION,
    fresh_copy,
    outdated,
    require_notebooks,
    version_parts,
)
from nncourse.exercises import EXERCISES
from nncourse.support.files import write_atomically


def update(folder: Path) -> None:
    """Each file is backed up and then replaced whole, so this can be stopped and run again."""
    require_notebooks(folder)
    if is_homework(folder):
        raise CourseError(f"{folder.resolve()} is homework, and stays as your teacher set it.")
    works, problems = read_all(notebooks_in(folder))
    old = sorted(outdated(works), key=lambda work: work.saved_at)  # the newest stays the newest
    for problem in problems:
        print(f"Left as it is: {problem}")
    if not old:
        print(f"Nothing in {folder.resolve()} is older than version {VERSION}.")
        return
    # After an interruption, an answer that is to change lessons may be in a backup alone.
    backups = {path for work in old for path in notebooks_in(backup_folder(work))}
    answers = answers_in(read_all(backups)[0]) | answers_in(works)
    lessons = {lesson_of(path): path for path in notebooks.lessons()}
    for name, lesson in lessons.items():
        if name not in {w.lesson for w in works} and not os.path.lexists(folder / lesson.name):
            notebook, carried = with_answers(lesson, answers)
            write_atomically(folder / lesson.name, notebooks.to_bytes(notebook))
            announce("Added", lesson, carried)
    for work in old:
        notebook, carried = with_answers(lessons[work.lesson], answers | answers_in([work]))
        back_up_and_write(work, notebook)
        announce("Updated", work.path, carried)
    now = find_answers(read_all(notebooks_in(folder))[0], EXERCISES)
    if behind := [f"{name} ({a.work.path.name})" for name, a in answers.items() if name not in now]:
        print("Not carried over, and only in the backup:", ", ".join(behind))
    kept = " and ".join(sorted({str(backup_folder(work).resolve()) for work in old}))
    print(f"Your old notebooks, with any notes and cells that you added, are whole in {kept}")


def answers_in(works: list[Work]) -> dict[str, Answer]:
    """But for an answer's helper that happens to bear the name of a new exercise."""
    found = find_answers(works, EXERCISES)
    helpers = {s for a in found.values() for s in a.carried if s is not a.definition}
    return {
        name: answer
        for name, answer in found.items()
        if answer.definition not in helpers or any(work.checks[name] for work in works)
    }


def announce(action: str, path: Path, carried: list[str]) -> None:
    print(f"{action} {path.name}" + (f", with your {', '.join(carried)}" if carried else ""))


def backup_folder(work: Work) -> Path:
    return work.path.parent / f"backup-{'.'.join(map(str, version_parts(work.version)))}"


def back_up_and_write(work: Work, notebook: NotebookNode) -> None:
    keep_copy(work.path.read_bytes(), backup_folder(work) / work.path.name)
    if work.path.stat().st_mtime != work.saved_at:
        raise CourseError(f"{work.path.name} was saved just now. Close it, and run this again.")
    write_atomically(work.path, notebooks.to_bytes(notebook))


def with_answers(lesson: Path, answers: dict[str, Answer]) -> tuple[NotebookNode, list[str]]:
    """A fresh copy with answers in place of its stubs, and their names."""
    notebook, fresh, carried = fresh_copy(lesson), read(lesson), []
    answered = answers.keys() & fresh.checks.keys()
    # The lesson's own names are not free for a helper, even where it binds them only later.
    own = [s for s in fresh.statements if s.binds and not answered.issuperset(s.binds)]
    added: Names = {}
    for i, cell in enumerate(notebook.cells):
        if (name := notes(cell).get("exercise")) not in answers:
            continue
        check = next(statement for statement, _ in fresh.checks[name] if statement.cell == i)
        names = meanings([s for s in own if s.cell < i]) | added
        names |= reserved(
            n for s in own if s.cell > i and s.kind != "import" for n in defined_names(s)
        )
        code = merge(answers[name], with_all_it_needs(answers[name]), names)
        added |= meanings(code)
        cell.source = joined([(s.kind, s.text) for s in (*code, check)]).rstrip()
        carried.append(name)
    return notebook, carried


def with_all_it_needs(answer: Answer) -> list[Statement]:
    """A notebook does run its cells, so here computed variables come along too."""
    statements = replace(answer, whole=True).statements
    return [s for s in statements if s.kind != "borrowed" or s.binds[0] not in ("mine", s.lends)]
