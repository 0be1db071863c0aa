"""An exercise is one definition: its worked solution, its cases, its hints and its mistakes."""

from __future__ import annotations

import ast
import inspect
import linecache
import textwrap
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from nncourse.checker import results, source
from nncourse.checker.fallible import Expressions, Fallible
from nncourse.checker.mistakes import Form, Mistake, Step, Variation
from nncourse.checker.results import Parts, as_parts, shapes_of
from nncourse.checker.source import Function
from nncourse.checker.verdict import Finding
from nncourse.support.inputs import Array

Args = tuple[Any, ...]
Draw = Callable[[np.random.Generator], Any]  # one call's arguments, or a list of such tuples
Worked = TypeVar("Worked", bound=Function)
DRAWS = 3  # calls are drawn for a stage that gives one call at a time

EXERCISES: dict[str, Exercise] = {}


class Cases(NamedTuple):
    """The arguments of every call that tests an answer. `exercise` explains the three kinds."""

    stages: dict[str, list[Args]]
    edges: list[Args]
    deep: list[Args]

    @property
    def required(self) -> list[Args]:
        """Return the calls that an answer must get right."""
        return [*chain(*self.stages.values()), *self.edges]


def no_arguments(rng: np.random.Generator) -> Args:
    """Return the one case of an exercise that takes no arguments."""
    return ()


def home_of(worked: Function) -> str:
    """Return "06" for a solution in the course's `lesson_06.py`, and "" for a teacher's own."""
    package, _, module = (getattr(worked, "__module__", "") or "").rpartition(".")
    return module.removeprefix("lesson_") if package == "nncourse.exercises" else ""


def drawn(draw: Draw, seed: int | Sequence[int], times: int = 1) -> list[Args]:
    """Return the calls that `draw` gives. If it gives one call at a time, ask it `times` times."""
    rng = np.random.default_rng(seed)
    calls = draw(rng)
    if isinstance(calls, tuple):
        repeats = times - 1 if calls else 0  # with no arguments, all calls are alike
        calls = [calls, *(draw(rng) for _ in range(repeats))]
    if not (isinstance(calls, list) and calls and all(isinstance(c, tuple) for c in calls)):
        raise TypeError("cases should return a tuple of arguments, as in `lambda rng: (A,)`.")
    return calls


