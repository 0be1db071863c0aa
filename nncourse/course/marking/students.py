"""Who a student is, and which of those who hand in now have been met before."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Student:
    name: str
    platform: str = ""
    number: str = ""  # the platform's, as its gradebook has it
    account: str = ""  # what tells them from everyone else on that platform


class Doubt(Exception):
    """Hand-ins can be read in more than one way. Each reading is a list of --layout values."""

    def __init__(self, reason: str, *readings: list[str]) -> None:
        super().__init__(reason)
        self.readings = readings


def folded(name: str) -> str:
    """Return a name in one case, with each accent as one character. macOS writes it as two."""
    return unicodedata.normalize("NFC", name).casefold()


def words(name: str) -> frozenset[str]:
    """Return the words of a name, whatever their order, their case, and the marks between them."""
    return frozenset(re.findall(r"[^\W_]+", folded(name)))


def spelling(name: str) -> str:
    """Return a form of a name that is the same for "Ada King" and "ada_king"."""
    return re.sub(r"[\s_]+", " ", folded(name)).strip()


def rows_for(
    students: Collection[Student], earlier: Mapping[str, Student], join_groups: bool
) -> dict[Student, str]:
    """Return the name of each student's row. `earlier` has the rows so far, which keep their names.

    With `join_groups`, "ada" and "Monday/ada" are one student, if no other group has an Ada.
    """
    known = dict(earlier)
    accounts = {(s.platform, s.account): row for row, s in known.items() if s.platform}
    spelt = {spelling(row): row for row in known}
    numbered = {(s.platform, s.account): s for s in [*known.values(), *students] if s.platform}
    spelt |= {spelling(f"{s.name} ({s.number})"): row for row, s in known.items() if s.platform}
    namesakes = Counter(spelling(student.name) for student in numbered.values())
    rows = {}
    # Those with a number come first, and then those with a group, so that the rest can join them.
    for student in sorted(students, key=lambda s: (not s.platform, "/" not in s.name, s.name)):
        name, account = student.name, (student.platform, student.account)
        if student.platform and account in accounts:
            rows[student] = accounts[account]
            continue
        if student.platform and (namesakes[spelling(name)] > 1 or name in accounts.values()):
            name = f"{name} ({student.number})"
        if not student.platform and namesakes[spelling(name)] > 1:
            raise Doubt(
                f"several students are called {name}. Put their number after the name, as in "
                f'"{name} (12345)"'
            )
        if join_groups and not student.platform and spelling(name) not in spelt:
            name = in_a_group(name, known)
        row = spelt.get(spelling(name), name)
        if student.platform and row in known and known[row].platform:
            row = f"{name} ({student.account})"
        rows[student] = spelt[spelling(row)] = row
        if student.platform:
            accounts[account] = row
        if student.platform or row not in known:
            known[row] = student
    return rows


def in_a_group(name: str, rows: Iterable[str]) -> str:
    """Return the row that differs from this name only by a group, or else the name itself."""

    def alone(row: str) -> str:
        return spelling(row.rpartition("/")[2])

    same = [row for row in rows if ("/" in row) != ("/" in name) and alone(row) == alone(name)]
    if len(same) > 1:
        raise Doubt(f"{name} could be {same[0]} or {same[1]}")
    return same[0] if same else name


def lookalikes(rows: Collection[str]) -> Iterable[tuple[str, str]]:
    """Yield pairs such as "ada" and "Ada King", in which the second has every word of the first."""
    having = defaultdict(set)
    for row in rows:
        for word in words(row):
            having[word].add(row)
    for row in sorted(filter(words, rows)):
        rarest = min((having[word] for word in words(row)), key=len)
        yield from ((row, other) for other in sorted(rarest - {row}) if words(row) <= words(other))
