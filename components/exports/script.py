"""A Python script that repeats a run through the library's public functions. Every value in it is a literal."""

import zlib
from typing import Any

from meanshift_lab import core, data
from meanshift_lab.components.analysis import cluster_names, more_columns
from meanshift_lab.components.model import (
    FROM_PYTHON,
    SAVED,
    UPLOAD,
    Request,
    clustering,
    dataset,
    method_call,
    preparing_options,
    project_of,
    reading_options,
    table,
)

PASTED = "pasted cells.txt"
"""What assets/page/upload.mjs calls pasted cells. There is no such file, so the script holds them itself."""


def _arguments(*written: str, **options: Any) -> str:
    return ", ".join([*written, *(f"{name}={value!r}" for name, value in options.items() if value is not None)])


def _loading(request: Request) -> list[str]:
    settings, loaded = request.settings, table(request)
    if settings.sample != UPLOAD:
        sample = data.SAMPLES[settings.sample]
        seed = sample.seed if settings.seed is None else settings.seed
        draw = {"size": len(loaded.frame), "seed": seed} if sample.size else {}
        return [f"table = data.load_sample({_arguments(repr(settings.sample), **draw)})"]
    if project_of(request):
        reading = _arguments("project.raw", name=loaded.name, **reading_options(settings))
        return [
            *_path_lines("project", request.lab.upload_name(request.upload_id)),
            "project = data.read_project(Path(path).read_bytes())",
            f"table = data.load_table({reading})",
        ]
    if loaded.name == FROM_PYTHON:
        return [
            "# `frame` is what you gave to `show`. Paste this script into a cell, or run it with `%run -i`.",
            f"table = data.table_from_frame(frame, {loaded.name!r})",
        ]
    if loaded.name == PASTED:
        reading = _arguments("cells", name=loaded.name, **reading_options(settings))
        return [f"cells = {loaded.raw!r}", f"table = data.load_table({reading})"]
    return [
        *_path_lines("file", loaded.name),
        f"table = data.load_table({_arguments('path', **reading_options(settings))})",
    ]


def _path_lines(kind: str, name: str | None) -> list[str]:
    return [
        f"# The {kind} is the first argument, or else it is in this folder.",
        f"path = sys.argv[1] if len(sys.argv) > 1 else {name!r}",
    ]


def _more(request: Request) -> dict[str, str]:
    """The expression for each column that follows `cluster`."""
    expressions = {
        "cluster_name": '[names.get(label, "") for label in run.labels]',
        "confidence": "run.membership().confidence.round(2)",
        "outlier": "best.outliers",
    }
    return {name: expressions[name] for name in more_columns(request)}


def script_text(request: Request) -> str:
    settings, prepared, call, found = (
        request.settings,
        dataset(request).prepared,
        method_call(request),
        clustering(request),
    )
    if found.method is SAVED:
        raise ValueError(
            "A script would not give the project's saved labels. Export the table, or cluster afresh first."
        )
    loading, names = _loading(request), cluster_names(request)
    imports = "import sys\n" * any(line.startswith("path") for line in loading) + "import zlib\n" * bool(names)
    used = {"columns": list(prepared.columns), "scaling": prepared.scaling, "labels": None}
    preparing = _arguments("table.frame", **preparing_options(request) | used)
    placed = ["pixels=table.pixels[prepared.rows]"] * (call.pixels is not None)
    arguments = _arguments("prepared.points", "weights=prepared.weights", *placed, **call.options)
    result = f"core.{call.function}({arguments})"
    more = ", ".join(f'"{name}": {expression}' for name, expression in _more(request).items())
    lines = [
        '"""Repeats a run of Mean-Shift Lab, and writes the table with its clusters.\n',
        "Other rows would be clustered afresh, under other numbers. To give them these clusters, save a project",
        'and run `meanshift-lab cluster FILE --project PROJECT -o OUT`.\n"""\n',
        f"{imports}from pathlib import Path\n",
        "from meanshift_lab import core, data\n",
        *loading,
        f"prepared = data.prepare({preparing})",
        *([f"table, prepared = data.draw(table, prepared, {list(settings.strokes)!r})"] if settings.strokes else []),
        f"run = {result}\n" if isinstance(found.result, core.Run) else f"best = {result}\nrun = best.run\n",
        *(_naming(names, found.run) if names else []),
        f"output = Path({data.safe_file_name(table(request).name, '-clusters.csv')!r})",
        f"output.write_bytes(data.labelled_csv(table, prepared, run.labels{f', more={{{more}}}' if more else ''}))",
        'print(f"{len(run.modes)} clusters in {run.n_steps} steps. Wrote {output}.")',
    ]
    return "\n".join(lines) + "\n"


def _naming(names: dict[int, str], run: core.Run) -> list[str]:
    checksum = zlib.crc32(run.labels.astype("<i8").tobytes())
    return [
        "# The names are those of the exported run's clusters, and fit no others.",
        f"is_same_run = zlib.crc32(run.labels.astype('<i8').tobytes()) == {checksum}",
        f"names = {names!r} if is_same_run else {{}}\n",
    ]