@dataclass(frozen=True, eq=False)
class Exercise:
    """All that the course knows of one exercise. The function `exercise` explains the fields."""

    name: str
    worked: Function
    cases: Mapping[str, Draw] = field(default_factory=lambda: {"": no_arguments})
    lesson: str = ""
    hints: Sequence[str] = ()
    mistakes: Sequence[Mistake] = ()
    edges: Sequence[Draw] = ()
    deep: Sequence[Draw] = ()
    digits: Sequence[Draw] = ()
    remarks: Mapping[str, Draw] = field(default_factory=dict)
    advice: Mapping[str, str] = field(default_factory=dict)
    shortcuts: Sequence[Function] = ()
    also_right: Sequence[Function] = ()
    through: Function | None = None
    judge: Callable[..., list[Finding]] | None = None
    last_part: str = ""
    by_hand: bool = False
    tolerance: float = 1e-5
    steps: Expressions = field(default_factory=dict)
    describe: Callable[..., str] | None = None
    excused: Callable[..., bool] | None = None

    @property
    def stock(self) -> bool:
        """Return whether the exercise comes with the course, and is not a teacher's own."""
        return bool(home_of(self.worked))

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self.stock and EXERCISES.get(self.name) is self:  # the other process has its own
            return stock_exercise, (self.worked.__module__, self.name)
        return super().__reduce_ex__(protocol)

    def __getstate__(self) -> dict[str, Any]:
        # The rewritten solution cannot be pickled, and is made again when it is needed.
        return {k: v for k, v in vars(self).items() if k not in ("fallible", "forms")}

    @cached_property
    def parameters(self) -> list[str]:
        """Return the names of the arguments that an answer takes."""
        return list(inspect.signature(self.worked).parameters)

    @property
    def signature(self) -> str:
        """Return the name and the arguments, as they stand after `def`."""
        given = inspect.signature(self.worked).parameters.values()
        return f"{self.name}({', '.join(str(p.replace(annotation=p.empty)) for p in given)})"

    @property
    def stub(self) -> str:
        """Return the code of the cell in which the learner writes an answer."""
        if self.by_hand:
            return f'{self.name} = ...  # your turn\ncheck({self.name}, "{self.name}")'
        doc = inspect.getdoc(self.worked) or ""
        lines = [f'"""{doc}\n"""' if "\n" in doc else f'"""{doc}"""'] if doc else []
        body = textwrap.indent("\n".join([*lines, "...  # your turn"]), "    ")
        return f"def {self.signature}:\n{body}\n\n\ncheck({self.name})"

    @cached_property
    def solution(self) -> str:
        """Return the worked solution's source without annotations, which lessons do not use."""
        if (tree := source.tree_of(self.worked)) is None:
            return "# The source of this exercise's solution is not at hand.\n"
        body = body_of(tree, source.unwrapped(self.worked).__code__.co_filename)
        if self.by_hand:
            working, _, answer = f"\n{body}".rpartition("\nreturn ")
            return f"{working}\n{self.name} = {answer}\n".lstrip()
        return f"def {self.signature}:\n{textwrap.indent(body, '    ')}\n"

    def draw(self, seed: int = 0) -> Cases:
        """Return the arguments to try. Another seed gives other numbers, of the same kinds."""

        def each(draws: Sequence[Draw]) -> list[Args]:
            return [args for i, draw in enumerate(draws) for args in drawn(draw, [seed, 1, i])]

        stages = {
            label: drawn(draw, [seed, 0, i], DRAWS)
            for i, (label, draw) in enumerate(self.cases.items())
        }
        return Cases(stages, each(self.edges), each(self.deep))

    @cached_property
    def example(self) -> Args:
        """Return the arguments of the first case."""
        return next(iter(self.draw().stages.values()))[0]

    def call(self, answer: Function, args: Args) -> Any:
        """Return what an answer gives for these arguments. The answer may write into them."""
        return self.through(answer, *args) if self.through else answer(*args)

    @cached_property
    def gives_list(self) -> bool:
        """Return whether the result is a list of arrays."""
        result = self.call(self.worked, deepcopy(self.example))
        return isinstance(result, list | tuple) and any(isinstance(r, np.ndarray) for r in result)

    @cached_property
    def scale(self) -> float:
        """Return the size that results reach, which tells a tiny one from a rounding error."""
        calls = chain(*self.draw().stages.values())
        return results.scale_of([self.result(Variation(), args) for args in calls])

    def differs(self, got: Array, want: Array) -> Array:
        """Tell, entry by entry, where an array of an answer's is not the right one."""
        wrong = results.differs(got, want, self.tolerance, self.scale)
        if self.stock and not self.by_hand:
            # The lessons measure slopes with nudges of a millionth, which rounding would hide.
            return wrong | results.lost_digits(got, want)
        return wrong

    def same(self, got: Parts, want: Parts) -> bool:
        """Return whether a result counts as the right one."""
        return shapes_of(got) == shapes_of(want) and not any(
            self.differs(a, b).any() for a, b in zip(got, want, strict=True)
        )

    def close(self, got: Parts, want: Parts) -> bool:
        """Return whether two results are within the tolerance, rounded or not."""
        return results.same(got, want, self.tolerance, self.scale)

    @cached_property
    def fallible(self) -> Fallible:
        """Return the worked solution, in a form that can make mistakes."""
        steps = {name: other.steps for name, other in EXERCISES.items() if other.stock}
        return Fallible(self.worked, worked_solutions(), steps | {self.name: self.steps})

    @cached_property
    def forms(self) -> list[Form]:
        """Return every way to make each of the exercise's mistakes."""
        steps: list[Step] = []
        if any(mistake.changes for mistake in self.mistakes):
            self.call(self.fallible.varied(Variation(), steps), deepcopy(self.example))
        return [form for mistake in self.mistakes for form in mistake.forms(steps)]

    def result(self, variation: Variation, args: Args) -> Parts:
        """Return the worked solution's result with these mistakes in it, or [] if that raises."""
        function = self.fallible.varied(variation) if variation.forms else self.worked
        try:
            with np.errstate(all="ignore"):
                return as_parts(self.call(function, copied(args)), self.gives_list) or []
        except Exception:  # a mistake need not fit every case, nor every other mistake
            return []

    def shows(self, form: Form, args: Args, right: Parts) -> bool:
        """Return whether this mistake gives a result that differs from the right one."""
        result = self.result(Variation((form,), factor=2), args)
        return bool(result) and not self.close(result, right)

    def dead_mistakes(self) -> list[Mistake]:
        """Return the mistakes that no case can show."""
        right = [(args, self.result(Variation(), args)) for args in self.draw().required]
        alive = [f.mistake for f in self.forms if any(self.shows(f, *case) for case in right)]
        return [mistake for mistake in self.mistakes if mistake not in alive]


