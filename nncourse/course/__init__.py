"""The commands: a learner's folder, handouts, homework and marking."""

FOLDER = "my-course"  # a learner's, unless they name another
FIGURE = "application/vnd.nncourse.figure+json"  # the type of an output that holds every frame
DEFINED = "application/vnd.nncourse.exercises+json"  # an exercise that a cell has defined
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class CourseError(Exception):
    """A problem that the person at the command line can put right. It needs no traceback."""
