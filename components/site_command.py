"""`meanshift-lab site`: the lessons as a static site. It imports the rest only once its arguments are good."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from meanshift_lab.components.command import progress_bar, reported


def main(words: Sequence[str]) -> int:
    """Gives the exit status."""
    parser = argparse.ArgumentParser(
        prog="meanshift-lab site",
        description="Write the lessons as web pages that play from any web server or from disk, with no Python.",
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where to write; it is made if need be")
    parser.add_argument("--lessons", type=Path, metavar="FILE", help="add the lessons in this TOML file")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="only these lessons, in this order")
    parser.add_argument("-q", "--quiet", action="store_true", help="print nothing but errors")
    arguments = parser.parse_args(words)
    return reported(parser.prog, _run, arguments)


def _run(arguments: argparse.Namespace) -> list[str]:
    with progress_bar("Computing the lessons", arguments.quiet) as (_, progress):
        from meanshift_lab.components.lessons.own import read_lessons
        from meanshift_lab.components.model import OwnLessons, ServerState
        from meanshift_lab.components.saving.site import write_site

        lab = ServerState(own=read_lessons(arguments.lessons) if arguments.lessons else OwnLessons())
        return write_site(arguments.folder, lab, arguments.only, progress)
