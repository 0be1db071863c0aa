"""Why the polynomial terms number C(n + r, r): each is one row of balls and walls."""

from __future__ import annotations

from collections import Counter
from itertools import combinations

from nncourse.plots.diagrams import CENTRED, SUBSCRIPTS
from nncourse.plots.picture import FAINT, INK, ORANGE, PANEL, PAPER, SUPERSCRIPTS, Picture

MOST_PLACES = 5


def balls_and_walls(n: int, degree: int) -> Picture:
    """Draw every term in n inputs up to `degree`, as that many balls among n walls."""
    places = n + degree
    if min(n, degree) < 1 or places > MOST_PLACES:
        raise ValueError(f"n and degree should be at least 1, and add up to at most {MOST_PLACES}.")
    names = ["1", *(f"x{j}".translate(SUBSCRIPTS) for j in range(1, n + 1))]
    rows = list(combinations(range(places), degree))
    alt = f"{len(rows)} rows of balls and walls, each beside the term that it stands for."
    picture = Picture(alt, height=0.45 + 0.4 * len(rows), width=PANEL)
    (axes,) = picture.panels()
    for row, balls in enumerate(rows):
        for place in range(places):
            axes.plot(place, row, "s", ms=24, color=PAPER)
            if place in balls:
                axes.plot(place, row, "o", ms=15, color=ORANGE)
            else:
                axes.plot(place, row, "|", ms=22, mew=3.5, color=INK)
        # A ball's box is the number of walls to its left.
        factors = [names[place - earlier] for earlier, place in enumerate(balls)]
        axes.text(places + 1.6, row, " × ".join(factors), **CENTRED)
        axes.text(places + 4.6, row, term(factors), **CENTRED)
    headings = {(places - 1) / 2: f"{places} places", places + 1.6: "factors", places + 4.6: "term"}
    for x, heading in headings.items():
        axes.text(x, -0.9, heading, color=FAINT, **CENTRED)
    axes.set(xlim=(-1, places + 6), ylim=(len(rows) - 0.4, -1.3))
    axes.set_axis_off()
    return picture


def term(factors: list[str]) -> str:
    """Write a product of inputs, such as x₁²x₂."""
    powers = Counter(factor for factor in factors if factor != "1")
    raised = (
        name + str(power).translate(SUPERSCRIPTS) if power > 1 else name
        for name, power in powers.items()
    )
    return "".join(raised) or "1"
