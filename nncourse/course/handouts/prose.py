"""Markdown, as Jupyter reads it, to HTML that needs no network."""

import base64
import mimetypes
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import mistune
from bs4 import BeautifulSoup
from nbconvert.filters.markdown_mistune import IPythonRenderer

from nncourse.course.handouts.formulas import Formulas

# Formulas come out first, as in Jupyter, or Markdown would read their *, _ and | as its own.
FORMULA = re.compile(
    r"""(?P<fence>`+|~~~+) .*? (?P=fence) | \\\$ | <!--.*?-->    # code, a dollar sign, a comment
      | \]\( (?: [^()\s] | \([^()\s]*\) )* \)                    # and an address are left alone
      | \$\$ (?P<display>.+?) \$\$
      | \\\\\[ (?P<bracketed>.+?) \\\\\]                         # Jupyter doubles the backslash
      | \\\\\( (?P<parenthesized> (?: (?!\n\s*\n) . )+? ) \\\\\)
      | (?P<environment> \\begin\{(?P<name>[a-z]+\*?)\} .*? \\end\{(?P=name)\} )
      | \$ (?P<inline> (?: \\(?:text|mbox)\{[^{}]*\} | \\. | (?!\n\s*\n) [^$\\] )++ ) \$""",
    re.DOTALL | re.VERBOSE,
)
PLACE = re.compile("\ue000([0-9]+)\ue001([.,;:?)]*)")  # where a formula was, and what follows it
HEADING_TAGS = "h1, h2, h3, h4, h5, h6"


class _Renderer(IPythonRenderer):
    # Jupyter's own embedding closes every open tag that it meets, so we embed the pictures.
    image = mistune.HTMLRenderer.image


to_html = mistune.create_markdown(
    renderer=_Renderer(escape=False, exclude_anchor_links=True),
    plugins=["strikethrough", "table", "url"],
)


class Typesetter:
    """A typesetter turns one notebook's Markdown into HTML."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.formulas = folder, Formulas()

    def html(self, markdown: str, attachments: Any = None) -> str:
        """Return Markdown as HTML, with its formulas typeset and its pictures inside it."""
        typed: list[str] = []
        typeset: list[str] = []

        def set_aside(match: re.Match[str]) -> str:
            inline = match["inline"] or match["parenthesized"]
            latex = inline or match["display"] or match["bracketed"] or match["environment"]
            if not latex:
                return match[0]
            if markdown.startswith(">", markdown.rfind("\n", 0, match.start()) + 1):
                latex = latex.replace("\n>", "\n")
            typed.append(match[0])
            typeset.append(self.formulas.html(latex, display=not inline))
            return f"\ue000{len(typed) - 1}\ue001"

        def as_typed(text: str) -> str:
            return PLACE.sub(lambda place: typed[int(place[1])] + place[2], text)

        page = BeautifulSoup(str(to_html(FORMULA.sub(set_aside, markdown))), "html.parser")
        for tag in page.find_all():
            tag.attrs |= {k: as_typed(v) for k, v in tag.attrs.items() if isinstance(v, str)}
        for heading in page.select(HEADING_TAGS):  # as Jupyter does, so that a link works in both
            heading["id"] = heading.get("id") or re.sub(r"\s", "-", as_typed(heading.text))
        for image in page.select("img[src]:not([src^='data:'])"):
            image["src"] = self.embedded(str(image["src"]), attachments or {})
        return PLACE.sub(
            lambda found: _with_punctuation(typeset[int(found[1])], found[2]), str(page)
        )

    def embedded(self, address: str, attachments: dict[str, dict[str, str]]) -> str:
        """Return a pasted or saved picture as a data address. Any other address stays as it is."""
        name = unquote(address)
        if pasted := attachments.get(name.removeprefix("attachment:")):
            kind, content = next(iter(pasted.items()))
            return f"data:{kind};base64,{content}"
        kind = mimetypes.guess_type(name)[0] or ""
        if kind.startswith("image/") and (path := self.folder / name).is_file():
            return data_address(path)
        return address


def data_address(path: Path) -> str:
    """Return an address that holds the whole of a file."""
    kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _with_punctuation(mathml: str, marks: str) -> str:
    """Tie punctuation to the formula before it, or a line could start with a full stop."""
    if not (marks and mathml.endswith("</math>")):
        return mathml + marks
    earlier, wbr, last = mathml.rpartition("<wbr>")
    return f'{earlier}{wbr}<span class="unbroken">{last}{marks}</span>'
