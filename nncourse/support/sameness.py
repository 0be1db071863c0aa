"""What `==` gives between two of the engine's nodes.

`node in visited` asks it whether they are one node, and `z * (a == b)` asks it for an array. No
value answers both rightly, so this one answers the first and refuses the second.
"""

from typing import Any, NoReturn

from numpy.lib.mixins import NDArrayOperatorsMixin

EITHER = (
    "To compare the numbers in two nodes, write `a.value == b.value`. To ask whether they are one "
    "node, write `a is b`, or look for it in a set."
)


class Sameness(NDArrayOperatorsMixin):
    """`a == b` if `equal` is true, and otherwise `a != b`."""

    def __init__(self, a: Any, b: Any, equal: bool) -> None:
        self.a, self.b, self.equal = a, b, equal

    def __bool__(self) -> bool:
        a, b = self.a, self.b
        if a is not b and a.size == b.size == 1 and a.value.item() == b.value.item():
            raise TypeError(EITHER)  # the two meanings differ: NumPy would say that they are equal
        return (a is b) == self.equal

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(EITHER)

    __array_ufunc__ = __array__  # which every operator calls

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(EITHER)

    def __repr__(self) -> str:
        return EITHER
