"""The first stages: from a file or sample to the points that are clustered, and their known labels."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from meanshift_lab import data
from meanshift_lab.components.model.request import Request, Upload, cached_on
from meanshift_lab.components.model.settings import POINTS, READING, TABLE, UPLOAD, SettingError, Settings
from meanshift_lab.components.words import cell_text
from meanshift_lab.core.checks import as_weights
from meanshift_lab.core.numerics import sample_rows
from meanshift_lab.core.types import Floats, Ints

MOST_SHOWN = 100_000
MOST_SHOWN_PIXELS = 2_500
"""The picture itself shows every pixel, so a few are enough in colour space."""
MOST_LISTED_COLUMNS = 500


@dataclass(frozen=True)
class Dataset:
    table: data.Table
    """With a further row for each drawn point."""
    prepared: data.Prepared
    shown: Ints
    """The points that pictures draw."""
    picture: data.Picture | None = None
    """The table, if its rows are the pixels of a picture."""

    @property
    def frame(self) -> pd.DataFrame:
        return self.table.frame

    def column(self, position: int) -> "pd.Series[Any]":
        """A column's values for the clustered rows."""
        return self.frame[column_name(self.frame, position)].iloc[self.prepared.rows]

    def numbers(self, position: int) -> Floats:
        return self.column(position).to_numpy(dtype=float, na_value=np.nan)


@dataclass(frozen=True)
class Known:
    column: int
    codes: Ints
    """-1 where a row has no label."""
    names: list[str]


def column_name(frame: pd.DataFrame, position: int) -> str:
    if position >= frame.shape[1]:
        raise ValueError(f"The settings ask for column {position + 1}, but the table has {frame.shape[1]}.")
    return str(frame.columns[position])


def column_position(frame: pd.DataFrame, name: str) -> int:
    return cast(int, frame.columns.get_loc(name))


def reading_options(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in READING if name != "sample"}


@cached_on("sample")
def opened(request: Request) -> Upload | data.Project:
    """The tab's file. Both kinds have the `name` and the `raw` bytes of a table."""
    if request.upload_id is None:
        raise SettingError("upload", "This link holds settings for a file of your own. Choose the file to apply them.")
    if (upload := request.upload) is None:
        raise SettingError(
            "upload",
            "The server no longer holds your file: it has restarted, or needed the memory. "
            "Choose the file again, and your settings carry on.",
        )
    return data.read_project(upload.raw) if data.is_project(upload.raw) else upload


@cached_on(*TABLE)
def table(request: Request) -> data.Table:
    settings = request.settings
    if settings.sample != UPLOAD:
        return data.load_sample(settings.sample, settings.size, settings.seed)
    upload = opened(request)
    try:
        return data.load_table(upload.raw, name=upload.name, **reading_options(settings))
    except data.AmbiguousTable:
        raise
    except ValueError as error:
        raise ValueError(f"{upload.name}: {error}") from None


def preparing_options(request: Request) -> dict[str, Any]:
    """The keywords of `data.prepare`."""
    settings, loaded = request.settings, table(request)
    frame, sample, scaling = loaded.frame, data.SAMPLES.get(settings.sample), settings.scaling
    columns = list(sample.columns) if sample else None
    if isinstance(loaded, data.Picture):
        columns, scaling = list(loaded.channels), "none" if scaling == "auto" else scaling
    if settings.columns is not None:
        columns = [column_name(frame, position) for position in settings.columns]
    positions = {"weights": settings.weights, "labels": settings.labels}
    named = {name: column_name(frame, at) for name, at in positions.items() if isinstance(at, int)}
    return {"columns": columns, "scaling": scaling, "log": settings.log, "fill": settings.fill, **named}


@cached_on(*POINTS)
def dataset(request: Request) -> Dataset:
    settings, loaded = request.settings, table(request)
    prepared = data.prepare(loaded.frame, **preparing_options(request))
    if settings.strokes:
        loaded, prepared = data.draw(loaded, prepared, settings.strokes, progress=lambda _: request.progress(0.0))
    elif isinstance(loaded, data.Picture):
        return Dataset(loaded, prepared, sample_rows(len(prepared.points), MOST_SHOWN_PIXELS), loaded)
    return Dataset(loaded, prepared, sample_rows(len(prepared.points), MOST_SHOWN))


def total_weight(prepared: data.Prepared) -> float:
    return len(prepared.points) if prepared.weights is None else float(prepared.weights.sum())


@cached_on(*POINTS)
def known_labels(request: Request) -> Known | None:
    return labels_in(request, request.settings.labels)


def labels_in(request: Request, position: int | str) -> Known | None:
    """The known labels that a value of the `labels` setting stands for."""
    settings, source = request.settings, dataset(request)
    if isinstance(position, str):
        sample = data.SAMPLES.get(settings.sample)
        if position == "none" or sample is None or sample.labels is None:
            return None
        position = column_position(source.frame, sample.labels)
    codes, names = pd.factorize(source.column(position), sort=True)
    return Known(position, codes, [cell_text(name) for name in names[:1000]]) if len(names) else None


def column_choices(request: Request, *, numbers_only: bool = False) -> dict[int, str]:
    columns = enumerate(table(request).columns[:MOST_LISTED_COLUMNS])
    return {position: column.name for position, column in columns if column.kind == "number" or not numbers_only}


def row_weights(request: Request) -> Floats:
    prepared = dataset(request).prepared
    return as_weights(prepared.weights, len(prepared.points))
