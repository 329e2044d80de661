"""What the settings' method gives on the points: its run, its sweep and its reruns."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from meanshift_lab import core
from meanshift_lab.components.model.methods import METHODS, SWEEPS
from meanshift_lab.components.model.methods.record import Call, Candidates, Method
from meanshift_lab.components.model.points import dataset, total_weight
from meanshift_lab.components.model.request import Request, cached_on
from meanshift_lab.components.model.saved import SAVED, run_of_labels, saved_labels
from meanshift_lab.components.model.settings import POINTS, RUN, SettingError, Settings
from meanshift_lab.core.selection import MAIN_SHARE, Stability
from meanshift_lab.core.types import Bools

FEWEST_TO_SWEEP = 4


@dataclass(frozen=True)
class Clustering:
    method: Method
    result: Any
    """What the library gave."""
    title: str
    reason: str
    """Why a supervised method chose this answer."""

    @property
    def run(self) -> core.Run:
        return self.result if isinstance(self.result, core.Run) else self.result.run

    @property
    def outliers(self) -> Bools:
        return self.method.outliers(self.result) if self.method.outliers else np.zeros(len(self.run.labels), bool)


def is_stray(run: core.Run) -> Bools:
    """Which clusters are a single row. A row that is heavy enough to be a cluster is no stray."""
    return (np.bincount(run.labels) == 1) & (run.sizes <= max(1, MAIN_SHARE * run.sizes.sum()))


@cached_on(*POINTS, "kernel")
def suggested_bandwidth(request: Request) -> float:
    """Rounded, so that the number in the box is the number that is used."""
    prepared = dataset(request).prepared
    return float(f"{core.choose_bandwidth(prepared.points, request.settings.kernel, prepared.weights):.3g}")


def candidates(request: Request, method: str) -> Candidates:
    """What that method gives across a range of its parameter."""
    sweep = SWEEPS[method]

    def compute(own: Request) -> Candidates:
        return sweep.run(sweep, dataset(own).prepared, own.settings, own.progress)

    return request.cached(f"candidates {method}", (*POINTS, *sweep.settings), compute)


def suggested_k(request: Request) -> int:
    """The K with the best Silhouette or, where none splits the data, half of the rows."""
    total = total_weight(dataset(request).prepared)
    best = candidates(request, "neighbours").best if total > FEWEST_TO_SWEEP else None
    return int(best.value) if best else max(1, int(total / 2))


def suggested_centres(request: Request) -> int:
    """The number with the best Silhouette, or 1 where the rows cannot be split."""
    best = candidates(request, request.settings.method).best
    return int(best.value) if best else 1


SUGGESTIONS = {"bandwidth": suggested_bandwidth, "k": suggested_k, "centres": suggested_centres}


def method_settings(request: Request) -> Settings:
    """The method's own settings, with a suggested value for any that was left open."""
    own = request.settings.only(METHODS[request.settings.method].settings)
    left_open = [name for name, value in vars(own).items() if value is None and name in SUGGESTIONS]
    return own.changed(**{name: SUGGESTIONS[name](request) for name in left_open})


def method_call(request: Request) -> Call:
    method, source = METHODS[request.settings.method], dataset(request)
    call = method.call(method_settings(request))
    if "sinks" in call.options and len(source.prepared.axes) != 2:
        raise SettingError("sinks", "Sinks need exactly two clustered columns.")
    if not method.needs_picture:
        return call
    if source.picture is None:
        raise SettingError("method", f"{method.label} needs a picture. Choose a PNG or JPEG file, or another method.")
    return replace(call, pixels=source.picture.pixels[source.prepared.rows])


@cached_on(*RUN)
def clustering(request: Request) -> Clustering:
    """What the method gives, unless a project has saved other labels for these very settings."""
    if (saved := saved_labels(request)) is None:
        return _computed(request)
    with suppress(ValueError):
        if np.array_equal((found := _computed(request)).run.labels, saved):
            return found
    return Clustering(SAVED, run_of_labels(dataset(request).prepared, saved), SAVED.label, SAVED.description)


def _computed(request: Request) -> Clustering:
    """Cached on the method's own settings, so that those of the other methods cause no work."""
    return request.cached("computed", (*POINTS, "method", *METHODS[request.settings.method].settings), _compute)


def _compute(request: Request) -> Clustering:
    settings, prepared = request.settings, dataset(request).prepared
    method, own = METHODS[settings.method], method_settings(request)
    unsteered = settings.changed(**vars(Settings().only(method.steering)))
    if unsteered == settings:
        result = method_call(request)(prepared.points, prepared.weights, progress=request.progress)
    else:
        result = method.steer(_computed(request.under(unsteered)).result, own)
    return Clustering(method, result, method.title(own) if method.title else method.label, method.reason(result, own))


@cached_on(*RUN)
def reruns(request: Request) -> Stability:
    """The same method on random parts of the data."""
    rerun, result = METHODS[request.settings.method].stability, clustering(request).result
    return rerun(method_call(request), result, dataset(request).prepared, request.progress)
