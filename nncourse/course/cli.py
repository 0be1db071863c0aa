"""The `nncourse` command."""

import argparse
import glob
import io
import re
import sys
from pathlib import Path

from nncourse.course import FOLDER, CourseError


def points(text: str) -> tuple[str, float]:
    """Read one value of --points, such as cost=2.5."""
    if not (match := re.fullmatch(r"(\w+)=(\d{1,6}(\.\d+)?)", text)):
        raise argparse.ArgumentTypeError(f"write a name and a number, as in cost=2.5, not {text}")
    return match[1], float(match[2])


def parser() -> argparse.ArgumentParser:
    """Return the parser of the whole command line."""
    top = argparse.ArgumentParser(prog="nncourse", description="A course on neural networks.")
    commands = top.add_subparsers(dest="command", required=True)
    add_learners_commands(commands)
    add_page_commands(commands)
    add_homework_commands(commands)
    return top


def add_learners_commands(commands: argparse._SubParsersAction) -> None:
    """Add `lab`, `copy`, `progress` and `update`."""
    commands.add_parser(
        "lab",
        help="copy the lessons into a work folder and open them in JupyterLab",
        usage="nncourse lab [DIR] [JupyterLab options]",
        description=f"Copy the lessons into DIR (default: {FOLDER}) and start JupyterLab there. "
        "Files already in DIR are kept. Options such as --port 8899 go on to JupyterLab.",
        allow_abbrev=False,
    )
    copy = commands.add_parser(
        "copy",
        help="copy the lessons into a work folder, and start nothing",
        description="Copy the lessons that DIR lacks, as `lab` does, for Colab or another editor.",
    )
    copy.add_argument(
        "folder", nargs="?", type=Path, default=FOLDER, metavar="DIR", help=f"default: {FOLDER}"
    )
    progress = commands.add_parser(
        "progress",
        help="check your saved answers, and say what to do next",
        description="Check the answers saved in DIR's notebooks. This runs them: for other "
        "people's work, use `nncourse mark`.",
    )
    update = commands.add_parser(
        "update",
        help="bring a work folder to the new lessons, with your answers",
        description="Replace DIR's older lessons with the new ones, and carry your answers over. "
        "Each old file is kept whole in a backup folder inside DIR.",
    )
    for command in (progress, update):
        default = f"default: {FOLDER} if there is one here, else this folder"
        command.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=default)


def add_page_commands(commands: argparse._SubParsersAction) -> None:
    """Add `handouts` and `worksheets`."""
    handouts = commands.add_parser(
        "handouts",
        help="run the lessons and write them as HTML pages that work offline",
        description="Run notebooks and write one self-contained HTML page for each, and an index.",
    )
    option = handouts.add_argument
    option("paths", nargs="*", metavar="NOTEBOOK", help="default: all the lessons")
    option("--out", type=Path, metavar="DIR", help="default: handouts, or handouts-key for a key")
    option("--solutions", action="store_true", help="build the answer key, with worked solutions")
    option("--live", action="store_true", help="let readers type and check answers on the page")

    worksheets = commands.add_parser(
        "worksheets",
        help="write numbered papers of problems to work by hand, and their key",
        description="Write N versions of a paper, each with its own numbers, as one file to print. "
        "The key goes beside DIR, into DIR-key.",
    )
    option = worksheets.add_argument
    option("--copies", type=int, required=True, metavar="N", help="how many versions")
    option("--out", type=Path, required=True, metavar="DIR", help="for the students' pages")
    option(
        "--topics",
        nargs="+",
        action="extend",
        default=[],
        metavar="TOPIC",
        help="any of shapes, forward, cost, backprop and numerical (default: all)",
    )
    option("--seed", type=int, help="gives the same papers again (default: random, see the key)")


