"""Load a saved answer: run the statements that it needs, and no others.

A `Recipe` is all that this takes, so it can be sent to the checker's child or into the sandbox.
"""

from __future__ import annotations

import builtins
import hashlib
import runpy
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from nncourse.answers.arrays import giving
from nncourse.answers.saved import Answer
from nncourse.answers.statements import ALL_ANSWERS
from nncourse.checker import Exercise, Finding, Verdict, errors, trials
from nncourse.checker.grading import verdicts
from nncourse.checker.limited import surely
from nncourse.checker.source import Text, withhold
from nncourse.checker.verdict import Prose, Quote, failed

SYNTAX = Finding("syntax-error", "It has a syntax error, so Python could not run any of it.")
DOES_NOT_LOAD = Finding("does-not-load", "It cannot be tested, since this fails first:")


class Step(NamedTuple):
    """One step of loading: run `code`, or bind what it `lends`, or else withhold its names."""

    binds: tuple[str, ...]
    code: str = ""
    line: int = 0  # of the recipe's text, counted from 0
    lends: str = ""


class Lender:
    """What `mine` is inside an answer. It holds the other answers that this one names."""

    def __init__(self, answers: dict[str, Any]) -> None:
        vars(self).update(answers)

    def __call__(self, folder: object = ".") -> Lender:
        """Return this object, so that it can stand for `my_answers` too."""
        return self

    def use(self, *names: str) -> Any:
        """Return these answers as `MyAnswers.use` does, but print nothing."""
        answers = tuple(getattr(self, name) for name in names)
        return answers[0] if len(names) == 1 else answers


class Failure(NamedTuple):
    """A step that raised an error."""

    step: Step
    error: BaseException

    def quoted(self) -> Quote:
        """Return the line and its error, for a verdict."""
        if isinstance(self.error, SyntaxError):
            line = (self.error.text or self.step.code).strip()
            kind = type(self.error).__name__
            return Quote(f"line {self.error.lineno}: {line}\n{kind}: {self.error.msg}")
        line = self.step.code.partition("\n")[0]
        return Quote(f"line {self.step.line + 1}: {line}\n{errors.words_of(self.error)}")


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that it takes to load one saved answer, whose name is `variable`."""

    variable: str
    text: Text
    steps: list[Step]
    lent: dict[str, Any]  # for each exercise that it borrows, an answer or another recipe
    like: Any = None  # a result whose types it is to give, as the lessons' cells expect

    def load(self) -> Any:
        """Load and return the answer.

        This runs the learner's code, which may raise anything, or never end.
        """
        names, failures = self.run()
        if self.variable not in names:
            raise self.cause(failures).error
        answer = names[self.variable]
        return answer if self.like is None else giving(self.like, answer)

    def run(self) -> tuple[dict[str, Any], list[Failure]]:
        """Run the steps, and return the variables and the failures.

        As in a notebook, a statement that fails costs only what rests on it.
        """
        self.text.register()
        lender = Lender({name: loaded(answer) for name, answer in self.lent.items()})
        names: dict[str, Any] = {"__name__": "__main__"}
        names["get_ipython"] = lambda: shell_for(names)
        names["display"] = getattr(builtins, "display", trials.display)
        failures = []
        for step in self.steps:
            try:
                if step.code:
                    code = "\n" * step.line + step.code  # so that errors give its line in `text`
                    exec(compile(code, self.text.filename, "exec", dont_inherit=True), names)
                elif step.lends:
                    whole = step.lends in ALL_ANSWERS
                    names[step.binds[0]] = lender if whole else lender.use(step.lends)
                else:
                    for name in step.binds:
                        withhold(names, name)
            except (Exception, SystemExit) as error:
                failures.append(Failure(step, error))
                for name in step.binds:  # an earlier value would be the wrong one
                    names.pop(name, None)
        del names["get_ipython"]
        return names, failures

    def cause(self, failures: list[Failure]) -> Failure:
        """Return the failure that explains why the answer is missing.

        One failure leads to others, as NameErrors.
        """
        cause = Failure(Step(()), NameError(f"name {self.variable!r} is not defined"))
        missing = self.variable
        for failure in reversed(failures):
            if {missing, "*"} & set(failure.step.binds):
                cause = failure
                if not isinstance(cause.error, NameError):
                    break
                missing = str(cause.error.name)
        return cause


def shell_for(names: dict[str, Any]) -> SimpleNamespace:
    """Return as much of IPython as `%run helpers.py` needs. Other magics do nothing."""

    def run_line_magic(magic: str, line: str) -> None:
        if magic == "run":
            file = next(word for word in shlex.split(line) if not word.startswith("-"))
            given = runpy.run_path(str(Path(file).with_suffix(".py").resolve()), names, "__main__")
            names.update({name: given[name] for name in given if not name.startswith("__")})

    return SimpleNamespace(run_line_magic=run_line_magic)


def loaded(answer: Any) -> Any:
    """Return an answer, after loading it if it is a recipe."""
    return answer.load() if isinstance(answer, Recipe) else answer


def recipe_for(answer: Answer, lend: Callable[[str], Any]) -> Recipe:
    """Return the steps that load a saved answer.

    `lend(exercise)` gives each answer that it borrows.
    """
    bound = {s.binds[0] for s in answer.statements if s.kind == "borrowed"}
    steps = [Step((name,), lends=to) for name, to in answer.aliases.items() if name not in bound]
    carried, source, position, line = set(answer.carried), answer.source, 0, 0
    for statement in answer.statements:
        if statement in carried:
            start = source.index(statement.text, position)
            line += source.count("\n", position, start)
            steps.append(Step(statement.binds, statement.text, line))
            line += statement.text.count("\n")
            position = start + len(statement.text)
        else:
            changed = filter(answer.work.can_change, statement.changes)
            steps.append(Step((*statement.binds, *changed), lends=statement.lends))
    fingerprint = hashlib.sha256(source.encode(errors="replace")).hexdigest()[:8]
    text = Text(f"{answer.name}-{fingerprint}.py", [f"{row}\n" for row in source.split("\n")])
    text.register()
    return Recipe(answer.variable, text, steps, {name: lend(name) for name in answer.borrowed})


def saved_verdicts(exercise: Exercise, recipe: Recipe, locate: bool) -> Iterator[Verdict]:
    """Load the answer, and grade it as `check` does. This is a job for the child."""
    names, failures = recipe.run()
    if recipe.variable not in names:
        cause = recipe.cause(failures)
        finding = SYNTAX if isinstance(cause.error, SyntaxError) else DOES_NOT_LOAD
        line = (getattr(cause.error, "text", "") or cause.step.code.partition("\n")[0]).strip()
        yield replace(failed([finding], Prose(finding.text), cause.quoted()), lines=(line,))
        return
    answer = names[recipe.variable]
    if not (exercise.by_hand or callable(answer)):
        yield failed([DOES_NOT_LOAD], Prose(f"`{recipe.variable}` is not a function."))
        return
    for verdict in surely(verdicts, exercise, answer, locate):
        if failures and not verdict:
            before = Prose("Before that, a statement that it rests on had failed:")
            verdict = replace(verdict, blocks=(*verdict.blocks, before, failures[0].quoted()))
        yield verdict


def loading_error(recipe: Recipe) -> Iterator[str]:
    """Yield why the answer cannot be loaded, or "" if it can. This is a job for the child."""
    try:
        recipe.load()
    except SyntaxError as error:  # whose own text names a file that the learner has never seen
        yield f"{type(error).__name__}: {error.msg}"
    except (Exception, SystemExit) as error:
        yield f"{type(error).__name__}: {error}"
    else:
        yield ""
