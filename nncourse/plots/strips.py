"""Cut a picture into upright strips, which a page sets side by side, or stacks on a phone."""

import math
from itertools import pairwise

import numpy as np
from matplotlib.text import Text

from nncourse.plots.picture import PANEL, Picture


def smallest_text(picture: Picture) -> float:
    """Find the size in points of the picture's smallest text. It is infinite if there is none."""
    texts = list(picture.texts)
    for axes in picture.axes:
        shown = axes.findobj(Text) if axes.axison else [axes.title]
        texts += [*axes.texts, *(text for text in shown if text.get_text())]
    return min((text.get_fontproperties().get_size() for text in texts), default=math.inf)


def strips(picture: Picture) -> list[tuple[int, int]]:
    """Cut a drawn picture into the fewest strips that a phone can read: (left, right) pixels."""
    width, _ = picture.canvas.get_width_height()
    widest = PANEL * picture.dpi * smallest_text(picture) / 10
    if width <= widest:
        return [(0, width)]
    # A cut may fall in a gutter between panels, or on a seam within one.
    spans = np.array([box.intervalx for axes in picture.axes if (box := axes.get_tightbbox())])
    lefts, rights = np.sort(spans, axis=0).T
    gutters = ((rights[:-1] + lefts[1:]) / 2)[rights[:-1] <= lefts[1:]]
    seams = [axes.transData.transform((x, 0))[0] for axes, x in picture.seams]
    places = np.round([0, *gutters, *seams, width]).astype(int)
    for count in range(1, len(places) + 1):
        evenly = np.linspace(0, width, count + 1)
        cuts = sorted({places[abs(places - x).argmin()] for x in evenly})
        if np.diff(cuts).max() <= widest:
            break
    return list(pairwise(map(int, cuts)))
