"""Show the package's own code in a lesson, so that the code shown is the code that runs."""

import inspect
from collections.abc import Callable
from typing import Any


class Listing(str):
    def _repr_markdown_(self) -> str:
        return f"```python\n{self}```"

    def __repr__(self) -> str:
        return str(self)


def source(*functions: Callable[..., Any]) -> Listing:
    """The source of the functions, highlighted."""
    return Listing("\n\n".join(inspect.getsource(function) for function in functions))
