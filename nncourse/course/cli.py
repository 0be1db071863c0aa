"""The `nncourse` command."""

import argparse
import sys
from pathlib import Path

from nncourse.course import CourseError


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="nncourse", description="A course on neural networks.")
    commands = top.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "lab",
        help="copy the lessons into a work folder and open them in JupyterLab",
        usage="nncourse lab [DIR] [JupyterLab options]",
        description="Copy the lessons into DIR (default: my-course) and start JupyterLab there. "
        "Files already in DIR are kept. Options such as --port 8899 go on to JupyterLab.",
        allow_abbrev=False,
    )
    handouts = commands.add_parser(
        "handouts",
        help="run the lessons and write them as HTML pages that work offline",
        description="Run notebooks and write one self-contained HTML page for each, and an index.",
    )
    option = handouts.add_argument
    option("paths", nargs="*", type=Path, metavar="NOTEBOOK", help="default: all the lessons")
    option("--out", type=Path, default="handouts", metavar="DIR", help="default: handouts")
    option("--solutions", action="store_true", help="include the exercises' worked solutions")
    return top


def main(argv: list[str] | None = None) -> None:
    arguments, rest = parser().parse_known_args(argv)
    try:
        # Each command imports only what it needs, so that it starts quickly.
        if arguments.command == "lab":
            from nncourse.course.lab import start

            start(rest)
        else:
            from nncourse.course.handouts import build

            arguments = parser().parse_args(argv)  # this one takes no unknown options
            build(arguments.paths, arguments.out, arguments.solutions)
    except (CourseError, OSError) as error:
        sys.exit(f"nncourse: {error}")
    except KeyboardInterrupt:
        sys.exit("nncourse: interrupted.")