def body_of(tree: ast.FunctionDef, filename: str) -> str:
    """Return a function's body as it was typed, comments included, but without its indentation."""
    lines = linecache.getlines(filename)
    start = tree.body[0].lineno - 1
    if lines[start][: tree.body[0].col_offset].strip():  # the body shares the line of its def
        return "\n".join(map(ast.unparse, tree.body))
    while lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return textwrap.dedent("".join(lines[start : tree.end_lineno])).rstrip()


def worked_solutions() -> dict[str, Function]:
    """Return the worked solutions of the course's own exercises, by name."""
    return {name: exercise.worked for name, exercise in EXERCISES.items() if exercise.stock}


def copied(value: Any, objects: bool = True) -> Any:
    """Copy a value as `deepcopy` does, but much faster for arrays, and lists and tuples of them.

    With `objects=False`, values of any other kind are shared and not copied.
    """
    if isinstance(value, np.ndarray):
        return value.copy(order="K")
    if type(value) in (list, tuple):
        return type(value)([copied(part, objects) for part in value])
    return deepcopy(value) if objects and not isinstance(value, int | float) else value


def stock_exercise(module: str, name: str) -> Exercise:
    """Find one of the course's exercises again, in the process that unpickles it."""
    import_module(module)
    return EXERCISES[name]


def try_out(new: Exercise) -> None:
    """Raise if an exercise is faulty, so that its teacher hears at once, and not from a student."""
    for args in new.draw().required:
        first = as_parts(new.call(new.worked, copied(args)), new.gives_list)
        second = as_parts(new.call(new.worked, copied(args)), new.gives_list)
        if first is None or second is None:
            raise ValueError(f"{new.name} should return a number, an array, or a list of arrays.")
        if not (new.judge or new.same(first, second)):
            raise ValueError(f"{new.name} gives different results each time, so it needs a judge.")
    if dead := new.dead_mistakes():
        raise ValueError(
            f"No case of {new.name} can show the mistake {dead[0].explanation!r}. It raises, or "
            "names no step of the solution, or gives the right result."
        )


def exercise(
    *,
    cases: Draw | Mapping[str, Draw] | None = None,
    hints: Sequence[str] = (),
    mistakes: Sequence[Mistake] | Mapping[str, Function] = (),
    **options: Any,
) -> Callable[[Worked], Worked]:
    """Make the function below an exercise, of which it is the worked solution.

    `cases(rng)` gives one call's arguments as a tuple, or a list of such tuples. A dict of such
    functions sets stages, such as "without the penalty", for part marks. `mistakes` maps each
    explanation to a wrong version of the function, or lists `Mistake`s. The options:

    steps       {name: an expression in the solution}, for a `Mistake` to change as if it were a
                variable. In the expression, `...` matches anything
    edges       more cases, each drawn once: ties, zeros, repeated sizes, large sizes
    deep        cases at other depths, which an answer need not pass
    digits      cases at the digits' sizes, to tell when those are hard-coded
    remarks     {what to say: cases}, for weaknesses of an answer that passes
    advice      {pattern in an error message: what to say}
    shortcuts   functions that would do the whole job, and which an answer may not call
    also_right  other solutions whose results pass too
    through     `through(answer, *arguments)` calls the answer, and returns plain arrays
    describe    `describe(*arguments)` puts a case in words, where `through` hides its arguments
    judge       `judge(arrays, *arguments)` returns `Finding`s, where many results are right
    excused     `excused(arrays, *arguments)` says whether an answer has only declined a case that
                it need not handle. `arrays` is None if it raised
    last_part   what to call the last array of the result
    by_hand     the learner types a value, and writes no function
    tolerance   the relative difference that still passes; 1e-5 by default
    lesson      the start of its notebook's name; the course's own take it from their file
    """
    if isinstance(mistakes, Mapping):
        mistakes = [Mistake(None, text, version) for text, version in mistakes.items()]
    stages = cases if isinstance(cases, Mapping) else {"": cases or no_arguments}
    hints = (hints,) if isinstance(hints, str) else tuple(hints)

    def register(worked: Worked) -> Worked:
        fields = {"lesson": home_of(worked), "hints": hints, "mistakes": mistakes, **options}
        new = Exercise(worked.__name__, worked, stages, **fields)
        if not new.stock:
            if new.name in EXERCISES and EXERCISES[new.name].stock:
                raise ValueError(f"The course has an exercise called {new.name}. Rename yours.")
            try_out(new)
        EXERCISES[new.name] = new
        return worked

    return register
