"""A learner's passing functions, as one Python file to keep."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from nncourse.answers.arrays import conversion, example_result
from nncourse.answers.attempts import Attempts
from nncourse.answers.backups import keep_copy
from nncourse.answers.choice import stand_in
from nncourse.answers.merging import merge, renamed, reserved
from nncourse.answers.saved import Answer, attempts_at, joined
from nncourse.answers.statements import ALL_ANSWERS, Statement, split_cell
from nncourse.answers.typed import typed_work
from nncourse.checker import EXERCISES
from nncourse.support.files import write_atomically

TITLE = '"""My neural network, as I wrote it in nncourse."""'
USE = "lambda *names: operator.itemgetter(*names)(globals())"  # `mine.use`, in the exported file


def export(attempts: Attempts, path: Path) -> str:
    """Write the passing functions to `path`, and return a message that says what was written."""
    if path.suffix != ".py":
        raise ValueError(f"Give a name that ends in .py, such as my_network.py, not {path.name}.")
    answers, left_out = portable(attempts)
    notes = [f"Left out, as they need their notebook: {', '.join(left_out)}."] if left_out else []
    if not answers:
        return " ".join(["No function of yours passes yet, so there is nothing to write.", *notes])
    borrowed = {name for answer in answers.values() for name in answer.borrowed}
    if ours := [name for name in EXERCISES if name in borrowed - answers.keys()]:
        notes.append(f"They call the course's {', '.join(ours)}, which the file imports.")
    content = module(answers, attempts).encode()
    if not path.exists():
        write_atomically(path, content)
    elif (earlier := path.read_bytes()) != content:
        kept = keep_copy(earlier, path.with_stem(f"{path.stem}_old"))
        notes.append(f"The file that was there is now {kept.name}.")
        write_atomically(path, content)
    return " ".join([f"Wrote {len(answers)} of your functions to {path}.", *notes])


def portable(attempts: Attempts) -> tuple[dict[str, Answer], list[str]]:
    """Return the functions that pass from their source alone, and the names of others that pass."""
    answers, left_out, typed = {}, [], typed_work()
    functions = {name: exercise for name, exercise in EXERCISES.items() if not exercise.by_hand}
    attempts.test_all(list(functions))
    for name, exercise in functions.items():
        if not (attempt := attempts.passing(name)):
            continue
        written = [attempt.saved] if attempt.saved else attempts_at([typed], exercise)
        written += attempts_at(attempts.works, exercise)
        plain = (a for a in written if not any(s.runs_a_file for s in a.statements))
        if answer := next((a for a in plain if attempts.attempt_at(a).passed), None):
            answers[name] = answer
        else:
            left_out.append(name)
    return answers, left_out


def module(answers: dict[str, Answer], attempts: Attempts) -> str:
    """Return the source of a file with these answers, each after the others that it calls.

    Where one calls an exercise that is not among them, the file takes the course's.
    """
    names = reserved(EXERCISES)
    statements: list[Statement] = []
    added = set()

    def add(name: str) -> None:
        if name in added or name not in EXERCISES:
            return
        added.add(name)
        if name in answers:
            answer = answers[name]
            for exercise in answer.borrowed:
                add(exercise)
            own = merge(answer, [*aliases(answer), *without_stars(answer.carried)], names)
            if attempts.converts(attempts.attempt_at(answer)):
                own = converting(name, own)
                names[name] = ()  # so that no later helper takes the name
            statements.extend(own)
        elif stand_in(EXERCISES[name]) is EXERCISES[name].worked:
            lines = f'from nncourse.exercises import EXERCISES\n{name} = EXERCISES["{name}"].worked'
            statements.extend(split_cell(lines))
        else:
            statements.extend(split_cell(f"from nncourse import {name}"))

    for name in answers:
        add(name)
    imports = {s.text for s in statements if s.kind == "import"}
    ordered = sorted(imports, key=lambda text: (text.startswith("from"), text))
    rest = [(s.kind, s.text) for s in statements if s.kind != "import"]
    return joined([("title", TITLE), *(("import", text) for text in ordered), *rest])


def aliases(answer: Answer) -> list[Statement]:
    """Return plain Python for what the answer took from `my_answers`."""
    lines = []
    answers = ", ".join(f"{name}={name}" for name in answer.borrowed)
    lender = f"types.SimpleNamespace({answers}, use={USE})" if answers else "None"
    for name, meaning in answer.aliases.items():
        if meaning in ALL_ANSWERS:
            value = lender if meaning == "mine" else f"lambda: {lender}"
            lines.append(f"import operator, types\n{name} = {value}")
        elif name != meaning:
            lines.append(f"{name} = {meaning}")
    return split_cell("\n".join(lines))


def without_stars(statements: list[Statement]) -> list[Statement]:
    """Replace each `import *` by imports of names.

    Otherwise one answer's would change what `exp` and `sum` mean in another.
    """
    stars = [s for s in statements if s.code.endswith("import *")]
    rest = [s for s in statements if s not in stars]
    free = {name for s in rest for name in s.needs} - {name for s in rest for name in s.binds}
    lines: dict[str, str] = {}
    for star in stars:
        given: dict[str, Any] = {}
        with suppress(ImportError):  # the answer has passed without it
            exec(star.text, given)
        lines |= {name: star.text.replace("*", name) for name in sorted(free & given.keys())}
    return [*split_cell("\n".join(lines.values())), *rest]


def converting(name: str, statements: list[Statement]) -> list[Statement]:
    """Return the answer under another name, and a function to convert its result as `use` does."""
    exercise, own = EXERCISES[name], f"{name}_as_written"
    source = (
        f"import numpy as np\ndef {name}(*args, **options):\n"
        f"    result = {own}(*args, **options)\n"
        f"    return {conversion('result', example_result(exercise))}"
    )
    return [*(renamed(statement, {name: own}) for statement in statements), *split_cell(source)]
