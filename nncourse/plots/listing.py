"""Show the package's own code in a lesson, so that the code shown is the code that runs."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any


class Listing(str):
    """Source code, which a notebook shows highlighted."""

    summary = ""  # the line to click on, if the code is folded away

    def _repr_markdown_(self) -> str:
        code = f"```python\n{self}```"
        if self.summary:
            return f"<details><summary>{self.summary}</summary>\n\n{code}\n\n</details>"
        return code

    def __repr__(self) -> str:
        return str(self)


def source(*functions: Callable[..., Any], folded: bool = False) -> Listing:
    """Show the source of the functions, highlighted. If `folded`, it opens with a click."""
    listing = Listing("\n\n".join(inspect.getsource(function) for function in functions))
    if folded:
        names = ", ".join(f"<code>{function.__name__}</code>" for function in functions)
        listing.summary = f"The package's {names}"
    return listing
