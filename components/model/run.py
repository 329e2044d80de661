"""The run that the settings' method gives on the points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from meanshift_lab import core
from meanshift_lab.components.model.points import dataset, total_weight
from meanshift_lab.components.model.request import Request, cached_on
from meanshift_lab.components.model.settings import POINTS, RUN, SettingError, Settings
from meanshift_lab.components.words import count, number, score
from meanshift_lab.core.selection import Clues, Sweep, sweep
from meanshift_lab.core.types import Floats

FEWEST_TO_SWEEP = 4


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


@cached_on(*POINTS, "kernel")
def suggested_bandwidth(request: Request) -> float:
    """Rounded, so that the number in the box is the number that is used."""
    prepared = dataset(request).prepared
    return float(f"{core.choose_bandwidth(prepared.points, request.settings.kernel, prepared.weights):.3g}")


@cached_on(*POINTS, "statistic", "blurring")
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


@cached_on(*RUN)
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
