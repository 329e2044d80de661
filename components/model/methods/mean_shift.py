"""Mean shift with a kernel, or with K neighbours."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from meanshift_lab import core, data
from meanshift_lab.components.model.methods.record import Call, Candidate, Candidates, Method, Sweep
from meanshift_lab.components.model.parsers import as_text
from meanshift_lab.components.words import count
from meanshift_lab.core.progress import Progress
from meanshift_lab.core.selection import Stability, mean_shift_stability, sweep

if TYPE_CHECKING:
    from meanshift_lab.components.model.settings import Settings


EXTRAS = ("steps", "sinks", "crystallise")
"""A sweep runs without these, so loading one of its candidates clears them."""


def _call(settings: Settings, **window: Any) -> Call:
    extras = {
        "steps": settings.steps,
        "sinks": [((x, y), radius) for x, y, radius in settings.sinks],
        "crystallise": settings.crystallise and settings.blurring,
    }
    options = {name: value for name, value in (window | extras).items() if value}
    return Call("mean_shift", options | {"blurring": settings.blurring})


def _kernel_options(settings: Settings) -> dict[str, Any]:
    return {"kernel": settings.kernel, "radius": None if core.KERNELS[settings.kernel].bounded else settings.radius}


def _sources(settings: Settings) -> str:
    return "blurring" if settings.blurring else "fixed data"


def _title(settings: Settings, window: str) -> str:
    return f"{window}, {_sources(settings)}" + (f", {count(len(settings.sinks), 'sink')}" if settings.sinks else "")


def _candidates(over: Sweep, prepared: data.Prepared, settings: Settings, progress: Progress) -> Candidates:
    if over.varies == "k":
        method, window, options = "neighbours", f"K nearest, {settings.statistic}", {"statistic": settings.statistic}
    else:
        method, window, options = "kernel", f"{core.KERNELS[settings.kernel].label} kernel", _kernel_options(settings)
    chosen: dict[str, Any] = {"over": over.varies, "blurring": settings.blurring, **options}
    result = sweep(prepared.points, weights=prepared.weights, progress=progress, **chosen)
    return trial_candidates(over, result, method, f"{window}, {_sources(settings)}.")


def trial_candidates(over: Sweep, result: core.Sweep, method: str, description: str = "") -> Candidates:
    tried = tuple(
        Candidate(
            **vars(each),
            loads={"method": method, over.varies: as_text(each.value), **dict.fromkeys(EXTRAS)},
            is_best=each is result.best,
        )
        for each in result.candidates
    )
    return Candidates(over, tried, result.stable, description, result.approximation, tree=result.tree)


def _stability(call: Call, run: core.Run, prepared: data.Prepared, progress: Progress) -> Stability:
    return mean_shift_stability(run.points, run.labels, weights=prepared.weights, progress=progress, **call.options)


KERNEL = Method(
    "Kernel",
    "Each point moves to the weighted mean of its window.",
    settings=("kernel", "bandwidth", "radius", "blurring", *EXTRAS),
    call=lambda settings: _call(settings, bandwidth=settings.bandwidth, **_kernel_options(settings)),
    title=lambda settings: _title(
        settings, f"{core.KERNELS[settings.kernel].label}, h = {as_text(settings.bandwidth)}"
    ),
    sweep=Sweep(
        label="Bandwidth h",
        axis_title="Bandwidth h",
        symbol="h",
        varies="bandwidth",
        settings=("kernel", "radius", "blurring"),
        run=_candidates,
        value_of=lambda run: run.window(0).bandwidth,
    ),
    stability=_stability,
)
NEIGHBOURS = Method(
    "K nearest",
    "Each point moves to the centre of its K nearest.",
    settings=("k", "statistic", "blurring", *EXTRAS),
    call=lambda settings: _call(settings, k=settings.k, statistic=settings.statistic),
    title=lambda settings: _title(settings, f"K = {settings.k:,}, {settings.statistic}"),
    sweep=Sweep(
        label="Neighbours K",
        axis_title="Neighbours K",
        symbol="K",
        varies="k",
        settings=("statistic", "blurring"),
        run=_candidates,
        value_of=lambda run: run.window(0).k,
    ),
    stability=_stability,
)
