from nncourse.widgets.job import Job as Run  # noqa: F401
