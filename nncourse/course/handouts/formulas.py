"""LaTeX, as Jupyter reads it, to MathML that every browser draws alike and a phone can hold."""

import re
from html import escape
from itertools import pairwise

from bs4 import BeautifulSoup, Tag
from math_core import LatexError, LatexToMathML

from nncourse.course import CourseError

MACROS = {"substack": r"\begin{subarray}{c}#1\end{subarray}"}
GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
TEXT = re.compile(rf"\\(text(?:rm|bf|it|tt|sf)?|mbox|hbox)\s*{GROUP}")
OPERATOR = re.compile(rf"\\DeclareMathOperator(\*?)\s*\{{?(\\[A-Za-z]+)\}}?\s*{GROUP}")
HEX = r"\s*\{#((?:[0-9A-Fa-f]{3}){1,2})\}"
COLOUR = re.compile(rf"\\color{HEX}")
TEXT_COLOUR = re.compile(rf"\\textcolor{HEX}\s*\{{")
TAG = re.compile(rf"\\tag(\*?)\s*{GROUP}")
NUMBERED = re.compile(r"\\begin\{(equation|align|alignat|gather|multline)\*?\}")
LONG = 12  # symbols; a longer formula may not fit on a phone's line
SHORT = 5  # symbols; so few would look lost on a line of their own
# Where a line may break, from the best place to the worst.
BREAKS = ['<mspace width="[12]em"', "<mo>[=≈≤≥←]</mo>", "<mo>[+−]</mo>", "<mo>[×⋅·⊙]</mo>"]
ACCENTS = set("¯ˆ˜˙¨ˇ˘´`˚")
# The font's accents stand clear of an x already, and WebKit would raise them by as much again.
ACCENT = '<mpadded height="0.2em" depth="0" voffset="-0.44em"><mtext>{}</mtext></mpadded>'
ARROW = '<mpadded height="0.3em" depth="0"><mtext class="arrow">→</mtext></mpadded>'


class Formulas:
    """This typesets one notebook's formulas, in order: a \\newcommand holds for those after it."""

    def __init__(self) -> None:
        self.converter = LatexToMathML(
            macros=MACROS, global_group=True, fancy_error=False, allow_unreliable_rendering=True
        )

    def html(self, latex: str, display: bool) -> str:
        """Return a formula as MathML, for a sentence or, with `display`, for a line of its own."""
        tag = None if NUMBERED.search(latex) else TAG.search(latex)
        try:
            plain = in_known_terms(latex.replace(tag[0], "") if tag else latex)
            mathml = self.converter.convert_with_global_state(plain, displaystyle=display)
        except LatexError as error:
            reason = str(error).partition(": ")[2]
            raise CourseError(f"Cannot typeset ${latex.strip()}$. {reason}") from error
        math = BeautifulSoup(mathml, "html.parser").select("math")[0]
        steady_marks(math)
        if not display:
            return in_a_sentence(math)
        parts = math.find_all(recursive=False)
        html = breakable(parts) if symbols(parts) > LONG else str(math)
        if tag:
            label = escape(tag[2].replace("$", ""))
            html += f'<span class="tag">{label if tag[1] else f"({label})"}</span>'
        return f'<span class="formula">{html}</span>'


def in_known_terms(latex: str) -> str:
    """Rewrite LaTeX that Jupyter reads and the converter does not, in terms that it knows."""
    latex = re.sub(r"\\(begin|end)\{split\}", r"\\\1{aligned}", latex)
    latex = OPERATOR.sub(r"\\newcommand{\2}{\\operatorname\1{\3}}", latex)
    latex = TEXT_COLOUR.sub(r"{\\color{#\1}", latex)
    return TEXT.sub(plain_text, COLOUR.sub(six_digit_colour, latex))


def plain_text(match: re.Match[str]) -> str:
    """Rewrite the text inside a formula for the converter.

    In Jupyter, text may hold a formula between dollars, and a sign such as _ is only a sign.
    """
    command = "text" if match[1].endswith("box") else match[1]
    parts = re.split(r"(?<!\\)\$", match[2])
    for i in range(0, len(parts), 2):
        words = re.sub(r"(?<!\\)([_&%]|#(?!\d))", r"\\\1", parts[i])  # #1 is a macro's argument
        words = re.sub(r"(?<!\\)\^", "ˆ", words)
        parts[i] = rf"\{command}{{{words}}}"
    return "{" + "".join(parts) + "}"


def six_digit_colour(match: re.Match[str]) -> str:
    digits = match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1])
    return rf"\color[HTML]{{{digits.upper()}}}"


def steady_marks(math: Tag) -> None:
    """Make a formula's marks look alike in every browser.

    Each browser has its own way with accents, primes and strokes, so leave it no choice.
    """
    for over in math.select("mover[accent]"):
        mark = over.find_all(recursive=False)[-1]
        if mark.text == "\u20d7":  # \vec's has no width, and would be set beside its letter
            mark.replace_with(BeautifulSoup(ARROW, "html.parser"))
        elif mark.text in ACCENTS and mark.get("stretchy") != "true":
            mark.replace_with(BeautifulSoup(ACCENT.format(mark.text), "html.parser"))
    for script in math.select("msup, msubsup"):
        prime = script.find_all(recursive=False)[-1]
        if prime.text in ("′", "″", "‴"):  # the glyph is small and raised already
            prime.name, prime.attrs = "mtext", {"class": "prime"}
            if script.name == "msup":
                script.name = "mrow"
            else:
                script.name = "msub"
                script.wrap(Tag(name="mrow")).append(prime)
    for helper in math.select("menclose > [class^=menclose]"):
        helper.decompose()
    for enclosed in math.select("menclose"):  # the style sheet draws these
        enclosed.name, enclosed.attrs = "mrow", {"class": enclosed["notation"]}


def symbols(parts: list[Tag]) -> int:
    return sum(len(part.text) for part in parts)


def in_a_sentence(math: Tag) -> str:
    """Cut a long formula after each = and +, since browsers never break one across lines."""
    parts = math.find_all(recursive=False)
    if symbols(parts) <= LONG:
        return str(math)
    pieces = [""]
    for part in parts:
        pieces[-1] += str(part)
        if re.fullmatch("<mo>[=≈+]</mo>", str(part)):
            pieces.append("")
    return "<wbr>".join(f"<math>{piece}</math>" for piece in pieces if piece)


def breakable(parts: list[Tag]) -> str:
    """Nest the parts in boxes, so that a line breaks at a worse place only if it must."""
    ranks, depth = {}, 0
    for i, part in enumerate(parts):
        kinds = [kind for kind, pattern in enumerate(BREAKS) if re.match(pattern, str(part))]
        if kinds and i < len(parts) - 1 and symbols(parts[:i]) > SHORT:
            ranks[i] = (depth, kinds[0])
        if part.name == "mo":
            depth += (part.text in ("(", "[", "{")) - (part.text in (")", "]", "}"))
    if not ranks or symbols(parts) <= LONG:
        return f'<math displaystyle="true">{"".join(map(str, parts))}</math>'
    cuts = [0, *(i for i, rank in ranks.items() if rank == min(ranks.values())), len(parts)]
    for i in cuts[1:-1]:
        if parts[i].name == "mo":
            parts[i]["form"] = "infix"  # or a sign that starts a row would lose its spaces
    rows = (breakable(parts[start:end]) for start, end in pairwise(cuts))
    return f'<span class="terms">{"".join(rows)}</span>'
