"""Runs inside a notebook's kernel, and turns figures and widgets into what a file can hold.

It names their classes without importing them, so a notebook with no figures starts sooner.
"""

import math
from typing import Any

from IPython import get_ipython

from nncourse import progress
from nncourse.course import FIGURE


def prepare(frames: bool) -> None:
    progress.PATIENCE = math.inf
    shell: Any = get_ipython()
    export = shell.display_formatter.mimebundle_formatter.for_type_by_name
    export("nncourse.widgets.live", "Live", widget_frames if frames else widget_still)
    if frames:
        export("nncourse.plots.picture", "Picture", picture_frames)


def widget_still(live: Any) -> Any:
    live.wait(None)
    return live.still()


def widget_frames(live: Any) -> dict[str, Any]:
    from nncourse.course.frames import record_widget

    live.wait(None)
    return {FIGURE: record_widget(live)}


def picture_frames(picture: Any) -> dict[str, Any]:
    from nncourse.course.frames import record_picture

    return {FIGURE: record_picture(picture)}
