"""Make a notebook's outputs fit for an edition. This runs inside the notebook's kernel.

It names the figures' classes without importing them, so a notebook with none starts sooner.
"""

import base64
import gc
import math
from typing import Any

from IPython import get_ipython
from IPython.display import display

from nncourse import progress
from nncourse.answers import attempts
from nncourse.checker import EXERCISES, Exercise
from nncourse.checker.packing import pack
from nncourse.course import DEFINED, FIGURE

reported: set[Exercise] = set()


def prepare_for(kind: str | None) -> None:
    """Set up this kernel for an edition of that kind, or with None for a stored lesson."""
    progress.PATIENCE = math.inf
    shell: Any = get_ipython()
    export = shell.display_formatter.mimebundle_formatter.for_type_by_name
    export("nncourse.widgets.live", "Live", as_still)
    show = shell.display_formatter.ipython_display_formatter.for_type_by_name
    show("nncourse.problems.form", "Form", lambda form: display(form.as_page(), raw=True))
    if kind:
        shell.events.register("post_run_cell", report_exercises)
    if kind in ("handout", "key"):
        export("nncourse.widgets.live", "Live", as_frames)
        export("nncourse.plots.picture", "Picture", as_frames)
        attempts.IN_HANDOUT = True
    if kind == "handout":  # however a cell may ask for one
        Exercise.solution = property(lambda exercise: "")  # type: ignore[assignment]
    gc.freeze()  # or the collector walks every library again as the kernel ends


def report_exercises(_: object) -> None:
    """Send each new exercise of a teacher's to `execution.py`, as an output of the cell."""
    for exercise in EXERCISES.values():
        if not exercise.stock and exercise not in reported:
            reported.add(exercise)
            packed, sources = pack(iter, (exercise,))
            parcel = {"packed": base64.b64encode(packed).decode(), "sources": sources}
            display({DEFINED: parcel}, raw=True)


def as_still(live: Any) -> Any:
    """Return a widget's picture, once any training in it has finished."""
    live.wait(None)
    return live.still()


def as_frames(figure: Any) -> dict[str, Any]:
    """Return an output that holds a figure at every setting of its controls."""
    from nncourse.course.handouts.frames import record_figure

    return {FIGURE: record_figure(figure)}
