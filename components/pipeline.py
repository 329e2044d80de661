"""The flow from a file or sample to scores. Each stage is computed once, and every panel and export reads it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import core
import data
from components.lab import Request, remembered
from components.settings import POINTS, READING, RUN, TABLE, UPLOAD, SettingError, Settings
from components.words import count, number, score
from core.inputs import Floats, Ints, sample_rows
from core.ladder import Clues
from core.step_scores import StepScores
from core.sweep import Sweep, sweep

MOST_SHOWN = 100_000
FEWEST_TO_SWEEP = 4
MOST_FRAMES = 60
MOST_SHOWN_POSITIONS = 3_000_000
SCORED = (*RUN, "labels", "pinned")


@dataclass(frozen=True)
class Dataset:
    table: data.Table
    """With a further row for each drawn point."""
    prepared: data.Prepared
    shown: Ints
    """The points that pictures draw."""

    @property
    def frame(self) -> pd.DataFrame:
        return self.table.frame

    def column(self, position: int) -> "pd.Series[Any]":
        """A column's values for the clustered rows."""
        return self.frame[column_name(self.frame, position)].iloc[self.prepared.rows]


@dataclass(frozen=True)
class Call:
    """A call of the library that clusters points and weights. The page makes it and the exported script spells it."""

    function: str
    options: dict[str, Any]

    def __call__(self, points: Floats, weights: Floats | None, **more: Any) -> Any:
        return getattr(core, self.function)(points, weights=weights, **(self.options | more))


@dataclass(frozen=True)
class Clustering:
    run: core.Run
    reason: str = ""
    """Why a supervised method chose this answer."""
    k: int | None = None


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
    return list(frame.columns).index(name)


def reading_options(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in READING if name != "sample"}


@remembered(*TABLE)
def table(request: Request) -> data.Table:
    settings = request.settings
    if settings.sample != UPLOAD:
        return data.load_sample(settings.sample, settings.size, settings.seed)
    if request.upload_id is None:
        raise SettingError("upload", "This link holds settings for a file of your own. Choose the file to apply them.")
    if (upload := request.upload) is None:
        raise SettingError(
            "upload",
            "The server no longer holds your file: it has restarted, or needed the memory. "
            "Choose the file again, and your settings carry on.",
        )
    try:
        return data.load_table(upload.raw, name=upload.name, **reading_options(settings))
    except data.AmbiguousTable:
        raise
    except ValueError as error:
        raise ValueError(f"{upload.name}: {error}") from None


@remembered(*POINTS)
def dataset(request: Request) -> Dataset:
    settings, loaded = request.settings, table(request)
    frame = loaded.frame
    sample = data.SAMPLES.get(settings.sample)
    columns = sample.columns if sample else None
    if settings.columns is not None:
        columns = tuple(column_name(frame, position) for position in settings.columns)
    weights = None if settings.weights is None else column_name(frame, settings.weights)
    prepared = data.prepare(frame, columns, scaling=settings.scaling, log=settings.log, weights=weights)
    if settings.strokes:
        loaded, prepared = data.draw(loaded, prepared, settings.strokes)
    return Dataset(loaded, prepared, sample_rows(len(prepared.points), MOST_SHOWN))


@remembered(*POINTS, "kernel")
def suggested_bandwidth(request: Request) -> float:
    """Rounded, so that the number in the box is the number that is used."""
    prepared = dataset(request).prepared
    return float(f"{core.choose_bandwidth(prepared.points, request.settings.kernel, prepared.weights):.3g}")


def total_weight(prepared: data.Prepared) -> float:
    return len(prepared.points) if prepared.weights is None else float(prepared.weights.sum())


@remembered(*POINTS, "statistic", "blurring")
def k_sweep(request: Request) -> Sweep:
    settings, prepared = request.settings, dataset(request).prepared
    options: dict[str, Any] = {"statistic": settings.statistic, "blurring": settings.blurring}
    return sweep(prepared.points, over="k", weights=prepared.weights, progress=request.progress, **options)


def suggested_k(request: Request) -> int:
    """The K with the best Silhouette or, where none splits the data, half of the rows."""
    total = total_weight(dataset(request).prepared)
    best = k_sweep(request).best if total > FEWEST_TO_SWEEP else None
    return int(best.value) if best else max(1, int(total / 2))


