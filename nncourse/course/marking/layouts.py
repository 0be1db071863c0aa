"""A layout says whose a file is, where no platform has named it. --layout takes them.

It is the start of a path, in which STUDENT stands for a student's name, GROUP for their
group's, and * for anything. One that ends in =NAME gives all that it matches to that student.
"""

import os
import re
from collections.abc import Sequence

from nncourse.course import CourseError
from nncourse.course.marking.files import File
from nncourse.course.marking.homework import Homework, without
from nncourse.course.marking.students import Doubt, words

FIELDS = {"STUDENT": "(?P<student>[^/]+{})", "GROUP": "(?P<group>[^/]+{})", "*": "[^/]*{}"}


def is_late(folder: str) -> bool:
    return "late" in words(folder)


def stem(file: File, depth: int = -1) -> str:
    """Return one part of a file's path, without the ending of a file or a zip."""
    part = file.parts[depth]
    if depth in (-1, len(file.parts) - 1):
        return os.path.splitext(re.sub(r"\.tar(?=\.\w+$)", "", part))[0]
    return re.sub(r"(?i)\.zip$", "", part)


def name_in(text: str, file: File, homework: Homework) -> str:
    """Return the student's part of a file's name: "bob" of bob_05_nn_cost, and of bob_05."""
    name = homework.without_notebook(text)
    if len(homework.lessons) > 1:  # only then does a student need to number their files
        for number, exercises in homework.lessons.items():
            if number in words(name) and homework.work_in(file) <= exercises:
                return without(number, name)
    return name


def check(layout: str) -> None:
    """Refuse a value of --layout that names nobody."""
    pattern, _, name = layout.partition("=")
    if pattern.count("STUDENT") + bool(name.strip()) != 1 or pattern.count("GROUP") > 1:
        raise CourseError(
            f'--layout "{layout}" must say once who the student is. Put STUDENT where the name '
            'stands, as in "late/STUDENT", or give the name, as in "late/mine.ipynb=Ada King".'
        )


def owner(file: File, layouts: Sequence[str], homework: Homework) -> tuple[str, int] | None:
    """Return the student's name, and the depth in the path at which their own files begin."""

    def precision(layout: str) -> tuple[bool, int, int]:
        return "=" in layout, layout.count("/"), len(re.sub(r"STUDENT|GROUP|\*", "", layout))

    for layout in sorted(layouts, key=precision, reverse=True):
        pattern, _, given = layout.partition("=")
        pattern = pattern.replace("\\", "/").strip("/")
        depth = pattern.count("/")
        if depth >= len(file.parts) or not file.parts[depth]:
            continue
        endings = [stem(file, depth), file.parts[depth]]
        for path in ("/".join([*file.parts[:depth], ending]) for ending in endings):
            if not (match := matched(pattern, path, shortest=False)):
                continue
            if given:
                return given.strip(), depth
            name, other = match["student"], (matched(pattern, path, shortest=True) or match)
            if name != other["student"]:
                raise Doubt(f'by "{layout}", {file} could be from {other["student"]} or {name}')
            if depth == len(file.parts) - 1 or file.parts[depth].lower().endswith(".zip"):
                name = name_in(name, file, homework) or name
            group = re.sub(r"(?i)\.zip$", "", match.groupdict().get("group", ""))
            return (f"{group}/{name}" if group else name), depth
    return None


def matched(pattern: str, path: str, shortest: bool) -> re.Match[str] | None:
    """Match a path to a layout. Where a name could end in two places, `shortest` chooses."""
    pieces = re.split(r"(STUDENT|GROUP|\*)", pattern)
    lazy = "?" if shortest else ""
    return re.fullmatch(
        "".join(FIELDS[p].format(lazy) if p in FIELDS else re.escape(p) for p in pieces), path
    )
