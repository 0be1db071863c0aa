"""One way to change some code: its cost, the words for what to look at, and the new code.

The cost says how rare the slip is that the change would undo, on this scale:

    GIVEAWAY  the old code is suspect in itself, as a 400 is
    SLIP      one symbol, name or number is wrong, or is there and should not be
    OMISSION  one of the usual steps is left out, such as a transpose or the bias
    RARE      anything else
"""

from typing import NamedTuple

GIVEAWAY, SLIP, OMISSION, RARE = 0.5, 1.0, 1.5, 2.0


class Option(NamedTuple):
    """New code for one place in a statement."""

    cost: float
    about: str  # the words that follow "Look at" in the verdict
    code: str


class About:
    """The words for what to look at, where several options share them."""

    ADDING = "whether it should add to what is there"
    AXIS = "the axis"
    BIAS = "whether the bias belongs in it"
    BRACKETS = "the brackets"
    COPY = "whether it makes a copy"
    DIVISOR = "what it should be divided by"
    EXTRA = "whether all of it is needed"
    FIXED = "whether that number is always the same"
    FUNCTION = "which function it calls"
    INDEX = "the index or slice"
    KEPT = "what becomes of its result"
    MISSING = "what is still to be done to it"
    NUMBER = "the number"
    OFF_BY_ONE = "whether it is off by one"
    OPERATOR = "the operator"
    ORDER = "the order"
    PRODUCT = "the kind of product, and its shapes"
    RANGE = "where the range starts and stops, and how it steps"
    SHAPE = "its shape"
    SIGN = "the sign"
    SLOPE = "the slope of the neurons"
    START = "what it should start from"
    TRANSPOSE = "whether it should be transposed"
    TYPE = "its type"
    VARIABLE = "which variable it uses"
