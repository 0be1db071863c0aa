import re

import pytest
from bs4 import BeautifulSoup

from nncourse.course import CourseError, cli
from nncourse.course.handouts.folders import refuse_keys, refuse_students_folders


def make(folder, *options, copies=3):
    cli.main(["worksheets", "--copies", str(copies), "--out", str(folder), *options])
    files = folder / "papers.html", folder.with_name(f"{folder.name}-key") / "key.html"
    return [file.read_text("utf-8") for file in files]


def given(html, selector):
    parts = BeautifulSoup(html, "html.parser").select(selector)
    return [part.select_one(".nn-caption").text for part in parts]


def test_the_key_is_apart_and_alone_has_the_seed_which_gives_the_papers_again(tmp_path, capsys):
    papers, key = make(tmp_path / "exam")
    command = BeautifulSoup(key, "html.parser").pre.text.split()
    assert command[-2] == "--seed" and command[-1] not in papers + capsys.readouterr().out
    assert [path.name for path in (tmp_path / "exam").iterdir()] == ["papers.html"]
    assert make(tmp_path / "again", *command[2:]) == [papers, key]
    assert make(tmp_path / "other")[0] != papers

    on_paper = given(papers, ".side:has(.given)")
    assert len(set(on_paper)) == 3 * 4
    assert on_paper == given(key, ".solved > div:not(:first-child)")
    blanks = BeautifulSoup(papers, "html.parser").select(".blanks .blank")
    steps = BeautifulSoup(key, "html.parser").select(".worked tr")
    assert [blank.text for blank in blanks] == [row.text.split("=")[0] + "=" for row in steps]


def test_chosen_topics_and_more_copies_keep_the_same_problems(tmp_path):
    few, _ = make(tmp_path / "a", "--seed", "0", "--topics", "backprop", copies=2)
    more, _ = make(tmp_path / "b", "--seed", "0", "--topics", "backprop", "cost")
    assert re.findall("<h2>(.*)</h2>", more) == ["1. Backpropagation", "2. The cost"] * 3
    assert given(few, ".side:has(.given)") == given(more, ".side:has(.given)")[:4:2]
    assert few.count('class="side"') == 2 * 2  # each paper fills whole sheets


def test_papers_are_never_overwritten(tmp_path):
    before = make(tmp_path / "exam", "--topics", "shapes", "--seed", "1")
    with pytest.raises(SystemExit, match="is there already"):
        make(tmp_path / "exam", "--topics", "shapes")
    assert make(tmp_path / "exam", "--topics", "shapes", "--seed", "1") == before


def test_a_key_and_students_pages_never_share_a_folder(tmp_path):
    make(tmp_path / "term/exam", "--topics", "shapes")
    for folder, complaint in {
        "term": "holds an answer key",
        "term/exam-key": "holds an answer key",
        "term/exam/resit": "is for students",
    }.items():
        with pytest.raises(SystemExit, match=complaint):
            make(tmp_path / folder)
    assert len(list(tmp_path.rglob("*.html"))) == 2
    with pytest.raises(CourseError):  # as `handouts` and `assign` would ask
        refuse_keys(tmp_path)
    with pytest.raises(CourseError):
        refuse_students_folders(tmp_path / "term/exam/solutions")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--copies 0", "from 1 to 1000"),
        ("--copies 1001", "from 1 to 1000"),
        ("--topics backward", "The topics are shapes, forward, cost, backprop, numerical"),
        ("--topics cost cost", "each topic once"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, options, complaint):
    with pytest.raises(SystemExit, match=complaint):
        make(tmp_path / "exam", *options.split())
    assert list(tmp_path.iterdir()) == []
