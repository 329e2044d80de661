"""The answers that a range of bandwidths, a range of K or the CLUES ladder gives, in one form for the page."""

import math
from dataclasses import dataclass, replace
from itertools import groupby

from meanshift_lab import core
from meanshift_lab.components.model import POINTS, Request, Settings, as_text, cached_on, dataset, k_sweep
from meanshift_lab.core.selection import StableRange, Sweep, sweep

SWEPT = (*POINTS, "sweep", "method", "kernel", "statistic", "blurring", "radius", "index")
PLAIN_RUN = dict.fromkeys(("steps", "sinks", "crystallise"))
"""A sweep tries runs without these, so loading one of its candidates clears them."""


@dataclass(frozen=True)
class Candidate:
    value: float
    """The bandwidth or K."""
    clusters: int
    main_clusters: int
    silhouette: float
    ch: float
    loads: dict[str, str | None]
    """The changes of settings that put this very partition on the stage."""
    is_best: bool
    converged: bool = True
    is_second_pass: bool = False

    @property
    def identity(self) -> str:
        return " ".join(filter(None, self.loads.values()))

    def is_in(self, stable: StableRange) -> bool:
        return not self.is_second_pass and stable.low <= self.value <= stable.high


@dataclass(frozen=True)
class Candidates:
    over: str
    tried: tuple[Candidate, ...]
    stable: tuple[StableRange, ...]
    approximation: str | None

    @property
    def best(self) -> Candidate | None:
        return next((candidate for candidate in self.tried if candidate.is_best), None)


def swept(settings: Settings) -> str:
    """The method whose parameter is varied. Auto has none, so it is shown beside the bandwidths."""
    chosen = settings.method if settings.sweep == "auto" else settings.sweep
    return "kernel" if chosen == "auto" else chosen


def candidates(request: Request) -> Candidates:
    over = swept(request.settings)
    if over == "clues":
        return ladder(request)
    if over == "neighbours":
        return _across_k(request)
    if core.KERNELS[request.settings.kernel].bounded:
        request = request.under(replace(request.settings, radius=None))
    return _across_bandwidths(request)


@cached_on(*POINTS, "kernel", "blurring", "radius")
def _across_bandwidths(request: Request) -> Candidates:
    settings, prepared = request.settings, dataset(request).prepared
    result = sweep(
        prepared.points,
        kernel=settings.kernel,
        blurring=settings.blurring,
        radius=settings.radius,
        weights=prepared.weights,
        progress=request.progress,
    )
    return _from_sweep(result, "kernel")


@cached_on(*POINTS, "statistic", "blurring")
def _across_k(request: Request) -> Candidates:
    return _from_sweep(k_sweep(request), "neighbours")


def _from_sweep(result: Sweep, method: str) -> Candidates:
    tried = tuple(
        Candidate(
            each.value,
            each.clusters,
            each.main_clusters,
            each.silhouette,
            each.ch,
            loads={"method": method, result.over: as_text(each.value), **PLAIN_RUN},
            is_best=each is result.best,
            converged=each.converged,
        )
        for each in result.candidates
    )
    return Candidates(method, tried, result.stable, result.approximation)


@cached_on(*POINTS, "index")
def ladder(request: Request) -> Candidates:
    """Every rung, in the order that the `rung` setting counts."""
    prepared = dataset(request).prepared
    result = core.clues(
        prepared.points, index=request.settings.index, weights=prepared.weights, progress=request.progress
    )
    rungs = tuple(
        Candidate(
            rung.k,
            rung.clusters,
            rung.clusters,
            rung.silhouette,
            rung.ch,
            loads={"method": "clues", "rung": None if rung.won else str(position)},
            is_best=rung.won and not math.isnan(result.score),
            is_second_pass=rung.pass_number == 2,
        )
        for position, rung in enumerate(result.rungs)
    )
    # Within a pass clusters only ever merge, so rungs with as many clusters have the same ones.
    first_pass = (rung for rung in rungs if not rung.is_second_pass)
    stretches = [list(same) for _, same in groupby(first_pass, lambda rung: rung.clusters)]
    stable = tuple(StableRange(same[0].value, same[-1].value, same[0].clusters) for same in stretches if len(same) > 1)
    return Candidates("clues", rungs, stable, result.run.approximation)


def current_identity(settings: Settings, window: core.Window) -> str:
    """Equal to the `identity` of the candidate that these settings load, if there is one."""
    if settings.method == "clues":
        return " ".join(filter(None, ["clues", as_text(settings.rung)]))
    if settings.method == "auto" or not is_plain(settings):
        return ""
    return f"{settings.method} {as_text(window.bandwidth or window.k)}"


def is_plain(settings: Settings) -> bool:
    return not (settings.steps or settings.sinks or (settings.crystallise and settings.blurring))
