"""Problems to work by hand, for `practice`, `nncourse worksheets` and lesson 06's stepper.

| File            | Job                                                                    |
|-----------------|------------------------------------------------------------------------|
| `arithmetic.py` | A formula that can be written out, worked out, and worked with rounding |
| `rules.py`      | Each rule of the lessons as such a formula, with its usual slips       |
| `topics.py`     | Draws the numbers, and chooses which steps to ask for                  |
| `judging.py`    | What to say of each value that a learner types                         |
| `showing.py`    | A problem's picture, numbers and worked steps, for a screen or paper   |
| `form.py`       | The widget                                                             |
"""

from __future__ import annotations

import secrets
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nncourse.problems.form import Form

SEEDS = 100_000  # few enough that one is easy to type again


def practice(topic: str, seed: int | None = None) -> Form:
    """Show a problem to work by hand, and check each value as you type it.

    `topic` is "shapes", "forward", "cost", "backprop" or "numerical". The numbers are new each
    time, unless you give a `seed`: a whole number, which gives the same problem again.
    """
    __tracebackhide__ = True  # IPython then shows the learner's own line, and not these
    from nncourse.problems.form import Form  # or the checker's child would wait for matplotlib

    return Form(topic, secrets.randbelow(SEEDS) if seed is None else seed)
