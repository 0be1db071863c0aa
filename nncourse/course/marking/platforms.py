"""The names that Moodle, Canvas, Blackboard and Brightspace give to what students hand in."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from nncourse.course.marking.files import File
from nncourse.course.marking.students import Doubt, Student

NAMES = {
    # Ada King_12345_assignsubmission_file. The default group has no number.
    "Moodle": r"(?P<name>.+?)_(?:(?P<number>\d*)_)?assignsubmission_.*",
    # Week 5_aking_attempt_2026-09-24-21-26-03_cost.ipynb, and a receipt that ends in -03.txt
    "Blackboard": r"(?P<name>.+_.+)_attempt_\d{4}(-\d\d){5}(_.+|(?P<receipt>\.txt))",
    # 397063-2557369 - Ada King - Sep 24, 2026 926 PM
    "Brightspace": r"(?P<number>\d+)-\d+ - (?P<name>.+?) - .*\d{4}.*",
    # LATE_anon_aB3xZ_67890_cost.ipynb
    "anonymous Canvas": r"(?P<late>LATE_)?(?P<name>anon_(?P<number>[^\W_]{5}))_"
    r"(\d+_.+|(text|link)\.html)",
    # kingada_LATE_12345_67890_cost.ipynb
    "Canvas": r"(?P<name>.+?)_(?P<late>(?i:late)_)?(?P<number>\d+)_"
    r"((?P<attachment>\d{3,})_(?P<file>.+)|(text|link)\.html)",
}
FEW = 100  # a number below this is as likely a week's as a user's


class Claim(NamedTuple):
    """A part of a file's path that has the form of a platform's name."""

    platform: str
    depth: int
    match: re.Match[str]

    def field(self, name: str) -> str:
        """Return a part of the name, such as its "number", or "" if it has none."""
        return self.match.groupdict().get(name) or ""


def claim_on(file: File) -> Claim | None:
    """Return the first part of a file's path that looks like a platform's name, if any does."""
    for depth, part in enumerate(file.parts):
        for platform, pattern in NAMES.items():
            could_be = "Canvas" not in platform or depth == len(file.parts) - 1  # it has no folders
            if could_be and (match := re.fullmatch(pattern, part)):
                return Claim(platform, depth, match)
    return None


def student_in(claim: Claim, claims: Collection[Claim]) -> Student:
    """Return the student whom a platform's name stands for.

    `claims` are those of the whole download, if it is Blackboard's.
    """
    name, number = claim.field("name"), claim.field("number")
    if claim.platform == "Blackboard":
        # Titles and user names may both hold underscores. The title is what all the names share.
        title = os.path.commonprefix([other.field("name") for other in claims]).rpartition("_")[0]
        user = name.removeprefix(f"{title}_")
        return Student(user, claim.platform, user, name)
    account = f"{number} {name}" if claim.platform == "Brightspace" else number or name
    return Student(name, claim.platform.removeprefix("anonymous "), number, account)


def students_of(claims: dict[File, Claim]) -> dict[File, Student]:
    """Return the student whom each file's name stands for."""
    blackboard = sorted(
        (claim for claim in claims.values() if claim.platform == "Blackboard"),
        key=lambda claim: claim.field("name"),
    )
    ends = blackboard[:1] + blackboard[-1:]  # in order, so these share what all share
    return {file: student_in(claim, ends) for file, claim in claims.items()}


def not_from_canvas(claims: dict[File, Claim]) -> set[File]:
    """Return the files that only look like Canvas's, such as hw_5_2027_ada and hw_5_2027_bob.

    Canvas gives each file its own number.
    """
    names = defaultdict(set)
    for file, claim in claims.items():
        names[claim.field("number"), claim.field("attachment")].add(
            file.parts[-1].replace("_LATE_", "_")
        )
    return {
        file
        for file, claim in claims.items()
        if claim.field("attachment")
        and len(names[claim.field("number"), claim.field("attachment")]) > 1
    }


def unsure_of_canvas(
    claims: dict[File, Claim], known: Collection[str], is_set: Callable[[str], bool]
) -> list[File]:
    """Return the files that only may be Canvas's, as week_5_20261100_Ada.ipynb may be.

    `known` has the numbers of Canvas's students so far, and `is_set` tells whether a file has the
    name of one of the homework's notebooks.
    """
    by_number, names_in = defaultdict(list), defaultdict(set)
    for file, claim in claims.items():
        by_number[claim.field("number")].append(file)
        names_in[file.parts[:-1]].add(claim.field("name"))
    unsure, largest = [], max(map(int, by_number), default=0)
    for number, files in by_number.items():
        own = [claims[file] for file in files]
        if number in known or any(
            claim.field("late") or not claim.field("attachment") for claim in own
        ):
            continue
        sent = [claim.field("file") for claim in own]
        as_set = all(map(is_set, sent)) and len(set(sent)) == len(sent)
        in_company = any(len(names_in[file.parts[:-1]]) > 1 for file in files)
        could_be_a_week = int(number) < FEW and (len(files) > 1 or largest >= FEW)
        two_names = len({claim.field("name") for claim in own}) > 1
        if two_names or not (as_set or (in_company and not could_be_a_week)):
            unsure += files
    return unsure


def doubt_about_canvas(files: list[File]) -> Doubt:
    """Return the question for the teacher about files that only may be Canvas's."""
    folder = "".join(f"{part}/" for part in files[0].parts[:-1])
    return Doubt(
        f"{files[0]} has a name like those that Canvas gives, and may not be from Canvas",
        ["canvas"],
        [f"{folder}STUDENT"],
        ["STUDENT"],
    )
