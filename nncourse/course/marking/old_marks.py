"""Open a folder of marks that 0.2.0 wrote. It has no results.json, so the pages are its record."""

from fractions import Fraction

from bs4 import BeautifulSoup, Tag

from nncourse.checker import EXERCISES
from nncourse.course import CourseError
from nncourse.course.marking.changes import TOTAL, read_sheet
from nncourse.course.marking.output import Output
from nncourse.course.marking.record import RECORD, Entry, Record
from nncourse.course.marking.reports import page_names
from nncourse.course.marking.results import Mark
from nncourse.course.marking.students import Student

OLD_CASES = "those of 0.2.0"  # which match no digest of today's
NO_VERDICT = "<p>The verdict is on your earlier page of feedback.</p>"


def share_from(text: str) -> float:
    """Read a share of a mark as the fraction that was meant, since a third was written as 0.333."""
    return float(Fraction(text).limit_denominator(20))


def pages_in(output: Output, start: str) -> list[BeautifulSoup]:
    """Return the pages whose names begin with `start`. Those that nobody has edited come last."""
    names = {name for name, _ in output.earlier if name.startswith(start)}
    present = sorted(name for name in names if (output.folder / name).is_file())
    present.sort(key=output.is_edited, reverse=True)
    pages = [BeautifulSoup((output.folder / name).read_bytes(), "html.parser") for name in present]
    if any(page.select("meta[name=generator]") for page in pages):  # so 0.2.0 did not write it
        raise CourseError(
            f"{output.folder / RECORD} is missing, and it held the results so far. Restore it, or "
            "mark the whole class into a new folder and copy changes.csv there."
        )
    return pages


def explanations(output: Output) -> dict[str, dict[str, set[str]]]:
    """Return, for each exercise, the paragraphs by which a verdict names each mistake.

    Students' pages do not have the names. The checker knows most, and the class page adds those
    that have been worded otherwise since.
    """
    known: dict[str, dict[str, set[str]]] = {}
    for name, exercise in EXERCISES.items():
        known[name] = {}
        for mistake in exercise.mistakes:
            text = mistake.explanation
            known[name].setdefault(mistake.name or text, set()).add(text.replace("`", ""))
    for page in pages_in(output, "class"):
        for heading in page.select("h3:has(> code):not(:has(> small))"):
            details = heading.find_next_sibling("details")
            if isinstance(details, Tag) and heading.code and details.b and details.div:
                mistakes = known.setdefault(heading.code.text, {})
                mistakes.setdefault(details.b.text, set()).add(details.div.text)
    return known


def mark_under(heading: Tag, mistakes: dict[str, set[str]]) -> Mark:
    """Read one exercise's mark from the part of a student's page that starts at this heading."""
    verdict = heading.find_next_sibling()
    assert heading.small and verdict
    share, html = share_from(heading.small.text.split()[0]), str(verdict)
    answer = verdict.find_next_sibling()
    if not (answer and answer.name == "details" and answer.pre and answer.summary):
        return Mark(share, html)
    named = [name for name, texts in mistakes.items() if any(t in verdict.text for t in texts)]
    lines = tuple(line.text.strip() for line in answer.select("mark"))
    file = answer.summary.text.removeprefix("Your answer, from ")
    return Mark(share, html, tuple(named), lines, answer.pre.text, file)


def read(output: Output) -> Record:
    """Read 0.2.0's marks as a record, which is empty if nothing has been marked into the folder."""
    written = {name for name, _ in output.earlier}
    if "marks.csv" not in written:
        return Record()
    entries, known = {}, explanations(output)
    for page in pages_in(output, "feedback/"):
        if page.h1 and (headings := page.select("h2[id]:has(> small)")):
            name = page.h1.text.removeprefix("Feedback for ")
            marks = {str(h["id"]): mark_under(h, known.get(str(h["id"]), {})) for h in headings}
            problems = [problem.text for problem in page.select(".problems p")]
            entries[name] = Entry(Student(name), False, marks, {}, problems)

    sheets = sorted(n for n in written if n.startswith("marks.") and (output.folder / n).is_file())
    for sheet in sorted(sheets, key=output.is_edited):  # for those whose page has gone
        rows = read_sheet(output.folder / sheet)
        for name, file in page_names(rows).items():
            if name not in entries and file in written:
                shares = {k: v for k, v in rows[name].items() if k in EXERCISES}
                marks = {k: Mark(share, NO_VERDICT) for k, share in shares.items()}
                entries[name] = Entry(Student(name), False, marks, {}, [])

    as_written = {}
    for name, entry in entries.items():
        shares = {exercise: mark.share for exercise, mark in entry.marks.items()}
        shares[TOTAL] = sum(shares.values())
        as_written[name] = {column: round(share, 3) for column, share in shares.items()}
    return Record(
        cases={name: OLD_CASES for entry in entries.values() for name in entry.marks},
        entries=dict(sorted(entries.items(), key=lambda item: item[0].casefold())),
        sheets=dict.fromkeys(sheets, as_written),
    )
