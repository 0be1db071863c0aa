"""Strokes become digits, and digits become lines, by their sizes and places alone.

Neighbouring strokes are taken in pairs, the closest first, and joined if together they have the
build of one digit. Each threshold is a share of the strokes' own size, and was set by trial:
`python -m benchmarks pictures` measures a change.
"""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from nncourse.reader.strokes import Glyph, box_gaps, gap_between, overlap
from nncourse.support.inputs import Array

MOST_STROKES = 2000
STACKED = 0.4  # strokes with more `overlap` than this stand one above the other
USUAL_WIDTH, WIDEST = 0.75, 1.35  # of a digit, as shares of its height


def surrounds(outer: Glyph, inner: Glyph) -> bool:
    """Return whether `outer` is a box or a ring drawn round `inner`."""
    within = outer.top < inner.top and inner.bottom < outer.bottom
    if not within or not outer.left < inner.left < inner.right < outer.right:
        return False
    place = inner.rows[0] - outer.top, inner.columns[0] - outer.left
    return inner.height > 0.3 * outer.height and ndimage.binary_fill_holes(outer.mask)[place]


def belong_together(a: Glyph, b: Glyph, gap: float, tallest: float) -> bool:
    """Return whether two glyphs, `gap` apart, are parts of one digit no taller than `tallest`."""
    both = a | b
    short, tall = sorted([a, b], key=lambda glyph: glyph.height)
    left, right = sorted([a, b], key=lambda glyph: glyph.columns.mean())
    is_underline = short.width > 1.5 * both.height > tall.width
    if is_underline or both.height > max(tallest, 1.15 * tall.height):
        return False

    if short.height < 0.5 * tall.height:  # the bar of a 5, or the foot of a 1
        # The short one could still be a digit: a small 0, or the neighbour of a long tail.
        is_tall_enough = short.height > 0.55 * tallest
        is_small_digit = short.is_curved and short.height > 0.2 * tall.height
        could_be_digit = is_tall_enough or (is_small_digit and overlap(left, right) < 0.1)
        reach = 0.05 * tall.length if could_be_digit else 0.4 * tall.length
        return gap < min(0.7 * short.length, reach)

    if gap > 0.3 * both.height or both.width > 1.3 * both.height:  # too far apart, or too wide
        return False
    if a.height + b.height < 1.3 * both.height:  # one above the other, where the pen skipped
        slim = both.height > 2 * both.width and not (a.is_stem and b.is_stem)
        return gap < (0.06 if slim else 0.15) * both.height
    if right.is_stem and right.bottom - left.bottom > 0.22 * both.height:  # the arm of a 4
        return not left.is_stem or gap < 0.1 * both.height
    if gap < 0.07 * both.height and both.width < 0.8 * both.height:  # too narrow for two
        return not (a.is_stem or b.is_stem) or overlap(left, right) > STACKED
    return gap < 0.2 * both.height and overlap(left, right) > STACKED


def assembled(strokes: list[Glyph], size: float) -> list[Glyph]:
    """Join the strokes of each digit, and leave out frames. A tall stroke is `size` high."""
    if len(strokes) > MOST_STROKES:
        raise ValueError(f"The picture has over {MOST_STROKES:,} strokes. Crop it to the digits.")
    near = np.argwhere(np.triu(box_gaps(strokes) < 0.5 * size, 1))
    pairs = sorted((gap_between(strokes[i], strokes[j]), i, j) for i, j in near)
    either_way = [*near, *near[:, ::-1]]
    frames = {i for i, j in either_way if surrounds(strokes[i], strokes[j])}
    # Among several digits we know how tall one is. A lone digit may be in two halves.
    heights = [stroke.height for stroke in strokes if stroke.height > 0.6 * size]
    tallest = 1.35 * float(np.quantile(heights, 0.75)) if len(heights) > 2 else np.inf

    owners = {i: stroke for i, stroke in enumerate(strokes) if i not in frames}  # their digits
    for gap, i, j in pairs:
        a, b = owners.get(i), owners.get(j)
        if a and b and a is not b and belong_together(a, b, gap, tallest):
            both = a | b
            owners = {k: both if owner in (a, b) else owner for k, owner in owners.items()}
    return list(dict.fromkeys(owners.values()))


def parted(glyph: Glyph) -> list[Glyph]:
    """Cut digits that touch where there is least ink. A shape that is not wide is left whole."""
    if glyph.width < WIDEST * glyph.height:
        return [glyph]
    count = max(2, round(glyph.width / (USUAL_WIDTH * glyph.height)))
    # A cut down a column is judged by the strokes and the ink that it goes through, and by how far
    # it is from where digits of equal width would meet.
    ink = glyph.mask.sum(axis=0)
    crossings = np.diff(glyph.mask, axis=0, prepend=False, append=False).sum(axis=0) / 2
    damage = crossings + ink / ink.mean() / 2
    digits_along = np.arange(glyph.width) / (glyph.width / count)
    cuts = [np.argmin(damage + (4 * (digits_along - k)) ** 2) for k in range(1, count)]

    columns = glyph.columns - glyph.left
    shares = [(start <= columns) & (columns < stop) for start, stop in pairwise([0, *cuts, np.inf])]
    parts = [Glyph(glyph.rows[share], glyph.columns[share]) for share in shares if share.any()]
    return parts if min(part.height for part in parts) > 0.7 * glyph.height else [glyph]


def levelled(centres: Array, size: float) -> Array:
    """Turn the digits' centres, x + iy, until the way from each to the next is level on average."""
    steps = centres - centres[:, None]
    is_to_the_right = abs(steps.imag) < 0.5 * steps.real
    distances = np.where(is_to_the_right, abs(steps), np.inf)
    to_next = steps[np.arange(len(centres)), distances.argmin(axis=1)]
    has_neighbour = distances.min(axis=1) < 2.5 * size
    return centres * np.exp(-1j * np.angle(to_next[has_neighbour].sum()))


def in_reading_order(digits: list[Glyph]) -> list[Glyph]:
    """Sort digits line after line, each from left to right. The lines may slope."""
    size = float(np.median([digit.height for digit in digits]))
    centres = np.array([complex(d.left + d.right, d.top + d.bottom) / 2 for d in digits])
    centres = levelled(centres, size)
    x, y = centres.real, centres.imag
    lines: list[list[int]] = []
    for k in np.argsort(x):  # each joins the line whose last three digits are most level with it
        offsets = [abs(y[k] - y[line[-3:]].mean()) for line in lines]
        if offsets and min(offsets) < 0.75 * size:
            lines[np.argmin(offsets)].append(k)
        else:
            lines.append([k])
    lines.sort(key=lambda line: y[line].mean())
    return [digits[k] for line in lines for k in line]
