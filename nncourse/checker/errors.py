"""Show where the learner's code raised, and translate NumPy's usual complaints."""

import ast
import inspect
import linecache
import re
import traceback
from dataclasses import replace
from itertools import takewhile
from types import FrameType

import numpy as np

from nncourse.checker import runner, source
from nncourse.checker.definition import EXERCISES, Exercise
from nncourse.checker.evidence import has_bias
from nncourse.checker.helpers import passes_its_check
from nncourse.checker.verdict import Block, Finding, Prose, Quote, Verdict, failed

WANTS_ONE_NUMBER = re.compile("truth value of an array|arrays can be converted to Python scalars")
STOPS = {
    "time": Finding(
        "never-ends",
        f"It was still running after {runner.SECONDS} seconds, on a small test, so I stopped it. "
        "If it has a `while` loop, look at what should end it, and whether that ever changes.",
    ),
    "memory": Finding(
        "too-much-memory",
        f"It asks for more than {runner.MEMORY >> 30} GB on a small test. Look for a list that "
        "grows without end, or an array with far too large a shape.",
    ),
    "crashed": Finding("raises", "It makes Python itself stop, so there is no error to show."),
}
INNER_SIZES = re.compile(r"size (\d+) is different from (\d+)|(\d+) \(dim \d\) != (\d+)")
SHAPE = re.compile(r"\(([\d, ]+)\)")
MODULES = {
    **{name: f"import {name}" for name in ("math", "itertools", "random", "scipy", "numpy")},
    **{name: f"from math import {name}" for name in ("comb", "factorial")},
    **{name: f"from numpy import {name}" for name in ("exp", "log", "sqrt", "zeros", "ones")},
    **{name: f"from scipy.optimize import {name}" for name in ("minimize", "fmin_cg")},
    "optimize": "from scipy import optimize",
    "np": "import numpy as np",
    "nc": "import nncourse as nc",
}
COMPLAINTS = {
    r"bitwise_xor|for \^": "In Python a power is written `**`. The sign `^` means something else.",
    "object is not callable": "Python reads `a(b)` as a call. To multiply, write `*`. To index, "
    "write `a[b]`.",
    "boolean (negative|subtract)": "A comparison such as `y == k` gives booleans, which NumPy will "
    "not negate or subtract. Turn them into numbers first, with `.astype(float)`.",
    "OptimizeResult": "`minimize` returns a whole report. The weights that it found are its `.x`.",
    WANTS_ONE_NUMBER.pattern: "Something here wants a single number, and gets a whole array. `if`, "
    "`max`, `float` and the `math` module all do; NumPy's own functions work on every entry.",
}
ADVICE = {
    NameError: "Python does not know that name here. Check its spelling, and that it is an "
    "argument, or is set before this line, or comes from a cell that you have run.",
    IndexError: "An index is out of range. Indices start at 0 and stop one short of the length.",
    SystemExit: "It tries to stop Python. Hand the answer back with `return` instead.",
    MemoryError: STOPS["memory"].text,
    RecursionError: "It calls itself without end. Look at the case that should stop it.",
}


def words_of(error: BaseException) -> str:
    """Return the last line of a traceback, such as "ValueError: ..."."""
    return "".join(traceback.format_exception_only(error))  # survives a broken __str__


def wants_one(error: BaseException) -> bool:
    """Return whether the error says that an array was given where one number was wanted."""
    return bool(WANTS_ONE_NUMBER.search(words_of(error)))


def is_missing_import(error: BaseException | None) -> bool:
    """Return whether the error is about a module or an exercise that has not been brought in."""
    return isinstance(error, NameError) and error.name in (*MODULES, *EXERCISES)


def own_frames(error: BaseException) -> list[tuple[FrameType, int]]:
    """Return the learner's own calls in a traceback, outermost first, each with its line number."""
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame, n) for frame, n in frames if source.is_own(frame.f_code.co_filename)]


def likeliest_loop(stack: list[tuple[str, int]]) -> tuple[str, int] | None:
    """Return the file and line of the running loop that is likeliest to be endless, if any runs.

    A `while` comes before a `for`, and then an inner loop before an outer one.
    """
    loops = [
        ((isinstance(node, ast.While), -depth, node.lineno), (filename, node.lineno))
        for depth, (filename, number) in enumerate(stack)
        for node in ast.walk(source.parse_file(filename))
        if isinstance(node, ast.While | ast.For) and node.lineno <= number <= (node.end_lineno or 0)
    ]
    return max(loops)[1] if loops else None


def stopped(stop: runner.Stopped) -> Verdict:
    """Return the verdict on an answer that hit a limit, which blames the loop or line it was in."""
    finding = STOPS[stop.reason]
    if not stop.stack:
        return failed([finding], Prose(finding.text))
    filename, number = (stop.reason == "time" and likeliest_loop(stop.stack)) or stop.stack[0]
    line = linecache.getline(filename, number).strip()
    verdict = failed(
        [finding], Prose(f"{finding.text} It was here:"), Quote(f"line {number}: {line}")
    )
    return replace(verdict, lines=(line,) if line else ())


