from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_markdown_cell
from PIL import Image

from nncourse.course import CourseError
from nncourse.course.handouts import cells
from nncourse.course.handouts.prose import Typesetter


def render(markdown, folder=Path(), **fields):
    return cells.render(new_markdown_cell(markdown, **fields), Typesetter(folder))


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
        (r"$\text{learning_rate}$", "math", "learning_rate"),
        (r"$\text{R&D#a}$", "math", "R&D#a"),
        (r"$\newcommand{\n}[1]{\text{#1}} \n{ab}$", "math", "ab"),
        (r"$\DeclareMathOperator{\f}{relu}$ and *$\f$*", "em > math", "relu"),
        (r"$\DeclareMathOperator*{\f}{argmin}$ and *$\f_x$*", "em > math", "argminx"),
        (r"$\color{#f00}{x}$", "[style*='#FF0000']", "x"),
        (r"$\textcolor{#00aa11}{x} y$", "[style*='#00AA11']", "x"),
        (r"So \\(a_1 * b_2\\).", "math:not([display])", "a1∗b2"),
        (r"\\[a \\]", "math[display]", "a"),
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


def test_a_page_has_its_own_words_in_place_of_a_notebooks():
    source = "Run each cell.\n<!-- page: They have *all* been run, with $x$. -->"
    html = render(source, metadata={"tags": ["notebook-only"]})
    assert html.text.strip() == "They have all been run, with x."
    assert html.em and html.math
    assert render("Run each cell.", metadata={"tags": ["notebook-only"]}).text == ""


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


@pytest.mark.parametrize(
    ("latex", "place", "symbols"),
    [
        (r"a = b \tag{1a}", ".tag", "(1a)"),
        (r"a \tag*{<i>}", ".tag", "<i>"),
        (r"\begin{align} a &= b \tag{7} \end{align}", "mtd:last-child", "(7)"),
        (r"\begin{split} a &= b \\ &= c \end{split}", "mtr + mtr", "=c"),
        (r"\begin{equation}\begin{split} a \\ c \end{split}\end{equation}", "mtd mtr + mtr", "c"),
        (r"\sum_{\substack{i \\ j}}", "munder mtr + mtr", "j"),
        (r"\mbox{if}", "mtext", "if"),
        (r"\mbox{if $x^2$ is}", "msup", "x2"),
        (r"\cancel{x}", ".updiagonalstrike", "x"),
        (r"\vec{x}", "mover", "x→"),
        (r"f_i'", "msub + .prime", "′"),
    ],
)
def test_what_jupyter_typesets_is_typeset(latex, place, symbols):
    assert render(f"$${latex}$$").select_one(place).text == symbols


def test_a_displayed_formula_breaks_first_at_its_equals_signs():
    html = render("$$J = 1000000 = (2000000 + 3000000) - 4000000$$")
    assert [row.text for row in html.select(".formula > .terms > *")] == [
        "J=1000000",
        "=(2000000+3000000)−4000000",
    ]
    assert [row.text for row in html.select("math")][1:] == ["=(2000000", "+3000000)", "−4000000"]


def test_a_formula_stays_as_typed_in_names_addresses_and_alt_text():
    markdown = "## The $g(z)$ rule\n\n[Up](#The-$g(z)$-rule) ![Of $x$](attachment:a.png)"
    html = render(markdown, attachments={"a.png": {"image/png": "AAAA"}})
    assert html.h2.math.text == "g(z)"
    assert f"#{html.h2['id']}" == unquote(html.a["href"]) == "#The-$g(z)$-rule"
    assert html.img["alt"] == "Of $x$"


def test_a_wide_table_is_set_in_parts_for_paper():
    columns = pd.MultiIndex.from_product([["left", "right"], [f"column{i}" for i in range(12)]])
    frame = pd.DataFrame(np.arange(48).reshape(2, 24) + 1000, ["one", "two"], columns)
    parts = render(frame.to_html()).select(".on-paper table")
    assert len(parts) > 1
    found = {}
    for part in parts:
        sides, names, *rows = ([cell.text for cell in row.find_all()] for row in part.select("tr"))
        for row in rows:
            found |= {(row[0], sides[i], names[i]): int(row[i]) for i in range(1, len(row))}
    assert found == {(row, *name): frame.loc[row, name] for row in frame.index for name in columns}
    assert render("| a |\n|---|\n| 1 |").select(".on-paper, .on-screen") == []