def method_call(request: Request) -> Call:
    settings = request.settings
    if settings.method == "auto":
        return Call("auto", {})
    if settings.method == "clues":
        return Call("clues", {"index": settings.index} | ({} if settings.rung is None else {"rung": settings.rung}))
    window: dict[str, Any]
    if settings.method == "neighbours":
        window = {"k": settings.k or suggested_k(request), "statistic": settings.statistic}
    else:
        window = {"bandwidth": settings.bandwidth or suggested_bandwidth(request), "kernel": settings.kernel}
        window["radius"] = None if core.KERNELS[settings.kernel].bounded else settings.radius
    if settings.sinks and len(dataset(request).prepared.columns) != 2:
        raise SettingError("sinks", "Sinks need exactly two clustered columns.")
    further = {
        "steps": settings.steps,
        "sinks": [((x, y), radius) for x, y, radius in settings.sinks],
        "crystallise": settings.crystallise and settings.blurring,
    }
    options = {name: value for name, value in (window | further).items() if value}
    return Call("mean_shift", options | {"blurring": settings.blurring})


@remembered(*RUN)
def clustering(request: Request) -> Clustering:
    prepared, call = dataset(request).prepared, method_call(request)
    result = call(prepared.points, prepared.weights, progress=request.progress)
    if call.function == "auto":
        return Clustering(result.run, result.reason, result.k)
    if call.function == "clues":
        return Clustering(result.run, _clues_reason(result, request.settings), result.k)
    return Clustering(result)


def _clues_reason(result: Clues, settings: Settings) -> str:
    index, value = ("CH", number(result.score)) if settings.index == "ch" else ("Silhouette", score(result.score))
    if settings.rung is not None:
        return f"You chose the rung at K = {result.k:,} of the CLUES ladder. Its {index} is {value}."
    if np.isnan(result.score):
        return f"CLUES found no split on its first rung, K = {result.k:,}."
    return f"CLUES tried {count(len(result.rungs), 'rung')}, and K = {result.k:,} had the best {index}, {value}."


@remembered(*POINTS, "labels")
def known_labels(request: Request) -> Known | None:
    settings, source = request.settings, dataset(request)
    position = settings.labels
    if isinstance(position, str):
        sample = data.SAMPLES.get(settings.sample)
        if position == "none" or sample is None or sample.labels is None:
            return None
        position = column_position(source.frame, sample.labels)
    codes, names = pd.factorize(source.column(position), sort=True)
    return Known(position, codes, [cell_text(name) for name in names[:1000]]) if len(names) else None


def cell_text(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def pinned_request(request: Request) -> Request | None:
    return None if request.settings.pinned is None else request.under(request.settings.pinned)


@remembered(*RUN, "pinned")
def timeline_steps(request: Request) -> Ints:
    """The steps that the timeline holds: every early one, thinning out later, and each that is marked."""
    runs = [clustering(each).run for each in (request, pinned_request(request)) if each]
    last = max(run.n_steps for run in runs)
    most = min(MOST_FRAMES, MOST_SHOWN_POSITIONS // min(MOST_SHOWN, max(len(run.points) for run in runs)))
    if last <= most:
        return np.arange(last + 1)
    marked = [step for run in runs for step in (run.n_steps, run.answer_step, run.collapse_step) if step]
    early = most // 2
    return np.unique(
        np.concatenate([np.arange(early), np.geomspace(early, last, most - early).round(), marked])
    ).astype(np.intp)


def _score(request: Request, steps: Ints) -> StepScores:
    run, known = clustering(request).run, known_labels(request)
    codes = known.codes if known else None
    return core.score_steps(run, steps=steps[steps <= run.n_steps], known=codes, progress=request.progress)


@remembered(*SCORED)
def scores(request: Request) -> StepScores:
    return _score(request, timeline_steps(request))


@remembered(*SCORED)
def pinned_scores(request: Request) -> StepScores | None:
    pinned = request.settings.pinned
    if pinned is None:
        return None
    if pinned.only(TABLE) == request.settings.only(TABLE):
        pinned = replace(pinned, labels=request.settings.labels)
    return _score(request.under(pinned), timeline_steps(request))