def is_checked(frame: FrameType) -> bool:
    """Return whether a frame's function passes its own check, so that its call is at fault."""
    helper = frame.f_globals.get(frame.f_code.co_name)
    return inspect.isfunction(helper) and passes_its_check(helper)


def location(error: BaseException) -> list[Block]:
    """Show the last of the learner's own lines to run, the error, and the shapes on that line."""
    own = own_frames(error)
    if not own:
        return [Quote(words_of(error))]
    frame, number = [own[0], *takewhile(lambda call: not is_checked(call[0]), own[1:])][-1]
    line = linecache.getline(frame.f_code.co_filename, number).strip()
    values = {name: frame.f_locals.get(name) for name in re.findall(r"[A-Za-z_]\w*", line, re.A)}
    shapes = [f"`{name}` is {a.shape}" for name, a in values.items() if isinstance(a, np.ndarray)]
    quote = Quote(f"line {number} of {frame.f_code.co_name}: {line}\n{words_of(error)}")
    return [quote, Prose(f"On that line, {', '.join(shapes)}.")] if shapes else [quote]


def shape_advice(words: str, biased: bool = False) -> str:
    """Say what a complaint about shapes suggests. Only a `biased` exercise hears of the bias."""
    if inner := INNER_SIZES.search(words):
        a, b = (int(size) for size in inner.groups() if size)
        if biased and abs(a - b) == 1:
            return (
                "The inner sizes of a matrix product differ by one, which points to the bias. "
                "The bias weights need a bias unit: an input that is always 1."
            )
        return (
            "A matrix product needs as many columns on its left as rows on its right. Look for a "
            "missing transpose, factors in the wrong order, or `@` where you mean `*`."
        )
    shapes = [[int(n) for n in re.findall(r"\d+", shape)] for shape in SHAPE.findall(words)]
    if "broadcast" in words and len(shapes) > 1:
        left, right = shapes[:2]
        gaps = [abs(a - b) for a, b in zip(left[::-1], right[::-1], strict=False) if a != b]
        if biased and gaps == [1]:
            return (
                "The shapes differ by one, which points to the bias: one side includes it and the "
                "other does not. Look for a missing bias unit, or a dropped bias column."
            )
        if left == right[::-1]:
            return "One shape is the other's mirror image, so look for a missing transpose."
        return (
            "`*`, `+` and `-` work entry by entry, and these shapes do not line up. If you want "
            "weighted sums, that is the matrix product `@`, and one side may need a transpose."
        )
    if "concatenat" in words or "same number of dimensions" in words:
        return (
            "The pieces that you join do not fit. Joined side by side, all need the same number "
            "of dimensions and of rows: `(m,)` is not the same as `(m, 1)`."
        )
    return ""


def about_shapes(error: BaseException) -> bool:
    """Return whether the error is one of NumPy's complaints that two shapes do not fit."""
    return bool(shape_advice(words_of(error)))


def missing_name(name: str) -> str:
    """Say how to bring in a module, a library's function or an exercise that is not defined."""
    if name not in MODULES:
        return (
            f"`{name}` is another exercise, which is not defined here yet. Run the cells above "
            "this one (Run > Run All Above Selected Cell). If none of them defines it, put "
            f'`{name} = mine.use("{name}")` above your answer.'
        )
    if MODULES[name].startswith("import"):
        return f"`{name}` has not been imported. Add `{MODULES[name]}`, or run its cell."
    return (
        f"`{name}` is not defined in this notebook. If you mean the library's, add "
        f"`{MODULES[name]}`. If it is a helper of yours, run its cell, or copy it here."
    )


def general_advice(error: BaseException, exercise: Exercise) -> str:
    """Say what an error usually means, in any exercise."""
    words, signature = words_of(error), exercise.signature
    if isinstance(error, NameError) and is_missing_import(error):
        return missing_name(str(error.name))
    if isinstance(error, TypeError) and re.search("positional argument", words):
        return f"A call has the wrong number of arguments. The check itself calls `{signature}`."
    known = (text for pattern, text in COMPLAINTS.items() if re.search(pattern, words))
    general = (text for kind, text in ADVICE.items() if isinstance(error, kind))
    shapes = shape_advice(words, has_bias(exercise))
    return next(known, "") or shapes or next(general, "Start from the message above.")


def advice(error: BaseException, exercise: Exercise) -> str:
    """Return the general advice for an error, and any of the exercise's own that matches."""
    general = general_advice(error, exercise)
    said = f"{words_of(error)} {general}"
    return " ".join([general, *(t for p, t in exercise.advice.items() if re.search(p, said))])
