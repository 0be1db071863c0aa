"""What can be seen in a wrong array: a sign, a transpose, a factor, or a part that is missing.

Each guess is tested by undoing it. If the array then fits the measured slopes, the guess is right.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nncourse.checker.backprop.slopes import Point, Slopes
from nncourse.checker.verdict import Finding
from nncourse.support.inputs import Array

Mend = Callable[[Array, Array], Array]  # (the gradient, its weights) -> another array


@dataclass
class Sighting:
    """Array i of the learner's result at one point, beside the slopes that it should give."""

    point: Point
    i: int
    gradient: Array
    slopes: Slopes

    @property
    def weights(self) -> Array:
        """Return the weights that this array is the gradient of."""
        return self.point.arrays[self.i]


def mended_by(mend: Mend, seen: list[Sighting]) -> bool:
    """Return whether this change makes the gradient right, wherever it was seen."""
    return all(s.slopes.fit(mend(s.gradient, s.weights)) for s in seen)


def amount_missing(part: Mend, seen: list[Sighting]) -> float | None:
    """Return the number c for which gradient + c * part is right, if there is one."""
    gaps = np.concatenate([s.slopes.measured - s.slopes.predicted_by(s.gradient) for s in seen])
    units = np.concatenate([s.slopes.predicted_by(part(s.gradient, s.weights)) for s in seen])
    c = gaps @ units / (units @ units)  # least squares
    return c if mended_by(lambda g, w: g + c * part(g, w), seen) else None


def misshapen(seen: list[Sighting]) -> Finding:
    """Describe an array of the wrong shape, and say whether its values are right."""
    given, wanted = seen[0].gradient.shape, seen[0].weights.shape
    text = f"has the shape {given}, and its weights have {wanted}."
    if any(s.gradient.shape != given for s in seen) or np.prod(given) != np.prod(wanted):
        return Finding("wrong-shape", text)
    if given == wanted[::-1] and mended_by(lambda g, w: g.T, seen):
        return Finding("transposed", f"{text} It is the transpose of the right array.")
    if mended_by(lambda g, w: g.reshape(wanted), seen):
        return Finding("wrong-shape", f"{text} Its values are right.")
    return Finding("wrong-shape", text)


def scaled(seen: list[Sighting], lengths: dict[int, str]) -> Finding | None:
    """Describe an array that is a multiple of the right one, if it is."""
    c = amount_missing(lambda g, w: g, seen)
    if c is None:
        return None
    factor = 1 / (1 + c)
    if np.isclose(factor, -1, rtol=1e-3):
        return Finding("sign-flipped", "has the wrong sign, in every entry.")
    large = abs(factor) > 1
    times = abs(factor) if large else 1 / abs(factor)
    text = f"is {times:.4g} times too {'large' if large else 'small'}"
    text += ", and has the wrong sign." if factor < 0 else "."
    count = round(times)
    if count in lengths and np.isclose(times, count, rtol=1e-3):
        text += f" That is {lengths[count]}: look at what is summed or averaged."
    return Finding("constant-factor", text)


def outside_column_0(gradient: Array, weights: Array) -> Array:
    """Return the weights that are penalized when column 0 holds the biases, as in the lessons."""
    return weights * (np.arange(weights.shape[-1]) > 0) if weights.ndim else weights


def penalty_differs(seen: list[Sighting]) -> Finding | None:
    """Describe an array that is right but for the gradient of a penalty, if it is."""
    parts: list[tuple[str, Mend]] = [
        ("the weights themselves", lambda g, w: w),
        ("the weights outside column 0", outside_column_0),
        ("the signs of the weights", lambda g, w: np.sign(w)),
    ]
    for words, part in parts:
        if (c := amount_missing(part, seen)) is not None:
            verb = "lacks" if c > 0 else "has too much, by"
            text = f"{verb} {abs(c):.3g} times {words}. Compare it with the penalty in your loss."
            return Finding("penalty-differs", text)
    return None


def partly_wrong(seen: list[Sighting]) -> Finding | None:
    """Describe an array that is right but for its zeros, or for some rows or columns, if it is."""
    first = seen[0]
    zeros = first.gradient == 0
    parts = {f"is 0 in {zeros.sum()} of its {zeros.size} entries, and right in the others.": zeros}
    if zeros.ndim == 2:
        rows, columns = np.indices(zeros.shape)
        parts["is wrong only in column 0."] = columns == 0
        parts["is right only in column 0."] = columns > 0
        parts["is wrong only in row 0."] = rows == 0
        parts["is right only in row 0."] = rows > 0
    for text, suspect in parts.items():
        if suspect.any() and not suspect.all():
            others = first.point.slopes(first.i, among=~suspect)
            if others.clear and others.fit(first.gradient):
                return Finding("partly-wrong", text)
    return None


def symptom(seen: list[Sighting], lengths: dict[int, str]) -> Finding:
    """Describe what is wrong with an array, as the rest of a sentence that starts with its name.

    `lengths` names the arguments by their lengths, one of which is the number of examples.
    """
    if any(s.gradient.shape != s.weights.shape for s in seen):
        return misshapen(seen)
    if not all(np.isfinite(s.gradient).all() for s in seen):
        return Finding("not-finite", "holds a NaN or an infinity.")
    if not any(s.gradient.any() for s in seen):
        return Finding("all-zeros", "is 0 in every entry, though the loss has a slope there.")
    if not all(s.slopes.clear for s in seen):
        return Finding(None, "should be 0, since the loss does not depend on these weights.")
    shape = seen[0].weights.shape
    if shape == shape[::-1] and mended_by(lambda g, w: g.T, seen):
        return Finding("transposed", "is the transpose of the right array.")
    if found := scaled(seen, lengths) or penalty_differs(seen) or partly_wrong(seen):
        return found
    if seen[1:] and np.array_equal(seen[0].gradient, seen[1].gradient):
        return Finding(
            "ignores-weights", "stays the same when the weights that it is given change."
        )
    return Finding(None, "has the right shape, but not the right values.")
