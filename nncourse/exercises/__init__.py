"""The exercises: a file for each lesson, in which each exercise is one definition."""

import pkgutil
from importlib import import_module

from nncourse.answers import live
from nncourse.answers.mine import my_answers, ready
from nncourse.answers.overview import progress
from nncourse.checker import EXERCISES, Mistake, Verdict, commands, exercise, runner
from nncourse.checker.backprop.command import check_backprop
from nncourse.checker.commands import check, hint, solution
from nncourse.checker.showing import notebook
from nncourse.exercises.bugs import BACKPROP_BUGS
from nncourse.problems import practice

# Importing a file registers its exercises, so this sets their order: the primer, then by name.
import_module(f"{__name__}.primer")
for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

commands.examine = live.examine
if notebook():
    runner.warm_up(__name__)

__all__ = [
    "BACKPROP_BUGS",
    "EXERCISES",
    "Mistake",
    "Verdict",
    "check",
    "check_backprop",
    "exercise",
    "hint",
    "my_answers",
    "practice",
    "progress",
    "ready",
    "solution",
]
