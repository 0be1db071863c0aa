"""Strokes of ink, and their measures: size, slant, pen, and how near they are to each other."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from nncourse.reader.masks import TOUCHING
from nncourse.support.inputs import Array

SHORTEST_CURVE = 6  # pixels
MOST_POINTS = 500  # of a stroke, from which the gap to another is measured
STEEPEST_SLANT = 0.6  # of handwriting, in columns for each row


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
        """Return the two as one glyph."""
        return Glyph(np.append(self.rows, other.rows), np.append(self.columns, other.columns))

    @cached_property
    def mask(self) -> Array:
        """Mark the glyph's pixels, in an array the size of its box."""
        mask = np.zeros((self.height, self.width), bool)
        mask[self.rows - self.top, self.columns - self.left] = True
        return mask

    @cached_property
    def slant(self) -> float:
        """Return how many columns the glyph moves to the right for each row down."""
        down = self.rows - self.rows.mean()
        return float(down @ self.columns / (down @ down + 1))

    @property
    def is_stem(self) -> bool:
        """Return whether the glyph is one straight stroke, more or less upright."""
        spread = np.std(self.columns - self.slant * self.rows)
        thickness = self.mask.sum(axis=1).mean()
        return abs(self.slant) < 1 and spread < 0.04 * self.height + 0.3 * thickness

    @cached_property
    def pen(self) -> float:
        """Return the width of the glyph's strokes, from its area and its outline."""
        outline = sum(np.diff(np.pad(self.mask, 1), axis=axis).sum() for axis in (0, 1))
        return float(2 * len(self.rows) / outline)

    @cached_property
    def is_curved(self) -> bool:
        """Return whether the glyph bends, as every digit but 1 does, and is no line or blot."""
        if self.length < SHORTEST_CURVE:
            return False
        across, along = np.linalg.eigvalsh(np.cov(self.rows, self.columns))
        ellipse = 4 * np.pi * np.sqrt(abs(across * along))  # the area of a blot that spreads as far
        is_line, is_blot = across <= 0.01 * along, len(self.rows) >= 0.85 * ellipse
        return not (is_line or is_blot)

    def margin(self, shape: tuple[int, ...]) -> int:
        """Return how far the glyph is from the nearest border of a picture of that shape."""
        return min(self.top, self.left, shape[0] - self.bottom, shape[1] - self.right)

    def holds(self, stroke: Glyph) -> bool:
        """Return whether the stroke is one of those that make up this glyph."""
        return bool(np.any((self.rows == stroke.rows[0]) & (self.columns == stroke.columns[0])))


def strokes_in(inked: Array) -> list[Glyph]:
    """Return each connected piece of what is inked."""
    pieces, _ = ndimage.label(inked, TOUCHING)
    return [Glyph(*pixels) for pixels in ndimage.value_indices(pieces, ignore_value=0).values()]


def ink_of(glyphs: list[Glyph], ink: Array) -> Array:
    """Return the ink of these marks alone, with its soft edges."""
    chosen = np.zeros(ink.shape, bool)
    for glyph in glyphs:
        chosen[glyph.rows, glyph.columns] = True
    return ink * ndimage.maximum_filter(chosen, 3)


def box_gaps(glyphs: list[Glyph]) -> Array:
    """Return how far apart the glyphs' boxes are, (n, n): below zero where they overlap."""
    starts = np.array([(glyph.top, glyph.left) for glyph in glyphs])
    stops = np.array([(glyph.bottom, glyph.right) for glyph in glyphs])
    gaps = (starts[:, None] - stops).max(axis=2)
    return np.maximum(gaps, gaps.T)


def gap_between(a: Glyph, b: Glyph) -> float:
    """Return how many pixels of paper lie between two glyphs, where they come closest."""
    from scipy.spatial import KDTree  # slow to load, and a lone stroke does not need it

    of_a, of_b = (np.column_stack([glyph.rows, glyph.columns]) for glyph in (a, b))
    distances, _ = KDTree(of_a).query(of_b[:: len(of_b) // MOST_POINTS + 1])
    return distances.min() - 1


def overlap(a: Glyph, b: Glyph) -> float:
    """Return the share of the narrower one's width that lies above or below the other."""
    # Slanted digits share columns too, so measure along their slant.
    slant = np.clip((a.slant + b.slant) / 2, -STEEPEST_SLANT, STEEPEST_SLANT)
    one, other = (glyph.columns - slant * glyph.rows for glyph in (a, b))
    shared = min(one.max(), other.max()) - max(one.min(), other.min())
    return shared / (min(np.ptp(one), np.ptp(other)) + 1)
