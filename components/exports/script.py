"""A Python script that repeats a run through the library's public functions. Every value in it is a literal."""

from typing import Any

from meanshift_lab import core, data
from meanshift_lab.components.model import (
    UPLOAD,
    Request,
    clustering,
    dataset,
    method_call,
    preparing_options,
    reading_options,
    table,
)

PASTED = "pasted cells.txt"
"""What assets/page/upload.mjs calls pasted cells. There is no such file, so the script holds them itself."""


def _arguments(*written: str, **options: Any) -> str:
    return ", ".join([*written, *(f"{name}={value!r}" for name, value in options.items() if value is not None)])


def script_text(request: Request) -> str:
    settings, loaded, prepared, call = request.settings, table(request), dataset(request).prepared, method_call(request)
    if settings.sample == UPLOAD and loaded.name == PASTED:
        reading = _arguments("cells", name=loaded.name, **reading_options(settings))
        imports, load = "", [f"cells = {loaded.raw!r}", f"table = data.load_table({reading})"]
    elif settings.sample == UPLOAD:
        imports = "import sys\n"
        load = [
            "# The file is the first argument, or else it is in this folder.",
            f"path = sys.argv[1] if len(sys.argv) > 1 else {loaded.name!r}",
            f"table = data.load_table({_arguments('path', **reading_options(settings))})",
        ]
    else:
        sample = data.SAMPLES[settings.sample]
        draw = (
            {"size": len(loaded.frame), "seed": sample.seed if settings.seed is None else settings.seed}
            if sample.size
            else {}
        )
        imports, load = "", [f"table = data.load_sample({_arguments(repr(settings.sample), **draw)})"]
    used = {"columns": list(prepared.columns), "scaling": prepared.scaling}
    preparing = _arguments("table.frame", **preparing_options(request) | used)
    result = f"core.{call.function}({_arguments('prepared.points', 'weights=prepared.weights', **call.options)})"
    found = clustering(request)
    more = ', more={"outlier": best.outliers}' if found.outliers.any() else ""
    lines = [
        '"""Repeats a run of Mean-Shift Lab, and writes the table with its clusters."""\n',
        f"{imports}from pathlib import Path\n",
        "from meanshift_lab import core, data\n",
        *load,
        f"prepared = data.prepare({preparing})",
        *([f"table, prepared = data.draw(table, prepared, {list(settings.strokes)!r})"] if settings.strokes else []),
        f"run = {result}\n" if isinstance(found.result, core.Run) else f"best = {result}\nrun = best.run\n",
        f"output = Path({data.safe_file_name(loaded.name, '-clusters.csv')!r})",
        f"output.write_bytes(data.labelled_csv(table, prepared, run.labels{more}))",
        'print(f"{len(run.modes)} clusters in {run.n_steps} steps. Wrote {output}.")',
    ]
    return "\n".join(lines) + "\n"