def add_homework_commands(commands: argparse._SubParsersAction) -> None:
    """Add `assign` and `mark`."""
    assign = commands.add_parser(
        "assign",
        help="write notebooks as homework, with no answers in them",
        description="Write the homework edition of notebooks into a folder to give to students.",
    )
    option = assign.add_argument
    option("paths", nargs="+", metavar="NOTEBOOK", help="lessons, or notebooks of your own")
    option("--out", type=Path, required=True, metavar="DIR", help="the folder to hand out")
    option(
        "--points",
        type=points,
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=N",
        help="what exercises and written questions are worth, as in cost=3 (default: as "
        "they were last set in DIR, or else 1 each)",
    )

    mark = commands.add_parser(
        "mark",
        help="mark the homework that students hand in",
        description="Check each student's answers in a sandbox, and write marks and feedback.",
    )
    option = mark.add_argument
    option(
        "submissions",
        type=Path,
        nargs="?",
        metavar="SUBMISSIONS",
        help="a folder or a zip of hand-ins, or one student's file. Leave it out to carry in only "
        "your changes.csv, or a gradebook",
    )
    option("--assignment", type=Path, required=True, metavar="DIR", help="what `assign` wrote")
    option("--out", type=Path, required=True, metavar="DIR", help="for the marks and feedback")
    option(
        "--layout",
        action="append",
        default=[],
        metavar="PATH",
        help='whose files are whose, if that is not certain: "late/STUDENT", "GROUP/STUDENT", '
        '"PATH=Ada King" or "canvas". It can be repeated',
    )
    option("--gradebook", type=Path, metavar="FILE", help="Moodle's or Canvas's export, to fill in")
    option("--column", default="", metavar="TITLE", help="the assignment, in Canvas's gradebook")
    option("--unconfined", action="store_true", help="run students' code with no sandbox")
    for command in (assign, mark):
        command.add_argument("--exercises", type=Path, metavar="FILE.py", help="your own exercises")


def expanded(patterns: list[str]) -> list[Path]:
    """Expand `*` and `?` in paths, which Windows' shells leave to the program."""
    paths = []
    for pattern in patterns:
        if Path(pattern).exists() or not {"*", "?"} & set(pattern):
            paths.append(Path(pattern))
        elif matches := glob.glob(pattern.replace("[", "[[]")):
            paths += map(Path, sorted(matches))
        else:
            raise CourseError(f"No file matches {pattern}")
    return paths


def work_folder(given: Path | None) -> Path:
    """Return the learner's folder: the one given, or else my-course if it is here, or this one."""
    if given is None:
        return Path(FOLDER) if Path(FOLDER).is_dir() else Path()
    return given.expanduser()


def dispatch(arguments: argparse.Namespace, rest: list[str]) -> None:
    """Run the command that the arguments name.

    Each command imports only what it needs, so that it starts quickly.
    """
    match arguments.command:
        case "lab":
            from nncourse.course.lab import start

            start(rest)
        case "copy":
            from nncourse.course.folder import copy_lessons

            copy_lessons(arguments.folder.expanduser())
        case "progress":
            from nncourse.course.progress import show_progress

            show_progress(work_folder(arguments.folder))
        case "update":
            from nncourse.course.update import update

            update(work_folder(arguments.folder))
        case "handouts":
            from nncourse.course.handouts.building import build

            build(expanded(arguments.paths), arguments.out, arguments.solutions, arguments.live)
        case "worksheets":
            from nncourse.course.handouts.worksheets import worksheets

            worksheets(arguments.copies, arguments.out, arguments.topics, arguments.seed)
        case "assign":
            from nncourse.course.marking.assign import assign

            paths = expanded(arguments.paths)
            assign(paths, arguments.out, arguments.exercises, dict(arguments.points))
        case "mark":
            from nncourse.course.marking.mark import mark

            mark(
                arguments.submissions,
                arguments.assignment,
                arguments.out,
                arguments.exercises,
                arguments.unconfined,
                arguments.layout,
                arguments.gradebook,
                arguments.column,
            )


def main(argv: list[str] | None = None) -> None:
    """Run the command line. A problem that the user can put right ends it with a plain message."""
    # jsonschema would spend a second importing this, to check a format that no notebook has.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    arguments, rest = parser().parse_known_args(argv)
    if arguments.command != "lab":
        parser().parse_args(argv)  # the others take no unknown options
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot hold every file's name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        dispatch(arguments, rest)
    except CourseError as error:
        sys.exit(f"nncourse: {error}")
    except OSError as error:
        reason = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(f"nncourse: {reason}")
    except KeyboardInterrupt:
        sys.exit("nncourse: interrupted.")
