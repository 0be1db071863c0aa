"""`nncourse worksheets`: numbered papers of problems to work by hand, and their key."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from nncourse.course import CourseError, notebooks
from nncourse.course.handouts.folders import KEY, PAPERS, refuse_keys, refuse_students_folders
from nncourse.course.handouts.layout import templates
from nncourse.plots.notation import number
from nncourse.problems import showing
from nncourse.problems.arithmetic import Step
from nncourse.problems.judging import accepted, key_spans
from nncourse.problems.topics import TOPICS, Problem, problems
from nncourse.support.files import write_atomically

MOST_COPIES = 1000


def worksheets(
    copies: int, folder: Path, topics: Sequence[str] = (), seed: int | None = None
) -> None:
    """Write the papers into `folder`, and the key into a folder beside it."""
    if not 1 <= copies <= MOST_COPIES:
        raise CourseError(f"--copies should be from 1 to {MOST_COPIES}, but it is {copies}.")
    if unknown := [topic for topic in topics if topic not in TOPICS]:
        raise CourseError(f"There is no topic {unknown[0]!r}. The topics are {', '.join(TOPICS)}.")
    topics = list(topics or TOPICS)
    if len(set(topics)) < len(topics):
        raise CourseError("Name each topic once. A paper has one problem on each.")
    seed = secrets.randbelow(10**12) if seed is None else seed  # too many for a student to try
    folder = folder.expanduser().resolve()
    key_folder = folder.parent / f"{folder.name}-key"
    refuse_keys(folder)
    refuse_students_folders(key_folder)

    series = [problems(topic, seed) for topic in topics]
    papers = [[next(each) for each in series] for _ in range(copies)]
    command = f"nncourse worksheets --copies {copies} --topics {' '.join(topics)} --seed {seed}"
    pages = {key_folder / KEY: key_page(papers, command), folder / PAPERS: papers_page(papers)}
    for path, html in pages.items():
        # The old key may hold the only record of the seed of papers that have been handed out.
        if path.exists() and path.read_bytes() != html.encode():
            raise CourseError(
                f"{path} is there already, and is not of these papers. "
                "Choose another folder with --out. For more copies of the same papers, take the "
                "command at the top of their key."
            )
    for path in pages:
        notebooks.make_folder(path.parent)
    for path, html in pages.items():  # the key first, so that there are never papers without one
        write_atomically(path, html.encode())
    print(f"The papers, to print: {folder / PAPERS}\nThe key, to keep:     {key_folder / KEY}")


def papers_page(papers: Sequence[Sequence[Problem]]) -> str:
    """Return one page with all the papers.

    The weights are printed as matrices, so all the papers can share their drawings.
    """
    drawings = {}
    for problem in papers[0]:
        if problem.thetas and problem.sizes not in drawings:
            picture = showing.picture(problem, numbered=False)
            image = picture.image()
            png = picture.still(image)[0]["image/png"]
            drawings[problem.sizes] = {"png": png, "size": image.size, "alt": picture.alt}
    template = templates.get_template("papers.html")
    return template.render(papers=papers, drawings=drawings, showing=showing, key=False)


def key_page(papers: Sequence[Sequence[Problem]], command: str) -> str:
    """Return the page with every step of every paper, and the command that makes them again."""
    template = templates.get_template("key.html")
    return template.render(papers=papers, command=command, showing=showing, marked=marked, key=True)


def marked(problem: Problem) -> list[tuple[Step, str]]:
    """Return each step, with the values that honest rounding can give, unless it is exact."""
    places, known = problem.places, key_spans(problem.steps, problem.places)
    rows = []
    for step in problem.steps:
        span, unit = accepted(step.formula, known, places), 10**-places
        # Rounded inward: a value outside the span does not pass.
        low, high = number(span.low + unit / 2, places), number(span.high - unit / 2, places)
        rows.append((step, f"{low} to {high}" if span.high - span.low > unit else ""))
    return rows
