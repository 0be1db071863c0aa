"""What marking finds: a mark for each answer, and a script for each student."""

from dataclasses import dataclass

WHERE = "That is about your answer in"  # starts the last paragraph of a wrong answer's verdict


@dataclass(frozen=True)
class Mark:
    """The mark for one answer, with its feedback and the code that was marked."""

    share: float  # from 0 to 1
    verdict: str  # as HTML, made outside the sandbox
    mistakes: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()  # of `source`, where the fault is
    source: str = ""  # empty if the exercise was not attempted
    file: str = ""


@dataclass(frozen=True)
class Script:
    """One student's marked work."""

    student: str
    marks: dict[str, Mark]
    problems: list[str]
