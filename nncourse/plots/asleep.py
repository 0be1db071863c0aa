"""What a saved notebook shows in place of a widget, whose kernel is gone.

JupyterLab would show an error. So each widget follows an output that holds its picture, and the
style below shows one of the two. An untrusted notebook loses the style and the widget alike.
"""

from html import escape
from typing import Any

AWAKE = ":is(.nn-live, .nn-practice):not(.jupyter-widgets-disconnected)"
STYLE = f"""
.nn-asleep {{ display: none }}
.jp-OutputArea-child .nn-asleep {{ display: block }}
.jp-OutputArea-child:has(.nn-asleep):has(+ * {AWAKE}),
.jp-OutputArea-child:has(.nn-asleep) + :not(:has({AWAKE})) {{ display: none }}
.nn-asleep p {{ animation: nn-loading 1s }}
@keyframes nn-loading {{ from, to {{ visibility: hidden }} }}
"""
HOW_TO_WAKE = (
    "This is a saved picture. To wake the lesson and its controls, choose "
    "<b>Run ▸ Run All Cells</b>."
)


def saved_picture(data: dict[str, Any], metadata: dict[str, Any]) -> dict[str, str]:
    """Return a widget's saved output, from a picture as `Picture.still` gives it.

    There may be no picture yet.
    """
    image = ""
    if data:
        about = metadata["image/png"]
        image = (
            f'<img src="data:image/png;base64,{data["image/png"]}" '
            f'alt="{escape(about["alt"])}" width="{about["width"]}">'
        )
    html = f'<style>{STYLE}</style><div class="nn-asleep"><p>{HOW_TO_WAKE}</p>{image}</div>'
    return {"text/html": html}
