"""The exercises, and a checker that says which mistake a wrong answer makes."""

from nncourse.exercises.bugs import BACKPROP_BUGS
from nncourse.exercises.catalog import EXERCISES
from nncourse.exercises.commands import check, hint, progress, ready, solution
from nncourse.exercises.verdict import Verdict

__all__ = [
    "BACKPROP_BUGS",
    "EXERCISES",
    "Verdict",
    "check",
    "hint",
    "progress",
    "ready",
    "solution",
]
