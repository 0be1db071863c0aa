"""The class's commonest mistakes, each with an example that does not say whose it is."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nncourse.checker import EXERCISES
from nncourse.checker.verdict import Prose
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
    """A mistake in one exercise, and how many students made it."""

    exercise: str
    name: str  # the checker's, such as not-averaged. It is empty for faults of no known kind
    students: int = 0
    example: Mark | None = None

    @property
    def explanation(self) -> str:
        """Return the mistake in words, as HTML, unless the example's verdict is about it alone."""
        if not self.name or (self.example and len(self.example.mistakes) == 1):
            return ""
        known = EXERCISES[self.exercise].mistakes if self.exercise in EXERCISES else []
        texts = [mistake.explanation for mistake in known if mistake.name == self.name]
        if " " in self.name:  # a mistake that was given no name is known by its words
            texts.append(self.name)
        return Prose(texts[0])._repr_html_() if texts else ""


def without_remarks(code: str) -> str:
    """Return code without comments and docstrings, where students put their names and numbers.

    Each line keeps its number, by which the verdict speaks of it.
    """
    return TOKEN.sub(
        lambda found: "\n" * found[0].count("\n") if found["remark"] else found[0], code
    )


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
    """Return the named mistakes, commonest first, and then each exercise's other faults."""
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
