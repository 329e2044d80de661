"""What the `cluster` command computes. It makes the page's own request, so that both give the same answer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from meanshift_lab import data
from meanshift_lab.components import analysis
from meanshift_lab.components.model import (
    KEPT,
    UPLOAD,
    Request,
    ServerState,
    Settings,
    as_text,
    check_known,
    clustering,
    dataset,
    project_query,
    table,
    with_values,
    without_outdated,
)
from meanshift_lab.components.words import count
from meanshift_lab.core.progress import Progress

FIRST, OTHER = "first", "other"


def clustering_request(file: Path, changes: Mapping[str, Any], progress: Progress) -> Request:
    for name in changes:
        check_known(name, KEPT, "setting")
    upload = analysis.read_upload(file)
    brought = without_outdated({"sample": UPLOAD} | analysis.opens_with(upload.raw), changes)
    request = Request(ServerState(opened={FIRST: upload}), Settings(), FIRST, progress)
    try:
        request = request.under(Settings.parse(with_values(request, brought, changes)))
        table(request)
    except data.AmbiguousTable as doubt:
        raise ValueError(f"{doubt.question.text} Add {_answers(doubt.question)}.") from None
    return request


def labelling_request(file: Path, project: Path, sheet: str | None, progress: Progress) -> Request:
    lab = ServerState(opened={FIRST: analysis.read_upload(project), OTHER: analysis.read_upload(file)})
    query = project_query(data.read_manifest(lab.opened[FIRST].raw)["settings"]) | {"other": OTHER}
    return Request(lab, Settings.parse(query | ({} if sheet is None else {"other_sheet": sheet})), FIRST, progress)


def _answers(question: data.Question) -> str:
    return " or ".join(f"--set '{question.option}={as_text(value)}' ({label})" for value, label in question.choices)


def summary(request: Request) -> list[str]:
    """What was read and found, a line at a time."""
    found, source, names = clustering(request.during(0, 0.7)), dataset(request), analysis.cluster_names(request)
    listed = range(min(len(found.run.sizes), analysis.MOST_DESCRIBED))
    labels = [f"{cluster} {names.get(cluster, '')}".strip() for cluster in listed]
    if request.settings.other:
        new = analysis.new_rows(request.during(0.7, 1))
        sizes = np.bincount(new.fit.labels, minlength=len(labels))
        counts = [f"  {label}: {count(size, 'row')}" for label, size in zip(labels, sizes, strict=False)]
        return [new.table.report.summary, *new.table.report.notes, analysis.new_rows_line(new), *counts]
    lines = [
        *analysis.reading_lines(source, lambda doubt: f"Taken as the first of {_answers(doubt)}."),
        f"{found.title}: {count(len(found.run.sizes), 'cluster')}.",
        analysis.reason_of(found),
        *(
            f"  {label}: {each.sentence} {each.also}".rstrip()
            for label, each in zip(labels, analysis.descriptions(request.during(0.7, 1)), strict=True)
        ),
    ]
    return [line for line in lines if line]


def content(request: Request, suffix: str) -> bytes:
    if suffix == ".html":
        from meanshift_lab.components.exports.report import (
            report_html,  # slow to import, since it shares the page's code
        )

        return report_html(request)
    if suffix == data.PROJECT_SUFFIX:
        return analysis.project_file(request)
    write = data.labelled_xlsx if suffix == ".xlsx" else data.labelled_csv
    return (analysis.labelled_new_rows if request.settings.other else analysis.labelled_table)(write, request)
