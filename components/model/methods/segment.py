"""Mean shift on a picture's pixels, by colour or by colour and position."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from meanshift_lab import core, data
from meanshift_lab.components.model.methods.record import Call, Method
from meanshift_lab.components.model.parsers import as_text
from meanshift_lab.core.progress import Progress
from meanshift_lab.core.selection import Stability, stability
from meanshift_lab.core.types import Floats, Ints

if TYPE_CHECKING:
    from meanshift_lab.components.model.settings import Settings


def _call(settings: Settings) -> Call:
    spatial = {"spatial_bandwidth": settings.spatial_bandwidth} if settings.spatial_bandwidth else {}
    return Call("segment", {"bandwidth": settings.colour_bandwidth} | spatial)


def _title(settings: Settings) -> str:
    spatial = f"{as_text(settings.spatial_bandwidth)} pixels" if settings.spatial_bandwidth else "any position"
    return f"Segment, colour {as_text(settings.colour_bandwidth)}, {spatial}"


def _reason(run: core.Run, settings: Settings) -> str:
    if settings.spatial_bandwidth:
        return "Neighbouring pixels with like modes are one cluster."
    return "Pixels with one mode are one cluster, wherever they lie."


def _stability(call: Call, run: core.Run, prepared: data.Prepared, progress: Progress) -> Stability:
    if "spatial_bandwidth" in call.options:
        raise ValueError(
            "Stability reruns on scattered pixels, which have no neighbours. Turn the spatial bandwidth off."
        )

    def cluster(part: Floats, weights: Floats | None) -> Ints:
        anywhere = np.zeros((len(part), 2), dtype=np.intp)
        return call(part, weights, pixels=anywhere, progress=lambda _: progress(0.0)).labels

    return stability(run.points, run.labels, cluster, weights=prepared.weights, progress=progress)


SEGMENT = Method(
    "Segment",
    "Each pixel moves to the mean of the pixels that are like it.",
    settings=("colour_bandwidth", "spatial_bandwidth"),
    call=_call,
    title=_title,
    reason=_reason,
    step_note=lambda run, step: "joining" if run.window(step - 1).statistic == "join" else "",
    stability=_stability,
    needs_picture=True,
)
