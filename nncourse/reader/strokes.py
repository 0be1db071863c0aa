"""Strokes of ink become digits, and digits become lines, by their sizes and places alone."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import ndimage

from nncourse.support.inputs import Array

MOST_STROKES = 2000


@dataclass(eq=False)
class Glyph:
    """A stroke, or the strokes of one digit, as the rows and columns of its pixels."""

    rows: Array
    columns: Array

    def __post_init__(self) -> None:
        self.top, self.bottom = int(self.rows.min()), int(self.rows.max()) + 1
        self.left, self.right = int(self.columns.min()), int(self.columns.max()) + 1
        self.height, self.width = self.bottom - self.top, self.right - self.left
        self.length = max(self.height, self.width)

    def __or__(self, other: Glyph) -> Glyph:
        return Glyph(np.append(self.rows, other.rows), np.append(self.columns, other.columns))

    @property
    def box(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom, self.left : self.right]

    @cached_property
    def mask(self) -> Array:
        mask = np.zeros((self.height, self.width), bool)
        mask[self.rows - self.top, self.columns - self.left] = True
        return mask

    @cached_property
    def slant(self) -> float:
        down = self.rows - self.rows.mean()
        return float(down @ self.columns / (down @ down + 1))

    @property
    def is_stem(self) -> bool:
        """Return whether the glyph is one straight stroke, more or less upright."""
        spread = np.std(self.columns - self.slant * self.rows)
        return abs(self.slant) < 1 and spread < 0.04 * self.height + 0.3 * np.mean(self.mask.sum(1))

    @cached_property
    def pen(self) -> float:
        """Return the width of the glyph's strokes, from its area and its outline."""
        outline = sum(np.diff(np.pad(self.mask, 1), axis=axis).sum() for axis in (0, 1))
        return float(2 * len(self.rows) / outline)

    @cached_property
    def is_curved(self) -> bool:
        """Return whether the glyph bends, as every digit but 1 does, and is no line or blot."""
        if self.length < 6:
            return False
        across, along = np.linalg.eigvalsh(np.cov(self.rows, self.columns))
        ellipse = 4 * np.pi * np.sqrt(abs(across * along))  # the area of a blot that spreads as far
        return bool(across > 0.01 * along and len(self.rows) < 0.85 * ellipse)

    def margin(self, shape: tuple[int, ...]) -> int:
        """Return how far the glyph is from the nearest border of a picture of that shape."""
        return min(self.top, self.left, shape[0] - self.bottom, shape[1] - self.right)

    def holds(self, stroke: Glyph) -> bool:
        return bool(np.any((self.rows == stroke.rows[0]) & (self.columns == stroke.columns[0])))


def strokes_in(inked: Array) -> list[Glyph]:
    pieces, _ = ndimage.label(inked, np.ones((3, 3)))
    return [Glyph(*pixels) for pixels in ndimage.value_indices(pieces, ignore_value=0).values()]


def ink_of(glyphs: list[Glyph], ink: Array) -> Array:
    """Return the ink of these marks alone, with its soft edges."""
    chosen = np.zeros(ink.shape, bool)
    for glyph in glyphs:
        chosen[glyph.rows, glyph.columns] = True
    return ink * ndimage.maximum_filter(chosen, 3)


def box_gaps(glyphs: list[Glyph]) -> Array:
    """Return how far apart the glyphs' boxes are, (n, n).

    A gap is below zero where they overlap.
    """
    starts = np.array([(glyph.top, glyph.left) for glyph in glyphs])
    stops = np.array([(glyph.bottom, glyph.right) for glyph in glyphs])
    gaps = (starts[:, None] - stops).max(axis=2)
    return np.maximum(gaps, gaps.T)


