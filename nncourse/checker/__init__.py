"""Runs an answer, finds its fault, and writes the verdict. It knows no exercise by name."""

from nncourse.checker.definition import EXERCISES, Exercise, exercise
from nncourse.checker.mistakes import Mistake
from nncourse.checker.verdict import Finding, Verdict

__all__ = ["EXERCISES", "Exercise", "Finding", "Mistake", "Verdict", "exercise"]
