"""Ink that is no digit. Specks and lines may be passed over, but writing and signs may not."""

import numpy as np

from nncourse.reader.strokes import Glyph
from nncourse.support.inputs import Array

SMALLEST = 0.15  # of a digit's height; below that, a mark is a speck whatever its shape
MUCH = 0.1  # of the number of digits
BOLD, FAINT = 0.6, 0.25  # a mark's darkness, where the writing's is 1
BESIDE = 0.7  # of a digit's height; a sign stands no further from it than this


def looks_written(mark: Glyph, size: float, dark: Array) -> bool:
    """Return whether a mark that was left out might be a digit, where digits are `size` high."""
    if mark.margin(dark.shape) == 0 or not mark.is_curved:  # as edges of paper and ruled lines are
        return False
    darkest = dark[mark.rows, mark.columns].max()
    if darkest > BOLD:
        return mark.height > SMALLEST * size
    # Shadows and the remains of a grid are faint too, so it needs a digit's size as well.
    return darkest > FAINT and 0.6 * size < mark.height and mark.length < 1.6 * size


def check_little_is_left(unread: int, digits: int) -> None:
    """Refuse a picture in which the `unread` marks are many, beside the digits that were found."""
    if unread > MUCH * digits:
        raise ValueError(
            f"{unread} of the {unread + digits} marks that look like writing would be left out: "
            "they are much smaller, larger or fainter than the rest. Crop the picture to digits "
            "of one size and one pen, or write them again."
        )


def sign_of(mark: Glyph, digits: list[Glyph]) -> str | None:
    """Return the name of the sign that a small stroke seems to be, if any.

    A minus sign is flat, and halfway down the digit after it. A point is low, between two digits.
    """
    row, column = mark.rows.mean(), mark.columns.mean()
    # How far down each neighbour the mark lies, from 0 to 1.
    before, after = list[float](), list[float]()
    for digit in digits:
        down = (row - digit.top) / digit.height
        if not 0 < down < 1.3 or mark.length > 0.8 * digit.height:
            continue
        # The mark may have been joined to this digit, so look at the digit's other columns.
        rest = (digit.columns < mark.left) | (digit.columns >= mark.right)
        if np.sum(~rest) > len(mark.rows) and digit.holds(mark):
            return None  # it is a part of this digit, above or below another part
        gap = max(digit.left - mark.right, mark.left - digit.right)
        if rest.any() and gap < BESIDE * digit.height:
            (after if digit.columns[rest].mean() > column else before).append(down)
    is_flat, is_round = mark.width > 2.5 * mark.height, mark.width < 2 * mark.height
    if is_flat and any(0.3 < down < 0.7 for down in after):
        return "a minus sign or a dash"
    if is_round and before and after and min(before + after) > 0.7:
        return "a point or a comma"
    return None


def check_for_signs(strokes: list[Glyph], digits: list[Glyph]) -> None:
    """Refuse a picture with a sign among its digits, or 3.5 would be read as 35."""
    size = np.median([digit.height for digit in digits])
    pen = np.median([digit.pen for digit in digits])
    for mark in strokes:
        is_small = mark.height < 0.4 * size and mark.pen > 0.6 * pen
        if is_small and (sign := sign_of(mark, digits)):
            raise ValueError(
                f"There seems to be {sign} among the digits, and only digits can be read. "
                "Leave it out, or read the digits on each side of it separately."
            )
