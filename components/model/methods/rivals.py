"""k-means and the normal mixture, which are told how many clusters to find."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from meanshift_lab import core, data
from meanshift_lab.components.model.methods.record import Call, Candidate, Candidates, Method, Sweep
from meanshift_lab.components.words import number, sentences
from meanshift_lab.core.checks import EXACT_ROWS, as_weights
from meanshift_lab.core.numerics import Sampler, sample_rows
from meanshift_lab.core.progress import Progress, part_of

if TYPE_CHECKING:
    from meanshift_lab.components.model.settings import Settings

MOST_TRIED = 10


def _call(function: str, settings: Settings) -> Call:
    return Call(
        function, {"n_clusters": settings.centres} | ({} if settings.start is None else {"start": settings.start})
    )


def _reason(default_start: str, loss: str, fit: core.Fit, settings: Settings) -> str:
    start = default_start if settings.start is None else "rows drawn at random"
    unfinished = "" if fit.run.converged else "The centres were still moving."
    return sentences(
        f"From {start}, the {loss} fell from {number(fit.losses[0])} to {number(fit.losses[-1])}.", unfinished
    )


def _candidates(
    name: str, function: str, over: Sweep, prepared: data.Prepared, _: Settings, progress: Progress
) -> Candidates:
    masses = as_weights(prepared.weights, len(prepared.points))
    present = np.flatnonzero(masses)
    rows = present[sample_rows(len(present), EXACT_ROWS)]
    points, weights = prepared.points[rows], masses[rows]
    most = min(MOST_TRIED, len(Sampler(points, weights).rows))
    tried = []
    for k in range(min(2, most), most + 1):
        run = Call(function, {"n_clusters": k})(
            points, weights, progress=part_of(progress, (k - 1) / most, k / most)
        ).run
        scores = [score(points, run.labels, weights=weights) for score in (core.silhouette, core.calinski_harabasz)]
        loads = {"method": name, "centres": str(k), "start": None}
        tried.append(Candidate(k, len(run.modes), len(run.modes), scores[0], scores[1], run.converged, loads, False))
    silhouettes = np.array([each.silhouette for each in tried])
    if not np.isnan(silhouettes).all():
        best = int(np.nanargmax(silhouettes))
        tried[best] = replace(tried[best], is_best=True)
    note = f"They were fitted and scored on a sample of {len(rows):,} rows." if len(rows) < len(present) else None
    return Candidates(over, tuple(tried), (), f"{over.label}, from its usual start.", note)


def _rival(name: str, function: str, label: str, description: str, default_start: str, loss: str) -> Method:
    return Method(
        label,
        description,
        settings=("centres", "start"),
        call=partial(_call, function),
        title=lambda settings: f"{label}, k = {settings.centres}",
        reason=partial(_reason, default_start, loss),
        is_mean_shift=False,
        sweep=Sweep(
            label=label,
            axis_title="Centres k",
            symbol="k",
            varies="centres",
            settings=(),
            run=partial(_candidates, name, function),
            value_of=lambda fit: len(fit.mixtures[0].centers),
            counts_clusters=True,
        ),
    )


K_MEANS = _rival(
    "kmeans",
    "k_means",
    "k-means",
    "Rows go to the nearest centre, and each centre moves to the mean of its rows.",
    "the best of ten starts",
    "mean squared distance to a centre",
)
MIXTURE = replace(
    _rival(
        "mixture",
        "normal_mixture",
        "Mixture",
        "Normals share the rows, and each is fitted again to its share (EM).",
        "the centres of k-means",
        "mean negative log-likelihood",
    ),
    log_density=lambda fit, points, step: -fit.loss(points, step),
)