def gap_between(a: Glyph, b: Glyph) -> float:
    from scipy.spatial import KDTree  # slow to load, and a lone stroke does not need it

    points = [np.column_stack([glyph.rows, glyph.columns]) for glyph in (a, b)]
    return KDTree(points[0]).query(points[1][:: len(b.rows) // 500 + 1])[0].min() - 1


def surrounds(outer: Glyph, inner: Glyph) -> bool:
    """Return whether `outer` is a box or a ring drawn round `inner`."""
    within = outer.top < inner.top and inner.bottom < outer.bottom
    if not within or not outer.left < inner.left < inner.right < outer.right:
        return False
    place = inner.rows[0] - outer.top, inner.columns[0] - outer.left
    return inner.height > 0.3 * outer.height and ndimage.binary_fill_holes(outer.mask)[place]


def belong_together(a: Glyph, b: Glyph, gap: float, tallest: float) -> bool:
    """Return whether they are parts of one digit, which is no taller than `tallest`."""
    both = a | b
    short, tall = sorted([a, b], key=lambda glyph: glyph.height)
    left, right = sorted([a, b], key=lambda glyph: glyph.columns.mean())
    underline = short.width > 1.5 * both.height > tall.width
    if underline or both.height > max(tallest, 1.15 * tall.height):
        return False
    if short.height < 0.5 * tall.height:  # the bar of a 5, or the foot of a 1
        # The short one could still be a digit: a small 0, or the neighbour of a long tail.
        could_be_digit = short.height > 0.55 * tallest or (
            short.is_curved and short.height > 0.2 * tall.height and overlap(left, right) < 0.1
        )
        reach = 0.05 * tall.length if could_be_digit else 0.4 * tall.length
        return gap < min(0.7 * short.length, reach)
    if gap > 0.3 * both.height or both.width > 1.3 * both.height:
        return False
    if a.height + b.height < 1.3 * both.height:  # one above the other, where the pen skipped
        slim = both.height > 2 * both.width and not (a.is_stem and b.is_stem)
        return gap < (0.06 if slim else 0.15) * both.height
    if right.is_stem and right.bottom - left.bottom > 0.22 * both.height:  # the arm of a 4
        return not left.is_stem or gap < 0.1 * both.height
    if gap < 0.07 * both.height and both.width < 0.8 * both.height:  # too narrow for two
        return not (a.is_stem or b.is_stem) or overlap(left, right) > 0.4
    return gap < 0.2 * both.height and overlap(left, right) > 0.4


def overlap(a: Glyph, b: Glyph) -> float:
    """Return the share of the narrower one's width that lies above or below the other."""
    # Slanted digits share columns too, so measure along their slant.
    slant = np.clip((a.slant + b.slant) / 2, -0.6, 0.6)
    one, other = (glyph.columns - slant * glyph.rows for glyph in (a, b))
    shared = min(one.max(), other.max()) - max(one.min(), other.min())
    return shared / (min(np.ptp(one), np.ptp(other)) + 1)


def assembled(strokes: list[Glyph], size: float) -> list[Glyph]:
    """Put the strokes of each digit together, the closest first. `size` is a tall stroke's."""
    if len(strokes) > MOST_STROKES:
        raise ValueError(f"The picture has over {MOST_STROKES:,} strokes. Crop it to the digits.")
    near = np.argwhere(np.triu(box_gaps(strokes) < 0.5 * size, 1))
    pairs = sorted((gap_between(strokes[i], strokes[j]), i, j) for i, j in near)
    either_way = [*near, *near[:, ::-1]]
    frames = {i for i, j in either_way if surrounds(strokes[i], strokes[j])}
    # Among several digits we know how tall one is. A lone digit may be in two halves.
    heights = [stroke.height for stroke in strokes if stroke.height > 0.6 * size]
    tallest = 1.35 * float(np.quantile(heights, 0.75)) if len(heights) > 2 else np.inf
    owners = {i: stroke for i, stroke in enumerate(strokes) if i not in frames}
    for gap, i, j in pairs:
        a, b = owners.get(i), owners.get(j)
        if a and b and a is not b and belong_together(a, b, gap, tallest):
            both = a | b
            owners = {k: both if owner in (a, b) else owner for k, owner in owners.items()}
    return list(dict.fromkeys(owners.values()))


def parted(glyph: Glyph) -> list[Glyph]:
    """Cut digits that touch where there is least ink. A shape that is not wide is left whole."""
    ink = glyph.mask.sum(axis=0)
    if glyph.width < 1.35 * glyph.height:
        return [glyph]
    count = max(2, round(glyph.width / (0.75 * glyph.height)))
    places, pitch = np.arange(glyph.width), glyph.width / count
    crossings = np.diff(glyph.mask, axis=0, prepend=False, append=False).sum(axis=0) / 2
    damage = crossings + ink / ink.mean() / 2
    cuts = [np.argmin(damage + (4 * (places / pitch - k)) ** 2) for k in range(1, count)]
    columns = glyph.columns - glyph.left
    shares = [(start <= columns) & (columns < stop) for start, stop in pairwise([0, *cuts, np.inf])]
    parts = [Glyph(glyph.rows[share], glyph.columns[share]) for share in shares if share.any()]
    return parts if min(part.height for part in parts) > 0.7 * glyph.height else [glyph]


def in_reading_order(digits: list[Glyph]) -> list[Glyph]:
    """Sort digits line after line, each from left to right. The lines may slope."""
    places = np.array([complex(d.left + d.right, d.top + d.bottom) / 2 for d in digits])
    size = np.median([digit.height for digit in digits])
    steps = places - places[:, None]
    distances = np.where(abs(steps.imag) < 0.5 * steps.real, abs(steps), np.inf)
    to_next = steps[np.arange(len(digits)), distances.argmin(axis=1)]
    to_next = to_next[distances.min(axis=1) < 2.5 * size]
    if len(to_next):
        places *= np.exp(-1j * np.angle(to_next.sum()))
    lines: list[list[int]] = []
    for k in np.argsort(places.real):
        offsets = [abs(places[k].imag - places[line[-3:]].imag.mean()) for line in lines]
        if offsets and min(offsets) < 0.75 * size:
            lines[np.argmin(offsets)].append(k)
        else:
            lines.append([k])
    lines.sort(key=lambda line: places[line].imag.mean())
    return [digits[k] for line in lines for k in line]
