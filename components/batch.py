"""What the `cluster` command computes. It makes the page's own request, so that both give the same answer."""

from collections.abc import Mapping
from pathlib import Path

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
    clustering,
    column_position,
    dataset,
    project_query,
    schema,
    table,
)
from meanshift_lab.components.words import count
from meanshift_lab.core.progress import Progress

FIRST, OTHER = "first", "other"


def clustering_request(
    file: Path, columns: list[str] | None, changes: Mapping[str, str], progress: Progress
) -> Request:
    if unknown := [name for name in changes if name not in KEPT]:
        raise ValueError(f"There is no setting “{unknown[0]}”. Choose among {', '.join(KEPT)}.")
    upload = analysis.read_upload(file)
    query = {"sample": UPLOAD} | analysis.opens_with(upload.raw)
    request = Request(ServerState(opened={FIRST: upload}), Settings.parse(_changed(query, changes)), FIRST, progress)
    try:
        frame = table(request).frame
    except data.AmbiguousTable as doubt:
        raise ValueError(f"{doubt.question.text} Add {_answers(doubt.question)}.") from None
    if not columns:
        return request
    if missing := [name for name in columns if name not in frame.columns]:
        raise ValueError(f"There is no column “{missing[0]}”. The table has {', '.join(frame.columns[:20])}.")
    positions = as_text(tuple(column_position(frame, name) for name in columns))
    return request.under(Settings.parse(_changed(query, {**changes, "columns": positions})))


def labelling_request(file: Path, project: Path, sheet: str | None, progress: Progress) -> Request:
    lab = ServerState(opened={FIRST: analysis.read_upload(project), OTHER: analysis.read_upload(file)})
    query = project_query(data.read_manifest(lab.opened[FIRST].raw)["settings"]) | {"other": OTHER}
    return Request(lab, Settings.parse(query | ({} if sheet is None else {"other_sheet": sheet})), FIRST, progress)


def _changed(query: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    """As on the page, a change clears the settings that it outdates."""
    causes = {name: entry["clearedBy"] for name, entry in schema().items()}
    return {name: text for name, text in query.items() if not changes.keys() & causes[name]} | dict(changes)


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
        source.table.report.summary,
        *(f"{each.text} Taken as the first of {_answers(each)}." for each in source.table.report.questions),
        data.left_out_line(source.table, source.prepared),
        *source.prepared.notes,
        f"{found.title}: {count(len(found.run.sizes), 'cluster')}. {analysis.reason_of(found)}".strip(),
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
