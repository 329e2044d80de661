"""`meanshift-lab cluster`: the page's job without a browser. It imports the rest only once its arguments are good."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

TABLES, OTHERS = (".csv", ".xlsx"), (".html", ".mslab")
BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="meanshift-lab cluster",
        description="Cluster a table as the page does by default, or label its rows with a project's clusters.",
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="a table, or a project to export")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        required=True,
        metavar="OUT",
        help="the labelled table (.csv, .xlsx), a report (.html) or a project (.mslab); may be repeated",
    )
    parser.add_argument("--project", type=Path, metavar="P", help="label FILE's rows with this project's clusters")
    parser.add_argument("--column", action="append", metavar="NAME", help="cluster this column; may be repeated")
    parser.add_argument("--confidence", action="store_true", help="add each row's confidence to the labelled table")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a setting as in the page's links, such as clusters=4 or weights=NAME; may be repeated",
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="print nothing but errors")
    return parser


def _check(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> None:
    """Before the work, which may be long."""
    suffixes = TABLES if arguments.project else (*TABLES, *OTHERS)
    inputs = [path for path in (arguments.file, arguments.project) if path and path.exists()]
    for output in arguments.output:
        if output.suffix.lower() not in suffixes:
            parser.error(f"{output} must end in one of {', '.join(suffixes)}.")
        if not output.parent.is_dir():
            parser.error(f"There is no folder {output.parent}.")
        if output.exists() and any(map(output.samefile, inputs)):
            parser.error(f"{output} is an input, and would be overwritten. Choose another name.")
    if unsplit := [text for text in arguments.set if "=" not in text]:
        parser.error(f"--set takes NAME=VALUE, not {unsplit[0]}.")
    if arguments.project and (arguments.column or any(not text.startswith("sheet=") for text in arguments.set)):
        parser.error("A project brings its own columns and settings. Only FILE's sheet can be set.")


def main(words: Sequence[str]) -> int:
    """Gives the exit status."""
    parser = _parser()
    arguments = parser.parse_args(words)
    _check(parser, arguments)
    return reported(parser.prog, _run, arguments)


def reported(command: str, run: Callable[[argparse.Namespace], list[str]], arguments: argparse.Namespace) -> int:
    """Run a command, print its lines or its failure, and give the exit status."""
    try:
        lines = run(arguments)
    except (ValueError, OSError, MemoryError) as error:
        print(f"{command}: {_printable(str(error) or 'There is not enough memory.')}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    if not arguments.quiet:
        sys.stdout.write("".join(f"{_printable(line)}\n" for line in lines))
    return 0


def _printable(text: str) -> str:
    """A file's text must not steer the terminal, nor fail where the output's encoding lacks a letter."""
    encoding = sys.stdout.encoding or "utf-8"
    return "".join(each if each.isprintable() else " " for each in text).encode(encoding, "replace").decode(encoding)


@contextmanager
def progress_bar(label: str, is_quiet: bool) -> Iterator[tuple[Any, Callable[[float], None]]]:
    """The bar, and the function that moves it."""
    from tqdm import tqdm

    # With `disable=None` the bar is drawn only on a terminal.
    with tqdm(total=1, desc=label, bar_format=BAR, leave=False, miniters=0, disable=is_quiet or None) as bar:
        yield bar, lambda fraction: bar.update(max(0, min(fraction, 1) - bar.n))


def _run(arguments: argparse.Namespace) -> list[str]:
    """Nothing is written until everything is computed."""
    with progress_bar("Reading", arguments.quiet) as (bar, progress):
        from meanshift_lab.components import batch

        changes: dict[str, Any] = dict(text.split("=", 1) for text in arguments.set)
        if arguments.project:
            request = batch.labelling_request(arguments.file, arguments.project, changes.get("sheet"), progress)
        else:
            changes |= {"confidence": "1"} if arguments.confidence else {}
            changes |= {"columns": arguments.column} if arguments.column else {}
            request = batch.clustering_request(arguments.file, changes, progress)
        bar.set_description_str("Labelling" if arguments.project else "Clustering")
        lines = batch.summary(request.during(0, 0.7))
        bar.set_description_str("Writing")
        share = 0.3 / len(arguments.output)
        contents = [
            batch.content(request.during(0.7 + at * share, 0.7 + (at + 1) * share), output.suffix.lower())
            for at, output in enumerate(arguments.output)
        ]
    for output, content in zip(arguments.output, contents, strict=True):
        output.write_bytes(content)
    return [*lines, f"Wrote {', '.join(map(str, arguments.output))}."]
