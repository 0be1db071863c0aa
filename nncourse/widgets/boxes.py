"""Boxes in which a number is typed, and the note that says why it was not taken."""

import math
import re
from html import escape

import ipywidgets

STYLE = """
.nn-box { width: 68px }
.nn-box label { position: absolute; clip-path: inset(50%) }
.nn-box input { text-align: center; padding: 0 !important }
.nn-note { width: 0; min-width: 100%; margin: 0 }
.nn-note p { margin: 0 2px 4px; line-height: 1.4 }
"""


def typed_number(typed: str) -> float:
    """Read a number written as in 0.5, 0,5, 1,000 or 1e-6. Anything else raises a ValueError."""
    text = typed.strip().replace("−", "-")
    in_thousands = re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    try:
        number = float(text.replace(",", "" if in_thousands else "."))
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise ValueError(f"“{typed:.20}” is not a number." if text else "The box was empty.")
    return number


def number_box(name: str, text: str) -> ipywidgets.Text:
    """Return a box whose name is spoken but not shown.

    It takes text, since a browser's box for numbers drops keys: there, 0,5 becomes 5.
    """
    return ipywidgets.Text(text, description=name, continuous_update=False).add_class("nn-box")


class Note(ipywidgets.HTML):
    """A line under some boxes. It takes no room while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        self.add_class("nn-note")

    def say(self, words: str) -> None:
        self.value = f"<p>{escape(words)}</p>" if words else ""
