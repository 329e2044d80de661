"""A request whose points and clusters are given, so that the page's own code can draw any result of the library."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import pandas as pd
from numpy.typing import ArrayLike

from meanshift_lab import core, data
from meanshift_lab.components.model import (
    METHODS,
    UPLOAD,
    Clustering,
    Dataset,
    Download,
    Request,
    ServerState,
    Settings,
    Upload,
    clustering,
    dataset,
)
from meanshift_lab.components.notebook.frames import Clustered, Origin, naming_of, run_of
from meanshift_lab.core.checks import MOST_ROWS, as_whole
from meanshift_lab.core.numerics import sample_rows

T = TypeVar("T")


@dataclass(frozen=True)
class Finished(Request):
    given: dict[str, Any] = field(default_factory=dict)
    """The results of stages, by the names that `cached_on` gives them."""
    downloads: dict[str, bytes] = field(default_factory=dict)
    """What a browser would fetch, by address."""

    def give(self, stage: Callable[[Request], T], result: T) -> None:
        self.given[f"{stage.__module__}.{stage.__name__}"] = result

    def cached(self, name: str, fields: tuple[str, ...], compute: Callable[[Request], T]) -> T:
        return self.given[name] if name in self.given else super().cached(name, fields, compute)

    def publish(self, name: str, fields: tuple[str, ...], make: Callable[[], Download]) -> str:
        self.downloads[name] = make().content
        return name


def request_for(
    result: Clustered,
    table: Origin = None,
    *,
    most_points: int = MOST_ROWS,
    x: str | None = None,
    y: str | None = None,
    colour: ArrayLike | None = None,
    **display: Any,
) -> Finished:
    """`display` are further settings of the picture."""
    run = run_of(result)
    naming = naming_of(table, run.columns)
    naming.index(len(run.points))
    frame = naming.positions(run.points)
    prepared = table if isinstance(table, data.Prepared) else data.prepare(frame, list(frame.columns), scaling="none")
    prepared = replace(prepared, points=run.points, weights=run.weights, rows=frame.index.to_numpy())
    display |= {"x": _axis(frame, x, len(prepared.axes)), "y": _axis(frame, y, len(prepared.axes))}
    if colour is not None:
        display["colour"] = frame.shape[1]
        frame = pd.concat([frame, _colours(colour, len(frame), table)], axis="columns")
    method = _method_of(result)
    # An empty file, for the stages that ask what kind of file the tab has.
    lab = ServerState(opened={"points": Upload("points", b"")})
    request = Finished(lab, Settings(sample=UPLOAD, method=method, **display), "points")
    shown = sample_rows(len(frame), as_whole("most_points", most_points, 2, MOST_ROWS))
    request.give(dataset, Dataset(data.table_from_frame(frame, "points"), prepared, shown))
    request.give(clustering, Clustering(METHODS[method], result, METHODS[method].label, ""))
    return request


def _method_of(result: Clustered) -> str:
    if isinstance(result, core.Run):
        return "kernel" if result.window(0).kernel else "neighbours"
    # The page draws k-means and the mixture alike.
    return {core.Auto: "auto", core.Clues: "clues", core.Fit: "kmeans"}[type(result)]


def _axis(frame: pd.DataFrame, name: str | None, n_axes: int) -> int | str:
    choices: dict[str | None, int | str] = {None: "auto", **({"pc1": "pc1", "pc2": "pc2"} if n_axes > 1 else {})}
    choices |= {column: position for position, column in enumerate(frame.columns)}
    if name not in choices:
        raise ValueError(f"There is no axis {name!r}. Choose one of {', '.join(filter(None, list(choices)[:23]))}.")
    return choices[name]


def _colours(values: Any, n_rows: int, table: Origin) -> "pd.Series[Any]":
    """A whole column of the frame that was prepared loses the rows that were left out."""
    series = pd.Series(values)
    if isinstance(table, data.Prepared) and len(series) == n_rows + table.left_out:
        series = series.iloc[table.rows]
    if len(series) != n_rows:
        raise ValueError(f"To colour by, give one value for each of the {n_rows:,} rows, not {len(series):,}.")
    return series.reset_index(drop=True).rename(str(series.name or "colour"))
