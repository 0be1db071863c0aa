"""Markdown and LaTeX, as Jupyter reads them, to HTML and MathML that need no network."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import mistune
from bs4 import BeautifulSoup
from math_core import LatexError, LatexToMathML
from nbconvert.filters.markdown_mistune import InvalidNotebook, IPythonRenderer

from nncourse.course import CourseError

# Formulas come out first, as in Jupyter, or Markdown would read their *, _ and | as its own.
FORMULA = re.compile(
    r"""(?P<fence>`+|~~~+) .*? (?P=fence) | \\\$    # code, or a dollar sign: left alone
      | \$\$ (?P<display>.+?) \$\$
      | (?P<environment> \\begin\{(?P<name>[a-z]+\*?)\} .*? \\end\{(?P=name)\} )
      | \$ (?P<inline> (?: \\. | (?!\n\s*\n) [^$\\] )+ ) \$""",
    re.DOTALL | re.VERBOSE,
)
PLACE = re.compile("\ue000([0-9]+)\ue001")  # where a formula was, in characters of private use
LONG = 12  # symbols; a longer formula may not fit on a phone's line


class Prose:
    """One for each notebook, since a \\newcommand holds for the cells after it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.latex = LatexToMathML(
            global_group=True, fancy_error=False, allow_unreliable_rendering=True
        )

    def html(self, markdown: str, attachments: Any = None) -> str:
        formulas: list[str] = []

        def set_aside(match: re.Match[str]) -> str:
            if not (latex := match["display"] or match["environment"] or match["inline"]):
                return match[0]
            if markdown[: match.start()].rpartition("\n")[2].startswith(">"):
                latex = latex.replace("\n>", "\n")
            formulas.append(self.mathml(latex, display=not match["inline"]))
            return f"\ue000{len(formulas) - 1}\ue001"

        renderer = _Renderer(
            escape=False,
            embed_images=True,
            exclude_anchor_links=True,
            path=str(self.folder),
            attachments=attachments,
        )
        convert = mistune.create_markdown(
            renderer=renderer, plugins=["strikethrough", "table", "url"]
        )
        try:
            html = str(convert(FORMULA.sub(set_aside, markdown)))
        except InvalidNotebook as error:
            raise CourseError(error) from error
        return PLACE.sub(lambda place: formulas[int(place[1])], html)

    def mathml(self, latex: str, display: bool) -> str:
        try:
            mathml = self.latex.convert_with_global_state(latex, displaystyle=display)
        except LatexError as error:
            reason = str(error).partition(": ")[2]
            raise CourseError(f"Cannot typeset ${latex.strip()}$. {reason}") from error
        return f'<span class="formula">{mathml}</span>' if display else _breakable(mathml)


class _Renderer(IPythonRenderer):
    def image(self, text: str, url: str, title: str | None = None) -> str:
        return super().image(text, unquote(url), title)  # a file's name may hold a space


def _breakable(mathml: str) -> str:
    """Browsers never break a formula across lines, so cut a long one after each = and +."""
    parts = BeautifulSoup(mathml, "html.parser").select("math > *")
    if sum(len(part.text) for part in parts) <= LONG:
        return mathml
    cut = {"<mo>=</mo>", "<mo>≈</mo>", "<mo>+</mo>"}
    pieces = (f"{part}{'</math><wbr><math>' * (str(part) in cut)}" for part in parts)
    return f"<math>{''.join(pieces)}</math>"
