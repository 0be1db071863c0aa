"""The plan for four weeks in docs/teaching.md agrees with the syllabus."""

import re

from nncourse.support.paths import ROOT


def test_the_weeks_take_the_lessons_in_order_and_add_up_their_minutes():
    syllabus, manual = (
        (ROOT / f"docs/{n}.md").read_text("utf-8") for n in ("syllabus", "teaching")
    )
    minutes = dict(re.findall(r"^\| (\d\d) [^|]*\| (\d+) min", syllabus, re.MULTILINE))
    taught = []
    for work, total in re.findall(r"^\| \d\. [^|]*\|(.*)\| (\d+) \|", manual, re.MULTILINE):
        lessons = dict.fromkeys(re.findall(r"\b\d\d\b", work))
        assert sum(int(minutes[lesson]) for lesson in lessons) == int(total)
        taught += lessons
    assert taught == [f"{number:02}" for number in range(11)]
