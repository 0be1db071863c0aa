"""The class's commonest mistakes, each with an example that does not say whose it is."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nncourse.course.marking.grades import Grade
from nncourse.course.marking.results import WHERE, Mark
from nncourse.course.marking.students import words

MISTAKES_SHOWN = 20
# Not `tokenize`, which gives up at the syntax errors that these answers may have.
TOKEN = re.compile(
    r"""(?P<remark>^[ \t]*[rR]?(?P<quotes>"{3}|'{3})(?s:.*?)(?P=quotes)|[ \t]*\#.*)"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
    re.MULTILINE,
)


@dataclass
class Common:
    exercise: str
    name: str  # empty for faults of no known kind
    students: int = 0
    example: Mark | None = None


def without_remarks(code: str) -> str:
    """Return code without comments and docstrings, where students put their names and numbers."""
    bare = TOKEN.sub(lambda token: "\0" if token["remark"] else token[0], code)
    return re.sub(r"(?m)^\0+\n|\0", "", bare).lstrip("\n")


def anonymous(mark: Mark, grade: Grade) -> Mark | None:
    """Return the answer as a lecture hall may see it, or None if it would still name its student.

    No line is marked, since the class is to find the fault.
    """
    # Students put their names into the names of their files.
    verdict = re.sub(rf"(?s)<p[^>]*>{WHERE} .*?</p>", "", mark.verdict)
    for token in TOKEN.finditer(mark.source):  # a verdict may quote a line, with its comment
        if remark := (token["remark"] or "").strip():
            verdict = re.sub(rf"{re.escape(html.escape(remark))}(?=\n|<)", "", verdict)
    source, student = without_remarks(mark.source), grade.entry.student
    telling = {word for word in words(f"{student.name} {student.number}") if len(word) > 2}
    if telling & words(source):
        return None
    return replace(mark, source=source, verdict=verdict, lines=())


def clarity(mark: Mark) -> tuple[int, int]:
    """Return a key for sorting examples. The best has no other mistake in it, and is short."""
    return len(mark.mistakes), len(mark.source)


def commonest(grades: Sequence[Grade]) -> list[Common]:
    seen: dict[tuple[str, str], Common] = {}
    for grade in grades:
        for exercise, task in grade.tasks.items():
            if not task.mark or task.mark.share == 1 or not task.mark.source:
                continue
            if task.outcome == "full":  # the teacher has overruled the checker
                continue
            example = anonymous(task.mark, grade)
            for name in task.mark.mistakes or [""]:
                common = seen.setdefault((exercise, name), Common(exercise, name))
                common.students += 1
                examples = filter(None, [common.example, example])
                common.example = min(examples, key=clarity, default=None)
    mistakes = sorted(seen.values(), key=lambda common: -common.students)
    named = [common for common in mistakes if common.name]
    return named[:MISTAKES_SHOWN] + [common for common in mistakes if not common.name]
