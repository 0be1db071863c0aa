"""Markdown and LaTeX, as Jupyter reads them, to HTML and MathML that need no network."""

import base64
import mimetypes
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import mistune
from bs4 import BeautifulSoup
from math_core import LatexError, LatexToMathML
from nbconvert.filters.markdown_mistune import IPythonRenderer

from nncourse.course import CourseError

# Formulas come out first, as in Jupyter, or Markdown would read their *, _ and | as its own.
FORMULA = re.compile(
    r"""(?P<fence>`+|~~~+) .*? (?P=fence) | \\\$    # code, or a dollar sign: left alone
      | \$\$ (?P<display>.+?) \$\$
      | (?P<environment> \\begin\{(?P<name>[a-z]+\*?)\} .*? \\end\{(?P=name)\} )
      | \$ (?P<inline> (?: \\. | (?!\n\s*\n) [^$\\] )+ ) \$""",
    re.DOTALL | re.VERBOSE,
)
PLACE = re.compile("\ue000([0-9]+)\ue001([.,;:?)]*)")  # where a formula was, and what follows it
LONG = 12  # symbols; a longer formula may not fit on a phone's line


class _Renderer(IPythonRenderer):
    # Jupyter's own embedding closes every open tag that it meets, so `Prose` embeds the pictures.
    image = mistune.HTMLRenderer.image


to_html = mistune.create_markdown(
    renderer=_Renderer(escape=False, exclude_anchor_links=True),
    plugins=["strikethrough", "table", "url"],
)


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

        html = str(to_html(FORMULA.sub(set_aside, markdown)))
        html = PLACE.sub(lambda place: _with_punctuation(formulas[int(place[1])], place[2]), html)
        page = BeautifulSoup(html, "html.parser")
        for image in page.select("img[src]:not([src^='data:'])"):
            image["src"] = self.embedded(str(image["src"]), attachments or {})
        return str(page)

    def embedded(self, address: str, attachments: dict[str, dict[str, str]]) -> str:
        """A pasted or saved picture as a data address. Any other address stays as it is."""
        name = unquote(address)
        if pasted := attachments.get(name.removeprefix("attachment:")):
            kind, content = next(iter(pasted.items()))
            return f"data:{kind};base64,{content}"
        kind = mimetypes.guess_type(name)[0] or ""
        if kind.startswith("image/") and (path := self.folder / name).is_file():
            return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
        return address

    def mathml(self, latex: str, display: bool) -> str:
        try:
            mathml = self.latex.convert_with_global_state(latex, displaystyle=display)
        except LatexError as error:
            reason = str(error).partition(": ")[2]
            raise CourseError(f"Cannot typeset ${latex.strip()}$. {reason}") from error
        mathml = re.sub("<mo>([′″‴])", r'<mo class="prime">\1', mathml)
        return f'<span class="formula">{mathml}</span>' if display else _breakable(mathml)


def _with_punctuation(mathml: str, marks: str) -> str:
    """A browser would start a line with the full stop that follows a formula."""
    if not (marks and mathml.endswith("</math>")):
        return mathml + marks
    earlier, wbr, last = mathml.rpartition("<wbr>")
    return f'{earlier}{wbr}<span class="unbroken">{last}{marks}</span>'


def _breakable(mathml: str) -> str:
    """Browsers never break a formula across lines, so cut a long one after each = and +."""
    parts = BeautifulSoup(mathml, "html.parser").select("math > *")
    if sum(len(part.text) for part in parts) <= LONG:
        return mathml
    cut = {"<mo>=</mo>", "<mo>≈</mo>", "<mo>+</mo>"}
    pieces = (f"{part}{'</math><wbr><math>' * (str(part) in cut)}" for part in parts)
    return f"<math>{''.join(pieces)}</math>"
