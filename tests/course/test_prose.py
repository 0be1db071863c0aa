from pathlib import Path

import pytest
from nbformat.v4 import new_markdown_cell
from PIL import Image

from nncourse.course import CourseError, cells
from nncourse.course.prose import Prose


def render(markdown, folder=Path(), **fields):
    return cells.render(new_markdown_cell(markdown, **fields), Prose(folder), solutions=False)


@pytest.mark.parametrize(
    ("markdown", "place", "symbols"),
    [
        ("*so $a*b*c$ holds*", "em > math", "a∗b∗c"),
        ("| a |\n|---|\n| $|z|$ |", "td > math", "|z|"),
        ("$a<b$", "p > math", "a<b"),
        ("<details><summary>$x$</summary></details>", "summary > math", "x"),
        ("<details><summary>A</summary>\n\n**$x$**\n\n</details>", "details strong > math", "x"),
        ("> $$\n> a\n> $$", "blockquote math[display]", "a"),
        ("$$\na\n- b\n$$", "p math[display]", "a−b"),
        (r"\begin{pmatrix} a \\ b \end{pmatrix}", "math mtable", "ab"),
        (r"$\newcommand{\w}{\theta}$ and *$\w$*", "em > math", "θ"),
    ],
)
def test_formulas_are_typeset_wherever_they_stand(markdown, place, symbols):
    assert render(markdown).select_one(place).text == symbols


@pytest.mark.parametrize(
    "markdown", ["`$a$`", "```\n$a$\n```", r"\$a\$", "It costs $a\n\n$ is the sign"]
)
def test_other_dollar_signs_stay(markdown):
    html = render(markdown)
    assert html.math is None
    assert html.text.count("$") == 2


def test_a_long_formula_can_break_across_lines():
    pieces = render("$1000 + 2000 = 3000 + 0$").select("math")
    assert [piece.text for piece in pieces] == ["1000+", "2000=", "3000+", "0"]


def test_punctuation_stays_with_its_formula():
    html = render("(So $1000 + 2000 = 3000 + 0$.) Next")
    assert html.select_one(".unbroken").text == "0.)"
    assert html.text.strip() == "(So 1000+2000=3000+0.) Next"


def test_pictures_are_embedded_and_have_alt_text(tmp_path):
    Image.new("L", (2, 2)).save(tmp_path / "my é.png")
    markdown = '![A square](<my é.png>) ![](attachment:a.png) <img src="my é.png">'
    markdown += '<img src="attachment:a.png" width="50">'
    images = render(markdown, tmp_path, attachments={"a.png": {"image/png": "AAAA"}}).select("img")
    assert [image["src"][:15] for image in images] == ["data:image/png;"] * 4
    assert images[0]["alt"] == "A square"
    assert all(image["alt"] for image in images)


@pytest.mark.parametrize(
    ("markdown", "message"),
    [
        (r"$\thetta$", r"Unknown command .\\thetta"),
        (r"$$\frac{1}{2$$", "Cannot typeset"),
        ("![](lost.png)", "lost.png"),
        ("![](attachment:lost.png)", "lost.png"),
        ("![](https://example.org/a.png)", "saved in the notebook's folder"),
    ],
)
def test_what_cannot_be_shown_is_an_error(markdown, message):
    with pytest.raises(CourseError, match=message):
        render(markdown)


def test_scripts_are_left_out():
    assert str(render('<b onclick="f()">a</b><script>f()</script>')).strip() == "<p><b>a</b></p>"
