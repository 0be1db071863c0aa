"""The jobs that run in the sandbox. Their results go back as JSON, and are not trusted.

`results` gives what a mark is made of, and never learns what is right. `feedback` runs once the
student's marks are settled, and only then does `put_solutions` bring the exercises in.
"""

import base64
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import FunctionType
from typing import Any

from nncourse.answers.loading import Recipe, saved_verdicts
from nncourse.checker.definition import Args, Exercise
from nncourse.checker.errors import words_of
from nncourse.checker.frozen import to_tree
from nncourse.checker.results import as_array
from nncourse.checker.source import Function, is_own, unwrapped
from nncourse.checker.trials import intact, watched_run
from nncourse.checker.verdict import Block, Differences, Marked, Quote

Files = dict[str, bytes]  # by their names
FILES = "files"  # the folder that each job gets a copy of, beside the one that it works in
LONGEST_TEXT = 2_000  # characters


def put_files(files: Files, place: str = FILES) -> Iterator[None]:
    """Make these files the only ones in a folder of the sandbox. None may lie outside it."""
    folder = Path("..", place).resolve()
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in files.items():
        with suppress(OSError, ValueError):
            if (path := (folder / name).resolve()).is_relative_to(folder):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
    yield None


def put_solutions(files: Files) -> Iterator[None]:
    """Import `nncourse.exercises` from these files, since its own folder is covered up."""
    place = "site-packages"  # by which the checker knows that they are not the student's
    yield from put_files(files, place)
    spec: Any = spec_from_file_location(
        "nncourse.exercises", Path("..", place).resolve() / "__init__.py"
    )
    sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])


@dataclass
class Task:
    """As much of an exercise as it takes to call an answer."""

    recipe: Recipe
    through: Function | None
    shortcuts: list[Function]
    building_blocks: set[Function]
    call = Exercise.call


def guarded(*args: Any, _unless_own: Any, **options: Any) -> Any:
    """Refuse a call of a shortcut, unless the course itself makes it.

    This code takes the place of a shortcut's, so it can use no global name.
    """
    return _unless_own(args, options)


@contextmanager
def refusing(shortcuts: list[Function], calls: list[Function]) -> Iterator[None]:
    """Refuse and note each direct call. The checker's watch alone could be switched off."""

    def guard(function: Any) -> None:
        real = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
        real.__kwdefaults__ = function.__kwdefaults__

        def unless_own(args: Args, options: dict[str, Any]) -> Any:
            if is_own(sys._getframe(2).f_code.co_filename):
                calls.append(function)
                raise RuntimeError("it calls the course's answer")
            return real(*args, **options)

        parts = {"__code__": guarded.__code__, "__kwdefaults__": {"_unless_own": unless_own}}
        for part, value in parts.items():
            undo.callback(setattr, function, part, getattr(function, part))
            setattr(function, part, value)

    with ExitStack() as undo:
        for function in {*map(unwrapped, shortcuts)}:
            if not function.__closure__:
                guard(function)
        yield


def results(task: Any, cases: list[Args]) -> Iterator[dict[str, Any]]:
    """Yield what the answer gives for each case, or nothing if it does not load."""
    names, _ = task.recipe.run()
    if task.recipe.variable not in names:
        return
    value = names[task.recipe.variable]
    answer = value if callable(value) else lambda: value
    forbidden = {unwrapped(function).__code__ for function in task.shortcuts}
    for args in cases:
        with refusing(task.shortcuts, refused := list[Function]()):
            run = watched_run(task, answer, args, task.building_blocks)
        yield {
            "value": to_tree(run.value, as_json),
            "intact": [intact(old, new) for old, new in zip(run.args, run.after, strict=True)],
            "error": "" if run.error is None else words_of(run.error)[:LONGEST_TEXT],
            "out of memory": isinstance(run.error, MemoryError),
            "calls the answer": bool(refused or forbidden & run.reached),
        }


def as_json(value: Any) -> Any:
    """Return the numbers in a value exactly, in a form that JSON can hold."""
    if (array := as_array(value)) is not None:
        return {"shape": array.shape, "data": base64.b64encode(array.tobytes()).decode()}
    with suppress(Exception):
        if value.dtype == object:  # matrices of different shapes
            return {"parts": to_tree(list(value), as_json)}
    return {}


def feedback(exercise: Exercise, recipe: Recipe) -> Iterator[dict[str, Any]]:
    """Yield the verdicts that `check` gives."""
    for verdict in saved_verdicts(exercise, recipe, locate=True):
        if verdict.unfinished:  # nobody is waiting for first words
            continue
        yield {
            "passed": bool(verdict),
            "mistakes": verdict.mistakes,
            "lines": verdict.lines,
            "blocks": [*map(block_as_json, verdict.blocks)],
        }


def block_as_json(block: Block) -> dict[str, Any]:
    """Return one block of a verdict in a form that JSON can hold."""
    if isinstance(block, Differences):
        return {"differences": {label: wrong.tolist() for label, wrong in block.wrong.items()}}
    if isinstance(block, Marked):
        return {"marked": list(block)}
    return {"quote" if isinstance(block, Quote) else "prose": str(block)}
