"""Show where the learner's code raised, and translate NumPy's usual complaints."""

import linecache
import re
import traceback

import numpy as np

from nncourse.exercises.running import Function, unwrapped
from nncourse.exercises.verdict import Block, Prose, Quote

WANTS_ONE_NUMBER = re.compile("truth value of an array|arrays can be converted to Python scalars")
INNER_SIZES = re.compile(r"size (\d+) is different from (\d+)|(\d+) \(dim \d\) != (\d+)")
SHAPE = re.compile(r"\(([\d, ]+)\)")
ADVICE = {
    NameError: "Python does not know that name here. Check its spelling, and that it is an "
    "argument, or is set before this line, or comes from a cell that you have run.",
    IndexError: "An index is out of range. Indices start at 0 and stop one short of the length.",
    SystemExit: "It tries to stop Python. Hand the answer back with `return` instead.",
    RecursionError: "It calls itself without end. Look at the case that should stop it.",
}


def words_of(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error))  # survives a broken __str__


def location(function: Function, error: BaseException) -> list[Block]:
    """The last of the learner's own lines to run, the error, and the shapes on that line."""
    home = getattr(unwrapped(function), "__globals__", None)
    own = [(f, n) for f, n in traceback.walk_tb(error.__traceback__) if f.f_globals is home]
    if not own:
        return [Quote(words_of(error))]
    frame, number = own[-1]
    line = linecache.getline(frame.f_code.co_filename, number).strip()
    values = {name: frame.f_locals.get(name) for name in re.findall(r"[A-Za-z_]\w*", line, re.A)}
    shapes = [f"`{name}` is {a.shape}" for name, a in values.items() if isinstance(a, np.ndarray)]
    quote = Quote(f"line {number} of {frame.f_code.co_name}: {line}\n{words_of(error)}")
    return [quote, Prose(f"On that line, {', '.join(shapes)}.")] if shapes else [quote]


def shape_advice(words: str, backward: bool) -> str:
    delta = " Going back, the bias unit's delta has to be dropped." * backward
    if inner := INNER_SIZES.search(words):
        a, b = (int(size) for size in inner.groups() if size)
        if abs(a - b) == 1:
            return (
                "The inner sizes of a matrix product differ by one, which points to the bias. "
                f"The bias weights need a bias unit: an input that is always 1.{delta}"
            )
        return (
            "A matrix product needs as many columns on its left as rows on its right. Look for a "
            "missing transpose, factors in the wrong order, or `@` where you mean `*`."
        ) + backward * " `.T` does nothing to a 1-D array: an outer product needs `np.outer`."
    shapes = [[int(n) for n in re.findall(r"\d+", shape)] for shape in SHAPE.findall(words)]
    if "broadcast" in words and len(shapes) > 1:
        left, right = shapes[:2]
        if [abs(a - b) for a, b in zip(left[::-1], right[::-1], strict=False) if a != b] == [1]:
            return (
                "The shapes differ by one, which points to the bias: one side includes it and the "
                f"other does not. Look for a missing bias unit, or a dropped bias column.{delta}"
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


def advice(error: BaseException, signature: str) -> str:
    words = words_of(error)
    if isinstance(error, TypeError) and re.search("positional argument", words):
        return f"A call has the wrong number of arguments. The check itself calls `{signature}`."
    if re.search(r"bitwise_xor|for \^", words):
        return "In Python a power is written `**`. The sign `^` means something else."
    if "object is not callable" in words:
        return "Python reads `a(b)` as a call. To multiply, write `*`. To index, write `a[b]`."
    general = (text for kind, text in ADVICE.items() if isinstance(error, kind))
    about_shapes = shape_advice(words, backward=signature.startswith("backprop"))
    return about_shapes or next(general, "Start from the message above.")
