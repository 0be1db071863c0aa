"""Find the Python in Markdown, in comments and in strings. What does not parse is prose."""

import ast
import html
import re
import textwrap
from collections.abc import Iterator

from nncourse.answers.statements import nodes_in, parse

# Whatever sets code off from the text around it, and so is as good as the end of a line.
QUOTES = re.compile(r"`+|~~~+|<!--|-->|</?(?:pre|code|br|p|details|summary)\b[^<>]*>")
MARGIN = re.compile(r"^ *(?:>>>|\.\.\.(?= +[^\s#])|>) ?", re.MULTILINE)  # a prompt or a quotation
COMMENT = re.compile(r"#+ ?(.*)")
FUNCTION = re.compile(r"def \w+\(")
LONGEST = 200  # lines of one statement


def in_code(source: str) -> Iterator[str]:
    """Yield the statements that are written in a cell's comments and strings."""
    comments = (COMMENT.search(line) for line in source.splitlines() if line.strip())
    yield from in_text("\n".join(comment[1] if comment else "." for comment in comments))
    for node in nodes_in(source):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from in_text(node.value)


def in_text(text: str) -> Iterator[str]:
    """Yield the statements that are written in Markdown or plain text, fenced or not."""
    text = html.unescape(QUOTES.sub("\n.\n", MARGIN.sub("", text))).replace("\xa0", " ")
    lines = [line for line in text.expandtabs(4).splitlines() if line.strip()]
    start = 0
    while start < len(lines):
        block = block_at(lines, start)
        code = textwrap.dedent("\n".join(block))
        # A function with a body counts even with a slip in it. Its heading alone does not.
        if does_something(code) or (FUNCTION.match(code) and not code.endswith(":") and block[1:]):
            yield code
            start += len(block)
        else:
            start += 1


def block_at(lines: list[str], start: int) -> list[str]:
    """Return a line, with the lines that are indented under it or close its brackets."""
    block = [lines[start]]
    for line in lines[start + 1 : start + LONGEST]:
        if indentation(line) <= indentation(block[0]) and line.lstrip()[0] not in ")]}":
            break
        block.append(line)
    return block


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def does_something(code: str) -> bool:
    """Return whether code is more than prose that happens to parse.

    A word or a number is Python too, and so is a line such as "Note: this".
    """
    match parse(code):
        case ast.Module(body=[ast.Expr(value=value)]):
            return isinstance(value, ast.Call | ast.BinOp)
        case None | ast.Module(body=[] | [ast.AnnAssign(value=None)]):
            return False
    return True
