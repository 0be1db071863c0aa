"""The templates, and what every page carries inside it: styles, fonts and scripts."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2
import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from nncourse.checker.verdict import Prose
from nncourse.widgets import captions

HERE = Path(__file__).parent
SCRIPT, LIVE_SCRIPT, WORKER = (
    (HERE / "templates" / name).read_text(encoding="utf-8")
    for name in ("page.js", "live.js", "worker.js")
)

templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(HERE / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {
    "highlight": lambda code: Markup(pygments.highlight(code, PythonLexer(), HtmlFormatter())),
    "paragraph": lambda text: Markup(Prose(text)._repr_html_()),
    "sha256": lambda script: base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
}
templates.globals |= {
    "font": lambda name: base64.b64encode((HERE / f"fonts/{name}.woff2").read_bytes()).decode(),
    "caption_style": Markup(captions.STYLE),
    "script": Markup(SCRIPT),
    "live_script": Markup(LIVE_SCRIPT),
}
parts: Any = templates.get_template("parts.html").module
