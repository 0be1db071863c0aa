"""The command line: copy the lessons out, run them, and build handouts."""

FIGURE = "application/vnd.nncourse.figure+json"  # the type of an output that holds every frame
DEFINED = "application/vnd.nncourse.exercises+json"  # an exercise that a cell has defined
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class CourseError(Exception):
    """A problem that the person at the command line can put right. It needs no traceback."""
