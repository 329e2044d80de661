"""Another file's rows, labelled with the clusters of the first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from meanshift_lab import core, data
from meanshift_lab.components.model import (
    RUN,
    Request,
    SettingError,
    Upload,
    cached_on,
    clustering,
    dataset,
    reading_options,
)
from meanshift_lab.components.words import count, sentences

NEW = (*RUN, "other", "other_sheet")
MOSTLY_FAR = 0.25


@dataclass(frozen=True)
class NewRows:
    table: data.Table
    prepared: data.Prepared
    fit: core.Membership


@cached_on(*NEW)
def new_rows(request: Request) -> NewRows:
    if not request.settings.other:
        raise ValueError("Choose the file whose rows are to be labelled.")
    if (upload := request.lab.upload(request.settings.other)) is None:
        raise SettingError("other", "The server no longer holds the file of new rows. Choose it again.")
    run = clustering(request.during(0, 0.5)).run
    try:
        table, prepared = _read(request, upload)
    except ValueError as error:
        raise ValueError(f"{upload.name}: {error}") from None
    return NewRows(table, prepared, run.membership(prepared.points, progress=request.during(0.5, 1).progress))


def _read(request: Request, upload: Upload) -> tuple[data.Table, data.Prepared]:
    """The first reading that has the clustered columns. If none has, the first refusal is raised."""
    if data.is_project(upload.raw):
        raise ValueError("This is a project. Choose a table of new rows.")
    refusals = []
    for table in _readings(request, upload):
        try:
            return table, data.prepare_like(table.frame, dataset(request).prepared)
        except ValueError as error:
            refusals.append(error)
    raise refusals[0]


def _readings(request: Request, upload: Upload) -> Iterator[data.Table]:
    """As detected, with any doubt settled as in the first table; then the other sheets; then as the first was read."""
    sheet, first = request.settings.other_sheet, dataset(request).table
    chosen = reading_options(request.settings)
    as_first = {name: chosen[name] for name in ("separator", "decimal", "header", "encoding")}
    if first.origin and not as_first["decimal"]:
        as_first["decimal"] = "," if "," in first.origin.decimals.values() else "."

    def load(**options: Any) -> data.Table:
        request.progress(0.5)
        options.setdefault("sheet", sheet)
        return data.load_table(upload.raw, name=upload.name, **options)

    try:
        table = load()
    except ValueError:
        yield load(**as_first)
        return
    doubts = {
        each.option: as_first[each.option] for each in table.report.questions if as_first.get(each.option) is not None
    }
    yield load(**doubts) if doubts else table
    sheets = [name for name in table.report.sheets if name != table.report.sheet and sheet is None]
    for options in [*({"sheet": name} for name in sheets), as_first]:
        try:
            yield load(**options)
        except ValueError:
            continue


def new_rows_line(new: NewRows) -> str:
    """How many rows were labelled, and what became of the others."""
    n_far, n_rows = int(new.fit.is_far.sum()), len(new.fit.labels)
    far = f"{count(n_far, 'is', 'are')} far from every cluster." if n_far else "None is far from every cluster."
    doubt = "That is many: check that the two tables have the same units." * (n_far > max(2, MOSTLY_FAR * n_rows))
    return sentences(f"{count(n_rows, 'row')} of {new.table.name} labelled.", far, doubt, *new.prepared.notes)
